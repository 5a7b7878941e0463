//! A cached directory as one call sees it, and what the walk asks about its entries.

use std::sync::Arc;

use super::budget::Charge;
use super::node::{DirNode, IgnoreFile, Record, VerdictMemo};
use super::proof::{Proof, Trust};
use super::screen::{Screening, Screenings};
use super::session::Session;
use super::verdicts::Verdicts;
use crate::error::Halt;
use crate::ignore::Rules;
use crate::sandbox::{Listing, Opener};

/// Workspaces with different rules share a root, but seldom many.
const VERDICTS_KEPT: usize = 4;

/// Where the cache keeps a directory that the call has yet to list. `Session::list` turns it into a `CachedDir`.
pub struct DirRef {
    pub(super) node: Arc<DirNode>,
    /// Only the watch on its parent tells when a directory is replaced.
    pub(super) may_watch: bool,
}

/// Another call can relist the directory at any time. So methods find an entry by its name, and its index in the
/// caller's listing only makes that quick.
pub struct CachedDir {
    pub(super) node: Arc<DirNode>,
    pub(super) trust: Trust,
}

impl DirRef {
    /// How many entries the directory had when it was last listed, if that listing was kept.
    pub fn size(&self) -> Option<usize> {
        let state = self.node.read();
        state.proof.as_ref().map(|_| state.slots.len())
    }
}

impl CachedDir {
    pub fn child(&self, index: usize, name: &[u8]) -> Option<DirRef> {
        let state = self.node.read();
        let node = Arc::clone(state.slots[state.find(index, name)?].node()?);
        Some(DirRef { node, may_watch: self.trust.is_watched() })
    }

    /// Whether the entry `name` is still as it was when `proof` was made.
    #[inline]
    pub(super) fn is_unchanged(&self, proof: &Proof, path: &[u8], name: &[u8], opener: &mut Opener) -> bool {
        self.trust.covers(proof) || opener.stat(path, name).is_ok_and(|stamp| self.trust.confirms(proof, &stamp))
    }

    /// The rules in an ignore file, which are to ignore letter case or not.
    pub fn rules(
        &self,
        session: &Session,
        (path, name): (&[u8], &[u8]),
        ignores_case: bool,
        opener: &mut Opener,
        parse: impl FnOnce(&[u8]) -> Arc<Rules>,
    ) -> Result<Arc<Rules>, Halt> {
        let is_same = |file: &&IgnoreFile| *file.name == *name && file.ignores_case == ignores_case;
        if let Some(file) = self.node.read().ignore_files.iter().find(is_same)
            && self.is_unchanged(&file.proof, path, name, opener)
        {
            return Ok(Arc::clone(&file.rules));
        }
        let (text, stamp) = opener.read_with_stamp(path, name, session.settled_before)?;
        let rules = parse(&text);
        let proof = stamp.and_then(|stamp| self.trust.prove(stamp, session.settled_before));
        let mut state = self.node.write();
        state.ignore_files.retain(|file| !is_same(&file));
        if let Some(proof) = proof
            && let Some(charge) = Charge::new(&session.root, size_of::<IgnoreFile>() + rules.bytes())
        {
            state.ignore_files.push(IgnoreFile {
                name: name.into(),
                ignores_case,
                proof,
                rules: Arc::clone(&rules),
                charge,
            });
        }
        Ok(rules)
    }

    /// Remembers what `judge` says of the entries of `listing`, under the rules that have these fingerprints.
    pub fn verdicts(
        &self,
        session: &Session,
        listing: &Arc<Listing>,
        rules: [u64; 3],
        judge: impl FnOnce() -> Option<Verdicts>,
    ) -> Option<Verdicts> {
        let state = Some(self.node.read()).filter(|state| Arc::ptr_eq(&state.listing, listing))?;
        if let Some(memo) = state.memos.iter().find(|memo| memo.rules == rules) {
            return Some(memo.verdicts.clone());
        }
        drop(state);
        let bytes = size_of::<VerdictMemo>() + Verdicts::bytes_for(listing.len());
        let (charge, verdicts) = (Charge::new(&session.root, bytes)?, judge()?);
        let mut state = self.node.write();
        if Arc::ptr_eq(&state.listing, listing) {
            state.memos.truncate(VERDICTS_KEPT - 1);
            state.memos.insert(0, VerdictMemo { rules, verdicts: verdicts.clone(), charge });
        }
        Some(verdicts)
    }

    /// The size that this entry of `listing` had when its filter was made, or 0 if it has none.
    pub fn file_size(&self, listing: &Arc<Listing>, index: usize) -> u64 {
        let state = self.node.read();
        let is_current = Arc::ptr_eq(&state.listing, listing);
        let record = if is_current { state.slots[index].record() } else { state.record(index, listing.name(index)) };
        record.map_or(0, |record| record.proof.stamp().size)
    }

    /// What the filters say of each entry of `listing`, which lies at `path`. If a filter rules out a file that `may_check`, its
    /// stamp is compared now. That costs less here, with the others of its directory, than it does on its own.
    #[inline]
    pub fn screen(
        &self,
        session: &Session,
        (path, listing): (&[u8], &Arc<Listing>),
        opener: &mut Opener,
        may_check: impl Fn(usize) -> bool,
    ) -> Screenings {
        let Some(screener) = &session.screener else { return Screenings::default() };
        let state = self.node.read();
        let slots = if Arc::ptr_eq(&state.listing, listing) { state.slots.as_slice() } else { &[] };
        let mut screenings = screener.screen_all(slots, self.trust);
        for (index, screening) in screenings.unconfirmed().filter(|&(index, _)| may_check(index)) {
            let is_unchanged = |record: &&Record| self.is_unchanged(&record.proof, path, listing.name(index), opener);
            let record = slots[index].record().filter(is_unchanged);
            *screening = record.map_or(Screening::MayMatch, |record| screener.screen(&record.filter));
        }
        screenings
    }
}
