//! Taking on what a reloaded file has added to a copy of the memory.

use super::{Memory, ORIGIN, SCRATCH};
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

    /// Takes the copy's heap, and `with_data` what it has added to data space.
    pub(crate) fn take_additions(&mut self, mut copy: Self, with_data: bool) {
        let (ours, theirs) = (
            (ORIGIN - self.start) as usize,
            (ORIGIN - copy.start) as usize,
        );
        let own = self.bytes[ours..].iter().take(if with_data {
            (self.here - ORIGIN) as usize
        } else {
            usize::MAX
        });
        (copy.bytes[theirs..].iter_mut().zip(own)).for_each(|(to, from)| *to = *from);
        (self.bytes, self.start) = (copy.bytes, copy.start);
        self.here = if with_data { copy.here } else { self.here };
        if let (Some(ours), Some(theirs)) = (self.annex.as_deref_mut(), copy.annex) {
            (ours.heap, ours.substitutions) = (theirs.heap, theirs.substitutions);
            ours.substitution_bytes = theirs.substitution_bytes;
        }
    }
}
