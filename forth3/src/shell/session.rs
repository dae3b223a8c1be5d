//! Reads lines and runs them.

use alloc::vec::Vec;

use embassy_futures::{
    select::{Either3, select3},
    yield_now,
};
use embedded_io_async::{ErrorKind, Write};

use super::{
    Journal,
    console::{Console, Keyboard, Reader, interrupted},
    journal::{Command, Recorder},
};
use crate::{
    AsyncBuiltins, AsyncForth, AsyncId, Ending, Error, Files, Forth, Fuel, Report, Stop, Terminal,
    TerminalRequest, ThrowCode,
    embedding::{Seal, cannot_wait},
    error::try_string,
    machine::{Origin, TerminalCall},
};

/// How much a line does before the executor's other tasks run: a millisecond, or less.
const SLICE: Fuel = Fuel(if cfg!(target_os = "none") {
    250
} else {
    20_000
});
/// A line that has stopped so often is no part of a paste, and may need its Ctrl-C.
const PATIENT_STOPS: u32 = 2000;

/// A VM that a [`Shell`](super::Shell) can run: a [`Forth`], or an [`AsyncForth`], whose
/// [`Terminal`] then serves only `ms` and the time.
///
/// Other crates cannot implement this.
pub trait ShellHost {
    #[doc(hidden)]
    type Context;

    #[doc(hidden)]
    fn vm(&mut self, _: Seal) -> &mut Forth<Self::Context>;

    #[doc(hidden)]
    fn serve(&mut self, stop: Stop, _: Seal) -> impl Future<Output = ()>;
}

impl<T> ShellHost for Forth<T> {
    type Context = T;

    fn vm(&mut self, _: Seal) -> &mut Self {
        self
    }

    async fn serve(&mut self, stop: Stop, _: Seal) {
        match stop {
            Stop::Closure(request) => self.serve_closure(request).await,
            _ => self.resume(Err(cannot_wait())),
        }
    }
}

impl<T, A: AsyncBuiltins<T>, Keys: Terminal, Disk: Files> ShellHost
    for AsyncForth<T, A, Keys, Disk>
{
    type Context = T;

    fn vm(&mut self, _: Seal) -> &mut Forth<T> {
        self
    }

    async fn serve(&mut self, stop: Stop, _: Seal) {
        self.serve_stop(stop).await;
    }
}

pub(super) fn vm<H: ShellHost>(host: &mut H) -> &mut Forth<H::Context> {
    host.vm(Seal)
}

pub(super) struct Session<'a, H: ShellHost, W, J> {
    host: &'a mut H,
    console: Console<'a, W>,
    recorder: Recorder<'a, J>,
    is_running: bool,
}

/// If the shell is dropped, or its stream fails, the line that was running ends too.
impl<H: ShellHost, W, J> Drop for Session<'_, H, W, J> {
    fn drop(&mut self) {
        if self.is_running {
            vm(self.host).interrupt(ThrowCode::INTERRUPTED);
        }
    }
}

impl<'a, H: ShellHost, W: Write, J: Journal> Session<'a, H, W, J> {
    pub(super) fn new(host: &'a mut H, console: Console<'a, W>, journal: &'a mut J) -> Self {
        Self {
            host,
            console,
            recorder: Recorder::new(journal),
            is_running: false,
        }
    }

    pub(super) async fn run<Timer: Future>(
        &mut self,
        mut timer: impl FnMut() -> Timer,
    ) -> Result<Ending, ErrorKind> {
        let mut result = self.recorder.attach(vm(self.host)).map_err(Report::from);
        loop {
            if let Err(report) = &result {
                let text = try_string(&format_args!("{}\n", report.compact()));
                self.console
                    .print(text.as_deref().unwrap_or("out of memory\n").as_bytes())
                    .await;
            }
            if let Some(failure) = self.console.failure {
                return Err(failure);
            }
            let forth = vm(self.host);
            let is_loading = self.recorder.is_loading();
            let begun = match is_loading {
                true => self.recorder.begin_next(forth),
                false => match self.console.read(Reader::Prompt(&forth.machine)).await {
                    Ok(Some(line)) => self.begin(&line),
                    Ok(None) => return self.console.failure.map_or(Ok(Ending::Finished), Err),
                    // Ctrl-C is also the way out of a definition that is still open.
                    Err(error) if error.is_fatal() && !forth.is_defining() => {
                        result = Ok(());
                        continue;
                    }
                    Err(error) => Err(error),
                },
            };
            let ending = match begun {
                Ok(()) => self.supervise(timer()).await,
                Err(error) => Err(vm(self.host).interrupt(error)),
            };
            let forth = vm(self.host);
            let (saved, is_open) = (self.recorder.end_line(forth), forth.is_defining());
            result = match ending {
                Ok(Ending::Bye) if !is_loading => return Ok(Ending::Bye),
                ending => ending.and(saved.map_err(Report::from)),
            };
            if result.is_ok() && !is_loading && !is_open {
                #[cfg(feature = "optimiser")]
                if let Some(stack) = vm(self.host).stack_for_prompt() {
                    self.console.print(stack.as_bytes()).await;
                    self.console.print(b" ").await;
                }
                self.console.print(b"ok.\n").await;
            }
        }
    }

