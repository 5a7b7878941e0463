//! Gives each glob of a call its meaning: where it is anchored, and what a matching directory brings.

use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result, quote};
use crate::glob::{self, Anchor, Glob, GlobSet, Segment};
use crate::platform;
use crate::sandbox::{Sandbox, Unreachable, windows_readings};
use crate::text::utf16_len;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A pattern of `glob`.
    Find,
    /// One of those that starts with "!".
    Subtract,
    Include,
    Exclude,
    /// One of the globs that a `type` stands for.
    Type,
}

/// The name of an argument, and a glob that it gave.
pub type Written<'a> = (&'static str, &'a str);

/// The most segments that the globs of one call may expand to.
const MAX_SEGMENTS: usize = 500_000;

pub struct Globs<'a> {
    sandbox: &'a Sandbox,
    paths: &'a [Vec<String>],
    ignore_case: bool,
    segments: usize,
}

impl<'a> Globs<'a> {
    pub fn new(sandbox: &'a Sandbox, paths: &'a [Vec<String>], ignore_case: bool) -> Self {
        Self { sandbox, paths, ignore_case, segments: 0 }
    }

    /// Takes each glob with the name of the argument that gave it. A leading "!" is dropped: the caller has sorted the
    /// globs by it.
    pub fn compile<'g>(&mut self, all: impl IntoIterator<Item = Written<'g>>, usage: Use) -> Result<GlobSet> {
        let ignore_case = self.ignore_case && matches!(usage, Use::Find | Use::Subtract);
        let mut set = GlobSet::new(ignore_case);
        for (argument, written) in all {
            self.add_alternatives(&mut set, written, usage, ignore_case).map_err(|error| error.about(argument))?;
        }
        Ok(set)
    }

    /// The same, for an option that lets everything through when it has no glob.
    pub fn compile_or_everything(&mut self, all: Vec<Written>, usage: Use) -> Result<GlobSet> {
        if all.is_empty() { Ok(GlobSet::everything()) } else { self.compile(all, usage) }
    }

    fn add_alternatives(&mut self, set: &mut GlobSet, written: &str, usage: Use, ignore_case: bool) -> Result<()> {
        let text = if is_negated(written) { &written[1..] } else { written };
        if text.is_empty() || text.contains('\0') {
            return Err(Error::in_glob(written, 0, "it is empty or holds a NUL character"));
        }
        // The root's own name is not read as a glob, whatever characters it holds.
        let plain = platform::plain(text);
        let rooted = self.sandbox.root.strip_from(&plain);
        let text = rooted.unwrap_or(&plain);
        let skipped = utf16_len(written.as_bytes()) - utf16_len(text.as_bytes());
        let mut add_reading = |text: &str| {
            let all = glob::expand(text).map_err(|(at, cause)| Error::in_glob(written, skipped + at, &cause))?;
            all.iter().try_for_each(|each| self.add(set, written, each, rooted.is_some(), usage, ignore_case))
        };
        if !cfg!(windows) {
            return add_reading(text);
        }
        // A glob is wrong only if every reading of it is.
        windows_readings(text).iter().map(|reading| add_reading(reading)).reduce(Result::or).unwrap_or(Ok(()))
    }

    fn add(
        &mut self,
        set: &mut GlobSet,
        written: &str,
        text: &str,
        rooted: bool,
        usage: Use,
        ignore_case: bool,
    ) -> Result<()> {
        let mut glob = Glob::parse(text, ignore_case);
        let names: Vec<String> = glob.names().cloned().collect();
        if glob.segments[names.len()..].iter().any(|segment| matches!(segment, Segment::Name(name) if name == "..")) {
            let position = utf16_len(&written.as_bytes()[..written.rfind("..").unwrap_or(0)]);
            return Err(Error::in_glob(written, position, "\"..\" cannot follow a wildcard"));
        }
        let and_contents = match usage {
            Use::Find | Use::Type => false,
            Use::Subtract => glob.directories_only || glob.segments.last().is_some_and(Segment::may_be_name),
            Use::Include => glob.directories_only || glob.segments.iter().all(Segment::may_be_name),
            Use::Exclude => true,
        };
        // By now a backslash is an escape, on Windows too.
        let absolute = !rooted && !text.starts_with('\\') && Path::new(text).has_root();
        let rebased = rooted || absolute || names.iter().any(|name| name == "..");
        self.segments += glob.segments.len() * if rebased || usage == Use::Find { self.paths.len() } else { 1 };
        if self.segments > MAX_SEGMENTS {
            return Err(Error::in_glob(written, 0, "the globs of this call expand too far"));
        }

        let from_root = [Vec::new()];
        let bases = if rooted || absolute { &from_root } else { self.paths };
        for base in bases.iter().filter(|_| rebased || (usage == Use::Find && !names.is_empty())) {
            let start = self.locate(written, if absolute { top_of(text) } else { "" }, base, &names)?;
            if rebased {
                let rest = glob.segments[names.len()..].iter().cloned();
                let segments = self.sandbox.true_names(&start).into_iter().map(Segment::Name).chain(rest).collect();
                set.add(Anchor::Root, Glob { segments, ..glob }, and_contents);
            }
        }
        if !rebased {
            let floats = !matches!(usage, Use::Find | Use::Subtract) && !text.trim_end_matches('/').contains('/');
            if floats && glob.segments.first().is_some_and(|first| *first != Segment::Globstar) {
                glob.segments.insert(0, Segment::Globstar);
            }
            set.add(Anchor::Path, glob, and_contents);
        }
        Ok(())
    }

    /// The wildcard-free start of a glob, from the root.
    fn locate(&self, written: &str, top: &str, base: &[String], names: &[String]) -> Result<Vec<String>> {
        let mut path: PathBuf = base.iter().collect();
        path.push([top, &names.join("/"), if names.is_empty() { "" } else { "/" }].concat());
        let start = self
            .sandbox
            .root
            .locate(&path)
            .filter(|start| self.sandbox.find(start).err() != Some(Unreachable::Outside));
        start.ok_or_else(|| Error {
            path: Some(written.to_owned()),
            ..Error::new(Code::OutsideRoot, format!("The glob {} starts outside the root", quote(written)))
        })
    }
}

/// The slashes before the first name of an absolute glob. On Windows a drive has none, and a server has two.
fn top_of(glob: &str) -> &str {
    &glob[..glob.len() - glob.trim_start_matches('/').len()]
}

/// `!(` starts an extglob, and subtracts nothing.
pub fn is_negated(glob: &str) -> bool {
    glob.starts_with('!') && !(glob.starts_with("!(") && glob.contains(')'))
}
