//! Runs steps, in a VM that has no optimiser. It is several times slower than slot code, and needs
//! a fraction of the flash and the RAM.

use core::{convert::Infallible, fmt};

use super::{Machine, Next};
use crate::{
    ThrowCode, Xt,
    dictionary::HALT,
    error::Result,
    instructions::{
        Width,
        step::{FloatStep, Step},
    },
    memory::{
        Span, TEXT_START,
        stack::{Layout, Stack},
    },
};

/// How many steps of straight code one unit of fuel pays for.
const STEPS_PER_FUEL: usize = 32;

/// A faster way to run a VM's code than the interpreter. It needs the `optimiser` feature.
pub struct Engine(Infallible);

impl fmt::Debug for Engine {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {}
    }
}

/// Runs a step on floats. It comes with their word set, so that other firmware need not link it.
pub(crate) type FloatUnit = fn(&mut Machine, FloatStep) -> Result;

impl Machine {
    /// Runs the built-in word that is due, unless it is the host's.
    #[inline(always)]
    pub(super) fn run_due_routine(&mut self) -> Option<Result> {
        let index = self.dictionary.due_builtin(self.pc.wrapping_sub(1))?;
        Some(self.run_routine(self.dictionary.routine(index)?))
    }

    /// Runs until a Rust word is due, or for a few steps.
    pub(super) fn run_code(&mut self, _: super::run::Lent) -> Result<Option<u32>> {
        self.next = Next::Continue;
        let fuel = self.fuel;
        for _ in 0..STEPS_PER_FUEL {
            let step = self.dictionary.step(self.pc);
            self.pc += 1;
            match step.ok_or(ThrowCode::INVALID_ADDRESS)? {
                Step::Halt => (self.pc, self.next) = (HALT, Next::Idle),
                Step::Builtin(_) => return self.run_builtin(),
                step => self.take(step)?,
            }
            if self.fuel <= 0 || matches!(self.next, Next::Idle) {
                return Ok(None);
            }
        }
        // A call or a backward branch among them has paid for them.
        self.fuel = self.fuel.min(fuel - 1);
        Ok(None)
    }

    #[inline(always)]
    fn take(&mut self, step: Step) -> Result {
        let result = match step {
            Step::Literal(number) => number.signed(),
            Step::TopByte(top) => Step::join(self.pop()?, top),
            Step::Pick(depth) => top_items(&mut self.data, depth.into())?[0],
            Step::Binary(op) | Step::BinaryWith(op, _) => {
                let b = match step {
                    Step::BinaryWith(_, number) => number.into(),
                    _ => self.pop()?,
                };
                op.apply(self.pop()?, b)?
            }
            Step::Divide(division) => {
                let [low, high, divisor] = self.pop_cells()?;
                division.quotient(low, high, divisor)?
            }
            Step::RPick(depth) => self.own_loose_items(usize::from(depth) + 1)?[0],
            Step::Local(depth) => top_items(&mut self.kept, depth.into())?[0],
            _ => return self.take_silent(step),
        };
        self.push(result)
    }

