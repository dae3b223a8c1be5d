//! The global allocator.

use core::ops::Range;

use holdall_heap::GlobalHeap;
use holdall_kernel::{HeapUsage, Reserve};

/// What the platform gives its kernel.
pub(crate) static RESERVE: Reserve = Reserve::new();

#[global_allocator]
static HEAP: GlobalHeap = GlobalHeap::new(&RESERVE);

/// Gives the heap all of its memory. A range too small to hold a block is left out.
///
/// # Safety
///
/// The ranges must be RAM that nothing else uses from now on, and must not overlap.
pub unsafe fn claim(memory: &mut [Range<usize>]) {
    // SAFETY: the caller gives the ranges up.
    unsafe { HEAP.claim(memory) };
}

/// The allocator's figures.
pub fn usage() -> HeapUsage {
    HEAP.usage()
}
