//! What one `Workspace` or `Tools` holds: a root and its settings.

use std::sync::Arc;

use serde::Deserialize;

use crate::cache::{Cache, Info, Mode};
use crate::control::Control;
use crate::error::{Code, Error, Reason, Result, catching};
use crate::ignore::{Deny, Sources};
use crate::page::{Answer, Page};
use crate::query::{Query, Request};
use crate::sandbox::Root;
use crate::schedule::{self, Deliver, pool};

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
    pub ignore: Sources,
    pub cache: Cache,
}

impl Engine {
    pub fn new(settings: &Settings) -> Result<Arc<Self>> {
        let root = Arc::new(Root::new(&settings.root, Deny::new(&settings.deny))?);
        let ignore = Sources::new(&settings.ignore_files, &settings.ignore_rules);
        Ok(Arc::new(Self { root, ignore, cache: Cache::new(settings.cache) }))
    }

    pub fn cache_info(&self) -> Info {
        self.root.open().ok().flatten().map(|sandbox| self.cache.info(&sandbox)).unwrap_or_default()
    }

    /// Searches on the calling thread.
    pub fn search(self: &Arc<Self>, request: Request, control: Arc<Control>) -> Result<Answer> {
        catching(|| {
            Query::new(Arc::clone(self), request, control)?.map_or_else(|| Ok(unreadable_root()), schedule::run_here)
        })
    }

    /// Searches on the pool, where the patterns are compiled too.
    pub fn start(self: &Arc<Self>, request: Request, control: Arc<Control>, deliver: Deliver) {
        if !pool::has_thread() {
            return deliver(Err(Error::new(Code::Internal, "The system refused to start a thread")));
        }
        let engine = Arc::clone(self);
        pool::admit(Arc::clone(&control), move |admission| {
            let deliver: Deliver = Box::new(move |answer| {
                drop(admission);
                deliver(answer);
            });
            match catching(|| Query::new(engine, request, control)) {
                Ok(Some(query)) => schedule::run_on_pool(query, deliver),
                Ok(None) => deliver(Ok(unreadable_root())),
                Err(error) => deliver(Err(error)),
            }
        });
    }
}

fn unreadable_root() -> Answer {
    let mut page = Page::default();
    page.skip(".".to_owned(), Reason::Unreadable);
    page.finish(false)
}
