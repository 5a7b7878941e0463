//! Decides about each entry of a listed directory. `wants_file` and `directory` are the rules for which entries count.
//!
//! An entry that is hidden, ignored or a link is left out unless the call spells out its name. With `git`, one that
//! git tracks does not count as ignored. A denied one always is.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use super::ignore_files::Unread;
use super::{Inherited, Visit};
use crate::cache::{DirRef, Screening, Verdict, Verdicts};
use crate::glob::Endings;
use crate::ignore::Chain;
use crate::platform::Kind;
use crate::query::{Operation, Position, Ranking};
use crate::sandbox::{Opener, split, subdirectory, trimmed};
use crate::search::context::Context;
use crate::search::listed::{ListedDir, Selected, display};
use crate::search::output::Output;
use crate::search::render;
use crate::search::sort::Ranked;
use crate::search::task::{self, Task};

/// How many entries pass between two looks at the deadline.
const ENTRIES_PER_CHECK: usize = 256;

pub struct DirWalk<'a> {
    pub context: &'a Context,
    pub dir: &'a Arc<ListedDir>,
    depth: usize,
    pub position: &'a Position,
    pub inherited: &'a Inherited,
    /// The call's globs and paths let every file here through, so none needs matching against them.
    selects_every_file: bool,
    /// They let no file through that has another ending.
    endings: Endings,
}

/// With a warm cache, most entries are settled without a look at their names.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub index: usize,
    /// Where it leads, if it is a link.
    pub linked: Option<&'a [u8]>,
    /// Present if the rules need not be asked.
    pub verdict: Option<Verdict>,
    pub screening: Screening,
}

/// With a warm cache, the steps for a file cost less than calls to them, so they are always inlined.
impl<'a> DirWalk<'a> {
    pub fn new(
        context: &'a Context,
        dir: &'a Arc<ListedDir>,
        depth: usize,
        position: &'a Position,
        inherited: &'a Inherited,
        endings: Endings,
    ) -> Self {
        let selects_every_file = context.query.selection.wants_every_file(position);
        Self { context, dir, depth, position, inherited, selects_every_file, endings }
    }

    pub fn run(&self, unread: &Unread, opener: &mut Opener, output: &mut Output) {
        let (listing, cached) = (&self.dir.listing, self.dir.in_cache(self.context));
        let screenings = cached.map(|(dir, session)| dir.screen(session, listing)).unwrap_or_default();
        let verdicts = self.verdicts();
        self.report_absent(opener, output);
        let files_end = if self.context.query.first_files { self.end_of_first_file() } else { usize::MAX };
        for (index, kind) in listing.kinds().enumerate() {
            if index % ENTRIES_PER_CHECK == ENTRIES_PER_CHECK - 1 && self.context.control.is_over() {
                return output.push(Task::Unfinished);
            }
            if let Some(&(_, reason)) = unread.iter().find(|&&(unread, _)| unread == index) {
                output.chunk().skip(display(&self.dir.path, listing.name(index)), reason);
                // Opening it would report the same file again.
                if !matches!(self.context.query.operation, Operation::List) {
                    continue;
                }
            }
            let verdict = verdicts.as_ref().map(|verdicts| verdicts.of(index));
            let entry = Entry { index, linked: None, verdict, screening: screenings.of(index) };
            match kind {
                Kind::File if index < files_end && listing.has_ending(index, self.endings) => {
                    self.file(entry, opener, output);
                }
                Kind::Dir => self.directory(entry, opener, output),
                Kind::Link => self.link(index, opener, output),
                Kind::File | Kind::Special => {}
            }
        }
    }

    /// Notes what the call would have searched here, if git had checked it out.
    fn report_absent(&self, opener: &mut Opener, output: &mut Output) {
        let Some(checkout) = self.inherited.checkout.as_ref().filter(|_| self.context.query.paging.hints) else {
            return;
        };
        for entry in checkout.maybe_absent_in(&self.dir.path) {
            let (selection, name) = (&self.context.query.selection, &*entry.name);
            let is_wanted = if entry.is_directory {
                let wanted = selection.wants_directory(self.position, name, false);
                wanted.listed || wanted.inside.is_some()
            } else {
                selection.wants_file(self.position, name, false)
            };
            let witness = [self.dir.real(), &entry.witness].concat();
            let (directory, file) = split(&witness);
            if is_wanted
                && !self.dir.denies(self.context.deny(), name, entry.is_directory)
                && opener.stat(directory, file).is_err()
            {
                output.absent(display(&self.dir.path, name), entry.reason);
            }
        }
    }

