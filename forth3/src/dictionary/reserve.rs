//! Room for definitions that is made at the start, as a small heap cannot move a table that is full.

use super::{Dictionary, Origin, Word, code::Code};
use crate::{
    error::OutOfMemory,
    quota::{Quota, shrink},
};

/// What the name and the strings of a definition of one line take, on average.
const TEXT_PER_DEFINITION: usize = 8;

impl Dictionary {
    /// The bytes that [`Self::reserve`] takes for each, with its share of the hash chains.
    pub(crate) const PER_DEFINITION: usize =
        Code::PER_DEFINITION + size_of::<Word>() + size_of::<Origin>() + TEXT_PER_DEFINITION + 4;

    /// Makes room in this layer for so many more definitions of one line.
    pub(crate) fn reserve(&mut self, more: usize, quota: &mut Quota) -> Result<(), OutOfMemory> {
        self.code.reserve(more, quota)?;
        self.words.reserve(more, quota)?;
        self.origins.reserve(more, quota)?;
        self.text.reserve(more * TEXT_PER_DEFINITION, quota)?;
        self.rechain(self.words.items.len() + more, quota)
    }

    /// About how many bytes of that room are left.
    pub(crate) fn reserved(&self) -> usize {
        (self.words.items.capacity() - self.words.items.len()) * Self::PER_DEFINITION
    }

    /// Gives back most of that room.
    pub(crate) fn release(&mut self) {
        // Each must be copied to be cut down, and so the smallest makes way for the next.
        shrink(&mut self.origins.items, 0);
        shrink(&mut self.words.items, 0);
        shrink(&mut self.code.instrs.items, 0);
    }
}
