//! A VM that is packed away for a long wait, in under half of the memory.

use alloc::boxed::Box;
use core::mem::MaybeUninit;

use super::{Forth, NOT_IN_WORD, Objects, Phase, Setup};
use crate::{
    Fuel,
    machine::Resting,
    pointer::{Arc, try_box},
};

/// See [`Forth::into_dormant`].
pub struct Dormant<T> {
    machine: Resting,
    setup: Arc<Setup<T>>,
    objects: Option<Box<Objects>>,
    fuel_used: Fuel,
    host: T,
}

impl<T> Forth<T> {
    /// Packs a VM that the host's own loop has paused just after one of its words. It is given back
    /// if it is reading source, has floats or output, or there is no memory to move it to.
    #[doc(hidden)]
    pub fn into_dormant(self: Box<Self>) -> Result<Box<Dormant<T>>, Box<Self>> {
        let is_paused = matches!(self.phase, Phase::Free | Phase::Paused) && self.fuel_ceiling == 0;
        let contents = self.machine.contents().filter(|_| is_paused);
        let (Some(contents), Ok(place)) = (contents, try_box(MaybeUninit::uninit())) else {
            return Err(self);
        };
        let dormant = Dormant {
            fuel_used: self.fuel_used(),
            machine: self.machine.rest(contents),
            setup: self.setup,
            objects: self.objects,
            host: self.host,
        };
        Ok(Box::write(place, dormant))
    }
}

impl<T> Dormant<T> {
    /// The host context.
    pub fn host(&self) -> &T {
        &self.host
    }

    /// The host context, to be changed.
    pub fn host_mut(&mut self) -> &mut T {
        &mut self.host
    }

    /// The VM, ready to run on, unless there is no memory for it.
    pub fn wake(self: Box<Self>) -> Result<Box<Forth<T>>, Box<Self>> {
        let Ok(place) = try_box(MaybeUninit::uninit()) else {
            return Err(self);
        };
        let forth = Forth {
            machine: self.machine.wake(),
            setup: self.setup,
            objects: self.objects,
            phase: Phase::Paused,
            #[cfg(feature = "shell")]
            has_journal: false,
            #[cfg(feature = "optimiser")]
            top_at_word: 0,
            #[cfg(feature = "freeze")]
            is_word_due: false,
            fuel_at_stop: NOT_IN_WORD,
            fuel_given: self.fuel_used.0.cast_signed(),
            fuel_ceiling: 0,
            host: self.host,
        };
        Ok(Box::write(place, forth))
    }
}
