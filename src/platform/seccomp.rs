//! Tells whether a system call filter is in force. One may end the process for a call that it does not list, and cannot
//! be asked which those are. So under any filter, we make no call that we can do without.

use bstr::ByteSlice;

/// For the calling thread, as it is now. It errs toward yes.
pub fn is_filtered() -> bool {
    let Ok(status) = std::fs::read("/proc/thread-self/status") else { return true };
    status.lines().filter_map(|line| line.strip_prefix(b"Seccomp:")).any(|mode| mode.trim_ascii() != b"0")
}
