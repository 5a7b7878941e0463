//! Decides about each entry of a listed directory. `wants_file` and `wants_directory` are the rules for which entries count.
//!
//! An entry that is hidden, ignored or a link is left out unless the call spells out its name. With `git`, one that
//! git tracks does not count as ignored. A denied one always is.

use std::sync::Arc;

use super::{Context, Inherited, State};
use crate::cache::Verdict;
use crate::control::Control;
use crate::error::Reason;
use crate::ignore::Chain;
use crate::page::Notice;
use crate::platform::Kind;
use crate::sandbox::{Opener, split};
use crate::walk::{Entry, ListedDir, Note, Wanted, display};

pub(super) struct Entries<'a> {
    pub context: Context<'a>,
    pub dir: &'a ListedDir,
    pub state: &'a State,
}

impl Entries<'_> {
    #[inline]
    pub fn wants_file(&self, entry: Entry) -> bool {
        let selected =
            |if_named| self.context.query.selection.wants_file(&self.state.position, self.name(entry), if_named);
        let is_left_out = || {
            let is_ignored = self.is_ignored(entry, false);
            if self.context.query.only_ignored {
                !(is_ignored || self.state.inherited.under_ignored)
            } else {
                is_ignored
            }
        };
        // Ignore rules cost the most, so they are asked last.
        (self.state.selects_every_file || selected(false))
            && (!(self.needs_naming(entry) || is_left_out()) || selected(true))
            && !self.is_denied(entry, false)
    }

    pub fn wants_directory(&self, entry: Entry, note: Note<Notice>) -> Wanted<State> {
        if self.is_denied(entry, true) {
            return Wanted::NOTHING;
        }
        let (query, name) = (self.context.query, self.name(entry));
        let Verdict { is_ignored, is_tracked, .. } = entry.verdict.unwrap_or_else(|| self.judge(entry, true));
        let needs_naming = (is_ignored && !is_tracked && !query.only_ignored) || self.needs_naming(entry);
        let wanted = query.selection.wants_directory(&self.state.position, name, needs_naming);
        let inside = wanted.inside.and_then(|position| {
            let (mut inherited, is_named) =
                (Arc::clone(&self.state.inherited), query.selection.names(&self.state.position, name));
            if is_ignored || inherited.under_ignored {
                let inherited = Arc::make_mut(&mut inherited);
                if is_named {
                    inherited.chain = Chain::default();
                } else if is_tracked {
                    inherited.chain.enter_ignored();
                }
                inherited.under_ignored = true;
            }
            let may_enter = entry.link.is_none() || self.may_follow(entry, Arc::make_mut(&mut inherited), note);
            may_enter.then(|| State::new(query, position, inherited, is_named))
        });
        Wanted { listed: wanted.listed, inside }
    }

    /// Notes what the call would have searched here, if git had checked it out.
    pub fn report_absent(&self, opener: &mut Opener, note: Note<Notice>) {
        let Some(checkout) = self.state.inherited.checkout.as_ref().filter(|_| self.context.query.paging.hints) else {
            return;
        };
        for entry in checkout.maybe_absent_in(&self.dir.path) {
            let (selection, name) = (&self.context.query.selection, &*entry.name);
            let is_wanted = if entry.is_directory {
                let wanted = selection.wants_directory(&self.state.position, name, false);
                wanted.listed || wanted.inside.is_some()
            } else {
                selection.wants_file(&self.state.position, name, false)
            };
            let witness = [self.dir.real(), &entry.witness].concat();
            let (directory, file) = split(&witness);
            if is_wanted
                && !self.dir.denies(self.context.tree.deny(), name, entry.is_directory)
                && opener.stat(directory, file).is_err()
            {
                note(Notice::Absent(display(&self.dir.path, name), entry.reason));
            }
        }
    }

    /// In a junction, reports each way to a root that is no longer a directory.
    pub fn report_lost_roots(&self, note: Note<Notice>) {
        let (listing, selection) = (&self.dir.listing, &self.context.query.selection);
        let mut ways: Vec<_> = self.context.tree.sandbox.root.members().ways_from(&self.dir.path).collect();
        ways.dedup();
        for name in ways {
            let is_lost = listing.find(name).is_none_or(|index| listing.kind(index) != Kind::Dir);
            if is_lost && selection.wants_directory(&self.state.position, name, false).inside.is_some() {
                note(Notice::Skipped(display(&self.dir.path, name), Reason::Unreadable));
            }
        }
    }

    pub fn end_of_first_file(&self, control: &Control) -> usize {
        let is_wanted =
            |(index, kind)| control.is_over() || (kind == Kind::File && self.wants_file(Entry::unjudged(index)));
        self.dir.listing.kinds().enumerate().position(is_wanted).map_or(0, |index| index + 1)
    }

    #[inline]
    pub fn name(&self, entry: Entry) -> &[u8] {
        self.dir.listing.name(entry.index)
    }

    /// Whether the entry is hidden, or is a link that the call does not follow.
    #[inline]
    pub fn needs_naming(&self, entry: Entry) -> bool {
        let sees = self.context.query.visibility;
        let is_hidden = self.dir.listing.is_dotfile(entry.index)
            && (!sees.dotfiles || (!sees.git_directory && self.holds_history(self.name(entry))));
        let leads_to_root = || self.context.tree.sandbox.root.members().is_junction(&self.dir.path);
        (is_hidden && !leads_to_root()) || (entry.link.is_some() && !sees.links)
    }

    fn holds_history(&self, name: &[u8]) -> bool {
        name == b".git" || (self.context.setup.git && matches!(name, b".hg" | b".svn" | b".jj"))
    }

    #[inline]
    pub fn is_ignored(&self, entry: Entry, is_directory: bool) -> bool {
        let hides = |verdict: Verdict| verdict.is_ignored && !verdict.is_tracked;
        match entry.verdict {
            Some(verdict) => hides(verdict),
            None => !self.state.inherited.chain.is_empty() && hides(self.judge(entry, is_directory)),
        }
    }

    /// What the ignore rules and git's index say. `deny` is not asked.
    pub fn judge(&self, entry: Entry, is_directory: bool) -> Verdict {
        let (Inherited { chain, checkout, .. }, path, name) =
            (&*self.state.inherited, &self.dir.path, self.name(entry));
        let is_ignored = chain.ignores(path, name, is_directory);
        let is_tracked = is_ignored
            && checkout.as_ref().is_some_and(|checkout| checkout.tracks(path, name, is_directory))
            && !chain.ignores_tracked(path, name, is_directory);
        Verdict { is_ignored, is_tracked, is_denied: false }
    }

    #[inline]
    pub fn is_denied(&self, entry: Entry, is_directory: bool) -> bool {
        let deny = self.context.tree.deny();
        match entry.verdict {
            Some(verdict) => verdict.is_denied,
            None => !deny.is_empty() && self.dir.denies(deny, self.name(entry), is_directory),
        }
    }
}
