//! The brackets that a terminal puts round a paste. No reader sees them.

use super::{Mode, Shared, Tty};

/// Has a terminal bracket what is pasted. It stays on while programs run.
pub(crate) const REPORT_PASTES: &str = "\x1b[?2004h";
pub(crate) const STOP_REPORTING_PASTES: &str = "\x1b[?2004l";

pub(crate) const PASTE_BEGINS: &[u8] = b"\x1b[200~";
pub(crate) const PASTE_ENDS: &[u8] = b"\x1b[201~";

impl Shared {
    /// The next byte after any brackets, unless the closing one may be on its way.
    pub(super) fn peek_past_brackets(&self) -> Option<u8> {
        loop {
            let byte = self.input.peek()?;
            if byte != PASTE_BEGINS[0] || self.mode.get() == Mode::Plain {
                return Some(byte);
            }
            let is_whole = |bracket: &[u8]| self.input.shares_with(bracket) == bracket.len();
            let Some(bracket) = [PASTE_BEGINS, PASTE_ENDS].into_iter().find(|b| is_whole(b)) else {
                let is_due = self.is_in_paste.get() && self.is_partway_through(PASTE_ENDS);
                return (!is_due).then_some(byte);
            };
            self.is_in_paste.set(bracket == PASTE_BEGINS);
            self.input.discard(bracket.len());
        }
    }

    fn is_partway_through(&self, bracket: &[u8]) -> bool {
        let input = &self.input;
        !input.is_closed() && !input.is_empty() && input.shares_with(bracket) == input.len()
    }
}

impl Tty {
    /// Whether the last byte that was read is part of a bracketed paste that has not been seen
    /// to end.
    pub(crate) fn is_in_paste(&self) -> bool {
        self.shared.is_in_paste.get()
    }

    pub(in crate::io) fn set_in_paste(&self, is_in_paste: bool) {
        self.shared.is_in_paste.set(is_in_paste);
    }

    /// Whether all the input is the start of an opening bracket, which a slow line sends in pieces.
    pub(in crate::io) fn may_be_at_bracket(&self) -> bool {
        self.is_remote() && self.peek().is_some() && self.shared.is_partway_through(PASTE_BEGINS)
    }
}
