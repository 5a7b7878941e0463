//! The limits that docs/behaviour.md promises.

use crate::error::{Code, Error, Result};

const MIB: usize = 1 << 20;

/// All the patterns, or all the globs, of one call.
pub const PATTERN_BYTES: usize = MIB;
pub const COMPILED_REGEX_BYTES: usize = 100 * MIB;
pub const NESTING: usize = 250;
pub const BACKTRACKING_NESTING: usize = 60;
/// The alternatives that the braces of one glob stand for.
pub const BRACE_ALTERNATIVES: usize = 10_000;
/// One line with its context, or one file in multiline mode.
pub const LINE_BYTES: usize = 256 * MIB;
/// The matches in one entry. Each becomes a JavaScript array.
pub const RANGES: usize = 4_000_000;
pub const IGNORE_FILE_BYTES: usize = 16 * MIB;
pub const DEPTH: usize = 1000;
pub const RESULT_BYTES: usize = 64 * MIB;
pub const SKIPPED_LISTED: usize = 100;
pub const BINARY_FILES_LISTED: usize = 2000;
pub const PASSED_OVER_LISTED: usize = 20;

/// Holds all the patterns, or all the globs, of one call to `PATTERN_BYTES`. `noun` says which they are.
pub fn check_written<'a>(noun: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<()> {
    if texts.into_iter().map(String::len).sum::<usize>() > PATTERN_BYTES {
        return Err(Error::new(Code::InvalidArgument, format!("The {noun} of one call may take 1 MiB at most")));
    }
    Ok(())
}
