//! Words that the host has taken away. Code that was compiled before still calls them.

use alloc::vec::Vec;

use super::{Dictionary, WordId};
use crate::{
    error::OutOfMemory,
    pointer::{Arc, is_unique, try_arc},
    quota::Quota,
};

/// A bit for each word, up to the newest that is revoked. Layers share it until one changes it.
#[derive(Clone, Default)]
pub(super) struct Revoked(Option<Arc<Vec<u8>>>);

impl Revoked {
    #[inline(always)]
    fn bits(&self) -> &[u8] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    fn edit(&mut self) -> Result<&mut Vec<u8>, OutOfMemory> {
        if !self.0.as_ref().is_some_and(is_unique) {
            self.0 = Some(try_arc(Quota::unlimited().copy(self.bits())?)?);
        }
        self.0.as_mut().and_then(Arc::get_mut).ok_or(OutOfMemory)
    }

    /// Lets new words take the places from `first` on.
    pub(super) fn forget_from(&mut self, first: WordId) -> Result<(), OutOfMemory> {
        let byte = first.index() / 8;
        if byte < self.bits().len() {
            let bits = self.edit()?;
            bits[byte] &= (1 << (first.0 % 8)) - 1;
            bits.truncate(byte + 1);
        }
        Ok(())
    }
}

impl Dictionary {
    #[inline(always)]
    pub(crate) fn is_revoked(&self, word: WordId) -> bool {
        let byte = self.revoked.bits().get(word.index() / 8);
        byte.is_some_and(|byte| byte >> (word.0 % 8) & 1 == 1)
    }

    /// Revokes all of `words`, or none.
    pub(crate) fn revoke(&mut self, words: &[WordId]) -> Result<(), OutOfMemory> {
        let bits = self.revoked.edit()?;
        let newest = words.iter().max().map_or(0, |word| word.index());
        Quota::unlimited().pad(bits, newest / 8 + 1, 0)?;
        for word in words {
            bits[word.index() / 8] |= 1 << (word.0 % 8);
        }
        self.facts.revocations = self.facts.revocations.wrapping_add(1);
        // `immediate` and `does>` would change it.
        self.facts.latest.take_if(|latest| words.contains(latest));
        Ok(())
    }
}
