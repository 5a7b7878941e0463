//! Where the root is, and what lies inside it by spelling alone.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::opener::patiently;
use super::{Deny, Sandbox};
use crate::error::{Code, Error, Result, quote};
use crate::platform::{self, Dir};

/// Holds no handle: each call opens the root anew, so one that is deleted and made again is searched as it now is.
pub struct Root {
    pub real: PathBuf,
    /// The caller's spelling, which may pass through links.
    alias: PathBuf,
    pub deny: Deny,
}

impl Root {
    pub fn new(path: &str, deny: &[String]) -> Result<Self> {
        let fail = |code, cause: &str| Error {
            path: Some(path.to_owned()),
            ..Error::new(code, format!("The root {} {cause}", quote(path))).about("root")
        };
        let real = dunce::canonicalize(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => fail(Code::NotFound, "does not exist"),
            _ => fail(Code::InvalidArgument, &format!("cannot be opened: {error}")),
        })?;
        if !real.is_dir() {
            return Err(fail(Code::InvalidArgument, "is not a directory"));
        }
        let alias = std::path::absolute(path).map(|path| normalize(&path)).ok();
        let alias = alias.filter(|alias| dunce::canonicalize(alias).is_ok_and(|target| target == real));
        let alias = alias.unwrap_or_else(|| real.clone());
        let deny = Deny::new(deny, [&real, &alias])?;
        Ok(Self { real, alias, deny })
    }

    /// `None` if the root is there but cannot be opened.
    pub fn open(self: &Arc<Self>) -> Result<Option<Sandbox>> {
        let name = self.real.to_string_lossy();
        if dunce::canonicalize(&self.real).is_ok_and(|now| now != self.real) {
            return Err(Error::new(Code::OutsideRoot, format!("The root {} has become a link", quote(&name))));
        }
        match patiently(|| Dir::open(&self.real)) {
            Ok(dir) => Ok(Some(Sandbox { root: Arc::clone(self), dir })),
            Err(error) if platform::has_vanished(&error) => {
                Err(Error::new(Code::NotFound, format!("The root {} no longer exists", quote(&name))))
            }
            Err(_) => Ok(None),
        }
    }

    pub fn spellings(&self) -> [&Path; 2] {
        [&self.real, &self.alias]
    }

    /// The names that lead from the root to `path`, or `None` if it lies outside. `..` cancels the name before it,
    /// as in Node's `path.resolve`.
    pub fn locate(&self, path: &Path) -> Option<Vec<String>> {
        self.spellings().into_iter().find_map(|base| {
            let absolute = normalize(&base.join(path));
            let inside = self.spellings().into_iter().find_map(|root| absolute.strip_prefix(root).ok())?;
            Some(inside.iter().map(|name| name.to_string_lossy().into_owned()).collect())
        })
    }
}

fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}
