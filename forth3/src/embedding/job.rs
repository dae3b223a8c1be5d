//! Runs one job to its end within the VM's limits, for the blocking and the async front end alike.

use alloc::{string::String, vec::Vec};
use embassy_futures::{block_on, yield_now};

use super::{Forth, Phase, gifts::Moment, seal::Seal};
use crate::{
    Absent, AsyncBuiltins, Error, FromStack, Fuel, Report, Stop, ThrowCode, ToStack, Xt,
    dictionary::Dictionary,
};

/// How much a job does before it lets the executor's other tasks run.
const SLICE: u64 = 20_000;

/// How a job ended, when it was not with an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// It ran to its end, or to `quit`.
    Finished,
    /// It ran `bye`.
    Bye,
}

/// What [`Forth::call`] can call: a word's name as a `&str`, or its [`Xt`], which saves a search.
///
/// Other crates cannot implement this.
pub trait Callee {
    #[doc(hidden)]
    fn locate<T>(self, forth: &Forth<T>, _: Seal) -> Result<Xt, Error>;
}

impl Callee for Xt {
    fn locate<T>(self, _: &Forth<T>, _: Seal) -> Result<Xt, Error> {
        Ok(self)
    }
}

impl Callee for &str {
    fn locate<T>(self, forth: &Forth<T>, _: Seal) -> Result<Xt, Error> {
        let unknown = || Dictionary::unknown(self.as_bytes());
        forth.find(self).ok_or_else(unknown)
    }
}

impl Callee for &String {
    fn locate<T>(self, forth: &Forth<T>, seal: Seal) -> Result<Xt, Error> {
        self.as_str().locate(forth, seal)
    }
}

/// Running a job to its end. There is no terminal and there are no files, and what the program
/// prints gathers in [`Forth::output`]. [`Config::fuel`](crate::Config::fuel) and
/// [`Config::output`](crate::Config::output) apply to each job.
///
/// After an error the stacks are empty, and the definitions and variables are as the job left them.
/// `bye` and `quit` end a job early with no error, and only [`Forth::finish`] tells them apart.
///
/// These fail inside a built-in word, since the VM never recurses in Rust. A word that wants to run
/// Forth code uses [`Forth::begin_execute`].
impl<T> Forth<T> {
    /// Interprets `source`, which must not end inside a definition.
    ///
    /// ```
    /// let mut forth = forth3::Forth::new((), Default::default())?;
    /// forth.eval(": greet .\" Hello, \" type ;\n s\" world\" greet")?;
    /// assert_eq!(forth.output().take(), b"Hello, world");
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn eval(&mut self, source: &str) -> Result<(), Report> {
        block_on(self.eval_with(source, &Absent))
    }

    /// Calls a word, with one argument or a tuple of them, and gives its result or results.
    ///
    /// It is an error if the word leaves the stacks deeper or shallower than the types say, or leaves
    /// a definition open. A string among the arguments lasts for the whole call. An
    /// `Arc` among the arguments is only lent: its handle is released when the call ends.
    ///
    /// ```
    /// let mut forth = forth3::Forth::new((), Default::default())?;
    /// let (remainder, quotient): (i32, i32) = forth.call("/mod", (17, 5))?;
    /// assert_eq!((quotient, remainder), (3, 2));
    ///
    /// let report = forth.call::<i32>("/mod", (17, 5)).unwrap_err();
    /// assert_eq!(report.to_string(), "/mod left 1 cell too many");
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn call<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
    ) -> Result<R, Report> {
        block_on(self.call_with(word, arguments, &Absent))
    }

    /// Runs the job that a `begin_` function has started: a file whose errors give its name, say,
    /// or one line of a REPL.
    ///
    /// ```
    /// use forth3::{Ending, Forth};
    ///
    /// let mut forth = Forth::new((), Default::default())?;
    /// forth.begin_line(": leave-now")?;
    /// assert_eq!(forth.finish()?, Ending::Finished);
    /// assert!(forth.is_defining());
    ///
    /// forth.begin_line("bye ; leave-now")?;
    /// assert_eq!(forth.finish()?, Ending::Bye);
    /// # Ok::<(), forth3::Error>(())
    /// ```
    pub fn finish(&mut self) -> Result<Ending, Report> {
        block_on(self.finish_with(&Absent))
    }

    pub(super) async fn eval_with(
        &mut self,
        source: &str,
        host: &impl AsyncBuiltins<T>,
    ) -> Result<(), Report> {
        let mut job = Job::new(self)?;
        job.forth.begin_source("eval", source)?;
        job.run(host).await?;
        // The text may have ended after a stray `]`.
        if !job.forth.is_defining() {
            job.forth.machine.set_compiling(false);
        }
        Ok(())
    }

    pub(super) async fn finish_with(
        &mut self,
        host: &impl AsyncBuiltins<T>,
    ) -> Result<Ending, Report> {
        Job::new(self)?.run(host).await
    }

    pub(super) async fn call_with<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
        host: &impl AsyncBuiltins<T>,
    ) -> Result<R, Report> {
        let xt = word.locate(self, Seal)?;
        let mut job = Job::new(self)?;
        job.forth.prepare();
        let (before, mode) = (job.forth.depths(), job.forth.mode());
        job.lend(arguments)?;
        job.forth.begin_execute(xt)?;
        job.run(host).await?;

        job.is_unfinished = true;
        job.forth.settle_gifts(Moment::Checking);
        job.forth.check_mode(xt, mode)?;
        let results = job.forth.pop_value().map_err(|error| match error.code() {
            ThrowCode::STACK_UNDERFLOW | ThrowCode::FLOAT_STACK_UNDERFLOW => {
                let message = format_args!("{} left too few results", job.forth.label(xt));
                Error::formatted(error.code(), message)
            }
            _ => error,
        })?;
        job.forth.check_depths(xt, before)?;
        job.is_unfinished = false;
        job.forth.settle_gifts(Moment::Succeeded);
        Ok(results)
    }

    fn depths(&self) -> [usize; 2] {
        [self.stack().len(), self.float_stack().len()]
    }

    fn mode(&self) -> Mode {
        Mode {
            definitions: self.machine.definitions.len(),
            is_compiling: self.machine.is_compiling(),
        }
    }

    /// Checks that the host's next text will not be compiled into something that a word has begun.
    fn check_mode(&self, xt: Xt, before: Mode) -> Result<(), Error> {
        let now = self.mode();
        if now.definitions <= before.definitions
            && (now.is_compiling <= before.is_compiling || now.definitions > 0)
        {
            return Ok(());
        }
        let message = format_args!("{} left the VM compiling", self.label(xt));
        Err(Error::formatted(ThrowCode::UNEXPECTED_END, message))
    }

    fn label(&self, xt: Xt) -> &str {
        self.name_of(xt).unwrap_or("the word")
    }

    fn check_depths(&self, xt: Xt, before: [usize; 2]) -> Result<(), Error> {
        let mut stacks = self.depths().into_iter().zip(before).zip(["cell", "float"]);
        let Some(((now, before), item)) = stacks.find(|((now, before), _)| now != before) else {
            return Ok(());
        };
        let (name, count) = (self.label(xt), now.abs_diff(before));
        let plural = if count == 1 { "" } else { "s" };
        let way = if now > before { "many" } else { "few" };
        let message = format_args!("{name} left {count} {item}{plural} too {way}");
        Err(Error::formatted(ThrowCode::STACK_IMBALANCE, message))
    }
}

