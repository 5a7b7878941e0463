//! Runs one task of a walk. It asks the rules about each entry, and gives the visitor those that they want.

use std::sync::Arc;
use std::time::Instant;

use super::job::{Task, WithUnsorted};
use super::{Directory, Entry, ListedDir, Rules, Selected, Start, Visit, Visitor, Walk, Worker};
use crate::cache::{CachedDir, DirRef, Screening, Verdicts};
use crate::control::Control;
use crate::error::{Halt, Reason};
use crate::limits;
use crate::platform::Kind;
use crate::run::{Output, Sink};
use crate::sandbox::{subdirectory, trimmed};

/// Few enough that a long list of paths holds up neither the first results nor another call.
const STARTS_PER_TASK: usize = 64;
/// Few enough to share a mid-sized directory between threads, and enough to make the scheduler's lock rare.
const FILES_PER_TASK: usize = 32;
/// How many entries of cached subdirectories a task takes on. It also bounds how deep visits nest on the stack.
const CACHED_ENTRIES_PER_TASK: usize = 1024;
/// How many entries a directory may have, for one task to compare the stamps of all.
const MAX_CHECKED_AT_ONCE: usize = 1024;
/// What a directory costs beside its entries, in entries.
const VISIT_COST: usize = 24;
/// How many entries pass between two looks at the deadline.
const ENTRIES_PER_CHECK: usize = 256;

type WalkOutput<R, V> = Output<Task<<R as Rules>::State, <V as Visitor>::Task>, WithUnsorted<<V as Visitor>::Part>>;

pub struct Walker<'a, R: Rules, V: Visitor> {
    rules: &'a R,
    visitor: &'a V,
    output: &'a mut WalkOutput<R, V>,
    cached_entries_left: usize,
}

impl<'a, R: Rules, V: Visitor<Part: Extend<R::Notice>>> Walker<'a, R, V> {
    pub fn new(walk: &'a Walk<R, V>, output: &'a mut WalkOutput<R, V>) -> Self {
        Self { rules: &walk.rules, visitor: &walk.visitor, output, cached_entries_left: CACHED_ENTRIES_PER_TASK }
    }

    pub fn run(&mut self, task: Task<R::State, V::Task>, worker: &mut Worker) {
        match task {
            Task::Start(from) => self.start(from, worker),
            Task::Visit(visit) => self.visit(*visit, worker),
            Task::Read(files) => self.read(files, worker),
            Task::Sort(mut entries) => {
                self.rules.sort(&mut entries);
                for (_, entry) in entries {
                    self.emit(entry, worker);
                }
            }
            Task::Resume(task) => self.visitor.resume(task, worker, self),
        }
    }

    fn start(&mut self, from: usize, worker: &mut Worker) {
        for index in from..self.rules.start_count() {
            if index == from + STARTS_PER_TASK {
                return self.output.defer(Task::Start(index));
            }
            match self.rules.start(index, worker, &mut |notice| self.note(notice)) {
                Some(Start::Directory(visit)) => self.output.defer(Task::Visit(Box::new(visit))),
                Some(Start::File(file)) => self.select(file, worker),
                Some(Start::StandardInput) => self.visitor.visit_standard_input(self),
                None => {}
            }
        }
    }

    fn visit(&mut self, mut visit: Visit<R::State>, worker: &mut Worker) {
        let is_too_deep = visit.depth > limits::DEPTH;
        let listed = if is_too_deep { Err(Halt::Skip(Reason::TooDeep)) } else { self.rules.list(&mut visit, worker) };
        let (listing, cached) = match listed {
            Ok(listed) => listed,
            Err(halt) => return self.halt(halt, trimmed(&visit.path), visit.real(), worker),
        };
        let Visit { path, real, elsewhere, depth, mut state, .. } = visit;
        let dir = Arc::new(ListedDir { path, real, elsewhere, listing, cached });
        if self.rules.enter(&dir, &mut state, worker, &mut |notice| self.note(notice)) {
            self.entries(Directory { tree: worker.tree, dir: &dir, depth, state: &state }, worker);
        }
    }

