//! Runs a word's plain operations straight from the side table, one at a time, with the stacks
//! settled between them. This is slow, and is for code that is being watched.

use super::Watch;
use crate::{
    ThrowCode, Xt,
    dictionary::{Dictionary, Label, Note, Notes, Op, PLAIN},
    error::Result,
    instructions::{Width, crosses},
    machine::{Implementation, Machine, Next},
};

/// How many bytes of notes are passed over for a unit of fuel.
const SKIPPED_PER_FUEL: u32 = 4;
/// No notes that the compiler makes lead to this.
const BROKEN: ThrowCode = ThrowCode::INVALID_ADDRESS;

fn item<T: Copy>(stack: &[T], depth: usize, underflow: ThrowCode) -> Result<T> {
    Ok(*stack.iter().nth_back(depth).ok_or(underflow)?)
}

fn roll<T>(stack: &mut [T], depth: u8, underflow: ThrowCode) -> Result {
    let first = stack.len().checked_sub(usize::from(depth) + 1);
    stack[first.ok_or(underflow)?..].rotate_left(1);
    Ok(())
}

impl Machine {
    /// Goes on until slot code is next, the fuel is gone, or `watch` stops at a word of the source.
    pub(in crate::machine) fn run_plain(&mut self, mut watch: Option<&mut Watch>) -> Result {
        while self.pc >= PLAIN && self.fuel > 0 && self.next == Next::Code {
            let (op, end, starts_token) = self.next_operation().ok_or(BROKEN)?;
            if let Some(watch) = watch.as_deref_mut() {
                let depth = self.calls.depth();
                if depth < watch.floor || starts_token && watch.stops_at(self.pc, depth) {
                    break;
                }
            }
            let (at, tops) = (self.pc, (self.data.top, self.floats.top));
            (self.pc, self.fuel) = (end, self.fuel - 1);
            let must_retry = self.attempt(|machine| machine.run_operation(op, watch.as_deref()));
            if !matches!(must_retry, Ok(false)) {
                self.data.unpop(tops.0);
                self.floats.unpop(tops.1);
            }
            if must_retry? {
                self.pc = at;
            }
        }
        Ok(())
    }

    /// The operation at `pc`, the place after it, and whether it starts a word of the source.
    pub(in crate::machine) fn next_operation(&self) -> Option<(Op, u32, bool)> {
        let mut starts_token = false;
        let mut notes = self.dictionary.notes_at(self.pc)?.from(self.pc);
        notes.find_map(|(note, end)| match note {
            Note::Op(op) if !op.is_mark() => Some((op, end, starts_token)),
            _ => {
                starts_token |= matches!(note, Note::Op(Op::Token(_)));
                None
            }
        })
    }

    fn run_operation(&mut self, op: Op, watch: Option<&Watch>) -> Result {
        let cell =
            |this: &Self, depth| item(this.data.as_slice(), depth, ThrowCode::STACK_UNDERFLOW);
        match op {
            Op::Literal(n) => self.push(n),
            Op::Pick(depth) => self.push(cell(self, depth.into())?),
            Op::Roll(depth) => roll(self.data.as_mut_slice(), depth, ThrowCode::STACK_UNDERFLOW),
            Op::PickAny => {
                let depth = self.pop()? as u32;
                self.push(cell(self, depth as usize)?)
            }
            Op::Depth => self.push(self.data.depth() as i32),
            Op::Here => self.push(self.memory.here() as i32),
            Op::Drop => self.pop().map(drop),
            Op::Binary(op) => {
                let [a, b] = self.pop_cells()?;
                self.push(op.apply(a, b)?)
            }
            Op::Divide(division) => {
                let [low, high, divisor] = self.pop_cells()?;
                self.push(division.quotient(low, high, divisor)?)
            }
            Op::Fetch(width) => {
                let address = self.pop()? as u32;
                let value = match width {
                    Width::Byte => self.load::<1>(address)?[0].into(),
                    Width::Cell => i32::from_le_bytes(self.load(address)?),
                };
                self.push(value)
            }
            Op::Store(width) => {
                let [value, address] = self.pop_cells()?;
                let len = if width == Width::Byte { 1 } else { 4 };
                self.store(address as u32, &value.to_le_bytes()[..len])
            }
            Op::ToR => {
                let value = self.pop()?;
                Ok(self.kept.push(value, &mut self.quota)?)
            }
            Op::RPick(depth) => self.push(item(self.kept.as_slice(), depth.into(), BROKEN)?),
            Op::RSet(depth) => {
                let value = self.pop()?;
                let mut kept = self.kept.as_mut_slice().iter_mut();
                *kept.nth_back(depth.into()).ok_or(BROKEN)? = value;
                Ok(())
            }
            Op::RDrop(count) => Ok((0..count).try_for_each(|_| self.kept.pop().map(drop))?),
            Op::Label(_) | Op::Head(_) => Ok(()),
            Op::Jump(label) => self.branch(true, label, watch),
            Op::JumpIfZero(label) => self.pop().and_then(|it| self.branch(it == 0, label, watch)),
            Op::Loop(head) => self.count(1, head, watch),
            Op::PlusLoop(head) => self.pop().and_then(|step| self.count(step, head, watch)),
            Op::Exit => {
                self.exit();
                Ok(())
            }
            Op::Call(word) => {
                let caller = self.dictionary.notes_at(self.pc - 1).ok_or(BROKEN)?;
                let (entry, work) = self.dictionary.entry_for(caller, word);
                self.burn(work);
                self.call_watched(entry, watch)
            }
            Op::Execute => {
                let xt = Xt(self.pop()?);
                let word = self.dictionary.callable(xt);
                let (_, word) = word.ok_or_else(|| Dictionary::invalid_xt(xt))?;
                self.call_watched(word.entry, watch)
            }
            Op::Builtin(word) | Op::Fail(word) | Op::Leaf(word) => {
                match self
                    .dictionary
                    .declaration(word)
                    .map(|it| it.implementation)
                {
                    // Its own code would give it a return stack of its own.
                    Some(Implementation::VaryingR(routine)) => routine(self),
                    _ => self.call(word),
                }
            }
            Op::Throw(code) => Err(code.into()),
            _ => self.run_float_operation(op),
        }
    }

