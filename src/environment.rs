//! The variables that tune the whole process. JavaScript reads them and passes them on, because `getenv` on one of our
//! threads would race with a write to `process.env`.

use std::sync::OnceLock;

#[derive(Clone, Copy, Default)]
pub struct Tuning {
    /// `GLOBGREP_THREADS`
    pub threads: Option<usize>,
    /// `GLOBGREP_CACHE_MB`
    pub cache_mib: Option<usize>,
}

static TUNING: OnceLock<Tuning> = OnceLock::new();

/// Only the first time counts.
pub fn set(tuning: Tuning) {
    _ = TUNING.set(tuning);
}

pub fn get() -> Tuning {
    TUNING.get().copied().unwrap_or_default()
}
