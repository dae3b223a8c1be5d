//! Branches and loops: every path to a label must arrive with the same layout.

use super::{Emitted, Translator, probe::Change, shadow::Value};
use crate::{
    compiler::returns,
    dictionary::Label,
    error::Result,
    instructions::{Bank, Cond, FLOAT_WINDOW, Instr, Kind, Slot},
};

/// The layout that paths to a label share, and what is known on all of them.
#[derive(Clone, Copy)]
struct Arrival {
    top: u8,
    returns: u8,
    kept: u32,
    floor: i32,
    drift: Option<i32>,
    run: i32,
    floats: FloatLayout,
}

/// The same for the float stack. Its top may be anywhere, unless its window is closed.
#[derive(Clone, Copy)]
struct FloatLayout {
    top: u8,
    floor: i32,
    is_open: bool,
}

impl FloatLayout {
    const CLOSED: Self = Self {
        top: FLOAT_WINDOW.base,
        floor: 0,
        is_open: false,
    };
}

#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    arrival: Option<Arrival>,
    place: Option<usize>,
    /// Some path arrives with its return-stack items on the kept stack, so all must.
    keeps_returns: bool,
    /// The loop that starts here changes the stack's depth, or may.
    unsteady: bool,
    /// Likewise for the float stack, whose window it may also close.
    unsteady_floats: bool,
}

impl Target {
    pub(super) fn forget_arrivals(&mut self) {
        (self.arrival, self.place) = (None, None);
    }

    pub(super) fn give_up(&mut self) {
        (self.keeps_returns, self.unsteady, self.unsteady_floats) = (true, true, true);
    }
}

