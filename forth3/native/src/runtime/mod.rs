//! Decides what to compile and when, and moves between the interpreter and machine code.

mod context;
mod family;
mod library;
mod tally;

use alloc::{boxed::Box, sync::Arc};
use core::marker::PhantomData;

use forth3::{
    Engine,
    code::engine::{Backend, Pause, Progress, Vm},
};

use crate::compiler::Result;
use context::Departure;
pub(crate) use context::{Area, Context, Ending, Isa, Routines, peek, run_builtin, verdict};
use family::Family;
use library::Library;
pub(crate) use library::{Block, Callable, Pages, System};
pub use tally::Tally;

/// How much fuel the interpreter burns between two looks at what it is running.
const PERIOD: u32 = 1024;
/// The period grows to this while compiled code keeps going out of date.
const LONGEST_PERIOD: u32 = 1 << 18;
/// Leaving machine code and coming back takes about as long as burning this much.
const DETOUR_COST: u32 = 8;
/// How much the interpreter burns each time the VM resumes, before machine code takes over.
const HEAD_START: u8 = 6;

/// How busy a word must be before it is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Busy enough to repay the work.
    Usual,
    /// Every word that runs is compiled. This is slow, and serves only for tests.
    None,
}

pub(crate) fn engine<I: Isa>(
    system: impl System,
    patience: Patience,
    tally: Option<Arc<Tally>>,
) -> Engine {
    Engine::new(Tiers::<I, _>::new(system, patience, tally, Family::found()))
}

struct Tiers<I, S> {
    /// A fork shares this until it compiles something of its own.
    library: Option<Arc<Library>>,
    /// Where the interpreter has lately had to take over. A task that never gets busy has none.
    misses: Option<Box<Misses>>,
    family: Family,
    isa: PhantomData<fn() -> I>,
    system: S,
    patience: Patience,
    period: u32,
    until_look: u32,
    last_look: Option<Progress>,
    tally: Option<Arc<Tally>>,
}

/// A ring of places in the slot code.
#[derive(Default)]
struct Misses {
    pcs: [u32; 24],
    count: usize,
}

impl Misses {
    fn note(&mut self, pc: u32) {
        if !self.as_slice().contains(&pc) {
            self.pcs[self.count % self.pcs.len()] = pc;
            self.count += 1;
        }
    }

    fn as_slice(&self) -> &[u32] {
        &self.pcs[..self.count.min(self.pcs.len())]
    }
}

impl<I: Isa, S: System> Backend for Tiers<I, S> {
    fn run(&mut self, vm: &mut Vm) -> Pause {
        self.family.leave_if_changed(vm);
        let mut stride = 0;
        loop {
            if let Some(pause) = self.interpret(vm, stride) {
                return pause;
            }
            if self.patience == Patience::None {
                self.compile(vm);
            }
            // Short strides find the way back to machine code soon, and long ones cost less.
            stride = match self.run_compiled(vm) {
                Some(Departure::Paused(pause)) => return pause,
                Some(_) if vm.fuel() <= 0 => return Pause::OUT_OF_FUEL,
                Some(Departure::Elsewhere) => 0,
                // Its callers have no machine frames either, and returning burns no fuel.
                Some(Departure::Returned) => u32::from(self.patience == Patience::Usual),
                Some(Departure::Interpret) => {
                    self.until_look = self.until_look.saturating_sub(DETOUR_COST);
                    1
                }
                None if self.library.is_none() => u32::MAX,
                None => {
                    if stride <= HEAD_START.into() {
                        self.note_miss(vm);
                        self.until_look = self.until_look.saturating_sub(DETOUR_COST);
                    }
                    stride.saturating_mul(2).max(1)
                }
            };
        }
    }

    fn head_start(&self) -> u8 {
        match self.patience {
            Patience::Usual => HEAD_START,
            Patience::None => 0,
        }
    }

    fn discard(&mut self) {
        self.family.withdraw();
        self.drop_library();
    }

    fn heap_blocks(&self, each: &mut dyn FnMut(usize)) {
        self.misses.iter().for_each(|_| each(size_of::<Misses>()));
        self.library
            .iter()
            .for_each(|library| library.heap_blocks(each));
    }

