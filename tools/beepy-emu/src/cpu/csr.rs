//! Control and status registers, T-Head's among them.

use super::pmp::Pmp;
use super::{Abort, Executed, Hart};
use crate::machine::Boot;
use crate::memory::Lines;
use crate::soc::Soc;
use crate::stop::{Checked, misuse};

const FFLAGS: u32 = 0x001;
const FRM: u32 = 0x002;
const FCSR: u32 = 0x003;
const SATP: u32 = 0x180;
const MSTATUS: u32 = 0x300;
const MISA: u32 = 0x301;
const MEDELEG: u32 = 0x302;
const MIDELEG: u32 = 0x303;
const MIE: u32 = 0x304;
const MTVEC: u32 = 0x305;
const MCOUNTEREN: u32 = 0x306;
const MCOUNTINHIBIT: u32 = 0x320;
const MSCRATCH: u32 = 0x340;
const MEPC: u32 = 0x341;
const MCAUSE: u32 = 0x342;
const MTVAL: u32 = 0x343;
const MIP: u32 = 0x344;
const PMPCFG0: u32 = 0x3A0;
const PMPCFG2: u32 = 0x3A2;
const PMPADDR0: u32 = 0x3B0;
const PMPADDR15: u32 = 0x3BF;
const MXSTATUS: u32 = 0x7C0;
const MHCR: u32 = 0x7C1;
const MCOR: u32 = 0x7C2;
const MHINT: u32 = 0x7C5;
const MCYCLE: u32 = 0xB00;
const MINSTRET: u32 = 0xB02;
const CYCLE: u32 = 0xC00;
const TIME: u32 = 0xC01;
const INSTRET: u32 = 0xC02;
const MVENDORID: u32 = 0xF11;
const MARCHID: u32 = 0xF12;
const MHARTID: u32 = 0xF14;

const STATUS_MIE: u64 = 1 << 3;
const STATUS_MPIE: u64 = 1 << 7;
const STATUS_MPP: u64 = 3 << 11;
const STATUS_FS: u64 = 3 << 13;

const SPL_TRAP_HANDLER: u64 = 0x2_0340;

/// RV64 with A, C, D, F, I, M, S, U and X.
const ISA: u64 = 2 << 62 | 0x94_112D;

#[derive(Default)]
pub(super) struct Csrs {
    mstatus: u64,
    pub(super) mie: u64,
    mtvec: u64,
    pub(super) mscratch: u64,
    mepc: u64,
    mcause: u64,
    mtval: u64,
    fcsr: u64,
    mxstatus: u64,
    mhcr: u64,
    mhint: u64,
    /// What the program's writes have added to the counters.
    cycle_offset: u64,
    instret_offset: u64,
    pub(super) pmp: Pmp,
}

impl Csrs {
    pub(super) fn new(boot: Boot) -> Self {
        let plain = Self {
            mstatus: STATUS_MPP,
            mxstatus: 0xC040_8000,
            mhcr: if boot.leaves_data_cache_on() {
                0x17F
            } else {
                0x109
            },
            ..Self::default()
        };
        match boot.is_spl() {
            true => Self {
                mstatus: STATUS_MPP | STATUS_FS,
                mtvec: SPL_TRAP_HANDLER,
                mxstatus: 0xC063_8000,
                mhint: 0x610C,
                ..plain
            },
            false => plain,
        }
    }

    /// The SPL's does not count: it is in SRAM, and would only hang.
    pub(super) fn has_trap_handler(&self) -> bool {
        !matches!(self.mtvec, 0 | SPL_TRAP_HANDLER)
    }

    pub(super) fn interrupts_enabled(&self) -> bool {
        self.mstatus & STATUS_MIE != 0
    }

    pub(super) fn float_enabled(&self) -> bool {
        self.mstatus & STATUS_FS != 0
    }

    pub(super) fn misaligned_access(&self) -> bool {
        self.mxstatus & 1 << 15 != 0
    }

    pub(super) fn thead_instructions(&self) -> bool {
        self.mxstatus & 1 << 22 != 0
    }

    pub(super) fn rounding_mode(&self) -> u32 {
        (self.fcsr >> 5) as u32
    }

    /// Notes that floating-point state has changed, and accrues exception flags.
    pub(super) fn dirty_float(&mut self, flags: u8) {
        self.mstatus |= STATUS_FS;
        self.fcsr |= u64::from(flags);
    }

    /// Returns the handler's address.
    pub(super) fn enter_trap(&mut self, pc: u64, cause: u64, value: u64) -> u64 {
        (self.mepc, self.mcause, self.mtval) = (pc, cause, value);
        let saved = (self.mstatus & STATUS_MIE) << 4;
        self.mstatus = self.mstatus & !(STATUS_MIE | STATUS_MPIE) | saved | STATUS_MPP;
        let vectored = self.mtvec & 1 != 0 && cause >> 63 != 0;
        (self.mtvec & !3).wrapping_add(if vectored { 4 * (cause & 63) } else { 0 })
    }

