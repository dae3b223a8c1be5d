//! Branches, loops and calls.

use super::{BROKEN_CODE, Cpu, Exit, Step};
use crate::{
    dictionary::Xt,
    instructions::{CELL_WINDOW, Cond, crosses, packed::Packed},
    memory::stack::{Cells, Layout},
};

impl Cpu<'_, '_> {
    #[inline(always)]
    pub(super) fn jump(&mut self, i: &Packed) -> Step {
        let target = i.imm as u32 as usize;
        let backward = target < self.pc;
        self.pc = target;
        self.burn(backward.into())
    }

    #[inline(always)]
    pub(super) fn branch(&mut self, i: &Packed, cond: Cond) -> Step {
        if cond.holds(self.get(i.a), self.get(i.b)) {
            self.jump(i)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn branch_imm(&mut self, i: &Packed, cond: Cond) -> Step {
        let small = i16::from_le_bytes([i.d.0, i.b.0]);
        if cond.holds(self.get(i.a), small.into()) {
            self.jump(i)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn repeat_unless(&mut self, done: bool, i: &Packed) -> Step {
        if done {
            return Ok(());
        }
        self.pc = i.imm as u32 as usize;
        self.burn(1)
    }

    #[inline(always)]
    pub(super) fn count(&mut self, i: &Packed) -> Step {
        let (index, limit) = (self.get(i.a).wrapping_add(1), self.get(i.b));
        self.set(i.a, index)?;
        self.repeat_unless(index == limit, i)
    }

    #[inline(always)]
    fn step_loop(&mut self, i: &Packed, step: i32) -> Step {
        let (index, limit) = (self.get(i.a), self.get(i.b));
        self.set(i.a, index.wrapping_add(step))?;
        self.repeat_unless(crosses(index, limit, step), i)
    }

    #[inline(always)]
    pub(super) fn count_by(&mut self, i: &Packed) -> Step {
        self.step_loop(i, i.d.0.into())
    }

    #[inline(always)]
    pub(super) fn plus_count(&mut self, i: &Packed) -> Step {
        self.step_loop(i, self.get(i.d))
    }

    #[inline(always)]
    fn step_kept_loop(&mut self, i: &Packed, step: i32) -> Step {
        let limit = *self.kept_item(1)?;
        let counter = self.kept_item(0)?;
        let index = core::mem::replace(counter, counter.wrapping_add(step));
        self.repeat_unless(crosses(index, limit, step), i)
    }

    #[inline(always)]
    pub(super) fn kept_count(&mut self, i: &Packed) -> Step {
        self.step_kept_loop(i, 1)
    }

    #[inline(always)]
    pub(super) fn kept_plus_count(&mut self, i: &Packed) -> Step {
        self.step_kept_loop(i, self.get(i.d))
    }

    #[inline(always)]
    fn enter(&mut self, i: &Packed, entry: u32) -> Step {
        *self.calls.get_mut(self.calls_top).ok_or(Exit::CallsFull)? = self.place();
        self.shift(i)?;
        self.calls_top += 1;
        self.pc = entry as usize;
        self.burn(1)
    }

    #[inline(always)]
    pub(super) fn call(&mut self, i: &Packed) -> Step {
        self.enter(i, i.imm as u32)
    }

    #[inline(always)]
    pub(super) fn execute(&mut self, i: &Packed) -> Step {
        let xt = Xt(self.get(i.a));
        let (_, word) = self
            .rest
            .dictionary
            .callable(xt)
            .ok_or(Exit::InvalidXt(xt))?;
        self.enter(i, word.entry.wrapping_sub(self.origin))
    }

    #[inline(always)]
    pub(super) fn builtin(&mut self, i: &Packed) -> Step {
        self.shift(i)?;
        let index = i.host_word().ok_or(Exit::Builtin)?;
        let top = self.start + usize::from(CELL_WINDOW.base);
        let stack = self.cells.get(Cells::BELOW..top).unwrap_or_default();
        let dropped = self
            .rest
            .host
            .run(index, stack, self.fuel + self.rest.held_back - 1);
        self.move_base(dropped.ok_or(Exit::Host(index))?.wrapping_neg() as i8)?;
        self.burn(1)
    }

    #[inline(always)]
    pub(super) fn leaf(&mut self, i: &Packed) -> Step {
        self.rest.reach.bytes = core::mem::take(&mut self.memory);
        let fuel = self.rest.run_leaf(self.window, i);
        self.memory = core::mem::take(&mut self.rest.reach.bytes);
        match fuel {
            0 => Err(Exit::Builtin),
            fuel => self.burn(fuel.into()),
        }
    }

    #[inline(always)]
    pub(super) fn ret(&mut self, i: &Packed) -> Step {
        let top = self.calls_top.wrapping_sub(1);
        let back = *self.calls.get(top).ok_or(BROKEN_CODE)?;
        self.shift(i)?;
        self.calls_top = top;
        self.go_to(back);
        Ok(())
    }
}
