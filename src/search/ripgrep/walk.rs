//! Visits one directory, and decides about its entries as ripgrep would.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::ignore_files::IgnoreFiles;
use super::{Step, complain, halt, paths, select};
use crate::cache::{DirRef, Screening, Verdict, Verdicts};
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::ignore::fingerprint;
use crate::ignore::ripgrep::Chain;
use crate::limits;
use crate::platform::{self, Kind};
use crate::query::ripgrep::Command;
use crate::sandbox::{Barrier, Opener, Place, subdirectory, trimmed};
use crate::search::context::Context;
use crate::search::listed::{ListedDir, Selected};
use crate::search::output::Output;
use crate::search::task::Task;

/// How many entries pass between two looks at the stop switch.
const ENTRIES_PER_CHECK: usize = 256;

/// A directory that waits to be listed. Its paths end in a slash, or are empty.
pub struct Visit {
    shown: Vec<u8>,
    real: Vec<u8>,
    depth: usize,
    chain: Arc<Chain>,
    trail: Arc<Trail>,
    in_cache: Option<DirRef>,
}

/// How the walk got here. It changes only where a link is followed.
#[derive(Clone)]
struct Trail {
    /// The real directory in which the walk began, or to which the last link led.
    start: PathBuf,
    /// The same for earlier stretches, each up to the directory that held the next link.
    earlier: Vec<RangeInclusive<PathBuf>>,
    /// The path of the command as the root spells it, and its length as it is printed. `deny` holds for that too.
    spelling: Option<(Vec<u8>, usize)>,
    /// The one file system to stay on.
    device: Option<u64>,
    fingerprint: u64,
}

impl Visit {
    /// Leaves the task for a path of the command, or with `None` for the working directory.
    pub fn start(
        path: Option<&str>,
        real: &[u8],
        command: &Command,
        context: &Context,
        opener: &mut Opener,
        output: &mut Output,
    ) {
        let shown = path.map_or_else(Vec::new, |path| subdirectory(b"", trimmed(path.as_bytes())));
        let (start, real) = (context.sandbox.absolute(real), as_directory(real));
        let chain = Arc::new(IgnoreFiles { command, context }.above(&start, &shown, output));
        let written = command.reach.cwd.join(path.unwrap_or("."));
        let names = (!context.deny().is_empty()).then(|| context.sandbox.root.locate(&written)).flatten();
        let names = names.map(|names| context.sandbox.true_names(&names));
        let trail = Trail {
            spelling: names.map(|names| (as_directory(names.join("/").as_bytes()), shown.len())),
            device: command.flags.one_file_system.then(|| device(&real, opener)).flatten(),
            fingerprint: fingerprint((command.filters.fingerprint, &shown, &real)),
            earlier: Vec::new(),
            start,
        };
        let in_cache = find_in_cache(&real, context, opener);
        if command.flags.max_depth != Some(0) {
            output.push(Step::Visit(Self { shown, real, depth: 0, chain, trail: trail.into(), in_cache }).into_task());
        }
    }

    pub fn run(self, command: &Command, context: &Context, opener: &mut Opener, output: &mut Output) {
        let Self { shown, real, depth, mut chain, trail, in_cache } = self;
        let listed = match context.cache.as_ref().zip(in_cache) {
            _ if depth > limits::DEPTH => Err(Halt::Skip(Reason::TooDeep)),
            _ if trail.device.is_some_and(|own| device(&real, opener).is_some_and(|other| other != own)) => return,
            Some((session, dir)) => session.list(dir, &real, opener, &context.control),
            None => opener.list(&real, Endings::ANY, &context.control).map(|listing| (Arc::new(listing), None)),
        };
        let (listing, cached) = match listed {
            Ok(listed) => listed,
            Err(why) => {
                return halt(why, if shown.is_empty() { b"./" } else { trimmed(&shown) }, &real, context, output);
            }
        };
        let dir = Arc::new(ListedDir { path: shown, linked: Some(real), listing, cached });
        IgnoreFiles { command, context }.add(&mut chain, &dir, opener, output);
        Entries { command, context, dir, depth, chain, trail }.run(opener, output);
    }
}

