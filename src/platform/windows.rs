//! Directory handles on Windows. No call here follows a symbolic link or a junction.
//!
//! Every entry is opened as the reparse point that it may be. OneDrive and deduplication use those too, and their
//! filters pass such a handle by, so one that proves to be no link is opened again from that handle.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::os::windows::io::OwnedHandle;
use std::path::{Path, PathBuf};

use walkdir::cursor::{self, ReadDirBuffer};
use walkdir::os::windows::{MetadataExt, OpenOptionsExt};
use walkdir::{FileType, Metadata, OpenOptions};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_ATTRIBUTE_RECALL_ON_OPEN,
    FILE_ATTRIBUTE_REPARSE_POINT, FILE_FLAG_OPEN_NO_RECALL, FILE_FLAG_OPEN_REPARSE_POINT, FILE_READ_ATTRIBUTES,
};

use super::{Access, Kind, Placeholder, Stat, names};

const IN_THE_CLOUD: u32 = FILE_ATTRIBUTE_OFFLINE | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | FILE_ATTRIBUTE_RECALL_ON_OPEN;
/// The device of a file that has no number of its own. Real ones have 32 bits.
const NO_DEVICE: u64 = u64::MAX;
const ERROR_TOO_MANY_OPEN_FILES: i32 = 4;
const ERROR_DELETE_PENDING: i32 = 303;

/// A lock belongs to its handle here, so closing ours costs the host nothing.
pub type OpenFile = File;

pub fn look_at_host() {}

pub struct Dir(cursor::Dir);

