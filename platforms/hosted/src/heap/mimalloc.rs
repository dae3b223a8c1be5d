//! mimalloc, as a quarter of a fork's instructions would go to glibc's allocator.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

/// The crate always asks for an alignment, which doubles the work for a block of over 1 KiB.
pub(super) struct Direct;

// SAFETY: all blocks are mimalloc's, which frees or resizes any that it gave, however aligned.
unsafe impl GlobalAlloc for Direct {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.align() <= align_of::<usize>() {
            // SAFETY: any size is allowed, and every block is aligned for a pointer.
            return unsafe { libmimalloc_sys::mi_malloc(layout.size()) }.cast();
        }
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.realloc(block, layout, size) }
    }
}
