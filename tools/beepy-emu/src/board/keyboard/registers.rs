//! The keyboard controller's side of the I2C bus.

use super::{Calendar, Keyboard};
use crate::board::firmware::Firmware;
use crate::board::firmware::register::*;
use crate::stop::{Checked, misuse};
use crate::time::Time;

const WRITE: u8 = 0x80;

#[derive(Default)]
pub(super) struct Port {
    /// A write's register, until its value comes. Neither START nor STOP forgets it.
    awaiting_value: Option<u8>,
    /// A fault has put the parser out of step, so what follows is not the program's mistake.
    confused: bool,
    /// The register last asked for, and what is left of its reply.
    asked: Option<u8>,
    reply: Vec<u8>,
    /// The controller has been addressed for reading, and not yet refused a byte.
    reading: bool,
}

impl Keyboard {
    pub(crate) fn begin_transfer(&mut self, reading: bool) {
        self.port.reading = reading;
        if !reading {
            self.port.confused = self.port.awaiting_value.is_some();
        }
    }

    /// A START or a STOP.
    pub(crate) fn end_transfer(&mut self) -> Checked {
        match self.port.awaiting_value {
            _ if self.port.reading => misuse!(
                KeyboardLength,
                "a read from the keyboard ended without refusing (NACK) a last byte"
            ),
            Some(number) if !self.port.confused => misuse!(
                KeyboardLength,
                "the write to keyboard register {number:#04x} has no value, so the firmware will \
                 take the next byte that it is sent"
            ),
            _ => Ok(()),
        }
    }

    /// The transfer was cut off by a fault or a reset.
    pub(crate) fn abandon(&mut self) {
        self.port.reading = false;
        self.port.confused |= self.port.awaiting_value.is_some();
    }

    pub(crate) fn receive(&mut self, byte: u8, now: Time) -> Checked {
        self.port.asked = None;
        self.port.reply.clear();
        if let Some(number) = self.port.awaiting_value.take() {
            self.write_register(number, byte, now);
            return Ok(());
        }
        let (number, writing) = (byte & !WRITE, byte & WRITE != 0);
        let known = self.firmware.has_register(number);
        let problem = match number {
            _ if self.port.confused || byte == NONE => None,
            _ if !known => Some("this firmware has no such register"),
            RESET => Some("that resets the controller, which cuts the D1's power"),
            REWAKE | CLOCK_COMMIT if !writing => Some("merely reading it makes the firmware act"),
            _ => None,
        };
        if let Some(problem) = problem {
            misuse!(
                KeyboardRegister,
                "keyboard register {number:#04x} was used: {problem}"
            );
        }
        if writing {
            self.port.awaiting_value = Some(number);
        } else if known {
            self.port.asked = Some(number);
            self.port.reply = self.read_register(number, now);
        }
        Ok(())
    }

    /// `more` if the D1 acknowledges the byte. `None` while the controller holds the clock low.
    pub(crate) fn transmit(&mut self, more: bool) -> Checked<Option<u8>> {
        let port = &mut self.port;
        port.reading = more;
        let byte = (!port.reply.is_empty()).then(|| port.reply.remove(0));
        match port.asked {
            _ if port.confused => {}
            Some(number) if byte.is_some() && more == port.reply.is_empty() => misuse!(
                KeyboardLength,
                "keyboard register {number:#04x} was read with too {} bytes",
                if more { "many" } else { "few" }
            ),
            _ if byte.is_none() => misuse!(
                KeyboardRegister,
                "the keyboard was read without naming a register, so it holds the clock low"
            ),
            _ => {}
        }
        Ok(byte)
    }

    fn read_register(&mut self, number: u8, now: Time) -> Vec<u8> {
        match number {
            KEY_COUNT => vec![self.fifo.len() as u8],
            FIFO => self.fifo.pop_front().unwrap_or_default().to_vec(),
            TRACKPAD_X | TRACKPAD_Y => vec![std::mem::take(self.register(number))],
            BATTERY => {
                // Half the battery's voltage, against 3.3 V, in 12 bits.
                let raw = (u32::from(self.battery_millivolts) * 4095 / 6600).min(4095);
                (raw as u16).to_le_bytes().to_vec()
            }
            CLOCK_SECOND..=CLOCK_YEAR => {
                vec![self.clock.registers(now)[usize::from(number - CLOCK_SECOND)]]
            }
            RESET => {
                self.write_register(RESET, 0, now);
                Vec::new()
            }
            _ => vec![self.get(number)],
        }
    }

    fn write_register(&mut self, number: u8, value: u8, now: Time) {
        let read_only = [VERSION, TRACKPAD_X, TRACKPAD_Y, START_REASON].contains(&number);
        if read_only || !self.firmware.has_register(number) {
            return;
        }
        *self.register(number) = value;
        match number {
            RESET => self.restart(now),
            LED => self.light_led(),
            RED..=BLUE if self.firmware < Firmware::V3 => self.light_led(),
            REWAKE => self.order_wake_up(value, now),
            CLOCK_COMMIT => {
                let fields = std::array::from_fn(|i| self.get(CLOCK_SECOND + i as u8));
                self.clock.set(Calendar::from_registers(fields), now);
            }
            DRIVER_LOADED if self.firmware == Firmware::V3 => self.driver_changed(now),
            _ => {}
        }
    }

    pub(super) fn light_led(&mut self) {
        let on = self.get(LED) != 0;
        self.led = [RED, GREEN, BLUE].map(|colour| if on { self.get(colour) } else { 0 });
    }
}
