//! Evaluating text and calling words.

use alloc::string::String;

use embassy_futures::block_on;

use super::{
    Forth, Phase,
    gifts::Moment,
    job::{Blocking, Job, Serves},
    seal::Seal,
};
use crate::{Error, FromStack, Report, ThrowCode, ToStack, Xt, dictionary::Dictionary};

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
/// Inside a word of the host's, only [`Forth::call`] can be used.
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
        block_on(self.eval_with(source, &mut Blocking))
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
    ///
    /// # Callbacks
    ///
    /// A word of the host's can call back into the script. The callback burns the job's fuel. If it
    /// throws, the stacks are as deep as before, and the word may carry on or pass the error on. If
    /// it ends the job, as by running out of fuel, the job ends whatever the word returns.
    ///
    /// ```
    /// use forth3::{Config, Error, Forth, Xt};
    ///
    /// let mut forth = Forth::new(vec![30, -10, 20], Config::strict())?;
    /// forth.register("sort-by", |forth: &mut Forth<Vec<i32>>, key: Xt| {
    ///     let mut keyed = Vec::new();
    ///     for item in forth.host().clone() {
    ///         keyed.push((forth.call::<i32>(key, item)?, item));
    ///     }
    ///     keyed.sort();
    ///     *forth.host_mut() = Vec::from_iter(keyed.into_iter().map(|(_, item)| item));
    ///     Ok::<(), Error>(())
    /// })?;
    /// forth.eval("' negate sort-by")?;
    /// assert_eq!(forth.host(), &[30, 20, -10]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn call<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
    ) -> Result<R, Report> {
        block_on(self.call_with(word, arguments, &mut Blocking))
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
        block_on(self.finish_with(&mut Blocking))
    }

    pub(super) async fn eval_with(
        &mut self,
        source: &str,
        host: &mut impl Serves<T>,
    ) -> Result<(), Report> {
        self.refuse_in_word()?;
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
        host: &mut impl Serves<T>,
    ) -> Result<Ending, Report> {
        self.refuse_in_word()?;
        Job::new(self)?.run(host).await
    }

    pub(super) async fn call_with<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
        host: &mut impl Serves<T>,
    ) -> Result<R, Report> {
        let xt = word.locate(self, Seal)?;
        let mut job = Job::new(self)?;
        job.forth.prepare()?;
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

    fn refuse_in_word(&self) -> Result<(), Error> {
        if self.phase == Phase::InWord {
            let message = "a built-in word cannot run a job of its own: use begin_execute, or call";
            return Err(Error::new(ThrowCode::UNSUPPORTED, message));
        }
        Ok(())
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
