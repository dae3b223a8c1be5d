//! SMHC0, the SD host controller.

use std::collections::VecDeque;

use super::Context;
use super::gpio::Pin;
use super::smhc_dma::SmhcDma;
use crate::bits::{Bits, flag};
use crate::board::card::{BLOCK, Direction, Response};
use crate::fault::Fault;
use crate::machine::Boot;
use crate::stop::{Checked, misuse, no_register};
use crate::time::{Hertz, Time};

const FUNCTION: u32 = 2;
const CLOCK_PIN: Pin = Pin::new('F', 2);
const COMMAND_PIN: Pin = Pin::new('F', 3);
const DATA_PINS: [Pin; 4] = [
    Pin::new('F', 1),
    Pin::new('F', 0),
    Pin::new('F', 5),
    Pin::new('F', 4),
];
const DEPTH: usize = 1024;

const CONTROL: u32 = 0x00;
const CLOCK_CONTROL: u32 = 0x04;
const TIMEOUTS: u32 = 0x08;
const BUS_WIDTH: u32 = 0x0C;
const BLOCK_SIZE: u32 = 0x10;
const BYTE_COUNT: u32 = 0x14;
const COMMAND: u32 = 0x18;
const ARGUMENT: u32 = 0x1C;
const INTERRUPT_MASK: u32 = 0x30;
const THRESHOLDS: u32 = 0x40;
const DEBUG: u32 = 0x50;
const TIMING: u32 = 0x5C;
const CARD_THRESHOLD: u32 = 0x100;
const DRIVE_DELAY: u32 = 0x140;
const SAMPLE_DELAY: u32 = 0x144;
const FIFO: u32 = 0x200;

const NEW_TIMING: u32 = 1 << 31;
const SAMPLE_PHASE: u32 = 3 << 4;
const DRIVE_PHASES: u32 = 3 << 16;

/// What the vendor's loader sets before it uses DMA: a name, a register, a mask and a value.
const SET_UP_FOR_DMA: [(&str, u32, u32, u32); 4] = [
    ("debug register", DEBUG, !0, 0xDEB),
    ("card threshold", CARD_THRESHOLD, 0x0FFF_0005, 0x0200_0005),
    ("drive phases", DRIVE_DELAY, DRIVE_PHASES, 0),
    ("sample phase", TIMING, SAMPLE_PHASE, 0),
];

/// The bits of the raw status.
#[derive(Clone, Copy)]
enum Event {
    ResponseError = 1,
    CommandDone = 2,
    DataDone = 3,
    WantsData = 4,
    HasData = 5,
    ResponseCrc = 6,
    DataCrc = 7,
    ResponseTimeout = 8,
    DataTimeout = 9,
    AutoStopDone = 14,
}

/// What the controller is doing on the card's bus.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Command,
    /// Until the FIFO has a block, or room for one.
    Waiting,
    Block,
    NoData,
    AutoStop,
}

pub(super) struct Smhc {
    /// The registers that only hold what was written.
    words: [u32; 0x52],
    raw_status: u32,
    response: u128,
    /// `CLOCK_CONTROL` as of the last update command.
    applied_clock: u32,
    fifo: VecDeque<u8>,
    phase: Option<(Phase, Time)>,
    /// The bytes that have yet to cross the card's bus.
    left: usize,
    dma: SmhcDma,
}

impl Smhc {
    pub(super) fn new() -> Self {
        let mut smhc = Self {
            words: [0; 0x52],
            raw_status: 0,
            response: 0,
            applied_clock: 0,
            fifo: VecDeque::new(),
            phase: None,
            left: 0,
            dma: SmhcDma::default(),
        };
        smhc.set(CONTROL, 0x100);
        smhc.set(TIMEOUTS, 0xFFFF_FF40);
        smhc.set(BLOCK_SIZE, 0x200);
        smhc.set(BYTE_COUNT, 0x200);
        smhc.set(THRESHOLDS, 0x000F_0000);
        // No source gives these after a reset, so a driver may not count on them.
        smhc.set(TIMING, SAMPLE_PHASE);
        smhc.set(DRIVE_DELAY, DRIVE_PHASES);
        smhc
    }

