//! Decides about the symbolic links in a listed directory.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use super::Inherited;
use super::entries::Entries;
use crate::error::Reason;
use crate::page::{Feedback, LinkTarget, Notice, PassedOver};
use crate::platform::{self, Kind};
use crate::sandbox::{Opener, Target, Unreachable};
use crate::walk::{Entry, Link, Note, display};

impl Entries<'_> {
    pub fn follow(&self, entry: Entry, feedback: &Feedback, opener: &mut Opener, note: Note<Notice>) -> Option<Link> {
        let (query, name) = (self.context.query, self.name(entry));
        if self.context.tree.sandbox.root.members().is_junction(&self.dir.path) {
            return None;
        }
        if !query.visibility.links && !query.selection.names(&self.state.position, name) {
            if feedback.wants_links.load(Relaxed) {
                self.pass_over(entry, opener, note);
            }
            return None;
        }
        let reason = match self.resolve(entry, opener) {
            Ok(Target { real, kind }) => return Some(Link { real, kind, elsewhere: None }),
            Err(Unreachable::Missing | Unreachable::Denied) => return None,
            Err(Unreachable::Outside) => Reason::OutsideRoot,
            Err(Unreachable::Loop) => Reason::SymlinkLoop,
            Err(Unreachable::Unreadable) => Reason::Unreadable,
        };
        if self.may_want_unknown(entry) {
            note(Notice::Skipped(display(&self.dir.path, name), reason));
        }
        None
    }

    /// Reports a link that is not followed, if following it could have added to the result.
    fn pass_over(&self, entry: Entry, opener: &mut Opener, note: Note<Notice>) {
        if !(self.would_want(entry, false) || self.would_want(entry, true)) {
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
            note(Notice::PassedOver(PassedOver { path, reason: "link", target }));
        }
    }

    fn resolve(&self, entry: Entry, opener: &mut Opener) -> Result<Target, Unreachable> {
        self.context.tree.sandbox.resolve(opener, self.dir.real(), Path::new(&platform::os_name(self.name(entry))))
    }

    /// Whether the call would want an ordinary file, or directory, of this name.
    fn would_want(&self, entry: Entry, is_directory: bool) -> bool {
        if !is_directory {
            return self.wants_file(entry);
        }
        let if_named = self.needs_naming(entry) || self.is_ignored(entry, true);
        let wanted = self.context.query.selection.wants_directory(&self.state.position, self.name(entry), if_named);
        (wanted.listed || wanted.inside.is_some()) && !self.is_denied(entry, true)
    }

    /// For a link whose target is unknown: whether it would be searched as either kind, and is hidden as neither.
    fn may_want_unknown(&self, entry: Entry) -> bool {
        let (selection, name) = (&self.context.query.selection, self.name(entry));
        let if_named = self.needs_naming(entry) || self.is_ignored(entry, true);
        let wanted = selection.wants_file(&self.state.position, name, if_named)
            || selection.wants_directory(&self.state.position, name, if_named).inside.is_some();
        wanted && !self.is_denied(entry, true)
    }

    /// Whether to enter the directory that a link leads to. One that holds a link followed on the way here is a loop.
    pub fn may_follow(&self, entry: Entry, inherited: &mut Inherited, note: Note<Notice>) -> bool {
        let (name, target) = (self.name(entry), entry.link.map_or(&[][..], |link| &link.real));
        inherited.link_sources.push(self.dir.real().into());
        let is_loop = inherited.link_sources.iter().any(|source| source.starts_with(target))
            && !self.context.query.selection.names(&self.state.position, name);
        if is_loop {
            note(Notice::Skipped(display(&self.dir.path, name), Reason::SymlinkLoop));
        }
        !is_loop
    }
}
