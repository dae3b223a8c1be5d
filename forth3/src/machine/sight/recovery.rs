//! Recovers the stacks as the source sees them, from the slots of optimised code.

use alloc::vec::Vec;
use core::fmt;

use super::liveness::{Code, shifted_bank};
use crate::{
    compiler::{Picture, Retrace, Value},
    instructions::{Alu, Bank, CELL_WINDOW, FLOAT_WINDOW, Instr, Kind, Slot},
    machine::Machine,
    quota::Quota,
};

/// How many cells are shown, and twice the number of floats.
pub(super) const SHOWN: usize = 8;

/// The top of a stack. An item is `None` if the optimiser had no more use for it.
pub(crate) struct Part<T> {
    /// How many items are under these.
    pub(crate) below: usize,
    pub(crate) top: Vec<Option<T>>,
}

impl<T: Copy> Part<T> {
    /// At most so many items of a settled stack.
    pub(crate) fn of(items: &[T], most: usize) -> Option<Self> {
        let (below, mut top) = (items.len().saturating_sub(most), Vec::new());
        top.try_reserve_exact(items.len() - below).ok()?;
        top.extend(items[below..].iter().copied().map(Some));
        Some(Self { below, top })
    }

    /// A window may hold fewer items than are shown. This adds those at slots -1, -2 and so on.
    fn deepen(&mut self, item: impl Fn(i32) -> Option<T>) -> Option<()> {
        let more = SHOWN.saturating_sub(self.top.len()).min(self.below);
        self.top.try_reserve(more).ok()?;
        (1..=more as i32).for_each(|down| self.top.insert(0, item(-down)));
        self.below -= more;
        Some(())
    }

    pub(crate) fn depth(&self) -> usize {
        self.below + self.top.len()
    }

    /// As `.s` shows it, with at most so many items.
    pub(crate) fn shown(&self, most: usize) -> impl fmt::Display
    where
        T: Item,
    {
        fmt::from_fn(move |f| {
            let top = &self.top[self.top.len().saturating_sub(most)..];
            write!(f, "<{}>", self.depth())?;
            f.write_str(if top.len() < self.depth() { " ..." } else { "" })?;
            top.iter().try_for_each(|item| match item {
                Some(item) => write!(f, " {}", item.shown()),
                None => f.write_str(" ?"),
            })
        })
    }
}

pub(crate) trait Item: Copy {
    fn shown(self) -> impl fmt::Display;
}

impl Item for i32 {
    fn shown(self) -> impl fmt::Display {
        self
    }
}

impl Item for f64 {
    fn shown(self) -> impl fmt::Display {
        crate::error::Shortest(self)
    }
}

pub(crate) struct Stacks {
    pub(crate) cells: Part<i32>,
    pub(crate) floats: Part<f64>,
    /// The return-stack items that are in slots, over those on the kept stack.
    pub(crate) returns: Part<i32>,
}

/// The slots, as they would be at another instruction of the same run.
struct Slots<'a> {
    machine: &'a Machine,
    /// The code, and where in it the machine is. Without it, every slot is taken at its word.
    code: Option<(&'a Code<'a>, usize)>,
    /// How far each base is from where it really is.
    moved: [i32; 2],
    /// The bits that differ, by bank and by slot as it really is.
    changed: Vec<(Bank, i32, Option<u64>)>,
    kept_depth: usize,
    is_kept_changed: bool,
}

