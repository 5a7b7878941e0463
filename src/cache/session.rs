//! One call's use of the cache.

use std::io;
use std::sync::Arc;

use super::Cache;
use super::known::{Known, Place};
use super::needs::Needs;
use super::node::{Contents, Node};
use super::proof::{Proof, Trust};
use super::roots::Tree;
use super::sieve::Question;
use super::watch::{Moment, Watch};
use crate::control::Control;
use crate::error::Halt;
use crate::query::{Goal, Request};
use crate::sandbox::{Listing, Opener, Root, Sandbox};

pub struct Session {
    pub(super) cache: Cache,
    pub(super) tree: Arc<Tree>,
    pub(super) root: Arc<Root>,
    pub(super) settled_before: i64,
    /// Absent if no filter can help.
    pub(super) question: Option<Question>,
    /// Absent unless directories are watched.
    moment: Option<Moment>,
    opens_files: bool,
}

impl Session {
    pub(super) fn new(
        cache: Cache,
        tree: Arc<Tree>,
        sandbox: &Sandbox,
        moment: Option<Moment>,
        request: &Request,
        needs: Option<Needs>,
    ) -> Self {
        Self {
            cache,
            root: Arc::clone(&sandbox.root),
            settled_before: cache.settled_before(),
            question: needs.map(|needs| Question::new(needs, request, &tree.stock)),
            tree,
            moment,
            opens_files: request.goal != Goal::Paths,
        }
    }

    pub fn top(&self) -> Place {
        Place { node: Arc::clone(&self.tree.top), may_watch: true }
    }

    /// Lists the directory at `path`, from the cache if it is unchanged. `Known` is absent if it cannot be cached.
    pub fn list(
        &self,
        Place { node, may_watch }: Place,
        path: &[u8],
        opener: &mut Opener,
        control: &Control,
    ) -> Result<(Arc<Listing>, Option<Known>), Halt> {
        let mut trust = Trust::UNWATCHED;
        if let Some(moment) = self.moment.filter(|_| may_watch) {
            let contents = node.read();
            trust = contents.watch.as_ref().map_or(trust, |watch| watch.trust(moment));
            let listing = listing_if(&contents, |proof| trust.covers(proof));
            drop(contents);
            if let Some(listing) = listing {
                return Ok((listing, Some(Known::new(node, trust))));
            }
            // The watch comes before the look, so that no change falls between them.
            trust = self.watch(&node, path, moment, opener).unwrap_or(Trust::UNWATCHED);
        }
        let stamp = opener.stat_directory(path, self.opens_files);
        if let Some(listing) =
            stamp.ok().and_then(|stamp| listing_if(&node.read(), |proof| trust.confirms(proof, &stamp)))
        {
            return Ok((listing, Some(Known::new(node, trust))));
        }
        let (listing, stamp) = opener.list_with_stamp(path, control)?;
        let Some(stamp) = stamp else { return Ok((Arc::new(listing), None)) };
        let kept = node.write().relist(&self.tree, listing, trust.prove(stamp, self.settled_before));
        Ok(kept.map_or_else(|listing| (Arc::new(listing), None), |listing| (listing, Some(Known::new(node, trust)))))
    }

    fn watch(&self, node: &Node, path: &[u8], moment: Moment, opener: &mut Opener) -> Option<Trust> {
        let dir = opener.dir(path).ok().filter(|_| self.tree.may_watch())?;
        let watch = Watch::new(dir, moment).inspect_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                self.tree.stop_watching();
            }
        });
        let watch = watch.ok()?;
        let trust = watch.trust(moment);
        let mut contents = node.write();
        // A later call may have found another directory at this path, and its watch must stay.
        if contents.watch.as_ref().is_none_or(|other| other.tick <= watch.tick) && self.tree.may_watch() {
            contents.watch = Some(watch);
        }
        Some(trust)
    }
}

fn listing_if(contents: &Contents, holds: impl FnOnce(&Proof) -> bool) -> Option<Arc<Listing>> {
    contents.proof.as_ref().is_some_and(holds).then(|| Arc::clone(&contents.listing))
}