    /// Returns where to resume.
    pub(super) fn leave_trap(&mut self) -> Checked<u64> {
        if self.mstatus & STATUS_MPP != STATUS_MPP {
            misuse!(
                Unmodelled,
                "mret would leave machine mode (mstatus.MPP is not 3), the only mode modelled"
            );
        }
        let restored = (self.mstatus & STATUS_MPIE) >> 4;
        self.mstatus = self.mstatus & !(STATUS_MIE | STATUS_MPP) | restored | STATUS_MPIE;
        Ok(self.mepc)
    }
}

impl Hart {
    pub(super) fn read_csr(&self, number: u32, soc: &Soc) -> Executed<u64> {
        let csrs = &self.csrs;
        Ok(match number {
            FFLAGS..=FCSR if !csrs.float_enabled() => return Err(Abort::Illegal),
            FFLAGS => csrs.fcsr & 0x1F,
            FRM => csrs.fcsr >> 5,
            FCSR => csrs.fcsr,
            MSTATUS => {
                let dirty = csrs.mstatus & STATUS_FS == STATUS_FS;
                u64::from(dirty) << 63 | 0xA << 32 | csrs.mstatus
            }
            MISA => ISA,
            MIE => csrs.mie,
            MTVEC => csrs.mtvec,
            MSCRATCH => csrs.mscratch,
            MEPC => csrs.mepc,
            MCAUSE => csrs.mcause,
            MTVAL => csrs.mtval,
            MIP => soc.interrupts(),
            PMPCFG0 => csrs.pmp.config(),
            PMPADDR0..=PMPADDR15 => csrs.pmp.address((number - PMPADDR0) as usize),
            MXSTATUS => csrs.mxstatus,
            MHCR => csrs.mhcr,
            MHINT => csrs.mhint,
            MCYCLE | CYCLE => self.instructions.wrapping_add(csrs.cycle_offset),
            MINSTRET | INSTRET => self.instructions.wrapping_add(csrs.instret_offset),
            TIME => soc.time_csr(),
            MVENDORID => 0x5B7,
            SATP | MEDELEG | MIDELEG | MCOUNTEREN | MCOUNTINHIBIT | PMPCFG2 | MCOR => 0,
            MARCHID..=MHARTID => 0,
            _ => return Err(Abort::Illegal),
        })
    }

    /// Writes a register that [`Self::read_csr`] knows.
    pub(super) fn write_csr(&mut self, number: u32, value: u64, soc: &mut Soc) -> Executed {
        let csrs = &mut self.csrs;
        match number {
            CYCLE.. => return Err(Abort::Illegal),
            FFLAGS..=FCSR => {
                csrs.fcsr = match number {
                    FFLAGS => csrs.fcsr & 0xE0 | value & 0x1F,
                    FRM => csrs.fcsr & 0x1F | (value & 7) << 5,
                    _ => value & 0xFF,
                };
                csrs.dirty_float(0);
            }
            MSTATUS => csrs.mstatus = value & (STATUS_MIE | STATUS_MPIE | STATUS_MPP | STATUS_FS),
            MIE => csrs.mie = value & 0x888,
            MTVEC => csrs.mtvec = value & !2,
            MSCRATCH => csrs.mscratch = value,
            MEPC => csrs.mepc = value & !1,
            MCAUSE => csrs.mcause = value,
            MTVAL => csrs.mtval = value,
            PMPCFG0 => {
                csrs.pmp.set_config(value);
                for region in csrs.pmp.restricted() {
                    soc.memory.protect(region);
                }
            }
            PMPADDR0..=PMPADDR15 => csrs.pmp.set_address((number - PMPADDR0) as usize, value),
            MXSTATUS => csrs.mxstatus = 0xC000_0000 | value & 0x7F_FC00,
            MHCR => {
                csrs.mhcr = value & 0x77 | 0x108;
                soc.memory.set_data_cache(value & 2 != 0);
            }
            MCOR => {
                let asks = |cache: u64, action: u64| value & cache != 0 && value & action != 0;
                if asks(2, 0x20) {
                    soc.memory.clean(Lines::All);
                    soc.memory.sync();
                }
                if asks(2, 0x10) {
                    soc.memory.discard(Lines::All);
                }
                if asks(1, 0x10) {
                    soc.memory.discard_instructions(Lines::All);
                }
            }
            MHINT => csrs.mhint = value & 0x611C,
            MCYCLE => csrs.cycle_offset = value.wrapping_sub(self.instructions + 1),
            MINSTRET => csrs.instret_offset = value.wrapping_sub(self.instructions + 1),
            SATP | MEDELEG | MIDELEG | MCOUNTINHIBIT if value != 0 => {
                misuse!(Unmodelled, "CSR {number:#x} is modelled only at zero")
            }
            _ => {}
        }
        Ok(())
    }
}
