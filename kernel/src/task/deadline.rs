//! The calls of `task::timeout` that are in force.

use alloc::vec::Vec;
use core::{
    pin::Pin,
    task::{Context, Poll},
};

use forth3::{Error, Guard, Xt};

use super::{Fault, Vm};
use crate::rt::{Instant, Sleep};

struct Deadline {
    guard: Guard,
    /// The earliest of its own deadline and those around it.
    at: Instant,
}

/// Most tasks have none, and do not pay for this.
#[derive(Default)]
pub(super) struct Deadlines {
    outermost_first: Vec<Deadline>,
    /// It runs only while the task waits.
    pub(super) alarm: Option<Sleep>,
}

/// Has `xt` called as by `catch`, and cut short at `deadline`.
pub(crate) fn call_with_deadline(vm: &mut Vm, xt: Xt, deadline: Instant) -> Result<(), Error> {
    let at = deadline.min(earliest_deadline(vm).unwrap_or(Instant::NEVER));
    let task = vm.host_mut();
    let nested = task.deadlines.as_ref().map(|it| &it.outermost_first[..]);
    task.admit(nested.map_or(0, size_of_val))?;
    let mut deadlines = task.deadlines.take().unwrap_or_default();
    let reserved = deadlines.outermost_first.try_reserve(1);
    let guard = reserved
        .map_err(|_| Fault::OutOfMemory.into())
        .and_then(|()| vm.begin_guarded(xt));
    let begun = guard.map(|guard| deadlines.outermost_first.push(Deadline { guard, at }));
    vm.host_mut().deadlines = Some(deadlines);
    begun
}

/// Forgets the deadlines of calls that have ended, and gives the next one.
pub(crate) fn earliest_deadline(vm: &mut Vm) -> Option<Instant> {
    let mut deadlines = vm.host_mut().deadlines.take()?;
    let list = &mut deadlines.outermost_first;
    while list
        .pop_if(|innermost| !vm.is_guarding(innermost.guard))
        .is_some()
    {}
    let at = list.last()?.at;
    vm.host_mut().deadlines = Some(deadlines);
    Some(at)
}

/// The calls that are running, outermost first: how many `catch`es are around each, and its deadline.
#[cfg(feature = "freeze")]
pub(super) fn running(vm: &Vm) -> impl Iterator<Item = (u32, Instant)> {
    let deadlines = vm
        .host()
        .deadlines
        .iter()
        .flat_map(|it| &it.outermost_first);
    deadlines.filter_map(|deadline| Some((vm.depth_of(deadline.guard)?, deadline.at)))
}

/// Puts back the next of those.
#[cfg(feature = "freeze")]
pub(super) fn restore(vm: &mut Vm, depth: u32, at: Instant) -> Result<(), Error> {
    let guard = vm
        .guard_at(depth)
        .ok_or_else(|| forth3::image::damaged("a timeout"))?;
    let list = &mut vm
        .host_mut()
        .deadlines
        .get_or_insert_default()
        .outermost_first;
    let at = list.last().map_or(at, |outer| at.min(outer.at));
    list.try_reserve(1).map_err(|_| Fault::OutOfMemory)?;
    list.push(Deadline { guard, at });
    Ok(())
}

/// For a task that waits. It is ready once a deadline has passed.
#[inline]
pub(super) fn poll_alarm(vm: &mut Vm, cx: &mut Context<'_>) -> Poll<()> {
    match vm.host().deadlines {
        None => Poll::Pending,
        Some(_) => poll_set_alarm(vm, cx),
    }
}

fn poll_set_alarm(vm: &mut Vm, cx: &mut Context<'_>) -> Poll<()> {
    let (at, task) = (earliest_deadline(vm), vm.host_mut());
    let (Some(at), Some(deadlines)) = (at, &mut task.deadlines) else {
        return Poll::Pending;
    };
    let alarm = deadlines
        .alarm
        .get_or_insert_with(|| task.kernel.sleep_until(at));
    Pin::new(alarm).poll(cx)
}

/// Unwinds to the outermost `task::timeout` whose time is up.
pub(super) fn time_out(vm: &mut Vm) {
    let task = vm.host();
    let (now, deadlines) = (task.kernel().now(), task.deadlines.as_deref());
    let deadlines = deadlines.map_or(&[][..], |it| &it.outermost_first);
    let running = deadlines.partition_point(|deadline| deadline.at > now);
    if let Some(expired) = deadlines.get(running) {
        vm.unwind_to(expired.guard, Fault::TimedOut);
        // Or the program would hear of it late.
        vm.host_mut().fuel.debt = 0;
    }
}

#[cfg(feature = "freeze")]
impl super::Task {
    /// Has the deadlines that were put back count from now, and not from the boot.
    pub(crate) fn start_timeouts(&mut self) {
        for deadline in self
            .deadlines
            .iter_mut()
            .flat_map(|it| &mut it.outermost_first)
        {
            deadline.at = self.kernel.now() + (deadline.at - Instant::BOOT);
        }
    }
}