impl Dir {
    /// Opens an absolute path whose last component is not a link.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::checked(cursor::Dir::open_with(path, &no_follow())?)
    }

    /// No single call refuses a link in every component here.
    pub fn open_if_real(_: &Path) -> Option<Self> {
        None
    }

    /// Opens a directory beneath this one. `path` holds plain names only, and "" is this directory.
    pub fn open_dir(&self, path: &[u8], _: Access) -> io::Result<Self> {
        let mut dir: Option<Self> = None;
        for name in path.split(|&byte| byte == b'/') {
            let parent = dir.as_ref().unwrap_or(self);
            dir = Some(Self::checked(parent.0.open_dir_with(os_name(name), &no_follow())?)?);
        }
        dir.ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// The open gave us the link itself, if it was one.
    fn checked(dir: cursor::Dir) -> io::Result<Self> {
        let metadata = dir.self_metadata()?;
        if !metadata.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        Ok(Self(if is_reparse_point(&metadata) { same_entry(dir.open_dir("")?, &metadata)? } else { dir }))
    }

    /// The caller checks the kind.
    pub fn open_file(&self, name: &[u8], placeholder: Placeholder) -> io::Result<(File, Stat)> {
        let mut options = no_follow();
        options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_OPEN_NO_RECALL);
        let mut handle = as_cursor(self.0.open_file_with(os_name(name), &options)?);
        let metadata = handle.self_metadata()?;
        let in_the_cloud = metadata.file_attributes() & IN_THE_CLOUD != 0;
        if metadata.is_file() && (in_the_cloud || is_reparse_point(&metadata)) {
            if in_the_cloud && placeholder == Placeholder::Refuse {
                return Err(super::not_downloaded());
            }
            handle = same_entry(as_cursor(handle.open_file("")?), &metadata)?;
        }
        Ok((OwnedHandle::from(handle).into(), convert(&metadata)))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        names::check(name)?;
        Ok(convert(&if name == b"." { self.0.self_metadata() } else { self.0.symlink_metadata(os_name(name)) }?))
    }

    /// The name under which this directory lists the entry `name`. `absolute` is the directory's own path.
    pub fn true_name(&self, name: &[u8], absolute: &Path) -> io::Result<Vec<u8>> {
        self.stat(name)?;
        names::listed_name(&absolute.join(os_name(name)))
    }

    #[allow(clippy::unused_self, reason = "mirrors the Unix method")]
    pub fn takes_only_exact(&self, _: &[u8]) -> bool {
        false
    }

    #[allow(clippy::unused_self, reason = "mirrors the Unix method")]
    pub fn stamp(&self) -> Option<Stat> {
        None
    }

    /// Reads by path. A race can only give the wrong text, and the text is resolved through handles.
    #[allow(clippy::unused_self, reason = "mirrors the Unix method")]
    pub fn read_link(&self, _name: &[u8], absolute: &Path) -> io::Result<PathBuf> {
        let target = std::fs::read_link(names::verbatim(absolute))?;
        Ok(target.to_str().map_or_else(|| target.clone(), |text| names::plain(text).into_owned().into()))
    }

    /// Reads the entries, once.
    pub fn list(&self, mut each: impl FnMut(&[u8], Kind) -> ControlFlow<()>) -> io::Result<()> {
        let mut entries = self.0.try_clone()?.read_dir(ReadDirBuffer::new())?;
        while let Some(entry) = entries.next() {
            let entry = entry?;
            if each(entry.file_name().as_encoded_bytes(), kind_of(entry.file_type())).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// Windows promises to update a file's times only when the writer closes it.
pub fn arm_stamp(_: &File) -> bool {
    false
}

/// How many files the process may have open.
pub fn handle_limit() -> usize {
    1 << 24
}

/// Nothing is cached here, so users need not be told apart.
pub fn user() -> u32 {
    0
}

/// Owners are not told apart here.
pub fn is_own(_: &Path, _sudo_user: Option<u32>) -> bool {
    true
}

fn no_follow() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

fn kind_of(file_type: FileType) -> Kind {
    if file_type.is_symlink() {
        Kind::Link
    } else if file_type.is_dir() {
        Kind::Dir
    } else {
        Kind::File
    }
}

/// `walkdir` gives a file's number, and opens relative to a handle, only through this type.
fn as_cursor(file: File) -> cursor::Dir {
    OwnedHandle::from(file).into()
}

fn is_reparse_point(metadata: &Metadata) -> bool {
    metadata.file_attributes() & FILE_ATTRIBUTE_REPARSE_POINT != 0
}

/// Refuses a second handle that a filter has led to another entry.
fn same_entry(handle: cursor::Dir, first: &Metadata) -> io::Result<cursor::Dir> {
    let is_same = number(&handle.self_metadata()?) == number(first);
    if is_same { Ok(handle) } else { Err(io::Error::other("the reparse point leads elsewhere")) }
}

/// The volume and the file's number on it, as Node's `dev` and `ino`. Some network drives give every file the same.
fn number(metadata: &Metadata) -> Option<(u64, u64)> {
    let index = metadata.file_index().filter(|index| !matches!(*index, 0 | u64::MAX))?;
    Some((metadata.volume_serial_number()?.into(), index))
}

/// The device and inode of the directory that `path` leads to, through any links.
pub fn identity(path: &Path) -> Option<(u64, u64)> {
    let mut options = OpenOptions::new();
    options.access_mode(FILE_READ_ATTRIBUTES);
    number(&cursor::Dir::open_with(names::verbatim(path), &options).ok()?.self_metadata().ok()?)
}

fn convert(metadata: &Metadata) -> Stat {
    // Windows counts 100 ns since 1601.
    const UNIX_EPOCH: i64 = 116_444_736_000_000_000;
    let modified = metadata.last_write_time().cast_signed().saturating_sub(UNIX_EPOCH).saturating_mul(100);
    let (device, inode) = number(metadata).unwrap_or((NO_DEVICE, 0));
    let (kind, size) = (kind_of(metadata.file_type()), metadata.len());
    Stat { kind, size, modified, changed: modified, device, inode, has_other_links: false }
}

/// The name is gone, or now belongs to another kind of entry.
pub fn has_vanished(error: &io::Error) -> bool {
    use io::ErrorKind::{IsADirectory, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | IsADirectory)
        || error.raw_os_error() == Some(ERROR_DELETE_PENDING)
}

pub fn is_out_of_handles(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_TOO_MANY_OPEN_FILES)
}

/// Names are WTF-8, in which a lone surrogate takes three bytes. Those must survive, or the file would seem to vanish.
pub fn os_name(name: &[u8]) -> Cow<'_, OsStr> {
    use std::os::windows::ffi::OsStringExt;

    if let Ok(name) = str::from_utf8(name) {
        return OsStr::new(name).into();
    }
    let mut units = Vec::new();
    let mut rest = name;
    while !rest.is_empty() {
        if let [0xED, middle, last, ..] = *rest {
            units.push(0xD000 | u16::from(middle & 0x3F) << 6 | u16::from(last & 0x3F));
            rest = &rest[3..];
        } else {
            let (c, length) = bstr::decode_utf8(rest);
            units.extend_from_slice(c.unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf16(&mut [0; 2]));
            rest = &rest[length..];
        }
    }
    OsString::from_wide(&units).into()
}
