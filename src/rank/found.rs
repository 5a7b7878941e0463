//! Renders a candidate: its match, the definitions that hold it, and the code that may be shown with it.

use std::ops::Range;

use serde::Serialize;

use super::{Closeness, MatchingFile, interest};
use crate::error::Halt;
use crate::grep::{Hit, Scan, Scope};
use crate::outline::{Definition, Kind, Naming};
use crate::page::record::Match;
use crate::page::{Chunk, render};
use crate::query::{Report, Shape};
use crate::text::utf16_len;
use crate::tier::Tier;

/// The most lines of code that a hit gets on each side.
const CODE_BEFORE: usize = 120;
const CODE_AFTER: usize = 240;
/// The same for a hit that is in no known definition.
pub const PLAIN_CODE: usize = 30;
/// A call that goes on for longer is not shown to its end.
const MAX_CALL_LINES: usize = 12;
const MAX_CALL_BYTES: usize = 600;
const MAX_HEADING_BYTES: usize = 1024;

#[derive(Clone, Copy)]
pub struct Chosen {
    /// Among the file's hits.
    pub hit: usize,
    /// Among the page's candidates.
    pub candidate: usize,
    pub has_code: bool,
}

/// What a rich answer needs besides a match. `js/agent/rich/ranking.ts` describes the fields.
#[derive(Serialize)]
struct Found<'a> {
    candidate: usize,
    interest: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    part: Option<usize>,
    #[serde(rename = "callLines", skip_serializing_if = "Option::is_none")]
    call_lines: Option<usize>,
    scopes: Vec<Detailed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defines: Option<Defines<'a>>,
}

#[derive(Serialize)]
struct Defines<'a> {
    definition: Detailed<'a>,
    closeness: u8,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Detailed<'a> {
    #[serde(flatten)]
    scope: Scope<'a>,
    first_line: u32,
    comment_line: u32,
    heading: String,
}

/// Where the file `is_outlined`, its real definitions count and not the guessed ones.
pub(super) fn render(
    scan: &mut Scan,
    hit: Hit,
    chosen: Chosen,
    file: &MatchingFile,
    is_outlined: bool,
    chunk: &mut Chunk,
) -> Result<(), Halt> {
    let Report::Matches(shape) = scan.grep.report else { return Ok(()) };
    let (line, start) = (scan.begin_entry(&hit)?, hit.lines.start);
    let text = scan.text(&hit);
    let following = scan.window().text().get(hit.lines.end + 1..).unwrap_or_default();
    let call_lines = rest_of_call(&text, following).filter(|_| !scan.grep.only_matching);
    let shape = Shape { after: shape.after.max(call_lines.unwrap_or(0)), ..shape };
    let mut entry =
        scan.describe(if chosen.has_code { with_code(scan, shape, line) } else { shape }, hit, line, &text)?;

    let mut defines: Option<(&Definition, Closeness)> = None;
    for definition in scan.definitions_at(line) {
        let closeness = closeness(&entry, definition, file.tier);
        if closeness > defines.map_or(Closeness::None, |(_, best)| best) {
            defines = Some((definition, closeness));
        }
    }
    let guessed = if is_outlined { Closeness::None } else { file.guessed_closeness(chosen.hit) };
    let detailed = |definition| detailed(scan, definition, line, start);
    entry.set_more(&Found {
        candidate: chosen.candidate,
        interest: interest::rank(defines.map_or(guessed, |(_, closeness)| closeness), file.tier),
        part: scan.grep.only_matching.then_some(chosen.hit),
        call_lines,
        scopes: scan.definitions_at(line).map(detailed).collect(),
        defines: defines
            .map(|(definition, closeness)| Defines { definition: detailed(definition), closeness: closeness as u8 }),
    });
    render::matched(chunk, &entry);
    Ok(())
}

