//! How a call knows that something cached is still true.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed, Ordering::SeqCst};

use crate::platform::Stat;

/// Counts the moments at which calls begin, so that two can be put in order without a clock.
static MOMENTS: AtomicU64 = AtomicU64::new(0);

/// A moment that is later than any so far. It is never 0.
pub fn now() -> u64 {
    MOMENTS.fetch_add(1, SeqCst) + 1
}

/// The stamp that an entry had before it was read.
pub struct Proof {
    /// Boxed, because a watched search runs through every proof and reads no stamp.
    stamp: Box<SeenStamp>,
    /// The tick of the last call that saw this stamp while the directory was watched, or 0.
    checked: AtomicU64,
}

pub struct SeenStamp {
    stat: Stat,
    /// When the last call that saw it began, or 0.
    seen: AtomicU64,
}

/// Which proofs in one directory hold for one call without a look: by its watch, or because they were compared just now.
#[derive(Clone, Copy)]
pub struct Trust {
    /// Nothing here has changed since the call with this tick began.
    pub quiet_since: u64,
    /// The call's own.
    pub tick: u64,
    /// When the call began.
    pub began: u64,
    /// The call may miss what was written after this moment, at which the tool call that it serves began.
    pub as_of: u64,
}

impl Proof {
    /// One that no call has compared yet.
    pub fn unchecked(stamp: Stat) -> Self {
        Self { stamp: Box::new(SeenStamp { stat: stamp, seen: AtomicU64::new(0) }), checked: AtomicU64::new(0) }
    }

    pub fn stamp(&self) -> &Stat {
        &self.stamp.stat
    }
}

impl Trust {
    pub const NONE: Self = Self { quiet_since: u64::MAX, tick: 0, began: 0, as_of: u64::MAX };

    pub fn is_watched(self) -> bool {
        self.tick > 0
    }

    /// Whether the proof holds without a look at the entry.
    #[inline]
    pub fn covers(self, proof: &Proof) -> bool {
        self.is_quiet(proof) || proof.stamp.seen.load(Relaxed) >= self.as_of
    }

    /// Whether the watch shows that the entry has not changed since its stamp was last compared.
    #[inline]
    pub fn is_quiet(self, proof: &Proof) -> bool {
        proof.checked.load(Relaxed) >= self.quiet_since
    }

    /// Whether the proof holds, given a stamp that this call took.
    pub fn confirms(self, proof: &Proof, stamp: &Stat) -> bool {
        let holds = proof.stamp.stat == *stamp;
        if holds {
            // Another call may store an earlier moment, which only costs a look.
            proof.stamp.seen.store(self.began, Relaxed);
        }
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
