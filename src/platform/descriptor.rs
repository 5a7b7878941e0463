//! A copy of one of the host's descriptors, such as a child process gets. The host may close its own at once.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::OpenFile;

const READ_BYTES: usize = 1 << 20;
/// A pipe that has any room takes this much without blocking.
const PIPE_BYTES: usize = if cfg!(target_os = "macos") { 512 } else { 4096 };

pub struct Descriptor {
    handle: OpenFile,
    is_regular: bool,
    is_cancelled: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Read,
    Write,
}

impl Descriptor {
    pub fn duplicate(number: i32) -> io::Result<Self> {
        let handle = system::duplicate(number)?;
        let is_regular = system::file(&handle).metadata().is_ok_and(|metadata| metadata.is_file());
        Ok(Self { handle, is_regular, is_cancelled: false.into() })
    }

    /// Waits for some bytes. None means the end.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; if self.is_regular { READ_BYTES } else { READ_BYTES / 16 }];
        let count = self.when_ready(Direction::Read, |mut file| file.read(&mut bytes))?;
        bytes.truncate(count);
        Ok(bytes)
    }

    pub fn write(&self, mut bytes: &[u8]) -> io::Result<()> {
        while !bytes.is_empty() {
            let piece = if self.is_regular { bytes } else { &bytes[..bytes.len().min(PIPE_BYTES)] };
            match self.when_ready(Direction::Write, |mut file| file.write(piece))? {
                0 => return Err(ErrorKind::WriteZero.into()),
                count => bytes = &bytes[count..],
            }
        }
        Ok(())
    }

    /// Ends a read or a write that waits, so that it takes no input that is now the host's.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// The descriptor may or may not block. That setting is shared with the host, so it stays as it is.
    fn when_ready(&self, direction: Direction, mut act: impl FnMut(&File) -> io::Result<usize>) -> io::Result<usize> {
        let file = system::file(&self.handle);
        loop {
            let is_ready = self.is_regular || system::is_ready_soon(file, direction);
            if self.is_cancelled.load(Relaxed) {
                return Err(ErrorKind::BrokenPipe.into());
            }
            match is_ready.then(|| act(file)) {
                Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Some(result) => return result,
                None => {}
            }
        }
    }
}

#[cfg(unix)]
mod system {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    use super::{Direction, File, OpenFile, io};
    use crate::platform::host_files::with_descriptor;

    pub fn duplicate(number: i32) -> io::Result<OpenFile> {
        with_descriptor(number, |descriptor| {
            let stat = rustix::fs::fstat(descriptor)?;
            Ok(OpenFile::new(descriptor.try_clone_to_owned()?.into(), None, &stat))
        })
    }

    pub fn file(handle: &OpenFile) -> &File {
        handle.as_file()
    }

    pub fn is_ready_soon(file: &File, direction: Direction) -> bool {
        let event = if direction == Direction::Read { PollFlags::IN } else { PollFlags::OUT };
        poll(&mut [PollFd::new(file, event)], Some(&Timespec { tv_sec: 0, tv_nsec: 20_000_000 })) != Ok(0)
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{BorrowedHandle, RawHandle};

    use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
    use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};

    use super::{Direction, File, OpenFile, io};

    /// The numbers belong to the host's C library, so its libuv is asked for the handle.
    #[allow(unsafe_code, reason = "the function has to be looked up in the running program")]
    pub fn duplicate(number: i32) -> io::Result<OpenFile> {
        // SAFETY: the name ends in a NUL, and uv.h declares the function with this type. The handle that it gives is the
        // host's, whose thread is in this call, and is only copied.
        unsafe {
            let found = GetProcAddress(GetModuleHandleA(std::ptr::null()), c"uv_get_osfhandle".as_ptr().cast());
            let found = found.ok_or(io::ErrorKind::Unsupported)?;
            match std::mem::transmute::<unsafe extern "system" fn() -> isize, extern "C" fn(i32) -> RawHandle>(found)(
                number,
            ) {
                INVALID_HANDLE_VALUE => Err(io::ErrorKind::InvalidInput.into()),
                handle => Ok(BorrowedHandle::borrow_raw(handle).try_clone_to_owned()?.into()),
            }
        }
    }

    pub fn file(handle: &OpenFile) -> &File {
        handle
    }

    /// A pipe cannot be polled here, so a read or a write blocks until the other end acts.
    pub fn is_ready_soon(_: &File, _: Direction) -> bool {
        true
    }
}
