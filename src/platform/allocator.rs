//! The addon's memory on Linux, which is kept apart from the host's and out of its child processes.
//!
//! Node forks to spawn a program. That write-protects every page that the child inherits, so the next search would take
//! a fault for each page of the cache that it writes to. No child runs our code, so it inherits none of our pages.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pages::{self, Heap};

const SMALL_BYTES: usize = 16 << 10;
/// Enough for what compiling a regex and rendering a result take, so that their memory is used again.
const SHARED_BYTES: usize = 1 << 20;
/// Enough that the threads of a search seldom have the same one. A byte must be able to name each.
const SMALL_HEAP_COUNT: usize = 16;

static SMALL_HEAPS: [Heap; SMALL_HEAP_COUNT] = [const { Heap::new(16 * SMALL_BYTES, 1024) }; SMALL_HEAP_COUNT];
static SHARED_HEAP: Heap = Heap::new(4 * SHARED_BYTES, 4);
static THREADS_SEEN: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static OWN_HEAP: usize = THREADS_SEEN.fetch_add(1, Relaxed) % SMALL_HEAP_COUNT;
}

/// Only the addon uses it, because a Rust program that spawns does run its own code in the child.
#[cfg_attr(all(feature = "node", not(test)), global_allocator)]
#[cfg_attr(not(any(feature = "node", test)), allow(dead_code, reason = "the fuzz targets use the system's"))]
static ALLOCATOR: Allocator = Allocator;

struct Allocator;

/// Where a block comes from.
enum Source {
    /// The byte after the block names the heap, because another thread may free it.
    SmallHeap,
    /// There is only one, so that no thread keeps megabytes for itself after a large result.
    SharedHeap,
    /// They go back to the system at once.
    OwnPages,
}

impl Source {
    fn of(layout: Layout) -> Self {
        match layout.size() {
            ..=SMALL_BYTES => Self::SmallHeap,
            size if size > SHARED_BYTES && layout.align() <= pages::LEAST_PAGE_BYTES => Self::OwnPages,
            _ => Self::SharedHeap,
        }
    }
}

// SAFETY: a block's layout says where it came from, so each goes back the way it came.
unsafe impl GlobalAlloc for Allocator {
    #[allow(clippy::cast_possible_truncation, reason = "the index of a heap fits a byte")]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the alignment is a power of two, and a small block has room for the byte that is written.
        unsafe {
            match Source::of(layout) {
                Source::SmallHeap => {
                    let index = OWN_HEAP.with(|&index| index);
                    let block = SMALL_HEAPS[index].lock().malloc(layout.size() + 1, layout.align());
                    if !block.is_null() {
                        block.add(layout.size()).write(index as u8);
                    }
                    block
                }
                Source::SharedHeap => SHARED_HEAP.lock().malloc(layout.size(), layout.align()),
                Source::OwnPages => pages::map_large(layout.size()),
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those of `alloc`, and only the block is written to.
        unsafe {
            let block = self.alloc(layout);
            if !block.is_null() && !matches!(Source::of(layout), Source::OwnPages) {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that the block was made here with this layout, and is no longer in use.
        unsafe {
            match Source::of(layout) {
                Source::SmallHeap => SMALL_HEAPS[usize::from(block.add(layout.size()).read())].lock().c_free(block),
                Source::SharedHeap => SHARED_HEAP.lock().c_free(block),
                Source::OwnPages => _ = pages::unmap(block, layout.size()),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, old: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block was made here with `old`, and that `size` makes a valid layout with
        // its alignment. Both blocks hold the bytes that are copied, and the old one is freed only once there is a new one.
        unsafe {
            let new = Layout::from_size_align_unchecked(size, old.align());
            match (Source::of(old), Source::of(new)) {
                (Source::SharedHeap, Source::SharedHeap) => {
                    SHARED_HEAP.lock().realloc(block, old.size(), old.align(), size)
                }
                (Source::OwnPages, Source::OwnPages) => pages::remap(block, old.size(), size),
                // A small block always moves, since growing in place would mean a wait for another thread's heap.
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

#[cfg(test)]
#[path = "allocator_tests.rs"]
mod tests;
