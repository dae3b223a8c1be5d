//! Host words that wait, on any executor.

use core::ops::{Deref, DerefMut};

use super::{Forth, job::Serves};
use crate::{
    Absent, AsyncId, Callee, Ending, Error, Files, FromStack, Report, Stop, Terminal, ThrowCode,
    ToStack, WordDoc,
};

/// A table of words that may wait, for a host that wants more than [`Forth::register_async`]. One can be called at any depth: inside `catch`, `evaluate` or an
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
        Err(cannot_wait())
    }
}

pub(crate) fn cannot_wait() -> Error {
    let message = "this word waits, so it needs an AsyncForth";
    Error::new(ThrowCode::UNSUPPORTED, message)
}

/// What a job may ask its host for.
#[derive(Debug, Default)]
pub(super) struct Services<A = Absent, Keys = Absent, Disk = Absent> {
    pub(super) builtins: A,
    terminal: Keys,
    files: Disk,
}

impl<T, A: AsyncBuiltins<T>, Keys: Terminal, Disk: Files> Serves<T> for Services<A, Keys, Disk> {
    async fn flush(&mut self, forth: &mut Forth<T>) -> Result<(), Error> {
        self.builtins.flush_output(forth).await
    }

    async fn serve(&mut self, stop: Stop, forth: &mut Forth<T>) {
        match stop {
            Stop::File(request) => forth.serve_file(request, &mut self.files).await,
            stop => self.serve_all_but_files(stop, forth).await,
        }
    }
}

impl<A, Keys: Terminal, Disk> Services<A, Keys, Disk> {
    async fn serve_all_but_files<T>(&mut self, stop: Stop, forth: &mut Forth<T>)
    where
        A: AsyncBuiltins<T>,
    {
        match stop {
            Stop::Async(id) => {
                let result = self.builtins.dispatch_async(id, forth).await;
                forth.resume(result);
            }
            Stop::Closure(request) => forth.serve_closure(request).await,
            Stop::Terminal(request) => forth.serve_terminal(request, &mut self.terminal).await,
            _ => {}
        }
    }
}

/// Running a job on any executor, which it yields to as it computes.
///
/// The futures are `Send` when the context is. Dropping one, as a timeout does, stops the job and
/// leaves the VM idle with its definitions intact.
impl<T> Forth<T> {
    /// As [`Forth::eval`], and [words that wait](Forth::register_async) can be used.
    pub async fn eval_async(&mut self, source: &str) -> Result<(), Report> {
        self.eval_with(source, &mut <Services>::default()).await
    }

    /// As [`Forth::call`], likewise. As a callback, it lets the executor's other tasks run.
    pub async fn call_async<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
    ) -> Result<R, Report> {
        self.call_with(word, arguments, &mut <Services>::default())
            .await
    }
}

/// A VM together with what its jobs may wait for: [`AsyncBuiltins`], a [`Terminal`] and [`Files`].
///
/// It runs as [`Forth::eval_async`] does. All else of [`Forth`] can be called on it directly.
///
/// ```
/// use forth3::{AsyncForth, Config, Error, Forth, Terminal};
///
/// struct Keypad(Vec<u8>);
///
/// impl Terminal for Keypad {
///     async fn key(&mut self) -> Result<Option<u8>, Error> {
///         Ok(self.0.pop())
///     }
/// }
///
/// # pollster::block_on(async {
/// let forth = Forth::new((), Config::strict())?;
/// let mut forth = AsyncForth::from(forth).with_terminal(Keypad(vec![b'A']));
/// forth.eval("key 1+ emit").await?;
/// assert_eq!(forth.output().take(), b"B");
/// # Ok::<(), Error>(())
/// # }).unwrap();
/// ```
#[derive(Debug)]
pub struct AsyncForth<T, A = Absent, Keys = Absent, Disk = Absent> {
    pub(super) forth: Forth<T>,
    pub(super) services: Services<A, Keys, Disk>,
}

