//! Turns instruction words into the records that the integer loop runs.

use crate::bits::{Bits, signed};

/// The major opcodes.
pub(super) mod opcode {
    pub(crate) const LOAD: u32 = 0x03;
    pub(crate) const LOAD_FP: u32 = 0x07;
    pub(crate) const CUSTOM_0: u32 = 0x0B;
    pub(crate) const MISC_MEM: u32 = 0x0F;
    pub(crate) const OP_IMM: u32 = 0x13;
    pub(crate) const AUIPC: u32 = 0x17;
    pub(crate) const OP_IMM_32: u32 = 0x1B;
    pub(crate) const STORE: u32 = 0x23;
    pub(crate) const STORE_FP: u32 = 0x27;
    pub(crate) const AMO: u32 = 0x2F;
    pub(crate) const OP: u32 = 0x33;
    pub(crate) const LUI: u32 = 0x37;
    pub(crate) const OP_32: u32 = 0x3B;
    pub(crate) const MADD: u32 = 0x43;
    pub(crate) const MSUB: u32 = 0x47;
    pub(crate) const NMSUB: u32 = 0x4B;
    pub(crate) const NMADD: u32 = 0x4F;
    pub(crate) const OP_FP: u32 = 0x53;
    pub(crate) const BRANCH: u32 = 0x63;
    pub(crate) const JALR: u32 = 0x67;
    pub(crate) const JAL: u32 = 0x6F;
    pub(crate) const SYSTEM: u32 = 0x73;
}

/// A 32-bit instruction.
#[derive(Clone, Copy)]
pub(super) struct Word(pub(super) u32);

impl Word {
    pub(super) fn opcode(self) -> u32 {
        self.0.bits(6, 0)
    }

    pub(super) fn funct3(self) -> u32 {
        self.0.bits(14, 12)
    }

    pub(super) fn rd(self) -> usize {
        self.0.bits(11, 7) as usize
    }

    pub(super) fn rs1(self) -> usize {
        self.0.bits(19, 15) as usize
    }

    pub(super) fn rs2(self) -> usize {
        self.0.bits(24, 20) as usize
    }

    pub(super) fn i_immediate(self) -> i32 {
        self.0 as i32 >> 20
    }

    pub(super) fn s_immediate(self) -> i32 {
        signed(self.0.bits(31, 25) << 5 | self.0.bits(11, 7), 12)
    }

    fn b_immediate(self) -> i32 {
        let w = self.0;
        let high = w.bits(31, 31) << 12 | w.bits(7, 7) << 11;
        signed(high | w.bits(30, 25) << 5 | w.bits(11, 8) << 1, 13)
    }

    fn j_immediate(self) -> i32 {
        let w = self.0;
        let high = w.bits(31, 31) << 20 | w.bits(19, 12) << 12;
        signed(high | w.bits(20, 20) << 11 | w.bits(30, 21) << 1, 21)
    }
}

/// The instructions that the integer loop runs itself, by their mnemonics.
#[derive(Clone, Copy, PartialEq, Eq)]
#[rustfmt::skip]
pub(super) enum Kind {
    Lui, Auipc, Jal, Jalr,
    Beq, Bne, Blt, Bge, Bltu, Bgeu,
    Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu, Sb, Sh, Sw, Sd,
    Addi, Slti, Sltiu, Xori, Ori, Andi, Slli, Srli, Srai, Addiw, Slliw, Srliw, Sraiw,
    Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And, Addw, Subw, Sllw, Srlw, Sraw,
    Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu, Mulw, Divw, Divuw, Remw, Remuw,
    Fence,
    /// Anything else, legal or not.
    Other,
}

/// The mode and the sets of `fence.tso`, which is an illegal instruction on the D1.
const TOTAL_STORE_ORDER: u32 = 0x833;

/// Where results bound for `x0` go.
const SPARE_REGISTER: u8 = 32;

#[derive(Clone, Copy)]
pub(super) struct Op {
    pub(super) kind: Kind,
    pub(super) rd: u8,
    pub(super) rs1: u8,
    pub(super) rs2: u8,
    pub(super) imm: i32,
    /// In expanded form. A reserved compressed instruction keeps its own bits.
    pub(super) word: Word,
    /// Bytes from the start of the block.
    pub(super) offset: u16,
    pub(super) len: u8,
}

impl Op {
    pub(super) fn new(word: Word, offset: u16, len: u8) -> Self {
        let (kind, imm) = classify(word).unwrap_or((Kind::Other, 0));
        Self {
            kind,
            rd: match word.rd() {
                0 => SPARE_REGISTER,
                rd => rd as u8,
            },
            rs1: word.rs1() as u8,
            rs2: word.rs2() as u8,
            imm,
            word,
            offset,
            len,
        }
    }

    pub(super) fn ends_block(&self) -> bool {
        matches!(self.kind, Kind::Jal | Kind::Jalr | Kind::Other)
    }
}

fn classify(word: Word) -> Option<(Kind, i32)> {
    use Kind::*;
    use opcode::*;
    let funct3 = word.funct3() as usize;
    let funct7 = word.0.bits(31, 25);
    let upper = (word.0 & !0xFFF) as i32;
    let kind = match (word.opcode(), funct3, funct7) {
        (LUI, ..) => return Some((Lui, upper)),
        (AUIPC, ..) => return Some((Auipc, upper)),
        (JAL, ..) => return Some((Jal, word.j_immediate())),
        (BRANCH, ..) => {
            let kind = [Beq, Bne, Other, Other, Blt, Bge, Bltu, Bgeu][funct3];
            return Some((kind, word.b_immediate()));
        }
        (STORE, ..) => return Some((*[Sb, Sh, Sw, Sd].get(funct3)?, word.s_immediate())),
        (JALR, 0, _) => Jalr,
        (LOAD, ..) => *[Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu].get(funct3)?,
        (OP_IMM, 1, 0 | 1) => Slli,
        (OP_IMM, 5, 0 | 1) => Srli,
        (OP_IMM, 5, 0x20 | 0x21) => Srai,
        (OP_IMM, ..) => [Addi, Other, Slti, Sltiu, Xori, Other, Ori, Andi][funct3],
        (OP_IMM_32, 0, _) => Addiw,
        (OP_IMM_32, 1, 0) => Slliw,
        (OP_IMM_32, 5, 0) => Srliw,
        (OP_IMM_32, 5, 0x20) => Sraiw,
        (OP, _, 0) => [Add, Sll, Slt, Sltu, Xor, Srl, Or, And][funct3],
        (OP, _, 1) => [Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu][funct3],
        (OP, 0, 0x20) => Sub,
        (OP, 5, 0x20) => Sra,
        (OP_32, 0, 0) => Addw,
        (OP_32, 1, 0) => Sllw,
        (OP_32, 5, 0) => Srlw,
        (OP_32, _, 1) => [Mulw, Other, Other, Other, Divw, Divuw, Remw, Remuw][funct3],
        (OP_32, 0, 0x20) => Subw,
        (OP_32, 5, 0x20) => Sraw,
        (MISC_MEM, 0, _) if word.0.bits(31, 20) != TOTAL_STORE_ORDER => Fence,
        _ => return None,
    };
    Some((kind, word.i_immediate()))
}
