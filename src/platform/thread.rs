//! Starts our threads, and tells what the system knows of the calling one.

use std::time::Duration;

/// Enough for a regex of the deepest nesting allowed, and for the parser.
pub const STACK_BYTES: usize = 8 << 20;

/// Every thread of ours starts here. Without a given stack size, Rust would look for one in the environment, which the
/// host may be changing.
pub fn start_thread(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES).spawn(|| {
        #[cfg(unix)]
        block_signals();
        #[cfg(target_os = "macos")]
        super::cloud::forbid_downloads();
        work();
    });
    thread.map(drop)
}

/// Signals then go to the host's threads, and a write past a limit or to a closed pipe only fails. Those that report a
/// fault stay open, so that the host's crash reporter still hears of one.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no library that we use wraps these calls")]
fn block_signals() {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    let mut signals = std::mem::MaybeUninit::uninit();
    // SAFETY: `sigfillset` fills the set before the other calls read it, and the mask is the calling thread's alone.
    unsafe {
        libc::sigfillset(signals.as_mut_ptr());
        for fault in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP] {
            libc::sigdelset(signals.as_mut_ptr(), fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, signals.as_ptr(), std::ptr::null_mut());
    }
}

/// How a thread has spent its life so far.
#[derive(Clone, Copy)]
pub struct ThreadUsage {
    working: Duration,
    /// How often it has had to wait for something other than a processor, where the system counts that.
    waits: Option<i64>,
}

impl ThreadUsage {
    /// Whether the `elapsed` time since `earlier` went mostly on waiting for a disk or a network.
    pub fn was_waiting(self, earlier: Self, elapsed: Duration) -> bool {
        let has_waited = self.waits.zip(earlier.waits).is_none_or(|(now, then)| now > then);
        has_waited && self.working.saturating_sub(earlier.working) < elapsed / 2
    }

    /// `None` on Windows, whose count of a thread's time is too coarse.
    #[cfg(windows)]
    pub fn now() -> Option<Self> {
        None
    }

    #[cfg(unix)]
    pub fn now() -> Option<Self> {
        let working = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()?;
        Some(Self { working, waits: waits() })
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no library that we use wraps this call")]
fn waits() -> Option<i64> {
    let mut usage = std::mem::MaybeUninit::uninit();
    // SAFETY: the pointer is to room for one `rusage`, which is read only if the call has filled it.
    unsafe { (libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) == 0).then(|| usage.assume_init().ru_nvcsw) }
}

#[cfg(all(unix, not(target_os = "linux")))]
fn waits() -> Option<i64> {
    None
}

/// For good: the thread then gets only the time that nothing else wants.
#[cfg_attr(target_os = "macos", allow(unsafe_code, reason = "no library that we use wraps this call"))]
pub fn lower_priority() {
    // On Linux, "this process" means the calling thread.
    #[cfg(target_os = "linux")]
    if !super::seccomp::is_filtered() {
        _ = rustix::process::setpriority_process(None, 19);
    }
    #[cfg(target_os = "macos")]
    // SAFETY: it takes no pointer, and affects only the calling thread.
    let _ = unsafe { libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_UTILITY, 0) };
}