    fn entries(&mut self, here: Directory<R::State>, worker: &mut Worker) {
        let listing = &here.dir.listing;
        let verdicts = self.verdicts(here, worker.control);
        let entry_at =
            |index| Entry { index, link: None, verdict: verdicts.as_ref().map(|verdicts| verdicts.of(index)) };
        // The files of a large directory are shared between threads, and so are those of a sorted walk.
        let checks_now = listing.len() <= MAX_CHECKED_AT_ONCE && !self.rules.is_sorted();
        let may_check = |index| checks_now && self.rules.wants_file(here, entry_at(index));
        let screen = |(dir, session): (&CachedDir, _)| {
            dir.screen(session, (here.dir.real(), listing), &mut worker.opener, may_check)
        };
        let screenings = here.dir.in_cache(here.tree).map(screen).unwrap_or_default();
        let is_reordered = R::IN_BYTE_ORDER && listing.differs_from_byte_order;
        let mut order: Vec<_> = if is_reordered { (0..listing.len()).collect() } else { Vec::new() };
        order.sort_by_key(|&index| listing.name(index));

        for place in 0..listing.len() {
            if is_time_up(place, worker.control) {
                return self.output.cut_short();
            }
            let index = order.get(place).copied().unwrap_or(place);
            let entry = entry_at(index);
            match listing.kind(index) {
                Kind::File => self.file(here, entry, screenings.of(index), worker),
                Kind::Dir => self.directory(here, entry, worker),
                Kind::Link => self.link(here, index, worker),
                Kind::Special => {}
            }
        }
    }

    /// Judges every entry at once if the cache can keep that. Otherwise the rules judge only those that they need to.
    fn verdicts(&self, here: Directory<R::State>, control: &Control) -> Option<Verdicts> {
        let (listing, (cached, session)) = (&here.dir.listing, here.dir.in_cache(here.tree)?);
        let judge = |index| (!is_time_up(index, control)).then(|| self.rules.judge(here, index));
        cached.verdicts(session, listing, self.rules.fingerprints(here)?, || (0..listing.len()).map(judge).collect())
    }

    #[inline]
    fn file(&mut self, here: Directory<R::State>, entry: Entry, screening: Screening, worker: &mut Worker) {
        if !self.rules.wants_file(here, entry) {
            return;
        }
        // A `path` is always opened, so that the caller hears if it is binary.
        let is_path = self.rules.is_path(here, entry);
        match if is_path { Screening::MayMatch } else { screening } {
            // In a sorted walk it has to be counted in its place, as it would be without the cache.
            Screening::RuledOut { is_binary } if !self.rules.is_sorted() => {
                self.visitor.rule_out(here.dir, entry.index, is_binary, &mut self.output.part().inner);
            }
            screening => self.select(Selected { is_path, screening, ..selected(here.dir, entry) }, worker),
        }
    }

    fn directory(&mut self, here: Directory<R::State>, entry: Entry, worker: &mut Worker) {
        let (dir, name) = (here.dir, here.dir.listing.name(entry.index));
        let wanted = self.rules.wants_directory(here, entry, &mut |notice| self.note(notice));
        if wanted.listed {
            self.select(Selected { is_directory: true, ..selected(dir, entry) }, worker);
        }
        let Some(state) = wanted.inside else { return };
        let below = || dir.real.as_ref().map(|real| subdirectory(real, name));
        let real = entry.link.map(|link| link.real.clone()).or_else(below);
        let elsewhere = entry.link.and_then(|link| link.elsewhere.as_ref()).or(dir.elsewhere.as_ref()).cloned();
        let in_cache =
            dir.cached.as_ref().filter(|_| entry.link.is_none()).and_then(|cached| cached.child(entry.index, name));
        let path = subdirectory(&dir.path, name);
        let visit = Visit { path, real, elsewhere, depth: here.depth + 1, in_cache, state };

        // Visiting a cached directory now costs less than a task does, until there is enough work to share.
        let cost = visit.in_cache.as_ref().and_then(DirRef::size).map(|entries| entries + VISIT_COST);
        match cost.and_then(|cost| self.cached_entries_left.checked_sub(cost)) {
            Some(left) => {
                self.cached_entries_left = left;
                self.visit(visit, worker);
            }
            None => self.output.defer(Task::Visit(Box::new(visit))),
        }
    }

