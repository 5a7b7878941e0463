//! Linux's reports of changes. The writer's own system call queues each, so no thread has to listen.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::Path;

use bstr::ByteSlice;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::fs::{AtFlags, Stat, fstat, statat};
use rustix::io::Errno;
use smallvec::SmallVec;

use super::Dir;

/// A writer that outruns the reader must not hold up the call.
const MAX_EVENTS: usize = 100_000;

pub struct Notifier {
    queue: OwnedFd,
    mount_table: File,
    /// As the table spells them. Absent until it has been read.
    mount_points: Option<Vec<Vec<u8>>>,
    /// By the number of the watch.
    places: HashMap<i32, Place>,
    /// Half of what the user may have, so that the host and the user's editor can still watch files.
    max_watches: usize,
}

/// A device and an inode.
type Identity = (u64, u64);

/// Where a watched directory lies.
struct Place {
    own: Identity,
    /// Several, if it has moved or is also mounted elsewhere.
    parents: SmallVec<[Identity; 1]>,
}

impl Notifier {
    pub fn new() -> io::Result<Self> {
        let mount_table = File::open("/proc/self/mountinfo")?;
        let allowed = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").unwrap_or_default();
        Ok(Self {
            queue: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?,
            mount_table,
            mount_points: None,
            places: HashMap::new(),
            max_watches: allowed.trim().parse().unwrap_or(usize::MAX) / 2,
        })
    }

    /// The same directory always gets the same number. `StorageFull` means that no watches are left for us.
    pub fn add(&mut self, dir: &Dir) -> io::Result<i32> {
        let of_files = WatchFlags::MODIFY | WatchFlags::CLOSE_WRITE | WatchFlags::ATTRIB;
        let of_names = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE;
        let of_itself = WatchFlags::DELETE_SELF | WatchFlags::MOVE_SELF;
        // Through the handle, because a path could be swapped for a link.
        let path = format!("/proc/self/fd/{}", dir.as_fd().as_raw_fd());
        let number = inotify::add_watch(&self.queue, path, of_files | of_names | of_itself)?;
        if self.places.len() >= self.max_watches && !self.places.contains_key(&number) {
            self.remove(number);
            return Err(io::ErrorKind::StorageFull.into());
        }
        // After the watch, so that a move in between is reported.
        let (own, parent) =
            fstat(dir).and_then(|own| Ok((own, statat(dir, "..", AtFlags::empty())?))).inspect_err(|_| {
                if !self.places.contains_key(&number) {
                    self.remove(number);
                }
            })?;
        let place = self.places.entry(number).or_insert(Place { own: identity(&own), parents: SmallVec::new() });
        if !place.parents.contains(&identity(&parent)) {
            place.parents.push(identity(&parent));
        }
        Ok(number)
    }

    pub fn remove(&mut self, number: i32) {
        self.places.remove(&number);
        // It fails if the directory is gone, and then so is the watch.
        _ = inotify::remove_watch(&self.queue, number);
    }

    /// Reports the directories in which something has changed. Returns false if that may not be all.
    pub fn drain(&mut self, mut changed: impl FnMut(i32)) -> bool {
        let mut is_all = !self.update_mounts();
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        let mut lost_a_child = HashSet::new();
        for _ in 0..MAX_EVENTS {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => {
                    self.children_of(&lost_a_child).for_each(changed);
                    return is_all;
                }
                Err(_) => break,
            };
            changed(event.wd());
            is_all &= !reaches_further(event.events());
            // A removed directory reports nothing while a process has it open, though another may take its name. So
            // its parent's report stands for it, and for its siblings. It was empty, so nothing deeper is affected.
            if event.events().contains(ReadFlags::DELETE | ReadFlags::ISDIR) {
                match self.places.get(&event.wd()) {
                    Some(place) => _ = lost_a_child.insert(place.own),
                    None => is_all = false,
                }
            }
        }
        false
    }

    fn children_of(&self, parents: &HashSet<Identity>) -> impl Iterator<Item = i32> {
        let places = (!parents.is_empty()).then_some(&self.places).into_iter().flatten();
        places
            .filter(|(_, place)| place.parents.iter().any(|parent| parents.contains(parent)))
            .map(|(&number, _)| number)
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

fn identity(stat: &Stat) -> Identity {
    (stat.st_dev, stat.st_ino)
}

/// Events were lost, or a directory has changed its place or permissions, and with them its subtree's.
fn reaches_further(event: ReadFlags) -> bool {
    event.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT | ReadFlags::MOVE_SELF)
        || (event.contains(ReadFlags::ISDIR) && !event.intersects(ReadFlags::CREATE | ReadFlags::DELETE))
}
