//! The global allocator.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::RefCell;
use core::ops::Range;
use core::ptr::{self, NonNull};

use critical_section::Mutex;
use holdall_heap::Heap;
use holdall_kernel::{HeapUsage, Reserve};

/// What the platform gives its kernel.
pub(crate) static RESERVE: Reserve = Reserve::new();

#[global_allocator]
static HEAP: Locked = Locked(Mutex::new(RefCell::new(Heap::new(&RESERVE))));

/// Interrupt handlers do not allocate, but one that drops a task's last waker frees the task.
struct Locked(Mutex<RefCell<Heap>>);

impl Locked {
    fn with<R>(&self, use_it: impl FnOnce(&mut Heap) -> R) -> R {
        critical_section::with(|cs| use_it(&mut self.0.borrow_ref_mut(cs)))
    }
}

// SAFETY: every call goes to the heap with the caller's own guarantees, one at a time.
unsafe impl GlobalAlloc for Locked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds `GlobalAlloc::alloc`.
        let block = self.with(|heap| unsafe { heap.allocate(layout) });
        block.map_or(ptr::null_mut(), NonNull::as_ptr)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds `GlobalAlloc::dealloc`.
        self.with(|heap| unsafe { heap.deallocate(block, layout) });
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a live block of this layout, and a non-zero size.
        if self.with(|heap| unsafe { heap.resize(block, layout, size) }) {
            return block;
        }
        // The copy may be megabytes long, so it runs with interrupts on.
        // SAFETY: the caller upholds `GlobalAlloc::realloc`.
        unsafe { holdall_heap::relocate(self, block, layout, size) }
    }
}

/// Gives the heap all of its memory. A range too small to hold a block is left out.
///
/// # Safety
///
/// The ranges must be RAM that nothing else uses from now on, and must not overlap.
pub unsafe fn claim(memory: &mut [Range<usize>]) {
    // SAFETY: the caller gives the ranges up.
    HEAP.with(|heap| unsafe { heap.claim(memory) });
}

/// The allocator's figures.
pub fn usage() -> HeapUsage {
    HEAP.with(|heap| heap.usage())
}
