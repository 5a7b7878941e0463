//! What one `Workspace` or `Tools` holds: a root and its settings. It turns each request into a search.

mod background;
#[cfg(all(test, unix))]
mod tests;

use std::sync::Arc;

use serde::Deserialize;

use crate::cache::{Cache, Info, Mode};
use crate::control::Control;
use crate::error::{Code, Error, Result, catching};
use crate::git::Environment;
use crate::ignore::IgnoreSettings;
use crate::pool;
use crate::query::{Goal, Operation, Query, Request};
use crate::sandbox::Root;
use crate::search::{self, Answer, Context, Prepared, Search, Setup};
use background::Foreground;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub root: String,
    pub deny: Vec<String>,
    pub ignore_files: Vec<String>,
    pub ignore_rules: Vec<String>,
    pub git: bool,
    pub global_excludes: bool,
    pub environment: Environment,
    pub cache: Mode,
}

pub struct Engine {
    pub root: Arc<Root>,
    setup: Arc<Setup>,
}

impl Engine {
    pub fn new(settings: &Settings) -> Result<Self> {
        let root = Arc::new(Root::new(&settings.root, &settings.deny)?);
        let setup = Setup {
            ignore: IgnoreSettings::new(&settings.ignore_files, &settings.ignore_rules),
            git: settings.git,
            global_excludes: settings.global_excludes,
            environment: settings.environment.clone(),
            cache: Cache::new(settings.cache),
        };
        Ok(Self { root, setup: Arc::new(setup) })
    }

    pub fn cache_info(&self) -> Info {
        self.root.open().ok().flatten().map(|sandbox| self.setup.cache.info(&sandbox)).unwrap_or_default()
    }

    /// Searches on the calling thread.
    pub fn search(&self, request: &Request, control: Arc<Control>) -> Result<Answer> {
        let _foreground = Foreground::begin();
        let search = Search::new(Arc::clone(&control));
        catching(|| search.run_here(self.prepare(request, control)))
    }

    /// Searches on the pool, where the patterns are compiled too.
    pub fn start(self: &Arc<Self>, request: Request, control: Arc<Control>) -> Result<Arc<Search>> {
        if !pool::has_thread() {
            return Err(Error::new(Code::Internal, "The system refused to start a thread"));
        }
        let search = Search::new(Arc::clone(&control));
        let (engine, started) = (Arc::clone(self), Arc::clone(&search));
        pool::admit(move |admission| {
            let held = Box::new((admission, Foreground::begin()));
            started.run_on_pool(catching(|| engine.prepare(&request, control)), held);
        });
        Ok(search)
    }

    fn prepare(&self, request: &Request, control: Arc<Control>) -> Result<Prepared> {
        let Some(operation) = Operation::new(request, &control)?.filter(|_| !control.is_over()) else {
            return Ok(Prepared::Ended);
        };
        let Some(sandbox) = self.root.open()? else { return Ok(Prepared::Answered(Answer::unreadable_root())) };
        if request.goal == Goal::Check {
            return search::check_paths(&sandbox, &request.path).map(Prepared::Answered);
        }
        let query = Query::new(request, operation, &sandbox)?;
        Ok(Prepared::Search(Box::new(Context::new(query, sandbox, control, Arc::clone(&self.setup)))))
    }
}
