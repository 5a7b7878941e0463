//! Decides about the symbolic links in a listed directory.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use super::Inherited;
use super::entries::{DirWalk, Entry};
use crate::error::Reason;
use crate::platform::{self, Kind};
use crate::sandbox::{Opener, Target, Unreachable};
use crate::search::answer::{LinkTarget, PassedOver};
use crate::search::listed::display;
use crate::search::output::Output;

impl DirWalk<'_> {
    /// Treats a link that is followed as the file or directory that it leads to.
    pub fn link(&self, index: usize, opener: &mut Opener, output: &mut Output) {
        // The cache knows nothing of where links lead.
        let entry = Entry::unjudged(index);
        let (query, name) = (&self.context.query, self.name(entry));
        if !query.visibility.links && !query.selection.names(self.position, name) {
            return self.pass_over(entry, opener, output);
        }
        let reason = match self.resolve(entry, opener) {
            Ok(Target { real, kind: Kind::File }) => {
                return self.file(Entry { linked: Some(&real), ..entry }, opener, output);
            }
            Ok(Target { real, kind: Kind::Dir }) => {
                return self.directory(Entry { linked: Some(&real), ..entry }, opener, output);
            }
            Ok(_) | Err(Unreachable::Missing | Unreachable::Denied) => return,
            Err(Unreachable::Outside) => Reason::OutsideRoot,
            Err(Unreachable::Loop) => Reason::SymlinkLoop,
            Err(Unreachable::Unreadable) => Reason::Unreadable,
        };
        if self.may_want_unknown(entry) {
            output.chunk().skip(display(&self.dir.path, name), reason);
        }
    }

    /// Reports a link that is not followed, if following it could have added to the result.
    fn pass_over(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        if !self.context.lists_links.load(Relaxed) || !(self.would_want(entry, false) || self.would_want(entry, true)) {
            return;
        }
        let (is_wanted, target) = match self.resolve(entry, opener) {
            Ok(Target { kind: Kind::Special, .. }) | Err(Unreachable::Missing | Unreachable::Denied) => return,
            Ok(Target { real, kind }) => {
                (self.would_want(entry, kind == Kind::Dir), Some(LinkTarget::Inside(display(&real, b""))))
            }
            Err(Unreachable::Outside) => (self.may_want_unknown(entry), Some(LinkTarget::Outside)),
            Err(Unreachable::Loop) => (self.may_want_unknown(entry), Some(LinkTarget::Loop)),
            Err(Unreachable::Unreadable) => (self.may_want_unknown(entry), None),
        };
        if is_wanted {
            let target = target.filter(|_| self.context.query.paging.link_targets);
            let path = display(&self.dir.path, self.name(entry));
            output.chunk().pass_over(PassedOver { path, reason: "link", target });
        }
    }

    fn resolve(&self, entry: Entry, opener: &mut Opener) -> Result<Target, Unreachable> {
        self.context.sandbox.resolve(opener, self.dir.real(), Path::new(&platform::os_name(self.name(entry))))
    }

    /// Whether the call would want an ordinary file, or directory, of this name.
    fn would_want(&self, entry: Entry, is_directory: bool) -> bool {
        if !is_directory {
            return self.wants_file(entry);
        }
        let if_named = self.needs_naming(entry) || self.is_ignored(entry, true);
        let wanted = self.context.query.selection.wants_directory(self.position, self.name(entry), if_named);
        (wanted.listed || wanted.inside.is_some()) && !self.is_denied(entry, true)
    }

    /// For a link whose target is unknown: whether it would be searched as either kind, and is hidden as neither.
    fn may_want_unknown(&self, entry: Entry) -> bool {
        let (selection, name) = (&self.context.query.selection, self.name(entry));
        let if_named = self.needs_naming(entry) || self.is_ignored(entry, true);
        let wanted = selection.wants_file(self.position, name, if_named)
            || selection.wants_directory(self.position, name, if_named).inside.is_some();
        wanted && !self.is_denied(entry, true)
    }

    /// Whether to enter the directory that a link leads to. One that holds a link followed on the way here is a loop.
    pub fn may_follow(&self, entry: Entry, inherited: &mut Inherited, output: &mut Output) -> bool {
        let (name, target) = (self.name(entry), entry.linked.unwrap_or_default());
        inherited.link_sources.push(self.dir.real().into());
        let is_loop = inherited.link_sources.iter().any(|source| source.starts_with(target))
            && !self.context.query.selection.names(self.position, name);
        if is_loop {
            output.chunk().skip(display(&self.dir.path, name), Reason::SymlinkLoop);
        }
        !is_loop
    }
}
