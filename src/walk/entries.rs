//! Decides about each entry of a listed directory.

use std::path::Path;
use std::sync::Arc;

use super::folder::{Folder, Found, display};
use super::{Inherited, Visit};
use crate::cache::{Guess, Place, Sifted, Verdict, Verdicts};
use crate::error::{Halt, Reason};
use crate::glob::Endings;
use crate::platform::{self, Kind};
use crate::query::{Goal, Position, Query, Sort};
use crate::sandbox::{Opener, Target, Unreachable, subdirectory, trimmed};
use crate::schedule::{Output, Task};

pub struct Entries<'a> {
    pub query: &'a Query,
    pub folder: &'a Arc<Folder>,
    pub position: Position,
    pub inherited: Inherited,
    /// The ignore files that could not be read, by index.
    pub unread_rules: Vec<(usize, Reason)>,
    /// Known for the whole directory, this spares asking about each name.
    pub wants_every_file: bool,
    /// A file with another ending needs no look.
    pub endings: Endings,
}

/// An entry, and where it leads if it is a link.
#[derive(Clone, Copy)]
struct Entry<'a> {
    index: usize,
    name: &'a [u8],
    linked: Option<&'a [u8]>,
    /// From the cache, which knows nothing of links.
    verdict: Option<Verdict>,
    guess: Guess,
}

