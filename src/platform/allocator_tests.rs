use std::sync::mpsc::sync_channel;

use super::*;

const SIZES: [usize; 7] = [1, 24, SMALL_BYTES, SMALL_BYTES + 1, SHARED_BYTES, SHARED_BYTES + 1, 5 * SHARED_BYTES];

struct Block(*mut u8, Layout);

// SAFETY: it owns its memory.
unsafe impl Send for Block {}

impl Block {
    fn zeroed(size: usize, align: usize) -> Self {
        let layout = Layout::from_size_align(size, align).unwrap();
        // SAFETY: no test asks for an empty block.
        Self(unsafe { ALLOCATOR.alloc_zeroed(layout) }, layout)
    }

    fn bytes(&mut self) -> &mut [u8] {
        assert!(!self.0.is_null() && self.0.addr().is_multiple_of(self.1.align()));
        // SAFETY: the block has this size, and all of it has been written.
        unsafe { std::slice::from_raw_parts_mut(self.0, self.1.size()) }
    }

    /// Returns whether the system had the memory.
    fn resize(&mut self, size: usize) -> bool {
        // SAFETY: the block is live, and what is added to it is written before it is read.
        unsafe {
            let moved = ALLOCATOR.realloc(self.0, self.1, size);
            if !moved.is_null() {
                moved.add(self.1.size().min(size)).write_bytes(0, size.saturating_sub(self.1.size()));
                (self.0, self.1) = (moved, Layout::from_size_align(size, self.1.align()).unwrap());
            }
            !moved.is_null()
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block is live, and has this layout.
        unsafe { ALLOCATOR.dealloc(self.0, self.1) }
    }
}

/// Whether the address lies in pages that a forked child does not get.
fn is_kept_from_children(address: usize) -> bool {
    let range = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    };
    let maps = std::fs::read_to_string("/proc/self/smaps").unwrap();
    let mut lines = maps.lines().skip_while(|line| !range(line).is_some_and(|range| range.contains(&address)));
    lines.find(|line| line.starts_with("VmFlags:")).is_some_and(|flags| flags.contains(" dc"))
}

#[test]
fn a_block_keeps_its_bytes_and_its_alignment_from_any_size_to_any_other() {
    let pattern = (1..=251).collect::<Vec<u8>>().repeat(5 * SHARED_BYTES / 250);
    for align in [1, 128, 1 << 16] {
        for (from, to) in SIZES.iter().flat_map(|&from| SIZES.map(|to| (from, to))) {
            let (mut block, kept) = (Block::zeroed(from, align), from.min(to));
            assert!(*block.bytes() == vec![0; from], "{from} bytes are not all 0");
            block.bytes().copy_from_slice(&pattern[..from]);
            assert!(block.resize(to) && block.bytes()[..kept] == pattern[..kept], "from {from} to {to}");
        }
    }
}

#[test]
fn a_size_that_the_system_refuses_leaves_the_block_as_it_was() {
    for size in SIZES {
        let mut block = Block::zeroed(size, 8);
        block.bytes().fill(7);
        assert!(!block.resize(1 << 60) && *block.bytes() == vec![7; size]);
    }
}

#[test]
fn threads_may_grow_and_free_each_others_blocks() {
    let (sender, blocks) = sync_channel(64);
    let check = move || {
        for (mut block, mark) in blocks {
            let size = Block::bytes(&mut block).len();
            assert!(block.resize(2 * size) && block.bytes()[..size] == vec![mark; size]);
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(check);
        // More threads than heaps.
        for (mark, sender) in (1_u8..).zip(vec![sender; SMALL_HEAP_COUNT + 4]) {
            scope.spawn(move || {
                for step in 0..500 {
                    let mut block = Block::zeroed(1 + step * step * usize::from(mark) % (2 * SMALL_BYTES), 8);
                    block.bytes().fill(mark);
                    sender.send((block, mark)).unwrap();
                }
            });
        }
    });
}

#[test]
fn a_forked_child_gets_no_block_of_any_size() {
    assert!(!is_kept_from_children((&raw const THREADS_SEEN).addr()));
    for size in SIZES {
        let mut block = Block::zeroed(size, 8);
        assert!(is_kept_from_children(block.0.addr()), "{size}");
        assert!(block.resize(3 * size) && is_kept_from_children(block.0.addr() + 3 * size - 1), "{size}");
    }
}
