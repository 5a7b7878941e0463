//! How a call knows that something cached is still true.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::platform::Stat;

/// The stamp that an entry had before it was read.
pub struct Proof {
    /// Boxed, because a watched search runs through every proof and reads no stamp.
    stamp: Box<Stat>,
    /// The tick of the last call that saw this stamp while the directory was watched, or 0.
    checked: AtomicU64,
}

/// What the watch on one directory means for one call.
#[derive(Clone, Copy)]
pub struct Trust {
    /// Nothing here has changed since the call with this tick began.
    pub quiet_since: u64,
    /// The call's own.
    pub tick: u64,
}

impl Proof {
    /// One that no call has compared yet.
    pub fn unchecked(stamp: Stat) -> Self {
        Self { stamp: Box::new(stamp), checked: AtomicU64::new(0) }
    }

    pub fn stamp(&self) -> &Stat {
        &self.stamp
    }
}

impl Trust {
    pub const UNWATCHED: Self = Self { quiet_since: u64::MAX, tick: 0 };

    pub fn is_watched(self) -> bool {
        self.tick > 0
    }

    /// Whether the proof holds without a look at the entry.
    #[inline]
    pub fn covers(self, proof: &Proof) -> bool {
        proof.checked.load(Relaxed) >= self.quiet_since
    }

    /// Whether the proof holds, given a stamp that this call took.
    pub fn confirms(self, proof: &Proof, stamp: &Stat) -> bool {
        let holds = *proof.stamp == *stamp;
        // A write through another link is reported in another directory.
        if holds && self.is_watched() && !stamp.has_other_links {
            proof.checked.fetch_max(self.tick, Relaxed);
        }
        holds
    }

    /// `None` if the stamp is too fresh to prove anything.
    pub fn prove(self, stamp: Stat, settled_before: i64) -> Option<Proof> {
        let proof = Proof::unchecked(stamp);
        (stamp.changed < settled_before && self.confirms(&proof, &stamp)).then_some(proof)
    }
}
