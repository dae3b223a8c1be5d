//! Where floats are. Their base stays in the context, and goes to `rcx` for each use.

use super::{Assembler, CONTEXT, FLOAT_SCRATCH};
use crate::{compiler::Place, isa::x86_64::encode::*};

impl Assembler {
    pub(super) fn float_base(&mut self) -> Reg {
        self.0.op(LOAD.wide(), RCX, field!(floats.at));
        RCX
    }

    pub(super) fn float_rm(&mut self, place: Place) -> Rm {
        match place {
            Place::Register(n) => Rm::Reg(Reg(n)),
            Place::Slot(n) | Place::Kept(n) => Rm::At(self.float_base(), 8 * n),
        }
    }

    pub(super) fn load_float(&mut self, reg: Reg, a: Place) {
        match self.float_rm(a) {
            Rm::Reg(a) if a == reg => {}
            Rm::Reg(a) => self.0.op(MOVAPS, reg, a),
            a => self.0.op(FLOAT_LOAD, reg, a),
        }
    }

    pub(super) fn float_in_register(&mut self, a: Place) -> Reg {
        let reg = Self::float_output(a);
        self.load_float(reg, a);
        reg
    }

    pub(super) fn float_output(d: Place) -> Reg {
        match d {
            Place::Register(n) => Reg(n),
            _ => FLOAT_SCRATCH[0],
        }
    }

    pub(super) fn put_float(&mut self, d: Place, reg: Reg) {
        match self.float_rm(d) {
            Rm::Reg(d) if d == reg => {}
            Rm::Reg(d) => self.0.op(MOVAPS, d, reg),
            d => self.0.op(FLOAT_STORE, reg, d),
        }
    }

    pub(super) fn set_float(&mut self, reg: Reg, bits: u64) {
        self.0.set_rax(bits);
        self.0.op(MOVQ, reg, RAX);
    }
}
