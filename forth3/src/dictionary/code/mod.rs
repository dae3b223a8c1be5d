//! The code of every word: slot code with the optimiser, and steps without it.

use super::WordId;

cfg_select! {
    feature = "optimiser" => {
        mod notes;
        mod packing;
        mod slots;

        pub(crate) use notes::{Entry, Notes, PLAIN, pack_notes};
        pub(crate) use packing::Note;
        #[cfg(feature = "freeze")]
        pub(crate) use packing::COMMON;
        pub(super) use slots::CodeMark;
        pub(crate) use slots::{Code, Translation, Unit};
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
    #[cfg(feature = "optimiser")]
    pub(crate) file: u32,
    /// Zero if it is not known.
    #[cfg(feature = "optimiser")]
    pub(crate) line: u32,
    /// Where the word of the source starts in the text of `owner`, if that was kept.
    #[cfg(feature = "optimiser")]
    pub(crate) token: Option<u32>,
    /// The word itself, unless it is the part of one after `does>`.
    #[cfg(feature = "optimiser")]
    pub(crate) owner: WordId,
    /// How many characters come before that text in its first line.
    #[cfg(feature = "optimiser")]
    pub(crate) indent: u32,
}

impl Place {
    pub(crate) fn somewhere_in(word: WordId) -> Self {
        Self {
            word,
            #[cfg(feature = "optimiser")]
            file: 0,
            #[cfg(feature = "optimiser")]
            line: 0,
            #[cfg(feature = "optimiser")]
            token: None,
            #[cfg(feature = "optimiser")]
            owner: word,
            #[cfg(feature = "optimiser")]
            indent: 0,
        }
    }
}
