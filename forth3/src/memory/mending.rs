//! Taking on what a reloaded file has added to a copy of the memory.

use super::{Memory, ORIGIN};
use crate::{error::Result, quota::Quota};

impl Memory {
    /// The half of [`Self::take_additions`] that can fail.
    pub(crate) fn prepare_for_additions(&mut self, copy: &Self, quota: &mut Quota) -> Result {
        if copy.annex.is_some() {
            self.edit_annex(quota)?;
        }
        Ok(())
    }

    /// Takes the copy's heap and data space, but keeps the contents of its own data space.
    pub(crate) fn take_additions(&mut self, mut copy: Self) {
        let (ours, theirs) = (
            (ORIGIN - self.start) as usize,
            (ORIGIN - copy.start) as usize,
        );
        let own = self.bytes[ours..]
            .iter()
            .take((self.here - ORIGIN) as usize);
        (copy.bytes[theirs..].iter_mut().zip(own)).for_each(|(to, from)| *to = *from);
        (self.bytes, self.start, self.here) = (copy.bytes, copy.start, copy.here);
        if let (Some(ours), Some(theirs)) = (self.annex.as_deref_mut(), copy.annex) {
            (ours.heap, ours.substitutions) = (theirs.heap, theirs.substitutions);
            ours.substitution_bytes = theirs.substitution_bytes;
        }
    }
}
