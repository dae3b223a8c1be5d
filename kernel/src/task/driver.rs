//! Runs a task's VM, one slice of fuel at a time, and serves what it stops for.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

use embassy_futures::select::{Either, select};
use forth3::{Error, Fuel, Guard, Report, Stop, ThrowCode, Xt};

use super::{
    Fault, Kind, Record, State, Vm, Wait, fuel::SLICE, terminal, wait::WORD_ALLOWANCE, words,
};
use crate::rt::{Claimant, Instant, Kernel, TimedOut};

/// The fuel that each stop costs, for the kernel's work on it.
const STOP_COST: u64 = 20;
/// Likewise for a request to the file system, which may have a path to follow.
const FILE_COST: usize = 200;

/// A poll this quick would be slowed by reading the clock around it.
const QUICK_POLL_NANOS: u64 = 2000;
/// So the next polls are not timed, and are taken to be as quick.
const UNTIMED_POLLS: u8 = 15;

/// How the VM's job ended.
pub(crate) enum End {
    Finished,
    Bye,
    Threw(Report),
}

/// A `task::timeout` in force.
pub(super) struct Deadline {
    guard: Guard,
    /// The earliest of its own deadline and those around it.
    at: Instant,
}

/// Runs the job that the VM has been given. Call this inside [`watch`].
pub(crate) async fn drive(vm: &mut Vm) -> End {
    let mut fuel = Fuel(SLICE);
    vm.host().record.resumed.set(true);
    loop {
        let stop = run_slice(vm, &mut fuel);
        let mut wait = vm.host_mut().wait.take();
        if fuel.0 < WORD_ALLOWANCE && may_yield_before(&stop) {
            wait.get_or_insert_with(Wait::next_slice);
        }
        // What most stops come to, without the cost of the general case.
        if vm.host().deadlines.is_empty() && vm.output().as_bytes().is_empty() {
            match (&stop, &mut wait) {
                (Stop::Finished, _) => return End::Finished,
                (Stop::OutOfFuel, Some(wait)) => {
                    poll_fn(|cx| wait.poll(vm, cx)).await;
                    continue;
                }
                _ => {}
            }
        }
        let mut alarm = earliest_deadline(vm).map(|at| vm.host().kernel().sleep_until(at));
        let served = {
            let mut serving = pin!(serve(vm, stop, &mut wait));
            // The alarm is asked last: a wait that is over counts, however late.
            poll_fn(|cx| match (serving.as_mut().poll(cx), &mut alarm) {
                (Poll::Pending, Some(alarm)) => Pin::new(alarm).poll(cx).map(|()| Err(TimedOut)),
                (poll, _) => poll.map(Ok),
            })
            .await
        };
        match served {
            Ok(None) => {}
            Ok(Some(end)) => return end,
            Err(TimedOut) => time_out(vm),
        }
    }
}

/// A timeout can strike at a yield. It must not come before a file is closed.
fn may_yield_before(stop: &Stop) -> bool {
    !matches!(
        stop,
        Stop::Finished | Stop::Bye | Stop::Threw(_) | Stop::File(_)
    )
}

fn run_slice(vm: &mut Vm, fuel: &mut Fuel) -> Stop {
    if vm.host().wait.is_some() {
        // The end of one wait has led to another.
        return Stop::OutOfFuel;
    }
    vm.host().set_state(State::Running);
    if vm.host().record.resumed.take() {
        *fuel = Fuel(SLICE);
        limit_memory(vm);
    }
    let (given, burnt) = (fuel.0, vm.host().fuel.burnt);
    let stop = {
        let task = vm.host();
        let _claim =
            (task.record.kind != Kind::Shell).then(|| task.kernel().claim_for(Claimant::Program));
        vm.run(fuel)
    };
    vm.host().record.vm_bytes.set(vm.memory_used());
    let overdrawn = vm.fuel_overdrawn();
    let task = vm.host_mut();
    let extra = STOP_COST + overdrawn + u64::from(task.fuel.take_spent());
    let covered = extra.min(fuel.0);
    fuel.0 -= covered;
    task.fuel.burnt = task.fuel.burnt.wrapping_add(given - fuel.0);
    task.fuel.overdraw(extra - covered);
    if task.fuel.burnt.wrapping_sub(burnt) > SLICE / 4 {
        task.kernel().executor().note_long_poll();
    }
    stop
}

/// Deals with one stop. What is large or rare is boxed, as every task pays for
/// the size of this future.
async fn serve(vm: &mut Vm, stop: Stop, wait: &mut Option<Wait>) -> Option<End> {
    if !write_output(vm) {
        Box::pin(finish_output(vm)).await;
    }
    if let Some(wait) = wait {
        poll_fn(|cx| wait.poll(vm, cx)).await;
    }
    match stop {
        Stop::Finished => return Some(End::Finished),
        Stop::Bye => return Some(End::Bye),
        Stop::Threw(report) => return Some(End::Threw(report)),
        Stop::OutOfFuel | Stop::OutputFull => {}
        Stop::Async(id) => {
            vm.host().set_state(State::Waiting);
            let admitted = vm.host().admit_wait();
            let result = match admitted.and_then(|()| words::async_word(vm.host(), id)) {
                Ok(start) => start(vm).await,
                Err(error) => Err(error),
            };
            vm.resume(result);
        }
        Stop::Terminal(request) => Box::pin(terminal::serve(vm, request)).await,
        Stop::File(request) => {
            vm.host().set_state(State::File);
            vm.host_mut().spend(FILE_COST);
            (vm.host().kernel().tasks().plugs.serve_file)(vm, request).await;
        }
        _ => vm.resume(Err(ThrowCode::UNSUPPORTED.into())),
    }
    None
}

