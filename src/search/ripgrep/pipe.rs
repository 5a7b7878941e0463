//! Searches one long file, or standard input, on a thread of its own.
//!
//! ripgrep's searcher cannot pause, so that thread is what waits for a slow reader. A task takes its output piece by
//! piece, as the order of the search allows. Dropping the task makes the thread's next write fail, which ends it.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use super::searcher::{Searcher, Subject};
use super::{Note, Step, complain, note};
use crate::platform;
use crate::query::ripgrep::Command;
use crate::search::context::Context;
use crate::search::output::Output;

const PIECE_BYTES: usize = 128 << 10;
const PIECES_AHEAD: usize = 2;
/// How long a pool thread waits for a piece before it turns to other work.
const PATIENCE: Duration = Duration::from_millis(2);

pub struct Pipe {
    messages: Receiver<Message>,
    path: Vec<u8>,
}

enum Message {
    Separator,
    Bytes(Vec<u8>),
    Ending(Note),
}

pub fn start(
    source: Box<dyn Read + Send>,
    subject: Subject,
    command: &Arc<Command>,
    context: &Context,
    output: &mut Output,
) {
    let (sender, messages) = sync_channel(PIECES_AHEAD);
    let (command, control, path) = (Arc::clone(command), Arc::clone(&context.control), subject.path.clone());
    let work = move || {
        let mut pieces = Pieces { sender, bytes: Vec::new(), has_begun: false };
        let result = Searcher::new(&command).search(source, &subject, &mut pieces, &command, &control);
        let ending = Note::ending(result, &subject);
        pieces.has_begun |= !ending.opens_with_lines(&pieces.bytes, &subject);
        _ = pieces.flush().and_then(|()| pieces.send(Message::Ending(ending)));
    };
    match platform::start_thread("globgrep-file", work) {
        Ok(()) => output.push(Step::Pipe(Pipe { messages, path }).into_task()),
        Err(error) => complain(&path, error, output),
    }
}

impl Pipe {
    pub fn resume(self, output: &mut Output) {
        match self.messages.recv_timeout(PATIENCE) {
            Ok(Message::Separator) => note(Note::Separator, output),
            Ok(Message::Bytes(bytes)) => output.chunk().print(|out| out.extend(bytes)),
            Ok(Message::Ending(ending)) => return note(ending, output),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return complain(&self.path, "Internal error in globgrep", output),
        }
        output.push(Step::Pipe(self).into_task());
    }
}

struct Pieces {
    sender: SyncSender<Message>,
    bytes: Vec<u8>,
    /// The place for a separator has passed.
    has_begun: bool,
}

impl Pieces {
    fn send(&self, message: Message) -> io::Result<()> {
        self.sender.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl Write for Pieces {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let taken = bytes.len().min(PIECE_BYTES);
        self.bytes.extend_from_slice(&bytes[..taken]);
        if self.bytes.len() >= PIECE_BYTES {
            self.flush()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_begun, true) {
            self.send(Message::Separator)?;
        }
        let bytes = std::mem::take(&mut self.bytes);
        if bytes.is_empty() { Ok(()) } else { self.send(Message::Bytes(bytes)) }
    }
}