impl Translator<'_> {
    /// The present layout, not counting the top `operands`.
    fn layout(&self, operands: u8) -> Arrival {
        let cells = &self.cells;
        Arrival {
            top: cells.top - operands,
            returns: cells.returns,
            kept: self.kept,
            floor: cells.floor,
            drift: self.drift,
            run: self.run(),
            floats: FloatLayout {
                top: self.floats.top,
                floor: self.floats.floor,
                is_open: self.float_window_is_open,
            },
        }
    }

    fn adopt(&mut self, arrival: Arrival) {
        self.cells
            .restart(arrival.top, arrival.returns, arrival.floor);
        (self.kept, self.drift, self.reachable) = (arrival.kept, arrival.drift, true);
        self.set_run(arrival.run);
        let FloatLayout {
            top,
            floor,
            is_open,
        } = arrival.floats;
        self.floats.restart(top, 0, floor);
        self.float_window_is_open = is_open;
    }

    /// Does all that a path to `label` must, short of moving the cells' base. Returns that move.
    fn prepare_for(&mut self, label: Label, operands: u8) -> Result<i32> {
        let target = self.targets[label.index()];
        match target.arrival {
            Some(to) => self.shift_floats_to(to.floats.top)?,
            None => self.flush(Bank::Floats, 0)?,
        }
        let shift = target.arrival.map_or(0, |to| {
            i32::from(self.cells.top - operands) - i32::from(to.top)
        });
        if target.keeps_returns
            || shift != 0
            || target.arrival.is_some_and(|to| to.kept > self.kept)
        {
            self.keep_returns()?;
        }
        self.flush(Bank::Cells, operands)?;
        Ok(shift)
    }

    /// Records that the present path reaches `label`, and checks the hopes that were held for it.
    fn arrive(&mut self, label: Label) {
        let here = self.layout(0);
        let target = &mut self.targets[label.index()];
        let agreed = target.arrival.get_or_insert(here);
        if agreed.kept != here.kept {
            (agreed.kept, agreed.returns) = (agreed.kept + u32::from(agreed.returns), 0);
            (target.keeps_returns, self.hopes_held) = (true, false);
        }
        let (floats, there) = (here.floats, &mut agreed.floats);
        if target.place.is_none() {
            there.floor = there.floor.min(floats.floor);
            there.is_open &= floats.is_open;
        } else if floats.floor < there.floor || there.is_open && !floats.is_open {
            (target.unsteady_floats, self.hopes_held) = (true, false);
        }
        let drift = agreed.drift.filter(|_| agreed.drift == here.drift);
        if target.place.is_none() {
            (agreed.floor, agreed.drift) = (agreed.floor.min(here.floor), drift);
            // The branch itself is yet to be emitted.
            agreed.run = agreed.run.max(here.run + 1);
        } else if here.floor < agreed.floor || drift != agreed.drift {
            (target.unsteady, self.hopes_held) = (true, false);
        }
    }

    fn depart(&mut self, label: Label) -> Result {
        let shift = self.prepare_for(label, 0)?;
        if shift != 0 {
            self.shift_top_to((i32::from(self.cells.top) - shift) as u8)?;
        }
        self.arrive(label);
        Ok(())
    }

    fn place(&mut self, label: Label) {
        self.block_start = self.out.len();
        self.targets[label.index()].place = Some(self.out.len());
    }

    pub(super) fn label(&mut self, label: Label) -> Result {
        if self.targets[label.index()].arrival.is_none() {
            return Ok(());
        }
        if self.reachable {
            self.depart(label)?;
        }
        if let Some(arrival) = self.targets[label.index()].arrival {
            self.adopt(arrival);
        }
        self.place(label);
        Ok(())
    }

    pub(super) fn head(&mut self, label: Label, at: usize) -> Result {
        if !self.reachable {
            // A branch may enter the middle of this loop, and come round to here.
            if self.return_depths.is_none() {
                self.return_depths = returns::depths(self.body, &mut self.quota)?;
            }
            let Some(kept) = self.return_depths.as_ref().and_then(|depths| depths[at]) else {
                return Ok(());
            };
            self.adopt(Arrival {
                top: self.cells.window.base,
                returns: 0,
                kept,
                floor: 0,
                drift: None,
                run: 0,
                floats: FloatLayout::CLOSED,
            });
        }
        if self.targets[label.index()].unsteady_floats {
            self.settle_floats()?;
            self.close_float_window();
        }
        if self.targets[label.index()].unsteady {
            self.settle()?;
            (self.cells.floor, self.drift) = (0, None);
        }
        self.burn_before_loop()?;
        self.depart(label)?;
        self.adopt(self.layout(0));
        self.place(label);
        Ok(())
    }

    pub(super) fn jump(&mut self, label: Label) -> Result {
        self.depart(label)?;
        self.reachable = false;
        self.end_block(Instr::with_imm(Kind::Jump, label.0 as i32))
    }

    pub(super) fn jump_if_zero(&mut self, label: Label) -> Result {
        self.reach(Bank::Cells, 1)?;
        if let Value::Const(flag) = self.cells.peek(0) {
            self.cells.pop();
            return if flag == 0 { self.jump(label) } else { Ok(()) };
        }
        let cond = self.unpack_flag();
        let small = match self.cells.peek(0) {
            Value::Const(n) => i16::try_from(n).ok(),
            Value::In(..) => None,
        };
        let operands = if small.is_some() { 1 } else { 2 };
        self.cells.top -= 2 - operands;
        let shift = self.prepare_for(label, operands)?;
        let a = self.operand(Bank::Cells, self.cells.home(operands - 1))?;
        let b = self.operand(Bank::Cells, self.cells.home(0))?;
        self.cells.top -= operands;
        let branch = |cond, label: Label| match small {
            Some(small) => Instr::with_imm(Kind::BranchImm(cond), label.0 as i32)
                .with_a(a)
                .with_small(small),
            None => Instr::with_imm(Kind::Branch(cond), label.0 as i32)
                .with_a(a)
                .with_b(b),
        };

        let fall_through = self.layout(0);
        self.adopt(fall_through);
        if shift == 0 {
            self.arrive(label);
            return self.end_block(branch(cond.inverse(), label));
        }
        // The base must move on the taken path alone.
        let skip = Label(self.body.labels + self.detours);
        self.detours += 1;
        self.quota
            .pad(&mut self.targets, skip.index() + 1, Target::default())?;
        self.end_block(branch(cond, skip))?;
        self.jump(label)?;
        self.adopt(fall_through);
        self.set_run(fall_through.run + 1);
        self.place(skip);
        Ok(())
    }

    /// Replaces the flag on top with two items, and returns the condition on them that it means.
    fn unpack_flag(&mut self) -> Cond {
        let fused = self.fresh_comparison().copied();
        let (cond, a, b) = match (fused, self.cells.pop()) {
            (Some(cond), _) if let Some(Emitted { instr, .. }) = self.out.pop() => {
                self.probe_change(self.out.len(), Change::Removed(instr.d));
                let b = match instr.kind {
                    Kind::BinaryImm(_) => Value::Const(instr.imm),
                    _ => Value::at(instr.b),
                };
                (cond, Value::at(instr.a), b)
            }
            (_, Value::In(slot, n)) => (Cond::Ne, Value::at(slot), Value::Const(n.wrapping_neg())),
            (_, flag) => (Cond::Ne, flag, Value::Const(0)),
        };
        self.cells.push(a);
        self.cells.push(b);
        cond
    }

    pub(super) fn plus_loop(&mut self, head: Label) -> Result {
        self.reach(Bank::Cells, 1)?;
        // The counter and its limit are either both in slots or both kept.
        if self.cells.returns == 1 {
            self.keep_returns()?;
        }
        let step = self.cells.peek(0);
        let shift = self.prepare_for(head, 1)?;
        if shift != 0 {
            let top = (i32::from(self.cells.top) - shift) as u8;
            if let Value::Const(_) = step {
                self.cells.pop();
                self.shift_top_to(top - 1)?;
                self.cells.push(step);
            } else {
                self.shift_top_to(top)?;
                self.cells.track(1);
            }
        }
        let in_slots = self.cells.returns > 0;
        let (kind, d) = match step {
            Value::Const(1) => (if in_slots { Kind::Loop } else { Kind::KeptLoop }, Slot(0)),
            Value::Const(n @ 2..=255) if in_slots => (Kind::LoopBy, Slot(n as u8)),
            _ => {
                let step = self.operand(Bank::Cells, self.cells.home(0))?;
                match in_slots {
                    true => (Kind::PlusLoop, step),
                    false => (Kind::KeptPlusLoop, step),
                }
            }
        };
        self.cells.pop();
        let mut instr = Instr::with_imm(kind, head.0 as i32).with_d(d);
        if in_slots {
            (instr.a, instr.b) = (self.cells.return_home(0), self.cells.return_home(1));
        }
        self.adopt(self.layout(0));
        self.arrive(head);
        self.end_block(instr)
    }

    /// Turns labels into addresses, skipping any jump or depth check that a branch would land on
    /// and does not need.
    pub(super) fn link(&mut self) {
        let origin = self.origin;
        for emitted in self
            .out
            .iter_mut()
            .filter(|emitted| emitted.instr.kind.branches())
        {
            emitted.instr.imm = self.targets[emitted.instr.imm as usize].place.unwrap_or(0) as i32;
        }
        for at in (0..self.out.len()).rev() {
            let Emitted {
                mut instr, floor, ..
            } = self.out[at];
            if !instr.kind.branches() {
                continue;
            }
            let place = instr.imm as usize;
            let landing = self.out[place].instr;
            instr.imm += origin as i32;
            match landing.kind {
                _ if !self.optimise => {}
                Kind::Need if landing.imm <= floor => instr.imm += 1,
                Kind::Jump if place > at => instr.imm = landing.imm,
                Kind::Return if instr.kind == Kind::Jump => instr = landing,
                _ => {}
            }
            self.out[at].instr = instr;
        }
    }
}