/// Passes on as much output as the console has room for, and says if that was all.
fn write_output(vm: &mut Vm) -> bool {
    if vm.output().as_bytes().is_empty() {
        return true;
    }
    let streams = Rc::clone(&vm.host().streams);
    let mut locals = core::mem::take(&mut vm.host_mut().locals);
    let pending = vm.output().as_bytes();
    let (written, rest) = pending.split_at(streams.console.try_write(pending));
    super::show_locals(&mut locals, written);
    let (count, done) = (written.len(), rest.is_empty());
    vm.output().consume(count);
    vm.host_mut().locals = locals;
    done
}

async fn finish_output(vm: &mut Vm) {
    while !write_output(vm) {
        vm.host().set_state(State::Output);
        vm.host().tty().writable().await;
    }
}

/// Lets the VM grow as far as its quota and the state of the heap allow.
pub(crate) fn limit_memory(vm: &mut Vm) {
    vm.host().record.vm_bytes.set(vm.memory_used());
    vm.set_memory_limit(vm.host().memory_limit());
}

/// Gives back a child's spare room before a wait that may be long. There are few
/// shells, and leaving them alone keeps `mem::used` steady across a sleep.
pub(crate) fn prepare_to_rest(vm: &mut Vm) {
    if vm.host().record.kind == Kind::Child {
        vm.shrink();
        vm.host().record.vm_bytes.set(vm.memory_used());
    }
}

/// Has `xt` called as by `catch`, and cut short at `deadline`.
pub(crate) fn call_with_deadline(vm: &mut Vm, xt: Xt, deadline: Instant) -> Result<(), Error> {
    let at = deadline.min(earliest_deadline(vm).unwrap_or(Instant::NEVER));
    let task = vm.host_mut();
    task.admit(size_of_val(&task.deadlines[..]))?;
    task.deadlines
        .try_reserve(1)
        .map_err(|_| Fault::OutOfMemory)?;
    let guard = vm.begin_guarded(xt)?;
    vm.host_mut().deadlines.push(Deadline { guard, at });
    Ok(())
}

/// Forgets the deadlines of calls that have ended, and gives the next one.
pub(crate) fn earliest_deadline(vm: &mut Vm) -> Option<Instant> {
    loop {
        let innermost = vm.host().deadlines.last()?;
        if vm.is_guarding(innermost.guard) {
            return Some(innermost.at);
        }
        let deadlines = &mut vm.host_mut().deadlines;
        deadlines.pop();
        if deadlines.is_empty() {
            *deadlines = Vec::new();
        }
    }
}

/// Unwinds to the outermost `task::timeout` whose time is up.
fn time_out(vm: &mut Vm) {
    let task = vm.host();
    let now = task.kernel().now();
    let running = task.deadlines.partition_point(|deadline| deadline.at > now);
    if let Some(expired) = task.deadlines.get(running) {
        vm.unwind_to(expired.guard, Fault::TimedOut);
        // Or the program would hear of it late.
        vm.host_mut().fuel.debt = 0;
    }
}

/// Polls `work` on behalf of a task, counting its time. Gives `None` if the task
/// is killed first.
pub(crate) fn watch<'a, F: Future>(
    kernel: &'a Kernel,
    record: &'a Record,
    mut work: Pin<&'a mut F>,
) -> impl Future<Output = Option<F::Output>> {
    // Many tasks end in their first poll, so that one is not timed either.
    let (mut untimed, mut nanos) = (1, 0);
    poll_fn(move |cx| {
        if record.killed.get() {
            return Poll::Ready(None);
        }
        let _entered = record.span.enter();
        record.resumed.set(true);
        let start = (untimed == 0).then(|| kernel.now());
        let poll = work.as_mut().poll(cx);
        match start {
            Some(start) => {
                nanos = kernel.now().as_nanos() - start.as_nanos();
                untimed = if nanos < QUICK_POLL_NANOS {
                    UNTIMED_POLLS
                } else {
                    0
                };
            }
            None => untimed -= 1,
        }
        record.cpu_nanos.update(|total| total + nanos);
        poll.map(Some)
    })
}

/// Runs the VM's job inside the caller's own, as the one that Ctrl-C stops.
pub(crate) async fn drive_in_foreground(vm: &mut Vm) -> End {
    let task = vm.host();
    let (kernel, record) = (task.kernel().clone(), Rc::clone(&task.record));
    let tty = task.tty().clone();
    record.killed.set(false);
    vm.host_mut().fuel.debt = 0;
    record
        .job
        .replace(Some(poll_fn(|cx| Poll::Ready(cx.waker().clone())).await));
    // The work goes first, so a guest inside it sees a Ctrl-C before its host does.
    let outcome = select(watch(&kernel, &record, pin!(drive(vm))), tty.interrupted()).await;
    let end = match outcome {
        Either::First(Some(end)) => end,
        Either::First(None) => End::Threw(vm.interrupt(Fault::Killed)),
        Either::Second(()) => End::Threw(vm.interrupt(ThrowCode::INTERRUPTED)),
    };
    if matches!(end, End::Threw(_)) {
        // This writes what was left, and closes the files that were being read.
        drive(vm).await;
    }
    end
}
