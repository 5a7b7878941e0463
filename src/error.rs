//! The ways in which a call fails, and in which one file does.

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The `code` of a `SearchError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// A wrong value, a special file named as a path, or a request over a limit.
    InvalidArgument,
    InvalidPattern,
    InvalidGlob,
    NotFound,
    OutsideRoot,
    Denied,
    /// A fault of ours, such as a panic.
    Internal,
}

/// Ends the whole call.
#[derive(Clone, Debug, Serialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// The path at fault, as the caller wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Where a pattern or glob went wrong, in UTF-16 units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<usize>,
    /// The option or parameter at fault, by its name in JavaScript.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<&'static str>,
    /// The corrected path, if one is close.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestion: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), path: None, position: None, argument: None, suggestion: None }
    }

    #[must_use]
    pub fn about(self, argument: &'static str) -> Self {
        Self { argument: Some(argument), ..self }
    }

    pub fn at_path(code: Code, path: &str, cause: &str) -> Self {
        Self { path: Some(path.to_owned()), ..Self::new(code, format!("Path {} {cause}", quote(path))).about("path") }
    }

    pub fn in_pattern(pattern: &str, position: usize, cause: &str) -> Self {
        let message = format!("Invalid pattern {} at position {position}: {cause}", quote(pattern));
        Self { position: Some(position), ..Self::new(Code::InvalidPattern, message) }
    }

    pub fn in_glob(glob: &str, position: usize, cause: &str) -> Self {
        let message = format!("Invalid glob {} at position {position}: {cause}", quote(glob));
        Self { position: Some(position), ..Self::new(Code::InvalidGlob, message) }
    }
}

/// Shows a caller's text in a message. A pattern can be a megabyte long, so it is cut.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((cut, _)) => format!("\"{}…\"", &text[..cut]),
        None => format!("\"{text}\""),
    }
}

/// Runs `work`, and turns a panic into an error so that the host process lives on.
pub fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(Code::Internal, format!("Internal error in globgrep: {}", cause.unwrap_or("a panic"))))
    })
}

/// Why a path that should have been searched was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Unreadable,
    Binary,
    /// Text that is not UTF-8, so a pattern with a character outside ASCII could be in it unseen.
    Undecodable,
    TooLarge,
    TooDeep,
    TooComplex,
    OutsideRoot,
    SymlinkLoop,
}

/// Ends the work on one file or directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The whole search is over: it was cancelled, it filled its page or its deadline passed.
    Stopped,
    /// The entry was removed or replaced after it was listed, so it is passed over.
    Vanished,
    Skip(Reason),
}

impl From<std::io::Error> for Halt {
    fn from(error: std::io::Error) -> Self {
        if crate::platform::has_vanished(&error) { Self::Vanished } else { Self::Skip(Reason::Unreadable) }
    }
}
