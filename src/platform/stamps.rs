//! Where a file's stamp proves that it is unchanged, and what it takes to make that so.

use std::os::fd::AsFd;

use rustix::fs;

use super::OpenFile;

#[cfg(target_os = "linux")]
const OVERLAYFS: u32 = 0x794C_7630;

/// Network and FUSE mounts, and FAT, can report old times. On tmpfs and ramfs a store through a memory map moves none.
#[cfg(target_os = "linux")]
const TRUSTED: [(&str, u32); 7] = [
    ("ext2 to ext4", 0xEF53),
    ("xfs", 0x5846_5342),
    ("btrfs", 0x9123_683E),
    ("overlayfs", OVERLAYFS),
    ("f2fs", 0xF2F5_2010),
    ("zfs", 0x2FC1_2FC1),
    ("bcachefs", 0xCA45_1A4E),
];

#[cfg(target_os = "linux")]
#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "magic numbers have 32 bits")]
fn trusted_file_system(handle: &impl AsFd) -> Option<u32> {
    let magic = fs::fstatfs(handle).ok()?.f_type as u32;
    TRUSTED.iter().any(|&(_, known)| known == magic).then_some(magic)
}

#[cfg(target_os = "linux")]
pub fn keeps_stamps(handle: &impl AsFd) -> bool {
    trusted_file_system(handle).is_some()
}

#[cfg(not(target_os = "linux"))]
pub fn keeps_stamps(handle: &impl AsFd) -> bool {
    fs::fstatfs(handle).is_ok_and(|system| system.f_fstypename.map(i8::cast_unsigned).starts_with(b"apfs\0"))
}

/// Call it between taking a file's stamp and reading the file. If it returns true, every change that the read misses will
/// change the stamp.
///
/// A store through a memory map moves ctime only if its page is clean, so the file's dirty pages are sent to the disk. That
/// works whoever has mapped the file, where a look through `/proc/*/maps` would miss other users and containers.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no library that we use wraps this call")]
pub fn arm_stamp(file: &OpenFile) -> bool {
    use std::os::fd::AsRawFd;

    let Some(file_system) = trusted_file_system(file) else { return false };
    // A write stamps the file when it begins. This seek waits for one that is under way, and then fails, as it is meant to.
    _ = fs::seek(file, fs::SeekFrom::Data(i64::MAX.cast_unsigned()));
    if file_system == OVERLAYFS {
        // It does not pass the cheaper call on to the file beneath.
        return fs::fdatasync(file).is_ok();
    }
    // A page that is on its way to the disk can be dirty again, so that write must end first.
    let flags = libc::SYNC_FILE_RANGE_WAIT_BEFORE | libc::SYNC_FILE_RANGE_WRITE;
    // SAFETY: the descriptor is open, and the call takes no pointer.
    unsafe { libc::sync_file_range(file.as_fd().as_raw_fd(), 0, 0, flags) == 0 }
}

/// macOS promises to stamp a mapped file only by the writer's next `msync`, and gives a reader no way to hasten that.
#[cfg(not(target_os = "linux"))]
pub fn arm_stamp(file: &OpenFile) -> bool {
    keeps_stamps(file)
}
