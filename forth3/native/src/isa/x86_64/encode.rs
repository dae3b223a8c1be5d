//! The encoding of instructions, from volume 2 of Intel's Software Developer's Manual.

use forth3::code::Cond;

use crate::compiler::{Buffer, Label};

/// A general or an SSE register, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reg(pub(super) u8);

pub(super) const RAX: Reg = Reg(0);
pub(super) const RCX: Reg = Reg(1);
pub(super) const RDX: Reg = Reg(2);
pub(super) const RSP: Reg = Reg(4);
pub(super) const RSI: Reg = Reg(6);
pub(super) const RDI: Reg = Reg(7);

/// The operand of an instruction that may be in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rm {
    Reg(Reg),
    /// `[base + offset]`
    At(Reg, i32),
    /// `[base + (index << scale) + offset]`
    Indexed {
        base: Option<Reg>,
        index: Reg,
        scale: u8,
        offset: i32,
    },
}

impl From<Reg> for Rm {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

/// An opcode that takes a ModRM byte.
#[derive(Clone, Copy)]
pub(super) struct Op {
    prefix: Option<u8>,
    rex: u8,
    opcode: &'static [u8],
}

const REX: u8 = 0x40;

impl Op {
    const fn new(opcode: &'static [u8]) -> Self {
        Self {
            prefix: None,
            rex: 0,
            opcode,
        }
    }

    const fn prefixed(prefix: u8, opcode: &'static [u8]) -> Self {
        Self {
            prefix: Some(prefix),
            ..Self::new(opcode)
        }
    }

