//! The tokens of a thawed dictionary whose words are not where they were, as when a later release has
//! more built-in words. A program may have stored a token anywhere, so each word keeps its own.

use alloc::vec::Vec;

use super::{Dictionary, Word, WordId, Xt, token::Stamp};
use crate::{
    error::Result,
    image::ensure,
    quota::{Quota, footprint},
};

/// So few tokens have the same lower half that a new word soon finds a stamp that is free.
const MOST_ALIKE: usize = 1024;

pub(crate) struct Renumbering {
    /// Those of the first words, none of which can be forgotten.
    tokens: Vec<Xt>,
    /// The indices of those words, in the order of their tokens.
    by_token: Vec<u32>,
    /// What is added to any later word's index, for the lower half of its token.
    shift: u16,
}

/// Tokens with the same lower half sort together.
fn key(xt: Xt) -> u32 {
    xt.0.cast_unsigned().rotate_left(u16::BITS)
}

impl Renumbering {
    pub(crate) fn new(tokens: Vec<Xt>, shift: u16, quota: &mut Quota) -> Result<Self> {
        let mut by_token = Vec::new();
        quota.reserve_exactly(&mut by_token, tokens.len())?;
        by_token.extend(0..tokens.len() as u32);
        let key_of = |index: &u32| key(tokens[*index as usize]);
        by_token.sort_unstable_by_key(key_of);
        let are_distinct = by_token.is_sorted_by(|a, b| key_of(a) < key_of(b));
        let mut alike = by_token.chunk_by(|a, b| key_of(a) >> u16::BITS == key_of(b) >> u16::BITS);
        ensure(
            are_distinct && alike.all(|it| it.len() <= MOST_ALIKE),
            "the tokens",
        )?;
        Ok(Self {
            tokens,
            by_token,
            shift,
        })
    }

    pub(super) fn footprint(&self) -> usize {
        footprint(&self.tokens) + footprint(&self.by_token)
    }

    pub(super) fn token_of(&self, word: WordId, stamp: Stamp) -> Xt {
        let shifted = || stamp.token_of(WordId(word.0 + u32::from(self.shift)));
        self.tokens
            .get(word.index())
            .copied()
            .unwrap_or_else(shifted)
    }

    #[inline(never)]
    pub(super) fn bearer(&self, xt: Xt, dictionary: &Dictionary) -> Option<(WordId, Word)> {
        let with_word = |index| Some((WordId(index), dictionary.get(WordId(index))?));
        let first = u32::from((xt.0 as u16).wrapping_sub(self.shift));
        let mut later = (first..).step_by(1 << u16::BITS).map_while(with_word);
        let found = later.find(|&(id, word)| self.token_of(id, word.stamp) == xt);
        found.or_else(|| {
            let key_of = |index: &u32| key(self.tokens[*index as usize]);
            with_word(self.by_token[self.by_token.binary_search_by_key(&key(xt), key_of).ok()?])
        })
    }
}
