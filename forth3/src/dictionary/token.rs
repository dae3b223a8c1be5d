//! Execution tokens. The lower half of one is that of its word's index, and the upper half is a
//! stamp that changes when words are forgotten. So a word that takes another's index does not
//! answer to its token.

use super::{Word, WordId};

/// An execution token: the cell that `'` gives and `execute` takes.
///
/// It is checked on each use, and is refused once its word has been forgotten, as by a `marker`.
/// It holds in its own VM and in that VM's later forks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Xt(pub i32);

/// Words whose indices differ by this have the same lower half.
const PERIOD: usize = 1 << u16::BITS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp(u16);

impl Default for Stamp {
    /// The first tokens are neither small numbers nor addresses, so a mix-up is caught.
    fn default() -> Self {
        Self(0x1f00)
    }
}

impl Stamp {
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

/// The word that has this token.
#[inline(always)]
pub(crate) fn find_token(words: &[Word], xt: Xt) -> Option<WordId> {
    let (mut index, stamp) = (usize::from(xt.0 as u16), Stamp((xt.0 >> u16::BITS) as u16));
    while words.get(index)?.stamp != stamp {
        core::hint::cold_path();
        index += PERIOD;
    }
    Some(WordId(index as u32))
}
