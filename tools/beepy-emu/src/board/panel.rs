//! The Sharp LS027B7DH01, as seen from its four wires.

use super::screen::{Line, Screen};
use crate::stop::{Checked, misuse};
use crate::time::{Hertz, Time};

const FASTEST_CLOCK: Hertz = Hertz(2_000_000);
const SELECT_SETUP: Time = Time::micros(3);
const SELECT_HOLD: Time = Time::micros(1);
const SELECT_GAP: Time = Time::micros(1);
const LONGEST_STILL_VCOM: Time = Time::seconds(2);

const WRITE_LINES: u8 = 0x01;
const VCOM_FLAG: u8 = 0x02;
const CLEAR: u8 = 0x04;

/// A line's number and pixels, and the two bytes whose clocks move it to the glass.
const LINE_WITH_TRAILER: usize = 1 + size_of::<Line>() + 2;

/// The level of chip select.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Select {
    #[default]
    Low,
    High,
    /// Timed by the SPI controller, whose margins are not known.
    HighByController,
}

#[derive(Default)]
pub(crate) struct Panel {
    pub(crate) screen: Screen,
    pub(crate) changed_at: Time,
    select: Select,
    selected_at: Time,
    deselected_at: Option<Time>,
    /// The last clock since chip select rose.
    last_clock: Option<Time>,
    command: Option<u8>,
    line: Vec<u8>,
    pub(crate) lines_written: u64,
    extcomin: bool,
    extcomin_moved_at: Time,
}

impl Panel {
    pub(crate) fn is_selected(&self) -> bool {
        self.select != Select::Low
    }

    pub(super) fn host_was_reset(&mut self, now: Time) {
        self.deselect(now);
        self.extcomin_moved_at = now;
    }

    fn deselect(&mut self, now: Time) {
        self.select = Select::Low;
        self.deselected_at = self.last_clock.take().map(|_| now).or(self.deselected_at);
        self.command = None;
        self.line.clear();
    }

    /// `clocks_remain` while the SPI controller has not finished its transfer.
    pub(crate) fn select(&mut self, select: Select, clocks_remain: bool, now: Time) -> Checked {
        match (self.select, select) {
            (Select::Low, Select::Low) => {}
            (Select::Low, _) => (self.select, self.selected_at) = (select, now),
            (_, Select::Low) if clocks_remain => misuse!(
                ChipSelect,
                "the panel's chip select fell before the last clock; wait for SPI1's transfer \
                 complete, not for DMA or the FIFO"
            ),
            (Select::High, Select::Low)
                if self.last_clock.is_some_and(|at| now < at + SELECT_HOLD) =>
            {
                misuse!(
                    ChipSelect,
                    "the panel's chip select fell within 1 µs of the last clock"
                )
            }
            (_, Select::Low) => self.deselect(now),
            _ => {}
        }
        Ok(())
    }

    /// The clocks of a byte begin.
    pub(crate) fn start_clock(&self, rate: Hertz, mode: u32, now: Time) -> Checked {
        if rate > FASTEST_CLOCK {
            misuse!(
                PanelClock,
                "SCK is {rate}, above the panel's {FASTEST_CLOCK}"
            );
        }
        if mode != 0 {
            misuse!(PanelClock, "SPI1 is in mode {mode}; the panel needs mode 0");
        }
        let rested = self
            .deselected_at
            .is_none_or(|at| self.selected_at >= at + SELECT_GAP);
        match self.select {
            Select::Low => misuse!(
                ChipSelect,
                "the panel was clocked with its chip select low; it is active high"
            ),
            Select::High if now < self.selected_at + SELECT_SETUP => {
                misuse!(
                    ChipSelect,
                    "the panel was clocked within 3 µs of its chip select rising"
                )
            }
            _ if !rested => {
                misuse!(
                    ChipSelect,
                    "the panel's chip select was low for less than 1 µs"
                )
            }
            _ => Ok(()),
        }
    }

    /// A whole byte has arrived, first bit lowest.
    pub(crate) fn receive(&mut self, byte: u8, now: Time) -> Checked {
        self.last_clock = Some(now);
        match self.command {
            None => match byte & !VCOM_FLAG {
                command @ (0 | WRITE_LINES | CLEAR) => self.command = Some(command),
                _ => misuse!(
                    PanelData,
                    "the panel has no command {byte:#04x}; its bytes go least significant bit first"
                ),
            },
            Some(WRITE_LINES) => self.receive_line(byte, now)?,
            Some(CLEAR) => (0..Screen::HEIGHT).for_each(|y| self.show(y, [0xFF; _], now)),
            Some(_) => {}
        }
        Ok(())
    }

    fn receive_line(&mut self, byte: u8, now: Time) -> Checked {
        self.line.push(byte);
        let number = usize::from(self.line[0]);
        if self.line.len() > 1 && !(1..=Screen::HEIGHT).contains(&number) {
            misuse!(
                PanelData,
                "the panel has no line {number}; they are numbered 1 to 240"
            );
        }
        if self.line.len() == LINE_WITH_TRAILER {
            self.show(number - 1, std::array::from_fn(|i| self.line[1 + i]), now);
            self.lines_written += 1;
            // The second trailing byte is the next line's number, if a line follows.
            self.line.drain(..LINE_WITH_TRAILER - 1);
        }
        Ok(())
    }

    fn show(&mut self, y: usize, pixels: Line, now: Time) {
        if std::mem::replace(&mut self.screen.lines[y], pixels) != pixels {
            self.changed_at = now;
        }
    }

    pub(crate) fn extcomin(&mut self, level: bool, now: Time) -> Checked {
        if now >= self.vcom_deadline() {
            misuse!(
                Vcom,
                "EXTCOMIN (PB1) has had no edge for 2 s, so a DC bias is building on the panel"
            );
        }
        if level != self.extcomin {
            (self.extcomin, self.extcomin_moved_at) = (level, now);
        }
        Ok(())
    }

    pub(crate) fn vcom_deadline(&self) -> Time {
        self.extcomin_moved_at + LONGEST_STILL_VCOM
    }
}
