//! Common cases of the host's words, which the interpreter runs without leaving its loop.

use core::cell::Cell;

use super::Forth;
use crate::Error;
#[cfg(feature = "optimiser")]
use {
    super::{Setup, host_words::HostWord},
    crate::{ThrowCode, dictionary::Role, leaf::HostLeaves, pointer::Arc},
};

/// Given the data stack and the fuel that is left, it may change the cells, and gives how many to
/// drop. If it gives `None` it has changed nothing, and the word itself runs.
pub(super) type HostLeaf<T> = fn(&mut T, &[Cell<i32>], u64) -> Option<u8>;

impl<T> Forth<T> {
    /// Gives a word from [`Forth::add_builtins`] a function for its common case, which must do just
    /// what the word would. A VM with no optimiser does not use it.
    #[doc(hidden)]
    pub fn add_leaf(&mut self, name: &str, leaf: HostLeaf<T>) -> Result<(), Error> {
        cfg_select! {
            feature = "optimiser" => {
                let Role::Host(index) = self.machine.dictionary.word(self.named(name)?).role else {
                    return Err(ThrowCode::INVALID_NAME.into());
                };
                let words = Arc::make_mut(&mut self.setup).words.as_mut().map(Arc::make_mut);
                let word = words.and_then(|words| words.get_mut(index as usize));
                let Some(word @ &mut HostWord::Plain(run)) = word else {
                    return Err(ThrowCode::INVALID_NAME.into());
                };
                *word = HostWord::WithLeaf(run, leaf);
            }
            _ => { _ = (name, leaf) }
        }
        Ok(())
    }
}

#[cfg(feature = "optimiser")]
pub(super) struct Leaves<'a, T> {
    host: &'a mut T,
    setup: &'a Setup<T>,
}

#[cfg(feature = "optimiser")]
impl<'a, T> Leaves<'a, T> {
    pub(super) fn new(host: &'a mut T, setup: &'a Setup<T>) -> Self {
        Self { host, setup }
    }
}

#[cfg(feature = "optimiser")]
impl<T> HostLeaves for Leaves<'_, T> {
    fn run(&mut self, index: u32, stack: &[Cell<i32>], fuel_left: i64) -> Option<u8> {
        let HostWord::WithLeaf(_, leaf) = self.setup.words.as_ref()?.get(index as usize)? else {
            return None;
        };
        let dropped = leaf(self.host, stack, fuel_left.try_into().ok()?)?;
        Some(usize::from(dropped).min(stack.len()).min(i8::MAX as usize) as u8)
    }
}
