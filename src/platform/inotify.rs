//! Linux's reports of changes. The writer's own system call queues each, so no thread has to listen.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;

use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::Dir;

/// A writer that outruns the reader must not hold up the call.
const MAX_EVENTS: usize = 100_000;

pub struct Notifier {
    queue: OwnedFd,
    mount_table: File,
    /// As the table spells them. Absent until it has been read.
    mount_points: Option<Vec<Vec<u8>>>,
}

impl Notifier {
    pub fn new() -> io::Result<Self> {
        let mount_table = File::open("/proc/self/mountinfo")?;
        Ok(Self {
            queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            mount_table,
            mount_points: None,
        })
    }

    /// The same directory always gets the same number. `StorageFull` means that the user has no watches left.
    pub fn add(&self, dir: &Dir) -> io::Result<i32> {
        let of_files = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
        let of_names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
        let of_itself = WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
        // Through the handle, because a path could be swapped for a link.
        let path = format!("/proc/self/fd/{}", dir.as_fd().as_raw_fd());
        Ok(inotify::add_watch(&self.queue, path, of_files | of_names | of_itself)?)
    }

    pub fn remove(&self, number: i32) {
        // It fails if the directory is gone, and then so is the watch.
        _ = inotify::remove_watch(&self.queue, number);
    }

    /// Reports the directories in which something has changed. Returns false if that may not be all.
    pub fn drain(&mut self, mut changed: impl FnMut(i32)) -> bool {
        let mut is_all = !self.update_mounts();
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        for _ in 0..MAX_EVENTS {
            match events.next() {
                Ok(event) if reaches_further(event.events()) => is_all = false,
                Ok(event) => changed(event.wd()),
                Err(error) => return is_all && error == Errno::AGAIN,
            }
        }
        false
    }

    /// Returns whether they may have changed.
    fn update_mounts(&mut self) -> bool {
        let mut table = [PollFd::new(&self.mount_table, PollFlags::PRI)];
        if poll(&mut table, Some(&Timespec::default())) == Ok(0) && self.mount_points.is_some() {
            return false;
        }
        let mut text = Vec::new();
        let read = self.mount_table.rewind().and_then(|()| self.mount_table.read_to_end(&mut text));
        let points = text.lines().filter_map(|line| line.split_str(" ").nth(4)).map(<[u8]>::to_vec);
        self.mount_points = read.is_ok().then(|| points.collect());
        true
    }

    /// A file that is mounted there can be written by a path that no watch covers.
    pub fn has_mount_beneath(&self, root: &Path) -> bool {
        let mut prefix = Vec::new();
        for &byte in root.join("").as_os_str().as_encoded_bytes() {
            match byte {
                b' ' | b'\t' | b'\n' | b'\\' => prefix.extend(format!("\\{byte:03o}").bytes()),
                _ => prefix.push(byte),
            }
        }
        self.mount_points.as_ref().is_none_or(|points| points.iter().any(|point| point.starts_with(&prefix)))
    }
}

/// Events were lost, a watch has ended, or a directory has changed its place or permissions, and with them its subtree's.
fn reaches_further(event: ReadFlags) -> bool {
    let of_watch = ReadFlags::IGNORED | ReadFlags::UNMOUNT | ReadFlags::DELETE_SELF | ReadFlags::MOVE_SELF;
    event.intersects(ReadFlags::QUEUE_OVERFLOW | of_watch)
        || (event.contains(ReadFlags::ISDIR) && !event.contains(ReadFlags::CREATE))
}
