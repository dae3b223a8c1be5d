//! Built-in words. All that is known of one beforehand stays in its static table, so each takes
//! only a few bytes of RAM.

use super::{Dictionary, Name, Role, Word, WordId, WordList, code::NO_CODE};
use crate::{error::OutOfMemory, quota::Quota};

/// What a word does with the execution token on top of the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenUse {
    Execute,
    Catch,
    Compile,
    /// It gives the address of the word's data.
    #[cfg(feature = "optimiser")]
    Body,
}

/// What the optimiser compiles in place of a call of a built-in word.
#[cfg(feature = "optimiser")]
pub(crate) enum Shortcut {
    Ops(&'static [super::Op]),
    Leaf(crate::leaf::Leaf),
}

/// What sets a word apart. They are one field, as a fifth byte would cost each declaration four.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Peculiarity {
    None,
    /// It does one thing when it is interpreted, and compiles that when it is compiled.
    Dual,
    /// Only other built-in words can find it.
    Internal,
    Takes(TokenUse),
}

/// How the text interpreter treats a built-in word.
#[derive(Clone, Copy)]
pub(crate) struct Manner {
    pub(crate) immediate: bool,
    pub(crate) compile_only: bool,
    /// See [`Forth::mark_homonym`](crate::Forth::mark_homonym).
    pub(crate) homonym: bool,
    pub(crate) peculiarity: Peculiarity,
    #[cfg(feature = "optimiser")]
    pub(crate) shortcut: Option<&'static Shortcut>,
}

/// Without the `help-text` feature, not even the places of the stack effect and help take flash.
pub(crate) struct Heading {
    #[cfg(feature = "help-text")]
    doc: super::WordDoc,
    #[cfg(not(feature = "help-text"))]
    name: &'static str,
    pub(crate) manner: Manner,
}

impl Heading {
    pub(crate) const fn new(doc: super::WordDoc, manner: Manner) -> Self {
        Self {
            #[cfg(feature = "help-text")]
            doc,
            #[cfg(not(feature = "help-text"))]
            name: doc.name,
            manner,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct BuiltIn {
    pub(super) heading: &'static Heading,
    /// These are as a [`Word`]'s.
    pub(super) entry: u16,
    pub(super) older: u16,
    #[cfg(feature = "optimiser")]
    pub(super) inlining: super::word::Inlining,
}

impl BuiltIn {
    #[inline(always)]
    pub(super) fn word(&self) -> Word {
        let Heading { manner, .. } = self.heading;
        let name = cfg_select! {
            feature = "help-text" => Name::Declared(&self.heading.doc),
            _ => Name::Bare(&self.heading.name),
        };
        let list = match manner.peculiarity {
            Peculiarity::Internal => WordList::INTERNAL,
            _ => WordList::FORTH,
        };
        Word {
            immediate: manner.immediate,
            compile_only: manner.compile_only,
            hidden: u32::from(self.entry) == NO_CODE,
            entry: self.entry.into(),
            older: self.older.into(),
            #[cfg(feature = "optimiser")]
            inlining: self.inlining,
            ..Word::new(name, Role::Builtin, list)
        }
    }
}

impl Dictionary {
    /// The leaf with this index, if that word is one.
    #[cfg(feature = "optimiser")]
    #[inline(always)]
    pub(crate) fn leaf(&self, index: u32) -> Option<&'static crate::leaf::Leaf> {
        let word = self
            .layer_of_word(WordId(index))
            .built_in
            .get(index as usize)?;
        match word.heading.manner.shortcut? {
            Shortcut::Leaf(leaf) => Some(leaf),
            Shortcut::Ops(_) => None,
        }
    }

    /// Adds a word to the bottom layer. It is hidden until it has code.
    pub(crate) fn add_builtin(
        &mut self,
        heading: &'static Heading,
        quota: &mut Quota,
    ) -> Result<WordId, OutOfMemory> {
        let id = WordId(self.len());
        let word = BuiltIn {
            heading,
            entry: NO_CODE as u16,
            older: u16::MAX,
            #[cfg(feature = "optimiser")]
            inlining: Default::default(),
        };
        quota.push(&mut self.built_in, word)?;
        (self.words.start, self.origins.start, self.facts.permanent) =
            (id.0 + 1, id.0 + 1, id.0 + 1);
        self.chain(id);
        Ok(id)
    }
}
