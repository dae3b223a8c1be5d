//! An error that nothing caught, with all that a person needs to find its cause.

use alloc::{string::String, vec::Vec};
use core::{fmt, ops::Range};

use super::{Decimal, EXCERPT_LIMIT, Error, OutOfMemory, ThrowCode, printable};
use crate::pointer::{Arc, try_arc};

/// A place in a source, as a message gives it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "line {}, column {}",
            Decimal(self.line),
            Decimal(self.column)
        )
    }
}

/// Where in the source text an error happened.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's name, unless the text was typed.
    pub file: Option<String>,
    /// The line, counting from one.
    pub line: u32,
    /// The character in the line at which the word starts, counting from one. It is zero for a
    /// place in a definition whose text was not [kept](crate::Config::keep_source).
    pub column: u32,
    /// The line before the word, the word, and the line after it.
    pub(super) excerpt: [String; 3],
}

impl Location {
    pub(crate) fn new(
        file: Option<String>,
        line: u32,
        text: &[u8],
        word: Range<usize>,
    ) -> Result<Self, OutOfMemory> {
        let (before, rest) = text.split_at(word.start.min(text.len()));
        let (word, after) = rest.split_at(word.len().min(rest.len()));
        let shown = &before[before.len().saturating_sub(EXCERPT_LIMIT / 2)..];
        let after = &after[..after.len().min(EXCERPT_LIMIT / 2)];
        Ok(Self {
            file,
            line,
            column: column_after(before),
            excerpt: [printable(shown)?, printable(word)?, printable(after)?],
        })
    }

    #[cfg(feature = "optimiser")]
    pub(crate) fn of_line(file: String, line: u32) -> Self {
        Self {
            file: Some(file),
            line,
            column: 0,
            excerpt: Default::default(),
        }
    }

    /// The word at that place.
    pub fn word(&self) -> &str {
        &self.excerpt[1]
    }
}

/// The column that follows the start of a line.
pub(crate) fn column_after(start: &[u8]) -> u32 {
    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    start.iter().filter(|&&byte| !is_continuation(byte)).count() as u32 + 1
}

/// One entry of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The word's name.
    pub word: String,
    /// How many calls of it in a row the entry stands for.
    pub times: u32,
    /// The line of its definition that it had come to, if that was read from a named source. Only a
    /// VM with the `optimiser` feature keeps these.
    pub location: Option<Location>,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.times {
            1 => f.write_str(&self.word),
            times => write!(f, "{} ({times} deep)", self.word),
        }
    }
}

/// What a report says beside its error.
#[derive(Debug)]
pub(crate) struct Trace {
    /// Where it happened, then where each including file was.
    pub(crate) locations: Vec<Location>,
    pub(crate) backtrace: Vec<Frame>,
    pub(crate) suggestion: Option<String>,
    #[cfg(feature = "optimiser")]
    pub(crate) scene: Scene,
}

/// What the side table tells of a fault.
#[cfg(feature = "optimiser")]
#[derive(Debug, Default)]
pub(crate) struct Scene {
    /// The failing word in its definition, even if that was typed.
    pub(crate) excerpt: Option<Location>,
    /// A line for each stack.
    pub(crate) stacks: Option<String>,
}

#[derive(Clone, Debug)]
enum Repr {
    Bare(Error),
    Traced(Traced),
    /// The error holds the trace.
    Remembered(Error),
}

pub(super) type Traced = Arc<(Error, Trace)>;

impl Error {
    /// The report that this error has had already, in a callback.
    pub(crate) fn earlier_report(&self) -> Option<Report> {
        self.traced()
            .map(|_| Report(Repr::Remembered(self.clone())))
    }
}

/// An uncaught error. It displays in full over several lines, with no newline at the end.
///
/// If the allocator had no memory for the rest, it has only the error.
///
/// ```
/// let mut forth = forth3::Forth::new((), Default::default())?;
/// let report = forth.eval(": half 0 / ;\n7 half").unwrap_err();
/// assert_eq!(report.code(), forth3::ThrowCode::DIVISION_BY_ZERO);
/// # #[cfg(feature = "optimiser")]
/// assert_eq!(report.to_string(), "\
/// eval:1:10: division by zero
///   : half 0 / ;
///            ^
///   stack: <2> 7 0
///   in half at eval:1
///   from eval:2");
/// # Ok::<(), forth3::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report(Repr);

impl Report {
    pub(crate) fn traced(error: &Error, trace: Trace) -> Result<Self, OutOfMemory> {
        Ok(Self(Repr::Traced(try_arc((error.clone(), trace))?)))
    }

    pub(super) fn trace(&self) -> Option<&Trace> {
        match &self.0 {
            Repr::Bare(_) => None,
            Repr::Traced(both) => Some(&both.1),
            Repr::Remembered(error) => error.traced().map(|both| &both.1),
        }
    }

    pub(super) fn locations(&self) -> &[Location] {
        self.trace().map_or(&[], |trace| &trace.locations)
    }

    /// What went wrong.
    pub fn error(&self) -> &Error {
        match &self.0 {
            Repr::Bare(error) | Repr::Remembered(error) => error,
            Repr::Traced(both) => &both.0,
        }
    }

    /// The code that was thrown.
    pub fn code(&self) -> ThrowCode {
        self.error().code()
    }

    /// Where the text interpreter was. If that was not running, as in a [call](crate::Forth::call),
    /// it is the line that failed: the innermost that the backtrace has.
    ///
    /// ```
    /// let mut forth = forth3::Forth::new((), Default::default())?;
    /// forth.begin_source("rules.fs", ": share ( total count -- each )\n  1 -\n  / ;")?;
    /// forth.finish()?;
    ///
    /// let report = forth.call::<i32>("share", (100, 1)).unwrap_err();
    /// # #[cfg(feature = "optimiser")]
    /// assert_eq!(report.location().map(|at| (at.line, at.word())), Some((3, "/")));
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn location(&self) -> Option<&Location> {
        self.locations().first().or(self.place_in_definition())
    }

    fn place_in_definition(&self) -> Option<&Location> {
        let mut frames = self.backtrace().iter();
        frames.find_map(|frame| {
            frame
                .location
                .as_ref()
                .filter(|_| cfg!(feature = "optimiser"))
        })
    }

    /// The same report, whose error remembers it. If a host word fails with the error of its
    /// callback, the place to blame is still in the callback.
    pub(crate) fn remembered(self) -> Self {
        let Repr::Traced(both) = &self.0 else {
            return self;
        };
        match both.0.remembering(Arc::clone(both)) {
            Some(error) => Self(Repr::Remembered(error)),
            None => self,
        }
    }

    /// The words that were running, innermost first.
    pub fn backtrace(&self) -> &[Frame] {
        self.trace().map_or(&[], |trace| &trace.backtrace)
    }

    /// What may have been meant, such as a known word that is spelt nearly the same.
    pub fn suggestion(&self) -> Option<&str> {
        self.trace()?.suggestion.as_deref()
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self(Repr::Bare(error))
    }
}

impl From<Report> for Error {
    fn from(report: Report) -> Self {
        report.error().clone()
    }
}

impl core::error::Error for Report {}
