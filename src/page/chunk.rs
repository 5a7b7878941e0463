//! A stretch of a result, rendered by the worker that found it.

use crate::error::Reason;
use crate::walk::Found;

/// A task that has rendered this much hands it over before it goes on.
const FULL_BYTES: usize = 128 * 1024;

/// Entries end in a separator: "," after JSON, and "\n" after the course's text.
#[derive(Default)]
pub struct Chunk {
    pub text: Vec<u8>,
    pub events: Vec<Event>,
}

pub enum Event {
    /// `length` bytes of `text`. `weight` is what the entry counts toward the limit on a result.
    Entry {
        length: usize,
        weight: usize,
    },
    Searched {
        text: usize,
        binary: usize,
    },
    Skipped(Box<(String, Reason)>),
    /// Waits to be sorted by its time.
    Dated(Box<(Found, i64)>),
}

impl Chunk {
    pub fn is_full(&self) -> bool {
        self.text.len() >= FULL_BYTES
    }

    pub fn append(&mut self, mut other: Self) {
        self.text.append(&mut other.text);
        self.events.append(&mut other.events);
    }

    /// `write` renders the entry, and returns its weight.
    pub fn entry(&mut self, plain: bool, write: impl FnOnce(&mut Vec<u8>) -> usize) {
        let start = self.text.len();
        let weight = write(&mut self.text);
        self.text.push(if plain { b'\n' } else { b',' });
        self.events.push(Event::Entry { length: self.text.len() - start, weight });
    }

    pub fn path(&mut self, directory: &[u8], name: &[u8], is_directory: bool, plain: bool) {
        let parts: [&[u8]; 3] = [directory, name, if is_directory { b"/" } else { b"" }];
        let is_simple = |part: &&[u8]| {
            part.iter().fold(true, |simple, byte| simple & matches!(byte, b' '..=b'!' | b'#'..=b'[' | b']'..=b'~'))
        };
        self.entry(plain, |text| {
            let start = text.len();
            if parts.iter().all(is_simple) {
                let quote: &[u8] = if plain { b"" } else { b"\"" };
                for part in [quote, parts[0], parts[1], parts[2], quote] {
                    text.extend_from_slice(part);
                }
            } else if plain {
                text.extend_from_slice(String::from_utf8_lossy(&parts.concat()).as_bytes());
            } else {
                write_json(text, &String::from_utf8_lossy(&parts.concat()));
            }
            text.len() - start + 1
        });
    }

    #[inline]
    pub fn searched(&mut self, is_binary: bool) {
        self.searched_many([usize::from(!is_binary), usize::from(is_binary)]);
    }

    #[inline]
    pub fn searched_many(&mut self, [more_text, more_binary]: [usize; 2]) {
        match self.events.last_mut() {
            Some(Event::Searched { text, binary }) => (*text, *binary) = (*text + more_text, *binary + more_binary),
            _ => self.events.push(Event::Searched { text: more_text, binary: more_binary }),
        }
    }

    pub fn skip(&mut self, path: String, reason: Reason) {
        self.events.push(Event::Skipped(Box::new((path, reason))));
    }

    pub fn dated(&mut self, found: Found, modified: i64) {
        self.events.push(Event::Dated(Box::new((found, modified))));
    }
}

pub fn write_json(text: &mut Vec<u8>, value: &impl serde::Serialize) {
    serde_json::to_writer(text, value).expect("results are plain data, and a Vec takes any write");
}
