//! The operators on cells.

use forth3::code::{Alu, Cond};

use super::{Assembler, CONTEXT, register, rm, sum};
use crate::{
    compiler::{Label, Operand, Place},
    isa::x86_64::encode::*,
};

impl Assembler {
    /// What `lea` would need to compute this in one instruction.
    pub(super) fn as_address(op: Alu, a: Place, b: Operand) -> Option<Rm> {
        let a = register(a)?;
        let scaled = |base, scale: u32| Rm::Indexed {
            base,
            index: a,
            scale: scale as u8,
            offset: 0,
        };
        match (op, b) {
            (Alu::Add, Operand::Number(n)) => Some(Rm::At(a, n)),
            (Alu::Add, Operand::At(b)) => Some(sum(a, register(b)?)),
            (Alu::Shl, Operand::Number(1)) => Some(sum(a, a)),
            (Alu::Shl, Operand::Number(n @ 2..=3)) => Some(scaled(None, n as u32)),
            (Alu::Mul, Operand::Number(n @ (3 | 5 | 9))) => Some(scaled(Some(a), n.ilog2())),
            _ => None,
        }
    }

    /// Leaves `a op b` in `out`, which is not where `b` is.
    pub(super) fn calculate(&mut self, op: Alu, out: Reg, a: Place, b: Operand) {
        let mut arith = |arith| {
            self.load_into(out, a);
            self.arith(arith, out, b);
        };
        match (op, b) {
            (Alu::Add, _) => arith(Arith::Add),
            (Alu::Sub, _) => arith(Arith::Sub),
            (Alu::And, _) => arith(Arith::And),
            (Alu::Or, _) => arith(Arith::Or),
            (Alu::Xor, _) => arith(Arith::Xor),
            (Alu::SubFrom, _) => {
                arith(Arith::Sub);
                self.0.unary(NEG, out);
            }
            (Alu::Mul, Operand::Number(n)) => self.multiply_by(out, rm(a), n),
            (Alu::Mul, Operand::At(b)) => {
                self.load_into(out, a);
                self.0.op(IMUL, out, rm(b));
            }
            (Alu::MulHigh | Alu::UMulHigh, _) => {
                self.load_into(RCX, b);
                self.load_into(out, a);
                if op == Alu::MulHigh {
                    self.0.op(LOAD_SIGNED, RCX, RCX);
                    self.0.op(LOAD_SIGNED, out, out);
                }
                self.0.op(IMUL.wide(), out, RCX);
                self.0.shift_by(Shift::Right, Bits::Pointer, out, 32);
            }
            (Alu::Shl, _) => self.shift_cell(Shift::Left, out, a, b),
            (Alu::Shr, _) => self.shift_cell(Shift::Right, out, a, b),
            (Alu::Sar, _) => self.shift_cell(Shift::Signed, out, a, b),
            (Alu::Min | Alu::Max, _) => {
                self.load_into(RCX, b);
                self.load_into(out, a);
                self.0.op(Arith::Cmp.op(), out, RCX);
                self.0
                    .op(if op == Alu::Min { CMOVG } else { CMOVL }, out, RCX);
            }
            (Alu::Flag(Cond::Lt), Operand::Number(0)) => {
                self.shift_cell(Shift::Signed, out, a, Operand::Number(31))
            }
            (Alu::Flag(cond), _) => {
                self.0.op(Arith::Xor.op(), RAX, RAX);
                self.compare(a, b, RCX);
                self.0.set_al_if(cond.into());
                self.0.unary(NEG, RAX);
                if out != RAX {
                    self.0.op(LOAD, out, RAX);
                }
            }
            // These come to `divide` instead.
            (Alu::Div | Alu::Mod, _) => {}
        }
    }

    pub(super) fn multiply_by(&mut self, out: Reg, a: Rm, n: i32) {
        self.0.op(IMUL_BY, out, a);
        self.0.code.put(&n.to_le_bytes());
    }

    fn shift_cell(&mut self, shift: Shift, out: Reg, a: Place, count: Operand) {
        if let Operand::Number(count) = count {
            self.load_into(out, a);
            return self.0.shift_by(shift, Bits::Cell, out, count as u8);
        }
        // The processor would take the count modulo 32.
        if shift == Shift::Signed {
            self.load_into(RCX, count);
            self.0.arith_by(Arith::Cmp, Bits::Cell, RCX, 32);
            self.0.op(Arith::Sbb.op(), RCX, RCX);
            self.0.arith_by(Arith::Xor, Bits::Cell, RCX, -1);
            self.arith(Arith::Or, RCX, count);
            self.load_into(out, a);
            self.0.shift_by_cl(shift, out);
        } else {
            self.load_into(RCX, count);
            self.load_into(out, a);
            self.0.shift_by_cl(shift, out);
            self.0.arith_by(Arith::Cmp, Bits::Cell, RCX, 32);
            self.0.op(Arith::Sbb.op(), RCX, RCX);
            self.0.op(Arith::And.op(), out, RCX);
        }
    }

    /// Puts a divisor in `rcx`, and faults if the processor might trap on it.
    pub(super) fn signed_divisor(&mut self, b: Operand, fault: Label) {
        self.load_into(RCX, b);
        self.0.op(LEA, RAX, Rm::At(RCX, 1));
        self.0.arith_by(Arith::Cmp, Bits::Cell, RAX, 1);
        self.0.jump_if(Cond::ULe, fault);
    }

    /// Division takes `rdx`, which holds a slot.
    pub(super) fn borrowing_rdx(&mut self, divide: impl FnOnce(&mut Self)) {
        self.0.op(STORE.wide(), RDX, field!(spare));
        divide(self);
        self.0.op(LOAD.wide(), RDX, field!(spare));
    }
}
