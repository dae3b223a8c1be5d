//! SPI1, with the panel on its pins.

use std::collections::VecDeque;

use super::Context;
use super::gpio::Pin;
use crate::bits::{Bits, flag};
use crate::board::panel::Select;
use crate::fault::Fault;
use crate::stop::{Checked, misuse, no_register};
use crate::time::Time;

pub(super) const TX_DATA: u32 = 0x200;
pub(super) const RX_DATA: u32 = 0x300;

const FUNCTION: u32 = 4;
const CS: Pin = Pin::new('D', 10);
const SCK: Pin = Pin::new('D', 11);
const MOSI: Pin = Pin::new('D', 12);
const DEPTH: usize = 64;

const TX_WANTS_DATA: u32 = 4;
const TX_EMPTY: u32 = 5;
const RX_OVERFLOW: u32 = 8;
const COMPLETE: u32 = 12;

#[derive(Default)]
pub(super) struct Spi {
    global: u32,
    transfer: u32,
    enabled: u32,
    status: u32,
    fifo_control: u32,
    /// Total bytes, bytes to send, and bytes to send on one wire.
    counters: [u32; 3],
    to_send: VecDeque<u8>,
    /// Nothing answers, so only the number of received bytes matters.
    received: usize,
    exchanging: bool,
    /// This transfer will never get a clock.
    stalled: bool,
    /// The byte on the wire, first bit lowest, and when its last clock falls.
    sending: Option<(u8, Time)>,
}

impl Spi {
    pub(super) fn new() -> Self {
        Self {
            global: 0x80,
            transfer: 0x87,
            fifo_control: 0x0040_0001,
            ..Self::default()
        }
    }

    pub(super) fn read(&mut self, offset: u32, len: usize) -> Checked<u32> {
        Ok(match offset {
            0x04 => self.global,
            0x08 => self.transfer | flag(31, self.exchanging),
            0x10 => self.enabled,
            0x14 => self.status,
            0x18 => self.fifo_control,
            0x1C => (self.to_send.len() << 16 | self.received) as u32,
            0x30 | 0x34 | 0x38 => self.counters[(offset as usize - 0x30) / 4],
            RX_DATA => {
                self.received = self.received.saturating_sub(len);
                0
            }
            _ => return no_register("SPI1", offset),
        })
    }

    pub(super) fn write(
        &mut self,
        offset: u32,
        len: usize,
        value: u32,
        cx: &mut Context,
    ) -> Checked {
        match offset {
            0x04 => {
                self.global = value & 0x87;
                if value.bit(31) || !value.bit(0) {
                    (self.exchanging, self.sending) = (false, None);
                }
            }
            0x08 => {
                self.transfer = value.bits(30, 0);
                if value.bit(31) && !self.exchanging {
                    self.start()?;
                    self.stalled = cx.board.faults.strikes(Fault::SpiStall);
                }
            }
            0x10 => self.enabled = value,
            0x14 => self.status &= !value,
            0x18 => {
                self.fifo_control = value & 0x01FF_01FF;
                if value.bit(31) {
                    self.to_send.clear();
                }
                if value.bit(15) {
                    self.received = 0;
                }
            }
            0x30 | 0x34 | 0x38 if self.exchanging => {
                misuse!(
                    Sequence,
                    "SPI1's byte counters were written during a transfer"
                )
            }
            0x30 | 0x34 | 0x38 => self.counters[(offset as usize - 0x30) / 4] = value.bits(23, 0),
            TX_DATA => self.queue(&value.to_le_bytes()[..len])?,
            _ => return no_register("SPI1", offset),
        }
        Ok(())
    }

    fn start(&mut self) -> Checked {
        if self.global.bits(1, 0) != 3 {
            misuse!(
                Sequence,
                "SPI1 was started without being enabled as a master"
            );
        }
        let [total, to_send, on_one_wire] = self.counters;
        if total != to_send || total != on_one_wire {
            misuse!(
                Sequence,
                "SPI1's counters are {total}, {to_send} and {on_one_wire}; a write to the panel \
                 needs all three at its length"
            );
        }
        self.exchanging = true;
        Ok(())
    }

    pub(super) fn queue(&mut self, bytes: &[u8]) -> Checked {
        if self.to_send.len() + bytes.len() > DEPTH {
            misuse!(Sequence, "SPI1's transmit FIFO overflowed");
        }
        self.to_send.extend(bytes);
        Ok(())
    }

    /// Whether DMA may queue `len` more bytes now.
    pub(super) fn requests_dma(&self, len: usize) -> bool {
        self.fifo_control.bit(24) && self.to_send.len() + len <= DEPTH
    }

    fn chip_select(&self, cx: &Context) -> Select {
        let by_software = |high| if high { Select::High } else { Select::Low };
        if cx.gpio.function(CS) != FUNCTION {
            by_software(cx.gpio.drives_high(CS))
        } else if self.transfer.bit(6) {
            by_software(self.transfer.bit(7))
        } else if (self.exchanging && self.transfer.bits(5, 4) == 0) != self.transfer.bit(2) {
            Select::HighByController
        } else {
            Select::Low
        }
    }

    pub(super) fn advance(&mut self, cx: &mut Context) -> Checked {
        if let Some((byte, done)) = self.sending.take_if(|(_, done)| *done <= cx.now) {
            cx.board.panel.receive(byte, done)?;
            self.counters = self.counters.map(|count| count - 1);
            if !self.transfer.bit(8) {
                self.status |= flag(RX_OVERFLOW, self.received == DEPTH);
                self.received = DEPTH.min(self.received + 1);
            }
        }
        if self.exchanging && self.counters[0] == 0 {
            self.exchanging = false;
            self.status |= 1 << COMPLETE;
        }
        let select = self.chip_select(cx);
        cx.board.panel.select(select, self.exchanging, cx.now)?;
        let paused = self.stalled || (self.global.bit(7) && self.received == DEPTH);
        if self.exchanging
            && self.sending.is_none()
            && !paused
            && let Some(byte) = self.to_send.pop_front()
        {
            self.send(byte, cx)?;
        }
        let trigger = self.fifo_control.bits(23, 16) as usize;
        self.status |= flag(TX_WANTS_DATA, self.to_send.len() <= trigger);
        self.status |= flag(TX_EMPTY, self.to_send.is_empty());
        Ok(())
    }

    fn send(&mut self, byte: u8, cx: &mut Context) -> Checked {
        cx.gpio.require(SCK, FUNCTION, "SPI1 SCK")?;
        cx.gpio.require(MOSI, FUNCTION, "SPI1 MOSI")?;
        if cx.gpio.function(CS) != FUNCTION {
            cx.gpio
                .require(CS, super::gpio::OUTPUT, "the panel's chip select")?;
        }
        let rate = cx.ccu.spi1()?;
        cx.board
            .panel
            .start_clock(rate, self.transfer.bits(1, 0), cx.now)?;
        let on_wire = if self.transfer.bit(12) {
            byte
        } else {
            byte.reverse_bits()
        };
        self.sending = Some((on_wire, cx.now + rate.time_of(8)));
        Ok(())
    }

    pub(super) fn next_event(&self) -> Option<Time> {
        self.sending.map(|(_, done)| done)
    }

    pub(super) fn interrupt(&self) -> bool {
        self.status & self.enabled != 0
    }
}
