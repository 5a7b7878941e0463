//! Decides about the entries of a directory as ripgrep would.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;

use super::command::{Command, SortKey};
use super::ignore_files::{IgnoreFiles, IgnoreRules};
use super::printed::Notice;
use crate::cache::Verdict;
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::platform::{self, Kind};
use crate::sandbox::{Barrier, Opener, Place};
use crate::walk::{
    Directory, Entry, Link, Listed, ListedDir, Note, Rules, Selected, Setup, Start, Tree, Visit, Wanted, Worker,
};

pub struct RipgrepRules {
    pub(super) command: Arc<Command>,
    pub(super) setup: Arc<Setup>,
    /// The tops of file systems, from which the files outside the call's tree are reached.
    pub(super) volumes: Mutex<Vec<Arc<Tree>>>,
}

#[derive(Clone)]
pub struct State {
    pub(super) ignore: IgnoreRules,
    pub(super) descent: Arc<Descent>,
}

/// How the walk got to a directory. It changes only where a link is followed.
#[derive(Clone)]
pub(super) struct Descent {
    /// The real directory in which the walk began, or to which the last link led.
    pub start: PathBuf,
    /// The same for earlier stretches, each up to the directory that held the next link.
    pub earlier: Vec<RangeInclusive<PathBuf>>,
    /// The path of the command as the root spells it, and its length as it is printed. `deny` holds for that too.
    pub spelling: Option<(Vec<u8>, usize)>,
    /// The one file system to stay on.
    pub device: Option<u64>,
    pub fingerprint: u64,
}

impl Rules for RipgrepRules {
    type State = State;
    type Notice = Notice;
    const IN_BYTE_ORDER: bool = true;

    fn start_count(&self) -> usize {
        self.command.paths.len().max(1)
    }

    fn start(&self, index: usize, worker: &mut Worker, note: Note<Notice>) -> Option<Start<State>> {
        match self.command.paths.get(index).map(String::as_str) {
            Some("-") => Some(Start::StandardInput),
            path => self.start_at(path, worker, note),
        }
    }

    fn list(&self, visit: &mut Visit<State>, worker: &mut Worker) -> Result<Listed, Halt> {
        let own_device = visit.state.descent.device;
        if own_device.is_some_and(|own| device(visit.real(), &mut worker.opener).is_some_and(|other| other != own)) {
            return Err(Halt::Vanished);
        }
        let from_cache = visit.list_through_cache(worker);
        from_cache
            .unwrap_or_else(|| Ok((Arc::new(worker.opener.list(visit.real(), Endings::ANY, worker.control)?), None)))
    }

    fn enter(&self, dir: &ListedDir, state: &mut State, worker: &mut Worker, note: Note<Notice>) -> bool {
        self.ignore_files(worker.tree).add(&mut state.ignore, dir, &mut worker.opener, note);
        true
    }

    fn fingerprints(&self, here: Directory<State>) -> Option<[u64; 3]> {
        Some([here.state.ignore.chain.fingerprint, here.state.descent.fingerprint, here.tree.deny().fingerprint()])
    }

    fn judge(&self, here: Directory<State>, index: usize) -> Verdict {
        let is_ignored = self.hides(here, Entry::unjudged(index), here.dir.listing.kind(index) == Kind::Dir);
        Verdict { is_ignored, is_tracked: false, is_denied: false }
    }

    /// As in ripgrep, a broken link is an error even if it is ignored.
    fn follow(&self, here: Directory<State>, index: usize, _: &mut Worker, note: Note<Notice>) -> Option<Link> {
        if !self.command.flags.follow {
            return None;
        }
        let name = here.dir.listing.name(index);
        let link = here.dir.absolute(here.tree).join(platform::os_name(name));
        let shown = [&here.dir.path, name].concat();
        match self.command.resolver.locate(&here.tree.sandbox, &link) {
            Ok(Place { kind: Kind::Special, .. }) | Err(Barrier::Denied) => {}
            Ok(place) => return self.link_to(&place, &shown, here.tree, note),
            Err(Barrier::Outside) if self.hides(here, Entry::unjudged(index), true) => {}
            Err(_) if denies(here, name, true) => {}
            Err(barrier) => note(Notice::error(&shown, barrier)),
        }
        None
    }

    #[inline]
    fn wants_file(&self, here: Directory<State>, entry: Entry) -> bool {
        !self.hides(here, entry, false)
    }

