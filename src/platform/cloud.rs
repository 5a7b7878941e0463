//! Keeps macOS from downloading files and directories that are only in the cloud, as Apple's TN3150 describes.

use std::ffi::c_int;

/// From sys/stat.h.
pub const SF_DATALESS: u32 = 0x4000_0000;

// From sys/resource.h.
const IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES: c_int = 3;
const IOPOL_SCOPE_THREAD: c_int = 1;
const IOPOL_MATERIALIZE_DATALESS_FILES_DEFAULT: c_int = 0;
const IOPOL_MATERIALIZE_DATALESS_FILES_OFF: c_int = 1;

#[allow(unsafe_code, reason = "no library that we use declares this call")]
// SAFETY: it has this type in sys/resource.h, and takes no pointer.
unsafe extern "C" {
    safe fn setiopolicy_np(kind: c_int, scope: c_int, policy: c_int) -> c_int;
}

/// On the calling thread, whatever would need a download fails from now on.
pub fn forbid_downloads() {
    set_policy(IOPOL_MATERIALIZE_DATALESS_FILES_OFF);
}

/// For one of our own threads, on which they are otherwise forbidden.
pub fn allowing_downloads<T>(work: impl FnOnce() -> T) -> T {
    set_policy(IOPOL_MATERIALIZE_DATALESS_FILES_DEFAULT);
    let result = work();
    forbid_downloads();
    result
}

fn set_policy(policy: c_int) {
    setiopolicy_np(IOPOL_TYPE_VFS_MATERIALIZE_DATALESS_FILES, IOPOL_SCOPE_THREAD, policy);
}
