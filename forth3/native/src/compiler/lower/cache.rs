//! Moves slots between memory and their registers.

use forth3::code::{Bank, Slot};

use super::Lowering;
use crate::compiler::{
    Cpu, Place,
    registers::{Set, in_memory},
};

impl<C: Cpu> Lowering<'_, '_, C> {
    fn transfer(&mut self, bank: Bank, to: Place, from: Place) {
        match bank {
            Bank::Cells => self.cpu().copy(to, from.into()),
            Bank::Floats => self.cpu().float_copy(to, from),
        }
    }

    pub(super) fn write_back(&mut self, set: Set) {
        for (bank, register) in set.iter() {
            let home = self.plan.assignment.home(bank, register);
            self.transfer(bank, home, Place::Register(register));
        }
        self.cache.dirty = self.cache.dirty - set;
    }

    pub(super) fn hold(&mut self, set: Set) {
        for (bank, register) in (set - self.cache.held).iter() {
            let home = self.plan.assignment.home(bank, register);
            self.transfer(bank, Place::Register(register), home);
        }
        self.cache.held = self.cache.held | set;
    }

    /// Where a slot's value is now.
    pub(super) fn place(&self, bank: Bank, slot: Slot) -> Place {
        let assignment = &self.plan.assignment;
        match assignment.register(bank, slot) {
            Some(register) if (assignment.set_of(bank, slot) - self.cache.held).is_empty() => {
                Place::Register(register)
            }
            _ => in_memory(bank, slot),
        }
    }

    /// As [`Self::place`], after loading a slot that will be read again.
    pub(super) fn read(&mut self, bank: Bank, slot: Slot) -> Place {
        self.hold(self.plan.assignment.set_of(bank, slot) & self.after.wanted);
        self.place(bank, slot)
    }

    pub(super) fn cell(&mut self, slot: Slot) -> Place {
        self.read(Bank::Cells, slot)
    }

    pub(super) fn float(&mut self, slot: Slot) -> Place {
        self.read(Bank::Floats, slot)
    }

    /// Where to put a slot's new value. Call this after [`Self::fault`].
    pub(super) fn write(&mut self, bank: Bank, slot: Slot) -> Place {
        if bank == Bank::Cells {
            self.trust.forget(slot);
        }
        self.cache.write(self.plan.assignment.set_of(bank, slot));
        self.place(bank, slot)
    }

    pub(super) fn update(&mut self, slot: Slot) -> Place {
        self.hold(self.plan.assignment.set_of(Bank::Cells, slot));
        self.write(Bank::Cells, slot)
    }
}
