//! Counts the bytes that are allocated, but only when asked, so that it slows nothing that is timed.

#![expect(unsafe_code, reason = "an allocator cannot be written without it")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

thread_local! {
    static HELD: Cell<Option<isize>> = const { Cell::new(None) };
}

/// Runs `work`, and also gives how many more bytes it allocated than it freed.
pub(crate) fn counting<R>(work: impl FnOnce() -> R) -> (R, isize) {
    HELD.set(Some(0));
    (work(), HELD.take().unwrap_or(0))
}

fn count(before: usize, after: usize) {
    HELD.set(
        HELD.get()
            .map(|held| held + after as isize - before as isize),
    );
}

struct Counting;

// SAFETY: every call is passed on to `System` as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;
