//! Where the versions of the keyboard's firmware differ: key codes, events and registers.

use super::matrix::Key;
use crate::time::Time;

pub(super) mod register {
    /// What the parser holds between commands. Naming it does nothing.
    pub(crate) const NONE: u8 = 0x00;
    pub(crate) const VERSION: u8 = 0x01;
    pub(crate) const CONFIG: u8 = 0x02;
    pub(crate) const INTERRUPTS: u8 = 0x03;
    pub(crate) const KEY_COUNT: u8 = 0x04;
    pub(crate) const BACKLIGHT: u8 = 0x05;
    pub(crate) const SCAN_PERIOD: u8 = 0x07;
    pub(crate) const RESET: u8 = 0x08;
    pub(crate) const FIFO: u8 = 0x09;
    pub(crate) const HOLD_TIME: u8 = 0x11;
    pub(crate) const PULSE_LENGTH: u8 = 0x13;
    pub(crate) const CONFIG_2: u8 = 0x14;
    pub(crate) const TRACKPAD_X: u8 = 0x15;
    pub(crate) const TRACKPAD_Y: u8 = 0x16;
    pub(crate) const BATTERY: u8 = 0x17;
    pub(crate) const LED: u8 = 0x20;
    pub(crate) const RED: u8 = 0x21;
    pub(crate) const GREEN: u8 = 0x22;
    pub(crate) const BLUE: u8 = 0x23;
    pub(crate) const REWAKE: u8 = 0x24;
    pub(crate) const GRACE: u8 = 0x25;
    pub(crate) const CLOCK_SECOND: u8 = 0x26;
    pub(crate) const CLOCK_YEAR: u8 = 0x2B;
    pub(crate) const CLOCK_COMMIT: u8 = 0x2C;
    pub(crate) const DRIVER_LOADED: u8 = 0x2D;
    pub(crate) const START_REASON: u8 = 0x2E;
    pub(crate) const COUNT: usize = 0x80;
}

/// The firmware on the keyboard controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Firmware {
    /// Version 1.1, on early units: ASCII codes, with the state first.
    V1,
    /// Version 2.0: USB HID codes, with the code first, and a calendar.
    #[value(name = "v2.0")]
    V2_0,
    /// Version 2.1: End Call restarts a host that has no driver loaded.
    #[value(name = "v2.1")]
    V2_1,
    /// Version 3.0: a held End Call cuts the power, and a timer can restore it.
    #[value(name = "v3.0")]
    V3_0,
    /// Version 3.8: it also cuts the power when the driver is unloaded, and then sleeps.
    V3,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum KeyState {
    #[default]
    Idle = 0,
    Pressed = 1,
    Held = 2,
    Released = 3,
    LongHeld = 4,
}

impl Firmware {
    pub(super) fn registers_at_power_on(self) -> [u8; register::COUNT] {
        use register::*;
        let mut registers = [0; COUNT];
        // A column for each version, oldest first.
        for (register, values) in [
            (VERSION, [0x11, 0x20, 0x21, 0x30, 0x38]),
            (CONFIG, [0x92; 5]),
            (BACKLIGHT, [255, 255, 255, 255, 0x16]),
            (SCAN_PERIOD, [10; 5]),
            (HOLD_TIME, [30, 100, 100, 100, 100]),
            (PULSE_LENGTH, [1; 5]),
            (CONFIG_2, [0x07, 0x07, 0x07, 0x07, 0]),
            (GRACE, [0, 0, 0, 30, 30]),
        ] {
            registers[usize::from(register)] = values[self as usize];
        }
        registers
    }

    pub(super) fn has_register(self, number: u8) -> bool {
        use register::*;
        match number {
            VERSION..=BACKLIGHT | SCAN_PERIOD..=FIFO | HOLD_TIME | PULSE_LENGTH..=BATTERY => true,
            LED..=BLUE => true,
            CLOCK_SECOND..=CLOCK_COMMIT => self >= Self::V2_0,
            DRIVER_LOADED => self >= Self::V2_1,
            // Before 2.2 the first two were meant for something else, which was never finished.
            REWAKE | GRACE | START_REASON => self >= Self::V3_0,
            _ => false,
        }
    }

    /// The key's code with no modifier applied.
    pub(super) fn code(self, key: Key) -> u8 {
        let (v1, v3) = match key {
            Key::Letter(letter) => (letter, letter - b'A' + 0x04),
            Key::Space => (0x20, 0x2C),
            Key::Enter => (0x0A, 0x28),
            Key::Backspace => (0x08, 0x2A),
            Key::Microphone => (0x7E, 0x27),
            Key::Dollar => (0x24, 0x7F),
            Key::Alt => (0x1A, 0xE2),
            Key::Sym => (0x1D, 0xE6),
            Key::LeftShift => (0x1B, 0xE1),
            Key::RightShift => (0x1C, 0xE5),
            Key::Call => (0x06, 0x74),
            Key::Berry => (0x11, 0x76),
            Key::Back => (0x07, 0x29),
            Key::Trackpad => (0x05, 0x65),
            Key::EndCall => (0x12, 0x78),
            Key::Side => (0, 0),
        };
        if self == Self::V1 { v1 } else { v3 }
    }

    pub(super) fn power_request(self) -> u8 {
        if self == Self::V1 { 0xEE } else { 0x66 }
    }

    pub(super) fn long_hold(self) -> Time {
        Time::seconds(if self <= Self::V2_0 { 3 } else { 5 })
    }

    /// Whether `key` entering `state` makes an event.
    pub(super) fn reports(self, key: Key, state: KeyState) -> bool {
        let holdable = key.is_modifier() || matches!(key, Key::Call | Key::Berry | Key::EndCall);
        match self {
            Self::V1 => state != KeyState::Idle,
            Self::V2_0 | Self::V2_1 | Self::V3_0 => match state {
                KeyState::Pressed | KeyState::Released => key != Key::EndCall,
                KeyState::Held => matches!(key, Key::LeftShift | Key::Alt | Key::Sym),
                KeyState::Idle | KeyState::LongHeld => false,
            },
            Self::V3 => holdable || matches!(state, KeyState::Pressed | KeyState::Released),
        }
    }

    pub(super) fn event(self, code: u8, state: KeyState) -> [u8; 2] {
        match self {
            Self::V1 => [state as u8, code],
            _ => [code, (state as u8) << 4],
        }
    }
}