/// What the text interpreter would do with more text.
#[derive(Clone, Copy)]
struct Mode {
    definitions: usize,
    is_compiling: bool,
}

/// Dropping it cleans up, so a cancelled future or a closure's panic leaves the VM idle.
struct Job<'a, T> {
    forth: &'a mut Forth<T>,
    fuel_left: u64,
    output_left: usize,
    /// The VM's own setting, which is changed while a slice runs.
    output_buffer: u32,
    /// Handles that were made for the arguments of a call.
    lent: Vec<i32>,
    is_unfinished: bool,
}

impl<'a, T> Job<'a, T> {
    fn new(forth: &'a mut Forth<T>) -> Result<Self, Error> {
        if forth.phase == Phase::InWord {
            let message = "a built-in word cannot run a job of its own: use begin_execute";
            return Err(Error::new(ThrowCode::UNSUPPORTED, message));
        }
        // With no code on the stack to throw, an earlier job's error is over.
        if forth.stack().is_empty() {
            forth.machine.last_error = None;
        }
        Ok(Self {
            output_buffer: forth.machine.settings.output_buffer,
            fuel_left: forth.setup.fuel.map_or(u64::MAX, |fuel| fuel.0),
            output_left: forth.setup.output.unwrap_or(usize::MAX),
            forth,
            lent: Vec::new(),
            is_unfinished: true,
        })
    }

    fn lend(&mut self, arguments: impl ToStack) -> Result<(), Error> {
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

    async fn run(&mut self, host: &impl AsyncBuiltins<T>) -> Result<Ending, Report> {
        let mut slice = SLICE;
        let result = loop {
            let stop = self.run_slice(&mut slice);
            if !self.forth.machine.output.is_empty()
                && let Err(error) = host.flush_output(self.forth).await
            {
                break Err(self.forth.interrupt(error));
            }
            match stop {
                Stop::Finished => break Ok(Ending::Finished),
                Stop::Bye => break Ok(Ending::Bye),
                Stop::Threw(report) => break Err(report),
                Stop::OutOfFuel if self.fuel_left == 0 => {
                    break Err(self.forth.interrupt(ThrowCode::OUT_OF_FUEL));
                }
                Stop::OutOfFuel => {
                    yield_now().await;
                    slice = SLICE;
                }
                Stop::OutputFull => {}
                Stop::Async(id) => {
                    let pending = self.forth.machine.output.len();
                    let result = host.dispatch_async(id, self.forth).await;
                    let result = self.charge_output(pending).and(result);
                    self.forth.resume(result);
                }
                Stop::Terminal(request) => self.forth.serve_terminal(request, &mut Absent).await,
                Stop::File(request) => self.forth.serve_file(request, &mut Absent).await,
            }
        };
        self.is_unfinished = false;
        result
    }

    fn run_slice(&mut self, slice: &mut u64) -> Stop {
        // Output that the host leaves where it is must not stop the VM again.
        let machine = &mut self.forth.machine;
        let pending = machine.output.len();
        let room = (self.output_buffer as usize).min(self.output_left.saturating_add(1));
        machine.settings.output_buffer = u32::try_from(pending + room).unwrap_or(u32::MAX);

        let given = self.fuel_left.min(*slice);
        let stop = self.forth.run(&mut Fuel(given));
        // A step that cannot pause may burn more than it was given.
        let burnt = given.saturating_add_signed(self.forth.machine.fuel.saturating_neg());
        self.fuel_left = self.fuel_left.saturating_sub(burnt);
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
    fn drop(&mut self) {
        if self.is_unfinished {
            self.forth.machine.settings.output_buffer = self.output_buffer;
            self.forth.abandon();
        }
        self.forth.machine.lent_places = 0;
        for &handle in &self.lent {
            // The program may have released it already.
            self.forth.release(handle).ok();
        }
    }
}
