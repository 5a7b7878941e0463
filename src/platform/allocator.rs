//! glibc's allocator, except that a small block grows by moving, and a large one is mapped.
//!
//! glibc gives out and takes back small blocks without a lock, but its `realloc` locks the arena that the block came
//! from. The threads of a search free each other's blocks, so they would wait for each other there.
//!
//! Once glibc has freed a large block, it lets every arena of the process keep twice that size unused, for good. One
//! large result would so cost the host megabytes for each thread.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr::null_mut;

/// The largest block that glibc keeps for a thread.
const SMALL_BYTES: usize = 1024;
/// Above what the chunks and pieces of a result take, so that their memory is used again.
const LARGE_BYTES: usize = 256 * 1024;
/// No system has smaller pages.
const PAGE_BYTES: usize = 4096;

struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

// SAFETY: a block's layout alone says whether it is mapped or comes from `System`, so it goes back the way it came.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        if is_mapped(layout) { map(layout.size()) } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        if is_mapped(layout) { map(layout.size()) } else { unsafe { System.alloc_zeroed(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that the block was made with this layout, and is no longer in use.
        unsafe {
            if is_mapped(layout) {
                libc::munmap(block.cast(), layout.size());
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block was made with `old`, and that `size` makes a valid layout with its
        // alignment. Both blocks hold the bytes that are copied, and the old one is freed only once there is a new one.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (is_mapped(old), is_mapped(new)) {
                (true, true) => or_null(libc::mremap(block.cast(), old.size(), size, libc::MREMAP_MAYMOVE)),
                (false, false) if old.size() > SMALL_BYTES => System.realloc(block, old, size),
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, old.size().min(size));
                        self.dealloc(block, old);
                    }
                    moved
                }
            }
        }
    }
}

fn is_mapped(layout: Layout) -> bool {
    layout.size() > LARGE_BYTES && layout.align() <= PAGE_BYTES
}

/// New pages, which hold zeros.
fn map(size: usize) -> *mut u8 {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: the system chooses the address, so nothing that is in use is replaced.
    or_null(unsafe { libc::mmap(null_mut(), size, access, flags, -1, 0) })
}

fn or_null(mapping: *mut c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { null_mut() } else { mapping.cast() }
}

#[cfg(test)]
mod tests {
    use super::{LARGE_BYTES, PAGE_BYTES, SMALL_BYTES};

    #[test]
    fn a_block_keeps_its_bytes_from_any_size_to_any_other() {
        let sizes = [1, SMALL_BYTES, SMALL_BYTES + 1, LARGE_BYTES, LARGE_BYTES + 1, 5 * LARGE_BYTES];
        let bytes: Vec<u8> = (1..=251).cycle().take(5 * LARGE_BYTES).collect();
        for (from, to) in sizes.iter().flat_map(|&from| sizes.map(|to| (from, to))) {
            let (mut block, kept) = (bytes[..from].to_vec(), from.min(to));
            block.truncate(kept);
            block.shrink_to_fit();
            block.reserve_exact(to - kept);
            block.extend_from_slice(&bytes[kept..to]);
            assert!(block == bytes[..to], "from {from} to {to}");
        }
    }

    #[test]
    fn freeing_a_large_block_does_not_make_glibc_keep_those_of_the_host() {
        drop(std::hint::black_box(vec![1_u8; 30 << 20]));
        // SAFETY: the block is only measured, and is freed once.
        let room = unsafe {
            let block = libc::malloc(29 << 20);
            let room = libc::malloc_usable_size(block);
            libc::free(block);
            room
        };
        assert!(room > (29 << 20) + PAGE_BYTES / 2, "a block that glibc maps is rounded up to whole pages");
    }

    #[test]
    fn a_block_that_the_system_refuses_is_an_error() {
        for size in [0, LARGE_BYTES + 1] {
            assert!(vec![1_u8; size].try_reserve_exact(1 << 60).is_err());
        }
    }
}
