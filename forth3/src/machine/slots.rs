//! Runs slot code, on the interpreter or an engine, and does what they leave undone.

use core::cell::Cell;

use super::{
    Machine, Next, Routine,
    engine::{Pause, Vm},
    run::Lent,
};
use crate::{
    ThrowCode,
    dictionary::{Dictionary, HALT, PLAIN},
    error::Result,
    instructions::{
        Bank, CELL_WINDOW, FLOAT_WINDOW, Instr, Kind, Slot, Width, Window, packed::Opcode,
    },
    interpreter::{self, Exit, Task},
    memory::Printer,
};

impl Machine {
    #[inline(always)]
    pub(super) fn run_code(&mut self, host: Lent) -> Result<Option<u32>> {
        match self.pc >= PLAIN || self.is_watched() {
            true => self.run_watched(host),
            false => self.run_slots(host),
        }
    }

    #[inline(always)]
    pub(super) fn run_slots(&mut self, host: Lent) -> Result<Option<u32>> {
        if !self.data.has_margins()
            && let Err(code) = self.data.grow(&mut self.quota)
        {
            // An error blames the instruction before `pc`, which may be another word's.
            self.pc += u32::from(self.builtin_before(self.pc).is_none());
            return Err(code.into());
        }
        self.next = Next::Continue;
        let exit = match self.engine {
            Some(_) => self.run_on_engine(host),
            None => self.interpret(0, host),
        };
        if let Exit::Host(index) = exit {
            self.fuel -= 1;
            self.next = Next::Code;
            return Ok(Some(index));
        }
        self.finish(exit)
    }

    #[inline(always)]
    fn run_on_engine(&mut self, host: Lent) -> Exit {
        let head_start = self.settings.head_start.into();
        let Pause(exit) = Vm(self, host).interpret(head_start).unwrap_or_else(|| {
            let mut engine = self.engine.take();
            let pause = engine
                .as_mut()
                .map(|engine| engine.0.run(&mut Vm(self, host)));
            self.engine = engine;
            pause.unwrap_or(Pause::OUT_OF_FUEL)
        });
        exit
    }

    /// Does what slot code has stopped for.
    fn finish(&mut self, exit: Exit) -> Result<Option<u32>> {
        let grown = match exit {
            Exit::Builtin | Exit::Host(_) => return self.run_builtin(),
            Exit::OutOfFuel | Exit::Diverted | Exit::OtherLayer => return Ok(None),
            Exit::Plain => {
                self.next = Next::Code;
                return Ok(None);
            }
            Exit::Halt => {
                (self.pc, self.next) = (HALT, Next::Idle);
                return Ok(None);
            }
            Exit::FarAccess => {
                let instr = self.dictionary.instr(self.pc - 1);
                let instr = instr.ok_or(ThrowCode::INVALID_ADDRESS)?;
                let must_retry = self.attempt(|machine| machine.far_access(instr))?;
                self.pc -= u32::from(must_retry);
                return Ok(None);
            }
            Exit::Throw(code) => return Err(code.into()),
            Exit::InvalidXt(xt) => return Err(Dictionary::invalid_xt(xt)),
            Exit::CellsFull => self.data.grow(&mut self.quota),
            Exit::FloatsFull => self.floats.grow(&mut self.quota),
            Exit::CallsFull => self.calls.grow(&mut self.quota),
            Exit::KeptFull => self.kept.grow(&mut self.quota),
        };
        grown?;
        self.pc -= 1;
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn task(&mut self) -> Task<'_> {
        let dictionary = &**self.dictionary;
        let printer = Printer {
            output: &mut self.output,
            full: self.settings.output_buffer,
            picture_start: &mut self.picture_start,
        };
        Task {
            dictionary,
            here: self.memory.here(),
            reach: self.memory.reach(
                dictionary,
                dictionary.literals(),
                printer,
                &mut self.handlers,
            ),
            data: &mut self.data,
            floats: &mut self.floats,
            calls: &mut self.calls,
            kept: &mut self.kept,
            pc: &mut self.pc,
            fuel: &mut self.fuel,
        }
    }

    // A browser optimises a function at a time, and a small one sooner and better.
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub(super) fn interpret(&mut self, held_back: i64, host: Lent) -> Exit {
        interpreter::run(self.task(), held_back, host)
    }

    /// Runs a leaf's routine on operands that are in the middle of a
    /// word's slots. If it has more to do, it leaves others in their place, to be run again.
    #[inline(never)]
    fn run_in_place(&mut self, instr: Instr, routine: Routine) -> Result {
        let bases = (self.data.top, self.floats.top);
        let top = |base: usize, bank, window: Window| {
            (base + instr.operands(bank).end as usize).wrapping_sub(window.base.into())
        };
        self.data.top = top(bases.0, Bank::Cells, CELL_WINDOW);
        self.floats.top = top(bases.1, Bank::Floats, FLOAT_WINDOW);
        self.run_routine(routine)?;
        self.pc -= u32::from(matches!(self.next, Next::Again));
        (self.data.top, self.floats.top, self.next) = (bases.0, bases.1, Next::Continue);
        Ok(())
    }

