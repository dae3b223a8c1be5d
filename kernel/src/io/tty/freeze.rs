//! Saving and restoring what output has done to a console.

use alloc::{boxed::Box, vec::Vec};

use forth3::{
    Error,
    image::{damaged, decode, encode},
};

use super::{Effects, Held, Tty, records};
use crate::io::full_screen::LEAVE_FULL_SCREEN;

/// More than [`Effects::unfinished`] ever gives.
const LONGEST_UNFINISHED: usize = 32;

/// What [`Tty::freeze`] saved, checked and ready for [`Tty::restore`].
pub(crate) struct ThawedTty {
    effects: Effects,
    unfinished: heapless::String<LONGEST_UNFINISHED>,
    held: Option<Box<Held>>,
}

impl ThawedTty {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Error> {
        let record: records::Output = decode(bytes)?;
        let unfinished = record.unfinished.try_into();
        Ok(Self {
            effects: Effects::thaw(&record.effects),
            unfinished: unfinished.map_err(|_| damaged("a console's output"))?,
            held: Held::thaw(&record.held_output, &record.held_faults),
        })
    }
}

impl Tty {
    /// What a program that has taken over the terminal would send on giving it back.
    pub(crate) fn way_back(&self) -> Option<&'static [u8]> {
        let is_covered = self.shared.effects.borrow().is_on_alternate_screen();
        (is_covered && self.is_taken_over()).then_some(LEAVE_FULL_SCREEN)
    }

    /// Saves it as it would be after [`Self::way_back`].
    pub(crate) fn freeze(&self) -> Result<Vec<u8>, Error> {
        let mut effects = self.shared.effects.borrow().clone();
        effects.follow(
            self.way_back().unwrap_or_default(),
            self.size().columns.into(),
        );
        let mut held = self.shared.held.borrow_mut();
        let [held_output, held_faults] = held.as_deref_mut().map(Held::freeze).unwrap_or_default();
        encode(&records::Output {
            effects: effects.freeze(),
            unfinished: &effects.unfinished(),
            held_output,
            held_faults,
        })
    }

    /// Output that the device has not taken is dropped.
    pub(crate) fn restore(&self, thawed: ThawedTty) {
        let shared = &*self.shared;
        shared.output.discard(shared.output.len());
        shared.eraser.take();
        shared.effects.replace(thawed.effects);
        shared.held.replace(thawed.held);
        self.exclusive().try_write(thawed.unfinished.as_bytes());
    }
}
