//! Opens the files of a cached directory: to search one unless its filter rules it out, or to give one a filter.

use super::budget::Charge;
use super::dir::CachedDir;
use super::filter::Filter;
use super::index_queue;
use super::node::{Record, Slot, is_worth_indexing};
use super::roots::CachedRoot;
use super::screen::Screening;
use super::session::Session;
use crate::error::Halt;
use crate::platform::{OpenFile, Stat};
use crate::sandbox::Opener;

#[derive(Clone, Copy)]
pub struct FileRef<'a> {
    pub directory: &'a [u8],
    pub name: &'a [u8],
    /// In the caller's listing.
    pub index: usize,
    /// What `CachedDir::screen` said of it.
    pub screening: Screening,
}

pub enum Opened {
    File(OpenFile, Stat),
    /// It is unchanged and cannot match, so it was not opened.
    RuledOut {
        is_binary: bool,
    },
}

impl CachedDir {
    /// Opens a file for a search. If it has no filter, it is queued for one.
    pub fn open(&self, session: &Session, file: FileRef, opener: &mut Opener) -> Result<Opened, Halt> {
        if let Screening::RuledOut { is_binary } = self.confirm(session, file, opener) {
            return Ok(Opened::RuledOut { is_binary });
        }
        let (handle, stamp) = opener.file(file.directory, file.name)?;
        if self.lacks_filter(session, file, &stamp) {
            self.queue(session, file);
        }
        Ok(Opened::File(handle, stamp))
    }

    /// Queues a file for a filter, without a look at it, unless it has one.
    pub fn queue_if_new(&self, session: &Session, file: FileRef) {
        if self.node.read().record(file.index, file.name).is_none() {
            self.queue(session, file);
        }
    }

    /// Gives a file a filter now, unless it has one. `build` reads it.
    pub fn index(
        &self,
        session: &Session,
        file: FileRef,
        opener: &mut Opener,
        build: impl FnOnce(OpenFile, u64) -> Option<Filter>,
    ) -> Result<(), Halt> {
        if self.confirm(session, file, opener) != Screening::MayMatch {
            return Ok(());
        }
        let (handle, stamp) = opener.file(file.directory, file.name)?;
        if self.lacks_filter(session, file, &stamp)
            && let Some(filter) = build(handle, stamp.size)
        {
            self.keep(&session.root, session.settled_before, file, stamp, &filter);
        }
        Ok(())
    }

    /// Checks that a file which was ruled out is unchanged. Its filter is asked again, since it may be a new one.
    fn confirm(&self, session: &Session, file: FileRef, opener: &mut Opener) -> Screening {
        let Some(screener) = session.screener.as_ref().filter(|_| file.screening != Screening::MayMatch) else {
            return Screening::MayMatch;
        };
        let state = self.node.read();
        match state.record(file.index, file.name) {
            Some(record) if self.is_unchanged(&record.proof, file.directory, file.name, opener) => {
                screener.screen(&record.filter)
            }
            _ => Screening::MayMatch,
        }
    }

    fn lacks_filter(&self, session: &Session, file: FileRef, stamp: &Stat) -> bool {
        let state = self.node.read();
        let is_sound = |record: &Record| !record.filter.block.is_damaged() && self.trust.confirms(&record.proof, stamp);
        !state.record(file.index, file.name).is_some_and(is_sound)
            && is_worth_indexing(&session.root, stamp, session.settled_before)
    }

    fn queue(&self, session: &Session, file: FileRef) {
        let mut state = self.node.write();
        let Some(slot) = state.file_mut(file.index, file.name) else { return };
        *slot = Slot::Queued;
        if !std::mem::replace(&mut state.is_queued, true) {
            index_queue::push(session, file.directory, &self.node);
        }
    }

    pub(super) fn keep(&self, root: &CachedRoot, settled_before: i64, file: FileRef, stamp: Stat, filter: &Filter) {
        if let Some(proof) = self.trust.prove(stamp, settled_before)
            && let Some(filter) = root.store.store(filter, |bytes| Charge::new(root, bytes))
            && let Some(slot) = self.node.write().file_mut(file.index, file.name)
        {
            *slot = Slot::File(Record { proof, filter });
        }
    }
}