    fn begin(&mut self, line: &[u8]) -> Result<(), Error> {
        let forth = vm(self.host);
        let origin = match self.console.has_input() {
            true => Origin::Pasted,
            false => Origin::Typed,
        };
        self.recorder.begin_line(&forth.machine, line);
        forth.begin_stepping(origin, line, J::IS_PRESENT)
    }

    /// Runs the job until it ends, or the user or the timer ends it.
    async fn supervise(&mut self, timer: impl Future) -> Result<Ending, Report> {
        let inbox = self.console.inbox;
        self.is_running = true;
        let ending = match select3(self.drive(), inbox.interruption(), timer).await {
            Either3::First(ending) => ending,
            Either3::Second(()) => Err(vm(self.host).interrupt(interrupted())),
            Either3::Third(_) => {
                let error = Error::new(ThrowCode::INTERRUPTED, "timed out");
                Err(vm(self.host).interrupt(error))
            }
        };
        self.is_running = false;
        // What was being sent when it was stopped is not sent again.
        vm(self.host).output().clear();
        let has_dropped = inbox.with(|state| {
            state.may_drop = false;
            let has_dropped = core::mem::take(&mut state.has_dropped);
            if has_dropped {
                state.clear();
            }
            has_dropped
        });
        match ending {
            Ok(Ending::Finished) if has_dropped => {
                let message = "more was typed than could be kept, so none of it was run";
                Err(Error::new(ThrowCode::TERMINAL_IO, message).into())
            }
            ending => ending,
        }
    }

    async fn drive(&mut self) -> Result<Ending, Report> {
        let (fuel_limit, mut output_left) = vm(self.host).job_limits();
        let (mut slice, mut stops) = (SLICE, 0_u32);
        loop {
            let forth = vm(self.host);
            let fuel_left = fuel_limit.saturating_sub(forth.fuel_used().0);
            slice = slice.min(Fuel(fuel_left));
            let stop = forth.run(&mut slice);

            let output = forth.output().as_bytes();
            let (printed, shown) = (output.len(), output.len().min(output_left));
            self.console.print(&output[..shown]).await;
            forth.output().clear();
            output_left -= shown;
            if shown < printed || self.console.failure.is_some() {
                return Err(forth.interrupt(ThrowCode::OUTPUT_LIMIT));
            }

            let is_boundary = matches!(stop, Stop::Async(AsyncId::BETWEEN_WORDS));
            stops =
                stops.saturating_add(u32::from(!is_boundary && !matches!(stop, Stop::OutputFull)));
            if stops == PATIENT_STOPS && !self.console.is_plain {
                self.console.inbox.with(|state| state.may_drop = true);
                yield_now().await;
            }
            if !is_boundary && !matches!(stop, Stop::OutputFull) {
                // The line may never end, so what it has defined is saved now.
                self.recorder.save();
            }
            match stop {
                Stop::Finished => return Ok(Ending::Finished),
                Stop::Bye => return Ok(Ending::Bye),
                Stop::Threw(report) => return Err(report),
                Stop::OutOfFuel if forth.fuel_used().0 >= fuel_limit => {
                    return Err(forth.interrupt(ThrowCode::OUT_OF_FUEL));
                }
                Stop::OutOfFuel => {
                    slice = SLICE;
                    yield_now().await;
                }
                Stop::OutputFull => {}
                Stop::Async(id) if let Some(command) = Command::of::<J>(id) => {
                    let result = self.recorder.obey(command, forth);
                    forth.resume(result);
                }
                Stop::Terminal(request) if is_for_keyboard(request) => {
                    let mut keyboard = Keyboard(&mut self.console, None::<Vec<u8>>);
                    forth.serve_terminal(request, &mut keyboard).await;
                    match (request.0, &keyboard.1) {
                        (TerminalCall::Refill, Some(line)) => self.recorder.add_line(line),
                        (TerminalCall::Refill | TerminalCall::KeyReady | TerminalCall::Size, _) => {
                        }
                        _ => self.recorder.note_input(),
                    }
                }
                _ => self.host.serve(stop, Seal).await,
            }
        }
    }
}

fn is_for_keyboard(request: TerminalRequest) -> bool {
    use TerminalCall::{LocalTime, Sleep, UnixTime};
    !matches!(request.0, Sleep | LocalTime | UnixTime)
}
