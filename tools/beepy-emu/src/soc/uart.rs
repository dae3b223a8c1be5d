//! UART0, a DesignWare 16550, with a terminal at 115200 8N1 on its pins.

use std::collections::VecDeque;

use super::Context;
use super::gpio::Pin;
use crate::bits::{Bits, flag};
use crate::fault::Fault;
use crate::machine::Boot;
use crate::stop::{Checked, misuse, no_register};
use crate::time::Time;

const BAUD: u64 = 115_200;
const BYTE_TIME: Time = Time::nanos(10 * 1_000_000_000 / BAUD);
const FUNCTION: u32 = 6;
const TX: Pin = Pin::new('B', 8);
const RX: Pin = Pin::new('B', 9);

/// The SPL does not wait for its output to leave. At worst that fills the FIFO.
const SPL_LAST_WORDS: &[u8; 64] =
    b"(The SPL has jumped, and left this line in the UART's FIFO...)\r\n";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    None = 1,
    TransmitterEmpty = 2,
    Data = 4,
    BusyDetect = 7,
    ReceiveTimeout = 0xC,
}

#[derive(Default)]
pub(super) struct Uart {
    divisor: [u8; 2],
    line_control: u32,
    enabled: u32,
    fifo_control: u32,
    halt: u32,
    scratch: u32,
    to_send: VecDeque<u8>,
    /// The byte in the shift register, and when it has left.
    sending: Option<(u8, Time)>,
    received: VecDeque<u8>,
    /// When the terminal's next byte has arrived.
    arrival: Option<Time>,
    timeout_at: Option<Time>,
    timed_out: bool,
    overran: bool,
    emptied: bool,
    busy_detected: bool,
}

impl Uart {
    pub(super) fn as_loader_leaves_it(boot: Boot) -> Self {
        let unsent: &[u8] = if boot.is_spl() { SPL_LAST_WORDS } else { &[] };
        Self {
            to_send: unsent.iter().copied().collect(),
            divisor: [13, 0],
            line_control: 3,
            fifo_control: 1,
            ..Self::default()
        }
    }

    fn depth(&self) -> usize {
        if self.fifo_control.bit(0) { 64 } else { 1 }
    }

    fn is_sending(&self) -> bool {
        self.sending.is_some() || !self.to_send.is_empty()
    }

    fn is_busy(&self) -> bool {
        self.is_sending() || !self.received.is_empty()
    }

    fn cause(&self) -> Cause {
        let trigger = [1, 16, 32, 62][self.fifo_control.bits(7, 6) as usize].min(self.depth());
        if self.enabled.bit(0) && self.received.len() >= trigger {
            Cause::Data
        } else if self.enabled.bit(0) && self.timed_out {
            Cause::ReceiveTimeout
        } else if self.enabled.bit(1) && self.emptied {
            Cause::TransmitterEmpty
        } else if self.busy_detected {
            Cause::BusyDetect
        } else {
            Cause::None
        }
    }

    pub(super) fn interrupt(&self) -> bool {
        self.cause() != Cause::None
    }

    fn restart_timeout(&mut self, now: Time) {
        self.timed_out = false;
        self.timeout_at = (!self.received.is_empty()).then(|| now + BYTE_TIME * 4);
    }

    pub(super) fn read(&mut self, offset: u32, now: Time) -> Checked<u32> {
        Ok(match offset {
            0x00 | 0x04 if self.line_control.bit(7) => self.divisor[offset as usize / 4].into(),
            0x00 => {
                let byte = self.received.pop_front().unwrap_or(0);
                self.restart_timeout(now);
                byte.into()
            }
            0x04 => self.enabled,
            0x08 => {
                let cause = self.cause();
                self.emptied &= cause != Cause::TransmitterEmpty;
                cause as u32 | (0xC0 * (self.fifo_control & 1))
            }
            0x0C => self.line_control,
            0x10 | 0x18 => 0,
            0x14 => {
                flag(0, !self.received.is_empty())
                    | flag(1, std::mem::take(&mut self.overran))
                    | flag(5, self.to_send.is_empty())
                    | flag(6, !self.is_sending())
            }
            0x1C => self.scratch,
            0x7C => {
                self.busy_detected = false;
                flag(0, self.is_busy())
                    | flag(1, self.to_send.len() < self.depth())
                    | flag(2, self.to_send.is_empty())
                    | flag(3, !self.received.is_empty())
                    | flag(4, self.received.len() == self.depth())
            }
            0x80 => self.to_send.len() as u32,
            0x84 => self.received.len() as u32,
            0xA4 => self.halt,
            _ => return no_register("UART0", offset),
        })
    }

