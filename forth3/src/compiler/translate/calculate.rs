//! Arithmetic and memory access: folds what is known, and emits the rest.

use super::{Translator, probe::Change, shadow::Value};
use crate::{
    error::Result,
    instructions::{Alu, Bank, Cond, Division, Instr, Kind, Slot, Width},
};

impl Translator<'_> {
    /// Emits `instr` with a slot chosen for its result, and pushes that.
    pub(super) fn produce(&mut self, bank: Bank, instr: Instr) -> Result {
        let shadow = self.shadow(bank);
        let inputs = instr
            .slots()
            .filter(|(_, how)| how.reads && how.bank == bank)
            .map(|(slot, _)| slot);
        let d = shadow.free_slot([Slot(shadow.top)].into_iter().chain(inputs));
        shadow.push(Value::at(d));
        self.emit(instr.with_d(d))
    }

    /// An instruction that takes one or two items in slots and gives one.
    pub(super) fn calculate(&mut self, kind: Kind, from: Bank, inputs: u8, to: Bank) -> Result {
        self.reach(from, inputs)?;
        self.reach(to, 0)?;
        let top = self.shadow(from).top;
        let a = self.operand(from, Slot(top - inputs))?;
        let b = self.operand(from, Slot(top - 1))?;
        self.shadow(from).top -= inputs;
        self.produce(to, Instr::new(kind).with_a(a).with_b(b))
    }

    /// An instruction that takes nothing, and gives a cell.
    pub(super) fn inquire(&mut self, kind: Kind) -> Result {
        self.reach(Bank::Cells, 0)?;
        self.produce(Bank::Cells, Instr::new(kind))
    }

    pub(super) fn depth(&mut self) -> Result {
        self.inquire(Kind::Depth)?;
        self.add(self.cells.offset() - 1);
        Ok(())
    }

    pub(super) fn pick_any(&mut self) -> Result {
        self.reach(Bank::Cells, 1)?;
        self.flush(Bank::Cells, 1)?;
        let a = self.operand(Bank::Cells, self.cells.home(0))?;
        self.cells.pop();
        // Nothing that it may read can be sent elsewhere afterwards.
        self.block_start = self.out.len();
        let instr = Instr::with_imm(Kind::Pick, self.cells.offset());
        self.produce(Bank::Cells, instr.with_a(a))
    }

    pub(super) fn binary(&mut self, op: Alu) -> Result {
        self.reach(Bank::Cells, 2)?;
        match (self.cells.peek(1), self.cells.peek(0)) {
            (Value::Const(a), Value::Const(b)) if let Ok(folded) = op.apply(a, b) => {
                self.cells.top -= 2;
                self.cells.push(Value::Const(folded));
                Ok(())
            }
            (_, Value::Const(n)) => {
                self.cells.pop();
                self.binary_imm(op, n)
            }
            (Value::Const(n), _) if let Some(mirrored) = op.mirrored() => {
                self.cells.roll(1);
                self.cells.pop();
                self.binary_imm(mirrored, n)
            }
            // Numbers that are still to be added can wait until after a sum or a difference.
            (Value::In(a, m), Value::In(b, n)) if matches!(op, Alu::Add | Alu::Sub) => {
                self.cells.top -= 2;
                self.produce(
                    Bank::Cells,
                    Instr::new(Kind::Binary(op)).with_a(a).with_b(b),
                )?;
                self.add(if op == Alu::Add {
                    m.wrapping_add(n)
                } else {
                    m.wrapping_sub(n)
                });
                Ok(())
            }
            _ => self.calculate(Kind::Binary(op), Bank::Cells, 2, Bank::Cells),
        }
    }

    /// Adds to the top item, without emitting anything yet.
    fn add(&mut self, n: i32) {
        let home = self.cells.home(0);
        let (Value::Const(sum) | Value::In(_, sum)) = &mut self.cells[home];
        *sum = sum.wrapping_add(n);
    }

    fn binary_imm(&mut self, op: Alu, n: i32) -> Result {
        match (op, n) {
            (Alu::Add, _) => self.add(n),
            (Alu::Sub, _) => self.add(n.wrapping_neg()),
            (Alu::Mul | Alu::Div, 1)
            | (Alu::And, -1)
            | (Alu::Or | Alu::Xor | Alu::Shl | Alu::Shr | Alu::Sar, 0) => {}
            (Alu::Mul, _) if n.count_ones() == 1 => {
                self.binary_imm(Alu::Shl, n.trailing_zeros() as i32)?
            }
            (Alu::Flag(Cond::Eq), 0) | (Alu::Xor, -1)
                if let Some(cond) = self.fresh_comparison() =>
            {
                *cond = cond.inverse();
                if let Value::In(flag, _) = self.cells.peek(0) {
                    self.probe_change(self.out.len() - 1, Change::Inverted(flag));
                }
            }
            (Alu::Flag(Cond::Ne), 0) if self.fresh_comparison().is_some() => {}
            (Alu::Shl, 1..32) if let Value::In(a, addend) = self.cells.peek(0) => {
                self.replace_top(a, op, n)?;
                self.add(addend << n);
            }
            _ => {
                let a = self.operand(Bank::Cells, self.cells.home(0))?;
                self.replace_top(a, op, n)?;
            }
        }
        Ok(())
    }

    /// Puts `a op n` in place of the top cell.
    fn replace_top(&mut self, a: Slot, op: Alu, n: i32) -> Result {
        self.cells.pop();
        let instr = Instr::with_imm(Kind::BinaryImm(op), n);
        self.produce(Bank::Cells, instr.with_a(a))
    }

    /// The condition of the last instruction, if it is a comparison that only the top item uses.
    pub(super) fn fresh_comparison(&mut self) -> Option<&mut Cond> {
        let Value::In(flag, 0) = self.cells.peek(0) else {
            return None;
        };
        let alone = self.cells.readers(flag) == 1;
        match &mut self.last().filter(|last| alone && last.d == flag)?.kind {
            Kind::Binary(Alu::Flag(cond)) | Kind::BinaryImm(Alu::Flag(cond)) => Some(cond),
            _ => None,
        }
    }

    pub(super) fn divide(&mut self, division: Division) -> Result {
        self.reach(Bank::Cells, 3)?;
        let a = self.operand(Bank::Cells, self.cells.home(2))?;
        let b = self.operand(Bank::Cells, self.cells.home(1))?;
        let divisor = self.cells.pop();
        let d = self.cells.free_slot(divisor.slot());
        if divisor != Value::at(d) {
            self.compute_into(Bank::Cells, d, divisor)?;
        }
        self.cells.top -= 2;
        self.cells.push(Value::at(d));
        self.emit(
            Instr::new(Kind::Divide(division))
                .with_d(d)
                .with_a(a)
                .with_b(b),
        )
    }

    pub(super) fn fetch(&mut self, width: Width) -> Result {
        self.reach(Bank::Cells, 1)?;
        let instr = match self.cells.pop() {
            Value::Const(address) => Instr::with_imm(Kind::FetchAt(width), address),
            Value::In(a, offset) => Instr::with_imm(Kind::Fetch(width), offset).with_a(a),
        };
        self.produce(Bank::Cells, instr)
    }

    pub(super) fn store(&mut self, width: Width) -> Result {
        self.reach(Bank::Cells, 2)?;
        let b = self.operand(Bank::Cells, self.cells.home(1))?;
        let instr = match self.cells.pop() {
            Value::Const(address) => Instr::with_imm(Kind::StoreAt(width), address).with_b(b),
            Value::In(a, offset) => Instr::with_imm(Kind::Store(width), offset)
                .with_a(a)
                .with_b(b),
        };
        self.cells.pop();
        self.emit(instr)
    }

    pub(super) fn float_bits(&mut self, first: u8) -> Result {
        self.calculate(Kind::FloatBits, Bank::Floats, 1, Bank::Cells)?;
        if let Some(instr) = self.last() {
            instr.imm = first.into();
        }
        Ok(())
    }

    /// Pops an address into an instruction on `floats` floats, of the kind for a constant or the other.
    fn float_access(&mut self, [at, near]: [Kind; 2], floats: u8) -> Result<Instr> {
        self.reach(Bank::Cells, 1)?;
        self.reach(Bank::Floats, floats)?;
        Ok(match self.cells.pop() {
            Value::Const(address) => Instr::with_imm(at, address),
            Value::In(a, offset) => Instr::with_imm(near, offset).with_a(a),
        })
    }

    pub(super) fn float_fetch(&mut self) -> Result {
        let instr = self.float_access([Kind::FloatFetchAt, Kind::FloatFetch], 0)?;
        self.produce(Bank::Floats, instr)
    }

    pub(super) fn float_store(&mut self) -> Result {
        let instr = self.float_access([Kind::FloatStoreAt, Kind::FloatStore], 1)?;
        let b = self.operand(Bank::Floats, self.floats.home(0))?;
        self.floats.pop();
        self.emit(instr.with_b(b))
    }
}
