//! A match as bytes. `js/core/records.ts` makes objects of them, which is several times as fast as parsing JSON.
//!
//! Numbers are 32 bits, little-endian, and a line's number is a 64-bit float. Text is its length and its UTF-8.
//!
//! ```text
//! flags  path  line  further lines  column  TEXT  count (start end)…  count TEXT…  count TEXT…  more
//!                                                 ranges              before       after
//! TEXT = clipped start, clipped line length or 0, text
//! ```

use std::borrow::Cow;

/// The record before it, if there is one, has another path.
const STARTS_FILE: u32 = 1;
const HAS_CONTEXT: u32 = 2;

/// As the JavaScript type of this name.
#[derive(Default)]
pub struct Match<'a> {
    pub path: &'a [u8],
    pub starts_file: bool,
    pub line: u64,
    /// How many lines it spans after its first.
    pub further_lines: usize,
    pub column: usize,
    pub text: Text<'a>,
    pub ranges: Vec<[usize; 2]>,
    /// Context was asked for, though there may be none.
    pub has_context: bool,
    pub before: Vec<Text<'a>>,
    pub after: Vec<Text<'a>>,
    /// Further fields, such as `scopes`, as a JSON object. Empty if there are none.
    pub more: Cow<'a, [u8]>,
}

/// Valid UTF-8.
#[derive(Default)]
pub struct Text<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub clipped: Option<Clipped>,
}

/// In UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clipped {
    pub start: usize,
    pub line_length: usize,
}

#[allow(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "no file has 2^53 lines"
)]
impl<'a> Match<'a> {
    pub fn set_more(&mut self, fields: &impl serde::Serialize) {
        self.more = serde_json::to_vec(fields).expect("the fields are plain data").into();
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let flags = u32::from(self.starts_file) * STARTS_FILE + u32::from(self.has_context) * HAS_CONTEXT;
        out.extend(flags.to_le_bytes());
        write_bytes(out, self.path);
        out.extend((self.line as f64).to_le_bytes());
        write_number(out, self.further_lines);
        write_number(out, self.column);
        self.text.write(out);
        write_number(out, self.ranges.len());
        self.ranges.as_flattened().iter().for_each(|&offset| write_number(out, offset));
        for side in [&self.before, &self.after] {
            write_number(out, side.len());
            for line in side {
                line.write(out);
            }
        }
        write_bytes(out, &self.more);
    }

    /// Becomes the first of `records`, and takes that off. One value can so serve for all, with no allocation.
    pub fn read(&mut self, records: &mut &'a [u8]) {
        let flags = u32::from_le_bytes(take(records));
        (self.starts_file, self.has_context) = (flags & STARTS_FILE != 0, flags & HAS_CONTEXT != 0);
        self.path = read_bytes(records);
        self.line = f64::from_le_bytes(take(records)) as u64;
        self.further_lines = read_number(records);
        self.column = read_number(records);
        self.text = Text::read(records);
        self.ranges.clear();
        self.ranges.extend((0..read_number(records)).map(|_| [read_number(records), read_number(records)]));
        for side in [&mut self.before, &mut self.after] {
            side.clear();
            side.extend((0..read_number(records)).map(|_| Text::read(records)));
        }
        self.more = read_bytes(records).into();
    }

    /// The path and the line of the first of `records`.
    pub fn peek(mut records: &[u8]) -> Option<(&[u8], u64)> {
        records = records.get(size_of::<u32>()..)?;
        Some((read_bytes(&mut records), f64::from_le_bytes(take(&mut records)) as u64))
    }
}

impl<'a> Text<'a> {
    fn write(&self, out: &mut Vec<u8>) {
        let Clipped { start, line_length } = self.clipped.unwrap_or(Clipped { start: 0, line_length: 0 });
        write_number(out, start);
        write_number(out, line_length);
        write_bytes(out, &self.bytes);
    }

    fn read(records: &mut &'a [u8]) -> Self {
        let clipped = Clipped { start: read_number(records), line_length: read_number(records) };
        Self { bytes: read_bytes(records).into(), clipped: (clipped.line_length > 0).then_some(clipped) }
    }
}

fn write_number(out: &mut Vec<u8>, number: usize) {
    out.extend(u32::try_from(number).expect("the limit on a line keeps its numbers small").to_le_bytes());
}

fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    write_number(out, bytes.len());
    out.extend_from_slice(bytes);
}

fn take<const COUNT: usize>(records: &mut &[u8]) -> [u8; COUNT] {
    let (bytes, rest) = records.split_first_chunk().expect("records are whole");
    *records = rest;
    *bytes
}

fn read_number(records: &mut &[u8]) -> usize {
    u32::from_le_bytes(take(records)) as usize
}

fn read_bytes<'a>(records: &mut &'a [u8]) -> &'a [u8] {
    let length = read_number(records);
    records.split_off(..length).expect("records are whole")
}
