//! Runs a query. Its work is a list of tasks in result order, which threads take from the front:
//!
//! - `walk` lists a directory, and leaves a task for each subdirectory and for each few files that it selects.
//! - `scan` searches those files, or `index` gives them filters.
//! - `render` writes what they find into chunks.
//! - `order` keeps tasks and chunks in place, and `page` takes the chunks from its front.
//!
//! `ripgrep` has the tasks that take the place of the first three when a call follows ripgrep's rules.
//!
//! `run` shares that list between threads, and hands each `Answer` to its reader.

mod answer;
mod chunk;
mod context;
mod index;
mod listed;
mod order;
mod output;
mod page;
mod print;
mod record;
mod render;
mod ripgrep;
mod run;
mod scan;
mod sort;
mod task;
#[cfg(test)]
mod testing;
mod walk;
mod window;

use crate::error::Result;
use crate::platform::Kind;
use crate::query::Format;
use crate::sandbox::Sandbox;
#[cfg(all(feature = "node", not(test)))]
pub use answer::Reader;
pub use answer::{Answer, Status};
pub use context::{Context, Setup};
pub use index::build_filter;
pub use run::{Prepared, Search};

/// Checks paths as a search would, and lists each as results spell it.
pub fn check_paths(sandbox: &Sandbox, paths: &[String]) -> Result<Answer> {
    let mut chunk = chunk::Chunk::default();
    for path in paths {
        let names = sandbox.check_path(path)?;
        let is_directory = !names.is_empty() && sandbox.find(&names).is_ok_and(|target| target.kind == Kind::Dir);
        render::path(&mut chunk, Format::Paths, [b"", names.join("/").as_bytes()], is_directory);
    }
    let mut page = page::Page::default();
    page.commit(chunk, |_| {});
    Ok(page.finish(false))
}
