//! Everything that differs between operating systems. Each backend gives the same `Dir`.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::{Dir, handle_limit, has_vanished, identity, is_out_of_handles, is_own, os_name, user};

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::{Dir, arm_stamp, handle_limit, has_vanished, identity, is_out_of_handles, is_own, os_name, user};

#[cfg_attr(unix, path = "unix_names.rs")]
#[cfg_attr(windows, path = "windows_names.rs")]
mod names;
pub use names::{may_be_alias, plain};

#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "no_notifier.rs")]
mod notifier;
pub use notifier::Notifier;

#[cfg(target_os = "linux")]
mod access_time;
#[cfg(target_os = "macos")]
mod cloud;
#[cfg(target_os = "linux")]
mod seccomp;

#[cfg(unix)]
mod stamps;
#[cfg(unix)]
pub use stamps::arm_stamp;

mod descriptor;
#[cfg_attr(any(test, not(feature = "node")), allow(unused_imports, reason = "only the binding uses it"))]
pub use descriptor::Descriptor;

#[cfg(unix)]
mod host_files;
#[cfg(unix)]
mod locks;
#[cfg(unix)]
pub use locks::{OpenFile, look_at_host};
#[cfg(windows)]
pub use windows::{OpenFile, look_at_host};

pub mod private;
mod processor;
pub(crate) use processor::vectorized;
pub use processor::with_vectors;
mod thread;
#[cfg(test)]
pub use thread::STACK_BYTES;
pub use thread::{ThreadUsage, lower_priority, start_thread};

/// The order is part of the saved cache's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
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

/// What opening does with a file whose contents are only in the cloud.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placeholder {
    Refuse,
    Download,
}

#[cfg(any(windows, target_os = "macos"))]
fn not_downloaded() -> std::io::Error {
    std::io::Error::other("the file is only in the cloud")
}

/// Where `arm_stamp` holds, this is a stamp: any change to the entry changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stat {
    pub kind: Kind,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i64,
    /// The same for ctime, which no program can set.
    pub changed: i64,
    pub device: u64,
    pub inode: u64,
    pub has_other_links: bool,
}
