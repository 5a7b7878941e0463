//! One call's use of the cache.

use std::io;
use std::sync::Arc;

use regex_syntax::hir::Hir;

use super::Cache;
use super::dir::{CachedDir, DirRef};
use super::gram_query::GramQuery;
use super::node::{DirNode, DirState};
use super::proof::{self, Proof, Trust};
use super::roots::CachedRoot;
use super::saved::Loaded;
use super::screen::{FilterUse, Screener};
use super::watch::{CallTicks, Watch};
use crate::control::Control;
use crate::error::Halt;
use crate::sandbox::{Listing, Opener, Root, Sandbox};

/// All that the cache needs to know of a call.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// It opens no file.
    List,
    /// It wants only the files in which `pattern` matches.
    Match { pattern: &'a Hir, reading: FilterUse },
    /// It reads files for something that no filter can tell.
    ReadAll,
    /// It wants only the files that lack a filter.
    Index,
}

pub struct Session {
    pub(super) cache: Cache,
    pub(super) root: Arc<CachedRoot>,
    pub(super) on_disk: Arc<Root>,
    pub(super) settled_before: i64,
    /// Absent if no filter can help.
    pub(super) screener: Option<Screener>,
    /// Absent unless directories are watched.
    ticks: Option<CallTicks>,
    /// What holds in a directory without a watch.
    unwatched: Trust,
    opens_files: bool,
    /// Absent unless the workspace keeps its cache on disk.
    saved: Option<Arc<Loaded>>,
}

impl Session {
    pub(super) fn new(
        cache: Cache,
        root: Arc<CachedRoot>,
        sandbox: &Sandbox,
        ticks: Option<CallTicks>,
        purpose: Purpose,
    ) -> Self {
        // Saved blocks must be in the store before a screener counts them.
        let saved = cache.persist.map(|persist| Loaded::of(&root, persist));
        let screener = match purpose {
            Purpose::List | Purpose::ReadAll => None,
            Purpose::Match { pattern, reading } => {
                GramQuery::of(pattern).map(|query| Screener::new(query, reading, &root.store))
            }
            Purpose::Index => Some(Screener::new(GramQuery::IMPOSSIBLE, FilterUse::OF_FILTERS, &root.store)),
        };
        let (on_disk, settled_before) = (Arc::clone(&sandbox.root), cache.settled_before());
        Self {
            cache,
            root,
            on_disk,
            settled_before,
            screener,
            ticks,
            saved,
            unwatched: Trust { began: proof::now(), as_of: cache.as_of.unwrap_or(u64::MAX), ..Trust::NONE },
            opens_files: !matches!(purpose, Purpose::List),
        }
    }

    pub fn top(&self) -> DirRef {
        DirRef { node: Arc::clone(&self.root.top), may_watch: true }
    }

    /// Lists the directory at `path`, from the cache if it is unchanged. `CachedDir` is absent if it cannot be cached.
    pub fn list(
        &self,
        DirRef { node, may_watch }: DirRef,
        path: &[u8],
        opener: &mut Opener,
        control: &Control,
    ) -> Result<(Arc<Listing>, Option<CachedDir>), Halt> {
        if let Some(saved) = &self.saved {
            saved.restore(&self.root, &node, path);
        }
        let mut trust = self.unwatched;
        if let Some(ticks) = self.ticks.filter(|_| may_watch) {
            let state = node.read();
            trust = state.watch.as_ref().map_or(trust, |watch| watch.trust(ticks, trust));
            let listing = listing_if(&state, |proof| trust.is_quiet(proof));
            drop(state);
            if let Some(listing) = listing {
                return Ok((listing, Some(CachedDir { node, trust })));
            }
            // The watch comes before the look, so that no change falls between them.
            trust = self.watch(&node, path, ticks, opener).unwrap_or(self.unwatched);
        }
        let recent = listing_if(&node.read(), |proof| self.unwatched.covers(proof));
        let confirmed = || {
            let stamp = opener.stat_directory(path, self.opens_files).ok()?;
            listing_if(&node.read(), |proof| trust.confirms(proof, &stamp))
        };
        if let Some(listing) = recent.or_else(confirmed) {
            return Ok((listing, Some(CachedDir { node, trust })));
        }
        let (listing, stamp) = opener.list_with_stamp(path, control)?;
        let Some(stamp) = stamp else { return Ok((Arc::new(listing), None)) };
        let kept = node.write().relist(&self.root, listing, trust.prove(stamp, self.settled_before));
        Ok(kept.map_or_else(|listing| (Arc::new(listing), None), |listing| (listing, Some(CachedDir { node, trust }))))
    }

    fn watch(&self, node: &DirNode, path: &[u8], ticks: CallTicks, opener: &mut Opener) -> Option<Trust> {
        let dir = opener.dir(path).ok().filter(|_| self.root.may_watch())?;
        let watch = Watch::new(dir, ticks).inspect_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                self.root.stop_watching();
            }
        });
        let watch = watch.ok()?;
        let trust = watch.trust(ticks, self.unwatched);
        let mut state = node.write();
        // A later call may have found another directory at this path, and its watch must stay.
        if state.watch.as_ref().is_none_or(|other| other.tick <= watch.tick) && self.root.may_watch() {
            state.watch = Some(watch);
        }
        Some(trust)
    }
}

fn listing_if(state: &DirState, holds: impl FnOnce(&Proof) -> bool) -> Option<Arc<Listing>> {
    state.proof.as_ref().is_some_and(holds).then(|| Arc::clone(&state.listing))
}
