//! What a grep looks for in each file, how it reads the file, and what it reports.

use encoding_rs::{Encoding, UTF_8};

use super::request::{Goal, Request};
use crate::cache::{self, Purpose};
use crate::control::Control;
use crate::error::{Code, Error, Result, quote};
use crate::pattern::{self, Matcher};

pub struct Grep {
    pub matcher: Matcher,
    pub reading: Reading,
    pub report: Report,
    pub multiline: bool,
    pub invert: bool,
    pub include_binary: bool,
    /// The outcome names the first binary files that were passed over.
    pub names_binary_files: bool,
    /// Each match is a hit of its own, without the rest of its line.
    pub only_matching: bool,
    /// Tests, prose and the like are passed over.
    pub only_source: bool,
    /// Matches get the definitions that hold them.
    pub scopes: bool,
    /// The device and the inode of the file that the results are written to. Searching it might never end.
    pub own_output: Option<(u64, u64)>,
    /// A file is finished after this many hits.
    pub max_per_file: usize,
}

/// How a file's bytes become lines.
#[derive(Clone, Copy)]
pub struct Reading {
    /// The course's reading: a byte order mark and "\r" stay, and a final newline starts one more line.
    pub verbatim: bool,
    /// For files without a byte order mark.
    pub encoding: &'static Encoding,
    /// Repair stray bytes and drop the "\r" of CRLF in all text as it is read, not only in the lines that are looked at.
    pub clean_all: bool,
    /// Read the whole file as one piece, and add no final newline.
    pub whole: bool,
    /// Notice text without a byte order mark that is not UTF-8.
    pub checks_utf8: bool,
}

impl Reading {
    /// As a search reads by default.
    pub const PLAIN: Self =
        Self { verbatim: false, encoding: UTF_8, clean_all: false, whole: false, checks_utf8: false };
}

/// What the entries of a grep are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Matches(Shape),
    /// `path:line:text`, with no ranges, context or clipping.
    Lines,
    Files,
    Counts,
}

/// How much text a match shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub before: usize,
    pub after: usize,
    /// In UTF-16 units.
    pub max_line_length: usize,
    /// The same for all the lines of a multiline match together.
    pub max_entry_length: usize,
}

impl Grep {
    /// `None` if the call ends before its patterns are compiled.
    pub fn new(request: &Request, control: &Control) -> Result<Option<Self>> {
        let report = match request.goal {
            Goal::Matches if request.verbatim => Report::Lines,
            Goal::Matches => Report::Matches(Shape {
                before: request.before,
                after: request.after,
                max_line_length: request.max_line_length.unwrap_or(usize::MAX),
                max_entry_length: request.max_entry_length.unwrap_or(usize::MAX),
            }),
            Goal::Counts => Report::Counts,
            Goal::Files | Goal::Paths | Goal::Find => Report::Files,
        };
        let &Request {
            syntax,
            ignore_case,
            whole,
            multiline,
            verbatim,
            invert,
            include_binary,
            only_matching,
            scopes,
            ..
        } = request;
        let options = pattern::Options { syntax, ignore_case, whole, multiline, allow_newline: verbatim };
        let matcher = Matcher::compile(&request.patterns, options, control).map_err(|error| error.about("pattern"))?;
        let Some(matcher) = matcher else { return Ok(None) };
        let is_beyond_ascii =
            request.patterns.iter().any(|pattern| !pattern.is_ascii()) || matcher.spells_beyond_ascii();
        let reading = Reading {
            verbatim,
            encoding: request.encoding.as_deref().map_or(Ok(UTF_8), encoding)?,
            clean_all: multiline || only_matching || !matcher.takes_raw_text(),
            whole: multiline,
            checks_utf8: !verbatim && request.encoding.is_none() && is_beyond_ascii,
        };
        let own_output =
            request.own_output.as_ref().and_then(|(device, inode)| device.parse().ok().zip(inode.parse().ok()));
        Ok(Some(Self {
            matcher,
            reading,
            report,
            multiline,
            invert,
            include_binary,
            names_binary_files: request.hints,
            only_matching,
            only_source: request.only_source,
            scopes: scopes && matches!(report, Report::Matches(_)),
            own_output,
            max_per_file: request.max_per_file.unwrap_or(usize::MAX),
        }))
    }

    /// How the cache can help.
    pub fn purpose(&self) -> Purpose<'_> {
        // A filter says what a file holds when it is read as UTF-8, and nothing of what it lacks.
        if self.invert || self.reading.encoding != UTF_8 {
            return Purpose::ReadAll;
        }
        let Reading { verbatim, checks_utf8, .. } = self.reading;
        let reading = cache::FilterUse { skips_binary: !self.include_binary, decodes_utf16: !verbatim, checks_utf8 };
        Purpose::Match { pattern: self.matcher.necessary(), reading }
    }
}

impl Report {
    /// The lines before and after a hit that its entry shows. `None` if entries show no lines at all.
    pub fn context(self) -> Option<(usize, usize)> {
        match self {
            Self::Matches(shape) => Some((shape.before, shape.after)),
            Self::Lines => Some((0, 0)),
            Self::Files | Self::Counts => None,
        }
    }
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let message = format!("encoding must be a WHATWG label such as \"latin1\", not {}", quote(label));
        Error::new(Code::InvalidArgument, message).about("encoding")
    })
}
