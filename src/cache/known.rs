//! A cached directory as one call sees it: what the walk and the scan ask about its entries.

use std::sync::Arc;

use super::backlog;
use super::budget::Charge;
use super::filter::Filter;
use super::node::{IgnoreFile, Judged, Node, Record, Slot, is_worth_learning};
use super::proof::{Proof, Trust};
use super::roots::Tree;
use super::session::Session;
use super::sieve::{Guess, Sifted};
use super::verdicts::Verdicts;
use crate::error::Halt;
use crate::ignore::Rules;
use crate::platform::Stat;
use crate::sandbox::{Listing, Opener};

/// Workspaces with different rules share a root, but seldom many.
const VERDICTS_KEPT: usize = 4;

/// Where a directory that waits to be listed is cached.
pub struct Place {
    pub(super) node: Arc<Node>,
    /// Only the watch on its parent tells when a directory is replaced.
    pub(super) may_watch: bool,
}

/// Methods find an entry by its name. Its index in the caller's listing only makes that quick.
pub struct Known {
    node: Arc<Node>,
    trust: Trust,
}

impl Place {
    /// How many entries the directory had when it was last listed, if that listing was kept.
    pub fn size(&self) -> Option<usize> {
        let contents = self.node.read();
        contents.prefetch();
        contents.proof.as_ref().map(|_| contents.slots.len())
    }
}

impl Known {
    pub(super) fn new(node: Arc<Node>, trust: Trust) -> Self {
        Self { node, trust }
    }

    pub fn child(&self, index: usize, name: &[u8]) -> Option<Place> {
        let contents = self.node.read();
        let node = Arc::clone(contents.slots[contents.find(index, name)?].node()?);
        Some(Place { node, may_watch: self.trust.is_watched() })
    }

    #[inline]
    fn holds(&self, proof: &Proof, path: &[u8], name: &[u8], opener: &mut Opener) -> bool {
        self.trust.covers(proof) || opener.stat(path, name).is_ok_and(|stamp| self.trust.confirms(proof, &stamp))
    }

    /// The rules in an ignore file. A name is always parsed in the same way.
    pub fn rules(
        &self,
        session: &Session,
        (path, name): (&[u8], &[u8]),
        opener: &mut Opener,
        parse: impl FnOnce(&[u8]) -> Arc<Rules>,
    ) -> Result<Arc<Rules>, Halt> {
        if let Some(file) = self.node.read().ignore_files.iter().find(|file| *file.name == *name)
            && self.holds(&file.proof, path, name, opener)
        {
            return Ok(Arc::clone(&file.rules));
        }
        let (text, stamp) = opener.read_with_stamp(path, name)?;
        let rules = parse(&text);
        let proof = stamp.and_then(|stamp| self.trust.prove(stamp, session.settled_before));
        let mut contents = self.node.write();
        contents.ignore_files.retain(|file| *file.name != *name);
        if let Some(proof) = proof
            && let Some(charge) = Charge::new(&session.tree, size_of::<IgnoreFile>() + rules.bytes())
        {
            contents.ignore_files.push(IgnoreFile { name: name.into(), proof, rules: Arc::clone(&rules), charge });
        }
        Ok(rules)
    }

    /// The verdict on each entry of `listing` under the rules with these fingerprints.
    pub fn verdicts(
        &self,
        session: &Session,
        listing: &Arc<Listing>,
        rules: [u64; 2],
        judge: impl FnOnce() -> Option<Verdicts>,
    ) -> Option<Verdicts> {
        let contents = Some(self.node.read()).filter(|contents| Arc::ptr_eq(&contents.listing, listing))?;
        if let Some(judged) = contents.judged.iter().find(|judged| judged.rules == rules) {
            return Some(judged.verdicts.clone());
        }
        drop(contents);
        let bytes = size_of::<Judged>() + Verdicts::bytes_for(listing.len());
        let (charge, verdicts) = (Charge::new(&session.tree, bytes)?, judge()?);
        let mut contents = self.node.write();
        if Arc::ptr_eq(&contents.listing, listing) {
            contents.judged.truncate(VERDICTS_KEPT - 1);
            contents.judged.insert(0, Judged { rules, verdicts: verdicts.clone(), charge });
        }
        Some(verdicts)
    }

    /// What the filters say of the entries of `listing` from `start` on.
    pub fn sift(&self, session: &Session, listing: &Arc<Listing>, start: usize) -> Sifted {
        let Some(question) = &session.question else { return Sifted::default() };
        let contents = self.node.read();
        let slots = if Arc::ptr_eq(&contents.listing, listing) { &contents.slots[start..] } else { &[] };
        question.sift(slots, self.trust)
    }

    /// Settles a `Guess::IfUnchanged`. The filter is asked again, because it may have been replaced since.
    pub fn settle(&self, session: &Session, index: usize, (path, name): (&[u8], &[u8]), opener: &mut Opener) -> Guess {
        let contents = self.node.read();
        let record = contents.find(index, name).and_then(|index| contents.slots[index].record());
        match record.zip(session.question.as_ref()) {
            Some((record, question)) if self.holds(&record.proof, path, name, opener) => question.ask(&record.filter),
            _ => Guess::MayMatch,
        }
    }

    /// Whether a file that the call has opened lacks a filter, and should get one.
    pub fn lacks_filter(&self, session: &Session, index: usize, name: &[u8], stamp: &Stat) -> bool {
        let contents = self.node.read();
        let record = contents.find(index, name).and_then(|index| contents.slots[index].record());
        !record.is_some_and(|record| self.trust.confirms(&record.proof, stamp))
            && is_worth_learning(&session.tree, stamp, session.settled_before)
    }

    /// Leaves the file's filter to the background.
    pub fn want_filter(&self, session: &Session, index: usize, (path, name): (&[u8], &[u8])) {
        let mut contents = self.node.write();
        let Some(slot) = contents.file_mut(index, name) else { return };
        *slot = Slot::Wanted;
        if !std::mem::replace(&mut contents.is_queued, true) {
            backlog::push(session, path, &self.node);
        }
    }

    pub fn keep_filter(&self, session: &Session, index: usize, name: &[u8], stamp: Stat, filter: &Filter) {
        self.keep(&session.tree, session.settled_before, (index, name), stamp, filter);
    }

    pub(super) fn keep(&self, tree: &Tree, settled_before: i64, entry: (usize, &[u8]), stamp: Stat, filter: &Filter) {
        if let Some(proof) = self.trust.prove(stamp, settled_before)
            && let Some(filter) = tree.stock.store(filter, |bytes| Charge::new(tree, bytes))
            && let Some(slot) = self.node.write().file_mut(entry.0, entry.1)
        {
            *slot = Slot::File(Record { proof, filter });
        }
    }
}
