//! The test platform's heap. Each thread has its own count and its own end, as each runs a machine.

#![allow(unsafe_code, dead_code, reason = "each test binary uses its own part")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ptr, thread,
};

use holdall_kernel::{HeapUsage, testing::Machine};

thread_local! {
    static USED: Cell<isize> = const { Cell::new(0) };
    static TOTAL: Cell<usize> = const { Cell::new(0) };
    static CEILING: Cell<isize> = const { Cell::new(isize::MAX) };
}

/// A machine on which allocations really fail beyond `total` bytes.
pub(crate) fn machine(total: usize) -> Machine {
    USED.set(0);
    TOTAL.set(total);
    restore();
    Machine::with_heap(|| HeapUsage {
        used: used(),
        total: TOTAL.get(),
    })
}

pub(crate) fn allocated() -> isize {
    USED.get()
}

pub(crate) fn used() -> usize {
    USED.get().try_into().unwrap_or(0)
}

/// Leaves only `room` to allocate while the figures show plenty, as in a fragmented heap.
pub(crate) fn squeeze(room: usize) {
    CEILING.set(USED.get() + room.cast_signed());
}

pub(crate) fn restore() {
    CEILING.set(TOTAL.get().cast_signed());
}

struct Bounded;

#[global_allocator]
static ALLOCATOR: Bounded = Bounded;

// SAFETY: every block comes from `System` and goes back to it, and counting never allocates.
unsafe impl GlobalAlloc for Bounded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let after = USED.get().saturating_add_unsigned(layout.size());
        if after > CEILING.get() && !thread::panicking() {
            return ptr::null_mut();
        }
        USED.set(after);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        USED.set(USED.get().saturating_sub_unsigned(layout.size()));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}