impl Slots<'_> {
    /// The index in its stack of the item whose home is a slot.
    fn index(&self, bank: Bank, slot: i32) -> i32 {
        let Machine { data, floats, .. } = self.machine;
        slot + match bank {
            Bank::Cells => data.signed_depth() - i32::from(CELL_WINDOW.base),
            Bank::Floats => floats.signed_depth() - i32::from(FLOAT_WINDOW.base),
        }
    }

    fn get(&self, bank: Bank, slot: Slot) -> Option<u64> {
        self.bits(bank, slot.0.into())
    }

    /// Likewise, for a slot that may be under the window.
    fn bits(&self, bank: Bank, slot: i32) -> Option<u64> {
        let slot = slot + self.moved[bank as usize];
        if let Some(change) = self.changed.iter().rfind(|it| (it.0, it.1) == (bank, slot)) {
            return change.2;
        }
        if let (Some((code, at)), Ok(slot)) = (self.code, u8::try_from(slot))
            && !code.holds(bank, Slot(slot), at)
        {
            return None;
        }
        let index = self.index(bank, slot);
        match bank {
            Bank::Cells => self.machine.data.stored(index).map(|cell| cell as u64),
            Bank::Floats => self.machine.floats.stored(index).map(f64::to_bits),
        }
    }

    fn cell(&self, slot: Slot) -> Option<i32> {
        self.get(Bank::Cells, slot).map(|bits| bits as i32)
    }

    fn float(&self, slot: Slot) -> Option<f64> {
        self.get(Bank::Floats, slot).map(f64::from_bits)
    }

    fn set(&mut self, bank: Bank, slot: Slot, bits: Option<u64>) -> Option<()> {
        let change = (bank, i32::from(slot.0) + self.moved[bank as usize], bits);
        Quota::unlimited().push(&mut self.changed, change).ok()
    }

    /// Goes back to before an instruction. What it overwrote is lost, unless there is a copy.
    fn undo(&mut self, instr: Instr) -> Option<()> {
        if let Some(bank) = shifted_bank(instr.kind) {
            self.moved[bank as usize] -= i32::from(instr.shift());
        }
        self.kept_depth = self
            .kept_depth
            .saturating_sub((instr.kind == Kind::Keep).into());
        let Some((d, how)) = instr.slots().find(|(_, how)| how.writes) else {
            return Some(());
        };
        let source = self.get(how.bank, d).and_then(|bits| match instr.kind {
            Kind::Move | Kind::FloatMove => Some(bits),
            Kind::BinaryImm(Alu::Add) => Some((bits as i32).wrapping_sub(instr.imm) as u64),
            _ => None,
        });
        self.set(how.bank, d, None)?;
        source.map_or(Some(()), |_| self.set(how.bank, instr.a, source))
    }

    /// Runs an instruction that a depth check was moved in front of.
    fn redo(&mut self, instr: Instr) -> Option<()> {
        self.is_kept_changed |= matches!(instr.kind, Kind::KeptSet | Kind::KeptDrop);
        match instr.slots().find(|(_, how)| how.writes) {
            Some((d, how)) => self.set(how.bank, d, self.result(instr)),
            None => Some(()),
        }
    }

    fn result(
        &self,
        Instr {
            kind, a, b, imm, ..
        }: Instr,
    ) -> Option<u64> {
        let machine = self.machine;
        let cell = match kind {
            Kind::Move => self.cell(a)?,
            Kind::Const => imm,
            Kind::Binary(op) => op.apply(self.cell(a)?, self.cell(b)?).ok()?,
            Kind::BinaryImm(op) => op.apply(self.cell(a)?, imm).ok()?,
            Kind::Depth => machine.data.signed_depth(),
            Kind::Here => machine.memory.here() as i32,
            Kind::KeptGet if !self.is_kept_changed => {
                *machine.kept.as_slice().iter().nth_back(imm as usize)?
            }
            Kind::FloatCompare(cond) => -i32::from(cond.holds(self.float(a)?, self.float(b)?)),
            _ => {
                return Some(f64::to_bits(match kind {
                    Kind::FloatMove => self.float(a)?,
                    Kind::FloatConst => machine.dictionary.float_at(imm as u32)?,
                    Kind::FloatBinary(op) => op.apply(self.float(a)?, self.float(b)?),
                    Kind::FloatUnary(op) => op.apply(self.float(a)?),
                    Kind::FloatFromCell => self.cell(a)?.into(),
                    _ => return None,
                }));
            }
        };
        Some(cell as u64)
    }

    fn part<T>(
        items: &[Option<Value>],
        first: i32,
        value: impl Fn(Value) -> Option<T>,
    ) -> Option<Part<T>> {
        // A window may start under the bottom of its stack.
        let items = items.get(first.min(0).unsigned_abs() as usize..)?;
        let (below, mut top) = (first.max(0) as usize, Vec::new());
        top.try_reserve_exact(items.len()).ok()?;
        top.extend(items.iter().map(|item| item.and_then(&value)));
        Some(Part { below, top })
    }

    fn stacks(&self, picture: &Picture) -> Option<Stacks> {
        let cell = |value| match value {
            Value::Const(n) => Some(n),
            Value::In(slot, n) => Some(self.cell(slot)?.wrapping_add(n)),
        };
        let float = |value| match value {
            Value::Const(offset) => self.machine.dictionary.float_at(offset as u32),
            Value::In(slot, _) => self.float(slot),
        };
        let first = |bank: Bank| self.index(bank, self.moved[bank as usize]);
        let mut cells = Self::part(&picture.items[0], first(Bank::Cells), cell)?;
        let mut floats = Self::part(&picture.items[1], first(Bank::Floats), float)?;
        cells.deepen(|slot| Some(self.bits(Bank::Cells, slot)? as i32))?;
        floats.deepen(|slot| self.bits(Bank::Floats, slot).map(f64::from_bits))?;
        Some(Stacks {
            cells,
            floats,
            returns: Self::part(&picture.returns, self.kept_depth as i32, cell)?,
        })
    }
}

impl Machine {
    fn slots<'a>(&'a self, code: Option<(&'a Code<'a>, usize)>) -> Slots<'a> {
        Slots {
            machine: self,
            code,
            moved: [0; 2],
            changed: Vec::new(),
            kept_depth: self.kept.depth(),
            is_kept_changed: false,
        }
    }

    /// At most so many items of each stack, when no window is open on them.
    pub(crate) fn settled_stacks(&self, most: usize) -> Option<Stacks> {
        Some(Stacks {
            cells: Part::of(self.data.as_slice(), most)?,
            floats: Part::of(self.floats.as_slice(), most)?,
            returns: Part::of(self.kept.as_slice(), 0)?,
        })
    }

    /// The stacks before an operation, given the instruction that is next or has failed.
    pub(crate) fn stacks_before(&self, retrace: &Retrace, op: u32, at: usize) -> Option<Stacks> {
        let code = Code::new(&retrace.instrs, retrace.start)?;
        let (picture, mut slots) = (retrace.picture(op)?, self.slots(Some((&code, at))));
        if picture.position > at {
            let ahead = code.instrs.get(at..picture.position)?;
            ahead.iter().try_for_each(|&instr| slots.redo(instr))?;
        } else if code.is_straight(picture.position, at) {
            let mut behind = code.instrs[picture.position..at].iter().rev();
            behind.try_for_each(|&instr| slots.undo(instr))?;
        } else {
            return None;
        }
        slots.stacks(&picture)
    }

    /// The stacks at the start of a block. An item that nothing will read may have any value.
    pub(crate) fn stacks_at(&self, picture: &Picture) -> Option<Stacks> {
        self.slots(None).stacks(picture)
    }
}