/// Widens the context of a hit to the code that may be shown with it.
fn with_code(scan: &Scan, shape: Shape, line: u64) -> Shape {
    let distance = |other: u32| usize::try_from(line.abs_diff(other.into())).unwrap_or(usize::MAX);
    let outermost = scan.definitions_at(line).find(|definition| definition.kind != Kind::Module);
    let [before, after] = outermost.map_or([0, 0], |outer| [distance(outer.comment_line), distance(outer.end_line)]);
    Shape {
        before: shape.before.max(before.clamp(PLAIN_CODE, CODE_BEFORE)),
        after: shape.after.max(after.clamp(PLAIN_CODE, CODE_AFTER)),
        ..shape
    }
}

/// The hit's line has the number `line`, and starts at `start` in the window.
fn detailed<'a>(scan: &Scan, definition: &'a Definition, line: u64, start: usize) -> Detailed<'a> {
    let window = scan.window();
    let between = line.checked_sub(u64::from(definition.line) + 1).and_then(|between| usize::try_from(between).ok());
    let end = between.and_then(|between| memchr::memrchr_iter(b'\n', &window.text()[..start]).nth(between));
    let heading = end.map(|end| window.line(window.line_ending_at(end))).unwrap_or_default();
    let heading = String::from_utf8_lossy(&heading[..heading.len().min(MAX_HEADING_BYTES)]).into_owned();
    Detailed {
        scope: Scope::of(definition),
        first_line: definition.first_line,
        comment_line: definition.comment_line,
        heading,
    }
}

fn closeness(entry: &Match, definition: &Definition, tier: Tier) -> Closeness {
    let is_on_its_lines = (entry.line..=entry.line + entry.further_lines as u64).contains(&definition.line.into());
    let name = is_on_its_lines.then(|| find_word(&entry.text.bytes, definition.name.as_bytes())).flatten();
    let closest = |name| entry.ranges.iter().map(|&[start, end]| Closeness::of(&(start..end), &name)).max();
    let closeness = name.and_then(closest).unwrap_or(Closeness::None);
    // Outside source, a single word that is a key, a title, a heading or a variable only repeats a name that source defines.
    let is_named = match (definition.naming, definition.kind) {
        (Naming::Key, _) => tier == Tier::Source,
        (Naming::Title, _) => definition.name.contains(' '),
        (_, Kind::Section) => definition.name.contains(' ') || entry.column == 1,
        (_, Kind::Variable) => tier == Tier::Source,
        _ => true,
    };
    match closeness {
        Closeness::WholeName if is_named => closeness,
        _ if definition.naming == Naming::Title => Closeness::None,
        Closeness::WholeName => Closeness::PartOfName,
        _ if definition.naming == Naming::Key => Closeness::None,
        _ => closeness,
    }
}

/// How many further lines a call takes, if `text` opens it, `following` closes it, and it is short.
fn rest_of_call(text: &[u8], following: &[u8]) -> Option<usize> {
    let change = |line: &[u8]| bytecount::count(line, b'(').cast_signed() - bytecount::count(line, b')').cast_signed();
    let mut open = Some(change(text)).filter(|&open| open > 0)?;
    let lines = following[..following.len().min(MAX_CALL_BYTES)].split_inclusive(|&byte| byte == b'\n');
    let closes = |line| {
        open += change(line);
        open <= 0
    };
    lines.take(MAX_CALL_LINES).position(closes).map(|index| index + 1)
}

/// In UTF-16 units, as the ranges of a match are. A name may first occur inside another word, as `Store` does in
/// `func (s *StoreSet) Store()`.
fn find_word(text: &[u8], word: &[u8]) -> Option<Range<usize>> {
    let is_word_byte = |at: usize| text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let stands_alone = |&start: &usize| !is_word_byte(start.wrapping_sub(1)) && !is_word_byte(start + word.len());
    let start = utf16_len(&text[..memchr::memmem::find_iter(text, word).find(stands_alone)?]);
    Some(start..start + utf16_len(word))
}
