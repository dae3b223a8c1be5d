//! What the optional word sets remember. Most tasks never need it, so it is allocated on first use.

use alloc::{boxed::Box, vec::Vec};
use core::any::Any;

use super::heap::Heap;
use crate::{
    error::OutOfMemory,
    pointer::try_box,
    quota::{Charged, Quota, footprint},
};

/// A job that a word has paused in the middle of, when the stack cannot hold what is left of it.
pub(crate) trait PausedWork: Any + Send + Sync {
    fn footprint(&self) -> usize;
}

/// The state of one block buffer.
#[derive(Clone, Copy)]
pub(crate) struct BlockBuffer {
    /// Which part of [`Buffer::Blocks`](super::Buffer::Blocks) it is.
    pub(crate) place: u8,
    pub(crate) block: Option<u32>,
    pub(crate) updated: bool,
}

#[derive(Default)]
pub(crate) struct Annex {
    pub(super) heap: Heap,
    /// How many bytes the heap gave back when it last shrank.
    pub(super) given_back: usize,
    /// What is being made ready to be the task's memory, with a larger heap.
    pub(super) next_bytes: Vec<u8>,
    /// How many bytes the names and texts below hold.
    pub(crate) substitution_bytes: usize,
    /// The names that `replaces` was given, in lower case and in order, each with its text.
    pub(crate) substitutions: Vec<[Vec<u8>; 2]>,
    /// The most recently used is first.
    pub(crate) block_buffers: Vec<BlockBuffer>,
    /// Input that `ekey` or `read-line` took from the terminal and did not use, last byte first.
    pub(crate) unread: Vec<u8>,
    pub(crate) paused: Option<Box<dyn PausedWork>>,
    /// The debugger's state, while it is watching this task.
    #[cfg(feature = "optimiser")]
    pub(crate) watch: Option<Box<dyn PausedWork>>,
}

impl Annex {
    pub(super) fn boxed(self, quota: &mut Quota) -> Result<Box<Self>, OutOfMemory> {
        let boxed = try_box(self)?;
        quota.charge(size_of::<Self>())?;
        Ok(boxed)
    }
}

impl Charged for Annex {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        let mut substitutions = Vec::new();
        for [name, text] in &self.substitutions {
            let copy = [quota.copy(name)?, quota.copy(text)?];
            quota.push(&mut substitutions, copy)?;
        }
        Ok(Self {
            heap: self.heap.try_clone(quota)?,
            given_back: self.given_back,
            substitution_bytes: self.substitution_bytes,
            substitutions,
            // A child that kept its parent's buffers would write old data over newer.
            ..Self::default()
        })
    }

    fn footprint(&self) -> usize {
        let watch = cfg_select! {
            feature = "optimiser" => self.watch.as_deref().map_or(0, PausedWork::footprint),
            _ => 0,
        };
        size_of::<Self>()
            + watch
            + self.heap.footprint()
            + footprint(&self.unread)
            + footprint(&self.block_buffers)
            + footprint(&self.substitutions)
            + self.substitution_bytes
            + footprint(&self.next_bytes)
            + self.paused.as_deref().map_or(0, PausedWork::footprint)
    }
}
