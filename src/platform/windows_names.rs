//! The many spellings of one name or path on Windows.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::{FindClose, FindFirstFileW, WIN32_FIND_DATAW};

/// Any name may be a short one: they need not hold a tilde.
pub fn may_be_alias(_: &[u8]) -> bool {
    true
}

/// Refuses what is no name of an entry: `file:stream`, and the wildcards of `FindFirstFileW`.
pub fn check(name: &[u8]) -> io::Result<()> {
    let is_name = !name.iter().any(|byte| b":*?<>\"\\/\0".contains(byte));
    if is_name { Ok(()) } else { Err(io::ErrorKind::InvalidFilename.into()) }
}

/// The last name of `path` as its directory lists it.
#[allow(unsafe_code, reason = "the standard library cannot look up one entry of a directory")]
pub fn listed_name(path: &Path) -> io::Result<Vec<u8>> {
    let path: Vec<u16> = verbatim(path).as_os_str().encode_wide().chain([0]).collect();
    let mut entry = WIN32_FIND_DATAW::default();
    // SAFETY: `path` ends in a NUL, and `entry` is ours to write.
    let search = unsafe { FindFirstFileW(path.as_ptr(), &raw mut entry) };
    if search == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: `search` is open, and is not used again.
    unsafe { FindClose(search) };
    let name = entry.cFileName.split(|&unit| unit == 0).next().unwrap_or_default();
    Ok(OsString::from_wide(name).into_encoded_bytes())
}

/// An absolute path with `\\?\`, in which `NUL` is no device, a final dot stays, and any length is allowed.
pub fn verbatim(path: &Path) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path.to_owned() };
    let mut text = match prefix.kind() {
        Prefix::Disk(letter) => OsString::from(format!(r"\\?\{}:", char::from(letter))),
        Prefix::UNC(server, share) => [r"\\?\UNC".as_ref(), server, share].join(r"\".as_ref()),
        _ => prefix.as_os_str().to_owned(),
    };
    let names: Vec<_> = components.filter(|&name| name != Component::RootDir).map(Component::as_os_str).collect();
    text.push(r"\");
    text.push(names.join(r"\".as_ref()));
    text.into()
}

/// Writes `\\?\C:\a` as `C:\a`, and `\\?\UNC\server\share` as `\\server\share`.
pub fn plain(path: &str) -> Cow<'_, str> {
    match path.as_bytes() {
        [b'\\' | b'/', b'\\' | b'/', b'?' | b'.', b'\\' | b'/', rest @ ..] => match rest {
            [letter, b':', ..] if letter.is_ascii_alphabetic() => path[4..].into(),
            [b'U' | b'u', b'N' | b'n', b'C' | b'c', b'\\' | b'/', ..] => [&path[..2], &path[8..]].concat().into(),
            _ => path.into(),
        },
        _ => path.into(),
    }
}
