//! Puts values in slots: depth checks, operands, and bringing items home at a block's edge.

use super::{
    Emitted, Translator,
    probe::Change,
    shadow::{RETURN_SLOTS, Value},
};
use crate::{
    error::Result,
    instructions::{Alu, Bank, FIRST_RETURN_SLOT, Instr, Kind, Slot},
};

/// How many instructions back the translator looks for one to change.
const HINDSIGHT: usize = 32;

impl Translator<'_> {
    /// Readies a window for an operation on its top `count` items that may push two more.
    pub(super) fn reach(&mut self, bank: Bank, count: u8) -> Result {
        let shadow = self.shadow(bank);
        if shadow.top < count || shadow.top + 2 > shadow.window.max_top {
            match bank {
                Bank::Cells => self.settle()?,
                Bank::Floats => self.settle_floats()?,
            }
        }
        let opens =
            bank == Bank::Floats && !core::mem::replace(&mut self.float_window_is_open, true);
        let shadow = self.shadow(bank);
        shadow.track(count);
        let needed = i32::from(count) - shadow.offset();
        if needed > shadow.floor || opens {
            shadow.floor = shadow.floor.max(needed);
            let floor = shadow.floor;
            self.probe_demand(bank, floor)?;
            match bank {
                Bank::Cells => self.check_depth(Kind::Need, floor)?,
                Bank::Floats => self.check_depth(Kind::FloatNeed, floor)?,
            }
        }
        Ok(())
    }

    fn earliest_to_change(&self) -> usize {
        let in_sight = self.out.len().saturating_sub(HINDSIGHT);
        in_sight.max(self.block_start)
    }

    /// Checks as early as no program could tell, so that one check can serve many operations.
    fn check_depth(&mut self, kind: Kind, depth: i32) -> Result {
        let earliest = self.earliest_to_change();
        match self.out[earliest..]
            .iter()
            .rposition(|emitted| !emitted.instr.kind.is_pure())
        {
            Some(at) if self.out[earliest + at].instr.kind == kind => {
                self.out[earliest + at].instr.imm = depth;
            }
            barrier => {
                let check = Emitted {
                    instr: Instr::with_imm(kind, depth),
                    op: self.op,
                    floor: 0,
                };
                let at = barrier.map_or(earliest, |at| earliest + at + 1);
                self.quota.reserve(&mut self.out, 1)?;
                self.out.insert(at, check);
                self.probe_change(at, Change::Inserted);
            }
        }
        Ok(())
    }

    pub(super) fn push(&mut self, bank: Bank, value: Value) -> Result {
        self.reach(bank, 0)?;
        self.shadow(bank).push(value);
        Ok(())
    }

    pub(super) fn pick(&mut self, bank: Bank, depth: u8) -> Result {
        self.reach(bank, depth + 1)?;
        let shadow = self.shadow(bank);
        shadow.push(shadow.peek(depth));
        Ok(())
    }

    pub(super) fn roll(&mut self, bank: Bank, depth: u8) -> Result {
        self.reach(bank, depth + 1)?;
        self.shadow(bank).roll(depth);
        Ok(())
    }

    pub(super) fn discard(&mut self, bank: Bank) -> Result {
        self.reach(bank, 1)?;
        self.shadow(bank).pop();
        Ok(())
    }

    pub(super) fn compute_into(&mut self, bank: Bank, d: Slot, value: Value) -> Result {
        let (kind, a, imm) = match (bank, value) {
            (Bank::Cells, Value::Const(n)) => (Kind::Const, Slot(0), n),
            (Bank::Cells, Value::In(a, 0)) => (Kind::Move, a, 0),
            (Bank::Cells, Value::In(a, n)) => (Kind::BinaryImm(Alu::Add), a, n),
            (Bank::Floats, Value::Const(offset)) => (Kind::FloatConst, Slot(0), offset),
            (Bank::Floats, Value::In(a, _)) => (Kind::FloatMove, a, 0),
        };
        self.emit(Instr::with_imm(kind, imm).with_d(d).with_a(a))
    }

    /// A slot that holds exactly the value of the item whose home is `home`.
    pub(super) fn operand(&mut self, bank: Bank, home: Slot) -> Result<Slot> {
        let shadow = self.shadow(bank);
        let value = shadow[home];
        if let Value::In(slot, 0) = value {
            return Ok(slot);
        }
        // Copies of the value share the result, best in the home of the one that lasts longest.
        let copies = || shadow.homes().filter(|&copy| shadow[copy] == value);
        let only_copies_read =
            |slot| value.slot() == Some(slot) && shadow.readers(slot) == copies().count();
        let best = copies()
            .chain(value.slot())
            .find(|&slot| shadow.is_free(slot) || only_copies_read(slot));
        let slot = best.unwrap_or_else(|| shadow.free_slot(None));
        shadow.update(|other| {
            if other == value {
                Value::at(slot)
            } else {
                other
            }
        });
        self.compute_into(bank, slot, value)?;
        Ok(slot)
    }

    /// Brings every item home but the top `operands`, which only keep their values.
    pub(super) fn flush(&mut self, bank: Bank, operands: u8) -> Result {
        let shadow = self.shadow(bank);
        let operand_homes = shadow.top - operands..shadow.top;
        loop {
            let (mut blocked, mut moved) = (None, false);
            for home in self
                .shadow(bank)
                .homes()
                .filter(|home| !operand_homes.contains(&home.0))
            {
                let shadow = self.shadow(bank);
                let value = shadow[home];
                if value == Value::at(home) {
                    continue;
                }
                let in_the_way =
                    |other: Slot| shadow[other].slot() == Some(home) && shadow[other] != value;
                if shadow.homes().any(in_the_way) {
                    blocked = Some(home);
                } else {
                    self.bring_home(bank, home, value)?;
                    moved = true;
                }
            }
            match blocked {
                None => return Ok(()),
                Some(home) if !moved => self.evict(bank, home)?,
                Some(_) => {}
            }
        }
    }

    fn bring_home(&mut self, bank: Bank, home: Slot, value: Value) -> Result {
        if let Value::In(from, 0) = value
            && !self.is_at_home(bank, from)
            && self.retarget(bank, from, home)
        {
            self.rename(bank, from, home);
            return Ok(());
        }
        self.compute_into(bank, home, value)?;
        let shadow = self.shadow(bank);
        for other in shadow.homes() {
            let is_home = shadow[other] == Value::at(other);
            if other == home || (shadow[other] == value && value.slot().is_some() && !is_home) {
                shadow[other] = Value::at(home);
            }
        }
        Ok(())
    }

    /// Whether `slot` holds the item whose home it is.
    fn is_at_home(&mut self, bank: Bank, slot: Slot) -> bool {
        let shadow = self.shadow(bank);
        slot.0 < shadow.low
            || shadow
                .homes()
                .any(|home| home == slot && shadow[home] == Value::at(slot))
    }

    fn rename(&mut self, bank: Bank, from: Slot, to: Slot) {
        self.shadow(bank).update(|value| match value {
            Value::In(slot, n) if slot == from => Value::In(to, n),
            other => other,
        });
    }

    /// Moves what is in `slot` out of the way, to break a cycle of moves.
    fn evict(&mut self, bank: Bank, slot: Slot) -> Result {
        let spare = self.shadow(bank).free_slot(None);
        self.rename(bank, slot, spare);
        self.compute_into(bank, spare, Value::at(slot))
    }

    /// Tries to make the instruction that computed `from` put its result in `to` instead.
    fn retarget(&mut self, bank: Bank, from: Slot, to: Slot) -> bool {
        let earliest = self.earliest_to_change();
        let recent = &mut self.out[earliest..];
        let matters = |emitted: &Emitted| {
            emitted
                .instr
                .slots()
                .any(|(slot, how)| how.bank == bank && (slot == to || slot == from && how.writes))
        };
        let Some(at) = recent.iter().rposition(matters) else {
            return false;
        };
        let source = &mut recent[at].instr;
        if source.d != from
            || !source.kind.uses()[0].is_some_and(|how| how.bank == bank && !how.reads)
        {
            return false;
        }
        source.d = to;
        for Emitted { instr, .. } in &mut recent[at + 1..] {
            for (slot, how) in [&mut instr.d, &mut instr.a, &mut instr.b]
                .into_iter()
                .zip(instr.kind.uses())
            {
                if *slot == from && how.is_some_and(|how| how.bank == bank) {
                    *slot = to;
                }
            }
        }
        self.probe_change(earliest + at, Change::Retargeted { bank, from, to });
        true
    }

    /// Records that the base moved by `shift`, with every item at home.
    pub(super) fn base_moved(&mut self, shift: i32) {
        self.cells.restart(
            (i32::from(self.cells.top) - shift) as u8,
            0,
            self.cells.floor + shift,
        );
        self.drift = self.drift.map(|drift| drift + shift);
    }

    /// Moves the base so that the next item to be pushed has its home at `top`.
    pub(super) fn shift_top_to(&mut self, top: u8) -> Result {
        self.keep_returns()?;
        self.flush(Bank::Cells, 0)?;
        let shift = i32::from(self.cells.top) - i32::from(top);
        if shift != 0 {
            self.end_block(Instr::new(Kind::Shift).shifting(shift))?;
        }
        self.base_moved(shift);
        Ok(())
    }

    pub(super) fn settle(&mut self) -> Result {
        self.shift_top_to(self.cells.window.base)
    }

    /// Moves the floats' base so that the next to be pushed has its home at `top`.
    pub(super) fn shift_floats_to(&mut self, top: u8) -> Result {
        let shift = i32::from(self.floats.top) - i32::from(top);
        if shift != 0 && !self.float_window_is_open {
            self.reach(Bank::Floats, 0)?;
        }
        self.flush(Bank::Floats, 0)?;
        if shift != 0 {
            self.end_block(Instr::new(Kind::FloatShift).shifting(shift))?;
        }
        self.floats.restart(top, 0, self.floats.floor + shift);
        Ok(())
    }

    pub(super) fn settle_floats(&mut self) -> Result {
        self.shift_floats_to(self.floats.window.base)
    }

    /// Forgets what is known about the float stack, which is settled.
    pub(super) fn close_float_window(&mut self) {
        self.floats.restart(self.floats.window.base, 0, 0);
        self.float_window_is_open = false;
    }
}

