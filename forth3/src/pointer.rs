//! Boxes and shared pointers that fail, where stable Rust's own would abort, on any processor.

use alloc::boxed::Box;

// `Arc` is the VM's own, and `HostArc` is the one that hosts know.
cfg_select! {
    target_has_atomic = "ptr" => {
        pub(crate) use {alloc::sync::Arc as HostArc, core::sync::atomic::AtomicI32, triomphe::Arc};

        pub(crate) fn try_arc<T>(value: T) -> Result<Arc<T>, OutOfMemory> {
            Arc::try_new(value).or(Err(OutOfMemory))
        }

        pub(crate) fn is_unique<T>(arc: &Arc<T>) -> bool {
            arc.is_unique()
        }
    }
    _ => {
        pub(crate) use {portable_atomic::AtomicI32, portable_atomic_util::{Arc, Arc as HostArc}};

        /// This `Arc` cannot fail, so a block of its size is taken and given back first.
        pub(crate) fn try_arc<T>(value: T) -> Result<Arc<T>, OutOfMemory> {
            let probe = try_box(core::mem::MaybeUninit::<([usize; 2], T)>::uninit())?;
            drop(core::hint::black_box(probe));
            Ok(Arc::new(value))
        }

        pub(crate) fn is_unique<T>(arc: &Arc<T>) -> bool {
            Arc::strong_count(arc) == 1
        }
    }
}

/// An allocation that the quota or the allocator refused.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutOfMemory;

pub(crate) fn try_box<T>(value: T) -> Result<Box<T>, OutOfMemory> {
    trybox::or_drop(value).or(Err(OutOfMemory))
}