    /// The steps that have no one cell as their result.
    #[inline(always)]
    fn take_silent(&mut self, step: Step) -> Result {
        match step {
            Step::Throw(code) => return Err(ThrowCode(code.into()).into()),
            Step::Roll(depth) => roll(top_items(&mut self.data, depth.into())?),
            Step::Drop => _ = self.pop()?,
            Step::Fetch(_) | Step::Store(_) | Step::Float(_) => self.access(step)?,
            Step::Enter(locals) => {
                self.enter_loose_frame()?;
                for _ in 0..=locals {
                    self.kept.push(0, &mut self.quota)?;
                }
                top_items(&mut self.kept, 0)?[0] = locals.into();
                self.burn(usize::from(locals) / STEPS_PER_FUEL);
            }
            Step::Leave(_) => {
                self.leave_loose_frame()?;
                self.kept.top -= self.kept.pop()? as usize;
                self.exit();
            }
            Step::Exit(_) => self.exit(),
            Step::ToR => self.move_to_loose()?,
            Step::TwoToR => {
                roll(top_items(&mut self.data, 1)?);
                self.move_to_loose()?;
                self.move_to_loose()?;
            }
            Step::RDrop(count) => self.drop_loose(count.into())?,
            Step::SetLocal(depth) => top_items(&mut self.kept, depth.into())?[0] = self.pop()?,
            Step::Jump(to) | Step::JumpIfZero(to) | Step::Loop(to) | Step::PlusLoop(to) => {
                let stays = match step {
                    Step::Jump(_) => false,
                    Step::Loop(_) => self.step_loose_loop(1)?,
                    Step::PlusLoop(_) => self.pop().and_then(|by| self.step_loose_loop(by))?,
                    _ => self.pop()? != 0,
                };
                if !stays {
                    self.fuel -= i64::from(to.unsigned() < self.pc);
                    self.pc = to.unsigned();
                }
            }
            Step::Call(entry) => self.enter(entry.unsigned())?,
            Step::Execute => {
                let xt = Xt(self.pop()?);
                self.enter(self.dictionary.entry(self.dictionary.resolve(xt)?))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn enter(&mut self, entry: u32) -> Result {
        self.calls.push(self.pc, &mut self.quota)?;
        (self.pc, self.fuel) = (entry, self.fuel - 1);
        Ok(())
    }

    /// Takes a step that may reach memory, or has it taken again once that is ready.
    fn access(&mut self, step: Step) -> Result {
        let tops = (self.data.top, self.floats.top);
        let must_retry = self.attempt(|machine| match step {
            Step::Fetch(width) | Step::Store(width) => {
                let span = Span::new(
                    machine.pop()? as u32,
                    [1, 4][usize::from(width == Width::Cell)],
                );
                if let Step::Store(_) = step {
                    let bytes = machine.pop()?.to_le_bytes();
                    return machine.store(span.start, &bytes[..span.len as usize]);
                }
                let bytes = machine.read(span)?.iter().rev();
                let cell = bytes.fold(0, |cell, &byte| cell << 8 | i32::from(byte));
                machine.push(cell)
            }
            Step::Float(step) => {
                let unit = machine.dictionary.float_unit();
                unit.ok_or(ThrowCode::UNSUPPORTED)?(machine, step)
            }
            _ => Ok(()),
        })?;
        if must_retry {
            (self.data.top, self.floats.top, self.pc) = (tops.0, tops.1, self.pc - 1);
        }
        Ok(())
    }

    pub(crate) fn take_float_step(&mut self, step: FloatStep) -> Result {
        let result = match step {
            FloatStep::Literal | FloatStep::Fetch => {
                let base = if let FloatStep::Literal = step {
                    TEXT_START
                } else {
                    0
                };
                let address = base + self.pop()? as u32;
                f64::from_le_bytes(self.load(address)?)
            }
            FloatStep::Pick(depth) => top_items(&mut self.floats, depth.into())?[0],
            FloatStep::Roll(depth) => {
                return Ok(top_items(&mut self.floats, depth.into()).map(roll)?);
            }
            FloatStep::Drop => return self.pop_float().map(drop),
            FloatStep::Binary(op) => {
                let b = self.pop_float()?;
                op.apply(self.pop_float()?, b)
            }
            FloatStep::Unary(op) => op.apply(self.pop_float()?),
            FloatStep::Compare(cond) => {
                let (b, a) = (self.pop_float()?, self.pop_float()?);
                return self.push_flag(cond.holds(a, b));
            }
            FloatStep::FromCell => self.pop()?.into(),
            FloatStep::Store => {
                let (address, float) = (self.pop()?, self.pop_float()?);
                return self.store(address as u32, &float.to_le_bytes());
            }
        };
        self.push_float(result)
    }

    /// Steps check each depth as they come to it, so no check stands for several.
    pub(super) fn depth_found(&self, _: ThrowCode) -> Option<i32> {
        None
    }
}

/// The items from the one that is `depth` below the top.
fn top_items<L: Layout>(stack: &mut Stack<L>, depth: usize) -> Result<&mut [L::Item], ThrowCode> {
    let items = stack.as_mut_slice();
    let first = items.len().checked_sub(depth + 1).ok_or(L::UNDERFLOW)?;
    Ok(&mut items[first..])
}

/// As `rotate_left(1)`, which is made for long slices.
fn roll<T>(items: &mut [T]) {
    (1..items.len()).for_each(|at| items.swap(at - 1, at));
}

/// With no side table, all that is known of a step is its word.
pub(crate) struct Tracer<'a>(&'a crate::dictionary::Dictionary);

impl Tracer<'_> {
    pub(crate) fn unseen_callee(&self, _: u32) -> Option<crate::dictionary::WordId> {
        None
    }

    pub(crate) fn places(
        &self,
        pc: u32,
        _: Option<i32>,
    ) -> impl Iterator<Item = crate::dictionary::Place> + Clone {
        self.0.place_at(pc).into_iter()
    }
}

impl Machine {
    pub(crate) fn tracing<R>(&mut self, look: impl FnOnce(&Self, &mut Tracer) -> R) -> R {
        look(self, &mut Tracer(&self.dictionary))
    }
}
