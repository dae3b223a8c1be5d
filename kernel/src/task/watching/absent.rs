//! Without the optimiser there is no side table, and nothing to look into a task with.

use forth3::{Fuel, Stop};

use crate::task::Vm;

pub(crate) struct Sight;

impl Sight {
    pub(crate) fn of(_: &mut Vm) -> Self {
        Self
    }

    pub(crate) fn during<F: Future>(self, work: F) -> F {
        work
    }
}

pub(crate) fn answer_if_asked(_: &mut Vm) {}

pub(crate) fn attend<F: Future>(_: &mut Vm, wait: F) -> F {
    wait
}

pub(crate) fn run(vm: &mut Vm, fuel: &mut Fuel) -> Stop {
    vm.run(fuel)
}
