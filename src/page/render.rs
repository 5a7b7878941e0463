//! Writes entries into a chunk, and says how large each is. Matches are records. Other entries end in a separator:
//! "," after JSON, and "\n" after a path or the course's text.

use serde::Serialize;

use super::chunk::{Chunk, Size};
use super::record::{Match, Text};
use crate::query::Format;

/// What a JavaScript object or array counts toward the limit on a result, at least.
const OBJECT_WEIGHT: usize = 8;

// What things take in V8's heap, with pointers of 8 bytes.
const STRING_BYTES: usize = 24;
const ARRAY_BYTES: usize = 56;
const MATCH_BYTES: usize = 96 + ARRAY_BYTES;
const RANGE_BYTES: usize = 72;
const LINE_BYTES: usize = 56;
/// A result's text crosses in pieces, which V8 joins into a second copy that may have two bytes to a character.
const TEXT_COPIES: usize = 3;

pub fn matched(chunk: &mut Chunk, entry: &Match) {
    let prefix = |line: u64| entry.path.len() + line.ilog10() as usize + 4;
    let first = entry.line - entry.before.len() as u64;
    let after = entry.line + entry.further_lines as u64 + 1;
    let context = (first..).zip(&entry.before).chain((after..).zip(&entry.after));
    let (mut printed, mut objects) = (prefix(entry.line) + entry.text.bytes.len(), 2 + entry.ranges.len());
    let mut heap = MATCH_BYTES + string_bytes(&entry.text) + RANGE_BYTES * entry.ranges.len();
    heap += usize::from(entry.has_context) * 2 * ARRAY_BYTES + TEXT_COPIES * prefix(after) * entry.further_lines;
    heap += 3 * entry.more.len();
    for (line, text) in context {
        printed += prefix(line) + text.bytes.len();
        objects += 1;
        heap += LINE_BYTES + string_bytes(text);
    }
    chunk.entry(|out| {
        entry.write(out);
        Size { weight: printed.max(OBJECT_WEIGHT * objects) + entry.more.len() / 4, heap: heap + TEXT_COPIES * printed }
    });
}

fn string_bytes(text: &Text) -> usize {
    let clipped = if text.clipped.is_some() { LINE_BYTES } else { 0 };
    STRING_BYTES + clipped + text.bytes.len() * if text.bytes.is_ascii() { 1 } else { 2 }
}

/// `path:line:text`
pub fn plain_line(chunk: &mut Chunk, path: &str, line: u64, text: &[u8]) {
    chunk.entry(|out| {
        let start = out.len();
        out.extend_from_slice(path.as_bytes());
        out.push(b':');
        write_json(out, &line);
        out.push(b':');
        out.extend_from_slice(text);
        out.push(b'\n');
        Size { weight: out.len() - start, heap: 2 * (out.len() - start) }
    });
}

pub fn count(chunk: &mut Chunk, path: &str, count: usize) {
    #[derive(Serialize)]
    struct Entry<'a> {
        path: &'a str,
        count: usize,
    }
    object(chunk, &Entry { path, count }, path.len());
}

/// `text_bytes` is the length of its strings.
pub fn object(chunk: &mut Chunk, entry: &impl Serialize, text_bytes: usize) {
    chunk.entry(|out| {
        let start = out.len();
        write_json(out, entry);
        out.push(b',');
        Size { weight: text_bytes + OBJECT_WEIGHT, heap: LINE_BYTES + path_heap(out.len() - start) }
    });
}

/// A name that is not UTF-8 is left as it is, since all text is decoded when it crosses.
pub fn path(chunk: &mut Chunk, format: Format, [directory, name]: [&[u8]; 2], is_directory: bool) {
    chunk.entry(|out| {
        let start = out.len();
        out.extend_from_slice(directory);
        out.extend_from_slice(name);
        if format == Format::Paths {
            out[start..].iter_mut().for_each(|byte| *byte = if *byte == b'\n' { 0 } else { *byte });
        }
        out.extend(is_directory.then_some(b'/'));
        out.push(b'\n');
        Size { weight: out.len() - start, heap: path_heap(out.len() - start) }
    });
}

/// Its text as it crosses, its string with its place in an array, and its part of the result's text.
fn path_heap(length: usize) -> usize {
    2 * STRING_BYTES + (2 + TEXT_COPIES) * length
}

fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("results are plain data, and a Vec takes any write");
}
