//! What one `Workspace` or `Tools` holds: a root and its settings. It turns each request into a search.

mod background;
mod ripgrep;
#[cfg(all(test, unix))]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use crate::cache::{Cache, Info, Mode, Persist};
use crate::control::Control;
use crate::error::{Code, Error, Result, catching};
use crate::git::Environment;
use crate::ignore::IgnoreSettings;
use crate::query::{Goal, Operation, Query, Request};
use crate::sandbox::Root;
use crate::search::{self, Answer, Context, Prepared, Search, Setup};
use crate::{platform, pool};
use background::Foreground;

/// Reading fewer files than this takes a few milliseconds, and waiting for a second search loses nothing.
const LARGE_ROOT_FILES: usize = 1000;
/// Fewer brackets than this in a `deny` rule cannot nest deeply enough to matter to any stack.
const FEW_BRACKETS: usize = 16;
/// What is not queued by then is left to the searches that read it.
const QUEUEING_MS: f64 = 5000.0;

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
    pub persist: Option<Persist>,
}

#[derive(Clone, Copy)]
enum Caller {
    Free,
    /// Its call needs no admission, since the calls ahead of it may be waiting for this very thread.
    Blocked,
}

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
            cache: Cache::new(settings.cache).persisted(settings.persist.as_ref(), &root.real),
        };
        Ok(Self { root, setup: Arc::new(setup) })
    }

    pub fn cache_info(&self) -> Info {
        self.root.open().ok().flatten().map(|sandbox| self.setup.cache.info(&sandbox)).unwrap_or_default()
    }

    /// Blocks the calling thread, and leaves the work to the pool. The host's thread may have little stack left, and a read
    /// or a compilation there could not be given up at the deadline.
    pub fn search(self: &Arc<Self>, request: Request, control: Arc<Control>) -> Result<Answer> {
        let prepare = move |engine: &Arc<Self>, search: &Search, control| engine.prepare_for(search, &request, control);
        self.start_with(Caller::Blocked, control, prepare)?.wait_for_page()
    }

    /// Searches on the pool, where the patterns are compiled too.
    pub fn start(self: &Arc<Self>, request: Request, control: Arc<Control>) -> Result<Arc<Search>> {
        self.start_with(Caller::Free, control, move |engine, search, control| {
            engine.prepare_for(search, &request, control)
        })
    }

    fn start_with(
        self: &Arc<Self>,
        caller: Caller,
        control: Arc<Control>,
        prepare: impl FnOnce(&Arc<Self>, &Search, Arc<Control>) -> Result<Prepared> + Send + 'static,
    ) -> Result<Arc<Search>> {
        if !pool::has_thread() {
            return Err(no_thread());
        }
        let search = Search::new(Arc::clone(&control));
        let (engine, started) = (Arc::clone(self), Arc::clone(&search));
        let run = move |admission| {
            let held = Box::new((admission, Foreground::begin()));
            let prepared = catching(|| prepare(&engine, &started, control));
            started.run_on_pool(prepared, held);
        };
        match caller {
            Caller::Free => pool::admit(move |admission| run(Some(admission))),
            Caller::Blocked => pool::spawn(Duration::ZERO, move || run(None)),
        }
        Ok(search)
    }

    /// The first search of a root leaves the cache alone, so that it costs no more than it would without one. If the root
    /// turns out to be large, the files are queued for filters straight afterwards, in time for the calls that follow.
    fn prepare_for(self: &Arc<Self>, search: &Search, request: &Request, control: Arc<Control>) -> Result<Prepared> {
        let prepared = self.prepare(request, control)?;
        self.queue_after(search, &prepared, || {
            let request = request.clone();
            move |engine: &Self, control| engine.prepare(&request, control)
        });
        Ok(prepared)
    }

    /// `again` gives a way to prepare the same search once more.
    fn queue_after<Again>(self: &Arc<Self>, search: &Search, prepared: &Prepared, again: impl FnOnce() -> Again)
    where
        Again: FnOnce(&Self, Arc<Control>) -> Result<Prepared> + Send + 'static,
    {
        if self.setup.cache.remembers() && matches!(prepared, Prepared::Search(context) if context.cache.is_none()) {
            let (engine, again) = (Arc::clone(self), again());
            search.on_finish(move |files| {
                if files >= LARGE_ROOT_FILES {
                    pool::admit(move |admission| engine.queue_files(again, Box::new((admission, Foreground::begin()))));
                }
            });
        }
    }

    fn queue_files(&self, prepare: impl FnOnce(&Self, Arc<Control>) -> Result<Prepared>, held: Box<dyn Send>) {
        let control = Arc::new(Control::new(QUEUEING_MS));
        if let Ok(Prepared::Search(mut context)) = catching(|| prepare(self, Arc::clone(&control)))
            && let Some(session) = &mut context.cache
        {
            session.only_queue();
            Search::new(control).run_on_pool(Ok(Prepared::Search(context)), held);
        }
    }

    fn prepare(&self, request: &Request, control: Arc<Control>) -> Result<Prepared> {
        let Some(operation) = Operation::new(request, &control)?.filter(|_| !control.is_over()) else {
            return Ok(Prepared::Ended);
        };
        let Some(sandbox) = self.root.open()? else { return Ok(Prepared::Answered(Answer::unreadable_root())) };
        if request.goal == Goal::Save {
            let unsaved = |error: std::io::Error| Error::new(Code::InvalidArgument, error.to_string()).about("persist");
            self.setup.cache.save(&sandbox).map_err(unsaved)?;
            return Ok(Prepared::Answered(Answer { is_last: true, ..Answer::default() }));
        }
        if request.goal == Goal::Check {
            return search::check_paths(&sandbox, &request.path).map(Prepared::Answered);
        }
        let query = Query::new(request, operation, &sandbox)?;
        Ok(Prepared::Search(Box::new(Context::new(query, sandbox, control, Arc::clone(&self.setup)))))
    }
}

/// Braces are expanded by recursion, and the host's thread may have little stack left.
fn read_root(settings: &Settings) -> Result<Root> {
    if settings.deny.iter().all(|rule| rule.matches(['{', '(']).count() < FEW_BRACKETS) {
        return Root::new(&settings.root, &settings.deny);
    }
    let (path, deny, (sender, root)) = (settings.root.clone(), settings.deny.clone(), std::sync::mpsc::channel());
    _ = platform::start_thread("globgrep", move || _ = sender.send(catching(|| Root::new(&path, &deny))));
    root.recv().map_err(|_| no_thread())?
}

fn no_thread() -> Error {
    Error::new(Code::Internal, "The system refused to start a thread")
}
