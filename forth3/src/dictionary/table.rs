//! One layer's part of a list that runs through all the layers.

use alloc::vec::Vec;

use crate::{
    error::OutOfMemory,
    quota::{Quota, footprint, shrink},
};

/// Indices are those of the whole list, so they hold when layers are added or flattened.
pub(crate) struct Table<T> {
    /// The index of its first item.
    pub(crate) start: u32,
    pub(crate) items: Vec<T>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        let (start, items) = (0, Vec::new());
        Self { start, items }
    }
}

impl<T> Table<T> {
    pub(crate) fn end(&self) -> u32 {
        self.start + self.items.len() as u32
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        self.items.get(index.wrapping_sub(self.start) as usize)
    }

    pub(super) fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        self.items.get_mut(index.wrapping_sub(self.start) as usize)
    }

    /// Makes room for just so many more.
    pub(super) fn reserve(&mut self, more: usize, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let len = self.items.len() + more;
        quota.reserve_exactly(&mut self.items, len)
    }

    /// Drops the items from `end` on.
    pub(super) fn truncate(&mut self, end: u32) {
        truncate(&mut self.items, end.saturating_sub(self.start) as usize);
    }

    pub(super) fn footprint(&self) -> usize {
        footprint(&self.items)
    }
}

impl<T: Copy> Table<T> {
    /// Adds a copy of the next layer's part.
    pub(super) fn absorb(&mut self, next: &Self, quota: &mut Quota) -> Result<(), OutOfMemory> {
        quota.extend(&mut self.items, &next.items)
    }
}

/// A microcontroller's tables are shorter than this, and could not get their room back.
const WORTH_FREEING: usize = 32 << 10;

/// Shortens a list, and frees its spare room if that is most of it.
pub(super) fn truncate<T>(items: &mut Vec<T>, len: usize) {
    items.truncate(len);
    if footprint(items) > 2 * size_of_val(&items[..]) + WORTH_FREEING {
        shrink(items, items.len() + items.len() / 4);
    }
}