    fn run_float_operation(&mut self, op: Op) -> Result {
        const UNDERFLOW: ThrowCode = ThrowCode::FLOAT_STACK_UNDERFLOW;
        let result = match op {
            Op::FloatLiteral(offset) => self.dictionary.float_at(offset).ok_or(BROKEN)?,
            Op::FloatPick(depth) => item(self.floats.as_slice(), depth.into(), UNDERFLOW)?,
            Op::FloatRoll(depth) => return roll(self.floats.as_mut_slice(), depth, UNDERFLOW),
            Op::FloatDrop => return self.pop_float().map(drop),
            Op::FloatBinary(op) => {
                let b = self.pop_float()?;
                op.apply(self.pop_float()?, b)
            }
            Op::FloatUnary(op) => op.apply(self.pop_float()?),
            Op::FloatCompare(cond) => {
                let (b, a) = (self.pop_float()?, self.pop_float()?);
                return self.push_flag(cond.holds(a, b));
            }
            Op::FloatFromCell => self.pop()?.into(),
            Op::FloatFromBits => f64::from_bits((self.pop_double()? as u64).rotate_left(32)),
            Op::FloatBits(first) => {
                let bits = self.pop_float()?.to_bits();
                return self.push((bits >> first) as i32);
            }
            Op::FloatFetch => {
                let address = self.pop()? as u32;
                f64::from_le_bytes(self.load(address)?)
            }
            Op::FloatStore => {
                let (address, float) = (self.pop()? as u32, self.pop_float()?);
                return self.store(address, &float.to_le_bytes());
            }
            _ => return Err(BROKEN.into()),
        };
        self.push_float(result)
    }

    fn call_watched(&mut self, entry: u32, watch: Option<&Watch>) -> Result {
        let (dictionary, depth) = (&self.dictionary, self.calls.depth() + 1);
        let notes = watch
            .filter(|watch| watch.may_stop(depth, entry, dictionary))
            .and_then(|_| dictionary.notes(dictionary.unit_at(entry)?.0));
        self.call_code(notes.map_or(entry, |notes| notes.start))
    }

    fn count(&mut self, step: i32, head: Label, watch: Option<&Watch>) -> Result {
        let [limit, index] = self.kept.as_mut_slice().last_chunk_mut().ok_or(BROKEN)?;
        let is_done = crosses(*index, *limit, step);
        *index = index.wrapping_add(step);
        self.branch(!is_done, head, watch)
    }

    fn branch(&mut self, is_taken: bool, label: Label, watch: Option<&Watch>) -> Result {
        if !is_taken {
            return Ok(());
        }
        let notes = self.dictionary.notes_at(self.pc - 1).ok_or(BROKEN)?;
        let Notes { start, entry, .. } = notes;
        let is_target =
            |note| matches!(note, Note::Op(Op::Label(it) | Op::Head(it)) if it == label);
        let target = notes.from(start).find(|&(note, _)| is_target(note));
        let from = core::mem::replace(&mut self.pc, target.ok_or(BROKEN)?.1);
        self.burn(((self.pc - start) / SKIPPED_PER_FUEL) as usize);
        if self.pc < from
            && !watch
                .is_some_and(|watch| watch.may_stop(self.calls.depth(), entry, &self.dictionary))
        {
            self.enter_slot_code(entry)?;
        }
        Ok(())
    }
}
