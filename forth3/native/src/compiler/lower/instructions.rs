//! What each kind of instruction becomes.

use forth3::code::{Alu, Bank, CELL_WINDOW, Instr, Kind, Slot};

use super::{Lowering, Rare};
use crate::compiler::{Address, Cpu, Operand, Place, Reciprocal, Size, registers::Cache};

impl<C: Cpu> Lowering<'_, C> {
    pub(super) fn instr(&mut self, instr: Instr) {
        let Instr { kind, d, a, b, imm } = instr;
        match kind {
            Kind::Halt | Kind::Throw => self.leave(),
            // The top cell would be outside the window.
            Kind::Call | Kind::Execute | Kind::Builtin | Kind::Return
                if i32::from(instr.shift()) <= -i32::from(CELL_WINDOW.base) =>
            {
                self.leave();
                self.cache = Cache::CALLED;
            }
            Kind::Need => self.need(Bank::Cells, imm),
            Kind::Burn => self.burn(imm),
            Kind::FloatNeed => self.need(Bank::Floats, imm),
            Kind::Shift => self.shift(Bank::Cells, instr),
            Kind::FloatShift => self.shift(Bank::Floats, instr),

            Kind::Move => {
                let a = self.cell(a);
                self.assign(d, a.into());
            }
            Kind::Const => self.assign(d, Operand::Number(imm)),
            Kind::Binary(op) => {
                let (a, b) = (self.cell(a), self.cell(b));
                self.binary(op, d, a, b.into());
            }
            Kind::BinaryImm(op) => {
                let a = self.cell(a);
                self.binary(op, d, a, Operand::Number(imm));
            }
            Kind::Divide(division) => {
                let dividend = [self.cell(a), self.cell(b)];
                self.hold(self.plan.assignment.set_of(Bank::Cells, d));
                let (fault, d) = (self.fault(), self.update(d));
                self.cpu().divide_double(division, d, dividend, fault);
            }

            Kind::Fetch(width) => self.fetch(d, Some(a), imm, width.into()),
            Kind::FetchAt(width) => self.fetch(d, None, imm, width.into()),
            Kind::FloatFetch => self.fetch(d, Some(a), imm, Size::Float),
            Kind::Store(width) => self.store(b, Some(a), imm, width.into()),
            Kind::StoreAt(width) => self.store(b, None, imm, width.into()),
            Kind::FloatStore => self.store(b, Some(a), imm, Size::Float),

            Kind::Jump => {
                let target = self.destination(instr);
                self.cpu().jump(target);
            }
            Kind::Branch(cond) => {
                let (a, b, target) = (self.cell(a), self.cell(b), self.destination(instr));
                self.cpu().branch(cond, a, b.into(), target);
            }
            Kind::BranchImm(cond) => {
                let (a, target) = (self.cell(a), self.destination(instr));
                let b = Operand::Number(instr.small().into());
                self.cpu().branch(cond, a, b, target);
            }
            Kind::Loop | Kind::LoopBy | Kind::PlusLoop | Kind::KeptLoop | Kind::KeptPlusLoop => {
                self.count(instr)
            }

            Kind::Keep => self.keep(a),
            Kind::KeptGet => self.assign(d, Place::Kept(imm).into()),
            Kind::KeptSet => {
                let a = self.cell(a);
                self.cpu().copy(Place::Kept(imm), a.into());
            }
            Kind::KeptDrop => self.cpu().shift_kept(-imm),

            Kind::Call | Kind::Execute | Kind::Builtin => self.call(instr),
            Kind::Return => {
                self.check_shift(Bank::Cells, instr);
                self.hand_over(instr);
                self.cpu().end_word();
            }

            Kind::FloatMove => {
                let (a, d) = (self.float(a), self.write(Bank::Floats, d));
                self.cpu().float_copy(d, a);
            }
            Kind::FloatConst => match self.vm.float_literal(imm) {
                Some(value) => {
                    let d = self.write(Bank::Floats, d);
                    self.cpu().float_constant(d, value);
                }
                None => self.leave(),
            },
            Kind::FloatBinary(op) => {
                let (a, b, d) = (self.float(a), self.float(b), self.write(Bank::Floats, d));
                self.cpu().float_binary(op, d, a, b);
            }
            Kind::FloatUnary(op) => {
                let (a, d) = (self.float(a), self.write(Bank::Floats, d));
                self.cpu().float_unary(op, d, a);
            }
            Kind::FloatCompare(cond) => {
                let (a, b, d) = (self.float(a), self.float(b), self.write(Bank::Cells, d));
                self.cpu().float_compare(cond, d, a, b);
            }
            Kind::FloatFromCell => {
                let (a, d) = (self.cell(a), self.write(Bank::Floats, d));
                self.cpu().float_from_cell(d, a);
            }
        }
    }

    pub(super) fn need(&mut self, bank: Bank, items: i32) {
        let fault = self.fault();
        self.cpu().need(bank, items.max(0), fault);
    }

    fn assign(&mut self, d: Slot, value: Operand) {
        let d = self.write(Bank::Cells, d);
        self.cpu().copy(d, value);
    }

    fn binary(&mut self, op: Alu, d: Slot, a: Place, b: Operand) {
        match (op, b) {
            (Alu::Shl | Alu::Shr, Operand::Number(..0 | 32..)) => {
                self.assign(d, Operand::Number(0))
            }
            (Alu::Sar, Operand::Number(..0 | 32..)) => self.binary(op, d, a, Operand::Number(31)),
            (Alu::Div | Alu::Mod, Operand::Number(divisor))
                if let Some(reciprocal) = Reciprocal::of(divisor) =>
            {
                let d = self.write(Bank::Cells, d);
                self.cpu().divide_by(op, d, a, divisor, reciprocal);
            }
            (Alu::Div | Alu::Mod, _) => {
                let (fault, d) = (self.fault(), self.write(Bank::Cells, d));
                self.cpu().divide(op, d, a, b, fault);
            }
            _ => {
                let d = self.write(Bank::Cells, d);
                self.cpu().binary(op, d, a, b);
            }
        }
    }

    /// A constant address needs no check, as long as the task's memory does not shrink past it.
    fn fixed_address(&mut self, address: i32, size: Size) -> Option<Address> {
        let fixed = Address::fixed(address as u32, size, self.vm.memory())?;
        self.batch.memory.end = self.batch.memory.end.max(address as u32 + size.bytes());
        Some(fixed)
    }

    fn fetch(&mut self, d: Slot, a: Option<Slot>, offset: i32, size: Size) {
        let bank = size.bank();
        if a.is_none()
            && let Some(address) = self.fixed_address(offset, size)
        {
            let d = self.write(bank, d);
            return self.cpu().load(d, address, size);
        }
        let a = a.map_or(Operand::Number(0), |a| self.cell(a).into());
        let (fault, d, back) = (self.fault(), self.write(bank, d), self.label());
        let far = match size {
            Size::Float => fault,
            _ => self.rarely(Rare::FarLoad {
                d,
                size,
                fault,
                back,
            }),
        };
        let start = self.batch.memory.start;
        self.cpu().check_address(a, offset, start, size, far);
        self.cpu().load(d, Address::Checked, size);
        self.bind(back);
    }

    fn store(&mut self, b: Slot, a: Option<Slot>, offset: i32, size: Size) {
        let b = self.read(size.bank(), b);
        if a.is_none()
            && let Some(address) = self.fixed_address(offset, size)
        {
            return self.cpu().store(b, address, size);
        }
        let a = a.map_or(Operand::Number(0), |a| self.cell(a).into());
        let (fault, start) = (self.fault(), self.batch.memory.start);
        self.cpu().check_address(a, offset, start, size, fault);
        self.cpu().store(b, Address::Checked, size);
    }
}
