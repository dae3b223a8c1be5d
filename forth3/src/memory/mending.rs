//! Taking on what a reloaded file has added to a copy of the memory.

use alloc::vec::Vec;

use super::{Memory, SCRATCH, Span};
use crate::{error::Result, quota::Quota};

impl Memory {
    /// The half of [`Self::take_additions`] that can fail.
    pub(crate) fn prepare_for_additions(&mut self, copy: &Self, quota: &mut Quota) -> Result {
        if copy.annex.is_some() {
            self.edit_annex(quota)?;
        }
        Ok(())
    }

    /// What has been touched of the space above `here`.
    pub(crate) fn scratch(&self) -> &[u8] {
        let above = self
            .bytes
            .get((self.here - self.start) as usize..)
            .unwrap_or_default();
        &above[..above.len().min(SCRATCH as usize)]
    }

    /// Then any new data that is not zero is what the file has put there.
    pub(crate) fn clear_scratch(&mut self) {
        self.bytes
            .iter_mut()
            .skip((self.here - self.start) as usize)
            .for_each(|byte| *byte = 0);
    }

    /// All that is allocated.
    pub(crate) fn regions(&self) -> Result<Vec<Span>> {
        let mut regions = Vec::new();
        for start in self
            .annex()
            .into_iter()
            .flat_map(|annex| annex.heap.starts())
        {
            if let Some(len) = self.capacity(start) {
                Quota::unlimited().push(&mut regions, Span { start, len })?;
            }
        }
        Ok(regions)
    }

    /// Takes the copy's heap and data space, but its `here` only `with_data`.
    pub(crate) fn take_additions(&mut self, copy: Self, with_data: bool) {
        (self.bytes, self.start) = (copy.bytes, copy.start);
        self.here = if with_data { copy.here } else { self.here };
        if let (Some(ours), Some(theirs)) = (self.annex.as_deref_mut(), copy.annex) {
            (ours.heap, ours.substitutions) = (theirs.heap, theirs.substitutions);
            ours.substitution_bytes = theirs.substitution_bytes;
        }
    }
}
