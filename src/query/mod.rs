//! Checks and compiles a request. A `Query` says which entries a call wants and how they are paged, and a `Grep` what to find in
//! each file. Every mistake in a call is found here, before any search starts.

mod globs;
mod grep;
mod request;
mod route;
mod selection;
#[cfg(test)]
mod tests;
mod types;

use crate::error::Result;
use crate::fuzzy::Resemblance;
use crate::limits;
use crate::sandbox::Sandbox;
pub use grep::{Grep, Reading, Report, Shape};
use request::Sort;
pub use request::{Goal, Request};
pub use selection::{Position, Selection};

pub struct Query {
    pub selection: Selection,
    /// Narrows the selection to the first file of each directory.
    pub first_files: bool,
    /// Narrows it to what ignore rules would leave out.
    pub only_ignored: bool,
    pub visibility: Visibility,
    pub format: Format,
    /// Absent if entries come in path order.
    pub ranking: Option<Ranking>,
    pub paging: Paging,
}

pub enum Ranking {
    NewestFirst,
    /// Paths that bear no resemblance are left out.
    MostAlikeFirst(Box<Resemblance>),
}

/// Which entries of the result the call wants, and in what portions.
#[derive(Clone, Copy)]
pub struct Paging {
    pub offset: usize,
    pub limit: usize,
    /// As one page after another, with no limit on their sum.
    pub streamed: bool,
    /// The limit otherwise.
    pub max_bytes: usize,
    pub max_passed_over: usize,
    /// Links that are passed over are listed with where they lead.
    pub link_targets: bool,
    /// The outcome gets `Hints`.
    pub hints: bool,
    /// If the ranked files are over the limit, or their paths this long together, all are sent in path order.
    pub map_above_chars: Option<usize>,
}

impl Default for Paging {
    fn default() -> Self {
        Self {
            offset: 0,
            limit: usize::MAX,
            streamed: false,
            max_bytes: limits::RESULT_BYTES,
            max_passed_over: limits::PASSED_OVER_LISTED,
            link_targets: false,
            hints: false,
            map_above_chars: None,
        }
    }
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// One to a line. A NUL, which no name can hold, stands for a line break in a name.
    #[default]
    Paths,
    /// Such as counts, or definitions.
    Json,
    /// Matches.
    Records,
    /// The course's lines of text.
    Lines,
    /// Matches whose text JavaScript does not need printed.
    BareRecords,
}

impl Query {
    pub fn new(request: &Request, sandbox: &Sandbox) -> Result<Self> {
        Ok(Self {
            selection: Selection::new(request, sandbox)?,
            first_files: request.first_files,
            only_ignored: request.only_ignored,
            visibility: Visibility {
                dotfiles: request.include_hidden,
                git_directory: request.include_git,
                ignored: request.include_ignored,
                links: request.follow_symlinks,
            },
            format: match request.goal {
                _ if request.verbatim => Format::Lines,
                Goal::Matches => Format::Records,
                Goal::Counts | Goal::Find => Format::Json,
                _ => Format::Paths,
            },
            ranking: match (request.goal, request.sort) {
                (Goal::Find, _) => Some(Ranking::MostAlikeFirst(
                    Resemblance::new(&request.patterns.concat(), !request.whole_names).into(),
                )),
                (_, Sort::Modified) => Some(Ranking::NewestFirst),
                (_, Sort::Path) => None,
            },
            paging: Paging {
                offset: request.offset,
                limit: request.limit.unwrap_or(usize::MAX),
                streamed: request.streamed,
                max_bytes: request.max_bytes.unwrap_or(usize::MAX).min(limits::RESULT_BYTES),
                max_passed_over: request.max_passed_over.unwrap_or(limits::PASSED_OVER_LISTED),
                link_targets: request.link_targets,
                hints: request.hints,
                map_above_chars: request.map_above_chars,
            },
        })
    }
}
