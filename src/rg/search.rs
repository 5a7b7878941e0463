//! The visitor of a command. It opens each selected file, and has it searched unless the cache or a quick look shows that it
//! holds no match.

use std::io::{self, Read, Seek};
use std::sync::Arc;

use regex_automata::util::pool::Pool;

use super::command::Command;
use super::pipe::{self, Pipe};
use super::printed::{Notice, Printed};
use super::rules::skipped;
use super::searcher::{Searcher, Subject, print_path};
use super::transcript::Transcript;
use crate::cache::Opened;
use crate::control::Control;
use crate::error::Halt;
use crate::platform::OpenFile;
use crate::run::Sink;
use crate::walk::{ListedDir, Selected, Visitor, Worker};

/// A smaller file is read in one call.
const SMALL_BYTES: usize = 256 << 10;
/// A larger file, or more output, would hold a pool thread or memory for too long. It goes through a `Pipe`.
const LONG_FILE_BYTES: u64 = 32 << 20;
const LONG_OUTPUT_BYTES: usize = 4 << 20;
const INPUT_NAME: &[u8] = b"<stdin>";

/// A searcher, and a buffer for small files.
type Tools = (Searcher, Vec<u8>);

pub struct Search {
    command: Arc<Command>,
    control: Arc<Control>,
    /// It gives a thread the same ones again, and a regex is fastest on the thread that first used it.
    tools: Pool<Tools, Box<dyn Fn() -> Tools + Send + Sync>>,
}

impl Visitor for Search {
    type Task = Pipe;
    type Part = Printed;
    type Collector = Transcript;

    fn collector(&self) -> Transcript {
        Transcript::new(&self.command)
    }

    fn opens_files(&self) -> bool {
        self.command.patterns.is_some()
    }

    #[inline]
    fn rule_out(&self, dir: &ListedDir, index: usize, is_binary: bool, printed: &mut Printed) {
        let flags = &self.command.flags;
        let cached = dir.cached.as_ref().filter(|_| flags.has_stats() || flags.max_filesize.is_some());
        let size = cached.map_or(0, |cached| cached.file_size(&dir.listing, index));
        if flags.max_filesize.is_none_or(|most| size <= most) {
            printed.rule_out(is_binary, size);
        }
    }

    #[inline]
    fn visit(&self, file: Selected, worker: &mut Worker, output: &mut dyn Sink<Pipe, Printed>) {
        if self.opens_files() {
            self.open(&file, worker, output);
        } else if !self.is_too_large(&file, worker) {
            print_path([&file.dir.path, file.name()], &self.command, output.part());
        }
    }

    fn visit_standard_input(&self, output: &mut dyn Sink<Pipe, Printed>) {
        if !self.opens_files() {
            return print_path([b"", INPUT_NAME], &self.command, output.part());
        }
        let subject = Subject { path: INPUT_NAME.to_vec(), is_named: true, whole_size: None };
        pipe::start(Box::new(self.command.input.clone()), subject, &self.command, &self.control, output);
    }

    fn resume(&self, pipe: Pipe, _: &mut Worker, output: &mut dyn Sink<Pipe, Printed>) {
        pipe.resume(output);
    }
}

impl Search {
    pub fn new(command: &Arc<Command>, control: &Arc<Control>) -> Self {
        let for_tools = Arc::clone(command);
        let tools = Pool::new(Box::new(move || (Searcher::new(&for_tools), Vec::new())) as Box<_>);
        Self { command: Arc::clone(command), control: Arc::clone(control), tools }
    }

    fn is_too_large(&self, file: &Selected, worker: &mut Worker) -> bool {
        let most = self.command.flags.max_filesize.filter(|_| !file.is_path);
        most.is_some_and(|most| worker.opener.stat(file.real().0, file.real().1).is_ok_and(|stat| stat.size > most))
    }

