//! Searches one long file, or standard input, on a thread of its own.
//!
//! ripgrep's searcher cannot pause, so that thread is what waits for a slow reader. A task takes its output piece by
//! piece, as the order of the search allows. Dropping the task makes the thread's next write fail, which ends it.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use super::command::Command;
use super::printed::{Notice, Printed};
use super::searcher::{Searcher, Subject};
use crate::control::Control;
use crate::platform;
use crate::run::Sink;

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
    Ending(Notice),
}

pub fn start(
    source: Box<dyn Read + Send>,
    subject: Subject,
    command: &Arc<Command>,
    control: &Arc<Control>,
    output: &mut dyn Sink<Pipe, Printed>,
) {
    let (sender, messages) = sync_channel(PIECES_AHEAD);
    let (command, control, path) = (Arc::clone(command), Arc::clone(control), subject.path.clone());
    let work = move || {
        let mut pieces = Pieces { sender, bytes: Vec::new(), has_begun: false };
        let result = Searcher::new(&command).search(source, &subject, &mut pieces, &command, &control);
        let ending = Notice::ending(result, &subject);
        pieces.has_begun |= !ending.opens_with_lines(&pieces.bytes, &subject);
        _ = pieces.flush().and_then(|()| pieces.send(Message::Ending(ending)));
    };
    match platform::start_thread("globgrep-file", work) {
        Ok(()) => output.defer(Pipe { messages, path }),
        Err(error) => output.part().note(Notice::error(&path, error)),
    }
}

impl Pipe {
    pub fn resume(self, output: &mut dyn Sink<Self, Printed>) {
        match self.messages.recv_timeout(PATIENCE) {
            Ok(Message::Separator) => output.part().note(Notice::Separator),
            Ok(Message::Bytes(bytes)) => output.part().print(bytes),
            Ok(Message::Ending(ending)) => return output.part().note(ending),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return output.part().note(Notice::error(&self.path, "Internal error in globgrep"));
            }
        }
        output.defer(self);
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
