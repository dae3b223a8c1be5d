//! Counts a task's processor time, and stops it once it has been killed.

use core::task::Poll;

use super::Record;
use crate::rt::Kernel;

/// A poll this quick would be slowed by reading the clock around it.
const QUICK_POLL_NANOS: u16 = 2000;
/// So the next polls are not timed, and are taken to be as quick.
const UNTIMED_POLLS: u8 = 15;

#[derive(Clone, Copy)]
pub(super) struct Meter {
    untimed: u8,
    nanos_each: u16,
}

impl Default for Meter {
    /// Many tasks end in their first poll, so that one is not timed either.
    fn default() -> Self {
        Self {
            untimed: 1,
            nanos_each: 0,
        }
    }
}

/// Does one poll on behalf of a task. Gives `None` instead if the task has been killed.
#[inline(always)]
pub(super) fn on_behalf_of<T>(
    kernel: &Kernel,
    record: &Record,
    poll: impl FnOnce() -> Poll<T>,
) -> Poll<Option<T>> {
    if record.killed.get() {
        return Poll::Ready(None);
    }
    let _entered = record.span.as_ref().map(|span| span.enter());
    record.resumed.set(true);
    let mut meter = record.meter.get();
    let start = (meter.untimed == 0).then(|| kernel.now());
    let poll = poll();
    let nanos = start.map(|start| kernel.now().as_nanos() - start.as_nanos());
    match nanos.map(u16::try_from) {
        None => meter.untimed -= 1,
        Some(Ok(nanos @ ..QUICK_POLL_NANOS)) => {
            (meter.untimed, meter.nanos_each) = (UNTIMED_POLLS, nanos)
        }
        Some(_) => {}
    }
    record.meter.set(meter);
    let nanos = nanos.unwrap_or(meter.nanos_each.into());
    record.cpu_nanos.update(|total| total + nanos);
    poll.map(Some)
}
