//! Cuts a long line down to the part around its match.

use std::ops::Range;

use crate::page::record::Clipped;
use crate::text::utf16_len;

/// The part of `text` to show: all of it unless a line is longer than `most` UTF-16 units, and otherwise that many
/// around `focus`.
#[inline]
pub fn clip(text: &[u8], focus: Range<usize>, most: usize) -> (Range<usize>, Option<Clipped>) {
    if text.len() <= most || text.split(|&byte| byte == b'\n').all(|line| utf16_len(line) <= most) {
        return (0..text.len(), None);
    }
    clip_as_one_line(text, focus, most)
}

/// As `clip`, but newlines count as any other character. It never splits a character.
pub fn clip_as_one_line(text: &[u8], focus: Range<usize>, most: usize) -> (Range<usize>, Option<Clipped>) {
    let line_length = utf16_len(text);
    if line_length <= most {
        return (0..text.len(), None);
    }
    let margin = most.saturating_sub(utf16_len(&text[focus.clone()])) / 2;
    let earliest = utf16_len(&text[..focus.start]).saturating_sub(margin).min(line_length - most);
    // The offset of the last character boundary that is at most `units` from `from`.
    let forward = |from: usize, units: usize| {
        let (mut end, mut left) = (from, units);
        // A byte is two units at most, so this many surely fit, and are counted much faster together.
        while left > 64 && end < text.len() {
            let block = &text[end..text.len().min(end + left / 2)];
            (end, left) = (end + block.len(), left - utf16_len(block));
        }
        let mut seen = 0;
        let within = text[end..].iter().take_while(|&&byte| {
            seen += utf16_len(&[byte]);
            seen <= left
        });
        end + within.count()
    };
    let mut start = forward(0, earliest);
    if utf16_len(&text[..start]) < earliest {
        start = forward(start, 2);
    }
    (start..forward(start, most), Some(Clipped { start: utf16_len(&text[..start]), line_length }))
}
