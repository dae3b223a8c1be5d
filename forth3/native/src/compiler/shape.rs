//! Reads one word's slot code, and proves what machine code will not check as it runs: that it
//! stays inside the word, inside its windows, and inside its own part of the kept stack.
//!
//! So the safety of machine code does not rest on the compiler that made the slot code.

use alloc::vec::Vec;
use core::ops::Range;

use forth3::code::{
    Bank, CELL_WINDOW, FLOAT_WINDOW, Instr, Kind, Slot, Use, Window,
    engine::{LeafCells, LeafFloats},
};

use super::{Result, filled, push};

/// The most items that one word may keep, or need on a stack, and still be compiled. Their
/// offsets then fit in any instruction.
const DEPTH_LIMIT: u32 = 250;
/// A longer word than this is left to the interpreter.
const WORD_INSTRS: usize = 4000;

/// An instruction, and what is known about its place in the word.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) instr: Instr,
    /// How many items the word has on the kept stack before it, if it can be reached.
    pub(super) kept: Option<u32>,
    /// Some branch goes to it.
    pub(super) is_target: bool,
    /// Some backward branch does.
    pub(super) is_head: bool,
    /// The interpreter may run out of fuel just before it. It is then also taken for a target.
    pub(super) is_resumed: bool,
    /// How many loops it is in.
    pub(super) loops: u32,
}

pub(super) struct Shape {
    pub(super) start: u32,
    pub(super) steps: Vec<Step>,
}

impl Step {
    pub(super) fn falls_through(&self) -> bool {
        !matches!(
            self.instr.kind,
            Kind::Halt | Kind::Throw | Kind::Jump | Kind::Return
        )
    }

    /// The depth of the kept stack afterwards, if the instruction keeps to its bounds.
    fn checked_from(&self, kept: u32) -> Option<u32> {
        let imm = self.instr.imm as u32;
        let in_window = |(slot, how): (Slot, Use)| {
            how.bank == Bank::Cells || usize::from(slot.0) < FLOAT_WINDOW.len
        };
        match self.instr.kind {
            _ if !self.instr.slots().all(in_window) => None,
            Kind::Keep => (kept < DEPTH_LIMIT).then_some(kept + 1),
            Kind::KeptDrop => kept.checked_sub(imm),
            Kind::KeptGet | Kind::KeptSet => (imm < kept).then_some(kept),
            Kind::KeptLoop | Kind::KeptPlusLoop => (kept >= 2).then_some(kept),
            Kind::Pick => {
                (self.instr.imm.unsigned_abs() <= CELL_WINDOW.max_top.into()).then_some(kept)
            }
            Kind::Leaf => {
                let fits = |first: Slot, bytes, size, window: Window| {
                    usize::from(first.0) + bytes / size <= window.len
                };
                let cells = fits(self.instr.a, size_of::<LeafCells>(), 4, CELL_WINDOW);
                let floats = fits(self.instr.b, size_of::<LeafFloats>(), 8, FLOAT_WINDOW);
                (cells && floats).then_some(kept)
            }
            Kind::Burn => (imm < DEPTH_LIMIT).then_some(kept),
            Kind::Return => (kept == 0).then_some(0),
            Kind::Need | Kind::FloatNeed => {
                (self.instr.imm.unsigned_abs() < DEPTH_LIMIT).then_some(kept)
            }
            _ => Some(kept),
        }
    }
}

impl Shape {
    /// Gives `None` for code that is unfit to compile.
    pub(super) fn of(
        code: Range<u32>,
        read: impl Fn(u32) -> Option<Instr>,
    ) -> Result<Option<Self>> {
        if code.len() > WORD_INSTRS {
            return Ok(None);
        }
        let mut shape = Self {
            start: code.start,
            steps: Vec::new(),
        };
        shape.steps.try_reserve_exact(code.len())?;
        shape.steps.extend(code.map_while(read).map(|instr| Step {
            instr,
            kept: None,
            is_target: false,
            is_head: false,
            is_resumed: false,
            loops: 0,
        }));
        if !shape.follow_every_path()? {
            return Ok(None);
        }
        shape.find_loops()?;
        Ok(Some(shape))
    }

    /// The index of the step that a branch goes to.
    pub(super) fn target(&self, instr: Instr) -> Option<usize> {
        let index = (instr.imm as u32).wrapping_sub(self.start) as usize;
        instr.kind.branches().then_some(index)
    }

    /// The steps that can be reached, with their indices.
    pub(super) fn reachable(&self) -> impl DoubleEndedIterator<Item = (usize, &Step)> {
        let steps = self.steps.iter().enumerate();
        steps.filter(|(_, step)| step.kept.is_some())
    }

    fn follow_every_path(&mut self) -> Result<bool> {
        let (mut next, mut pending) = (Some((0, 0)), Vec::new());
        while let Some((at, kept)) = next.take().or_else(|| pending.pop()) {
            let Some(step) = self.steps.get_mut(at) else {
                return Ok(false);
            };
            let after = match (step.kept.replace(kept), step.checked_from(kept)) {
                (Some(earlier), _) if earlier == kept => continue,
                (None, Some(after)) => after,
                _ => return Ok(false),
            };
            next = step.falls_through().then_some((at + 1, after));
            if let Some(target) = self.target(self.steps[at].instr) {
                push(&mut pending, (target, after))?;
            }
        }
        Ok(true)
    }

    fn find_loops(&mut self) -> Result {
        let mut ends = filled(0, self.steps.len())?;
        for at in (0..self.steps.len()).rev() {
            let step = self.steps[at];
            if step.kept.is_some() && step.instr.kind == Kind::Burn {
                let next = &mut self.steps[at + 1];
                (next.is_target, next.is_resumed) = (true, true);
            }
            if let (Some(_), Some(target)) = (step.kept, self.target(step.instr)) {
                let target_step = &mut self.steps[target];
                target_step.is_target = true;
                target_step.is_resumed |= target <= at;
                if target <= at && !core::mem::replace(&mut target_step.is_head, true) {
                    ends[at] += 1;
                }
            }
        }
        let mut loops = 0;
        for (step, ends) in self.steps.iter_mut().zip(ends) {
            loops += u32::from(step.is_head);
            step.loops = loops;
            loops -= ends;
        }
        Ok(())
    }
}
