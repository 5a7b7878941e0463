//! Directory handles on Linux and macOS. No call here follows a symbolic link.

use std::ffi::OsStr;
use std::io;
use std::ops::ControlFlow;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::stamps::keeps_stamps;
use super::{Access, Kind, OpenFile, Placeholder, Stat};

pub struct Dir(OwnedFd);

impl Dir {
    /// Opens an absolute path whose last component is not a link.
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(fs::open(path, dir_flags(Access::Lookup), Mode::empty())?))
    }

    /// Opens an absolute path in one call, if the system can tell that no link is on the way. `None` tells nothing.
    #[cfg(target_os = "linux")]
    pub fn open_if_real(path: &Path) -> Option<Self> {
        open_without_links(fs::CWD, path.as_os_str().as_bytes(), Access::Lookup, fs::ResolveFlags::empty())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn open_if_real(_: &Path) -> Option<Self> {
        None
    }

    /// Opens a directory beneath this one. `path` holds plain names only, and "" is this directory.
    pub fn open_dir(&self, path: &[u8], access: Access) -> io::Result<Self> {
        let Some(slash) = memchr::memrchr(b'/', path) else {
            let name = if path.is_empty() { b"." } else { path };
            return Ok(Self(fs::openat(&self.0, name, dir_flags(access), Mode::empty())?));
        };
        #[cfg(target_os = "linux")]
        if let Some(opened) = open_without_links(self.as_fd(), path, access, fs::ResolveFlags::BENEATH) {
            return Ok(opened);
        }
        let mut parent = None;
        for name in path[..slash].split(|&byte| byte == b'/') {
            parent = Some(parent.as_ref().unwrap_or(self).open_dir(name, Access::Lookup)?);
        }
        parent.as_ref().unwrap_or(self).open_dir(&path[slash + 1..], access)
    }

    /// The caller checks the kind: without `O_NONBLOCK`, a FIFO would hang the open itself.
    pub fn open_file(&self, name: &[u8], placeholder: Placeholder) -> io::Result<(OpenFile, Stat)> {
        #[cfg(target_os = "macos")]
        if placeholder == Placeholder::Download {
            // The first read fetches the whole file.
            super::cloud::allowing_downloads(|| io::Read::read(&mut self.open_anew(name)?.0, &mut [0]))?;
        }
        #[cfg(not(target_os = "macos"))]
        let _ = placeholder;
        let kept = OpenFile::reuse(name, || fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW).ok());
        let (file, stat) = kept.map_or_else(|| self.open_anew(name), Ok)?;
        #[cfg(target_os = "macos")]
        if stat.st_flags & super::cloud::SF_DATALESS != 0 {
            return Err(super::not_downloaded());
        }
        Ok((file, convert(&stat)))
    }

    fn open_anew(&self, name: &[u8]) -> io::Result<(OpenFile, fs::Stat)> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        #[cfg(target_os = "linux")]
        let file = super::access_time::open(&self.0, name, flags)?;
        #[cfg(not(target_os = "linux"))]
        let file = fs::openat(&self.0, name, flags, Mode::empty())?;
        let stat = fs::fstat(&file)?;
        Ok((OpenFile::new(file.into(), Some(name), &stat), stat))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        Ok(convert(&fs::statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW)?))
    }

    /// `None` on a file system whose stamps prove nothing.
    pub fn stamp(&self) -> Option<Stat> {
        fs::fstat(self).ok().filter(|_| keeps_stamps(self)).map(|stat| convert(&stat))
    }

    /// `_absolute` is the link's own path, which only Windows needs.
    pub fn read_link(&self, name: &[u8], _absolute: &Path) -> io::Result<PathBuf> {
        let target = fs::readlinkat(&self.0, name, Vec::new())?;
        Ok(std::ffi::OsString::from_vec(target.into_bytes()).into())
    }

    /// Reads the entries, once, from a handle opened with `Access::List`.
    pub fn list(&self, mut each: impl FnMut(&[u8], Kind) -> ControlFlow<()>) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        let mut buffer = [std::mem::MaybeUninit::uninit(); 16 * 1024];
        #[cfg(target_os = "linux")]
        let mut entries = fs::RawDir::new(&self.0, &mut buffer);
        #[cfg(not(target_os = "linux"))]
        let mut entries = fs::Dir::read_from(&self.0)?;

        #[allow(clippy::while_let_on_iterator, reason = "`RawDir` lends its entries, so it is no `Iterator`")]
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let name = entry.file_name().to_bytes();
            let kind = || match entry.file_type() {
                // Some file systems do not say. If the stat fails too, so will the open, and that is reported.
                FileType::Unknown => self.stat(name).map_or(Kind::File, |stat| stat.kind),
                known => kind_of(known),
            };
            if name != b"." && name != b".." && each(name, kind()).is_break() {
                break;
            }
        }
        Ok(())
    }
}

impl AsFd for Dir {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Lets the kernel refuse links in every component. A failure tells nothing, since a sandbox may refuse the call with any
/// error. The caller then opens one name at a time, which gives the true one.
#[cfg(target_os = "linux")]
fn open_without_links(from: BorrowedFd, path: &[u8], access: Access, resolve: fs::ResolveFlags) -> Option<Dir> {
    static IS_FILTERED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(super::seccomp::is_filtered);
    if *IS_FILTERED {
        return None;
    }
    fs::openat2(from, path, dir_flags(access), Mode::empty(), resolve | fs::ResolveFlags::NO_SYMLINKS).ok().map(Dir)
}

/// The device and inode of what `path` leads to, through any links.
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::stat(path).ok().map(|stat| convert(&stat)).map(|stat| (stat.device, stat.inode))
}

/// How many files the process may have open.
pub fn handle_limit() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
}

pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Whether the entry itself belongs to the user. As for git, root also stands for the user who ran `sudo`.
pub fn is_own(path: &Path, sudo_user: Option<u32>) -> bool {
    fs::lstat(path).is_ok_and(|stat| stat.st_uid == user() || (user() == 0 && Some(stat.st_uid) == sudo_user))
}

fn dir_flags(access: Access) -> OFlags {
    #[cfg(target_os = "linux")]
    let lookup = OFlags::PATH;
    #[cfg(not(target_os = "linux"))]
    let lookup = OFlags::RDONLY;
    let mode = if access == Access::List { OFlags::RDONLY } else { lookup };
    mode | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC
}

fn kind_of(file_type: FileType) -> Kind {
    match file_type {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Dir,
        FileType::Symlink => Kind::Link,
        _ => Kind::Special,
    }
}

#[allow(
    clippy::cast_lossless,
    clippy::cast_possible_wrap,
    clippy::cast_sign_loss,
    clippy::unnecessary_cast,
    reason = "the types of these fields differ between platforms"
)]
fn convert(stat: &fs::Stat) -> Stat {
    let nanoseconds = |seconds: i64, fraction: i64| seconds.saturating_mul(1_000_000_000).saturating_add(fraction);
    let kind = kind_of(FileType::from_raw_mode(stat.st_mode));
    Stat {
        kind,
        size: stat.st_size as u64,
        modified: nanoseconds(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
        changed: nanoseconds(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        device: stat.st_dev as u64,
        inode: stat.st_ino as u64,
        has_other_links: kind != Kind::Dir && stat.st_nlink > 1,
    }
}

/// The name is gone, or now belongs to a link, a socket or another kind of entry.
pub fn has_vanished(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NXIO))
}

pub fn is_out_of_handles(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}

pub fn os_name(name: &[u8]) -> std::borrow::Cow<'_, OsStr> {
    OsStr::from_bytes(name).into()
}
