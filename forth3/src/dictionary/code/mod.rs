//! The code of every word: slot code with the optimiser, and steps without it.

use super::WordId;

cfg_select! {
    feature = "optimiser" => {
        mod places;
        mod slots;

        pub(crate) use places::{Check, Places, Run, Site};
        pub(super) use slots::CodeMark;
        pub(crate) use slots::{Code, Translation};
    }
    _ => {
        mod steps;

        pub(super) use steps::CodeMark;
        pub(crate) use steps::Code;
    }
}

/// Where the machine rests between jobs. The outermost call returns here.
pub(crate) const HALT: u32 = 0;
/// The entry of a word that has no code yet.
pub(super) const NO_CODE: u32 = 1;

/// A word that an instruction is part of, and where in its source that is.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) word: WordId,
    /// Where the name of its file is in the dictionary's text, if it has a line.
    pub(crate) file: u32,
    /// Zero if it is not known.
    pub(crate) line: u32,
}

impl Place {
    pub(crate) fn somewhere_in(word: WordId) -> Self {
        let (file, line) = (0, 0);
        Self { word, file, line }
    }
}
