//! Counts the machine's heap.

#![allow(unsafe_code)]

#[cfg(not(target_env = "musl"))]
mod mimalloc;
#[cfg(target_env = "musl")]
mod musl;

use std::{
    alloc::{GlobalAlloc, Layout},
    cell::Cell,
};

#[cfg(not(target_env = "musl"))]
use self::mimalloc::Direct as Inner;
#[cfg(target_env = "musl")]
use musl::Locked as Inner;

thread_local! {
    static USED: Cell<isize> = const { Cell::new(0) };
}

/// Bytes allocated by this thread and not yet freed by it.
///
/// The count is per thread so that the threads which stand in for hardware do
/// not use up the machine's memory. They must not trade heap objects with the
/// kernel's thread.
pub(crate) fn used() -> usize {
    USED.get().try_into().unwrap_or(0)
}

/// Like [`used`], but negative if the thread has freed what others allocated.
pub(crate) fn balance() -> isize {
    USED.get()
}

/// Takes on a change in another thread's [`balance`], after trading with it.
pub(crate) fn adjust(bytes: isize) {
    USED.set(USED.get() + bytes);
}

/// Runs something whose allocations belong to the host and not to the machine.
pub fn uncounted<T>(action: impl FnOnce() -> T) -> T {
    let before = USED.get();
    let result = action();
    USED.set(before);
    result
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(block: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
    if !block.is_null() {
        USED.set(USED.get() + new_size.cast_signed() - old_size.cast_signed());
    }
    block
}

// SAFETY: every call goes to `Inner` unchanged, and counting never allocates.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        count(unsafe { Inner.alloc(layout) }, 0, layout.size())
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(block, layout.size(), 0);
        // SAFETY: the caller keeps the same contract.
        unsafe { Inner.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        let moved = unsafe { Inner.realloc(block, layout, size) };
        count(moved, layout.size(), size)
    }
}
