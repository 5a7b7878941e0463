//! Follows links by hand, so that none leads outside the root or to a denied path.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::{Opener, Sandbox, split, subdirectory, trimmed};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::platform::{self, Kind};

/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Where a path leads. `real` passes through no link; that of a directory ends in "/".
pub struct Target {
    pub real: Vec<u8>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreachable {
    Missing,
    Outside,
    Denied,
    Loop,
    Unreadable,
}

impl From<io::Error> for Unreachable {
    fn from(error: io::Error) -> Self {
        let no_such_name = platform::has_vanished(&error) || error.kind() == io::ErrorKind::InvalidFilename;
        if no_such_name { Self::Missing } else { Self::Unreadable }
    }
}

impl Sandbox {
    /// Checks a path that the caller named, and returns the names that lead to it as the disk spells them.
    pub fn check_path(&self, path: &str) -> Result<Vec<String>> {
        let fail = |code, cause: &str| Err(Error::at_path(code, path, cause));
        if path.contains('\0') {
            return fail(Code::InvalidArgument, "holds a NUL character");
        }
        let Some(spelt) = self.root.locate(Path::new(path)) else {
            return fail(Code::OutsideRoot, "is outside the root");
        };
        let names = self.true_names(&spelt);
        let found = match self.find(&names) {
            // A rule may hold a short name too.
            _ if names != spelt && self.find(&spelt).err() == Some(Unreachable::Denied) => Err(Unreachable::Denied),
            found => found,
        };
        match found {
            Ok(Target { kind: Kind::Special, .. }) => {
                fail(Code::InvalidArgument, "is not a regular file or a directory")
            }
            // The walk lists what it cannot read, and goes on to the other paths.
            Ok(_) | Err(Unreachable::Unreadable) => Ok(names),
            Err(Unreachable::Outside) if self.is_between_members(&names) => {
                fail(Code::OutsideRoot, "is outside the roots")
            }
            Err(Unreachable::Outside) => fail(Code::OutsideRoot, "leads outside the root through a link"),
            Err(Unreachable::Denied) => fail(Code::Denied, "is denied"),
            Err(Unreachable::Loop) => fail(Code::InvalidArgument, "is a loop of symbolic links"),
            Err(Unreachable::Missing) if path.starts_with('~') => {
                fail(Code::NotFound, "does not exist: \"~\" is not expanded, so give a path relative to the root")
            }
            Err(Unreachable::Missing) => match self.suggest(&names) {
                Some(close) => {
                    let cause = format!("does not exist. Did you mean \"{close}\"?");
                    Err(Error { suggestion: Some(close), ..Error::at_path(Code::NotFound, path, &cause) })
                }
                None => fail(Code::NotFound, "does not exist"),
            },
        }
    }

    /// The names that lead to `path`, if a search could take it as a file.
    pub fn file_named(&self, path: &str) -> Option<Vec<String>> {
        let names = self.true_names(&self.root.locate(Path::new(path)).filter(|_| !path.contains('\0'))?);
        // The walk lists what it cannot read.
        matches!(self.find(&names), Ok(Target { kind: Kind::File, .. }) | Err(Unreachable::Unreadable)).then_some(names)
    }

    /// Respells names from the root as their directories list them, as far as they can be followed. Links stay.
    pub fn true_names(&self, spelt: &[String]) -> Vec<String> {
        let (mut names, mut opener, mut directory) = (spelt.to_vec(), Opener::new(self), Vec::new());
        for (index, name) in names.iter_mut().enumerate().take(limits::DEPTH + 1) {
            if let Ok(listed) = opener.true_name(&directory, name.as_bytes()) {
                *name = String::from_utf8_lossy(&listed).into_owned();
            }
            match (index + 1 < spelt.len()).then(|| self.resolve(&mut opener, &directory, Path::new(name))) {
                Some(Ok(Target { real, kind: Kind::Dir })) => directory = real,
                _ => break,
            }
        }
        names
    }