    /// The SPL has read from the card through the FIFO, on four lines.
    pub(super) fn as_loader_leaves_it(boot: Boot) -> Self {
        let mut smhc = Self::new();
        if boot.is_spl() {
            smhc.applied_clock = 1 << 16;
            smhc.set(CLOCK_CONTROL, smhc.applied_clock);
            smhc.set(CONTROL, 1 << 31);
            smhc.set(BUS_WIDTH, 1);
            smhc.set(TIMING, smhc.get(TIMING) | NEW_TIMING);
            smhc.set(SAMPLE_DELAY, 0x80);
        }
        smhc
    }

    fn get(&self, offset: u32) -> u32 {
        self.words[offset as usize / 4]
    }

    fn set(&mut self, offset: u32, value: u32) {
        self.words[offset as usize / 4] = value;
    }

    fn raise(&mut self, event: Event) {
        self.raw_status |= 1 << event as u32;
    }

    fn direction(&self) -> Direction {
        if self.get(COMMAND).bit(10) {
            Direction::Write
        } else {
            Direction::Read
        }
    }

    fn data_lines(&self) -> usize {
        if self.get(BUS_WIDTH) == 0 { 1 } else { 4 }
    }

    fn is_moving_data(&self) -> bool {
        self.phase.is_some() && self.get(COMMAND).bit(9)
    }

    pub(super) fn read(&mut self, offset: u32, cx: &Context) -> Checked<u32> {
        Ok(match offset {
            CONTROL..=ARGUMENT | INTERRUPT_MASK | THRESHOLDS | DEBUG | CARD_THRESHOLD => {
                self.get(offset)
            }
            TIMING | DRIVE_DELAY | SAMPLE_DELAY => self.get(offset),
            0x20..=0x2C => (self.response >> (8 * (offset - 0x20))) as u32,
            0x34 => self.raw_status & self.get(INTERRUPT_MASK),
            0x38 => self.raw_status,
            0x3C => {
                let card = cx.board.card.as_ref();
                flag(2, self.fifo.is_empty())
                    | flag(3, self.fifo.len() == DEPTH)
                    | flag(9, card.is_some_and(|card| card.is_busy(cx.now)))
                    | flag(10, self.is_moving_data())
                    | (self.fifo.len() as u32 / 4) << 17
            }
            0x80 => self.dma.control(cx.now),
            0x84 => self.dma.first_descriptor,
            0x88 => self.dma.status,
            0x8C => self.dma.enabled,
            FIFO => {
                self.require_fifo(self.fifo.len() >= 4, "read while empty")?;
                let bytes = self.fifo.drain(..4).rev();
                bytes.fold(0, |word, byte| word << 8 | u32::from(byte))
            }
            _ => return no_register("SMHC0", offset),
        })
    }

    fn require_fifo(&self, possible: bool, otherwise: &str) -> Checked {
        if !self.get(CONTROL).bit(31) {
            misuse!(
                Sequence,
                "the core used SMHC0's FIFO without owning it (CTRL bit 31)"
            );
        }
        if !possible {
            misuse!(Sequence, "SMHC0's FIFO was {otherwise}");
        }
        Ok(())
    }

    pub(super) fn write(&mut self, offset: u32, value: u32, cx: &Context) -> Checked {
        match offset {
            CONTROL => {
                self.set(CONTROL, value & !7);
                if value.bit(0) {
                    self.phase = None;
                }
                if value.bit(1) {
                    self.fifo.clear();
                }
                if value.bit(2) {
                    self.dma.abort();
                }
            }
            COMMAND if value.bit(31) && value.bit(21) => {
                self.applied_clock = self.get(CLOCK_CONTROL)
            }
            COMMAND if value.bit(31) => self.start_command(value.bits(30, 0), cx)?,
            CLOCK_CONTROL..=ARGUMENT | INTERRUPT_MASK | THRESHOLDS | DEBUG | CARD_THRESHOLD => {
                self.set(offset, value);
            }
            SAMPLE_DELAY => self.set(offset, value),
            TIMING => self.retime(offset, value, NEW_TIMING, cx)?,
            DRIVE_DELAY => self.retime(offset, value, DRIVE_PHASES, cx)?,
            0x38 => self.raw_status &= !value,
            0x80 => self.dma.set_control(value, cx.now)?,
            0x84 => self.dma.first_descriptor = value,
            0x88 => self.dma.status &= !value,
            0x8C => self.dma.enabled = value,
            FIFO => {
                self.require_fifo(self.fifo.len() < DEPTH, "written while full")?;
                self.fifo.extend(value.to_le_bytes());
            }
            _ => return no_register("SMHC0", offset),
        }
        Ok(())
    }

