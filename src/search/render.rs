//! Writes entries into a chunk. Each ends in a separator: "," after JSON, and "\n" after the course's text.

use std::borrow::Cow;

use serde::Serialize;

use super::chunk::Chunk;
use crate::query::Format;

/// What a JavaScript object or array counts toward the limit on a result, at least. Without it, millions of tiny
/// entries would fit the limit and exhaust the host's heap.
const OBJECT_WEIGHT: usize = 8;

/// As the JavaScript type of this name.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Match<'a> {
    pub path: &'a str,
    pub line: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u64>,
    pub column: usize,
    pub text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clipped: Option<Clipped>,
    pub ranges: Vec<[usize; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Vec<Line<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Vec<Line<'a>>>,
}

#[derive(Serialize)]
pub struct Line<'a> {
    #[serde(rename = "line")]
    pub number: u64,
    pub text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clipped: Option<Clipped>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Clipped {
    pub start: usize,
    pub line_length: usize,
}

pub fn matched(chunk: &mut Chunk, entry: &Match) {
    let context = || entry.before.iter().chain(&entry.after).flatten();
    let printed = |line: u64, text: &str| entry.path.len() + line.ilog10() as usize + 4 + text.len();
    let size = printed(entry.line, entry.text) + context().map(|line| printed(line.number, &line.text)).sum::<usize>();
    let objects = 2 + entry.ranges.len() + context().count();
    chunk.entry(|out| {
        let start = out.len();
        write_json(out, entry);
        out.push(b',');
        size.max(OBJECT_WEIGHT * objects).max((out.len() - 1 - start) / 4)
    });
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
        out.len() - start
    });
}

pub fn count(chunk: &mut Chunk, path: &str, count: usize) {
    #[derive(Serialize)]
    struct Count<'a> {
        path: &'a str,
        count: usize,
    }
    chunk.entry(|out| {
        write_json(out, &Count { path, count });
        out.push(b',');
        path.len() + OBJECT_WEIGHT
    });
}

pub fn path(chunk: &mut Chunk, format: Format, [directory, name]: [&[u8]; 2], is_directory: bool) {
    let parts: [&[u8]; 3] = [directory, name, if is_directory { b"/" } else { b"" }];
    // Most paths are ASCII that JSON does not escape, and can be copied as they are.
    let is_simple = |part: &&[u8]| {
        part.iter().fold(true, |simple, byte| simple & matches!(byte, b' '..=b'!' | b'#'..=b'[' | b']'..=b'~'))
    };
    let (quote, separator): (&[u8], _) = if format == Format::Lines { (b"", b'\n') } else { (b"\"", b',') };
    chunk.entry(|out| {
        let start = out.len();
        if parts.iter().all(is_simple) {
            for part in [quote, parts[0], parts[1], parts[2], quote] {
                out.extend_from_slice(part);
            }
        } else if format == Format::Lines {
            out.extend_from_slice(String::from_utf8_lossy(&parts.concat()).as_bytes());
        } else {
            write_json(out, &String::from_utf8_lossy(&parts.concat()));
        }
        out.push(separator);
        out.len() - start
    });
}

fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("results are plain data, and a Vec takes any write");
}
