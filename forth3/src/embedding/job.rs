//! Runs one job to its end within the VM's limits, for the blocking and the async front end alike.

use alloc::vec::Vec;

use embassy_futures::yield_now;

use super::{Forth, Phase, asynchronous::cannot_wait};
use crate::{Absent, Ending, Error, Fuel, Report, Stop, ThrowCode, ToStack, machine::Callback};

/// How much a job does before it lets the executor's other tasks run.
const SLICE: u64 = 20_000;
/// About what starting and ending one costs, in calls.
const FUEL_PER_CALLBACK: u32 = 16;

/// What a front end does for a job.
pub(super) trait Serves<T> {
    /// Takes the output, if it is not to gather.
    async fn flush(&mut self, forth: &mut Forth<T>) -> Result<(), Error>;

    /// Does what a word has stopped for, and resumes the VM.
    async fn serve(&mut self, stop: Stop, forth: &mut Forth<T>);
}

/// The front end that never waits.
pub(super) struct Blocking;

impl<T> Serves<T> for Blocking {
    async fn flush(&mut self, _: &mut Forth<T>) -> Result<(), Error> {
        Ok(())
    }

    async fn serve(&mut self, stop: Stop, forth: &mut Forth<T>) {
        match stop {
            Stop::Terminal(request) => forth.serve_terminal(request, &mut Absent).await,
            Stop::File(request) => forth.serve_file(request, &mut Absent).await,
            _ => forth.resume(Err(cannot_wait())),
        }
    }
}

/// What a word gets from its callbacks once the job is over.
pub(super) fn ended() -> Error {
    Error::new(ThrowCode::INTERRUPTED, "a callback has ended the job").fatal()
}

/// The job that a callback has put aside.
struct Caller {
    callback: Callback,
    /// What it had left to burn before its next stop, and what it had used.
    fuel: i64,
    fuel_used: Fuel,
    fuel_at_stop: i64,
}

/// Dropping it cleans up, so a cancelled future or a closure's panic leaves the VM idle.
pub(super) struct Job<'a, T> {
    pub(super) forth: &'a mut Forth<T>,
    caller: Option<Caller>,
    output_left: usize,
    /// The VM's own settings, which are changed while the job runs.
    output_buffer: u32,
    fuel_ceiling: u64,
    /// Handles that were made for the arguments of a call.
    lent: Vec<i32>,
    pub(super) is_unfinished: bool,
}

impl<'a, T> Job<'a, T> {
    #[inline]
    pub(super) fn new(forth: &'a mut Forth<T>) -> Result<Self, Error> {
        let caller = match forth.phase {
            Phase::InWord => Some(Self::put_aside(forth)?),
            Phase::Ended => return Err(ended()),
            _ => None,
        };
        // With no code on the stack to throw, an earlier job's error is over.
        if caller.is_none() && forth.stack().is_empty() {
            forth.machine.last_error = None;
        }
        Ok(Self {
            caller,
            output_left: forth.job_limits().1,
            output_buffer: forth.machine.settings.output_buffer,
            fuel_ceiling: forth.fuel_ceiling,
            forth,
            lent: Vec::new(),
            is_unfinished: true,
        })
    }

    fn put_aside(forth: &mut Forth<T>) -> Result<Caller, Error> {
        if forth.machine.callbacks >= forth.setup.callbacks {
            let message = "callbacks are nested too deeply";
            return Err(Error::new(ThrowCode::RETURN_STACK_OVERFLOW, message));
        }
        let callback = forth.machine.begin_callback()?;
        forth.phase = Phase::Free;
        Ok(Caller {
            callback,
            fuel: forth.machine.fuel,
            fuel_used: forth.fuel_used(),
            fuel_at_stop: core::mem::replace(&mut forth.fuel_at_stop, super::NOT_IN_WORD),
        })
    }

    pub(super) fn lend(&mut self, arguments: impl ToStack) -> Result<(), Error> {
        let depth = self.forth.stack().len();
        let before = self
            .forth
            .objects
            .as_ref()
            .map(|objects| objects.bag.clone());
        self.forth.phase = Phase::Lending;
        let pushed = arguments.push_to(self.forth);
        self.forth.phase = Phase::Free;
        if let Some(now) = &self.forth.objects {
            let is_new = |&cell: &i32| {
                now.bag.contains(cell) && !before.as_ref().is_some_and(|old| old.contains(cell))
            };
            let cells = self.forth.stack().iter().skip(depth).copied();
            self.lent = cells.filter(is_new).collect();
        }
        pushed
    }

    /// A callback shares its job's limit. The host's own loop has none, and cannot pause a word, so
    /// there the limit is on how far that word may overdraw.
    fn set_fuel_ceiling(&mut self) {
        let forth = &mut *self.forth;
        let limit = forth.job_limits().0;
        let limit = match &self.caller {
            Some(_) if forth.fuel_ceiling > 0 => return,
            Some(caller) => limit.saturating_add_signed(caller.fuel.min(0)),
            None => limit,
        };
        forth.fuel_ceiling = limit.saturating_add(forth.fuel_used().0);
    }

