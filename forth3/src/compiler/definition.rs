//! The definition that is being compiled.

use alloc::vec::Vec;
use core::fmt;

use crate::{
    dictionary::{Body, Label, Shape, WordId},
    error::{Plain, Position},
    quota::footprint,
};

/// An unfinished control structure.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Control {
    /// A forward branch, from `if`, `else`, `while`, `of` or `ahead`.
    Orig(Label),
    /// The target of backward branches, from `begin`.
    Dest(Label),
    Do {
        head: Label,
        leave: Label,
    },
    Case {
        end: Label,
    },
}

/// A control structure, with what an error message says of it.
#[derive(Clone, Copy)]
pub(crate) struct Opened {
    pub(crate) control: Control,
    pub(crate) by: &'static str,
    pub(crate) at: Position,
}

impl fmt::Display for Opened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the `{}` at {} is not finished", Plain(self.by), self.at)
    }
}

/// One cell of a definition's locals. A double or a float has a second cell, with no name.
pub(crate) struct Local {
    pub(crate) name: Vec<u8>,
    pub(crate) shape: Shape,
}

pub(crate) struct Definition {
    /// The word that `;` makes visible.
    pub(crate) named: WordId,
    /// The word that is getting code: `named`, or the part of it after `does>`.
    pub(crate) word: WordId,
    pub(crate) body: Body,
    pub(crate) control: Vec<Opened>,
    /// Oldest first.
    pub(crate) locals: Vec<Local>,
    pub(crate) began: Position,
    /// A string in it that ran to the end of its line, and so may have swallowed the `;`.
    pub(crate) unclosed_string: Option<Position>,
    /// Its text so far, for `see`.
    pub(crate) text: Vec<u8>,
    /// How many input sources there were when it began. Its text comes from the last of them.
    pub(crate) source_depth: usize,
    /// Where its text starts in that source's current line.
    pub(crate) text_from: u32,
    #[cfg(feature = "optimiser")]
    pub(crate) marks: Marks,
}

/// What has been said among a definition's operations of where they come from.
#[cfg(feature = "optimiser")]
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub(crate) count: usize,
    /// The file's name in the dictionary's text, and the serial number and line of its source.
    pub(crate) file: Option<u32>,
    pub(crate) line: Option<(u32, u32)>,
    pub(crate) token: Option<u32>,
}

impl Definition {
    /// How many operations it has.
    pub(crate) fn len(&self) -> usize {
        let marks = cfg_select! {
            feature = "optimiser" => self.marks.count,
            _ => 0,
        };
        self.body.ops.len() - marks
    }

    pub(crate) fn local(&self, name: &[u8]) -> Option<u16> {
        self.locals
            .iter()
            .rposition(|local| local.name.eq_ignore_ascii_case(name))
            .map(|at| at as u16)
    }

    pub(crate) fn footprint(&self) -> usize {
        footprint(&self.body.ops)
            + footprint(&self.control)
            + footprint(&self.text)
            + footprint(&self.locals)
            + self
                .locals
                .iter()
                .map(|local| footprint(&local.name))
                .sum::<usize>()
    }
}
