//! One memory budget for all roots.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::roots::{self, CachedRoot};

const DEFAULT_MIB: usize = 256;

pub static BYTES: LazyLock<usize> =
    LazyLock::new(|| crate::environment::get().cache_mib.unwrap_or(DEFAULT_MIB).saturating_mul(1 << 20));
static USED: AtomicUsize = AtomicUsize::new(0);

/// A share of the budget. It lives beside the memory that it stands for, and so is returned with it.
#[derive(Default)]
pub struct Charge(usize);

impl Charge {
    /// Makes room by dropping roots that were used less recently than `root`.
    pub fn new(root: &CachedRoot, bytes: usize) -> Option<Self> {
        loop {
            match Self::if_free(bytes) {
                None if bytes <= *BYTES && roots::evict_before(root) => {}
                charge => return charge,
            }
        }
    }

    /// For memory that only saves time: it leaves a part of the budget to what cannot do without.
    pub fn if_spare(bytes: usize) -> Option<Self> {
        (USED.load(Relaxed) + bytes <= *BYTES / 4 * 3).then(|| Self::if_free(bytes))?
    }

    pub fn if_free(bytes: usize) -> Option<Self> {
        let add = |used: usize| Some(used + bytes).filter(|&sum| sum <= *BYTES);
        USED.fetch_update(Relaxed, Relaxed, add).ok().map(|_| Self(bytes))
    }

    pub fn bytes(&self) -> usize {
        self.0
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        USED.fetch_sub(self.0, Relaxed);
    }
}

/// Whether a charge is likely to succeed.
pub fn has_room(root: &CachedRoot, bytes: usize) -> bool {
    USED.load(Relaxed) + bytes <= *BYTES || (bytes <= *BYTES && roots::has_any_before(root))
}
