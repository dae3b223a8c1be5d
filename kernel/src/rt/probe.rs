//! Asking the allocator for room. Its figures cannot tell, as free space may be in pieces.

use alloc::vec::Vec;
use core::hint::black_box;

/// More than the futures, names and cached blocks that any one step on the disk allocates.
const HEADROOM: usize = 40 * 1024;

pub(crate) struct NoRoom;

#[cfg(feature = "freeze")]
impl From<NoRoom> for forth3::Error {
    fn from(_: NoRoom) -> Self {
        forth3::ThrowCode::OUT_OF_MEMORY.into()
    }
}

/// An empty vector with room for exactly `len` items.
pub(crate) fn try_vec<T>(len: usize) -> Result<Vec<T>, NoRoom> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| NoRoom)?;
    Ok(items)
}

pub(crate) fn try_copy<T: Copy>(items: &[T]) -> Result<Vec<T>, NoRoom> {
    let mut copy = try_vec(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// Checks that one block of `bytes` is free now. That proves no more.
pub(crate) fn probe(bytes: usize) -> Result<(), NoRoom> {
    black_box(try_vec::<u8>(bytes)).map(drop)
}

/// Probes for work that cannot be refused halfway: `bytes`, and the small things that go with them.
pub(crate) fn make_sure_of(bytes: usize) -> Result<(), NoRoom> {
    probe(bytes.saturating_add(HEADROOM))
}
