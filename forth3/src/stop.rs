//! Why the machine gave control back, and how long it may keep it.

use crate::{FileRequest, Report, TerminalRequest};

/// How much work [`Forth::run`](crate::Forth::run) may do before it returns.
///
/// A unit stands for a small, bounded time. A call, a backward branch or a built-in word burns one,
/// long code burns by its length, and bulk words and the compiler by the size of their job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fuel(pub u64);

/// Which async word to run: its place among all that were added, counting from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AsyncId(pub(crate) u32);

impl AsyncId {
    /// The place, as an index into the table of words.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Why [`Forth::run`](crate::Forth::run) returned. There may be output to drain after any stop.
#[derive(Debug)]
#[non_exhaustive]
pub enum Stop {
    /// There is nothing left to do.
    Finished,
    /// Run again, with more fuel, to carry on.
    OutOfFuel,
    /// Drain the output, then run again.
    OutputFull,
    /// Run this async word, give its result to [`Forth::resume`](crate::Forth::resume), then run
    /// again.
    Async(AsyncId),
    /// Pass this to [`Forth::serve_terminal`](crate::Forth::serve_terminal), then run again.
    Terminal(TerminalRequest),
    /// Pass this to [`Forth::serve_file`](crate::Forth::serve_file), then run again.
    File(FileRequest),
    /// The program ran `bye`. The VM is idle.
    Bye,
    /// Nothing caught an error. The VM is idle, with its stacks empty and its definitions intact.
    Threw(Report),
}