    /// As in ripgrep, a loop is an error even if it is ignored.
    fn wants_directory(&self, here: Directory<State>, entry: Entry, note: Note<Notice>) -> Wanted<State> {
        let (name, mut state) = (here.dir.listing.name(entry.index), here.state.clone());
        if let Some(link) = entry.link.filter(|_| !denies(here, name, true)) {
            let target = link.elsewhere.as_deref().unwrap_or(here.tree).sandbox.absolute(&link.real);
            let descent = Arc::make_mut(&mut state.descent);
            let start = std::mem::replace(&mut descent.start, target);
            descent.earlier.push(start..=here.tree.sandbox.absolute(here.dir.real()));
            if descent.has_passed(&descent.start) {
                let cause = "File system loop found: it leads to a directory above it";
                note(Notice::error(&[&here.dir.path, name].concat(), cause));
                return Wanted::NOTHING;
            }
        }
        let may_descend = self.command.flags.max_depth.is_none_or(|most| here.depth + 1 < most);
        Wanted { listed: false, inside: (may_descend && !self.hides(here, entry, true)).then_some(state) }
    }

    #[inline]
    fn is_sorted(&self) -> bool {
        self.command.flags.sort.is_some()
    }

    fn sort_key(&self, file: &Selected, worker: &mut Worker) -> Result<Option<i64>, Halt> {
        let time = |key| {
            let real = <[&[u8]; 2]>::from(file.real()).concat();
            let metadata = || worker.tree.sandbox.absolute(&real).symlink_metadata().ok();
            let time = match key {
                SortKey::Path => return None,
                SortKey::Accessed => metadata()?.accessed(),
                SortKey::Created => metadata()?.created(),
                SortKey::Modified => metadata()?.modified(),
            };
            time.ok()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().try_into().ok()
        };
        Ok(Some(self.command.flags.sort.and_then(|(key, _)| time(key)).unwrap_or(i64::MAX)))
    }

    fn sort(&self, files: &mut Vec<(i64, Selected)>) {
        let shown = |file: &Selected| PathBuf::from(&*platform::os_name(&[&file.dir.path, file.name()].concat()));
        match self.command.flags.sort {
            // Rising paths need no sort, since that is the order of the walk.
            Some((SortKey::Path, _)) => files.sort_by_cached_key(|(_, file)| Reverse(shown(file))),
            Some((_, true)) => files.sort_by_key(|&(time, _)| Reverse(time)),
            _ => files.sort_by_key(|&(time, _)| time),
        }
    }

    fn skipped(&self, reason: Reason, path: &[u8], real: &[u8], tree: &Tree) -> Notice {
        skipped(reason, if path.is_empty() { b"./" } else { path }, real, tree)
    }
}

impl RipgrepRules {
    pub fn new(command: &Arc<Command>, setup: &Arc<Setup>) -> Self {
        Self { command: Arc::clone(command), setup: Arc::clone(setup), volumes: Mutex::default() }
    }

    pub(super) fn ignore_files<'a>(&'a self, tree: &'a Tree) -> IgnoreFiles<'a> {
        IgnoreFiles { command: &self.command, setup: &self.setup, tree }
    }

    #[inline]
    fn hides(&self, here: Directory<State>, entry: Entry, is_directory: bool) -> bool {
        if let Some(verdict) = entry.verdict {
            return verdict.is_ignored;
        }
        let name = here.dir.listing.name(entry.index);
        self.command.filters.hide(&here.state.ignore.chain, &here.dir.path, name, is_directory)
            || denies(here, name, is_directory)
    }
}

fn denies(here: Directory<State>, name: &[u8], is_directory: bool) -> bool {
    let deny = here.tree.deny();
    let spelt = here.state.descent.spelling.as_ref().map(|(start, skip)| [start, &here.dir.path[*skip..]].concat());
    deny.hides(here.dir.real(), name, is_directory) || spelt.is_some_and(|path| deny.hides(&path, name, is_directory))
}

impl Descent {
    fn has_passed(&self, directory: &Path) -> bool {
        self.earlier
            .iter()
            .any(|stretch| directory.starts_with(stretch.start()) && stretch.end().starts_with(directory))
    }
}

pub fn skipped(reason: Reason, path: &[u8], real: &[u8], tree: &Tree) -> Notice {
    match reason {
        Reason::TooDeep => Notice::error(path, "is nested too deep"),
        Reason::TooLarge => Notice::error(path, "is too large"),
        _ => Notice::error(path, tree.sandbox.why_unreadable(real)),
    }
}

pub fn device(directory: &[u8], opener: &mut Opener) -> Option<u64> {
    opener.stat(directory, b".").ok().map(|stat| stat.device)
}