struct Entries<'a> {
    command: &'a Command,
    context: &'a Context,
    dir: Arc<ListedDir>,
    depth: usize,
    chain: Arc<Chain>,
    trail: Arc<Trail>,
}

impl Entries<'_> {
    fn run(&self, opener: &mut Opener, output: &mut Output) {
        let (flags, listing, cached) = (&self.command.flags, &self.dir.listing, self.dir.in_cache(self.context));
        let screenings = cached.map(|(dir, session)| dir.screen(session, listing)).unwrap_or_default();
        let (verdicts, mut sizes) = (self.verdicts(), None);
        let needs_sizes = flags.has_stats() || flags.max_filesize.is_some();
        let mut order: Vec<_> = if listing.differs_from_byte_order { (0..listing.len()).collect() } else { Vec::new() };
        order.sort_by_key(|&index| listing.name(index));

        for place in 0..listing.len() {
            if self.is_stopped(place) {
                return output.push(Task::Unfinished);
            }
            let index = order.get(place).copied().unwrap_or(place);
            let is_hidden = |is_directory| match &verdicts {
                Some(verdicts) => verdicts.of(index).is_ignored,
                None => self.hides(index, is_directory),
            };
            match (listing.kind(index), screenings.of(index)) {
                (Kind::File, _) if is_hidden(false) => {}
                (Kind::File, Screening::RuledOut { is_binary }) => {
                    let all_sizes = |(dir, _): (&crate::cache::CachedDir, _)| dir.sizes(listing, 0..listing.len());
                    let sizes =
                        cached.filter(|_| needs_sizes).map(|cached| sizes.get_or_insert_with(|| all_sizes(cached)));
                    let size = sizes.map_or(0, |sizes| sizes[index]);
                    if flags.max_filesize.is_none_or(|most| size <= most) {
                        output.searched_bytes(is_binary, size);
                    }
                }
                (Kind::File, screening) => self.file(index, None, screening, self.context, opener, output),
                (Kind::Dir, _) if self.may_descend() && !is_hidden(true) => self.directory(index, opener, output),
                (Kind::Link, _) if flags.follow => self.link(index, opener, output),
                _ => {}
            }
        }
    }

    /// `linked` is where a link leads, in the tree of `context`.
    #[inline]
    fn file(
        &self,
        index: usize,
        linked: Option<Box<[u8]>>,
        screening: Screening,
        context: &Context,
        opener: &mut Opener,
        output: &mut Output,
    ) {
        let file =
            Selected { dir: Arc::clone(&self.dir), index, linked, is_directory: false, is_path: false, screening };
        // A search learns the size when it opens the file.
        if self.command.patterns.is_some() || !super::scan::is_too_large(&file, self.command, opener) {
            select(file, self.command, context, output);
        }
    }

    fn directory(&self, index: usize, opener: &mut Opener, output: &mut Output) {
        let name = self.dir.listing.name(index);
        let in_cache = self.dir.cached.as_ref().and_then(|dir| dir.child(index, name));
        let is_quick = in_cache.as_ref().and_then(DirRef::size).is_some_and(|entries| output.afford_visit(entries));
        let visit = self.visit(name, subdirectory(self.dir.real(), name), Arc::clone(&self.trail), in_cache);
        if is_quick {
            visit.run(self.command, self.context, opener, output);
        } else {
            output.push(Step::Visit(visit).into_task());
        }
    }

    fn visit(&self, name: &[u8], real: Vec<u8>, trail: Arc<Trail>, in_cache: Option<DirRef>) -> Visit {
        let (shown, chain) = (subdirectory(&self.dir.path, name), Arc::clone(&self.chain));
        Visit { shown, real, depth: self.depth + 1, chain, trail, in_cache }
    }

    /// As in ripgrep, a broken link or a loop is an error even if it is ignored.
    fn link(&self, index: usize, opener: &mut Opener, output: &mut Output) {
        let (name, here) = (self.dir.listing.name(index), self.context.sandbox.absolute(self.dir.real()));
        let shown = [&self.dir.path, name].concat();
        let Place { real, kind } =
            match self.command.reach.locate(&self.context.sandbox, &here.join(platform::os_name(name))) {
                Ok(place) => place,
                Err(Barrier::Denied) => return,
                Err(Barrier::Outside) if self.hides(index, true) => return,
                Err(_) if self.denies(name, true) => return,
                Err(barrier) => return complain(&shown, barrier, output),
            };
        if kind == Kind::File && !self.hides(index, false) {
            paths::at(&real, &shown, self.context, opener, output, |linked, context, opener, output| {
                self.file(index, Some(linked.into()), Screening::MayMatch, context, opener, output);
            });
        } else if kind == Kind::Dir && !self.denies(name, true) {
            let mut trail = Trail::clone(&self.trail);
            trail.earlier.push(std::mem::replace(&mut trail.start, real.clone())..=here);
            if trail.has_passed(&real) {
                complain(&shown, "File system loop found: it leads to a directory above it", output);
            } else if self.may_descend() && !self.hides(index, true) {
                paths::at(&real, &shown, self.context, opener, output, |linked, _, _, output| {
                    output.push(Step::Visit(self.visit(name, as_directory(&linked), trail.into(), None)).into_task());
                });
            }
        }
    }

    fn may_descend(&self) -> bool {
        self.command.flags.max_depth.is_none_or(|most| self.depth + 1 < most)
    }

    fn hides(&self, index: usize, is_directory: bool) -> bool {
        let name = self.dir.listing.name(index);
        self.command.filters.hide(&self.chain, &[&self.dir.path, name].concat(), is_directory)
            || self.denies(name, is_directory)
    }

    fn denies(&self, name: &[u8], is_directory: bool) -> bool {
        let deny = self.context.deny();
        let spelt = self.trail.spelling.as_ref().map(|(start, skip)| [start, &self.dir.path[*skip..]].concat());
        deny.hides(self.dir.real(), name, is_directory)
            || spelt.is_some_and(|path| deny.hides(&path, name, is_directory))
    }

    /// Judges every entry at once if the cache can keep that.
    fn verdicts(&self) -> Option<Verdicts> {
        let (listing, (cached, session)) = (&self.dir.listing, self.dir.in_cache(self.context)?);
        let judge = |index| {
            let is_ignored = self.hides(index, listing.kind(index) == Kind::Dir);
            (!self.is_stopped(index)).then_some(Verdict { is_ignored, is_tracked: false, is_denied: false })
        };
        let rules = [self.chain.fingerprint, self.trail.fingerprint, self.context.deny().fingerprint()];
        cached.verdicts(session, listing, rules, || (0..listing.len()).map(judge).collect())
    }

    #[inline]
    fn is_stopped(&self, entries: usize) -> bool {
        entries % ENTRIES_PER_CHECK == ENTRIES_PER_CHECK - 1 && self.context.control.is_over()
    }
}

impl Trail {
    fn has_passed(&self, directory: &Path) -> bool {
        self.earlier
            .iter()
            .any(|stretch| directory.starts_with(stretch.start()) && stretch.end().starts_with(directory))
    }
}

/// The cache is a tree, so the way to a directory leads through the listings above it.
fn find_in_cache(real: &[u8], context: &Context, opener: &mut Opener) -> Option<DirRef> {
    let session = context.cache.as_ref()?;
    let (mut dir, mut start) = (session.top(), 0);
    for slash in memchr::memchr_iter(b'/', real) {
        let (listing, cached) = session.list(dir, &real[..start], opener, &context.control).ok()?;
        let name = &real[start..slash];
        (dir, start) = (cached?.child(listing.find(name)?, name)?, slash + 1);
    }
    Some(dir)
}

fn as_directory(path: &[u8]) -> Vec<u8> {
    if path.is_empty() { Vec::new() } else { subdirectory(b"", path) }
}

fn device(directory: &[u8], opener: &mut Opener) -> Option<u64> {
    opener.stat(directory, b".").ok().map(|stat| stat.device)
}
