//! Host words that wait, on any executor.

use super::Forth;
use crate::{
    Absent, AsyncId, Callee, Ending, Error, FromStack, Report, ThrowCode, ToStack, WordDoc,
};

/// A host's words that may wait. One can be called at any depth: inside `catch`, `evaluate` or an
/// immediate word too. Nothing is allocated for a call.
///
/// ```
/// use forth3::{AsyncBuiltins, AsyncForth, AsyncId, Config, Error, Forth, WordDoc};
///
/// # async fn read_sensor(channel: u8) -> i32 { 20 + i32::from(channel) }
/// struct Sensors;
///
/// impl AsyncBuiltins<()> for Sensors {
///     const BUILTINS: &'static [WordDoc] =
///         &[WordDoc::new("celsius", "( channel -- n )", "Read a thermometer.")];
///
///     async fn dispatch_async(&self, _: AsyncId, forth: &mut Forth<()>) -> Result<(), Error> {
///         let channel = forth.pop_value()?;
///         forth.push(read_sensor(channel).await)
///     }
/// }
///
/// # pollster::block_on(async {
/// let mut forth = AsyncForth::new(Forth::new((), Config::default())?, Sensors)?;
/// forth.eval(": fahrenheit celsius 9 5 */ 32 + ;").await?;
/// assert_eq!(forth.call::<i32>("fahrenheit", 5).await?, 77);
/// # Ok::<(), Error>(())
/// # }).unwrap();
/// ```
#[expect(
    async_fn_in_trait,
    reason = "hosts with one thread have futures that are not Send"
)]
pub trait AsyncBuiltins<T> {
    /// The words.
    const BUILTINS: &'static [WordDoc];

    /// Runs the word whose place in [`Self::BUILTINS`] is `id`.
    async fn dispatch_async(&self, id: AsyncId, forth: &mut Forth<T>) -> Result<(), Error>;

    /// Takes what the program has printed, so that it appears while the job runs. This is called
    /// before each async word, between slices of work, and at the end. An error ends the job.
    ///
    /// By default the output gathers in [`Forth::output`].
    async fn flush_output(&self, forth: &mut Forth<T>) -> Result<(), Error> {
        let _ = forth;
        Ok(())
    }
}

impl<T> AsyncBuiltins<T> for Absent {
    const BUILTINS: &'static [WordDoc] = &[];

    async fn dispatch_async(&self, _: AsyncId, _: &mut Forth<T>) -> Result<(), Error> {
        let message = "this word waits, so it needs an AsyncForth";
        Err(Error::new(ThrowCode::UNSUPPORTED, message))
    }
}

/// A VM with async words, which runs on any executor and yields to it while it computes.
///
/// Its futures are `Send` when the context and the words' futures are. Dropping one, as a timeout
/// does, stops the job and leaves the VM idle with its definitions intact.
#[derive(Debug)]
pub struct AsyncForth<T, A> {
    forth: Forth<T>,
    builtins: A,
}

impl<T, A: AsyncBuiltins<T>> AsyncForth<T, A> {
    /// Adds the words of `builtins` to a VM that has no async words yet.
    pub fn new(mut forth: Forth<T>, builtins: A) -> Result<Self, Error> {
        if forth.setup.async_words != 0 {
            let message = "the VM already has async words";
            return Err(Error::new(ThrowCode::UNSUPPORTED, message));
        }
        forth.add_async_builtins("host", A::BUILTINS)?;
        Ok(Self { forth, builtins })
    }

    /// As [`Forth::fork`].
    pub fn fork(&self, host: T) -> Result<Self, Error>
    where
        A: Clone,
    {
        Ok(Self {
            forth: self.forth.fork(host)?,
            builtins: self.builtins.clone(),
        })
    }

    /// The VM.
    pub fn forth(&self) -> &Forth<T> {
        &self.forth
    }

    /// The VM, to be changed.
    pub fn forth_mut(&mut self) -> &mut Forth<T> {
        &mut self.forth
    }

    /// As [`Forth::eval`].
    pub async fn eval(&mut self, source: &str) -> Result<(), Report> {
        self.forth.eval_with(source, &self.builtins).await
    }

    /// As [`Forth::call`].
    pub async fn call<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
    ) -> Result<R, Report> {
        self.forth.call_with(word, arguments, &self.builtins).await
    }

    /// As [`Forth::finish`].
    pub async fn finish(&mut self) -> Result<Ending, Report> {
        self.forth.finish_with(&self.builtins).await
    }
}
