//! Tells when a search may hold more files open on Linux, and closes many of them with one call.

use std::fs::File;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

/// The kernel's table of descriptors holds a multiple of this. Growing it stalls the host's opens for milliseconds.
const TABLE_STEP: RawFd = 64;
/// Room for what other threads are opening.
const TABLE_MARGIN: RawFd = 16;
/// A host with a lower limit has none to spare.
const AMPLE_HANDLES: usize = 1024;
const MAX_WAITING: usize = 32;

/// An old kernel or a seccomp filter has refused to close a range.
static IS_REFUSED: AtomicBool = AtomicBool::new(false);

/// Whether more files can be opened while this one is, at no cost to the host.
#[inline]
pub fn has_room_after(file: &File) -> bool {
    static IS_AMPLE: LazyLock<bool> = LazyLock::new(|| super::handle_limit() >= AMPLE_HANDLES);
    file.as_raw_fd() % TABLE_STEP < TABLE_STEP - TABLE_MARGIN && *IS_AMPLE
}

/// The threads of a search share one, since only together do their descriptors form runs.
///
/// It is aligned so that its lock shares no line of the processor's cache with what the threads only read.
#[derive(Default)]
#[repr(align(128))]
pub struct Closer {
    waiting: Mutex<Vec<File>>,
}

impl Closer {
    /// Empties `files`. They are closed now, or with later ones.
    pub fn close_soon(&self, files: &mut Vec<File>) {
        let mut waiting = self.waiting.lock();
        if waiting.len() + files.len() < MAX_WAITING && files.iter().all(has_room_after) {
            waiting.append(files);
        } else {
            drop(waiting);
            self.close_now(files);
        }
    }

    /// Closes `files`, and all that are waiting.
    pub fn close_now(&self, files: &mut Vec<File>) {
        files.append(&mut self.waiting.lock());
        files.sort_unstable_by_key(AsRawFd::as_raw_fd);
        while !files.is_empty() {
            let last_gap = files.windows(2).rposition(|pair| pair[0].as_raw_fd() + 1 != pair[1].as_raw_fd());
            close_run(files.drain(last_gap.map_or(0, |gap| gap + 1)..));
        }
    }
}

/// The descriptors of `run` are consecutive. Unless the kernel closes them together, dropping `run` closes each.
#[allow(unsafe_code, reason = "no library that we use wraps this call")]
fn close_run(run: std::vec::Drain<File>) {
    let [first, .., last] = run.as_slice() else { return };
    if IS_REFUSED.load(Relaxed) {
        return;
    }
    // SAFETY: `run` owns every descriptor from `first` to `last`. The call closes all of them or none, and those that
    // it has closed are forgotten, so none is closed twice.
    if unsafe { libc::syscall(libc::SYS_close_range, first.as_raw_fd(), last.as_raw_fd(), 0) } == 0 {
        run.for_each(std::mem::forget);
    } else {
        IS_REFUSED.store(true, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::os::fd::OwnedFd;

    use super::*;

    #[test]
    fn it_closes_the_files_it_was_given_and_none_between_them() {
        let (reader, _writer) = std::io::pipe().unwrap();
        let copies = (0..12).map(|_| File::from(OwnedFd::from(reader.try_clone().unwrap())));
        let (kept, given): (Vec<_>, Vec<_>) = copies.enumerate().partition(|(index, _)| index % 4 == 3);
        let mut given: Vec<File> = given.into_iter().map(|(_, file)| file).rev().collect();
        let target = |descriptor: RawFd| std::fs::read_link(format!("/proc/self/fd/{descriptor}")).ok();
        let pipe = target(reader.as_raw_fd());
        let numbers: Vec<RawFd> = given.iter().map(AsRawFd::as_raw_fd).collect();

        let closer = Closer::default();
        closer.close_soon(&mut given.split_off(4));
        closer.close_now(&mut given);

        // Another test may reuse a number, but not for this pipe.
        assert!(numbers.iter().all(|&number| target(number) != pipe));
        assert!(kept.iter().all(|(_, file)| target(file.as_raw_fd()) == pipe));
    }
}
