//! Runs the tasks of a search in parallel, and commits their results in order.

mod background;
mod order;
pub mod pool;
mod search;
mod task;

pub use background::Foreground;
pub use search::{Deliver, run_here, run_on_pool};
pub use task::{Output, Task};
