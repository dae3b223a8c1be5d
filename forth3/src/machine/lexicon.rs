//! The dictionary, with the table that says what each of its built-in words does.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut};

use super::{Behaviour, Declaration, Routine};
use crate::{
    dictionary::{Dictionary, Role, Word, WordId, WordList},
    error::{OutOfMemory, Result},
    quota::{Charged, Quota, Shared, footprint},
};

/// The two are shared as one, so a fork counts one reference and a call follows one pointer.
pub(crate) struct Lexicon {
    dictionary: Dictionary,
    /// By the index of the word.
    behaviours: Vec<&'static Behaviour>,
}

impl Lexicon {
    /// Not inlined, or its frame would stay on a microcontroller's stack while words are compiled.
    #[inline(never)]
    pub(super) fn new(built_in: usize, spare: u16, quota: &mut Quota) -> Result<Shared<Self>> {
        let mut behaviours = Vec::new();
        quota.reserve(&mut behaviours, built_in)?;
        Ok(Shared::new(Self {
            dictionary: Dictionary::new(built_in, spare, quota)?,
            behaviours,
        })?)
    }

    /// Adds a built-in word, which has no code yet. No other kind of word may come before it.
    pub(super) fn add_builtin(
        &mut self,
        declaration: &'static Declaration,
        quota: &mut Quota,
    ) -> Result<WordId> {
        debug_assert_eq!(self.behaviours.len(), self.len() as usize);
        let behaviour = &declaration.behaviour;
        let list = match behaviour.internal {
            true => WordList::INTERNAL,
            false => WordList::FORTH,
        };
        let mut word = Word::new(declaration.name(), Role::Builtin, list);
        (word.immediate, word.compile_only) = (behaviour.immediate, behaviour.compile_only);
        word.homonym = behaviour.homonym;
        quota.push(&mut self.behaviours, behaviour)?;
        self.add_permanent(word, quota)
    }

    /// What a word does, if it is built in.
    pub(crate) fn behaviour(&self, word: WordId) -> Option<&'static Behaviour> {
        self.behaviours.get(word.index()).copied()
    }

    /// What the word with this index runs, if it is built in and written in Rust.
    #[inline]
    pub(super) fn routine(&self, index: usize) -> Option<Routine> {
        self.behaviours.get(index)?.routine()
    }
}

impl Deref for Lexicon {
    type Target = Dictionary;

    fn deref(&self) -> &Dictionary {
        &self.dictionary
    }
}

impl DerefMut for Lexicon {
    fn deref_mut(&mut self) -> &mut Dictionary {
        &mut self.dictionary
    }
}

impl Charged for Lexicon {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        Ok(Self {
            dictionary: self.dictionary.try_clone(quota)?,
            behaviours: quota.copy(&self.behaviours)?,
        })
    }

    fn footprint(&self) -> usize {
        self.dictionary.footprint() + footprint(&self.behaviours)
    }
}
