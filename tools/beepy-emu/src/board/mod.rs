//! What is wired to the D1, and outlives its resets.

pub(crate) mod card;
pub(crate) mod eeprom;
mod firmware;
pub(crate) mod keyboard;
pub(crate) mod matrix;
pub(crate) mod panel;
pub(crate) mod screen;
pub(crate) mod typist;

use std::collections::VecDeque;

pub use firmware::Firmware;
pub use keyboard::Calendar;

use crate::fault::Faults;
use crate::time::Time;

/// The terminal's end of the serial line.
#[derive(Default)]
pub(crate) struct Serial {
    pub(crate) input: VecDeque<u8>,
    pub(crate) output: Vec<u8>,
    /// The byte times for which input waited on a full FIFO, where a real UART would drop it.
    pub(crate) overruns: u64,
}

pub(crate) struct Board {
    pub(crate) serial: Serial,
    pub(crate) panel: panel::Panel,
    pub(crate) keyboard: keyboard::Keyboard,
    pub(crate) has_keyboard: bool,
    pub(crate) eeprom: Option<eeprom::Eeprom>,
    /// The clock pulses that the I2C data line will stay low for.
    pub(crate) sda_stuck_for: u8,
    pub(crate) card: Option<card::Card>,
    pub(crate) faults: Faults,
    /// When the machine last did something that a script should wait for.
    pub(crate) last_activity: Time,
}

impl Board {
    pub(crate) fn host_was_reset(&mut self, now: Time) {
        self.keyboard.abandon();
        self.panel.host_was_reset(now);
        self.last_activity = now;
    }
}