    fn fuel_left(&self) -> u64 {
        let forth = &*self.forth;
        forth.fuel_ceiling.saturating_sub(forth.fuel_used().0)
    }

    pub(super) async fn run(&mut self, host: &mut impl Serves<T>) -> Result<Ending, Report> {
        self.set_fuel_ceiling();
        // Many short callbacks must yield as one long one does.
        let mut slice = SLICE - self.forth.fuel_used().0 % SLICE;
        if self.caller.is_some() {
            self.forth.burn(FUEL_PER_CALLBACK);
            slice = slice.saturating_sub(FUEL_PER_CALLBACK.into());
        }
        let result = loop {
            let stop = self.run_slice(&mut slice);
            if !self.forth.machine.output.is_empty()
                && let Err(error) = host.flush(self.forth).await
            {
                break Err(self.forth.interrupt(error));
            }
            match stop {
                Stop::Finished => break Ok(Ending::Finished),
                Stop::Bye => break Ok(Ending::Bye),
                Stop::Threw(report) => break Err(report),
                Stop::OutOfFuel if self.fuel_left() == 0 => {
                    break Err(self.forth.interrupt(ThrowCode::OUT_OF_FUEL));
                }
                Stop::OutOfFuel => {
                    yield_now().await;
                    slice = SLICE;
                }
                Stop::OutputFull => {}
                _ => {
                    let pending = self.forth.machine.output.len();
                    host.serve(stop, self.forth).await;
                    if let Err(error) = self.charge_output(pending) {
                        self.forth.resume(Err(error));
                    }
                }
            }
        };
        match self.caller {
            Some(_) => self.conclude_callback(result),
            None => {
                self.is_unfinished = false;
                result
            }
        }
    }

    fn conclude_callback(&mut self, result: Result<Ending, Report>) -> Result<Ending, Report> {
        let machine = &mut self.forth.machine;
        if self
            .caller
            .as_ref()
            .is_some_and(|caller| machine.awaits(&caller.callback))
        {
            self.is_unfinished = result.is_err();
            return result.map_err(Report::remembered);
        }
        machine.suspend(match &result {
            Ok(Ending::Bye) => Stop::Bye,
            Ok(_) => Stop::Finished,
            Err(report) => Stop::Threw(report.clone()),
        });
        Err(result.err().unwrap_or_else(|| ended().into()))
    }

    fn run_slice(&mut self, slice: &mut u64) -> Stop {
        // Output that the host leaves where it is must not stop the VM again.
        let machine = &mut self.forth.machine;
        let pending = machine.output.len();
        let room = (self.output_buffer as usize).min(self.output_left.saturating_add(1));
        machine.settings.output_buffer = u32::try_from(pending + room).unwrap_or(u32::MAX);

        let given = self.fuel_left().min(*slice);
        let stop = self.forth.run(&mut Fuel(given));
        // A step that cannot pause may burn more than it was given.
        let burnt = given.saturating_add_signed(self.forth.machine.fuel.saturating_neg());
        *slice = slice.saturating_sub(burnt);

        self.forth.machine.settings.output_buffer = self.output_buffer;
        match self.charge_output(pending) {
            Ok(()) => stop,
            Err(error) => Stop::Threw(self.forth.interrupt(error)),
        }
    }

    /// Counts what has been printed since `pending` bytes were waiting, and cuts off any excess.
    fn charge_output(&mut self, pending: usize) -> Result<(), Error> {
        let output = &mut self.forth.machine.output;
        let printed = output.len().saturating_sub(pending);
        if printed > self.output_left {
            output.truncate(pending + self.output_left);
            self.output_left = 0;
            return Err(Error::from(ThrowCode::OUTPUT_LIMIT).fatal());
        }
        self.output_left -= printed;
        Ok(())
    }
}

impl<T> Drop for Job<'_, T> {
    #[inline]
    fn drop(&mut self) {
        let forth = &mut *self.forth;
        forth.machine.settings.output_buffer = self.output_buffer;
        forth.fuel_ceiling = self.fuel_ceiling;
        if let Some(caller) = &self.caller {
            forth.phase = match forth.machine.awaits(&caller.callback) {
                true => Phase::InWord,
                false => Phase::Ended,
            };
            forth
                .machine
                .end_callback(&caller.callback, self.is_unfinished);
            let burnt = forth.fuel_used().0 - caller.fuel_used.0;
            forth.set_fuel(caller.fuel.saturating_sub_unsigned(burnt));
            forth.fuel_at_stop = caller.fuel_at_stop;
        } else {
            if self.is_unfinished {
                forth.abandon();
            }
            forth.machine.lent_places = 0;
        }
        for &handle in &self.lent {
            // The program may have released it already.
            forth.release(handle).ok();
        }
    }
}
