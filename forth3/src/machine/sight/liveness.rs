//! Which slots are sure to hold their values, whichever engine has run the code.
//!
//! Where paths join, a base moves or a task may pause, machine code drops a register that nothing will read. So that
//! the engines agree, such an item is unknown on all of them.

use alloc::vec::Vec;

use crate::{
    instructions::{Bank, CELL_WINDOW, FIRST_RETURN_SLOT, FLOAT_WINDOW, Instr, Kind, Slot},
    quota::Quota,
};

/// No longer word is ever machine code.
const LONGEST_COMPILED: usize = 4096;

pub(super) struct Code<'a> {
    pub(super) instrs: &'a [Instr],
    is_target: Vec<bool>,
    start: u32,
}

pub(super) fn hands_over(kind: Kind) -> bool {
    use Kind::{Builtin, Call, Execute, Halt, Return, Throw};
    matches!(kind, Call | Execute | Builtin | Return | Throw | Halt)
}

pub(super) fn shifted_bank(kind: Kind) -> Option<Bank> {
    match kind {
        Kind::Shift => Some(Bank::Cells),
        Kind::FloatShift => Some(Bank::Floats),
        _ => None,
    }
}

/// Whether an instruction reads a slot, and whether it writes it.
fn access(instr: Instr, bank: Bank, slot: Slot) -> (bool, bool) {
    let uses = || instr.slots().filter(|it| it.0 == slot && it.1.bank == bank);
    let top = match (instr.kind, bank) {
        (Kind::Leaf, _) => instr.operands(bank).end as i32,
        (Kind::Pick, Bank::Cells) => i32::from(CELL_WINDOW.base) + instr.imm,
        (kind, Bank::Cells) if hands_over(kind) => {
            i32::from(CELL_WINDOW.base) + i32::from(instr.shift())
        }
        (kind, Bank::Floats) if hands_over(kind) => FLOAT_WINDOW.base.into(),
        _ => 0,
    };
    (
        i32::from(slot.0) < top || uses().any(|it| it.1.reads),
        uses().any(|it| it.1.writes),
    )
}

impl<'a> Code<'a> {
    pub(super) fn new(instrs: &'a [Instr], start: u32) -> Option<Self> {
        let mut is_target = Vec::new();
        let quota = &mut Quota::unlimited();
        quota.pad(&mut is_target, instrs.len(), false).ok()?;
        for instr in instrs.iter().filter(|instr| instr.kind.branches()) {
            *is_target.get_mut((instr.imm as u32).wrapping_sub(start) as usize)? = true;
        }
        Some(Self {
            instrs,
            is_target,
            start,
        })
    }

    /// Whether the only way to one instruction is straight on from another, with no call.
    pub(super) fn is_straight(&self, from: usize, to: usize) -> bool {
        let stays = |kind| !hands_over(kind) && !matches!(kind, Kind::Leaf | Kind::Jump);
        // A branch to the first may skip it, if it is a depth check.
        let is_skipped = |at: usize| at == from && self.instrs[at].kind == Kind::Need;
        (from..to)
            .all(|at| stays(self.instrs[at].kind) && (!self.is_target[at + 1] || is_skipped(at)))
    }

    /// Whether a slot has its value, just before an instruction.
    pub(super) fn holds(&self, bank: Bank, slot: Slot, mut at: usize) -> bool {
        if self.instrs.len() > LONGEST_COMPILED {
            return true;
        }
        while !self.is_target[at] {
            let Some(&before) = self.instrs.get(at.wrapping_sub(1)) else {
                return true;
            };
            let is_spilt = before.kind == Kind::Leaf;
            if access(before, bank, slot).1
                || hands_over(before.kind)
                || is_spilt && slot.0 < FIRST_RETURN_SLOT
            {
                return true;
            } else if is_spilt
                || before.kind == Kind::Burn
                || shifted_bank(before.kind) == Some(bank)
            {
                break;
            }
            at -= 1;
        }
        self.will_be_read(bank, slot, at).unwrap_or(false)
    }

    fn will_be_read(&self, bank: Bank, slot: Slot, from: usize) -> Option<bool> {
        let (mut seen, mut pending, quota) = (Vec::new(), Vec::new(), &mut Quota::unlimited());
        quota.pad(&mut seen, self.instrs.len(), false).ok()?;
        quota.push(&mut pending, (from, slot)).ok()?;
        while let Some((at, mut slot)) = pending.pop() {
            let instr = *self.instrs.get(at)?;
            let (reads, writes) = access(instr, bank, slot);
            if reads {
                return Some(true);
            }
            let is_return = slot.0 >= FIRST_RETURN_SLOT;
            let is_lost =
                writes || hands_over(instr.kind) || instr.kind == Kind::Leaf && !is_return;
            if core::mem::replace(&mut seen[at], true) || is_lost {
                continue;
            }
            if shifted_bank(instr.kind) == Some(bank) {
                match slot.0.checked_add_signed(instr.shift().wrapping_neg()) {
                    _ if is_return => continue,
                    Some(moved) => slot = Slot(moved),
                    None => return Some(true),
                }
            }
            if instr.kind.branches() {
                let target = (instr.imm as u32 - self.start) as usize;
                quota.push(&mut pending, (target, slot)).ok()?;
            }
            if instr.kind != Kind::Jump {
                quota.push(&mut pending, (at + 1, slot)).ok()?;
            }
        }
        Some(false)
    }
}