    fn fork(&self, is_code_inherited: bool) -> Engine {
        let family = self.family.fork(is_code_inherited);
        Engine::new(Self {
            library: self.library.clone(),
            ..Self::new(self.system, self.patience, self.tally.clone(), family)
        })
    }
}

impl<I: Isa, S: System> Tiers<I, S> {
    fn new(system: S, patience: Patience, tally: Option<Arc<Tally>>, family: Family) -> Self {
        let period = match patience {
            Patience::Usual => PERIOD,
            Patience::None => 1,
        };
        Self {
            library: None,
            misses: None,
            family,
            isa: PhantomData,
            system,
            patience,
            period,
            until_look: period,
            last_look: None,
            tally,
        }
    }

    /// Interprets until `stride` fuel is burnt, or it is time to look for something to compile.
    fn interpret(&mut self, vm: &mut Vm, stride: u32) -> Option<Pause> {
        if stride == 0 {
            return None;
        }
        let before = vm.fuel();
        let pause = vm.interpret(stride.min(self.until_look.max(1)));
        let burnt = before - vm.fuel();
        if let Some(tally) = &self.tally {
            tally.interpreted_fuel.add(burnt);
        }
        self.until_look = self.until_look.saturating_sub(burnt as u32);
        if self.until_look == 0 {
            self.look(vm);
        }
        pause
    }

    /// Runs machine code, if there is some for the next instruction.
    fn run_compiled(&mut self, vm: &mut Vm) -> Option<Departure> {
        self.forget_stale_code(vm);
        let before = vm.fuel();
        let departure = context::run::<I>(vm, self.library.as_deref()?);
        if let Some(tally) = &self.tally {
            tally.native_fuel.add(before - vm.fuel());
        }
        departure
    }

    fn forget_stale_code(&mut self, vm: &mut Vm) {
        if self.library.as_ref().is_some_and(|code| !code.is_valid(vm)) {
            self.drop_library();
            vm.charge(0);
        }
    }

    fn drop_library(&mut self) {
        self.misses = None;
        if self.library.take().is_some() {
            self.back_off();
        }
    }

    fn back_off(&mut self) {
        if self.patience == Patience::Usual {
            self.period = LONGEST_PERIOD.min(4 * self.period);
        }
    }

    fn note_miss(&mut self, vm: &Vm) {
        if let Some(misses) = &mut self.misses {
            misses.note(vm.pc());
        }
    }

    /// Compiles only when one word of the source has run for a whole period. Loading a long
    /// program is busy too, but runs each of its words once.
    fn look(&mut self, vm: &mut Vm) {
        let progress = vm.progress();
        if self.last_look.replace(progress) == Some(progress) {
            self.compile(vm);
        } else if let Some(misses) = &mut self.misses {
            misses.count = 0;
        }
        self.until_look = self.period;
    }

    fn compile(&mut self, vm: &mut Vm) {
        self.forget_stale_code(vm);
        let misses = self.misses.get_or_insert_default();
        misses.note(vm.pc());
        let misses = core::mem::take(&mut **misses);
        let added = self.obtain_code(vm, misses.as_slice());
        match added {
            Ok(()) if self.patience == Patience::Usual => self.period = PERIOD.max(self.period / 2),
            Ok(()) => {}
            Err(_) => {
                self.tally.iter().for_each(|tally| tally.failures.add(1));
                self.back_off();
            }
        }
    }

    fn obtain_code(&mut self, vm: &mut Vm, busy: &[u32]) -> Result {
        let own = self.library.as_ref();
        if own.is_some_and(|own| own.covers(vm, busy)) {
            return Ok(());
        }
        if let Some(library) = self.family.borrow(vm, busy) {
            self.library = Some(library);
            vm.charge(0);
            return Ok(());
        }
        // A library that is on offer would have to be copied to be changed.
        self.family.withdraw();
        Library::add::<I, S>(&mut self.library, vm, busy, self.system)?;
        self.library.iter().for_each(|own| self.family.offer(own));
        Ok(())
    }
}
