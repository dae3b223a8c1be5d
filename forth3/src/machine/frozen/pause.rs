//! Brings a paused machine to a place that an image can describe.

use core::cell::Cell;

use super::{ops::callee, revocations::is_trusting};
use crate::{
    dictionary::{PLAIN, WordId},
    error::{Error, Result, ThrowCode},
    instructions::{Bank, CELL_WINDOW, FLOAT_WINDOW, Kind},
    leaf::HostLeaves,
    machine::{Implementation, Machine, Next},
};

/// More than it takes to fill in the largest memory, a piece at a time.
const MOST_STEPS: usize = 1 << 16;

/// The host's words wait for the host.
pub(crate) struct NoLeaves;

impl HostLeaves for NoLeaves {
    fn run(&mut self, _: u32, _: &[Cell<i32>], _: i64) -> Option<u8> {
        None
    }
}

pub(super) fn untraceable() -> Error {
    let message = "the running words could not be traced for an image, as when memory is short";
    Error::new(ThrowCode::OUT_OF_MEMORY, message)
}

impl Machine {
    /// Runs on for as little as it can, which is mostly nothing. It never needs the host. Says whether
    /// it was there already.
    pub(crate) fn reach_safe_point(&mut self) -> Result<bool> {
        let (fuel, engine) = (self.fuel, self.engine.take());
        let mut steps = (0..MOST_STEPS).map(|count| (count, self.settle_or_step()));
        let reached = steps.find(|(_, step)| !matches!(step, Ok(false)));
        (self.fuel, self.engine) = (fuel, engine);
        let (count, step) = reached.ok_or_else(untraceable)?;
        step.map(|_| count == 0)
    }

    fn settle_or_step(&mut self) -> Result<bool> {
        if self.is_settled() && !self.is_in_a_sequence() {
            return Ok(true);
        }
        if !self.is_settled() && self.settle()? {
            return Ok(false);
        }
        self.fuel = 1;
        let outcome = match self.next {
            Next::Again => self.run_builtin(),
            _ if self.pc >= PLAIN => self.run_plain(None).map(|()| None),
            _ => self.run_slots(&mut NoLeaves),
        };
        match outcome {
            Ok(None) => {}
            Ok(Some(_)) => self.again(),
            Err(error) => self.throw(error),
        }
        Ok(false)
    }

    /// Whether what comes next belongs with what has just been done.
    fn is_in_a_sequence(&self) -> bool {
        let dictionary = &self.dictionary;
        let next = match self.next {
            Next::Idle | Next::Stop => return false,
            _ if self.memory.has_paused_work() => return true,
            Next::Again => self.builtin_before(self.pc),
            _ if self.pc >= PLAIN => {
                let next = self.next_operation().and_then(|(op, ..)| callee(op));
                return next.is_some_and(|word| is_trusting(word, dictionary));
            }
            _ => self.word_starting_at(self.pc),
        };
        next.is_some_and(|word| {
            let implementation = dictionary.declaration(word).map(|it| it.implementation);
            is_trusting(word, dictionary)
                || matches!(implementation, Some(Implementation::Failing(_)))
                || dictionary.builtin("(end-catch)").is_ok_and(|it| it == word)
        })
    }

    pub(super) fn word_starting_at(&self, pc: u32) -> Option<WordId> {
        let (_, unit) = self.dictionary.unit_at(pc)?;
        (unit.start == pc).then_some(unit.word)
    }

    /// Closes the windows of slot code, if that can be done here.
    fn settle(&mut self) -> Result<bool> {
        let instr = |pc: u32| self.dictionary.instr(pc);
        let Some((index, unit)) = self.dictionary.unit_at(self.pc) else {
            return Ok(false);
        };
        if self.dictionary.notes(index).is_none() {
            let is_checked = instr(unit.start).is_some_and(|it| it.kind == Kind::Need);
            let has_not_begun = self.pc <= unit.start + u32::from(is_checked);
            if has_not_begun {
                (self.pc, self.next) = (unit.start, Next::Code);
            }
            return Ok(has_not_begun);
        }
        let leaf = instr(self.pc).filter(|it| it.kind == Kind::Leaf);
        if self.leave_slot_code()? {
            return Ok(true);
        }
        if self.tracing(|it, tracer| it.retraced(it.pc, tracer, |_| Some(())).is_none()) {
            return Err(untraceable());
        }
        let Some(leaf) = leaf else {
            return Ok(false);
        };
        // A leaf with a long job has left the rest of that in its operands. It becomes a call.
        let depth = |base: i32, bank, window: crate::memory::stack::Window| {
            (base + leaf.operands(bank).end as i32 - i32::from(window.base)).max(0) as usize
        };
        let cells = depth(self.data.signed_depth(), Bank::Cells, CELL_WINDOW);
        let floats = depth(self.floats.signed_depth(), Bank::Floats, FLOAT_WINDOW);
        self.data.reserve(cells, &mut self.quota)?;
        self.floats.reserve(floats, &mut self.quota)?;
        (self.pc, self.next) = (self.pc + 1, Next::Code);
        let has_left = self.leave_slot_code();
        if !matches!(has_left, Ok(true)) {
            (self.pc, self.next) = (self.pc - 1, Next::Continue);
            return has_left;
        }
        self.data.set_depth(cells, &mut self.quota)?;
        self.floats.set_depth(floats, &mut self.quota)?;
        // There is no way back, so this fails as any call of the program's may.
        self.call(WordId::at(leaf.imm as u32))
            .unwrap_or_else(|error| self.throw(error));
        Ok(true)
    }
}
