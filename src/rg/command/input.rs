//! Standard input, which JavaScript supplies piece by piece. A piece is asked for only when the search waits for one, so a
//! command that reads no input takes none.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use crate::limits;

/// Gets true when the search wants another piece, and false if it never will.
type Ask = Box<dyn FnOnce(bool) + Send>;

#[derive(Clone, Default)]
pub struct Input(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    has_ended: bool,
    ask: Option<Ask>,
}

impl Input {
    /// One that holds nothing.
    pub fn empty() -> Self {
        let input = Self::default();
        input.end();
        input
    }

    pub fn supply(&self, bytes: &[u8], ask: Ask) {
        let (mut state, changed) = (self.0.0.lock(), &self.0.1);
        state.bytes.extend(bytes);
        if state.has_ended {
            ask(false);
        } else {
            state.ask = Some(ask);
        }
        changed.notify_all();
    }

    pub fn end(&self) {
        let (mut state, changed) = (self.0.0.lock(), &self.0.1);
        state.has_ended = true;
        if let Some(ask) = state.ask.take() {
            ask(false);
        }
        changed.notify_all();
    }

    pub(super) fn read_patterns(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.clone().take(limits::IGNORE_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > limits::IGNORE_FILE_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (mut state, changed) = (self.0.0.lock(), &self.0.1);
        while state.bytes.is_empty() && !state.has_ended {
            if let Some(ask) = state.ask.take() {
                ask(true);
            }
            changed.wait(&mut state);
        }
        state.bytes.read(buffer)
    }
}