    /// Writes a register whose `clocking` bits switch the module clock's path.
    fn retime(&mut self, offset: u32, value: u32, clocking: u32, cx: &Context) -> Checked {
        if (self.get(offset) ^ value) & clocking != 0 && cx.ccu.clocks_smhc0() {
            misuse!(
                Clock,
                "SMHC0's timing ({offset:#x}) was changed while its module clock ran"
            );
        }
        self.set(offset, value);
        Ok(())
    }

    fn require_set_up_for_dma(&self) -> Checked {
        for (name, offset, mask, wanted) in SET_UP_FOR_DMA {
            let value = self.get(offset) & mask;
            if value != wanted {
                misuse!(
                    Sequence,
                    "SMHC0 was asked for DMA with {value:#x} in its {name} ({offset:#x}), where \
                     the vendor's loader puts {wanted:#x}"
                );
            }
        }
        Ok(())
    }

    fn card_clock(&self, cx: &Context) -> Checked<Hertz> {
        if !self.applied_clock.bit(16) {
            misuse!(
                Clock,
                "SMHC0's card clock is off, or no update command has applied it"
            );
        }
        if self.get(TIMING) & NEW_TIMING == 0 {
            misuse!(
                Unmodelled,
                "SMHC0's old timing mode is not modelled (0x5c, bit 31)"
            );
        }
        let divider = (2 * self.applied_clock.bits(7, 0)).max(1);
        Ok(cx.ccu.smhc0()?.divided(2 * divider))
    }

    fn enter(&mut self, phase: Phase, clocks: u64, cx: &Context) -> Checked {
        self.phase = Some((phase, cx.now + self.card_clock(cx)?.time_of(clocks)));
        Ok(())
    }

    fn start_command(&mut self, command: u32, cx: &Context) -> Checked {
        if self.phase.is_some() && !command.bit(14) {
            misuse!(
                Sequence,
                "SMHC0 was given a command before the last one had finished"
            );
        }
        cx.gpio.require(CLOCK_PIN, FUNCTION, "SMHC0 CLK")?;
        cx.gpio.require(COMMAND_PIN, FUNCTION, "SMHC0 CMD")?;
        self.set(COMMAND, command);
        if command.bit(9) {
            self.prepare_data(cx)?;
        }
        let clocks = 56 + flag(6, command.bit(6)) + flag(7, command.bit(7) || command.bit(15));
        self.enter(Phase::Command, clocks.into(), cx)
    }

    fn prepare_data(&mut self, cx: &Context) -> Checked {
        for &pin in &DATA_PINS[..self.data_lines()] {
            cx.gpio.require(pin, FUNCTION, "SMHC0's data bus")?;
            if !cx.gpio.is_pulled_up(pin) {
                misuse!(
                    PinFunction,
                    "{pin} carries card data, and needs its internal pull-up"
                );
            }
        }
        let (size, count) = (self.get(BLOCK_SIZE), self.get(BYTE_COUNT) as usize);
        if size as usize != BLOCK || count == 0 || !count.is_multiple_of(BLOCK) {
            misuse!(
                Unmodelled,
                "SMHC0 was asked for {count} bytes in blocks of {size}; only whole blocks of \
                 512 are modelled"
            );
        }
        self.left = count;
        match (self.get(CONTROL).bit(31), self.get(CONTROL).bit(5)) {
            (true, _) => Ok(()),
            (false, true) => {
                self.require_set_up_for_dma()?;
                self.dma.start(self.direction(), count)
            }
            (false, false) => misuse!(
                Sequence,
                "SMHC0 was asked for data, but neither the core nor DMA has its FIFO"
            ),
        }
    }