    /// Resolves names from the root. `deny` holds for their spelling as well as for where they lead, and for a
    /// missing path too, so that no error tells whether a denied one exists.
    pub fn find(&self, names: &[String]) -> Result<Target, Unreachable> {
        if self.is_between_members(names) {
            return Err(Unreachable::Outside);
        }
        let found = self.resolve(&mut Opener::new(self), b"", &names.iter().collect::<PathBuf>());
        let (path, kind) = (names.join("/"), found.as_ref().ok().map(|target| target.kind));
        // A root that has been removed is missing, and not denied.
        let kind = kind.or(self.root.members().is_junction(split(path.as_bytes()).0).then_some(Kind::Dir));
        if self.root.deny.covers_as(path.as_bytes(), kind) { Err(Unreachable::Denied) } else { found }
    }

    fn is_between_members(&self, names: &[String]) -> bool {
        let mut directory = Vec::new();
        names.iter().take_while(|_| !self.root.members().is_empty()).take(limits::DEPTH).map(String::as_bytes).any(
            |name| {
                let parent = std::mem::take(&mut directory);
                directory = subdirectory(&parent, name);
                self.root.members().leaves_out(&parent, name)
            },
        )
    }

    /// Resolves `path` from a real directory, as the kernel would.
    pub fn resolve(&self, opener: &mut Opener, directory: &[u8], path: &Path) -> Result<Target, Unreachable> {
        let mut here = Target { real: directory.to_vec(), kind: Kind::Dir };
        // Set while a link's target is passing through directories outside, where nothing may be looked at.
        let mut outside: Option<PathBuf> = None;
        let mut steps: Vec<OsString> = path.iter().rev().map(Into::into).collect();
        let mut links = 0;
        while let Some(step) = steps.pop() {
            if here.kind != Kind::Dir {
                return Err(Unreachable::Missing);
            }
            match (Path::new(&step).components().next(), &mut outside) {
                (None | Some(Component::CurDir), _) => {}
                (Some(Component::ParentDir), Some(outside)) => _ = outside.pop(),
                (Some(_), Some(outside)) => outside.push(step),
                (Some(Component::Prefix(_) | Component::RootDir), None) => outside = Some(step.into()),
                (Some(Component::ParentDir), None) if here.real.is_empty() => {
                    outside = self.root.real.parent().map(Into::into);
                }
                (Some(Component::ParentDir), None) => here.real.truncate(split(trimmed(&here.real)).0.len()),
                (Some(Component::Normal(name)), None) => {
                    let spelt = name.as_encoded_bytes();
                    if self.root.members().leaves_out(&here.real, spelt) {
                        return Err(Unreachable::Outside);
                    }
                    let (name, kind) = match opener.unaliased(&here.real, spelt) {
                        Ok(name) => (name.clone(), opener.stat(&here.real, &name).map(|stat| stat.kind)),
                        Err(error) => (spelt.into(), Err(error)),
                    };
                    let name = &*name;
                    // A root, or a directory on the way to one, has been replaced. `deny` would hide it, and so name the wrong cause.
                    match kind.as_ref().ok().filter(|_| self.root.members().is_junction(&here.real)) {
                        None | Some(Kind::Dir) => {}
                        Some(Kind::Link) => return Err(Unreachable::Outside),
                        Some(_) => return Err(Unreachable::Missing),
                    }
                    if self.root.deny.hides(&here.real, name, matches!(kind, Ok(Kind::Dir) | Err(_))) {
                        return Err(Unreachable::Denied);
                    }
                    match kind? {
                        Kind::Link if links == MAX_LINKS => return Err(Unreachable::Loop),
                        Kind::Link => {
                            links += 1;
                            let link = self.root.real.join(platform::os_name(&here.real)).join(&step);
                            let target = opener.dir(&here.real)?.read_link(name, &link)?;
                            steps.extend(target.iter().rev().map(Into::into));
                        }
                        Kind::Dir => here.real = subdirectory(&here.real, name),
                        kind => here = Target { real: [&here.real, name].concat(), kind },
                    }
                }
            }
            if outside.as_deref().is_some_and(|outside| self.root.is_link_target(outside)) {
                outside = None;
                here.real.clear();
            }
        }
        let leads_to_junction = links > 0 && self.root.members().is_junction(&here.real);
        if outside.is_some() || leads_to_junction { Err(Unreachable::Outside) } else { Ok(here) }
    }
}
