//! Counts what tree-sitter allocates on this thread, through its allocator hook.
//!
//! Each block starts with a header that holds its size. The counts are of the sizes asked for, so they are the same on every
//! run, whatever the system's allocator does.

#![allow(unsafe_code, reason = "tree-sitter takes its allocator as C functions")]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

/// The size of tree-sitter's `StackNode` on 64-bit systems. Its API does not tell how large the parse stack is, so the
/// blocks of this size are counted. A test fails if a new version changes it.
const STACK_NODE_BYTES: usize = 232;

#[derive(Clone, Copy)]
pub struct Usage {
    pub bytes_held: usize,
    /// With those that have been freed since.
    pub bytes_allocated: usize,
    pub stack_nodes: usize,
}

/// Aligned as `malloc` aligns.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Header {
    size: usize,
    is_stack_node: bool,
}

const NOTHING: Usage = Usage { bytes_held: 0, bytes_allocated: 0, stack_nodes: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(NOTHING) };
}

/// Counts from zero. It must be called before a parser is made.
pub fn start_counting() {
    static HOOK: Once = Once::new();
    // SAFETY: every use of tree-sitter that allocates comes after this, so no block is from another allocator.
    HOOK.call_once(|| unsafe { tree_sitter::set_allocator(Some(malloc), Some(calloc), Some(realloc), Some(free)) });
    USAGE.set(NOTHING);
}

pub fn usage() -> Usage {
    USAGE.get()
}

impl Header {
    fn layout(self) -> Layout {
        Layout::from_size_align(self.size.saturating_add(size_of::<Self>()), align_of::<Self>())
            .unwrap_or_else(|_| std::process::abort())
    }

    /// Counts the block that `allocate` gives, and returns the room after its header.
    fn place(self, allocate: impl FnOnce(Layout) -> *mut u8) -> *mut c_void {
        let layout = self.layout();
        let block = allocate(layout).cast::<c_void>().cast::<Self>();
        if block.is_null() {
            alloc::handle_alloc_error(layout);
        }
        let Usage { bytes_held, bytes_allocated, stack_nodes } = usage();
        USAGE.set(Usage {
            bytes_held: bytes_held.saturating_add(layout.size()),
            bytes_allocated: bytes_allocated.saturating_add(layout.size()),
            stack_nodes: stack_nodes + usize::from(self.is_stack_node),
        });
        // SAFETY: the layout has a header's alignment, and room for one.
        unsafe {
            block.write(self);
            block.add(1).cast()
        }
    }

    /// Takes a block out of the counts. A tree may be freed on another thread than made it, so they stop at zero.
    ///
    /// # Safety
    ///
    /// `room` came from `place`, and has not been freed.
    unsafe fn take(room: *mut c_void) -> (*mut u8, Layout) {
        // SAFETY: `place` wrote a header just before the room.
        let (block, header) = unsafe {
            let block = room.cast::<Self>().sub(1);
            (block, block.read())
        };
        let (mut usage, layout) = (usage(), header.layout());
        usage.bytes_held = usage.bytes_held.saturating_sub(layout.size());
        usage.stack_nodes = usage.stack_nodes.saturating_sub(header.is_stack_node.into());
        USAGE.set(usage);
        (block.cast(), layout)
    }
}

extern "C" fn malloc(size: usize) -> *mut c_void {
    allocate(Header { size, is_stack_node: size == STACK_NODE_BYTES }, false)
}

extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    allocate(Header { size: count.saturating_mul(size), is_stack_node: false }, true)
}

fn allocate(header: Header, is_zeroed: bool) -> *mut c_void {
    // SAFETY: with its header, no layout is empty.
    header.place(|layout| unsafe { if is_zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } })
}

unsafe extern "C" fn realloc(room: *mut c_void, size: usize) -> *mut c_void {
    if room.is_null() {
        return calloc(1, size);
    }
    // SAFETY: tree-sitter passes a live block of ours, which is resized with the layout that it was made with.
    unsafe {
        let (block, old) = Header::take(room);
        Header { size, is_stack_node: false }.place(|new| alloc::realloc(block, old, new.size()))
    }
}

unsafe extern "C" fn free(room: *mut c_void) {
    if !room.is_null() {
        // SAFETY: tree-sitter passes a live block of ours, which is freed with the layout that it was made with.
        unsafe {
            let (block, layout) = Header::take(room);
            alloc::dealloc(block, layout);
        }
    }
}
