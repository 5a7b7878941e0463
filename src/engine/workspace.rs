//! The calls of `Workspace` and `Tools`.

use std::sync::Arc;

use super::Engine;
use super::call::{Call, Caller, start, start_simple};
use crate::cache::Purpose;
use crate::control::Control;
use crate::error::{Code, Error, Result};
use crate::grep::{OpenedGrep, Search};
use crate::index::Index;
use crate::list::List;
use crate::page::{Answer, Chunk, render};
use crate::platform::Kind;
use crate::query::{Format, Grep, Query, Request};
use crate::run::{Nothing, Page, Prepared};
use crate::walk::workspace::WorkspaceRules;
use crate::walk::{Tree, Walk};

impl Engine {
    /// The matches, the counts or the matching files.
    pub fn grep(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        Ok(start(caller, move |run| {
            let OpenedGrep { grep, rules, tree, control } = match self.open_for_grep(&request, &run.control)? {
                Ok(opened) => opened,
                Err(answer) => return Ok(Prepared::Answered(answer)),
            };
            let walk = Walk { visitor: Search { grep, rules: Arc::clone(&rules) }, rules, tree, control };
            self.queue_after(run, &walk, |page| page.outcome.files_searched);
            Ok(Prepared::Job(walk))
        })?)
    }

    /// The paths that match a glob, or that resemble a name.
    pub fn list(self, request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        Ok(start(caller, move |run| {
            let control = Arc::clone(&run.control);
            if control.is_over() {
                return Ok(Prepared::Answered(Answer::timed_out()));
            }
            Ok(match self.open(&request, Purpose::List)? {
                Some((rules, tree)) => Prepared::Job(Walk { visitor: List::new(&rules), rules, tree, control }),
                None => Prepared::Answered(Answer::unreadable_root()),
            })
        })?)
    }

    /// Gives a filter to each file that a grep with this request would search.
    pub fn warm(self, request: Request) -> Result<Arc<dyn Call>> {
        Ok(start(Caller::PATIENT, move |run| {
            Ok(match self.open(&request, Purpose::Index)?.filter(|(_, tree)| tree.cache.is_some()) {
                Some((rules, tree)) => {
                    Prepared::Job(Walk { visitor: Index::Now, rules, tree, control: Arc::clone(&run.control) })
                }
                None => Prepared::Answered(Nothing),
            })
        })?)
    }

    /// Writes the cache to disk.
    pub fn save(self) -> Result<Arc<dyn Call>> {
        start_simple(Caller::PATIENT, move |_| {
            let unsaved = |error: std::io::Error| Error::new(Code::InvalidArgument, error.to_string()).about("persist");
            self.root.open()?.map(|sandbox| self.setup.cache.save(&sandbox)).transpose().map_err(unsaved)?;
            Ok(Answer::default())
        })
    }

    /// Fails as a grep would fail for its patterns.
    pub fn check_pattern(request: Request, caller: Caller) -> Result<Arc<dyn Call>> {
        start_simple(caller, move |control| Grep::new(&request, control).map(|_| Answer::default()))
    }

    /// Checks paths as a search would, and lists each as results spell it.
    pub fn check_paths(self, paths: Vec<String>, caller: Caller) -> Result<Arc<dyn Call>> {
        start_simple(caller, move |_| {
            let Some(sandbox) = self.root.open()? else { return Ok(Answer::unreadable_root()) };
            let mut chunk = Chunk::default();
            for path in paths {
                let names = sandbox.check_path(&path)?;
                let is_directory =
                    !names.is_empty() && sandbox.find(&names).is_ok_and(|target| target.kind == Kind::Dir);
                render::path(&mut chunk, Format::Paths, [b"", names.join("/").as_bytes()], is_directory);
            }
            Ok(Answer::of(chunk, Format::Paths))
        })
    }

    /// Compiles the request's patterns, and opens the root for them. The inner error is the answer, if there is nothing to search.
    pub(super) fn open_for_grep(
        &self,
        request: &Request,
        control: &Arc<Control>,
    ) -> Result<Result<OpenedGrep, Answer>> {
        let Some(grep) = Grep::new(request, control)?.filter(|_| !control.is_over()).map(Arc::new) else {
            return Ok(Err(Answer::timed_out()));
        };
        let opened = self.open(request, grep.purpose())?.ok_or_else(Answer::unreadable_root);
        Ok(opened.map(|(rules, tree)| OpenedGrep { grep, rules, tree, control: Arc::clone(control) }))
    }

    /// Opens the root, and checks the request's paths and globs there. `None` if the root cannot be read.
    fn open(&self, request: &Request, purpose: Purpose) -> Result<Option<(Arc<WorkspaceRules>, Arc<Tree>)>> {
        let Some(sandbox) = self.root.open()? else { return Ok(None) };
        let opens_files = !matches!(purpose, Purpose::List);
        let rules = WorkspaceRules::new(Query::new(request, &sandbox)?, Arc::clone(&self.setup), opens_files);
        Ok(Some((Arc::new(rules), Arc::new(Tree::new(sandbox, self.setup.cache.as_of(request.as_of), purpose)))))
    }
}
