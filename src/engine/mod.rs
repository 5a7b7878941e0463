//! What one `Workspace` or `Tools` holds: a root and its settings. Each method starts a call on the pool.
//!
//! `workspace` has the methods that follow our own rules, `outline` and `rank` those of their names, and `ripgrep` the one that follows ripgrep's.
//! `call` is what they return. `background` makes filters for the cache while no call is under way.

mod background;
mod call;
mod outline;
mod rank;
mod ripgrep;
#[cfg(test)]
pub mod testing;
#[cfg(all(test, unix))]
mod tests;
mod workspace;

use std::sync::Arc;

use serde::Deserialize;

use crate::cache::{Cache, Info, Mode, Persist};
use crate::error::{Code, Error, Result, catching};
use crate::git::Environment;
use crate::ignore::IgnoreSettings;
use crate::platform;
use crate::sandbox::Root;
use crate::walk::Setup;
#[cfg(any(test, feature = "node"))]
pub use call::{Call, Caller, Reply, wait_for_page};

/// Fewer brackets than this in a `deny` rule cannot nest deeply enough to matter to any stack.
const FEW_BRACKETS: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// There is at least one.
    pub roots: Vec<String>,
    pub deny: Vec<String>,
    pub ignore_files: Vec<String>,
    pub ignore_rules: Vec<String>,
    pub git: bool,
    pub global_excludes: bool,
    pub environment: Environment,
    pub cache: Mode,
    pub persist: Option<Persist>,
}

#[derive(Clone)]
pub struct Engine {
    pub root: Arc<Root>,
    setup: Arc<Setup>,
}

impl Engine {
    pub fn new(settings: &Settings) -> Result<Self> {
        let root = Arc::new(read_root(settings)?);
        let setup = Setup {
            ignore: IgnoreSettings::new(&settings.ignore_files, &settings.ignore_rules),
            git: settings.git,
            global_excludes: settings.global_excludes,
            environment: settings.environment.clone(),
            cache: Cache::new(settings.cache).persisted(settings.persist.as_ref(), &root),
        };
        Ok(Self { root, setup: Arc::new(setup) })
    }

    pub fn cache_info(&self) -> Info {
        self.root.open().ok().flatten().map(|sandbox| self.setup.cache.info(&sandbox)).unwrap_or_default()
    }
}

/// Braces are expanded by recursion, and the host's thread may have little stack left.
fn read_root(settings: &Settings) -> Result<Root> {
    if settings.deny.iter().all(|rule| rule.matches(['{', '(']).count() < FEW_BRACKETS) {
        return Root::of_several(&settings.roots, &settings.deny);
    }
    let (paths, deny, (sender, root)) = (settings.roots.clone(), settings.deny.clone(), std::sync::mpsc::channel());
    _ = platform::start_thread("globgrep", move || _ = sender.send(catching(|| Root::of_several(&paths, &deny))));
    root.recv().map_err(|_| no_thread())?
}

fn no_thread() -> Error {
    Error::new(Code::Internal, "The system refused to start a thread")
}
