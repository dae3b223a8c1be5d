//! The user's keyboard and the clock.

use alloc::vec::Vec;
use core::time::Duration;

use crate::{
    Error, TerminalRequest, ThrowCode,
    machine::{Machine, TerminalCall, without_line_ending},
    memory::Span,
};

fn no_terminal() -> Error {
    Error::new(ThrowCode::UNSUPPORTED, "this program has no terminal")
}

fn no_clock() -> Error {
    Error::new(ThrowCode::UNSUPPORTED, "this program has no clock")
}

/// Input from the user, and time. A function that a host leaves out makes its words throw.
#[expect(
    async_fn_in_trait,
    reason = "hosts with one thread have futures that are not Send"
)]
pub trait Terminal {
    /// Reads a line for `accept` or `refill`, with or without its line ending. Gives `None` at the
    /// end of the input.
    async fn read_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
        Err(no_terminal())
    }

    /// Waits for one byte, without echoing it. Gives `None` at the end of the input.
    async fn key(&mut self) -> Result<Option<u8>, Error> {
        Err(no_terminal())
    }

    /// Whether [`Terminal::key`] would return at once.
    async fn key_ready(&mut self) -> Result<bool, Error> {
        Err(no_terminal())
    }

    /// How many columns and rows there are, for `form` and for laying out `words` and `help`.
    async fn size(&mut self) -> (u16, u16) {
        (80, 24)
    }

    /// Waits, for `ms`.
    async fn sleep(&mut self, duration: Duration) -> Result<(), Error> {
        let _ = duration;
        Err(no_clock())
    }

    /// The time since the start of 1970 in the user's time zone, for `time&date`.
    async fn local_time(&mut self) -> Result<Duration, Error> {
        Err(no_clock())
    }

    /// The time since the start of 1970 in UTC, for `utime`. By default it is the local time.
    async fn unix_time(&mut self) -> Result<Duration, Error> {
        self.local_time().await
    }
}

impl TerminalRequest {
    pub(crate) async fn serve(
        self,
        machine: &mut Machine,
        terminal: &mut impl Terminal,
    ) -> Result<(), Error> {
        match self.0 {
            TerminalCall::Refill => match terminal.read_line().await {
                Ok(line) => machine.refilled(line.as_deref()),
                // The error belongs to the line that could not be read, not to the one before.
                Err(error) => machine.set_line(b"").and(Err(error)),
            },
            TerminalCall::Accept => {
                let buffer = machine.pop_span()?;
                let line = terminal.read_line().await?;
                accept(machine, buffer, &line.unwrap_or_default())
            }
            TerminalCall::Read => {
                machine.pop()?;
                let (buffer, mut len) = (machine.pop_span()?, 0);
                while len < buffer.len
                    && let Some(byte) = next_byte(machine, terminal).await?
                {
                    machine.store(buffer.start + len, &[byte])?;
                    len += 1;
                }
                machine.burn(len as usize);
                machine.push_cells(&[len as i32, 0])
            }
            TerminalCall::ReadLine => {
                machine.pop()?;
                let buffer = machine.pop_span()?;
                if !machine.memory.has_unread()
                    && let Some(line) = terminal.read_line().await?
                {
                    machine.memory.unread(b"\n", &mut machine.quota)?;
                    machine
                        .memory
                        .unread(without_line_ending(&line), &mut machine.quota)?;
                }
                take_line(machine, buffer)
            }
            TerminalCall::Key => {
                let key = next_byte(machine, terminal).await?;
                machine.push(key.ok_or(ThrowCode::UNEXPECTED_END)?.into())
            }
            TerminalCall::KeyReady => {
                let ready = machine.memory.has_unread() || terminal.key_ready().await?;
                machine.push_flag(ready)
            }
            TerminalCall::Size => {
                let (columns, rows) = terminal.size().await;
                machine.push_cells(&[rows.into(), columns.into()])
            }
            TerminalCall::Sleep => {
                let milliseconds = machine.pop()? as u32;
                terminal
                    .sleep(Duration::from_millis(milliseconds.into()))
                    .await
            }
            TerminalCall::LocalTime => {
                machine.push_double(terminal.local_time().await?.as_micros() as i64)
            }
            TerminalCall::UnixTime => {
                machine.push_double(terminal.unix_time().await?.as_micros() as i64)
            }
            #[cfg(feature = "optimiser")]
            TerminalCall::Debug => super::debugging::serve(machine, terminal).await,
            #[cfg(feature = "optimiser")]
            TerminalCall::Offer => machine.pop().map(drop),
        }
    }
}

fn accept(machine: &mut Machine, buffer: Span, line: &[u8]) -> Result<(), Error> {
    let line = without_line_ending(line);
    let line = &line[..line.len().min(buffer.len as usize)];
    machine.store(buffer.start, line)?;
    machine.push(line.len() as i32)
}

async fn next_byte(
    machine: &mut Machine,
    terminal: &mut impl Terminal,
) -> Result<Option<u8>, Error> {
    match machine.memory.take_unread() {
        None => terminal.key().await,
        byte => Ok(byte),
    }
}

/// Finishes a `read-line`. What does not fit stays for the next one.
fn take_line(machine: &mut Machine, buffer: Span) -> Result<(), Error> {
    let (more, mut len) = (machine.memory.has_unread(), 0);
    while len < buffer.len
        && let Some(byte) = machine.memory.take_unread()
        && byte != b'\n'
    {
        machine.store(buffer.start + len, &[byte])?;
        len += 1;
    }
    machine.burn(len as usize);
    machine.push_cells(&[len as i32, -i32::from(more), 0])
}
