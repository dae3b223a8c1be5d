//! Runs slot code, on the interpreter or an engine, and does what they leave undone.

use super::{
    Machine, Next,
    engine::{Pause, Vm},
};
use crate::{
    ThrowCode,
    dictionary::{Dictionary, HALT},
    error::Result,
    instructions::{CELL_WINDOW, FLOAT_WINDOW, Instr, Kind, Slot, Width},
    interpreter::{self, Exit, Task},
};

impl Machine {
    pub(super) fn run_code(&mut self) -> Result<Option<u32>> {
        if !self.data.has_margins()
            && let Err(code) = self.data.grow(&mut self.quota)
        {
            // An error blames the instruction before `pc`, which may be another word's.
            self.pc += u32::from(self.builtin_before(self.pc).is_none());
            return Err(code.into());
        }
        self.next = Next::Continue;
        let exit = match self.engine.take() {
            Some(mut engine) => {
                let Pause(exit) = engine.0.run(&mut Vm(self));
                self.engine = Some(engine);
                exit
            }
            None => self.interpret(),
        };
        let grown = match exit {
            Exit::Builtin => return self.run_builtin(),
            Exit::OutOfFuel | Exit::Diverted | Exit::OtherLayer => return Ok(None),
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

    // A browser optimises a function at a time, and a small one sooner and better.
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub(super) fn interpret(&mut self) -> Exit {
        interpreter::run(Task {
            dictionary: &self.dictionary,
            memory: &mut self.memory,
            data: &mut self.data,
            floats: &mut self.floats,
            calls: &mut self.calls,
            kept: &mut self.kept,
            pc: &mut self.pc,
            fuel: &mut self.fuel,
        })
    }

    /// Runs a Rust word for an engine that means to carry on afterwards. Says why it cannot.
    #[inline]
    pub(super) fn run_builtin_in_passing(&mut self) -> Option<Exit> {
        let Some(routine) = self.due_routine() else {
            return Some(Exit::Builtin);
        };
        self.next = Next::Code;
        self.fuel -= 1;
        if let Err(error) = self.run_routine(routine) {
            self.throw(error);
        }
        let carries_on = matches!(self.next, Next::Code)
            && self.fuel > 0
            && self.finished_files.is_empty()
            && !self.output_is_full()
            && self.data.has_margins();
        if !carries_on {
            return Some(Exit::Diverted);
        }
        self.next = Next::Continue;
        None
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
            Kind::FetchAt(_) | Kind::StoreAt(_) => instr.imm,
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
            Kind::FloatFetch => {
                self.floats.items[float_d] = f64::from_le_bytes(self.load(address)?)
            }
            Kind::FloatStore => self.store(address, &self.floats.items[float_b].to_le_bytes())?,
            _ => return Err(ThrowCode::INVALID_ADDRESS.into()),
        }
        Ok(())
    }
}