    #[cold]
    fn end_of_first_file(&self) -> usize {
        let is_wanted = |(index, kind)| {
            self.context.control.is_over() || (kind == Kind::File && self.wants_file(Entry::unjudged(index)))
        };
        self.dir.listing.kinds().enumerate().position(is_wanted).map_or(0, |index| index + 1)
    }

    #[inline(always)]
    pub fn file(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        match entry.screening {
            _ if !self.wants_file(entry) => {}
            Screening::RuledOut { is_binary } if self.context.query.ranking.is_none() && !self.is_path(entry) => {
                if is_binary {
                    output.binary_file(self.context, || display(&self.dir.path, self.name(entry)));
                } else {
                    output.searched(false);
                }
            }
            _ => self.select(entry, false, opener, output),
        }
    }

    #[inline(always)]
    pub fn wants_file(&self, entry: Entry) -> bool {
        let selected = |if_named| self.context.query.selection.wants_file(self.position, self.name(entry), if_named);
        // Ignore rules cost the most, so they are asked last.
        (self.selects_every_file || selected(false))
            && (!(self.needs_naming(entry) || self.is_ignored(entry, false)) || selected(true))
            && !self.is_denied(entry, false)
    }

    pub fn directory(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        let picks = self.context.query.picks.as_ref();
        if self.is_denied(entry, true)
            || picks.is_some_and(|picks| !picks.lead_through(&self.dir.path, self.name(entry)))
        {
            return;
        }
        let (selection, name) = (&self.context.query.selection, self.name(entry));
        let Verdict { is_ignored, is_tracked, .. } = entry.verdict.unwrap_or_else(|| self.judge(entry, true));
        let wanted =
            selection.wants_directory(self.position, name, (is_ignored && !is_tracked) || self.needs_naming(entry));
        if wanted.listed {
            self.select(entry, true, opener, output);
        }
        let Some(position) = wanted.inside else { return };

        let mut inherited = Cow::Borrowed(self.inherited);
        let is_named = selection.names(self.position, name);
        if is_ignored || inherited.under_ignored {
            let inherited = inherited.to_mut();
            if is_named {
                inherited.chain = Chain::default();
            } else if is_tracked {
                inherited.chain.enter_ignored();
            }
            inherited.under_ignored = true;
        }
        if entry.linked.is_some() && !self.may_follow(entry, inherited.to_mut(), output) {
            return;
        }
        let below_link = || self.dir.linked.as_ref().map(|real| subdirectory(real, name));
        let linked = entry.linked.map(<[u8]>::to_vec).or_else(below_link);
        let in_cache =
            self.dir.cached.as_ref().filter(|_| linked.is_none()).and_then(|dir| dir.child(entry.index, name));
        let is_quick = in_cache.as_ref().and_then(DirRef::size).is_some_and(|entries| output.afford_visit(entries));
        let visit = Visit {
            path: subdirectory(&self.dir.path, name),
            linked,
            depth: self.depth + 1,
            is_named,
            position,
            inherited,
            in_cache,
        };
        if is_quick { visit.run(self.context, opener, output) } else { output.push(visit.into_task()) }
    }

    #[inline]
    fn select(&self, entry: Entry, is_directory: bool, opener: &mut Opener, output: &mut Output) {
        let query = &self.context.query;
        let (path, name) = (&self.dir.path, self.name(entry));
        if query.picks.as_ref().is_some_and(|picks| picks.of_file(path, name).is_none()) {
            return;
        }
        let rank = match &query.ranking {
            // As `emit` would, but without the cost of sharing the directory.
            None if matches!(query.operation, Operation::List) => {
                return render::path(output.chunk(), query.format, [path, name], is_directory);
            }
            None => None,
            Some(Ranking::MostAlikeFirst(resemblance)) => match resemblance.score(path, name) {
                None => return,
                score => score,
            },
            Some(Ranking::NewestFirst) => match self.modified(entry, opener) {
                Ok(time) => Some(time),
                Err(error) => return output.halt(error.into(), || display(path, name)),
            },
        };
        let is_path = self.is_path(entry);
        let selected = Selected {
            dir: Arc::clone(self.dir),
            index: entry.index,
            linked: entry.linked.map(|real| trimmed(real).into()),
            is_directory,
            is_path,
            // A `path` is always opened, so that the caller hears if it is binary.
            screening: if is_path { Screening::MayMatch } else { entry.screening },
        };
        match rank {
            None => task::emit(selected, self.context, output),
            Some(rank) => output.done().ranked.push(Ranked { entry: selected, rank, tree: None }),
        }
    }