#[allow(clippy::inline_always, reason = "with a warm cache, the steps for a file cost less than calls to them")]
impl Entries<'_> {
    pub fn emit(&self, opener: &mut Opener, output: &mut Output) {
        let (listing, cached) = (&self.folder.listing, self.folder.cached(self.query));
        let verdicts = self.verdicts();
        for start in (0..listing.len()).step_by(Sifted::WIDTH) {
            if start > 0 && self.query.control.is_over() {
                return output.push(Task::Unfinished);
            }
            let sifted = cached.map(|(known, session)| known.sift(session, listing, start)).unwrap_or_default();
            let mut counted = self.only_counted(start, sifted, verdicts.as_ref());
            let all = u64::MAX >> (start + Sifted::WIDTH).saturating_sub(listing.len());
            let mut others = all & !counted & !listing.files_without(self.endings, start);
            while others | counted != 0 {
                // A search can stop at any entry, so the files before it are counted first.
                let before = counted & others.wrapping_sub(1) & !others;
                if before != 0 {
                    output.chunk().searched_many(sifted.count(before));
                    counted ^= before;
                }
                if others != 0 {
                    let index = start + others.trailing_zeros() as usize;
                    let verdict = verdicts.as_ref().map(|verdicts| verdicts.of(index));
                    let (name, guess) = (listing.name(index), sifted.guess(index));
                    self.entry(Entry { index, name, linked: None, verdict, guess }, opener, output);
                    others &= others - 1;
                }
            }
        }
    }

    /// The files of the block at `start` that `file` would do nothing with but count. With a warm cache that is
    /// nearly all, and their names are then never read.
    #[inline]
    fn only_counted(&self, start: usize, sifted: Sifted, verdicts: Option<&Verdicts>) -> u64 {
        let (listing, files) = (&self.folder.listing, sifted.settled());
        let is_plain = self.wants_every_file && self.query.request.sort == Sort::Path && self.unread_rules.is_empty();
        if files == 0 || !is_plain || (verdicts.is_none() && self.has_rules()) {
            return 0;
        }
        let dotfiles = if listing.may_have_dotfile() { start..listing.len().min(start + Sifted::WIDTH) } else { 0..0 };
        let hidden = dotfiles.map(|index| u64::from(self.is_hidden(listing.name(index))) << (index - start));
        files & !hidden.sum::<u64>() & !verdicts.map_or(0, |verdicts| verdicts.hiding(start))
    }

    #[inline(always)]
    fn entry(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        if let Some(&(_, reason)) = self.unread_rules.iter().find(|&&(unread, _)| unread == entry.index) {
            output.chunk().skip(display(&self.folder.path, entry.name), reason);
            // A scan would report the same file again.
            if self.query.request.goal != Goal::Paths {
                return;
            }
        }
        match self.folder.listing.kind(entry.index) {
            Kind::File => self.file(entry, opener, output),
            Kind::Dir => self.directory(entry, opener, output),
            Kind::Link => self.link(Entry { verdict: None, ..entry }, opener, output),
            Kind::Special => {}
        }
    }

    fn has_rules(&self) -> bool {
        !(self.inherited.chain.is_empty() && self.query.engine.root.deny.is_empty())
    }

    /// Judges every entry at once if that can be cached. Otherwise each is judged only when it is wanted.
    fn verdicts(&self) -> Option<Verdicts> {
        let (folder, chain, deny) = (self.folder, &self.inherited.chain, &self.query.engine.root.deny);
        let (known, session) = folder.cached(self.query).filter(|_| self.has_rules())?;
        let judge = |(index, (name, kind))| {
            (index % 256 != 255 || !self.query.control.is_over()).then(|| Verdict {
                is_ignored: chain.ignores(&folder.path, name, kind == Kind::Dir),
                is_denied: folder.denies(deny, name, kind == Kind::Dir),
            })
        };
        let judge_all = || folder.listing.iter().enumerate().map(judge).collect();
        known.verdicts(session, &folder.listing, [chain.fingerprint, deny.fingerprint()], judge_all)
    }

    #[inline]
    fn is_ignored(&self, entry: Entry, is_directory: bool) -> bool {
        let judge = || self.inherited.chain.ignores(&self.folder.path, entry.name, is_directory);
        entry.verdict.map_or_else(judge, |verdict| verdict.is_ignored)
    }

    #[inline]
    fn is_hidden(&self, name: &[u8]) -> bool {
        let request = &self.query.request;
        if request.include_hidden { name == b".git" && !request.include_git } else { name[0] == b'.' }
    }

    #[inline]
    fn is_denied(&self, entry: Entry, is_directory: bool) -> bool {
        let judge = || self.folder.denies(&self.query.engine.root.deny, entry.name, is_directory);
        entry.verdict.map_or_else(judge, |verdict| verdict.is_denied)
    }

    /// A link is as good as hidden unless links are followed.
    fn needs_naming(&self, entry: Entry) -> bool {
        self.is_hidden(entry.name) || (entry.linked.is_some() && !self.query.request.follow_symlinks)
    }

    #[inline(always)]
    fn wants_file(&self, entry: Entry) -> bool {
        let wants = |named_only| self.query.selection.wants_file(&self.position, entry.name, named_only);
        // Ignore rules cost the most, so they are asked last.
        (self.wants_every_file || wants(false))
            && (!(self.needs_naming(entry) || self.is_ignored(entry, false)) || wants(true))
            && !self.is_denied(entry, false)
    }

    #[inline(always)]
    fn file(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        match entry.guess {
            _ if !self.wants_file(entry) => {}
            Guess::RuledOut { is_binary } if self.query.request.sort == Sort::Path && !self.is_path(entry) => {
                output.chunk().searched(is_binary);
            }
            _ => self.select(entry, false, opener, output),
        }
    }

    #[inline]
    fn is_path(&self, entry: Entry) -> bool {
        !self.wants_every_file && self.query.selection.is_path(&self.position, entry.name)
    }

    fn directory(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        if self.is_denied(entry, true) {
            return;
        }
        let ignored = self.is_ignored(entry, true);
        let wanted =
            self.query.selection.wants_directory(&self.position, entry.name, ignored || self.needs_naming(entry));
        if wanted.listed {
            self.select(entry, true, opener, output);
        }
        let Some(position) = wanted.inside else { return };

        let named = || self.query.selection.names(&self.position, entry.name);
        let mut inherited = self.inherited.clone();
        inherited.depth += 1;
        inherited.under_ignored |= ignored;
        if inherited.under_ignored && named() {
            inherited.chain = crate::ignore::Chain::default();
        }
        if let Some(target) = entry.linked {
            inherited.hops.push(self.folder.real().into());
            if inherited.hops.iter().any(|hop| hop.starts_with(target)) && !named() {
                return output.chunk().skip(display(&self.folder.path, entry.name), Reason::SymlinkLoop);
            }
        }
        let below_link = || self.folder.linked.as_ref().map(|real| subdirectory(real, entry.name));
        let linked = entry.linked.map(<[u8]>::to_vec).or_else(below_link);
        let path = subdirectory(&self.folder.path, entry.name);
        let place = self.folder.known.as_ref().filter(|_| linked.is_none());
        let place = place.and_then(|known| known.child(entry.index, entry.name));
        let is_quick = place.as_ref().and_then(Place::size).is_some_and(|entries| output.afford_visit(entries));
        let visit = Visit { path, linked, position, inherited, place };
        if is_quick { visit.run(self.query, opener, output) } else { output.push(Task::Visit(Box::new(visit))) }
    }

    fn link(&self, entry: Entry, opener: &mut Opener, output: &mut Output) {
        if !self.query.request.follow_symlinks && !self.query.selection.names(&self.position, entry.name) {
            return;
        }
        let reason =
            match self.query.sandbox.resolve(opener, self.folder.real(), Path::new(&platform::os_name(entry.name))) {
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
        // What the link leads to is unknown. It is reported if it would be searched as either kind, and hidden as neither.
        let hidden = self.needs_naming(entry) || self.is_ignored(entry, true);
        let selection = &self.query.selection;
        let wanted = selection.wants_file(&self.position, entry.name, hidden)
            || selection.wants_directory(&self.position, entry.name, hidden).inside.is_some();
        if wanted && !self.is_denied(entry, true) {
            output.chunk().skip(display(&self.folder.path, entry.name), reason);
        }
    }

    #[inline]
    fn select(&self, entry: Entry, is_directory: bool, opener: &mut Opener, output: &mut Output) {
        let request = &self.query.request;
        if request.sort == Sort::Path && request.goal == Goal::Paths {
            return output.chunk().path(&self.folder.path, entry.name, is_directory, request.course);
        }
        let is_path = self.is_path(entry);
        let found = Found {
            folder: Arc::clone(self.folder),
            index: entry.index,
            linked: entry.linked.map(|real| trimmed(real).into()),
            is_directory,
            is_path,
            is_unlikely: entry.guess != Guess::MayMatch && !is_path,
        };
        if request.sort == Sort::Path {
            return output.scan(found);
        }
        let (directory, name) = found.real();
        match opener.stat(directory, if name.is_empty() { b"." } else { name }) {
            Ok(stat) => output.chunk().dated(found, stat.modified),
            Err(error) => output.halt(Halt::from(error), || found.path()),
        }
    }
}
