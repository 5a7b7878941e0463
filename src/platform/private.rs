//! Files that only their user can reach. Windows has no cache, so nothing there counts as such a file.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
    use std::path::Path;

    /// Whether it is the user's, and no one else may read or write it.
    pub fn is_own(metadata: &Metadata) -> bool {
        const OTHERS: u32 = 0o066;
        metadata.uid() == crate::platform::user() && metadata.mode() & OTHERS == 0
    }

    pub fn make_directory(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn create(path: &Path) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(0o600).open(path)
    }

    /// It follows no link, and waits for no FIFO.
    pub fn open(path: &Path) -> io::Result<File> {
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
    }

    pub fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        file.read_exact_at(bytes, offset)
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::{File, Metadata};
    use std::io::{self, ErrorKind::Unsupported};
    use std::path::Path;

    pub fn is_own(_: &Metadata) -> bool {
        false
    }

    pub fn make_directory(_: &Path) -> io::Result<()> {
        Err(Unsupported.into())
    }

    pub fn create(_: &Path) -> io::Result<File> {
        Err(Unsupported.into())
    }

    pub fn open(_: &Path) -> io::Result<File> {
        Err(Unsupported.into())
    }

    pub fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
        Err(Unsupported.into())
    }
}
