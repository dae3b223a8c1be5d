//! The allocator of the Beepy's packages, which are built without the C compiler that mimalloc needs.

use std::{
    alloc::{GlobalAlloc, Layout},
    ptr,
    sync::{Mutex, MutexGuard, PoisonError},
};

use dlmalloc::{Allocator, Dlmalloc};
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};

/// dlmalloc's own source of pages shrinks with `mremap`, after which `qemu-arm` 7.2 takes away the
/// wrong pages.
struct Pages;

// SAFETY: what `alloc` gives is fresh, zeroed and writable until it is given back.
unsafe impl Allocator for Pages {
    fn alloc(&self, size: usize) -> (*mut u8, usize, u32) {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: with no address given, the mapping replaces nothing.
        let pages = unsafe { mmap_anonymous(ptr::null_mut(), size, access, MapFlags::PRIVATE) };
        (pages.unwrap_or(ptr::null_mut()).cast(), size, 0)
    }

    fn remap(&self, _: *mut u8, _: usize, _: usize, _: bool) -> *mut u8 {
        ptr::null_mut()
    }

    fn free_part(&self, pages: *mut u8, old_size: usize, new_size: usize) -> bool {
        self.free(pages.wrapping_add(new_size), old_size - new_size)
    }

    fn free(&self, pages: *mut u8, size: usize) -> bool {
        // SAFETY: only dlmalloc calls this, with pages from `alloc` that hold no block.
        unsafe { munmap(pages.cast(), size) }.is_ok()
    }

    fn can_release_part(&self, _: u32) -> bool {
        true
    }

    fn allocates_zeros(&self) -> bool {
        true
    }

    fn page_size(&self) -> usize {
        4096
    }
}

pub(super) struct Locked;

fn heap() -> MutexGuard<'static, Dlmalloc<Pages>> {
    static HEAP: Mutex<Dlmalloc<Pages>> = Mutex::new(Dlmalloc::new_with_allocator(Pages));
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

// SAFETY: every call goes to dlmalloc unchanged, and the lock never allocates.
unsafe impl GlobalAlloc for Locked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe { heap().malloc(layout.size(), layout.align()) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { heap().free(block, layout.size(), layout.align()) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe { heap().realloc(block, layout.size(), layout.align(), size) }
    }
}
