//! What one `Workspace` or `Tools` holds: a root and its settings. It turns each request into a search.

mod background;
#[cfg(all(test, unix))]
mod tests;

use std::sync::Arc;

use serde::Deserialize;

use crate::cache::{Cache, Info, Mode};
use crate::control::Control;
use crate::error::{Code, Error, Result, catching};
use crate::ignore::IgnoreSettings;
use crate::pool;
use crate::query::{Goal, Operation, Query, Request};
use crate::sandbox::Root;
use crate::search::{self, Answer, Context, Deliver};
use background::Foreground;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    pub root: String,
    pub deny: Vec<String>,
    pub ignore_files: Vec<String>,
    pub ignore_rules: Vec<String>,
    pub cache: Mode,
}

pub struct Engine {
    pub root: Arc<Root>,
    ignore: Arc<IgnoreSettings>,
    cache: Cache,
}

/// A call whose arguments have been checked.
enum Prepared {
    Search(Box<Context>),
    /// There is nothing to walk.
    Answered(Answer),
}

impl Engine {
    pub fn new(settings: &Settings) -> Result<Self> {
        let root = Arc::new(Root::new(&settings.root, &settings.deny)?);
        let ignore = Arc::new(IgnoreSettings::new(&settings.ignore_files, &settings.ignore_rules));
        Ok(Self { root, ignore, cache: Cache::new(settings.cache) })
    }

    pub fn cache_info(&self) -> Info {
        self.root.open().ok().flatten().map(|sandbox| self.cache.info(&sandbox)).unwrap_or_default()
    }

    /// Searches on the calling thread.
    pub fn search(&self, request: &Request, control: Arc<Control>) -> Result<Answer> {
        let _foreground = Foreground::begin();
        catching(|| match self.prepare(request, control)? {
            Prepared::Search(context) => search::run_here(*context),
            Prepared::Answered(answer) => Ok(answer),
        })
    }

    /// Searches on the pool, where the patterns are compiled too.
    pub fn start(self: &Arc<Self>, request: Request, control: Arc<Control>, deliver: Deliver) {
        if !pool::has_thread() {
            return deliver(Err(Error::new(Code::Internal, "The system refused to start a thread")));
        }
        let engine = Arc::clone(self);
        pool::admit(Arc::clone(&control), move |admission| {
            let foreground = Foreground::begin();
            let deliver: Deliver = Box::new(move |answer| {
                drop((admission, foreground));
                deliver(answer);
            });
            match catching(|| engine.prepare(&request, control)) {
                Ok(Prepared::Search(context)) => search::run_on_pool(*context, deliver),
                Ok(Prepared::Answered(answer)) => deliver(Ok(answer)),
                Err(error) => deliver(Err(error)),
            }
        });
    }

    fn prepare(&self, request: &Request, control: Arc<Control>) -> Result<Prepared> {
        let operation = Operation::new(request)?;
        let Some(sandbox) = self.root.open()? else { return Ok(Prepared::Answered(Answer::unreadable_root())) };
        if request.goal == Goal::Check {
            return search::check_paths(&sandbox, &request.path).map(Prepared::Answered);
        }
        let query = Query::new(request, operation, &sandbox)?;
        Ok(Prepared::Search(Box::new(Context::new(query, sandbox, control, Arc::clone(&self.ignore), self.cache))))
    }
}
