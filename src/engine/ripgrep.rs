//! Turns a command line of ripgrep's into a call.

use std::path::Path;
use std::sync::Arc;

use super::Engine;
use super::call::{Call, Caller, start};
use crate::error::Result;
use crate::platform::Kind;
use crate::rg::command::{self, Command, Input, Request, Resolved};
use crate::rg::{OutputPage, RipgrepRules, Search};
use crate::run::Prepared;
use crate::sandbox::{Root, Sandbox};
use crate::walk::{Tree, Walk};

impl Engine {
    /// The engine's root is the one to confine the call to, or else its working directory.
    pub fn ripgrep(self, request: Request, input: Input) -> Result<Arc<dyn Call>> {
        Ok(start(Caller::PATIENT, move |run| {
            let control = Arc::clone(&run.control);
            let resolved = match self.root.open()? {
                Some(sandbox) => {
                    command::resolve(&request, input, &sandbox, &control).map(|resolved| (resolved, sandbox))
                }
                None => Err(format!("{}: it cannot be opened", self.root.real.display())),
            };
            let (command, sandbox) = match resolved {
                Err(message) => return Ok(Prepared::Answered(OutputPage::failure(&message))),
                Ok((Resolved::Printed(stdout, code), _)) => {
                    return Ok(Prepared::Answered(OutputPage {
                        stdout: stdout.into_bytes(),
                        code: Some(code),
                        ..OutputPage::default()
                    }));
                }
                Ok((Resolved::Command(command), sandbox)) => (Arc::<Command>::from(command), sandbox),
            };
            let sandbox = tree_of_first_path(&command, &sandbox).unwrap_or(sandbox);
            let walk = Walk {
                rules: Arc::new(RipgrepRules::new(&command, &self.setup)),
                visitor: Search::new(&command, &control),
                tree: Arc::new(Tree::new(sandbox, self.setup.cache, command.purpose())),
                control,
            };
            self.queue_after(run, &walk, |output| output.files_searched);
            Ok(Prepared::Job(walk))
        })?)
    }
}

/// A harness often names its project from somewhere else. That is then the tree to open, and to cache.
fn tree_of_first_path(command: &Command, sandbox: &Sandbox) -> Option<Sandbox> {
    let place = command.resolver.locate(sandbox, Path::new(command.paths.first()?)).ok()?;
    (place.kind == Kind::Dir && sandbox.inside(&place.real).is_none()).then_some(())?;
    Arc::new(Root::new(place.real.to_str()?, &[]).ok()?).open().ok()?
}
