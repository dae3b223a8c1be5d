//! Execution tokens. The lower half of one is that of its word's index, and the upper half is a
//! stamp that changes when words are forgotten. So a word that takes another's index does not
//! answer to its token.

use super::{Dictionary, Word, WordId, WordList};
use crate::{Error, ThrowCode, error::Result};

/// An execution token: the cell that `'` gives and `execute` takes.
///
/// It is checked on each use, and is refused once its word has been forgotten, as by a `marker`.
/// It holds in its own VM and in that VM's later forks, unless it is [revoked](crate::Forth::revoke).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Xt(pub i32);

impl Xt {
    /// The action of a deferred word that has none. No word has its stamp.
    pub(crate) const UNSET: Self = Self(0xffff_def0_u32 as i32);

    /// That of a word which was added before any was forgotten.
    #[cfg(feature = "freeze")]
    pub(crate) fn at_first(word: WordId) -> Self {
        Stamp::default().token_of(word)
    }
}

/// Words whose indices differ by this have the same lower half.
const PERIOD: u32 = 1 << u16::BITS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp(u16);

impl Default for Stamp {
    /// The first tokens are neither small numbers nor addresses, so a mix-up is caught.
    fn default() -> Self {
        Self(0x1f00)
    }
}

impl Stamp {
    #[cfg(feature = "freeze")]
    pub(super) fn of(xt: Xt) -> Self {
        Self((xt.0 >> u16::BITS) as u16)
    }

    /// The next that makes no small number a token.
    pub(super) fn successor(self) -> Self {
        Self(if self.0 >= u16::MAX - 1 {
            1
        } else {
            self.0 + 1
        })
    }

    pub(super) fn token_of(self, word: WordId) -> Xt {
        Xt((u32::from(self.0) << u16::BITS | u32::from(word.0 as u16)) as i32)
    }
}

impl Dictionary {
    pub(crate) fn xt(&self, id: WordId) -> Xt {
        self.token_of(id, self.word(id).stamp)
    }

    #[inline]
    pub(super) fn token_of(&self, id: WordId, stamp: Stamp) -> Xt {
        #[cfg(feature = "freeze")]
        if let Some(renumbering) = &self.renumbering {
            return renumbering.token_of(id, stamp);
        }
        stamp.token_of(id)
    }

    /// The word that has this token, even if no program may use that.
    #[cfg_attr(feature = "optimiser", inline(always))]
    pub(crate) fn bearer(&self, xt: Xt) -> Option<(WordId, Word)> {
        #[cfg(feature = "freeze")]
        if let Some(renumbering) = &self.renumbering {
            return renumbering.bearer(xt, self);
        }
        let (mut id, stamp) = (
            WordId((xt.0 as u16).into()),
            Stamp((xt.0 >> u16::BITS) as u16),
        );
        loop {
            let word = self.get(id)?;
            if word.stamp == stamp {
                return Some((id, word));
            }
            core::hint::cold_path();
            id.0 += PERIOD;
        }
    }

    /// The word for a token that a program has given, which it may have guessed. The helpers of
    /// built-in words are refused too, or they would be a way round a word that is revoked.
    #[cfg_attr(feature = "optimiser", inline(always))]
    pub(crate) fn callable(&self, xt: Xt) -> Option<(WordId, Word)> {
        let is_open =
            |&(id, word): &(_, Word)| word.list != WordList::INTERNAL && !self.is_revoked(id);
        self.bearer(xt).filter(is_open)
    }

    /// As [`Self::callable`], with an error.
    pub(crate) fn resolve(&self, xt: Xt) -> Result<WordId> {
        Ok(self.callable(xt).ok_or_else(|| Self::invalid_xt(xt))?.0)
    }

    #[cold]
    pub(crate) fn invalid_xt(xt: Xt) -> Error {
        let message = match xt {
            Xt::UNSET => "the deferred word has no action yet",
            _ => "invalid execution token",
        };
        Error::new(ThrowCode::INVALID_ADDRESS, message)
    }
}