    fn open(&self, file: &Selected, worker: &mut Worker, output: &mut dyn Sink<Pipe, Printed>) {
        let fits = |size| file.is_path || self.command.flags.max_filesize.is_none_or(|most| size <= most);
        match file.open(worker) {
            Ok(Opened::RuledOut { is_binary }) => self.rule_out(&file.dir, file.index, is_binary, output.part()),
            Ok(Opened::File(_, stat))
                if !fits(stat.size) || self.command.own_output == Some((stat.device, stat.inode)) => {}
            Ok(Opened::File(handle, stat)) => {
                if let Err(error) = self.search(file, handle, stat.size, output) {
                    output.part().note(Notice::error(&shown_path(file), error));
                }
            }
            Err(Halt::Stopped) => output.cut_short(),
            Err(Halt::Skip(reason)) if !self.is_too_large(file, worker) => {
                let real = <[&[u8]; 2]>::from(file.real()).concat();
                output.part().note(skipped(reason, &shown_path(file), &real, worker.tree));
            }
            Err(_) => {}
        }
    }

    fn search(
        &self,
        file: &Selected,
        mut handle: OpenFile,
        size: u64,
        output: &mut dyn Sink<Pipe, Printed>,
    ) -> io::Result<()> {
        let (searcher, buffer) = &mut *self.tools.get();
        let (start, is_whole) = read_small(&mut handle, size, buffer)?;
        if is_whole && self.cannot_match(start) {
            output.part().rule_out(false, size);
            return Ok(());
        }
        let whole_size = self.command.reads_whole.then_some(size);
        let subject = Subject { path: shown_path(file), is_named: file.is_path, whole_size };
        if size <= LONG_FILE_BYTES {
            let mut limited = Limited::default();
            let rest = (&mut handle).take(if is_whole { 0 } else { u64::MAX });
            let result = searcher.search(start.chain(rest), &subject, &mut limited, &self.command, &self.control);
            if !limited.has_overflowed {
                let (ending, printed) = (Notice::ending(result, &subject), output.part());
                printed.extend(ending.opens_with_lines(&limited.bytes, &subject).then_some(Notice::Separator));
                printed.print(limited.bytes);
                printed.note(ending);
                return Ok(());
            }
            handle.rewind()?;
        }
        pipe::start(Box::new(handle), subject, &self.command, &self.control, output);
        Ok(())
    }

    /// Spares most files the counting of their lines. A byte order mark or a NUL changes what the searcher sees.
    fn cannot_match(&self, text: &[u8]) -> bool {
        let prefilter = self.command.patterns.as_ref().and_then(|patterns| patterns.prefilter.as_ref());
        prefilter.is_some_and(|prefilter| prefilter.find(text, 0, &self.control) == Ok(None))
            && encoding_rs::Encoding::for_bom(text).is_none()
            && memchr::memchr(0, text).is_none()
    }
}

fn shown_path(file: &Selected) -> Vec<u8> {
    [&file.dir.path, file.name()].concat()
}

/// Reads once if the file is small. Returns what it got, and whether that is all.
fn read_small<'a>(handle: &mut OpenFile, size: u64, buffer: &'a mut Vec<u8>) -> io::Result<(&'a [u8], bool)> {
    let Some(size) = usize::try_from(size).ok().filter(|&size| size < SMALL_BYTES) else { return Ok((&[], false)) };
    buffer.resize(buffer.len().max(size + 1), 0);
    let count = match handle.read(&mut buffer[..=size]) {
        Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok((&[], false)),
        result => result?,
    };
    Ok((&buffer[..count], count == size))
}

/// Takes output until there is too much of it.
#[derive(Default)]
struct Limited {
    bytes: Vec<u8>,
    has_overflowed: bool,
}

impl io::Write for Limited {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > LONG_OUTPUT_BYTES {
            self.has_overflowed = true;
            return Err(io::ErrorKind::StorageFull.into());
        }
        // Most writes of the JSON printer are one byte long, and a call to copy that costs more than the byte.
        match bytes {
            [byte] => self.bytes.push(*byte),
            _ => self.bytes.extend_from_slice(bytes),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