    pub(super) fn write(&mut self, offset: u32, value: u32, now: Time) -> Checked {
        match offset {
            0x00 | 0x04 if self.line_control.bit(7) => {
                self.divisor[offset as usize / 4] = value as u8;
            }
            0x00 if self.to_send.len() >= self.depth() => {
                misuse!(
                    Sequence,
                    "a byte was written to UART0's full transmit FIFO, and is lost"
                )
            }
            0x00 => {
                self.to_send.push_back(value as u8);
                self.emptied = false;
            }
            0x04 if value > 0xF => misuse!(Unmodelled, "UART0's IER {value:#x} is not modelled"),
            0x04 => {
                self.emptied |= (value & !self.enabled).bit(1) && self.to_send.is_empty();
                self.enabled = value;
            }
            0x08 => {
                let switched = (value ^ self.fifo_control).bit(0);
                if switched || value.bit(1) {
                    self.received.clear();
                    self.restart_timeout(now);
                }
                if switched || value.bit(2) {
                    self.to_send.clear();
                }
                self.fifo_control = value;
            }
            0x0C if self.is_busy() && !self.halt.bit(1) => self.busy_detected = true,
            0x0C => self.line_control = value & 0xFF,
            0x10 if value <= 3 => {}
            0x1C => self.scratch = value & 0xFF,
            0xA4 => self.halt = value & 3,
            _ => return no_register("UART0", offset),
        }
        Ok(())
    }

    /// Checks that the terminal and the UART can understand each other.
    fn require_framing(&self, cx: &Context) -> Checked {
        let divisor = u32::from(u16::from_le_bytes(self.divisor));
        let baud = cx
            .ccu
            .apb1()?
            .0
            .checked_div((16 * divisor).into())
            .unwrap_or(0);
        if baud.abs_diff(BAUD) > BAUD * 3 / 100 || self.line_control.bits(6, 0) != 3 {
            misuse!(
                Clock,
                "UART0 runs at {baud} baud with LCR {:#04x}; the terminal needs 115200 8N1",
                self.line_control
            );
        }
        Ok(())
    }

    pub(super) fn advance(&mut self, cx: &mut Context) -> Checked {
        let now = cx.now;
        if let Some((byte, _)) = self.sending.take_if(|(_, done)| *done <= now) {
            cx.board.serial.output.push(byte);
            cx.board.last_activity = now;
        }
        if self.sending.is_none()
            && !self.halt.bit(0)
            && let Some(byte) = self.to_send.pop_front()
        {
            cx.gpio.require(TX, FUNCTION, "UART0 TX")?;
            self.require_framing(cx)?;
            self.sending = Some((byte, now + BYTE_TIME));
            self.emptied = self.to_send.is_empty();
        }
        if self.timeout_at.take_if(|at| *at <= now).is_some() {
            self.timed_out = true;
        }
        if self.arrival.take_if(|at| *at <= now).is_some() {
            self.receive(cx)?;
        }
        if self.arrival.is_none() && !cx.board.serial.input.is_empty() {
            self.arrival = Some(now + BYTE_TIME);
        }
        Ok(())
    }

    fn receive(&mut self, cx: &mut Context) -> Checked {
        if self.line_control == 0 || self.line_control.bit(7) {
            // The program is in the middle of setting the UART up.
            return Ok(());
        }
        if self.received.len() == self.depth() {
            cx.board.serial.overruns += 1;
            if cx.board.faults.strikes(Fault::UartOverrun) {
                cx.board.serial.input.pop_front();
                self.overran = true;
            }
        } else {
            cx.gpio.require(RX, FUNCTION, "UART0 RX")?;
            self.require_framing(cx)?;
            self.received.extend(cx.board.serial.input.pop_front());
            self.restart_timeout(cx.now);
            cx.board.last_activity = cx.now;
        }
        Ok(())
    }

    pub(super) fn next_event(&self) -> Option<Time> {
        let sent = self.sending.map(|(_, done)| done);
        [sent, self.arrival, self.timeout_at]
            .into_iter()
            .flatten()
            .min()
    }
}
