//! Keeps the host's file locks. A process that closes any descriptor of a file loses all its `fcntl` locks on that file, and
//! SQLite and its kind then lose data.
//!
//! So an `OpenFile` is not closed while the file is locked, or while the host has it open and may lock it at any moment. Its
//! descriptor is kept, and serves the next search of that file. `look_at_host` closes it once neither is so.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::fs::{FileType, Stat};
use xxhash_rust::xxh3::xxh3_64;

use super::host_files::{self, Identity};

/// Files that are not locked are kept only up to this many. A database can have thousands open, and lock none of them.
const MAX_KEPT_UNLOCKED: usize = 256;
/// A host that opens its database for each transaction will soon lock it again.
const KEPT_AFTER_LOCK: Duration = Duration::from_millis(50);

static KEPT: Mutex<Vec<OpenFile>> = Mutex::new(Vec::new());
/// Spares most searches the lock on `KEPT`.
static IS_ANY_KEPT: AtomicBool = AtomicBool::new(false);

/// A file that can be dropped without harm to the host's locks.
pub struct OpenFile {
    /// Absent only while it is dropped.
    file: Option<File>,
    /// Absent unless it is a regular file.
    identity: Option<Identity>,
    /// Absent from a copy of one of the host's descriptors, which no search may use.
    origin: Option<Origin>,
    last_locked: Option<Instant>,
}

/// A kept descriptor stands in for an open only if these are the same, so it gives no rights that have since been lost.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Origin {
    name_hash: u64,
    mode: rustix::fs::RawMode,
    owner: (u32, u32),
    /// The user who opened it. It is looked up only once the descriptor is kept.
    opener: Option<u32>,
}

#[derive(PartialEq, Eq)]
enum LockOwner {
    Host,
    Other,
}

impl OpenFile {
    /// For a file that was opened as `name`, or with `None` for a copy of a descriptor.
    pub(super) fn new(file: File, name: Option<&[u8]>, stat: &Stat) -> Self {
        let is_regular = FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile;
        let identity = is_regular.then(|| host_files::identity(stat));
        Self { file: Some(file), identity, origin: name.map(|name| Origin::new(name, stat)), last_locked: None }
    }

    /// Takes a kept descriptor of the file `name`, which `stat` describes without opening it.
    pub(super) fn reuse(name: &[u8], stat: impl FnOnce() -> Option<Stat>) -> Option<(Self, Stat)> {
        let has_name = |kept: &Self| kept.origin.is_some_and(|origin| origin.name_hash == xxh3_64(name));
        if !IS_ANY_KEPT.load(Relaxed) || !KEPT.lock().iter().any(has_name) {
            return None;
        }
        let stat = stat()?;
        let origin = Origin { opener: Some(super::user()), ..Origin::new(name, &stat) };
        let is_same = |kept: &Self| kept.identity == Some(host_files::identity(&stat)) && kept.origin == Some(origin);
        let mut kept = KEPT.lock();
        let index = kept.iter().position(is_same)?;
        let mut file = kept.swap_remove(index);
        drop(kept);
        file.rewind().ok().map(|()| (file, stat))
    }

    pub(super) fn as_file(&self) -> &File {
        self.file.as_ref().expect("it is present until the drop")
    }
}

impl Origin {
    fn new(name: &[u8], stat: &Stat) -> Self {
        Self { name_hash: xxh3_64(name), mode: stat.st_mode, owner: (stat.st_uid, stat.st_gid), opener: None }
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        let Some((file, identity)) = self.file.take().zip(self.identity) else { return };
        let is_open_in_host = host_files::contains(identity);
        // Asked last, so that as little time as possible passes before the close.
        let owner = lock_owner(&file);
        let last_locked = if owner.is_some() { Some(Instant::now()) } else { self.last_locked };
        // Only one lock is reported, so that of another process may hide the host's.
        let must_keep = owner == Some(LockOwner::Host) || (owner.is_some() && is_open_in_host);
        let may_be_locked_soon = is_open_in_host || last_locked.is_some_and(|time| time.elapsed() < KEPT_AFTER_LOCK);
        if must_keep || (may_be_locked_soon && self.origin.is_some() && has_room_to_keep()) {
            let origin = self.origin.map(|origin| Origin { opener: origin.opener.or(Some(super::user())), ..origin });
            let mut kept = KEPT.lock();
            kept.push(Self { file: Some(file), identity: self.identity, origin, last_locked });
            IS_ANY_KEPT.store(true, Relaxed);
        }
    }
}

/// Learns which files the host has open, and closes the descriptors that need not be kept any longer.
pub fn look_at_host() {
    if host_files::refresh() && IS_ANY_KEPT.load(Relaxed) {
        let mut kept = KEPT.lock();
        IS_ANY_KEPT.store(false, Relaxed);
        let all = std::mem::take(&mut *kept);
        drop(kept);
        // Each one that is still needed puts itself back.
        drop(all);
    }
}

fn has_room_to_keep() -> bool {
    let most = MAX_KEPT_UNLOCKED.min(super::handle_limit() / 16);
    KEPT.lock().len() < most
}

/// Asked on behalf of the descriptor, the system reports the locks of this process too, which `F_GETLK` leaves out.
#[allow(unsafe_code, reason = "no library that we use wraps this call")]
#[allow(clippy::cast_possible_truncation, reason = "the constants are small, though their type differs by system")]
fn lock_owner(file: &File) -> Option<LockOwner> {
    let [writing, none] = [libc::F_WRLCK, libc::F_UNLCK].map(|kind| kind as libc::c_short);
    let mut lock = libc::flock { l_type: writing, l_whence: 0, l_start: 0, l_len: 0, l_pid: 0 };
    // SAFETY: the descriptor is open, and the call writes only to `lock`. It takes no lock.
    let has_answered = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_GETLK, &raw mut lock) } == 0;
    let is_host = || lock.l_pid.cast_unsigned() == std::process::id();
    (has_answered && lock.l_type != none).then(|| if is_host() { LockOwner::Host } else { LockOwner::Other })
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.as_file().read(buffer)
    }
}

impl Seek for OpenFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.as_file().seek(to)
    }
}

impl AsFd for OpenFile {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.as_file().as_fd()
    }
}
