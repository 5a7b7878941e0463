//! What earlier calls learned about a root: listings, ignore rules and verdicts, and a filter for each file.
//!
//! A call begins a `Session`. The walk asks that for each directory, and gets a `CachedDir`. The scan asks the
//! `CachedDir` to open each file, and is told if there is no need. Either way the cache answers only for what it can
//! prove unchanged. docs/cache.md has the promise, and docs/architecture.md the structures and the order of locks.

mod block;
mod budget;
mod dir;
mod file;
mod filter;
mod filter_builder;
mod gram_query;
mod index_queue;
mod marks;
mod memo;
mod node;
mod proof;
mod roots;
mod saved;
mod screen;
mod session;
mod store;
#[cfg(test)]
mod tests;
mod verdicts;
mod watch;

use std::io;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::platform::{self, Stat};
use crate::sandbox::{Root, Sandbox};
pub use dir::{CachedDir, DirRef};
pub use file::{FileRef, Opened};
pub use filter::{Content, Filter};
pub use filter_builder::FilterBuilder;
pub use index_queue::IndexJob;
pub use memo::Memo;
#[cfg(all(feature = "node", not(test)))]
pub use proof::now;
use roots::{CachedRoot, Key};
pub use saved::Persist;
pub use screen::{FilterUse, Screening};
pub use session::{Purpose, Session};
pub use verdicts::{Verdict, Verdicts};
#[cfg(not(feature = "node"))]
pub use {budget::Charge, gram_query::GramQuery, store::FilterStore};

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
    persist: Option<&'static Persist>,
    /// A stamp that a call has compared since this moment is not compared again.
    as_of: Option<u64>,
    /// Tests replace it, so that they need not wait for files to settle.
    pub clock: fn() -> SystemTime,
}

#[derive(Default, Serialize)]
pub struct Info {
    pub mode: Mode,
    pub files: usize,
    pub bytes: usize,
}

impl Cache {
    pub fn new(mode: Mode) -> Self {
        Self { mode, persist: None, as_of: None, clock: SystemTime::now }
    }

    /// The same, kept on disk for the workspace of `root`.
    pub fn persisted(self, persist: Option<&Persist>, root: &Root) -> Self {
        Self { persist: persist.filter(|_| self.mode != Mode::Off).and_then(|persist| persist.for_root(root)), ..self }
    }

    /// The same, for one of the searches of a tool call that began at `moment`.
    pub fn as_of(self, moment: Option<u64>) -> Self {
        Self { as_of: moment, ..self }
    }

    /// Writes what is not yet saved.
    pub fn save(self, sandbox: &Sandbox) -> io::Result<()> {
        match self.persist.zip(self.key(sandbox).and_then(|key| roots::find(&key))) {
            Some((persist, root)) => saved::save(&root, &sandbox.root.deny, persist),
            None => Err(io::Error::other("the cache is off here, or would lie in the root")),
        }
    }

    /// `None` if the call is to read everything. So is the first search of a root that is not saved, which may
    /// well be the only one.
    pub fn begin(self, sandbox: &Sandbox, purpose: Purpose) -> Option<Session> {
        let (root, is_new) = roots::touch(self.key(sandbox)?);
        (!is_new || self.persist.is_some() || matches!(purpose, Purpose::Index)).then(|| {
            let ticks = self.catch_up(sandbox, Some(&root));
            Session::new(self, root, sandbox, ticks, purpose)
        })
    }

    pub fn info(self, sandbox: &Sandbox) -> Info {
        let Some(key) = self.key(sandbox) else { return Info::default() };
        let root = roots::find(&key);
        let mode = if self.catch_up(sandbox, root.as_deref()).is_some() { Mode::Watch } else { Mode::Stat };
        let (files, bytes) = root.map(|root| root.measure(&sandbox.root.deny)).unwrap_or_default();
        Info { mode, files, bytes }
    }

    /// Whether the workspace may use a `Memo`. That needs no stamps, so it works on every file system.
    pub fn remembers(self) -> bool {
        self.mode != Mode::Off
    }

    /// Whether any later change to the file will change this stamp.
    pub fn is_settled(self, stamp: &Stat) -> bool {
        stamp.changed < self.settled_before()
    }

    /// `None` where the cache falls back to "off".
    fn key(self, sandbox: &Sandbox) -> Option<Key> {
        if self.mode == Mode::Off || *budget::BYTES == 0 {
            return None;
        }
        let stat = sandbox.stamp()?;
        Some(Key { inode: stat.inode, device: stat.device, user: platform::user(), path: sandbox.root.real.clone() })
    }

    /// Takes in the changes that watches have reported. `None` where the cache falls back to "stat".
    fn catch_up(self, sandbox: &Sandbox, root: Option<&CachedRoot>) -> Option<watch::CallTicks> {
        let watches = self.mode == Mode::Watch && root.is_none_or(CachedRoot::may_watch);
        watches.then(|| watch::catch_up(&sandbox.root.real)).flatten()
    }

    /// A stamp that is taken from now on can be kept if its change time lies before this.
    fn settled_before(self) -> i64 {
        let now = (self.clock)().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        i64::try_from(now.as_nanos()).unwrap_or(0) - SETTLING_NANOSECONDS
    }
}
