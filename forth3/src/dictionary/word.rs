//! One entry of the dictionary.

use super::{code::NO_CODE, token::Stamp};
use crate::memory::Span;

/// A word's place in the dictionary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WordId(pub(super) u32);

impl WordId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WordList(pub(crate) u16);

impl WordList {
    /// The helpers of built-in words, which no program can search.
    pub(crate) const INTERNAL: Self = Self(0);
    pub(crate) const FORTH: Self = Self(1);

    /// Its place among the lists that a program has made.
    pub(super) fn place_among_made(self) -> Option<usize> {
        self.0.checked_sub(Self::FORTH.0 + 1).map(usize::from)
    }
}

/// A word's name, stack effect and line of help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WordDoc {
    /// What a program calls it.
    pub name: &'static str,
    /// Its stack comment, such as `( n1 n2 -- sum )`.
    pub effect: &'static str,
    /// What it does, in one line.
    pub help: &'static str,
}

impl WordDoc {
    /// Describes a word.
    pub const fn new(name: &'static str, effect: &'static str, help: &'static str) -> Self {
        Self { name, effect, help }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Name {
    Declared(&'static WordDoc),
    /// A built-in word's, whose help has been left out.
    #[cfg(not(feature = "help-text"))]
    Bare(&'static &'static str),
    /// In the dictionary's text. It is empty for `:noname`. A `Span` would widen every word.
    Stored {
        start: u32,
        len: u8,
    },
}

impl Name {
    /// The text must be within [`NAME_LIMIT`](super::NAME_LIMIT).
    pub(crate) fn stored(Span { start, len }: Span) -> Self {
        let len = len as u8;
        Self::Stored { start, len }
    }

    pub(crate) fn doc(self) -> Option<WordDoc> {
        match self {
            Self::Declared(doc) => Some(*doc),
            #[cfg(not(feature = "help-text"))]
            Self::Bare(name) => Some(WordDoc::new(name, "", "")),
            Self::Stored { .. } => None,
        }
    }
}

/// What a value, a constant or a local holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Cell,
    Double,
    Float,
}

/// What made a word, and what words such as `to` and `>body` need to know of it.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// These words come first, and each one's index is its number in the machine's table of them.
    Builtin,
    /// The host's plain word with this index.
    Host(u32),
    /// The host's async word with this index.
    Async(u32),
    Colon,
    Constant(i32),
    /// A double or a float, whose eight bytes are at an address in the dictionary's text.
    WideConstant {
        at: u32,
        shape: Shape,
    },
    /// The size of a structure that has not ended yet.
    OpenStructure,
    /// It adds this offset.
    Field(i32),
    /// Looking up its name finds this word instead.
    Synonym(WordId),
    Vocabulary(WordList),
    Created {
        body: u32,
        /// What it holds, if it was made as a variable.
        shape: Option<Shape>,
    },
    Value {
        body: u32,
        shape: Shape,
    },
    Deferred {
        body: u32,
    },
    Marker,
}

impl Role {
    /// The address of the word's data, if it has any.
    pub(crate) fn body(self) -> Option<u32> {
        match self {
            Self::Created { body, .. } | Self::Value { body, .. } | Self::Deferred { body } => {
                Some(body)
            }
            _ => None,
        }
    }
}

/// What a call to a word tells the translator about the data stack.
#[cfg(feature = "optimiser")]
#[derive(Clone, Copy, Default)]
pub(crate) struct Effect {
    /// The change of depth, if it is always the same.
    pub(crate) net: Option<i8>,
    /// The stack is at least this deep afterwards.
    pub(crate) leaves: u8,
}

/// What the optimiser knows of a word, for its callers.
#[cfg(feature = "optimiser")]
#[derive(Clone, Copy, Default)]
pub(super) struct Inlining {
    pub(super) effect: Effect,
    /// Where its operations are kept.
    pub(super) start: u32,
    /// How many there are: none if it is not inlined.
    pub(super) len: u8,
}

#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) name: Name,
    pub(crate) role: Role,
    pub(crate) list: WordList,
    pub(crate) immediate: bool,
    pub(crate) compile_only: bool,
    /// It cannot be found: it is unfinished, or has no name of its own.
    pub(crate) hidden: bool,
    /// Where its code starts.
    pub(crate) entry: u32,
    #[cfg(feature = "optimiser")]
    pub(super) inlining: Inlining,
    /// The upper half of its execution token.
    pub(super) stamp: Stamp,
    /// The next older word with the same hash bucket, or `END_OF_CHAIN`.
    pub(super) older: u32,
}

pub(super) const END_OF_CHAIN: u32 = u32::MAX;

impl Word {
    pub(crate) fn new(name: Name, role: Role, list: WordList) -> Self {
        Self {
            name,
            role,
            list,
            immediate: false,
            compile_only: false,
            hidden: false,
            entry: NO_CODE,
            #[cfg(feature = "optimiser")]
            inlining: Inlining::default(),
            stamp: Stamp::default(),
            older: END_OF_CHAIN,
        }
    }
}
