//! Looks for a person's typing on a line that carries frames, as when a terminal has taken the
//! place of a program that said no goodbye.

use alloc::vec::Vec;

use holdall_wire::frame::DELIMITER;

use super::MAX_FRAME;
use crate::{
    io::BREAK,
    rt::{Duration, Instant},
};

/// What is typed comes at least this long after the last byte of a frame that was cut short.
const GAP: Duration = Duration::from_millis(50);
/// The silence that must follow a line. No program stops for so long in mid-frame.
const PAUSE: Duration = Duration::from_secs(1);
/// No shell takes a longer line.
const MOST_KEPT: usize = 64 * 1024;

/// Whether a byte is common in typing. The frames of the system's ports begin with others.
pub(super) fn is_typed(byte: u8) -> bool {
    matches!(byte, BREAK | 0x08 | b'\t' | b'\n' | b'\r' | 0x1b | b' '..)
}

#[derive(Default)]
pub(super) struct TypingWatch {
    typed: Vec<u8>,
    has_line: bool,
    /// When the last byte came, while bytes come that are no typing.
    binary_at: Option<Instant>,
}

impl TypingWatch {
    /// Takes each byte that comes, whether or not it is part of a frame.
    pub(super) fn push(&mut self, byte: u8, now: Instant) {
        if byte == DELIMITER {
            return;
        }
        let is_binary = self.binary_at.take().is_some_and(|then| now - then < GAP);
        if is_binary || !is_typed(byte) || self.typed.len() == MOST_KEPT {
            self.typed.clear();
            (self.has_line, self.binary_at) = (false, Some(now));
        } else {
            self.typed.push(byte);
            self.has_line |= matches!(byte, b'\r' | b'\n');
        }
    }

    /// Notes that the last bytes were a frame. One for a port that is not open may equally be a
    /// line from telnet, whose Enter is CR and a zero.
    pub(super) fn saw_frame(&mut self, port_is_open: bool) {
        if port_is_open || self.typed.last() != Some(&b'\r') {
            *self = Self::default();
        }
    }

    /// How long a silence would show that the host is a terminal.
    pub(super) fn patience(&self) -> Option<Duration> {
        self.has_line.then_some(PAUSE)
    }

    /// Whether there is more text than any frame holds, so that no silence need be waited for.
    pub(super) fn is_certain(&self) -> bool {
        self.has_line && self.typed.len() > MAX_FRAME
    }

    /// All that was typed.
    pub(super) fn into_text(self) -> Vec<u8> {
        self.typed
    }
}
