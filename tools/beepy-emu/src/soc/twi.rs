//! TWI0, an I2C byte engine that stops after each step, with the keyboard and perhaps an EEPROM
//! on its bus.

use super::Context;
use super::gpio::Pin;
use crate::bits::{Bits, flag};
use crate::board::{eeprom, keyboard};
use crate::fault::Fault;
use crate::stop::{Checked, misuse, no_register};
use crate::time::{Hertz, Time};

const FUNCTION: u32 = 3;
const SCL: Pin = Pin::new('G', 12);
const SDA: Pin = Pin::new('G', 13);
const FASTEST: Hertz = Hertz(400_000);

const INTERRUPT_ENABLE: u32 = 7;
const BUS_ENABLE: u32 = 6;
const START: u32 = 5;
const STOP: u32 = 4;
const FLAG: u32 = 3;
const ACKNOWLEDGE: u32 = 2;

/// The clock pulses after which a stuck data line lets go.
const PULSES_TO_FREE_SDA: u8 = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Status {
    BusError = 0x00,
    Started = 0x08,
    Restarted = 0x10,
    WriteAddressTaken = 0x18,
    WriteAddressRefused = 0x20,
    ByteTaken = 0x28,
    ByteRefused = 0x30,
    ArbitrationLost = 0x38,
    ReadAddressTaken = 0x40,
    ReadAddressRefused = 0x48,
    ByteAcknowledged = 0x50,
    LastByteReceived = 0x58,
    #[default]
    Idle = 0xF8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Start,
    Address,
    Send,
    Receive,
    Stop,
}

#[derive(Default)]
pub(super) struct Twi {
    data: u8,
    control: u32,
    clock: u32,
    line_control: u32,
    /// The device that was last addressed.
    device: u8,
    /// How the last step ended.
    status: Status,
    /// The step on the wire, and when it ends.
    step: Option<(Step, Time)>,
}

impl Twi {
    pub(super) fn reset(&mut self, cx: &mut Context) {
        *self = Self::default();
        cx.board.keyboard.abandon();
    }

    fn scl_level(&self) -> bool {
        !self.line_control.bit(2) || self.line_control.bit(3)
    }

    pub(super) fn read(&self, offset: u32, cx: &Context) -> Checked<u32> {
        Ok(match offset {
            0x00 | 0x04 | 0x18 | 0x1C => 0,
            0x08 => self.data.into(),
            0x0C => self.control,
            0x10 if self.control.bit(FLAG) => self.status as u32,
            0x10 => Status::Idle as u32,
            0x14 => self.clock,
            0x20 => {
                let released = !self.line_control.bit(0) || self.line_control.bit(1);
                let sda = released && cx.board.sda_stuck_for == 0;
                self.line_control | flag(4, sda) | flag(5, self.scl_level())
            }
            _ => return no_register("TWI0", offset),
        })
    }

    pub(super) fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Checked {
        match offset {
            0x00 | 0x04 | 0x1C if value == 0 => {}
            0x08 if self.step.is_some() => {
                misuse!(
                    Sequence,
                    "TWI0's DATA was written while a step was on the wire"
                )
            }
            0x08 => self.data = value as u8,
            0x0C => self.write_control(value, cx)?,
            0x14 => self.clock = value & 0xFF,
            0x18 if value.bit(0) => self.reset(cx),
            0x18 => {}
            0x20 => {
                let was_low = !self.scl_level();
                self.line_control = value & 0xF;
                if was_low && self.scl_level() {
                    cx.board.sda_stuck_for = cx.board.sda_stuck_for.saturating_sub(1);
                }
            }
            _ => return no_register("TWI0", offset),
        }
        Ok(())
    }

    fn write_control(&mut self, value: u32, cx: &mut Context) -> Checked {
        if value.bit(START) && matches!(self.step, Some((Step::Stop, _))) {
            misuse!(
                Sequence,
                "TWI0 was asked for a START before its STOP had finished"
            );
        }
        // Only the engine clears START and STOP, and only a written 1 clears the flag.
        let kept = 1 << START | 1 << STOP | flag(FLAG, !value.bit(FLAG));
        self.control = self.control & kept | value & 0xF4;
        self.begin_step(cx)
    }

