//! Just enough of an assembler to write guest programs without a cross-compiler.

pub(crate) const BASE: u64 = 0x4000_0000;

pub(crate) const MSTATUS: u32 = 0x300;
pub(crate) const MTVEC: u32 = 0x305;
pub(crate) const MEPC: u32 = 0x341;
pub(crate) const MCAUSE: u32 = 0x342;
pub(crate) const MTVAL: u32 = 0x343;

pub(crate) const FENCE_I: u32 = 0x0000_100F;
pub(crate) const MRET: u32 = 0x3020_0073;
pub(crate) const WFI: u32 = 0x1050_0073;

#[derive(Clone, Copy)]
pub(crate) struct Register(pub(crate) u32);

pub(crate) const ZERO: Register = Register(0);
pub(crate) const A: Register = Register(10);
pub(crate) const B: Register = Register(11);
pub(crate) const C: Register = Register(12);

#[derive(Default)]
pub(crate) struct Program(Vec<u32>);

impl Program {
    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    pub(crate) fn here(&self) -> u64 {
        BASE + 4 * self.0.len() as u64
    }

    pub(crate) fn emit(&mut self, word: u32) -> &mut Self {
        self.0.push(word);
        self
    }

    /// Fills the way to `address` with illegal instructions.
    pub(crate) fn pad_to(&mut self, address: u64) -> &mut Self {
        while self.here() < address {
            self.emit(0);
        }
        self
    }

    pub(crate) fn i_type(
        &mut self,
        opcode: u32,
        funct3: u32,
        rd: Register,
        rs1: Register,
        imm: u32,
    ) -> &mut Self {
        self.emit(imm << 20 | rs1.0 << 15 | funct3 << 12 | rd.0 << 7 | opcode)
    }

    pub(crate) fn s_type(
        &mut self,
        opcode: u32,
        funct3: u32,
        base: Register,
        value: Register,
        imm: u32,
    ) -> &mut Self {
        self.i_type(
            opcode,
            funct3,
            Register(imm & 31),
            base,
            imm & !31 | value.0,
        )
    }

    pub(crate) fn addi(&mut self, rd: Register, rs1: Register, imm: u32) -> &mut Self {
        self.i_type(0x13, 0, rd, rs1, imm)
    }

    pub(crate) fn ld(&mut self, rd: Register, base: Register, offset: u32) -> &mut Self {
        self.i_type(0x03, 3, rd, base, offset)
    }

    pub(crate) fn sd(&mut self, value: Register, base: Register, offset: u32) -> &mut Self {
        self.s_type(0x23, 3, base, value, offset)
    }

    /// Always two instructions. The value's sign is extended.
    pub(crate) fn li(&mut self, rd: Register, value: u32) -> &mut Self {
        self.emit(value.wrapping_add(0x800) & !0xFFF | rd.0 << 7 | 0x37)
            .i_type(0x1B, 0, rd, rd, value)
    }

    pub(crate) fn csrr(&mut self, rd: Register, csr: u32) -> &mut Self {
        self.i_type(0x73, 2, rd, ZERO, csr)
    }

    pub(crate) fn csrw(&mut self, csr: u32, value: Register) -> &mut Self {
        self.i_type(0x73, 1, ZERO, value, csr)
    }

    pub(crate) fn set_csr(&mut self, csr: u32, value: u32) -> &mut Self {
        self.li(A, value).csrw(csr, A)
    }

    /// A branch to `target`, whose condition is `funct3`.
    pub(crate) fn branch(
        &mut self,
        funct3: u32,
        left: Register,
        right: Register,
        target: u64,
    ) -> &mut Self {
        let offset = target.wrapping_sub(self.here()) as u32;
        let imm = offset >> 1 & 0x800 | offset & 0x7FE | offset >> 11 & 1;
        self.s_type(0x63, funct3, left, right, imm)
    }
}
