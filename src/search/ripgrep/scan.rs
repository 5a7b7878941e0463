//! Opens each selected file, and has it searched unless the cache or a quick look shows that it holds no match.

use std::io::{self, Read, Seek};
use std::sync::Arc;

use super::searcher::{Searcher, Subject};
use super::{Note, complain, halt, note, pipe, real_path, shown_path};
use crate::cache::Opened;
use crate::platform::OpenFile;
use crate::query::ripgrep::Command;
use crate::sandbox::Opener;
use crate::search::context::Context;
use crate::search::listed::Selected;
use crate::search::output::Output;
use crate::search::task;

/// A smaller file is read in one call.
const SMALL_BYTES: usize = 256 << 10;
/// A larger file, or more output, would hold a pool thread or memory for too long. It goes through a `Pipe`.
const LONG_FILE_BYTES: u64 = 32 << 20;
const LONG_OUTPUT_BYTES: usize = 4 << 20;

pub fn read(files: Vec<Selected>, command: &Arc<Command>, context: &Context, opener: &mut Opener, output: &mut Output) {
    // A regex is fastest on the thread that first used it.
    let (searchers, thread) = (&context.ripgrep.searchers, std::thread::current().id());
    let known = searchers.lock().remove(&thread);
    let searcher = known.unwrap_or_else(|| Box::new(Searcher::new(command)));
    let mut scan = Scan { command, context, searcher };
    task::read_each(files, output, |file, _, output| scan.file(&file, opener, output));
    searchers.lock().insert(thread, scan.searcher);
}

pub fn is_too_large(file: &Selected, command: &Command, opener: &mut Opener) -> bool {
    let most = command.flags.max_filesize.filter(|_| !file.is_path);
    most.is_some_and(|most| opener.stat(file.real().0, file.real().1).is_ok_and(|stat| stat.size > most))
}

struct Scan<'a> {
    command: &'a Arc<Command>,
    context: &'a Context,
    searcher: Box<Searcher>,
}

impl Scan<'_> {
    fn file(&mut self, file: &Selected, opener: &mut Opener, output: &mut Output) {
        let flags = &self.command.flags;
        let fits = |size| file.is_path || flags.max_filesize.is_none_or(|most| size <= most);
        match file.open(self.context, opener) {
            Ok(Opened::RuledOut { is_binary }) => {
                let cached = file.dir.cached.as_ref().filter(|_| flags.has_stats() || flags.max_filesize.is_some());
                let size = cached.map_or(0, |dir| dir.sizes(&file.dir.listing, file.index..file.index + 1)[0]);
                if fits(size) {
                    output.searched_bytes(is_binary, size);
                }
            }
            Ok(Opened::File(_, stat))
                if !fits(stat.size) || self.command.own_output == Some((stat.device, stat.inode)) => {}
            Ok(Opened::File(handle, stat)) => {
                let mut buffer = std::mem::take(&mut self.searcher.spare);
                if let Err(error) = self.search(file, handle, stat.size, &mut buffer, output) {
                    complain(&shown_path(file), error, output);
                }
                self.searcher.spare = buffer;
            }
            Err(_) if is_too_large(file, self.command, opener) => {}
            Err(why) => halt(why, &shown_path(file), &real_path(file), self.context, output),
        }
    }

    fn search(
        &mut self,
        file: &Selected,
        mut handle: OpenFile,
        size: u64,
        buffer: &mut Vec<u8>,
        output: &mut Output,
    ) -> io::Result<()> {
        let (start, is_whole) = read_small(&mut handle, size, buffer)?;
        if is_whole && self.cannot_match(start) {
            output.searched_bytes(false, size);
            return Ok(());
        }
        let whole_size = self.command.reads_whole.then_some(size);
        let subject = Subject { path: shown_path(file), is_named: file.is_path, whole_size };
        if size <= LONG_FILE_BYTES {
            let mut printed = Limited::default();
            let rest = (&mut handle).take(if is_whole { 0 } else { u64::MAX });
            let control = &self.context.control;
            let result = self.searcher.search(start.chain(rest), &subject, &mut printed, self.command, control);
            if !printed.has_overflowed {
                let ending = Note::ending(result, &subject);
                if ending.opens_with_lines(&printed.bytes, &subject) {
                    note(Note::Separator, output);
                }
                if !printed.bytes.is_empty() {
                    output
                        .chunk()
                        .print(|out| if out.is_empty() { *out = printed.bytes } else { out.extend(printed.bytes) });
                }
                note(ending, output);
                return Ok(());
            }
            handle.rewind()?;
        }
        pipe::start(Box::new(handle), subject, self.command, self.context, output);
        Ok(())
    }

    /// Spares most files the counting of their lines. A byte order mark or a NUL changes what the searcher sees.
    fn cannot_match(&self, text: &[u8]) -> bool {
        let prefilter = self.command.patterns.as_ref().and_then(|patterns| patterns.prefilter.as_ref());
        prefilter.is_some_and(|prefilter| prefilter.find(text, 0, &self.context.control) == Ok(None))
            && encoding_rs::Encoding::for_bom(text).is_none()
            && memchr::memchr(0, text).is_none()
    }
}

/// Reads once if the file is small. Returns what it got, and whether that is all.
fn read_small<'a>(handle: &mut OpenFile, size: u64, buffer: &'a mut Vec<u8>) -> io::Result<(&'a [u8], bool)> {
    const ALIGNMENT: usize = 64;
    let Some(size) = usize::try_from(size).ok().filter(|&size| size < SMALL_BYTES) else { return Ok((&[], false)) };
    buffer.resize(buffer.len().max(size + ALIGNMENT), 0);
    // A large allocation starts just past the start of a page, where some processors copy more slowly.
    let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    let buffer = &mut buffer[start..];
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