    fn begin_step(&mut self, cx: &mut Context) -> Checked {
        use Status::*;
        if self.control.bit(FLAG) || self.step.is_some() {
            return Ok(());
        }
        let step = match self.status {
            _ if self.control.bit(STOP) => Step::Stop,
            _ if self.control.bit(START) => Step::Start,
            Started | Restarted => Step::Address,
            WriteAddressTaken | ByteTaken => Step::Send,
            ReadAddressTaken | ByteAcknowledged => Step::Receive,
            Idle | BusError | ArbitrationLost => return Ok(()),
            status => misuse!(
                Sequence,
                "TWI0 was told to go on from status {:#04x} without a STOP or a START",
                status as u32
            ),
        };
        if !self.control.bit(BUS_ENABLE) {
            misuse!(Sequence, "TWI0 was started without BUS_EN");
        }
        cx.gpio.require(SCL, FUNCTION, "TWI0 SCL")?;
        cx.gpio.require(SDA, FUNCTION, "TWI0 SDA")?;
        let divisor = (10 * (self.clock.bits(6, 3) + 1)) << self.clock.bits(2, 0);
        let rate = cx.ccu.apb1()?.divided(divisor);
        if rate > FASTEST {
            misuse!(
                Clock,
                "TWI0's clock is {rate}, above the keyboard's {FASTEST}"
            );
        }
        let board = &mut *cx.board;
        if step == Step::Start
            && board.sda_stuck_for == 0
            && board.faults.strikes(Fault::I2cStuckSda)
        {
            board.sda_stuck_for = PULSES_TO_FREE_SDA;
        }
        let overridden = self.line_control & 0b101 != 0;
        let end = match step {
            _ if board.sda_stuck_for > 0 || overridden => Time::NEVER,
            Step::Start | Step::Stop => cx.now + rate.time_of(1),
            Step::Address if board.faults.strikes(Fault::I2cStall) => Time::NEVER,
            Step::Address => cx.now + rate.time_of(9),
            Step::Send | Step::Receive => cx.now.max(board.keyboard.busy_until) + rate.time_of(9),
        };
        self.step = Some((step, end));
        Ok(())
    }

    pub(super) fn advance(&mut self, cx: &mut Context) -> Checked {
        let Some((step, _)) = self.step.take_if(|(_, end)| *end <= cx.now) else {
            return Ok(());
        };
        let board = &mut *cx.board;
        if step == Step::Address {
            self.device = self.data >> 1;
        }
        let eeprom = board.eeprom.as_mut();
        let eeprom = eeprom.filter(|_| self.device == eeprom::ADDRESS);
        self.status = match step {
            Step::Stop => {
                if let Some(eeprom) = eeprom {
                    eeprom.stop(cx.now);
                }
                board.keyboard.end_transfer()?;
                self.control &= !(1 << STOP);
                self.status = Status::Idle;
                return self.begin_step(cx);
            }
            Step::Start => {
                board.keyboard.end_transfer()?;
                self.control &= !(1 << START);
                match self.status {
                    Status::Idle | Status::BusError | Status::ArbitrationLost => Status::Started,
                    _ => Status::Restarted,
                }
            }
            Step::Address if board.faults.strikes(Fault::I2cArbitration) => Status::ArbitrationLost,
            Step::Address if board.faults.strikes(Fault::I2cBusError) => Status::BusError,
            Step::Address => {
                let reading = self.data & 1 != 0;
                let by_keyboard = self.device == keyboard::ADDRESS
                    && board.has_keyboard
                    && !board.faults.strikes(Fault::I2cNack);
                if by_keyboard {
                    board.keyboard.begin_transfer(reading);
                }
                let taken = by_keyboard || eeprom.is_some_and(|it| it.begin_transfer(cx.now));
                match (reading, taken) {
                    (false, true) => Status::WriteAddressTaken,
                    (false, false) => Status::WriteAddressRefused,
                    (true, true) => Status::ReadAddressTaken,
                    (true, false) => Status::ReadAddressRefused,
                }
            }
            Step::Send if board.faults.strikes(Fault::I2cDataNack) => {
                board.keyboard.abandon();
                Status::ByteRefused
            }
            Step::Send => {
                match eeprom {
                    Some(eeprom) => eeprom.receive(self.data),
                    None => board.keyboard.receive(self.data, cx.now)?,
                }
                Status::ByteTaken
            }
            Step::Receive => {
                let more = self.control.bit(ACKNOWLEDGE);
                let byte = match eeprom {
                    Some(eeprom) => Some(eeprom.transmit()),
                    None => board.keyboard.transmit(more)?,
                };
                let Some(byte) = byte else {
                    self.step = Some((step, Time::NEVER));
                    return Ok(());
                };
                self.data = byte;
                if more {
                    Status::ByteAcknowledged
                } else {
                    Status::LastByteReceived
                }
            }
        };
        self.control |= 1 << FLAG;
        Ok(())
    }

    pub(super) fn next_event(&self) -> Option<Time> {
        self.step.map(|(_, end)| end)
    }

    pub(super) fn interrupt(&self) -> bool {
        self.control.bit(FLAG) && self.control.bit(INTERRUPT_ENABLE)
    }
}
