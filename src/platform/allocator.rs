//! The system's allocator, except that a small block grows by moving.
//!
//! glibc gives out and takes back small blocks without a lock, but its `realloc` locks the arena that the block came
//! from. The threads of a search free each other's blocks, so they would wait for each other there.

use std::alloc::{GlobalAlloc, Layout, System};

/// The largest block that glibc keeps for a thread.
const SMALL_BYTES: usize = 1024;

struct MovesSmallBlocks;

#[global_allocator]
static ALLOCATOR: MovesSmallBlocks = MovesSmallBlocks;

#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every block comes from `System`, and goes back to it with the layout that it was made with.
unsafe impl GlobalAlloc for MovesSmallBlocks {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.size() > SMALL_BYTES {
            // SAFETY: as in `alloc`.
            return unsafe { System.realloc(block, layout, size) };
        }
        // SAFETY: the caller promises that `size` makes a valid layout with this alignment. Both blocks hold the bytes
        // that are copied, and the old one is freed only once there is a new one.
        unsafe {
            let moved = System.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                System.dealloc(block, layout);
            }
            moved
        }
    }
}
