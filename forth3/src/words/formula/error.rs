//! What can be wrong with a formula, and where.

use alloc::string::String;
use core::{fmt, ops::Range};

use super::Formula;
use crate::{
    Error, ThrowCode,
    error::{OutOfMemory, printable},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    Empty,
    EmptyParentheses,
    Unclosed,
    Unopened,
    MissingArgument,
    MissingFunction,
    UnknownCharacter(char),
    BadNumber,
    BadQuote,
    NameOutsideForth,
    TooLong,
    OutOfMemory,
}

/// A problem, and the bytes of the text that it concerns.
pub(super) struct Fault {
    pub(super) problem: Problem,
    pub(super) span: Range<usize>,
}

impl Problem {
    pub(super) fn at(self, span: Range<usize>) -> Fault {
        Fault {
            problem: self,
            span,
        }
    }
}

impl From<OutOfMemory> for Fault {
    fn from(_: OutOfMemory) -> Self {
        Problem::OutOfMemory.at(0..0)
    }
}

impl Fault {
    pub(super) fn in_text(self, text: &str) -> FormulaError {
        FormulaError {
            problem: self.problem,
            position: text[..self.span.start].chars().count() + 1,
            culprit: printable(text[self.span.clone()].as_bytes()).unwrap_or_default(),
            span: self.span,
        }
    }
}

/// Why a formula was refused.
///
/// ```
/// let error = forth3::formula::Formula::parse("2×(3+)").unwrap_err();
/// assert_eq!(error.to_string(), "the + at character 5 has no right argument");
/// assert_eq!(error.span(), 5..6);
/// ```
#[derive(Clone, Debug)]
pub struct FormulaError {
    problem: Problem,
    span: Range<usize>,
    /// In characters, counting from one.
    position: usize,
    culprit: String,
}

impl FormulaError {
    /// The bytes of the formula that are at fault. It is empty if the fault is with the whole.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

impl fmt::Display for FormulaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let it = format_args!("{} at character {}", self.culprit, self.position);
        match self.problem {
            Problem::Empty => write!(f, "the formula is empty"),
            Problem::EmptyParentheses => write!(f, "the {it} has nothing inside"),
            Problem::Unclosed => write!(f, "the {it} is never closed"),
            Problem::Unopened => write!(f, "the {it} closes nothing"),
            Problem::MissingArgument => write!(f, "the {it} has no right argument"),
            Problem::MissingFunction => write!(f, "a function must come before the {it}"),
            Problem::UnknownCharacter(character) if character.is_ascii_graphic() => {
                write!(f, "the {it} means nothing in a formula")
            }
            // It may be invisible, or look just like one of ours.
            Problem::UnknownCharacter(character) => write!(
                f,
                "the {} (U+{:04X}) at character {} means nothing in a formula",
                self.culprit,
                u32::from(character),
                self.position
            ),
            Problem::BadNumber => write!(f, "{it} is not a number like 3, 0.5, _2 or 1e6"),
            Problem::BadQuote => write!(f, "the {it} needs a name and another ' after it"),
            Problem::NameOutsideForth => {
                write!(f, "the name {it} has a value only inside formula\"")
            }
            Problem::TooLong => write!(f, "the formula is over {} bytes long", Formula::MAX_LEN),
            Problem::OutOfMemory => write!(f, "there is too little memory for the formula"),
        }
    }
}

impl core::error::Error for FormulaError {}

impl From<FormulaError> for Error {
    fn from(error: FormulaError) -> Self {
        match error.problem {
            Problem::OutOfMemory => OutOfMemory.into(),
            _ => Self::formatted(ThrowCode::INVALID_FORMULA, format_args!("{error}")),
        }
    }
}