    /// Runs the built-in word that is due, unless it is the host's.
    #[inline]
    pub(super) fn run_due_routine(&mut self) -> Option<Result> {
        let packed = *self.dictionary.packed(self.pc.wrapping_sub(1))?;
        let routine = self.dictionary.routine(packed.imm as usize)?;
        Some(match packed.opcode {
            Opcode::Leaf => self.run_in_place(packed.unpack(), routine),
            _ => self.run_routine(routine),
        })
    }

    /// Runs the host's word that is due, if its common case will do.
    fn run_host_leaf(&mut self, host: Lent) -> Option<()> {
        let index = self
            .dictionary
            .packed(self.pc.wrapping_sub(1))?
            .host_word()?;
        let stack = Cell::from_mut(self.data.as_mut_slice()).as_slice_of_cells();
        self.data.top -= usize::from(host.run(index, stack, self.fuel)?);
        Some(())
    }

    /// Runs a Rust word for an engine that means to carry on afterwards. Says whether it threw
    /// to a `catch`, or else why the engine cannot.
    #[inline(always)]
    pub(super) fn run_builtin_in_passing(
        &mut self,
        known: Option<Routine>,
        host: Lent,
    ) -> Result<bool, Exit> {
        self.next = Next::Code;
        self.fuel -= 1;
        let result = match known {
            Some(routine) => Some(self.run_routine(routine)),
            None => self
                .run_due_routine()
                .or_else(|| self.run_host_leaf(host).map(Ok)),
        };
        let Some(result) = result else {
            self.fuel += 1;
            return Err(Exit::Builtin);
        };
        let has_thrown = result.map_err(|error| self.throw(error)).is_err();
        let carries_on = matches!(self.next, Next::Code | Next::Continue)
            && self.fuel > 0
            && self.finished_files.is_empty()
            && !self.output_is_full()
            && self.data.has_margins();
        if !carries_on {
            return Err(Exit::Diverted);
        }
        self.next = Next::Continue;
        Ok(has_thrown)
    }

    /// How many items a depth check found below its base, if one has just raised `code`.
    pub(super) fn depth_found(&self, code: ThrowCode) -> Option<i32> {
        match code {
            ThrowCode::STACK_UNDERFLOW => Some(self.data.signed_depth()),
            ThrowCode::FLOAT_STACK_UNDERFLOW => Some(self.floats.signed_depth()),
            _ => None,
        }
    }

    /// Finishes a fetch or store that slot code could not: one that is outside the touched part of
    /// the task's own memory.
    fn far_access(&mut self, instr: Instr) -> Result {
        let cell = |slot: Slot| self.data.top + usize::from(slot.0) - usize::from(CELL_WINDOW.base);
        let float = |slot: Slot| {
            (self.floats.top + usize::from(slot.0)).wrapping_sub(FLOAT_WINDOW.base.into())
        };
        let (d, b, float_d, float_b) =
            (cell(instr.d), cell(instr.b), float(instr.d), float(instr.b));
        let address = match instr.kind {
            Kind::FetchAt(_) | Kind::StoreAt(_) | Kind::FloatFetchAt | Kind::FloatStoreAt => {
                instr.imm
            }
            _ => instr.imm.wrapping_add(self.data.items[cell(instr.a)]),
        } as u32;
        match instr.kind {
            Kind::Fetch(Width::Byte) | Kind::FetchAt(Width::Byte) => {
                self.data.items[d] = self.load::<1>(address)?[0].into()
            }
            Kind::Fetch(Width::Cell) | Kind::FetchAt(Width::Cell) => {
                self.data.items[d] = i32::from_le_bytes(self.load(address)?)
            }
            Kind::Store(Width::Byte) | Kind::StoreAt(Width::Byte) => {
                self.store(address, &[self.data.items[b] as u8])?
            }
            Kind::Store(Width::Cell) | Kind::StoreAt(Width::Cell) => {
                self.store(address, &self.data.items[b].to_le_bytes())?
            }
            Kind::FloatFetch | Kind::FloatFetchAt => {
                self.floats.items[float_d] = f64::from_le_bytes(self.load(address)?)
            }
            Kind::FloatStore | Kind::FloatStoreAt => {
                self.store(address, &self.floats.items[float_b].to_le_bytes())?
            }
            _ => return Err(ThrowCode::INVALID_ADDRESS.into()),
        }
        Ok(())
    }
}
