//! The core loop: runs code and Rust words until something needs the host.

use super::{AsyncId, FileCall, FileRequest, Machine, Stop};
use crate::{
    ThrowCode,
    dictionary::{HALT, Role, WordId},
    error::Result,
};

/// What the machine does when it runs next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Next {
    Idle,
    /// Slot code, from just after a Rust word or from the start of a call.
    Code,
    /// Slot code, from where its fuel ran out. Its windows are open, so the stacks must not change.
    Continue,
    /// The same Rust word again, which has left the rest of its job on the stack.
    Again,
    /// Give the host the machine's `stop`.
    Stop,
}

/// What the host lends to running code.
#[cfg(feature = "optimiser")]
pub(crate) type Lent<'a> = &'a mut dyn crate::leaf::HostLeaves;
#[cfg(not(feature = "optimiser"))]
pub(crate) type Lent<'a> = &'a mut ();

pub(crate) enum Event {
    Stop(Stop),
    /// The host's plain word with this index is to run.
    Host(u32),
}

impl Machine {
    pub(crate) fn run(&mut self, host: Lent) -> Event {
        loop {
            // A callback's loop is not the one that has the files.
            if let Some(file) = self.finished_files.pop_if(|_| self.callbacks == 0) {
                return Event::Stop(Stop::File(FileRequest(FileCall::Discard(file))));
            }
            let outcome = match self.next {
                Next::Idle => return Event::Stop(Stop::Finished),
                Next::Stop => return Event::Stop(self.take_stop()),
                _ if self.output_is_full() => return Event::Stop(Stop::OutputFull),
                _ if self.fuel <= 0 => return Event::Stop(Stop::OutOfFuel),
                Next::Again => self.run_builtin(),
                Next::Code | Next::Continue => self.run_code(host),
            };
            match outcome {
                Ok(None) => {}
                Ok(Some(host_word)) => return Event::Host(host_word),
                Err(error) => self.throw(error),
            }
        }
    }

    fn take_stop(&mut self) -> Stop {
        self.next = if self.pc == HALT {
            Next::Idle
        } else {
            Next::Code
        };
        core::mem::replace(&mut self.stop, Stop::Finished)
    }

    /// The Rust word that the instruction just before `pc` runs, if it runs one.
    pub(super) fn builtin_before(&self, pc: u32) -> Option<WordId> {
        self.dictionary.builtin_at(pc.wrapping_sub(1))
    }

    pub(super) fn run_builtin(&mut self) -> Result<Option<u32>> {
        self.next = Next::Code;
        self.fuel -= 1;
        if let Some(result) = self.run_due_routine() {
            return result.map(|()| None);
        }
        let index = self.dictionary.due_builtin(self.pc.wrapping_sub(1));
        let word = index.and_then(|index| self.dictionary.id_at(index));
        match word.map(|id| self.dictionary.word(id).role) {
            Some(Role::Host(index)) => return Ok(Some(index)),
            #[cfg(feature = "freeze")]
            Some(Role::Async(index)) if AsyncId(index) == AsyncId::ABSENT => {
                let name = word.map_or(&[][..], |id| self.dictionary.name(id));
                return Err(crate::Error::naming(
                    ThrowCode::UNSUPPORTED,
                    "this machine lacks the word ",
                    name,
                ));
            }
            Some(Role::Async(index)) => self.suspend(Stop::Async(AsyncId(index))),
            _ => return Err(ThrowCode::INVALID_ADDRESS.into()),
        }
        Ok(None)
    }

    pub(super) fn output_is_full(&self) -> bool {
        self.output.len() >= self.settings.output_buffer as usize
    }

    /// Asks the host for something, once the running word has returned.
    pub(crate) fn suspend(&mut self, stop: Stop) {
        (self.next, self.stop) = (Next::Stop, stop);
    }

    /// Has the running word called again, after the host has had its chance to pause the task.
    pub(crate) fn again(&mut self) {
        self.next = Next::Again;
    }

    /// Whether Rust code may use the stacks.
    pub(crate) fn is_settled(&self) -> bool {
        !matches!(self.next, Next::Continue)
    }

    /// Has a word run once the running word has returned, and before what follows that.
    pub(crate) fn call(&mut self, word: WordId) -> Result {
        self.call_code(self.dictionary.entry(word))
    }

    #[cfg_attr(feature = "optimiser", inline(always))]
    pub(crate) fn call_code(&mut self, entry: u32) -> Result {
        self.calls.push(self.pc, &mut self.quota)?;
        (self.pc, self.next) = (entry, Next::Code);
        Ok(())
    }

    pub(crate) fn call_builtin(&mut self, name: &str) -> Result {
        self.call(self.dictionary.builtin(name)?)
    }

    /// Returns from the Forth word that is running the present Rust word.
    pub(crate) fn exit(&mut self) {
        self.pc = self.calls.pop().unwrap_or(HALT);
    }
}
