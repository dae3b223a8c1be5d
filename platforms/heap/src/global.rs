//! The heap as a global allocator.

use core::{
    alloc::{GlobalAlloc, Layout},
    cell::RefCell,
    ops::Range,
    ptr::{self, NonNull},
};

use critical_section::Mutex;
use holdall_kernel::{HeapUsage, Reserve};

use crate::{Heap, relocate};

/// A [`Heap`] behind a critical section, for `#[global_allocator]`.
///
/// Interrupt handlers do not allocate, but one that drops a task's last waker frees the task.
pub struct GlobalHeap(Mutex<RefCell<Heap>>);

impl GlobalHeap {
    /// As [`Heap::new`].
    pub const fn new(reserve: &'static Reserve) -> Self {
        Self(Mutex::new(RefCell::new(Heap::new(reserve))))
    }

    /// Gives the heap all of its memory.
    ///
    /// # Safety
    ///
    /// As for [`Heap::claim`].
    pub unsafe fn claim(&self, memory: &mut [Range<usize>]) {
        // SAFETY: the caller gives the ranges up.
        self.with(|heap| unsafe { heap.claim(memory) });
    }

    /// The figures for [`Platform::heap`](holdall_kernel::Platform::heap).
    pub fn usage(&self) -> HeapUsage {
        self.with(|heap| heap.usage())
    }

    fn with<R>(&self, action: impl FnOnce(&mut Heap) -> R) -> R {
        critical_section::with(|cs| action(&mut self.0.borrow_ref_mut(cs)))
    }
}

// SAFETY: every call goes to the heap with the caller's own guarantees, one at a time.
unsafe impl GlobalAlloc for GlobalHeap {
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
        // The copy may be long, so it runs with interrupts on.
        // SAFETY: the caller upholds `GlobalAlloc::realloc`.
        unsafe { relocate(self, block, layout, size) }
    }
}
