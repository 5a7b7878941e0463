//! The regular files that the host has open, as of the last look at its descriptors.

use std::collections::BTreeSet;
use std::os::fd::{BorrowedFd, RawFd};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use parking_lot::Mutex;
use rustix::fs::{FileType, OFlags, Stat, fcntl_getfl, fstat};

const DESCRIPTORS: &str = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
/// Up to this many, a look takes well under a millisecond, and every call makes one.
const FEW_DESCRIPTORS: usize = 256;
/// With more, as in a server with thousands of sockets, a look is followed by a pause of this many times its length.
const PAUSE_PER_LOOK: u32 = 50;

/// A device and an inode.
pub type Identity = (u64, u64);

struct Snapshot {
    files: BTreeSet<Identity>,
    taken: Option<Instant>,
    next_due: Option<Instant>,
}

static SNAPSHOT: Mutex<Snapshot> = Mutex::new(Snapshot { files: BTreeSet::new(), taken: None, next_due: None });
/// The `inode_bit` of each file in the snapshot. Every close asks, and this spares most of them the lock.
static INODE_BITS: AtomicU64 = AtomicU64::new(0);

pub fn contains(file: Identity) -> bool {
    INODE_BITS.load(Relaxed) & inode_bit(file) != 0 && SNAPSHOT.lock().files.contains(&file)
}

/// Looks again if that is due, and returns whether it did.
pub fn refresh() -> bool {
    let began = Instant::now();
    if SNAPSHOT.lock().next_due.is_some_and(|due| began < due) {
        return false;
    }
    // No lock is held meanwhile, since a descriptor on a stalled mount can block.
    let Ok(entries) = std::fs::read_dir(DESCRIPTORS) else { return false };
    let numbers: Vec<RawFd> = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    let files: BTreeSet<_> = numbers.iter().filter_map(|&number| with_descriptor(number, file_of_host)).collect();
    let next_due = (numbers.len() > FEW_DESCRIPTORS).then(|| Instant::now() + PAUSE_PER_LOOK * began.elapsed());
    let mut snapshot = SNAPSHOT.lock();
    if snapshot.taken < Some(began) {
        INODE_BITS.store(files.iter().fold(0, |bits, &file| bits | inode_bit(file)), Relaxed);
        *snapshot = Snapshot { files, taken: Some(began), next_due };
    }
    true
}

/// Our own descriptors are known by their flags. One of the host's that has the same is left to the look for a lock.
fn file_of_host(descriptor: BorrowedFd) -> Option<Identity> {
    let stat = fstat(descriptor).ok().filter(|stat| FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile)?;
    let is_ours = fcntl_getfl(descriptor).ok()? & (OFlags::ACCMODE | OFlags::NONBLOCK) == OFlags::NONBLOCK;
    (!is_ours).then(|| identity(&stat))
}

/// Lends `ask` one of the host's descriptors. It must neither close the descriptor nor change it.
#[allow(unsafe_code, reason = "the host gives only the number")]
pub fn with_descriptor<T>(number: RawFd, ask: impl FnOnce(BorrowedFd) -> T) -> T {
    assert!(number >= 0);
    // SAFETY: the number is not -1. If the host closes it meanwhile, a call fails or describes another of its files.
    ask(unsafe { BorrowedFd::borrow_raw(number) })
}

#[allow(clippy::cast_sign_loss, clippy::unnecessary_cast, reason = "the type of a device differs between systems")]
pub fn identity(stat: &Stat) -> Identity {
    (stat.st_dev as u64, stat.st_ino)
}

fn inode_bit((_, inode): Identity) -> u64 {
    1 << (inode % 64)
}
