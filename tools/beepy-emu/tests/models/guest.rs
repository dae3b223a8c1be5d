//! Guest programs that poke registers, and what became of them.

use std::time::Duration;

use beepy_emu::{Check, Config, Machine, Stop};

use crate::assembler::*;

pub(crate) const GPIO: u32 = 0x0200_0000;
pub(crate) const CCU: u32 = 0x0200_1000;
pub(crate) const WATCHDOG: u32 = 0x0205_00A0;
pub(crate) const UART: u32 = 0x0250_0000;
pub(crate) const PLIC: u32 = 0x1000_0000;
pub(crate) const CLINT: u32 = 0x1400_0000;
/// Spare DRAM.
pub(crate) const BUFFER: u32 = 0x4100_0000;

pub(crate) const MIE: u32 = 0x304;
pub(crate) const TIME: u32 = 0xC01;
pub(crate) const CLEAN: u32 = 0x029;
pub(crate) const DISCARD: u32 = 0x02A;
pub(crate) const SYNC: u32 = 0x0190_000B;

const LOG: u32 = 0x4200_0000;
const LOG_END: Register = Register(9);

pub(crate) fn guest() -> Program {
    let mut program = Program::default();
    program.li(LOG_END, LOG);
    program
}

impl Program {
    pub(crate) fn write(&mut self, address: u32, value: u32) -> &mut Self {
        self.li(A, address).li(B, value).s_type(0x23, 2, A, B, 0)
    }

    pub(crate) fn write_byte(&mut self, address: u32, value: u8) -> &mut Self {
        self.li(A, address)
            .li(B, value.into())
            .s_type(0x23, 0, A, B, 0)
    }

    fn load(&mut self, address: u32) -> &mut Self {
        self.li(A, address).i_type(0x03, 2, B, A, 0)
    }

    /// Adds a register to [`Run::log`].
    pub(crate) fn log(&mut self, value: Register) -> &mut Self {
        self.s_type(0x23, 2, LOG_END, value, 4)
            .addi(LOG_END, LOG_END, 4);
        self.li(A, LOG).s_type(0x23, 2, A, LOG_END, 0)
    }

    pub(crate) fn read(&mut self, address: u32) -> &mut Self {
        self.load(address).log(B)
    }

    pub(crate) fn log_csr(&mut self, csr: u32) -> &mut Self {
        self.csrr(B, csr).log(B)
    }

    /// Polls until the bits of `mask` equal `value`.
    pub(crate) fn wait(&mut self, address: u32, mask: u32, value: u32) -> &mut Self {
        let again = self.here();
        self.load(address)
            .li(C, mask)
            .i_type(0x33, 7, B, B, C.0)
            .li(C, value)
            .branch(1, B, C, again)
    }

    /// Sleeps on the CLINT's timer, for up to 80 s from entry.
    pub(crate) fn sleep(&mut self, micros: u32) -> &mut Self {
        self.csrr(B, TIME)
            .li(C, 24 * micros)
            .i_type(0x33, 0, C, B, C.0);
        self.li(A, CLINT + 0x4000)
            .s_type(0x23, 2, A, C, 0)
            .s_type(0x23, 2, A, ZERO, 4);
        self.set_csr(MIE, 1 << 7).emit(WFI).set_csr(MIE, 0)
    }

    /// Sleeps until `source` interrupts, and logs the claim.
    pub(crate) fn await_interrupt(&mut self, source: u32) -> &mut Self {
        self.write(PLIC + 4 * source, 1)
            .write(PLIC + 0x2000 + 4 * (source / 32), 1 << (source % 32));
        self.set_csr(MIE, 1 << 11)
            .emit(WFI)
            .set_csr(MIE, 0)
            .read(PLIC + 0x20_0004)
    }

    pub(crate) fn enable_data_cache(&mut self) -> &mut Self {
        self.set_csr(0x7C1, 0x11FF)
    }

    /// One of T-Head's operations on the line that holds `address`.
    pub(crate) fn cache(&mut self, operation: u32, address: u32) -> &mut Self {
        self.li(A, address).i_type(0x0B, 0, ZERO, A, operation)
    }

    pub(crate) fn machine(&mut self, configure: impl FnOnce(&mut Config)) -> Machine {
        let mut config = Config::default();
        configure(&mut config);
        Machine::new(self.emit(WFI).bytes(), config).unwrap()
    }

    pub(crate) fn run(&mut self) -> Run {
        Run::of(self.machine(|_| ()))
    }

    /// Runs it, and checks as [`Run::fails`] does.
    #[track_caller]
    pub(crate) fn fails(&mut self, expected: Check, words: &str) {
        self.run().fails(expected, words);
    }
}

pub(crate) struct Run {
    pub(crate) machine: Machine,
    pub(crate) stop: Option<Stop>,
}

impl Run {
    pub(crate) fn of(mut machine: Machine) -> Self {
        let stop = machine.run(Duration::from_secs(60)).err();
        Self { machine, stop }
    }

    /// The program ran to its end.
    #[track_caller]
    pub(crate) fn finished(self) -> Self {
        assert!(
            matches!(self.stop, Some(Stop::Halted { .. })),
            "{:?}",
            self.stop
        );
        self
    }

    /// The program was stopped by `expected`, with a message that has `words` in it.
    #[track_caller]
    pub(crate) fn fails(self, expected: Check, words: &str) {
        match self.stop {
            Some(Stop::Misuse { check, message, .. })
                if check == expected && message.contains(words) => {}
            other => panic!("expected {expected:?} with {words:?}, but got {other:?}"),
        }
    }

    fn word(&self, address: u32) -> u32 {
        let bytes = self.machine.memory(address.into(), 4).unwrap();
        u32::from_le_bytes(bytes.try_into().unwrap())
    }

    /// What a finished program read.
    #[track_caller]
    pub(crate) fn log(self) -> Vec<u32> {
        let run = self.finished();
        (LOG + 4..=run.word(LOG))
            .step_by(4)
            .map(|address| run.word(address))
            .collect()
    }
}
