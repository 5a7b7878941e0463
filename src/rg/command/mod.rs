//! Resolves a command line of ripgrep's, once, into a `Command`.
//!
//! `flags` parses it by `table`. Then `patterns`, `filters` and `printing` each compile their part.

mod filters;
mod flags;
mod input;
mod patterns;
mod printing;
mod syntax;
mod table;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use bstr::ByteSlice;
use serde::Deserialize;

use crate::cache::{FilterUse, Purpose};
use crate::control::Control;
use crate::platform::Kind;
use crate::sandbox::{PathResolver, Sandbox, canonical};
use filters::Filters;
pub use flags::{Flags, Mode, SortKey};
use flags::{Info, PatternSource};
pub use input::Input;
pub use patterns::CompiledPattern;
use patterns::Patterns;
pub use printing::Printer;
use printing::Printing;

/// Up to this many paths, if all are files, ripgrep maps them into memory.
const MAPPED_PATHS: usize = 10;

/// A call as `js/ripgrep/run.ts` sends it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    pub args: Vec<String>,
    pub cwd: PathBuf,
    pub is_confined: bool,
    /// The reader wants output as soon as there is any.
    pub is_streamed: bool,
    /// Standard input is searched if no path is given.
    pub has_input: bool,

    pub is_terminal: bool,
    pub prefers_color: bool,
    pub own_output: Option<(String, String)>,
}

pub struct Command {
    pub flags: Flags,
    pub resolver: PathResolver,
    /// As they were written. "-" is `input`. None stands for the working directory.
    pub paths: Vec<String>,
    pub input: Input,
    /// It searches the working directory, where ripgrep would have searched its standard input if that were a pipe.
    pub ignores_input: bool,
    /// Absent if files are only listed.
    pub patterns: Option<Patterns>,
    pub filters: Filters,
    pub printing: Printing,
    /// Where ripgrep maps a file into memory, it looks for NUL bytes in fewer places. Reading it whole does the same.
    pub reads_whole: bool,
    /// The device and the inode of the file that the results are written to.
    pub own_output: Option<(u64, u64)>,
    pub is_streamed: bool,
    pub started: Instant,
}

impl Command {
    /// How the cache can help.
    pub fn purpose(&self) -> Purpose<'_> {
        match self.patterns.as_ref().map(|patterns| patterns.necessary.as_ref()) {
            None => Purpose::List,
            Some(None) => Purpose::ReadAll,
            // Of a file that is not plain UTF-8, only a search can tell how many bytes the statistics count.
            Some(Some(pattern)) => {
                let skips_binary = self.flags.skips_binary();
                Purpose::Match {
                    pattern,
                    reading: FilterUse { skips_binary, decodes_utf16: false, checks_utf8: false },
                }
            }
        }
    }
}

pub enum Resolved {
    Command(Box<Command>),
    /// There is nothing to search: this is the output, and the exit code.
    Printed(String, u8),
}

/// An error is what ripgrep would print before it exits with 2.
pub fn resolve(request: &Request, input: Input, sandbox: &Sandbox, control: &Arc<Control>) -> Result<Resolved, String> {
    let started = Instant::now();
    let mut flags = Flags::parse(&request.args)?;
    match flags.info {
        Some(Info::Help) => return Ok(Resolved::Printed(table::help(), 0)),
        Some(Info::Version) => {
            return Ok(Resolved::Printed(format!("ripgrep 15.0.0 (globgrep {})\n", env!("CARGO_PKG_VERSION")), 0));
        }
        None => {}
    }
    let cwd = canonical(&request.cwd).map_err(|error| format!("{}: {error}", request.cwd.display()))?;
    let resolver = PathResolver { cwd, is_confined: request.is_confined };
    let mut paths = std::mem::take(&mut flags.positional);
    let texts =
        if flags.searches() { pattern_texts(&flags, &mut paths, &input, &resolver, sandbox)? } else { Vec::new() };
    let wants_input = paths.is_empty() && flags.searches() && !takes_patterns_from_input(&flags);
    if wants_input && request.has_input {
        paths.push("-".to_owned());
    }
    let filters = Filters::new(&flags, &resolver, sandbox)?;
    if flags.mode == Mode::Types {
        let line = |known: &ignore::types::FileTypeDef| format!("{}: {}\n", known.name(), known.globs().join(", "));
        return Ok(Resolved::Printed(filters.types.definitions().iter().map(line).collect(), 0));
    }
    if flags.searches() && ((texts.is_empty() && !flags.invert_match) || flags.max_count == Some(0)) {
        return Ok(Resolved::Printed(String::new(), 1));
    }

    let kind = |path: &String| resolver.locate(sandbox, Path::new(path)).ok().filter(|_| path != "-").map(|to| to.kind);
    let is_one_file = matches!(paths.as_slice(), [path] if kind(path) != Some(Kind::Dir));
    let are_few_files =
        || (1..=MAPPED_PATHS).contains(&paths.len()) && paths.iter().all(|path| kind(path) == Some(Kind::File));
    let own_output = request.own_output.as_ref();
    Ok(Resolved::Command(Box::new(Command {
        patterns: flags.searches().then(|| Patterns::new(&texts, &flags, control)).transpose()?,
        printing: Printing::new(&flags, request, &paths, is_one_file),
        reads_whole: !cfg!(target_os = "macos") && flags.mmap.unwrap_or_else(are_few_files),
        own_output: own_output.and_then(|(device, inode)| device.parse().ok().zip(inode.parse().ok())),
        is_streamed: request.is_streamed,
        ignores_input: wants_input && !request.has_input,
        flags,
        resolver,
        paths,
        input,
        filters,
        started,
    })))
}

fn takes_patterns_from_input(flags: &Flags) -> bool {
    flags.patterns.iter().any(|source| matches!(source, PatternSource::File(path) if path == "-"))
}

/// Without `-e` or `-f`, the pattern is the first of `positional`.
fn pattern_texts(
    flags: &Flags,
    positional: &mut Vec<String>,
    input: &Input,
    resolver: &PathResolver,
    sandbox: &Sandbox,
) -> Result<Vec<String>, String> {
    if flags.patterns.is_empty() {
        let first = (!positional.is_empty()).then(|| vec![positional.remove(0)]);
        return first.ok_or_else(|| "give at least one pattern to search for".to_owned());
    }
    let mut is_input_taken = positional.iter().any(|path| path == "-");
    let mut texts = Vec::new();
    for source in &flags.patterns {
        let (path, bytes) = match source {
            PatternSource::Text(text) => {
                texts.push(text.clone());
                continue;
            }
            PatternSource::File(path) if path != "-" => {
                (path, resolver.read(sandbox, Path::new(path)).map_err(|barrier| barrier.to_string()))
            }
            PatternSource::File(_) if std::mem::replace(&mut is_input_taken, true) => {
                return Err("standard input can be read only once".to_owned());
            }
            PatternSource::File(path) => (path, input.read_patterns().map_err(|error| error.to_string())),
        };
        for (number, line) in (1..).zip(bytes.map_err(|cause| format!("{path}: {cause}"))?.lines()) {
            texts.push(line.to_str().map_err(|_| format!("{path}:{number}: the pattern is not UTF-8"))?.to_owned());
        }
    }
    Ok(texts)
}
