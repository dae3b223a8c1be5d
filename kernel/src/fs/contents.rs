//! What all the handles to one file have in common.

use core::cell::Cell;

use maitake_sync::Mutex;

use super::Handle;

#[derive(Default)]
pub(super) struct Contents {
    /// Held through a whole read, write or resize, which may take many steps on
    /// the disk. Other files get their turns in between, and this one does not.
    pub(super) lock: Mutex<()>,
    pub(super) handles: Cell<usize>,
    /// Counts changes. Whatever was read ahead before one is out of date.
    pub(super) changes: Cell<u64>,
    /// The one handle that may have gathered writes. So they reach the volume in
    /// order, and before any handle looks.
    pub(super) gatherer: Cell<Option<Handle>>,
    /// A change of several steps that has begun. If this is set while the lock is
    /// free, it failed or its task was stopped, and it has yet to be taken back.
    pub(super) unfinished: Cell<Option<Change>>,
    /// The file is at least this long, unless another program has cut it.
    pub(super) least_size: Cell<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) handle: Handle,
    pub(super) size_before: u64,
}