impl<T> From<Forth<T>> for AsyncForth<T> {
    fn from(forth: Forth<T>) -> Self {
        Self::of(forth, Absent, Absent, Absent)
    }
}

impl<T, A: AsyncBuiltins<T>> AsyncForth<T, A> {
    /// Adds the words of `builtins` to a VM that has no such table yet.
    pub fn new(mut forth: Forth<T>, builtins: A) -> Result<Self, Error> {
        if forth.setup.async_words != 0 {
            let message = "the VM already has async words";
            return Err(Error::new(ThrowCode::UNSUPPORTED, message));
        }
        if !A::BUILTINS.is_empty() {
            forth.add_async_builtins("host", A::BUILTINS)?;
        }
        Ok(Self::of(forth, builtins, Absent, Absent))
    }
}

impl<T, A: AsyncBuiltins<T>, Keys: Terminal, Disk: Files> AsyncForth<T, A, Keys, Disk> {
    fn of(forth: Forth<T>, builtins: A, terminal: Keys, files: Disk) -> Self {
        let services = Services {
            builtins,
            terminal,
            files,
        };
        Self { forth, services }
    }

    /// Serves `key`, `accept`, `ms` and their kin.
    pub fn with_terminal<New: Terminal>(self, terminal: New) -> AsyncForth<T, A, New, Disk> {
        AsyncForth::of(
            self.forth,
            self.services.builtins,
            terminal,
            self.services.files,
        )
    }

    /// Serves the File and Block words.
    pub fn with_files<New: Files>(self, files: New) -> AsyncForth<T, A, Keys, New> {
        AsyncForth::of(
            self.forth,
            self.services.builtins,
            self.services.terminal,
            files,
        )
    }

    /// The terminal that it was given.
    pub fn terminal_mut(&mut self) -> &mut Keys {
        &mut self.services.terminal
    }

    /// The files that it was given.
    pub fn files_mut(&mut self) -> &mut Disk {
        &mut self.services.files
    }

    /// As [`Forth::fork`]. The fork has no terminal or files until it is given its own.
    pub fn fork(&self, host: T) -> Result<AsyncForth<T, A>, Error>
    where
        A: Clone,
    {
        Ok(AsyncForth::of(
            self.forth.fork(host)?,
            self.services.builtins.clone(),
            Absent,
            Absent,
        ))
    }

    #[cfg(feature = "shell")]
    pub(crate) async fn serve_stop(&mut self, stop: Stop) {
        match stop {
            // Firmware that has no files need not link what the File words do.
            Stop::File(_) if !Disk::IS_PRESENT => {
                let error = Error::new(ThrowCode::UNSUPPORTED, "this program has no files");
                self.forth.resume(Err(error));
            }
            Stop::File(request) => {
                self.forth
                    .serve_file(request, &mut self.services.files)
                    .await
            }
            stop => {
                self.services
                    .serve_all_but_files(stop, &mut self.forth)
                    .await
            }
        }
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
        self.forth.eval_with(source, &mut self.services).await
    }

    /// As [`Forth::call`].
    pub async fn call<R: FromStack>(
        &mut self,
        word: impl Callee,
        arguments: impl ToStack,
    ) -> Result<R, Report> {
        self.forth
            .call_with(word, arguments, &mut self.services)
            .await
    }

    /// As [`Forth::finish`].
    pub async fn finish(&mut self) -> Result<Ending, Report> {
        self.forth.finish_with(&mut self.services).await
    }
}

impl<T, A, Keys, Disk> Deref for AsyncForth<T, A, Keys, Disk> {
    type Target = Forth<T>;

    fn deref(&self) -> &Forth<T> {
        &self.forth
    }
}

impl<T, A, Keys, Disk> DerefMut for AsyncForth<T, A, Keys, Disk> {
    fn deref_mut(&mut self) -> &mut Forth<T> {
        &mut self.forth
    }
}
