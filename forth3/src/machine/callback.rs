//! Lets a word of the host's run Forth code, and carry on when that has ended or thrown.

use super::{Guard, Machine, Next};
use crate::{dictionary::HALT, error::Result, memory::Buffer};

/// What a callback must leave as it found it.
#[derive(Clone, Copy)]
pub(crate) struct Callback {
    guard: Guard,
    lent_places: u8,
    /// How long the strings of the calls around it are.
    lent_lens: [usize; Buffer::ARGUMENTS.len()],
}

impl Machine {
    /// Puts the running job aside. The machine seems idle, with the stacks as they are.
    pub(crate) fn begin_callback(&mut self) -> Result<Callback> {
        self.calls.push(self.pc, &mut self.quota)?;
        self.pc = HALT;
        let guard = self.guard_for_host().inspect_err(|_| self.exit())?;
        (self.next, self.callbacks) = (Next::Idle, self.callbacks + 1);
        Ok(Callback {
            guard,
            lent_places: self.lent_places,
            lent_lens: Buffer::ARGUMENTS.map(|buffer| self.memory.buffer(buffer).len()),
        })
    }

    /// Whether the job that was put aside is still there. A callback can end it, as with `bye`.
    pub(crate) fn awaits(&self, callback: &Callback) -> bool {
        self.is_guarding(callback.guard)
    }

    /// Takes that job up again. If the callback `has_failed`, the stacks get their depths back.
    pub(crate) fn end_callback(&mut self, callback: &Callback, has_failed: bool) {
        if self.lent_places != 0 {
            for (buffer, len) in Buffer::ARGUMENTS.into_iter().zip(callback.lent_lens) {
                if callback.lent_places & 1 << (buffer as u8 - Buffer::Argument0 as u8) != 0 {
                    self.memory.fill(buffer, len, &[], &mut self.quota).ok();
                }
            }
        }
        (self.lent_places, self.callbacks) = (callback.lent_places, self.callbacks - 1);
        if self.awaits(callback) {
            self.drop_guard(callback.guard, has_failed);
            self.exit();
            self.next = Next::Code;
        }
    }
}
