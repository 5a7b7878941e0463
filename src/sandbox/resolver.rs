//! Paths as a command line gives them: from a working directory, and confined to the root only if the caller wishes.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use super::opener::contents;
use super::root::canonical;
use super::{Opener, Sandbox, Unreachable, split, trimmed};
use crate::error::{Halt, Reason};
use crate::limits;
use crate::platform::{self, Kind, Placeholder};

pub struct PathResolver {
    /// It passes through no link.
    pub cwd: PathBuf,
    /// Nothing outside the sandbox may be looked at. Otherwise the sandbox has no `deny`.
    pub is_confined: bool,
}

/// Where a path leads. `real` is absolute, and passes through no link.
pub struct Place {
    pub real: PathBuf,
    pub kind: Kind,
}

/// Why a path cannot be used.
pub enum Barrier {
    Outside,
    Denied,
    Special,
    TooLarge,
    System(io::Error),
}

impl PathResolver {
    /// Follows every link in `path`.
    pub fn locate(&self, sandbox: &Sandbox, path: &Path) -> Result<Place, Barrier> {
        let absolute = self.cwd.join(path);
        let place = match path.as_os_str().as_encoded_bytes() {
            b"" => Err(missing()),
            _ if self.is_confined => locate_inside(sandbox, &absolute),
            _ => locate_anywhere(&absolute),
        }?;
        let names_directory = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        if names_directory && place.kind != Kind::Dir { Err(missing()) } else { Ok(place) }
    }

    /// Reads a regular file of the size of an ignore file.
    pub fn read(&self, sandbox: &Sandbox, path: &Path) -> Result<Vec<u8>, Barrier> {
        let Place { real, kind: Kind::File } = self.locate(sandbox, path)? else { return Err(Barrier::Special) };
        let text = if let Some(inside) = sandbox.inside(&real) {
            let (directory, name) = split(&inside);
            Opener::new(sandbox).read(directory, name)
        } else {
            let opened = sandbox.root.open_anywhere(&real, limits::IGNORE_FILE_BYTES);
            let opened = opened.and_then(|opened| opened.ok_or(Halt::Vanished));
            opened.and_then(|(file, stat)| contents(file, stat.size, limits::IGNORE_FILE_BYTES))
        };
        text.map_err(|halt| match halt {
            Halt::Skip(Reason::TooLarge) => Barrier::TooLarge,
            Halt::Skip(_) => Barrier::System(io::ErrorKind::PermissionDenied.into()),
            _ => missing(),
        })
    }

    /// Whether there is such an entry. This may look outside the root, since it reads nothing.
    pub fn exists(path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }
}

impl Sandbox {
    /// An absolute path as seen from the root, by its spelling alone. It has no final slash.
    pub fn inside(&self, path: &Path) -> Option<Vec<u8>> {
        let names = path.strip_prefix(&self.root.real).ok()?.iter();
        Some(names.map(std::ffi::OsStr::as_encoded_bytes).collect::<Vec<_>>().join(&b'/'))
    }

    pub fn absolute(&self, path: &[u8]) -> PathBuf {
        if path.is_empty() { self.root.real.clone() } else { self.root.real.join(platform::os_name(trimmed(path))) }
    }

    /// The system's own account of why an entry could not be opened, which a `Halt` does not keep.
    pub fn why_unreadable(&self, path: &[u8]) -> io::Error {
        let (directory, name) = split(trimmed(path));
        let name = if name.is_empty() { b"." } else { name };
        let failure = Opener::new(self).dir(directory).and_then(|dir| dir.open_file(name, Placeholder::Refuse)).err();
        failure.unwrap_or_else(|| io::Error::other("it could not be read"))
    }
}

fn locate_inside(sandbox: &Sandbox, absolute: &Path) -> Result<Place, Barrier> {
    let resolve = |path| sandbox.resolve(&mut Opener::new(sandbox), b"", path);
    let text = absolute.to_str().map(platform::plain);
    let found = resolve(absolute).or_else(|why| {
        let text = text.as_deref().filter(|_| why == Unreachable::Outside);
        resolve(Path::new(text.and_then(|text| sandbox.root.after_respelt_root(text)).ok_or(why)?))
    });
    // `deny` holds for the spelling too, and for a missing path, so that no error tells whether a denied one exists.
    let kind = found.as_ref().ok().map(|target| target.kind);
    let deny = &sandbox.root.deny;
    let covers = |names: &[String]| deny.covers_as(names.join("/").as_bytes(), kind);
    let spelt = (!deny.is_empty()).then(|| sandbox.root.locate(absolute)).flatten();
    if spelt.is_some_and(|names| covers(&names) || covers(&sandbox.true_names(&names))) {
        return Err(Barrier::Denied);
    }
    match found {
        Ok(target) => Ok(Place { real: sandbox.absolute(&target.real), kind: target.kind }),
        Err(Unreachable::Outside) => Err(Barrier::Outside),
        Err(Unreachable::Denied) => Err(Barrier::Denied),
        Err(Unreachable::Missing) => Err(missing()),
        Err(Unreachable::Loop) => Err(Barrier::System(io::Error::other("Too many levels of symbolic links"))),
        Err(Unreachable::Unreadable) => Err(Barrier::System(io::ErrorKind::PermissionDenied.into())),
    }
}

fn locate_anywhere(absolute: &Path) -> Result<Place, Barrier> {
    let metadata = absolute.metadata().map_err(Barrier::System)?;
    // These are the host's own descriptors, whatever kind of file is behind them.
    let is_descriptor = ["/dev/stdin", "/dev/fd", "/proc/self/fd"].iter().any(|start| absolute.starts_with(start));
    if is_descriptor || !(metadata.is_file() || metadata.is_dir()) {
        return Ok(Place { real: absolute.to_owned(), kind: Kind::Special });
    }
    let kind = if metadata.is_dir() { Kind::Dir } else { Kind::File };
    Ok(Place { real: canonical(absolute).map_err(Barrier::System)?, kind })
}

/// The code is 2 on every system.
fn missing() -> Barrier {
    Barrier::System(io::Error::from_raw_os_error(2))
}

impl fmt::Display for Barrier {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Outside => out.write_str("is outside the root"),
            Self::Denied => out.write_str("is denied"),
            Self::Special => out.write_str("is not a regular file"),
            Self::TooLarge => out.write_str("is too large"),
            Self::System(error) => error.fmt(out),
        }
    }
}
