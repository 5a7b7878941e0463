//! Resolves a request into a query: what was asked, checked and compiled. Every mistake in a call is found here,
//! before any search starts, and no later module reads the request.

mod globs;
mod operation;
mod request;
mod route;
mod selection;
#[cfg(test)]
mod tests;
mod types;

use crate::error::Result;
use crate::sandbox::Sandbox;
pub use operation::{Grep, Operation, Reading, Report, Shape};
pub use request::{Goal, Request, Sort};
pub use selection::{Position, Selection};

pub struct Query {
    pub selection: Selection,
    pub visibility: Visibility,
    pub operation: Operation,
    pub format: Format,
    pub sort: Sort,
    pub offset: usize,
    pub limit: usize,
}

/// Which of the entries that are normally left out the call sees.
#[derive(Clone, Copy)]
pub struct Visibility {
    pub dotfiles: bool,
    pub git_directory: bool,
    pub ignored: bool,
    pub links: bool,
}

/// How entries are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For JavaScript to turn into objects.
    Data,
    /// The course's lines of text.
    Lines,
}

impl Query {
    pub fn new(request: &Request, operation: Operation, sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            selection: Selection::new(request, sandbox)?,
            visibility: Visibility {
                dotfiles: request.include_hidden,
                git_directory: request.include_git,
                ignored: request.include_ignored,
                links: request.follow_symlinks,
            },
            operation,
            format: if request.course { Format::Lines } else { Format::Data },
            sort: request.sort,
            offset: request.offset,
            limit: request.limit.unwrap_or(usize::MAX),
        })
    }
}
