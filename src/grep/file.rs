//! Starts and ends the work on one file. Most files are settled by their first read, and need no scan.

use super::{FileScan, Window};
use crate::cache::Opened;
use crate::error::{Halt, Reason};
use crate::page::{Chunk, Notice};
use crate::query::Grep;
use crate::run::Sink;
use crate::tier::Tier;
use crate::walk::{ListedDir, Selected, Worker, display};

enum Contents {
    Text(Window),
    /// Text that holds no match.
    RuledOut,
    Binary,
}

/// Counts the file as searched, or reports why it is not. Returns a scan if it may hold a match.
#[inline]
pub fn begin<Task, Part: AsMut<Chunk>>(
    file: Selected,
    grep: &Grep,
    worker: &mut Worker,
    output: &mut dyn Sink<Task, Part>,
) -> Option<FileScan> {
    let contents = look(&file, grep, worker).inspect_err(|&halt| report_halt(halt, &file, output)).ok()?;
    count_as_searched(&file.dir, file.index, matches!(contents, Contents::Binary), grep, output.part().as_mut());
    match contents {
        Contents::Text(_) if grep.only_source && Tier::of_path(&file.path()) != Tier::Source => {}
        Contents::Text(window) => return Some(FileScan::new(file, window)),
        Contents::Binary if file.is_path => report_halt(Halt::Skip(Reason::Binary), &file, output),
        Contents::Binary | Contents::RuledOut => {}
    }
    None
}

/// For a file that has been counted already.
pub fn reopen(file: &Selected, grep: &Grep, worker: &mut Worker) -> Result<Option<FileScan>, Halt> {
    let Contents::Text(window) = look(file, grep, worker)? else { return Ok(None) };
    Ok(Some(FileScan::new(file.clone(), window)))
}

#[inline]
fn look(file: &Selected, grep: &Grep, worker: &mut Worker) -> Result<Contents, Halt> {
    let window = match file.open(worker)? {
        Opened::RuledOut { is_binary } => return Ok(if is_binary { Contents::Binary } else { Contents::RuledOut }),
        Opened::File(_, stat) if grep.own_output == Some((stat.device, stat.inode)) => return Err(Halt::Vanished),
        Opened::File(handle, stat) => Window::open(handle, stat.size, grep.reading)?,
    };
    if window.is_binary && !grep.include_binary {
        return Ok(Contents::Binary);
    }
    // Text that needs no cleaning is text that a prefilter can read as it is.
    let whole = window.whole_file().filter(|_| !grep.invert && !grep.reading.clean_all);
    let cannot_match =
        whole.is_some_and(|text| grep.matcher.candidate(text, 0, worker.control) == Ok(None) && window.decodes(text));
    Ok(if cannot_match { Contents::RuledOut } else { Contents::Text(window) })
}

#[inline]
pub fn count_as_searched(dir: &ListedDir, index: usize, is_binary: bool, grep: &Grep, chunk: &mut Chunk) {
    chunk.searched(is_binary);
    if is_binary && grep.names_binary_files {
        chunk.note(Notice::BinaryFile(display(&dir.path, dir.listing.name(index))));
    }
}

/// What there is to report of a file whose scan has ended, with `halt` if it did not finish.
pub fn fault(scan: &mut FileScan, halt: Option<Halt>, worker: &Worker) -> Option<Halt> {
    let halt = halt.or_else(|| scan.window.finish_check(worker.control).err());
    halt.or(scan.window.is_undecodable.then_some(Halt::Skip(Reason::Undecodable)))
}

pub fn report_halt<Task, Part: AsMut<Chunk>>(halt: Halt, file: &Selected, output: &mut dyn Sink<Task, Part>) {
    match halt {
        Halt::Stopped => output.cut_short(),
        Halt::Vanished => {}
        Halt::Skip(reason) => output.part().as_mut().note(Notice::Skipped(file.path(), reason)),
    }
}
