//! What earlier calls learned about a root: listings, ignore rules and verdicts, and a filter for each file.
//!
//! The walk and the scan consult it, and it answers only for what it can prove unchanged. docs/cache.md has the promise.

mod backlog;
mod budget;
mod filter;
mod known;
mod needs;
mod node;
mod proof;
mod roots;
mod session;
mod shelf;
mod sieve;
#[cfg(all(test, unix))]
mod tests;
mod verdicts;
mod watch;

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::platform;
use crate::query::{Goal, Request};
use crate::sandbox::Sandbox;
pub use backlog::{Lesson, has_backlog, next_lesson};
pub use filter::{Content, Filter, FilterBuilder};
pub use known::{Known, Place};
pub use needs::Needs;
use roots::{Key, Tree};
pub use session::Session;
pub use sieve::{Guess, Sifted};
pub use verdicts::{Verdict, Verdicts};
#[cfg(any(test, not(feature = "node")))]
pub use {budget::Charge, shelf::Stock};

/// A fresh stamp proves nothing: clocks are coarse, and a write stamps a file before its bytes arrive.
const SETTLING_NANOSECONDS: i64 = 2_000_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Off,
    Stat,
    Watch,
}

/// How one workspace uses the process's cache.
#[derive(Clone, Copy)]
pub struct Cache {
    mode: Mode,
    clock: fn() -> SystemTime,
}

#[derive(Default, Serialize)]
pub struct Info {
    mode: Mode,
    files: usize,
    bytes: usize,
}

impl Cache {
    pub fn new(mode: Mode) -> Self {
        Self { mode, clock: SystemTime::now }
    }

    /// `None` if the call is to read everything. So is the first search of a root, which may well be the only one.
    pub fn begin(self, sandbox: &Sandbox, request: &Request, needs: impl FnOnce() -> Option<Needs>) -> Option<Session> {
        let (tree, is_new) = roots::touch(self.key(sandbox)?);
        (!is_new || request.goal == Goal::Warm).then(|| {
            let moment = self.moment(sandbox, Some(&tree));
            Session::new(self, tree, sandbox, moment, request, needs())
        })
    }

    pub fn info(self, sandbox: &Sandbox) -> Info {
        let Some(key) = self.key(sandbox) else { return Info::default() };
        let tree = roots::find(&key);
        let mode = if self.moment(sandbox, tree.as_deref()).is_some() { Mode::Watch } else { Mode::Stat };
        let (files, bytes) = tree.map(|tree| tree.measure(&sandbox.root.deny)).unwrap_or_default();
        Info { mode, files, bytes }
    }

    /// `None` where the cache falls back to "off".
    fn key(self, sandbox: &Sandbox) -> Option<Key> {
        if self.mode == Mode::Off || *budget::BYTES == 0 {
            return None;
        }
        let stat = sandbox.stamp()?;
        Some(Key { inode: stat.inode, device: stat.device, user: platform::user(), path: sandbox.root.real.clone() })
    }

    /// `None` where the cache falls back to "stat".
    fn moment(self, sandbox: &Sandbox, tree: Option<&Tree>) -> Option<watch::Moment> {
        let watches = self.mode == Mode::Watch && tree.is_none_or(Tree::may_watch);
        watches.then(|| watch::catch_up(&sandbox.root.real)).flatten()
    }

    /// A stamp that is taken from now on can be kept if its change time lies before this.
    fn settled_before(self) -> i64 {
        let now = (self.clock)().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        i64::try_from(now.as_nanos()).unwrap_or(0) - SETTLING_NANOSECONDS
    }
}
