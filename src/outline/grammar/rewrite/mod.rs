//! Rewrites a text before it is parsed. Every line keeps its number, and every definition its name.
//!
//! C and Go lose the bodies of their functions, which hold most of the bytes and most of the macros that no grammar can read.
//! Python and Ruby lose what would make their grammars' scanners overrun a buffer and abort the process. TypeScript
//! loses what its grammar is too old for.

mod c;
mod c_header;
mod go;
mod python;
mod ruby;
mod tokens;
mod typescript;

use std::borrow::Cow;

pub use c::c;
pub use go::go;
pub use python::python;
pub use ruby::ruby;
pub use typescript::{tsx, typescript};

use crate::outline::Definition;

pub struct Rewritten<'a> {
    pub text: Cow<'a, [u8]>,
    /// The C macros that were taken out, in order.
    pub macros: Vec<Definition>,
}

pub fn verbatim(text: &[u8]) -> Rewritten<'_> {
    Rewritten { text: text.into(), macros: Vec::new() }
}

/// Text that is written token by token, each on the line that it came from.
#[derive(Default)]
struct Writer {
    text: Vec<u8>,
    line_ends: u32,
}

impl Writer {
    fn write(&mut self, line: u32, text: &[u8]) {
        while self.line_ends + 1 < line {
            self.text.push(b'\n');
            self.line_ends += 1;
        }
        self.text.extend_from_slice(text);
    }

    fn token(&mut self, token: tokens::Token<'_>) {
        self.write(token.line, if token.follows_space { b" " } else { b"" });
        // Nothing is defined in a string, and this keeps a long one from adding lines.
        self.write(token.line, if token.is_string() { b"\"\"" } else { token.text });
    }
}
