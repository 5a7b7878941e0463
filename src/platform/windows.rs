//! Directory handles on Windows. No call here follows a symbolic link or a junction.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use walkdir::cursor::{self, ReadDirBuffer};
use walkdir::os::windows::{MetadataExt, OpenOptionsExt};
use walkdir::{FileType, Metadata, OpenOptions};

use super::{Access, Kind, Stat};

const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
const ERROR_TOO_MANY_OPEN_FILES: i32 = 4;
const ERROR_DELETE_PENDING: i32 = 303;

pub struct Dir(cursor::Dir);

impl Dir {
    /// Opens an absolute path whose last component is not a link.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::checked(cursor::Dir::open_with(path, &no_follow())?)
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
        if dir.self_metadata()?.is_dir() { Ok(Self(dir)) } else { Err(io::ErrorKind::NotADirectory.into()) }
    }

    /// The caller checks the kind.
    pub fn open_file(&self, name: &[u8]) -> io::Result<(File, Stat)> {
        use std::os::windows::fs::MetadataExt;

        let file = self.0.open_file_with(os_name(name), &no_follow())?;
        let metadata = file.metadata()?;
        let kind = if metadata.is_file() { Kind::File } else { Kind::Link };
        Ok((file, stat(kind, metadata.len(), metadata.last_write_time())))
    }

    pub fn stat(&self, name: &[u8]) -> io::Result<Stat> {
        let metadata: Metadata = self.0.symlink_metadata(os_name(name))?;
        Ok(stat(kind_of(metadata.file_type()), metadata.len(), metadata.last_write_time()))
    }

    #[allow(clippy::unused_self, reason = "mirrors the Unix method")]
    pub fn stamp(&self) -> Option<Stat> {
        None
    }

    /// Reads by path. A race can only give the wrong text, and the text is resolved through handles.
    #[allow(clippy::unused_self, reason = "mirrors the Unix method")]
    pub fn read_link(&self, _name: &[u8], absolute: &Path) -> io::Result<PathBuf> {
        Ok(dunce::simplified(&std::fs::read_link(absolute)?).to_owned())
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
pub fn keeps_stamps(_: &File) -> bool {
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

/// `written` counts 100 ns since 1601.
fn stat(kind: Kind, size: u64, written: u64) -> Stat {
    const UNIX_EPOCH: i64 = 116_444_736_000_000_000;
    let modified = written.cast_signed().saturating_sub(UNIX_EPOCH).saturating_mul(100);
    Stat { kind, size, modified, changed: modified, device: 0, inode: 0, has_other_links: false }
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
