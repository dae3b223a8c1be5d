//! A task's address space.

use serde::{Deserialize, Serialize};

use crate::image::{Bytes, List};

/// Bytes that are mostly zeros.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sparse<'a> {
    pub(crate) len: u32,
    /// Each has the number of zeros before it. Zeros follow the last.
    #[serde(borrow)]
    pub(crate) runs: List<'a, (u32, Bytes<'a>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Memory<'a> {
    /// How far below the origin the bytes start.
    pub(crate) below_origin: u32,
    #[serde(borrow)]
    pub(crate) bytes: Sparse<'a>,
    pub(crate) here: u32,
    /// Which of the image's sets of buffers it has, and whether it has written to them.
    pub(crate) buffers: (u32, bool),
    pub(crate) annex: Option<Annex<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Annex<'a> {
    /// The heap's pages of 512 bytes, from the origin down.
    #[serde(borrow)]
    pub(crate) heap: List<'a, Pages>,
    /// The pages and runs that have room, the next to be used last. Any order is sound, and this one
    /// has `allocate` go on to give the addresses that it would have.
    pub(crate) reuse: List<'a, u32>,
    pub(crate) given_back: u32,
    /// Each name of `replaces`, with its text.
    pub(crate) substitutions: List<'a, [Bytes<'a>; 2]>,
    /// The place, block and changed mark of each block buffer, the most recently used first.
    pub(crate) block_buffers: List<'a, (u8, Option<u32>, bool)>,
    /// Input that was read ahead, last byte first.
    pub(crate) unread: Bytes<'a>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Pages {
    Free(u32),
    /// One region.
    Large(u32),
    /// One page of regions of this size, with a bit for each that is in use.
    Small(u16, u64),
}
