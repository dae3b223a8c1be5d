//! The C906 core: RV64GC in machine mode, one instruction a cycle.

mod access;
mod blocks;
mod compressed;
mod csr;
mod decode;
mod float;
mod integer;
mod pmp;
mod softfloat;
mod system;

use crate::fault::Fault;
use crate::machine::Boot;
use crate::memory;
use crate::soc::Soc;
use crate::spl;
use crate::stop::{Checked, Misuse, misuse};
use crate::time::Time;
use blocks::Blocks;
use csr::Csrs;
use decode::{Op, opcode};
use integer::Exit;

/// What registers hold at entry, so that a program that assumes zero fails.
const RUBBISH: u64 = 0xA5A5_A5A5_A5A5_A5A5;

/// Interrupt numbers, most urgent first: external, software, timer.
const INTERRUPTS: [u64; 3] = [11, 3, 7];

/// Exceptions, by their `mcause`.
#[derive(Clone, Copy, Debug)]
enum Exception {
    FetchFault = 1,
    IllegalInstruction = 2,
    Breakpoint = 3,
    MisalignedLoad = 4,
    LoadFault = 5,
    MisalignedStore = 6,
    StoreFault = 7,
    EnvironmentCall = 11,
}

/// Why an instruction did not finish.
enum Abort {
    Illegal,
    /// With the value for `mtval`.
    Trap(Exception, u64),
    Misuse(Misuse),
}

impl From<Misuse> for Abort {
    fn from(misuse: Misuse) -> Self {
        Self::Misuse(misuse)
    }
}

type Executed<T = ()> = Result<T, Abort>;

pub(crate) struct Hart {
    pub(crate) pc: u64,
    /// Long enough for any `u8`, which spares the fast loop its bounds checks.
    x: [u64; 256],
    f: [u64; 32],
    csrs: Csrs,
    reservation: Option<u64>,
    asleep: bool,
    pub(crate) instructions: u64,
    blocks: Blocks,
}

impl Hart {
    pub(crate) fn new(boot: Boot, image: &[u8]) -> Self {
        let mut x = [RUBBISH; 256];
        x[0] = 0;
        if boot.is_spl() {
            // ra, sp and gp point into SRAM. a0 is the hart, and a1 the device tree.
            x[1..=3].copy_from_slice(&[0x2_05E8, 0x4_3D90, 0x4_3E80]);
            x[10] = 0;
            x[11] = memory::BASE + spl::device_tree_offset(image.len()) as u64;
        }
        Self {
            pc: memory::BASE,
            x,
            f: [RUBBISH; 32],
            csrs: Csrs::new(boot),
            reservation: None,
            asleep: false,
            instructions: 0,
            blocks: Blocks::new(),
        }
    }

    /// Whether the core is in `wfi` with nothing to wake it now.
    pub(crate) fn is_asleep(&self, soc: &Soc) -> bool {
        self.asleep && soc.interrupts() & self.csrs.mie == 0
    }

    /// Whether the core is in `wfi` with nothing to wake it ever.
    pub(crate) fn is_halted(&self) -> bool {
        self.asleep && self.csrs.mie == 0
    }

    /// Whether a device's interrupt could wake the core.
    pub(crate) fn heeds_devices(&self) -> bool {
        self.csrs.mie & 1 << 11 != 0
    }

    pub(crate) fn scratch(&self) -> u64 {
        self.csrs.mscratch
    }

    /// Runs until `deadline`, or through the first instruction that could affect a device.
    pub(crate) fn run(&mut self, soc: &mut Soc, deadline: Time) -> Checked {
        if std::mem::take(&mut self.asleep) && soc.board.faults.strikes(Fault::CoreTrap) {
            return self.raise(Exception::IllegalInstruction, 0);
        }
        if soc.memory.take_code_changed() {
            self.blocks.clear();
        }
        if self.csrs.interrupts_enabled() {
            let ready = soc.interrupts() & self.csrs.mie;
            if let Some(number) = INTERRUPTS.into_iter().find(|n| (ready >> n) & 1 != 0) {
                self.enter_trap(1 << 63 | number, 0);
            }
        }
        let cycle = soc.cycle_time();
        let (ran, exit) = self.run_fast(&mut soc.memory, (deadline - soc.now).periods(cycle));
        self.instructions += ran;
        soc.now += cycle * ran;
        let outcome = match exit {
            Exit::BudgetSpent => return Ok(()),
            Exit::Undecoded if self.csrs.pmp.allows(self.pc, pmp::Access::Execute) => {
                return self.blocks.decode(self.pc, &mut soc.memory);
            }
            Exit::Undecoded => Err(Abort::Trap(Exception::FetchFault, self.pc)),
            Exit::Slow(op) => self.run_slow(op, soc),
        };
        soc.now += cycle;
        match outcome {
            Ok(()) => Ok(()),
            Err(Abort::Misuse(misuse)) => Err(misuse),
            Err(Abort::Trap(exception, value)) => self.raise(exception, value),
            Err(Abort::Illegal) => {
                let mut bits = u64::from(soc.memory.fetch(self.pc)?);
                if bits & 3 == 3 {
                    bits |= u64::from(soc.memory.fetch(self.pc + 2)?) << 16;
                }
                self.raise(Exception::IllegalInstruction, bits)
            }
        }
    }

    fn run_slow(&mut self, op: Op, soc: &mut Soc) -> Executed {
        use opcode::*;
        let word = op.word;
        let mut next = self.pc + u64::from(op.len);
        match word.opcode() {
            LOAD => self.load_integer(word, soc)?,
            STORE => self.store_integer(word, soc)?,
            AMO => self.atomic(word, soc)?,
            LOAD_FP | STORE_FP | MADD | MSUB | NMSUB | NMADD | OP_FP => self.float(word, soc)?,
            MISC_MEM if word.funct3() == 1 => soc.memory.fence_instructions(),
            CUSTOM_0 => self.cache_operation(word, &mut soc.memory)?,
            SYSTEM => next = self.system(word, soc)?.unwrap_or(next),
            _ => return Err(Abort::Illegal),
        }
        self.x[0] = 0;
        self.pc = next;
        self.instructions += 1;
        Ok(())
    }

    fn raise(&mut self, exception: Exception, value: u64) -> Checked {
        if !self.csrs.has_trap_handler() {
            misuse!(
                NoTrapHandler,
                "the core trapped before mtvec was set: {exception:?}, mtval {value:#x}"
            );
        }
        self.enter_trap(exception as u64, value);
        Ok(())
    }

    fn enter_trap(&mut self, cause: u64, value: u64) {
        self.reservation = None;
        self.pc = self.csrs.enter_trap(self.pc, cause, value);
    }
}
