//! Async words that stay on one thread, and may borrow what they drive.

use alloc::{boxed::Box, vec::Vec};
use core::{cell::Cell, fmt, marker::PhantomData, pin::Pin};

use super::{Forth, LocalHostClosure, seal::Seal};
use crate::{
    AsyncBuiltins, AsyncForth, AsyncId, Error, ThrowCode, WordDoc, dictionary::Role,
    pointer::try_box, quota::Quota,
};

type Waiting<'a> = Pin<Box<dyn Future<Output = Result<(), Error>> + 'a>>;

trait LocalWord<T> {
    fn start<'a>(&'a mut self, forth: &'a mut Forth<T>) -> Result<Waiting<'a>, Error>;
}

impl<T, Shape, C: LocalHostClosure<T, Shape>> LocalWord<T> for (C, PhantomData<Shape>) {
    fn start<'a>(&'a mut self, forth: &'a mut Forth<T>) -> Result<Waiting<'a>, Error> {
        let waiting: Box<dyn Future<Output = _>> = try_box(self.0.run_on(forth, Seal))?;
        Ok(Box::into_pin(waiting))
    }
}

type Words<'a, T> = Vec<Box<dyn LocalWord<T> + 'a>>;

/// The closures of [`AsyncForth::register_local`], which may borrow for `'a`.
pub struct LocalWords<'a, T>(Cell<Words<'a, T>>);

impl<T> fmt::Debug for LocalWords<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LocalWords")
    }
}

/// Puts the words back when the one that is running ends, or is cancelled.
struct Loan<'s, 'a, T>(&'s LocalWords<'a, T>, Words<'a, T>);

impl<T> Drop for Loan<'_, '_, T> {
    fn drop(&mut self) {
        self.0.0.set(core::mem::take(&mut self.1));
    }
}

impl<T> AsyncBuiltins<T> for LocalWords<'_, T> {
    const BUILTINS: &'static [WordDoc] = &[];

    async fn dispatch_async(&self, id: AsyncId, forth: &mut Forth<T>) -> Result<(), Error> {
        let mut loan = Loan(self, self.0.take());
        let word = loan.1.get_mut(id.index()).ok_or(ThrowCode::UNSUPPORTED)?;
        word.start(forth)?.await
    }
}

impl<'a, T> AsyncForth<T, LocalWords<'a, T>> {
    /// Readies a VM for [`AsyncForth::register_local`]. It must have no [`AsyncBuiltins`] yet.
    pub fn local(forth: Forth<T>) -> Result<Self, Error> {
        Self::new(forth, LocalWords(Cell::default()))
    }
}

impl<'a, T, Keys, Disk> AsyncForth<T, LocalWords<'a, T>, Keys, Disk> {
    /// As [`Forth::register_async`], for firmware and other hosts with one thread. The closure may
    /// borrow and change what it captures, and nothing need be `Send`. Such a VM cannot fork.
    ///
    /// ```
    /// use forth3::{AsyncForth, Config, Forth};
    ///
    /// # struct Led(u32);
    /// # impl Led { async fn flash(&mut self) { self.0 += 1 } }
    /// # pollster::block_on(async {
    /// let mut led = Led(0);
    /// let mut forth = AsyncForth::local(Forth::new((), Config::strict())?)?;
    /// forth.register_local("flash", async || led.flash().await)?;
    /// forth.eval(": sos  9 0 do flash loop ;  sos").await?;
    /// drop(forth);
    /// assert_eq!(led.0, 9);
    /// # Ok::<(), forth3::Error>(())
    /// # }).unwrap();
    /// ```
    pub fn register_local<Shape: 'a>(
        &mut self,
        name: &str,
        closure: impl LocalHostClosure<T, Shape> + 'a,
    ) -> Result<(), Error> {
        let word: Box<dyn LocalWord<T>> = try_box((closure, PhantomData))?;
        let words = self.services.builtins.0.get_mut();
        Quota::unlimited().reserve(words, 1)?;
        self.forth
            .add_named(name, Role::Async(words.len() as u32))?;
        words.push(word);
        Ok(())
    }
}