    /// The cache knows nothing of where links lead.
    fn link(&mut self, here: Directory<R::State>, index: usize, worker: &mut Worker) {
        let Some(link) = self.rules.follow(here, index, worker, &mut |notice| self.note(notice)) else { return };
        let entry = Entry { index, link: Some(&link), verdict: None };
        match link.kind {
            Kind::File => self.file(here, entry, Screening::MayMatch, worker),
            Kind::Dir => self.directory(here, entry, worker),
            Kind::Link | Kind::Special => {}
        }
    }

    #[inline]
    fn select(&mut self, entry: Selected, worker: &mut Worker) {
        if !self.rules.is_sorted() {
            return self.emit(entry, worker);
        }
        match worker.in_tree(entry.elsewhere().map(Arc::as_ref), |worker| self.rules.sort_key(&entry, worker)) {
            Ok(key) => self.output.part().list.extend(key.map(|key| (key, entry))),
            Err(halt) => {
                let (directory, name) = entry.real();
                self.halt(halt, &[&entry.dir.path, entry.name()].concat(), &[directory, name].concat(), worker);
            }
        }
    }

    /// Gives an entry its place in the result.
    #[inline]
    fn emit(&mut self, entry: Selected, worker: &mut Worker) {
        if !self.visitor.opens_files() {
            let elsewhere = entry.elsewhere().cloned();
            return worker.in_tree(elsewhere.as_deref(), |worker| self.visitor.visit(entry, worker, self));
        }
        let tree_of = |file: &Selected| file.elsewhere().map(Arc::as_ptr);
        match self.output.last_task() {
            Some(Task::Read(files)) if files.len() < FILES_PER_TASK && tree_of(&files[0]) == tree_of(&entry) => {
                files.push(entry);
            }
            _ => self.output.defer(Task::Read(vec![entry])),
        }
    }

    fn read(&mut self, files: Vec<Selected>, worker: &mut Worker) {
        let mut files = files.into_iter();
        for file in files.by_ref() {
            self.visitor.visit(file, worker, self);
            if self.output.should_pause() || Instant::now() > worker.pause_at {
                break;
            }
        }
        if files.len() > 0 {
            self.output.defer(Task::Read(files.collect()));
        }
    }

    fn halt(&mut self, halt: Halt, path: &[u8], real: &[u8], worker: &Worker) {
        match halt {
            Halt::Stopped => self.output.cut_short(),
            Halt::Vanished => {}
            Halt::Skip(reason) => self.note(self.rules.skipped(reason, path, real, worker.tree)),
        }
    }

    fn note(&mut self, notice: R::Notice) {
        self.output.part().inner.extend([notice]);
    }
}

/// The task's output, as the visitor sees it.
impl<R: Rules, V: Visitor> Sink<V::Task, V::Part> for Walker<'_, R, V> {
    fn part(&mut self) -> &mut V::Part {
        &mut self.output.part().inner
    }

    fn defer(&mut self, task: V::Task) {
        self.output.defer(Task::Resume(task));
    }

    fn defer_until_first(&mut self, task: V::Task) {
        self.output.defer_until_first(Task::Resume(task));
    }

    fn cut_short(&mut self) {
        self.output.cut_short();
    }

    fn should_pause(&self) -> bool {
        self.output.should_pause()
    }
}

#[inline]
fn selected(dir: &Arc<ListedDir>, Entry { index, link, .. }: Entry) -> Selected {
    let (dir, link) = (Arc::clone(dir), link.cloned().map(Box::new));
    Selected { dir, index, link, is_directory: false, is_path: false, screening: Screening::MayMatch }
}

#[inline]
fn is_time_up(entries: usize, control: &Control) -> bool {
    entries % ENTRIES_PER_CHECK == ENTRIES_PER_CHECK - 1 && control.is_over()
}