    /// The same, on 64 bits.
    pub(super) const fn wide(self) -> Self {
        Self {
            rex: REX | 8,
            ..self
        }
    }
}

pub(super) const LOAD: Op = Op::new(&[0x8b]);
pub(super) const STORE: Op = Op::new(&[0x89]);
pub(super) const LOAD_BYTE: Op = Op::new(&[0x0f, 0xb6]);
pub(super) const LOAD_HALF: Op = Op::new(&[0x0f, 0xb7]);
/// Without a REX prefix, registers 4 to 7 would be `ah` to `bh`.
pub(super) const STORE_BYTE: Op = Op {
    rex: REX,
    ..Op::new(&[0x88])
};
pub(super) const LOAD_SIGNED: Op = Op::new(&[0x63]).wide();
pub(super) const LEA: Op = Op::new(&[0x8d]);
pub(super) const ADD_TO: Op = Op::new(&[0x01]);
pub(super) const TEST: Op = Op::new(&[0x85]);
pub(super) const IMUL: Op = Op::new(&[0x0f, 0xaf]);
/// Four bytes of factor follow.
pub(super) const IMUL_BY: Op = Op::new(&[0x69]);
pub(super) const CMOVL: Op = Op::new(&[0x0f, 0x4c]);
pub(super) const CMOVG: Op = Op::new(&[0x0f, 0x4f]);

pub(super) const FLOAT_LOAD: Op = Op::prefixed(0xf2, &[0x0f, 0x10]);
pub(super) const FLOAT_STORE: Op = Op::prefixed(0xf2, &[0x0f, 0x11]);
pub(super) const MOVAPS: Op = Op::new(&[0x0f, 0x28]);
pub(super) const MOVD: Op = Op::prefixed(0x66, &[0x0f, 0x6e]);
pub(super) const MOVQ: Op = MOVD.wide();
pub(super) const PUNPCKLDQ: Op = Op::prefixed(0x66, &[0x0f, 0x62]);
pub(super) const ANDPS: Op = Op::new(&[0x0f, 0x54]);
pub(super) const XORPS: Op = Op::new(&[0x0f, 0x57]);
pub(super) const SQRTSD: Op = Op::prefixed(0xf2, &[0x0f, 0x51]);
pub(super) const ADDSD: Op = Op::prefixed(0xf2, &[0x0f, 0x58]);
pub(super) const MULSD: Op = Op::prefixed(0xf2, &[0x0f, 0x59]);
pub(super) const SUBSD: Op = Op::prefixed(0xf2, &[0x0f, 0x5c]);
pub(super) const DIVSD: Op = Op::prefixed(0xf2, &[0x0f, 0x5e]);
/// One byte of predicate follows.
pub(super) const CMPSD: Op = Op::prefixed(0xf2, &[0x0f, 0xc2]);
pub(super) const MOVD_TO_CELL: Op = Op::prefixed(0x66, &[0x0f, 0x7e]);
pub(super) const CVTSI2SD: Op = Op::prefixed(0xf2, &[0x0f, 0x2a]);

/// An opcode whose ModRM byte holds more of the opcode, in place of a register.
#[derive(Clone, Copy)]
pub(super) struct Unary(Op, u8);

impl Unary {
    pub(super) const fn wide(self) -> Self {
        Self(self.0.wide(), self.1)
    }
}

pub(super) const NEG: Unary = Unary(Op::new(&[0xf7]), 3);
pub(super) const DIV: Unary = Unary(Op::new(&[0xf7]), 6);
pub(super) const IDIV: Unary = Unary(Op::new(&[0xf7]), 7);
pub(super) const CALL: Unary = Unary(Op::new(&[0xff]), 2);
pub(super) const JMP: Unary = Unary(Op::new(&[0xff]), 4);

pub(super) const RET: &[u8] = &[0xc3];
pub(super) const CDQ: &[u8] = &[0x99];
pub(super) const CQO: &[u8] = &[0x48, 0x99];

/// The operators that share one pattern of opcodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arith {
    Add = 0,
    Or = 1,
    Sbb = 3,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

/// The opcode of each operator with a register as its destination.
static ARITH_OPCODES: [u8; 8] = [0x03, 0x0b, 0x13, 0x1b, 0x23, 0x2b, 0x33, 0x3b];

impl Arith {
    pub(super) fn op(self) -> Op {
        Op::new(core::slice::from_ref(&ARITH_OPCODES[self as usize]))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shift {
    Left = 4,
    Right = 5,
    Signed = 7,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bits {
    Cell,
    Pointer,
}

impl Bits {
    fn of(self, op: Op) -> Op {
        match self {
            Self::Cell => op,
            Self::Pointer => op.wide(),
        }
    }
}

/// A condition code.
#[derive(Clone, Copy)]
pub(super) struct Cc(u8);

impl Cc {
    pub(super) const NO_OVERFLOW: Self = Self(0x1);
    pub(super) const NEGATIVE: Self = Self(0x8);
}

impl From<Cond> for Cc {
    fn from(cond: Cond) -> Self {
        Self(match cond {
            Cond::ULt => 0x2,
            Cond::UGe => 0x3,
            Cond::Eq => 0x4,
            Cond::Ne => 0x5,
            Cond::ULe => 0x6,
            Cond::UGt => 0x7,
            Cond::Lt => 0xc,
            Cond::Ge => 0xd,
            Cond::Le => 0xe,
            Cond::Gt => 0xf,
        })
    }
}

#[derive(Default)]
pub(super) struct Encoder {
    pub(super) code: Buffer,
}

impl Encoder {
    pub(super) fn op(&mut self, op: Op, Reg(reg): Reg, rm: impl Into<Rm>) {
        const SIB: u8 = 4;
        const NO_INDEX: u8 = 4;
        const NO_BASE: u8 = 5;
        let rm = rm.into();
        let (base, index) = match rm {
            Rm::Reg(base) | Rm::At(base, _) => (base.0, 0),
            Rm::Indexed { base, index, .. } => (base.map_or(NO_BASE, |base| base.0), index.0),
        };
        let extensions = (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3;
        self.code.put(op.prefix.as_slice());
        if op.rex | extensions != 0 {
            self.code.put(&[REX | op.rex | extensions]);
        }
        self.code.put(op.opcode);

        let (reg, base) = ((reg & 7) << 3, base & 7);
        let (sib, offset) = match rm {
            Rm::Reg(_) => return self.code.put(&[0xc0 | reg | base]),
            Rm::At(_, offset) => ((base == SIB).then_some(NO_INDEX << 3 | base), offset),
            Rm::Indexed { scale, offset, .. } => {
                (Some(scale << 6 | (index & 7) << 3 | base), offset)
            }
        };
        let (mode, offset_len) = match offset {
            _ if matches!(rm, Rm::Indexed { base: None, .. }) => (0x00, 4),
            0 if base != NO_BASE => (0x00, 0),
            -128..128 => (0x40, 1),
            _ => (0x80, 4),
        };
        self.code.put(&[mode | reg | sib.map_or(base, |_| SIB)]);
        self.code.put(sib.as_slice());
        self.code.put(&offset.to_le_bytes()[..offset_len]);
    }

    pub(super) fn unary(&mut self, Unary(op, extension): Unary, rm: impl Into<Rm>) {
        self.op(op, Reg(extension), rm);
    }

    pub(super) fn arith_by(&mut self, arith: Arith, bits: Bits, rm: impl Into<Rm>, n: i32) {
        let (opcode, len): (&[u8], _) = match n {
            -128..128 => (&[0x83], 1),
            _ => (&[0x81], 4),
        };
        self.op(bits.of(Op::new(opcode)), Reg(arith as u8), rm);
        self.code.put(&n.to_le_bytes()[..len]);
    }

    pub(super) fn shift_by(&mut self, shift: Shift, bits: Bits, reg: Reg, count: u8) {
        self.op(bits.of(Op::new(&[0xc1])), Reg(shift as u8), reg);
        self.code.put(&[count]);
    }

    pub(super) fn shift_by_cl(&mut self, shift: Shift, reg: Reg) {
        self.op(Op::new(&[0xd3]), Reg(shift as u8), reg);
    }

    /// Sets a cell, and leaves the flags alone.
    pub(super) fn set(&mut self, rm: impl Into<Rm>, n: i32) {
        match rm.into() {
            Rm::Reg(Reg(reg @ ..8)) => self.code.put(&[0xb8 + reg]),
            Rm::Reg(Reg(reg)) => self.code.put(&[REX | 1, 0xb8 + (reg & 7)]),
            rm => self.op(Op::new(&[0xc7]), Reg(0), rm),
        }
        self.code.put(&n.to_le_bytes());
    }

    pub(super) fn set_rax(&mut self, n: u64) {
        self.code.put(&[REX | 8, 0xb8]);
        self.code.put(&n.to_le_bytes());
    }

    pub(super) fn set_al_if(&mut self, cc: Cc) {
        self.code.put(&[0x0f, 0x90 | cc.0, 0xc0]);
    }

    pub(super) fn jump(&mut self, target: Label) {
        self.relative(Some(0xeb), &[0xe9], target);
    }

    pub(super) fn jump_if(&mut self, cc: impl Into<Cc>, target: Label) {
        let Cc(cc) = cc.into();
        self.relative(Some(0x70 | cc), &[0x0f, 0x80 | cc], target);
    }

    pub(super) fn call(&mut self, target: Label) {
        self.relative(None, &[0xe8], target);
    }

    fn relative(&mut self, short: Option<u8>, long: &[u8], target: Label) {
        let back = self
            .code
            .offset(target)
            .and_then(|offset| i8::try_from(offset as i64 - self.code.len() as i64 - 2).ok());
        if let (Some(opcode), Some(distance)) = (short, back) {
            return self.code.put(&[opcode, distance as u8]);
        }
        self.code.put(long);
        self.code.refer(target);
        self.code.put(&[0; 4]);
    }

    /// Pads to a multiple of 16 bytes with the fewest instructions that do nothing.
    pub(super) fn align(&mut self) {
        const NOPS: [&[u8]; 9] = [
            &[],
            &[0x90],
            &[0x66, 0x90],
            &[0x0f, 0x1f, 0x00],
            &[0x0f, 0x1f, 0x40, 0x00],
            &[0x0f, 0x1f, 0x44, 0x00, 0x00],
            &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
            &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
            &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
        ];
        let missing = self.code.len().wrapping_neg() % 16;
        self.code.put(NOPS[missing.min(8)]);
        self.code.put(NOPS[missing.saturating_sub(8)]);
    }
}