/// The return stack. Its top items wait in slots until a call or a move of the base, which would
/// lose them, sends them all to the kept stack.
impl Translator<'_> {
    pub(super) fn keep_returns(&mut self) -> Result {
        for n in 0..self.cells.returns {
            let a = self.operand(Bank::Cells, Slot(FIRST_RETURN_SLOT + n))?;
            self.emit(Instr::new(Kind::Keep).with_a(a))?;
        }
        self.kept += u32::from(core::mem::take(&mut self.cells.returns));
        Ok(())
    }

    pub(super) fn push_return(&mut self) -> Result {
        self.reach(Bank::Cells, 1)?;
        if self.cells.returns == RETURN_SLOTS {
            self.keep_returns()?;
        }
        self.cells.returns += 1;
        let home = self.cells.return_home(0);
        self.cells[home] = self.cells.pop();
        Ok(())
    }

    /// How far down the kept stack a return-stack item is, unless it is in a slot.
    fn kept_depth(&self, depth: u16) -> Option<i32> {
        depth.checked_sub(self.cells.returns.into()).map(i32::from)
    }

    pub(super) fn pick_return(&mut self, depth: u16) -> Result {
        self.reach(Bank::Cells, 0)?;
        match self.kept_depth(depth) {
            Some(depth) => self.produce(Bank::Cells, Instr::with_imm(Kind::KeptGet, depth)),
            None => self.push(Bank::Cells, self.cells[self.cells.return_home(depth as u8)]),
        }
    }

    pub(super) fn set_return(&mut self, depth: u16) -> Result {
        self.reach(Bank::Cells, 1)?;
        if let Some(depth) = self.kept_depth(depth) {
            let a = self.operand(Bank::Cells, self.cells.home(0))?;
            self.cells.pop();
            return self.emit(Instr::with_imm(Kind::KeptSet, depth).with_a(a));
        }
        let home = self.cells.return_home(depth as u8);
        self.cells[home] = self.cells.pop();
        Ok(())
    }

    pub(super) fn drop_returns(&mut self, count: u16) -> Result {
        let kept = count.saturating_sub(self.cells.returns.into());
        self.cells.returns -= (count - kept) as u8;
        self.kept -= u32::from(kept);
        match self.last() {
            _ if kept == 0 => {}
            Some(last) if last.kind == Kind::KeptDrop => last.imm += i32::from(kept),
            _ => self.emit(Instr::with_imm(Kind::KeptDrop, kept.into()))?,
        }
        Ok(())
    }
}
