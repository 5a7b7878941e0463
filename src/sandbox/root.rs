//! Where the root is, and which paths lie inside it.
//!
//! Spelling decides first. A path that fails that may still start with the root in another letter case or through a
//! link, so the disk is asked whether one of its directories is the root. That is all that a caller can learn.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix, is_separator};
use std::sync::Arc;

use super::members::{Members, common_directory};
use super::opener::patiently;
use super::{Deny, Sandbox};
use crate::error::{Code, Error, Result, quote};
use crate::limits;
use crate::platform::{self, Dir};
use crate::text::fold;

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
        let real = canonical(Path::new(path)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => fail(Code::NotFound, "does not exist"),
            _ => fail(Code::InvalidArgument, &format!("cannot be opened: {error}")),
        })?;
        if !real.is_dir() {
            return Err(fail(Code::InvalidArgument, "is not a directory"));
        }
        let alias = std::path::absolute(&*platform::plain(path)).map(|path| normalize(&path)).ok();
        let alias = alias.filter(|alias| canonical(alias).is_ok_and(|target| target == real));
        let alias = alias.unwrap_or_else(|| real.clone());
        let root = Self { real, alias, deny: Deny::none() };
        Ok(Self { deny: Deny::new(deny, &root)?, ..root })
    }

    /// One root for all of `paths`, of which there is at least one. A path inside another, or given twice, counts once.
    pub fn of_several(paths: &[String], deny: &[String]) -> Result<Self> {
        let mut roots = paths.iter().map(|path| Self::new(path, deny)).collect::<Result<Vec<_>>>()?;
        roots.sort_by(|a, b| a.real.cmp(&b.real));
        roots.dedup_by(|later, earlier| later.real.starts_with(&earlier.real));
        if roots.len() == 1 {
            return Ok(roots.remove(0));
        }
        let real = common_directory(&roots.iter().map(|root| root.real.as_path()).collect::<Vec<_>>())?.to_owned();
        Ok(Self { deny: Deny::of_members(Members::new(&real, roots)), alias: real.clone(), real })
    }

    #[inline]
    pub fn members(&self) -> &Members {
        &self.deny.members
    }

    /// The roots that were given: its members, or else itself.
    pub fn given(&self) -> impl Iterator<Item = &Self> {
        self.members().iter().map(|member| &member.root).chain(self.members().is_empty().then_some(self))
    }

    /// `None` if the root is there but cannot be opened.
    pub fn open(self: &Arc<Self>) -> Result<Option<Sandbox>> {
        platform::look_at_host();
        if let Some(dir) = Dir::open_if_real(&self.real) {
            return Ok(Some(Sandbox { root: Arc::clone(self), dir }));
        }
        let name = self.real.to_string_lossy();
        if canonical(&self.real).is_ok_and(|now| now != self.real) {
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
        let names =
            |inside: &Path| -> Vec<String> { inside.iter().map(|name| name.to_string_lossy().into_owned()).collect() };
        // A member may have been given through a link that lies elsewhere.
        let mut aliased =
            self.members().iter().filter(|member| path.is_absolute() && member.root.alias != member.root.real);
        if let Some((member, inside)) = aliased.find_map(|member| Some((member, member.root.locate(path)?))) {
            return Some([names(Path::new(&platform::os_name(&member.path))), inside].concat());
        }
        let absolute = |base: &Path| normalize(&as_plain(base).join(as_plain(path)));
        let by_spelling = self.spellings().into_iter().map(absolute).find_map(|absolute| {
            self.spellings().into_iter().find_map(|root| absolute.strip_prefix(as_plain(root)).ok()).map(names)
        });
        by_spelling.or_else(|| self.after_respelt_root(absolute(&self.real).to_str()?).map(Path::new).map(names))
    }

    /// What follows the root and a separator in `text`, an absolute path or glob without `\\?\`.
    pub fn strip_from<'t>(&self, text: &'t str) -> Option<&'t str> {
        let below = |root| text.strip_prefix(as_plain(root).to_str()?)?.strip_prefix(is_separator);
        let respelt = || self.after_respelt_root(text).filter(|rest| !rest.is_empty());
        self.spellings().into_iter().find_map(below).or_else(respelt)
    }

    /// The same, by asking the disk. It is empty for the root itself.
    pub(super) fn after_respelt_root<'t>(&self, text: &'t str) -> Option<&'t str> {
        if !self.may_look_at(Path::new(text)) {
            return None;
        }
        let root = platform::identity(&self.real)?;
        for end in text.match_indices(is_separator).map(|(at, _)| at + 1).chain([text.len()]).take(limits::DEPTH) {
            let start = Path::new(&text[..end]);
            // The disk would follow `..` only out of a directory that exists, and so tell that it does.
            if start.ends_with("..") {
                break;
            }
            if self.may_look_at(start) && platform::identity(start)? == root {
                return Some(text[end..].trim_start_matches('/'));
            }
        }
        None
    }

    /// Whether a link's target has come to the root. A walk meets many links, so the disk is asked only about a
    /// directory with the root's name.
    pub(super) fn is_link_target(&self, path: &Path) -> bool {
        let name = |path: &Path| path.file_name().map(|name| fold(name.as_encoded_bytes(), true).into_owned());
        let is_root = || platform::identity(path).is_some_and(|it| Some(it) == platform::identity(&self.real));
        self.spellings().contains(&path)
            || (self.spellings().map(name).contains(&name(path)) && self.may_look_at(path) && is_root())
    }

    /// On Windows, a look at another server would log in to it, and one at a device would open it.
    fn may_look_at(&self, path: &Path) -> bool {
        let is_ours = |prefix| self.spellings().iter().any(|root| is_on_share(&as_plain(root), prefix));
        path.is_absolute()
            && match path.components().next() {
                Some(Component::Prefix(prefix)) => matches!(prefix.kind(), Prefix::Disk(_)) || is_ours(prefix.kind()),
                _ => true,
            }
    }
}

fn is_on_share(path: &Path, share: Prefix) -> bool {
    let Some(Component::Prefix(own)) = path.components().next() else { return false };
    matches!((own.kind(), share), (Prefix::UNC(a, b), Prefix::UNC(c, d)) if a.eq_ignore_ascii_case(c) && b.eq_ignore_ascii_case(d))
}

/// The real path. On Windows it has `\\?\` only if it would mean something else without.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let plain = as_plain(&real);
    Ok(if plain != real && dunce::canonicalize(&plain).is_ok_and(|again| again == real) { plain } else { real })
}

fn as_plain(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.to_owned(), |text| platform::plain(text).into_owned().into())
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
