//! The global allocator, which has all the RAM after the statics.

use holdall_heap::GlobalHeap;
use holdall_kernel::Reserve;

pub(super) static RESERVE: Reserve = Reserve::new();

#[global_allocator]
pub(super) static HEAP: GlobalHeap = GlobalHeap::new(&RESERVE);

unsafe extern "C" {
    /// From `memory.x`.
    static mut _heap_end: u8;
}

/// # Safety
///
/// This must be called only once.
pub(super) unsafe fn start() {
    let start = cortex_m_rt::heap_start().expose_provenance();
    let memory = start..(&raw mut _heap_end).addr();
    // SAFETY: the linker puts nothing there, and the caller gives it away only once.
    unsafe { HEAP.claim(&mut [memory]) };
}