    pub(super) fn advance(&mut self, cx: &mut Context) -> Checked {
        match self.phase.take_if(|(_, end)| *end <= cx.now) {
            Some((Phase::Command, _)) => self.finish_command(cx)?,
            Some((Phase::Block, _)) => self.finish_block(cx)?,
            Some((Phase::NoData, _)) => self.raise(Event::DataTimeout),
            Some((Phase::AutoStop, _)) => {
                self.ask_card(12, 0, cx)?;
                self.raise(Event::AutoStopDone);
            }
            Some((Phase::Waiting, _)) | None => {}
        }
        self.dma.pump(&mut self.fifo, DEPTH, cx.memory)?;
        let (words, thresholds) = (self.fifo.len() as u32 / 4, self.get(THRESHOLDS));
        if self.is_moving_data() && self.get(CONTROL).bit(31) {
            match self.direction() {
                Direction::Read if words > thresholds.bits(23, 16) => self.raise(Event::HasData),
                Direction::Write if words <= thresholds.bits(7, 0) => self.raise(Event::WantsData),
                _ => {}
            }
        }
        let fifo_is_ready = match self.direction() {
            Direction::Read => self.fifo.len() + BLOCK <= DEPTH,
            Direction::Write => self.fifo.len() >= BLOCK,
        };
        if fifo_is_ready && matches!(self.phase, Some((Phase::Waiting, _))) {
            self.enter(
                Phase::Block,
                (8 * BLOCK / self.data_lines() + 1000) as u64,
                cx,
            )?;
        }
        Ok(())
    }

    fn ask_card(&self, index: u32, argument: u32, cx: &mut Context) -> Checked<Option<Response>> {
        let clock = self.card_clock(cx)?;
        match &mut cx.board.card {
            Some(card) => card.command(index, argument, clock, cx.now),
            None => Ok(None),
        }
    }

    fn finish_command(&mut self, cx: &mut Context) -> Checked {
        let command = self.get(COMMAND);
        let response = match cx.board.faults.strikes(Fault::CardTimeout) {
            true => None,
            false => self.ask_card(command.bits(5, 0), self.get(ARGUMENT), cx)?,
        };
        self.raise(Event::CommandDone);
        let long = command.bit(7);
        match response {
            _ if !command.bit(6) => {}
            None => self.raise(Event::ResponseTimeout),
            Some(Response::WithoutCrc(_)) if command.bit(8) => self.raise(Event::ResponseCrc),
            Some(Response::Long(bits)) if long => self.response = bits,
            Some(Response::Short(bits) | Response::WithoutCrc(bits)) if !long => {
                self.response = bits.into();
                self.phase = command.bit(9).then_some((Phase::Waiting, Time::NEVER));
            }
            Some(_) => self.raise(Event::ResponseError),
        }
        Ok(())
    }

    fn finish_block(&mut self, cx: &mut Context) -> Checked {
        let board = &mut *cx.board;
        let Some(card) = &mut board.card else {
            return Ok(());
        };
        board.last_activity = cx.now;
        let damaged = board.faults.strikes(Fault::CardCrc);
        let moved = match self.direction() {
            Direction::Read => {
                let block = card.read(self.data_lines())?;
                let block = block.filter(|_| !board.faults.strikes(Fault::CardDataTimeout));
                let noise = u8::from(damaged);
                self.fifo
                    .extend(block.iter().flatten().map(|byte| byte ^ noise));
                self.fifo.truncate(DEPTH);
                block.is_some()
            }
            Direction::Write => {
                let block: Vec<u8> = self.fifo.drain(..BLOCK.min(self.fifo.len())).collect();
                let intact = block.as_array().filter(|_| !damaged);
                let slow = board.faults.strikes(Fault::CardBusy);
                card.write(intact, self.data_lines(), slow, cx.now)?
            }
        };
        if !moved {
            return self.enter(Phase::NoData, self.get(TIMEOUTS).bits(31, 8).into(), cx);
        }
        self.left -= BLOCK;
        if damaged {
            self.raise(Event::DataCrc);
            self.raise(Event::DataDone);
        } else if self.left > 0 {
            self.phase = Some((Phase::Waiting, Time::NEVER));
        } else {
            self.raise(Event::DataDone);
            if self.get(COMMAND).bit(12) {
                self.enter(Phase::AutoStop, 120, cx)?;
            }
        }
        Ok(())
    }

    pub(super) fn next_event(&self) -> Option<Time> {
        self.phase.map(|(_, end)| end)
    }

    pub(super) fn interrupt(&self) -> bool {
        let unmasked =
            self.raw_status & self.get(INTERRUPT_MASK) | self.dma.status & self.dma.enabled;
        self.get(CONTROL).bit(4) && unmasked != 0
    }
}
