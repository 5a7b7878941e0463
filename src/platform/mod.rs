//! Everything that differs between operating systems. Each backend gives the same `Dir`.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::{Dir, has_vanished, is_out_of_handles, os_name};

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::{Dir, has_vanished, is_out_of_handles, os_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Dir,
    Link,
    /// A FIFO, socket or device.
    #[cfg_attr(windows, allow(dead_code, reason = "Windows keeps none in directories"))]
    Special,
}

/// What a directory handle is opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    List,
    /// Only to reach names in it, which is cheaper and needs no permission to read.
    Lookup,
}

#[derive(Clone, Copy, Debug)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
}
