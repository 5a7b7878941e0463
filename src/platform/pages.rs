//! Pages from Linux that a forked child does not get, and heaps that are made of them.

#![allow(unsafe_code, reason = "the allocator needs bare mappings")]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard, PoisonError};

use dlmalloc::Dlmalloc;

pub const LEAST_PAGE_BYTES: usize = 4096;

/// Left unused at the start of a segment, so that neighbours are not joined and each can go back on its own.
/// Without it the first block would also lie 16 bytes into a page, where AMD's Zen 3 is slow to read a file to.
const GAP_BYTES: usize = 64;

/// New pages, which hold zeros. Null if the system refuses.
pub fn map(size: usize) -> *mut u8 {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the system chooses the address, so nothing that is in use is replaced.
    let start = or_null(unsafe { libc::mmap(null_mut(), size, access, flags, -1, 0) });
    advise(start, size, libc::MADV_DONTFORK);
    start
}

/// The same, in huge pages if the system has them. Faults would otherwise cost more than filling the pages does.
pub fn map_large(size: usize) -> *mut u8 {
    let start = map(size);
    advise(start, size, libc::MADV_HUGEPAGE);
    start
}

/// A refusal costs only speed.
fn advise(start: *mut u8, size: usize, advice: c_int) {
    if !start.is_null() {
        // SAFETY: the pages are ours, and no advice that is given here changes what this process sees in them.
        unsafe { libc::madvise(start.cast(), size, advice) };
    }
}

/// Null if the system refuses, and then the old pages stay.
///
/// # Safety
///
/// `start` and `old_size` are those of a mapping from here, which may move.
pub unsafe fn remap(start: *mut u8, old_size: usize, size: usize) -> *mut u8 {
    // SAFETY: the caller's promise.
    or_null(unsafe { libc::mremap(start.cast(), old_size, size, libc::MREMAP_MAYMOVE) })
}

/// # Safety
///
/// `start` and `size` are those of a mapping from here, which is no longer in use.
pub unsafe fn unmap(start: *mut u8, size: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(start.cast(), size) == 0 }
}

fn or_null(mapping: *mut c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { null_mut() } else { mapping.cast() }
}

/// The padding keeps two threads' locks off one cache line.
#[repr(align(128))]
pub struct Heap(Mutex<Dlmalloc<Segments>>);

impl Heap {
    /// It grows by `segment_bytes`. After every `frees_per_look` blocks that are not tiny, it gives back empty segments.
    pub const fn new(segment_bytes: usize, frees_per_look: usize) -> Self {
        let mut heap = Dlmalloc::new_with_allocator(Segments);
        assert!(heap.set_granularity(segment_bytes));
        heap.set_max_release_check_rate(frees_per_look);
        Self(Mutex::new(heap))
    }

    /// The lock is the standard library's, which allocates nothing.
    pub fn lock(&self) -> MutexGuard<'_, Dlmalloc<Segments>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Segments;

// SAFETY: each segment is new memory of the size that is asked for, and keeps its place and size until it is freed.
unsafe impl dlmalloc::Allocator for Segments {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let start = map(GAP_BYTES + size);
        (if start.is_null() { start } else { start.wrapping_add(GAP_BYTES) }, size, 0)
    }

    fn free(&self, segment: *mut u8, size: usize) -> bool {
        // SAFETY: the heap gives back one whole segment from `alloc`, because none touches another.
        unsafe { unmap(segment.wrapping_sub(GAP_BYTES), GAP_BYTES + size) }
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        null_mut()
    }

    fn free_part(&self, _: *mut u8, _: usize, _: usize) -> bool {
        false
    }

    /// The heap asks this before it frees a whole segment too.
    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        LEAST_PAGE_BYTES
    }
}
