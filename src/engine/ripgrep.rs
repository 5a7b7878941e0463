//! Turns a command line of ripgrep's into a search.

use std::path::Path;
use std::sync::Arc;

use super::{Caller, Engine};
use crate::control::Control;
use crate::error::Result;
use crate::platform::Kind;
use crate::query::Query;
use crate::query::ripgrep::{self, Command, Input, Request, Resolved};
use crate::sandbox::{Root, Sandbox};
use crate::search::{Answer, Context, Prepared, Search, Status};

impl Engine {
    /// The engine's root is the one to confine the call to, or else its working directory.
    pub fn start_ripgrep(self: &Arc<Self>, request: Request, input: Input) -> Result<Arc<Search>> {
        self.start_with(Caller::Free, Arc::default(), move |engine, search, control| {
            let prepared = engine.prepare_ripgrep(&request, input, control)?;
            // Standard input must not be read again.
            engine.queue_after(search, &prepared, || {
                move |engine: &Self, control| engine.prepare_ripgrep(&request, Input::empty(), control)
            });
            Ok(prepared)
        })
    }

    fn prepare_ripgrep(&self, request: &Request, input: Input, control: Arc<Control>) -> Result<Prepared> {
        let ended = |stdout: String, stderr, code| {
            Ok(Prepared::Answered(Answer::printed(
                stdout.into_bytes(),
                Status { stderr, code, ignores_input: false },
                true,
            )))
        };
        let resolved = match self.root.open()? {
            Some(sandbox) => ripgrep::resolve(request, input, &sandbox, &control).map(|resolved| (resolved, sandbox)),
            None => Err(format!("{}: it cannot be opened", self.root.real.display())),
        };
        match resolved {
            Err(message) => ended(String::new(), format!("rg: {message}\n"), 2),
            Ok((Resolved::Printed(stdout, code), _)) => ended(stdout, String::new(), code),
            Ok((Resolved::Command(command), sandbox)) => {
                let sandbox = tree_of_first_path(&command, &sandbox).unwrap_or(sandbox);
                let query = Query::of_ripgrep(command.into(), &sandbox)?;
                Ok(Prepared::Search(Box::new(Context::new(query, sandbox, control, Arc::clone(&self.setup)))))
            }
        }
    }
}

/// A harness often names its project from somewhere else. That is then the tree to open, and to cache.
fn tree_of_first_path(command: &Command, sandbox: &Sandbox) -> Option<Sandbox> {
    let place = command.reach.locate(sandbox, Path::new(command.paths.first()?)).ok()?;
    (place.kind == Kind::Dir && sandbox.inside(&place.real).is_none()).then_some(())?;
    Arc::new(Root::new(place.real.to_str()?, &[]).ok()?).open().ok()?
}