    fn modified(&self, entry: Entry, opener: &mut Opener) -> io::Result<i64> {
        let (directory, name) = entry.linked.map_or((self.dir.real(), self.name(entry)), |real| split(trimmed(real)));
        Ok(opener.stat(directory, if name.is_empty() { b"." } else { name })?.modified)
    }

    #[inline]
    pub fn name(&self, entry: Entry) -> &[u8] {
        self.dir.listing.name(entry.index)
    }

    #[inline]
    fn is_path(&self, entry: Entry) -> bool {
        !self.selects_every_file && self.context.query.selection.is_path(self.position, self.name(entry))
    }

    /// Whether the entry is hidden, or is a link that the call does not follow.
    #[inline(always)]
    pub fn needs_naming(&self, entry: Entry) -> bool {
        let sees = self.context.query.visibility;
        let is_hidden = self.dir.listing.is_dotfile(entry.index)
            && (!sees.dotfiles || (!sees.git_directory && self.holds_history(self.name(entry))));
        is_hidden || (entry.linked.is_some() && !sees.links)
    }

    fn holds_history(&self, name: &[u8]) -> bool {
        name == b".git" || (self.context.setup.git && matches!(name, b".hg" | b".svn" | b".jj"))
    }

    #[inline(always)]
    pub fn is_ignored(&self, entry: Entry, is_directory: bool) -> bool {
        let hides = |verdict: Verdict| verdict.is_ignored && !verdict.is_tracked;
        match entry.verdict {
            Some(verdict) => hides(verdict),
            None => !self.inherited.chain.is_empty() && hides(self.judge(entry, is_directory)),
        }
    }

    /// What the ignore rules and git's index say. `deny` is not asked.
    fn judge(&self, entry: Entry, is_directory: bool) -> Verdict {
        let (Inherited { chain, checkout, .. }, path, name) = (self.inherited, &self.dir.path, self.name(entry));
        let is_ignored = chain.ignores(path, name, is_directory);
        let is_tracked = is_ignored
            && checkout.as_ref().is_some_and(|checkout| checkout.tracks(path, name, is_directory))
            && !chain.ignores_tracked(path, name, is_directory);
        Verdict { is_ignored, is_tracked, is_denied: false }
    }

    #[inline(always)]
    pub fn is_denied(&self, entry: Entry, is_directory: bool) -> bool {
        let deny = self.context.deny();
        match entry.verdict {
            Some(verdict) => verdict.is_denied,
            None => !deny.is_empty() && self.dir.denies(deny, self.name(entry), is_directory),
        }
    }

    /// Judges every entry at once if the cache can keep that. Otherwise each is judged only when it is wanted.
    fn verdicts(&self) -> Option<Verdicts> {
        let (listing, chain, deny) = (&self.dir.listing, &self.inherited.chain, self.context.deny());
        let (cached, session) = self.dir.in_cache(self.context).filter(|_| !(chain.is_empty() && deny.is_empty()))?;
        let judge = |index| {
            let (entry, is_directory) = (Entry::unjudged(index), listing.kind(index) == Kind::Dir);
            (index % ENTRIES_PER_CHECK != ENTRIES_PER_CHECK - 1 || !self.context.control.is_over())
                .then(|| Verdict { is_denied: self.is_denied(entry, is_directory), ..self.judge(entry, is_directory) })
        };
        let judge_all = || (0..listing.len()).map(judge).collect();
        let tracked = self.inherited.checkout.as_ref().and_then(|checkout| checkout.tracked.as_ref());
        let tracked = tracked.map_or(0, |tracked| tracked.fingerprint());
        cached.verdicts(session, listing, [chain.fingerprint, tracked, deny.fingerprint()], judge_all)
    }
}

impl Entry<'_> {
    pub fn unjudged(index: usize) -> Self {
        Self { index, linked: None, verdict: None, screening: Screening::MayMatch }
    }
}
