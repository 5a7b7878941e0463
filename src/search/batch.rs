//! Opens a task's files a few at a time, and has them closed together once they are read.
//!
//! Most of a scan is the kernel's, and it is faster when it does the same thing several times in a row.

use std::collections::VecDeque;
use std::fs::File;
use std::time::{Duration, Instant};

use super::context::Context;
use super::listed::Selected;
use crate::cache::{Opened, Screening};
use crate::error::Halt;
use crate::platform::handles;
use crate::sandbox::Opener;

const FILES_AHEAD: usize = 3;
/// An open that takes longer has waited for a disk or a network. More would gain nothing, and a pause would waste them.
const QUICK_OPEN: Duration = Duration::from_micros(50);

/// It ends with its task, and leaves no file open.
pub struct Batch<'a> {
    context: &'a Context,
    ahead: VecDeque<Opened>,
    spent: Vec<File>,
    /// It has left files with the search's `Closer`.
    has_left_files: bool,
}

impl<'a> Batch<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, ahead: VecDeque::new(), spent: Vec::new(), has_left_files: false }
    }

    /// As `Selected::open`. The next calls must be for `following`, in order.
    #[inline]
    pub fn open(&mut self, file: &Selected, following: &[Selected], opener: &mut Opener) -> Result<Opened, Halt> {
        if let Some(opened) = self.ahead.pop_front() {
            return Ok(opened);
        }
        if !self.spent.is_empty() {
            self.context.closer.close_soon(&mut self.spent);
            self.has_left_files = true;
        }
        // What is held here may be just what the open lacks, so only a second try waits for a handle.
        opener.without_waiting(|opener| self.open_several(file, following, opener)).or_else(|_| {
            self.context.closer.close_now(&mut self.spent);
            file.open(self.context, opener)
        })
    }

    /// Takes a file that has been read.
    #[inline]
    pub fn close(&mut self, file: File) {
        self.spent.push(file);
    }

    /// One of `following` that fails is left for its turn.
    #[inline(always)]
    fn open_several(&mut self, first: &Selected, following: &[Selected], opener: &mut Opener) -> Result<Opened, Halt> {
        // With a warm cache most files need only a stat, beside which the clock is dear.
        let started = (first.screening == Screening::MayMatch).then(Instant::now);
        let own = first.open(self.context, opener)?;
        if leaves_room(&own) && started.is_some_and(|started| started.elapsed() < QUICK_OPEN) {
            for file in following.iter().take(FILES_AHEAD) {
                let Ok(next) = file.open(self.context, opener) else { break };
                self.ahead.push_back(next);
                if !self.ahead.back().is_some_and(leaves_room) {
                    break;
                }
            }
        }
        Ok(own)
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        if self.has_left_files || !self.spent.is_empty() {
            self.context.closer.close_now(&mut self.spent);
        }
    }
}

fn leaves_room(opened: &Opened) -> bool {
    matches!(opened, Opened::File(handle, _) if handles::has_room_after(handle))
}
