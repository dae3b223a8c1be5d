//! What each kind of instruction becomes.

use forth3::code::{Alu, Bank, CELL_WINDOW, Instr, Kind, Slot};

use super::Lowering;
use crate::compiler::{Cpu, Operand, Place, Reciprocal, registers::Cache};

impl<C: Cpu> Lowering<'_, '_, C> {
    pub(super) fn instr(&mut self, instr: Instr) {
        let Instr { kind, d, a, b, imm } = instr;
        match kind {
            Kind::Halt | Kind::Throw => self.leave(),
            // The top cell would be outside the window.
            Kind::Call | Kind::Execute | Kind::Builtin | Kind::Return
                if i32::from(instr.shift()) <= -i32::from(CELL_WINDOW.base) =>
            {
                self.leave();
                (self.cache, self.trust) = (Cache::CALLED, Default::default());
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
            Kind::Pick => {
                let a = self.cell(a);
                self.write_back(self.cache.dirty & self.plan.assignment.picked(instr));
                let (fault, d) = (self.fault(), self.write(Bank::Cells, d));
                self.cpu().pick(d, a, imm, fault);
            }
            Kind::Depth => {
                let d = self.write(Bank::Cells, d);
                self.cpu().depth(d);
            }
            Kind::Here => {
                let d = self.write(Bank::Cells, d);
                self.cpu().here(d);
            }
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

            Kind::Fetch(_) | Kind::FetchAt(_) | Kind::FloatFetch | Kind::FloatFetchAt => {
                self.fetch(instr)
            }
            Kind::Store(_) | Kind::StoreAt(_) | Kind::FloatStore | Kind::FloatStoreAt => {
                self.store(instr)
            }

            Kind::Jump => {
                let target = self.destination(instr);
                let next = self.at + 1;
                // A loop's head starts with what only backward branches run.
                if self.shape.target(instr) != Some(next) || self.shape.steps[next].is_head {
                    self.cpu().jump(target);
                }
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
            Kind::Leaf => self.leaf(instr),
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
            Kind::FloatFromBits => {
                let (a, b, d) = (self.cell(a), self.cell(b), self.write(Bank::Floats, d));
                self.cpu().float_from_bits(d, a, b);
            }
            Kind::FloatBits => {
                let (a, d) = (self.float(a), self.write(Bank::Cells, d));
                self.cpu().float_bits(d, a, imm as u8 % 64);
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
}
