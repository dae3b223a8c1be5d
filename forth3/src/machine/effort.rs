//! How built-in words pay for their work, and pause in the middle of a long piece of it.

use super::{Machine, Next, Routine};
use crate::{
    error::{Error, OutOfMemory, Result},
    memory::Span,
};

/// How many bytes a bulk word handles for one unit of fuel.
pub(crate) const BYTES_PER_FUEL: usize = 32;

/// Whether what is running can be started afresh, once some memory has been made ready for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Retry {
    Impossible,
    /// So far it has only popped its arguments.
    Possible,
    Wanted,
}

impl Machine {
    pub(crate) fn burn(&mut self, fuel: usize) {
        self.fuel = self.fuel.saturating_sub(fuel as i64);
    }

    pub(crate) fn burn_bytes(&mut self, bytes: usize) {
        self.burn(bytes / BYTES_PER_FUEL);
    }

    /// Burns fuel for what has been copied or zeroed, whether or not that came to anything.
    #[inline]
    pub(crate) fn pay_for_work(&mut self) {
        if self.quota.work >= BYTES_PER_FUEL {
            let work = core::mem::take(&mut self.quota.work);
            self.burn_bytes(work);
        }
    }

    /// Runs `action`, and says if it must be run again from the start.
    #[inline(always)]
    pub(super) fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result) -> Result<bool> {
        self.retry = Retry::Possible;
        let result = action(self);
        let retry = core::mem::replace(&mut self.retry, Retry::Impossible);
        self.pay_for_work();
        match result {
            Ok(()) => Ok(false),
            Err(_) if retry == Retry::Wanted => Ok(true),
            Err(error) => Err(error),
        }
    }

    #[inline(always)]
    pub(super) fn run_routine(&mut self, routine: Routine) -> Result {
        let tops = (self.data.top, self.floats.top);
        let outcome = self.attempt(routine);
        // A report shows the stacks as the word found them.
        #[cfg(feature = "optimiser")]
        if outcome.is_err() {
            self.data.unpop(tops.0);
            self.floats.unpop(tops.1);
        }
        if outcome? {
            (self.data.top, self.floats.top) = tops;
            self.next = Next::Again;
        }
        Ok(())
    }

    /// For a word that carries on from where it paused, and so cannot start afresh.
    pub(crate) fn forbid_retry(&mut self) {
        self.retry = Retry::Impossible;
    }

    pub(crate) fn may_retry(&self) -> bool {
        self.retry == Retry::Possible
    }

    /// The error with which to leave a word that [may be retried](Self::may_retry).
    pub(crate) fn retry_later(&mut self) -> Error {
        self.retry = Retry::Wanted;
        OutOfMemory.into()
    }

    /// Fills in any of `span` that is untouched data space. If there is a lot, it fills in a part
    /// and has the word retried, so a word must call this before it changes anything.
    #[inline]
    pub(crate) fn touch(&mut self, span: Span) -> Result {
        if self.memory.is_untouched(span) {
            let at_once = !self.may_retry();
            if !self.memory.touch(span, at_once, &mut self.quota)? {
                return Err(self.retry_later());
            }
        }
        Ok(())
    }
}
