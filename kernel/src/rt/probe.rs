//! Asking the allocator for room. Its figures cannot tell, as free space may be in pieces.

use alloc::vec::Vec;
use core::hint::black_box;

/// More than the futures, names and cached blocks that any one step on the disk allocates.
const HEADROOM: usize = 40 * 1024;

pub(crate) struct NoRoom;

/// Checks that one block of `bytes` is free now. That proves no more.
pub(crate) fn probe(bytes: usize) -> Result<(), NoRoom> {
    let mut block = Vec::<u8>::new();
    let found = block.try_reserve_exact(bytes);
    black_box(&block);
    found.map_err(|_| NoRoom)
}

/// Probes for work that cannot be refused halfway: `bytes`, and the small things that go with them.
pub(crate) fn make_sure_of(bytes: usize) -> Result<(), NoRoom> {
    probe(bytes.saturating_add(HEADROOM))
}
