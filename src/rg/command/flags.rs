//! A command line of ripgrep's, as it was written. `table` says what each flag does to it.

use bstr::ByteVec;
use grep_matcher::LineTerminator;
use grep_printer::UserColorSpec;
use grep_searcher::Encoding;
use lexopt::{Arg, ValueExt};

use super::table::{Action, FLAGS};
use crate::pattern::Whole;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Lines,
    Json,
    Count,
    CountMatches,
    FilesWithMatches,
    FilesWithoutMatch,
    Files,
    Types,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Case {
    #[default]
    Sensitive,
    Insensitive,
    Smart,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Binary {
    /// A file that the walk finds is given up at its first NUL.
    #[default]
    Skip,
    /// It is searched, but no line is printed after that.
    Report,
    AsText,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum RegexEngine {
    #[default]
    Linear,
    Perl,
    Either,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SortKey {
    Path,
    Modified,
    Accessed,
    Created,
}

#[derive(Clone, Copy)]
pub enum Info {
    Help,
    Version,
}

pub enum PatternSource {
    Text(String),
    File(String),
}

#[derive(Hash)]
pub enum TypeChange {
    Add(String),
    Clear(String),
    Select(String),
    Negate(String),
}

/// Fields are named after their flags. `None` stands for a default that depends on other things.
#[derive(Default)]
pub struct Flags {
    pub info: Option<Info>,
    pub mode: Mode,
    pub positional: Vec<String>,

    pub patterns: Vec<PatternSource>,
    pub case: Case,
    pub whole: Option<Whole>,
    pub engine: RegexEngine,
    pub fixed_strings: bool,
    pub multiline: bool,
    pub multiline_dotall: bool,
    pub no_unicode: bool,
    pub regex_size_limit: Option<u64>,

    pub binary: Binary,
    pub crlf: bool,
    pub null_data: bool,
    pub encoding: Option<Encoding>,
    /// `--encoding none`
    pub keeps_bom: bool,
    pub mmap: Option<bool>,
    pub invert_match: bool,
    pub max_count: Option<u64>,
    pub stop_on_nonmatch: bool,
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub context: usize,
    pub passthru: bool,

    pub globs: Vec<String>,
    pub iglobs: Vec<String>,
    pub glob_case_insensitive: bool,
    pub types: Vec<TypeChange>,
    pub hidden: bool,
    pub follow: bool,
    pub max_depth: Option<usize>,
    pub max_filesize: Option<u64>,
    pub one_file_system: bool,
    pub ignore_files: Vec<String>,
    pub ignore_file_case_insensitive: bool,
    pub no_ignore_dot: bool,
    pub no_ignore_exclude: bool,
    pub no_ignore_files: bool,
    pub no_ignore_global: bool,
    pub no_ignore_parent: bool,
    pub no_ignore_vcs: bool,
    pub no_require_git: bool,
    pub unrestricted: u8,
    /// With whether it is reversed. Absent for path order, in which the walk goes anyway.
    pub sort: Option<(SortKey, bool)>,

    pub byte_offset: bool,
    pub color: Option<bool>,
    pub colors: Vec<UserColorSpec>,
    pub column: Option<bool>,
    pub heading: Option<bool>,
    pub line_number: Option<bool>,
    pub with_filename: Option<bool>,
    pub context_separator: Option<Vec<u8>>,
    pub field_context_separator: Vec<u8>,
    pub field_match_separator: Vec<u8>,
    pub path_separator: Option<u8>,
    pub include_zero: bool,
    pub max_columns: u64,
    pub max_columns_preview: bool,
    pub null: bool,
    pub only_matching: bool,
    pub quiet: bool,
    pub replace: Option<String>,
    pub stats: bool,
    pub trim: bool,
    pub vimgrep: bool,
    pub no_messages: bool,
    pub no_ignore_messages: bool,
}

impl Flags {
    pub fn parse(args: &[String]) -> Result<Self, String> {
        let mut flags = Self {
            context_separator: Some(b"--".into()),
            field_context_separator: b"-".into(),
            field_match_separator: b":".into(),
            ..Self::default()
        };
        let mut parser = lexopt::Parser::from_args(args);
        let invalid = |error: lexopt::Error| error.to_string();
        while let Some(arg) = parser.next().map_err(invalid)? {
            let name = match arg {
                Arg::Short(letter) => format!("-{letter}"),
                Arg::Long(word) => format!("--{word}"),
                Arg::Value(value) => {
                    flags.positional.push(value.string().map_err(invalid)?);
                    continue;
                }
            };
            let holds = |names: &str| names.split(' ').any(|known| known == name);
            let row = FLAGS.iter().find(|(names, _)| holds(names));
            match row.ok_or_else(|| format!("unrecognized flag {name}"))? {
                (_, Action::Set(set)) => set(&mut flags),
                (names, Action::Switch(set)) => set(&mut flags, names.rsplit(' ').next() != Some(&name)),
                (_, Action::Text(set)) => set(&mut flags, parser.value().and_then(ValueExt::string).map_err(invalid)?),
                (_, Action::Parsed(set)) => {
                    let value = parser.value().and_then(ValueExt::string).map_err(invalid)?;
                    set(&mut flags, &value).map_err(|cause| format!("error parsing flag {name}: {cause}"))?;
                }
                (_, Action::Refused(reason)) => return Err(format!("globgrep does not support {name}: {reason}")),
            }
        }
        if flags.unrestricted > 3 {
            return Err("error parsing flag -u: it may be given three times at most".to_owned());
        }
        flags.mode = match flags.mode {
            Mode::CountMatches if flags.invert_match => Mode::Count,
            Mode::Count if flags.only_matching => Mode::CountMatches,
            mode => mode,
        };
        Ok(flags)
    }

    pub fn searches(&self) -> bool {
        !matches!(self.mode, Mode::Files | Mode::Types)
    }

    pub fn has_stats(&self) -> bool {
        self.searches() && (self.stats || self.mode == Mode::Json)
    }

    /// The lines before and after a match.
    pub fn context_lines(&self) -> (usize, usize) {
        (self.before.unwrap_or(self.context), self.after.unwrap_or(self.context))
    }

    pub fn line_terminator(&self) -> LineTerminator {
        if self.crlf { LineTerminator::crlf() } else { LineTerminator::byte(if self.null_data { 0 } else { b'\n' }) }
    }

    pub fn detects_binary(&self) -> bool {
        self.binary != Binary::AsText && !self.null_data
    }

    pub fn skips_binary(&self) -> bool {
        self.binary == Binary::Skip && !self.null_data
    }

    pub(super) fn set_no_ignore(&mut self, on: bool) {
        (self.no_ignore_dot, self.no_ignore_exclude, self.no_ignore_global) = (on, on, on);
        (self.no_ignore_parent, self.no_ignore_vcs) = (on, on);
    }

    pub(super) fn loosen(&mut self) {
        self.unrestricted = self.unrestricted.saturating_add(1);
        match self.unrestricted {
            1 => self.set_no_ignore(true),
            2 => self.hidden = true,
            _ => self.binary = Binary::Report,
        }
    }

    pub(super) fn set_json(&mut self, on: bool) {
        if on || self.mode == Mode::Json {
            self.mode = if on { Mode::Json } else { Mode::Lines };
        }
    }

    pub(super) fn set_encoding(&mut self, label: &str) -> Result<(), String> {
        self.keeps_bom = label == "none";
        let named = (label != "none" && label != "auto").then(|| Encoding::new(label));
        self.encoding = named.transpose().map_err(|error| error.to_string())?;
        Ok(())
    }

    pub(super) fn set_sort(&mut self, key: &str, is_reversed: bool) -> Result<(), String> {
        use SortKey::{Accessed, Created, Modified, Path};
        let keys = [("path", Path), ("modified", Modified), ("accessed", Accessed), ("created", Created)];
        let key = (key != "none").then(|| choice(key, &keys)).transpose()?;
        self.sort = key.map(|key| (key, is_reversed)).filter(|&sort| sort != (Path, false));
        Ok(())
    }

    pub(super) fn set_path_separator(&mut self, text: &str) -> Result<(), String> {
        let bytes = Vec::unescape_bytes(text);
        self.path_separator = bytes.first().copied();
        if bytes.len() > 1 { Err("a path separator must be exactly one byte".to_owned()) } else { Ok(()) }
    }
}

pub fn number<Number: std::str::FromStr>(text: &str) -> Result<Number, String> {
    text.parse().map_err(|_| format!("value is not a valid number: {text}"))
}

pub fn size(text: &str) -> Result<u64, String> {
    let units = [("K", 1 << 10), ("M", 1 << 20), ("G", 1 << 30), ("", 1)];
    let bytes =
        units.iter().find_map(|&(suffix, unit)| text.strip_suffix(suffix)?.parse::<u64>().ok()?.checked_mul(unit));
    bytes.ok_or_else(|| format!("invalid size: {text}; give a number, with K, M or G if you wish"))
}

pub fn choice<Value: Copy>(text: &str, choices: &[(&str, Value)]) -> Result<Value, String> {
    let chosen = choices.iter().find(|(name, _)| *name == text);
    chosen.map(|&(_, value)| value).ok_or_else(|| format!("choice '{text}' is unrecognized"))
}
