//! A ready shell, over any async byte stream.

mod console;
mod flash;
mod inbox;
mod journal;
mod session;

use core::{fmt, future::pending};

use embassy_futures::select::{Either, select};
use embedded_io_async::{ErrorKind, Read, Write};

use crate::{Absent, Ending, line::Limits};
use console::Console;
pub use flash::FlashJournal;
use inbox::Inbox;
pub use journal::Journal;
use session::Session;
pub use session::ShellHost;

/// A Forth prompt on a serial port or a socket, with editing, history, completion and Ctrl-C.
///
/// It serves `key` and `accept`, and prints as the program runs. [`Config::fuel`](crate::Config::fuel)
/// and [`Config::output`](crate::Config::output) apply to each line. It needs no clock and no
/// particular executor, and never cancels a read while it runs.
///
/// ```
/// use forth3::{Config, Forth, Shell};
///
/// # pollster::block_on(async {
/// # let (uart_rx, mut sent) = (&b": sq dup * ;\r7 sq .\r"[..], [0; 64]);
/// # let uart_tx = &mut sent[..];
/// let mut forth = Forth::new((), Config::small(44 << 10))?;
/// Shell::new(uart_rx, uart_tx).run(&mut forth).await?;
/// # assert!(sent.starts_with(b"> : sq dup * ;\r\nok.\r\n> 7 sq .\r\n49 ok.\r\n> "));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// # }).unwrap();
/// ```
pub struct Shell<R, W, J = Absent> {
    reader: R,
    writer: W,
    journal: J,
    is_plain: bool,
}

impl<R, W, J> fmt::Debug for Shell<R, W, J> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shell").finish_non_exhaustive()
    }
}

impl<R: Read, W: Write> Shell<R, W> {
    /// A shell for a terminal, such as `screen`, `picocom` or PuTTY.
    pub fn new(reader: R, writer: W) -> Self {
        Self {
            reader,
            writer,
            journal: Absent,
            is_plain: false,
        }
    }
}

impl<R: Read, W: Write, J: Journal> Shell<R, W, J> {
    /// For a pipe, or a client such as `nc` that edits its own lines: no prompt, echo or Ctrl-C.
    #[must_use]
    pub fn plain(mut self) -> Self {
        self.is_plain = true;
        self
    }

    /// Saves what the user defines as it is typed, and loads it into each new VM.
    ///
    /// The user gets two words: `saved` lists it as source, and `wipe` erases it and ends as `bye`
    /// does. [`Journal`] says what is saved.
    pub fn with_journal<New: Journal>(self, journal: New) -> Shell<R, W, New> {
        Shell {
            reader: self.reader,
            writer: self.writer,
            journal,
            is_plain: self.is_plain,
        }
    }

    /// Runs lines on a [`Forth`](crate::Forth) or an [`AsyncForth`](crate::AsyncForth), until `bye`,
    /// the end of the input, or an error of the stream. The VM is then idle, and can be run again.
    pub async fn run(&mut self, forth: &mut impl ShellHost) -> Result<Ending, ErrorKind> {
        self.run_with_timeout(forth, pending::<()>).await
    }

    /// As [`Shell::run`]. Each line starts a timer, and is stopped if that finishes first.
    pub async fn run_with_timeout<Timer: Future>(
        &mut self,
        forth: &mut impl ShellHost,
        timer: impl FnMut() -> Timer,
    ) -> Result<Ending, ErrorKind> {
        let limits = Limits::for_memory(session::vm(forth).machine.quota.limit);
        let inbox = Inbox::new(limits.line, self.is_plain);
        let console = Console::new(&inbox, &mut self.writer, limits, self.is_plain);
        let mut session = Session::new(forth, console, &mut self.journal);
        match select(inbox.fill_from(&mut self.reader), session.run(timer)).await {
            Either::First(error) => Err(error),
            Either::Second(ending) => ending,
        }
    }
}
