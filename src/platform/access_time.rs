//! Opens a file on Linux so that reading it leaves its access time alone. Otherwise the first scan after a checkout,
//! and the first of each day, has the kernel write every file's inode back to the disk.

use std::cell::Cell;
use std::os::fd::OwnedFd;

use rustix::fs::{self, Mode, OFlags};
use rustix::io::Errno;

/// Only a file's owner may ask. After a refusal this many opens do not, so that someone else's tree costs no more.
const OPENS_AFTER_REFUSAL: u16 = 256;

thread_local! {
    static PLAIN_OPENS_LEFT: Cell<u16> = const { Cell::new(0) };
}

#[inline(always)]
pub fn open(dir: &OwnedFd, name: &[u8], flags: OFlags) -> rustix::io::Result<OwnedFd> {
    let open_with = |flags| fs::openat(dir, name, flags, Mode::empty());
    if let Some(left) = PLAIN_OPENS_LEFT.get().checked_sub(1) {
        PLAIN_OPENS_LEFT.set(left);
        return open_with(flags);
    }
    match open_with(flags | OFlags::NOATIME) {
        settled @ (Ok(_) | Err(Errno::NOENT)) => settled,
        // File systems refuse with different errors. One that has another cause comes again.
        Err(_) => open_with(flags).inspect(|_| PLAIN_OPENS_LEFT.set(OPENS_AFTER_REFUSAL)),
    }
}
