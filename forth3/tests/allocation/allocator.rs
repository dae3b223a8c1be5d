//! A global allocator that fails when it is told to, on the thread that told it, and counts bytes.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    ptr,
};

/// Which allocations fail, counting from zero.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Plan {
    Only(usize),
    AllFrom(usize),
}

thread_local! {
    static PLAN: Cell<Option<Plan>> = const { Cell::new(None) };
    static COUNT: Cell<usize> = const { Cell::new(0) };
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// How many more bytes this thread has allocated than it has freed.
pub(crate) fn bytes_held() -> isize {
    HELD.get()
}

/// Runs `work` under `plan`, and also tells whether any allocation failed.
pub(crate) fn failing<R>(plan: Plan, work: impl FnOnce() -> R) -> (R, bool) {
    COUNT.set(0);
    PLAN.set(Some(plan));
    let result = work();
    PLAN.set(None);
    let (Plan::Only(first) | Plan::AllFrom(first)) = plan;
    (result, COUNT.get() > first)
}

/// Runs the test's own work, whose allocations neither count nor fail.
pub(crate) fn spared<R>(work: impl FnOnce() -> R) -> R {
    let plan = PLAN.take();
    let result = work();
    PLAN.set(plan);
    result
}

struct Failing;

// SAFETY: every block comes from `System` and goes back to it.
//
// The default `realloc` allocates anew, as small heaps do, so even shrinking can fail.
unsafe impl GlobalAlloc for Failing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let number = || COUNT.replace(COUNT.get() + 1);
        match PLAN.get() {
            Some(Plan::Only(failing)) if number() == failing => ptr::null_mut(),
            Some(Plan::AllFrom(first)) if number() >= first => ptr::null_mut(),
            _ => {
                HELD.set(HELD.get() + layout.size() as isize);
                // SAFETY: the caller's promises are passed on.
                unsafe { System.alloc(layout) }
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Failing = Failing;
