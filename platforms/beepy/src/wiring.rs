//! The plain pins of an MQ-Pro in a Beepy. Those of the buses are in their drivers.

use crate::soc::gpio::{Bank, Pin};

/// The panel's EXTCOMIN.
pub(crate) const VCOM: Pin = Pin(Bank::B, 1);
pub(crate) const KEYBOARD_INTERRUPT: Pin = Pin(Bank::B, 7);
/// Shorts to ground.
pub(crate) const SIDE_BUTTON: Pin = Pin(Bank::D, 21);
/// On the MQ-Pro itself.
pub(crate) const BLUE_LED: Pin = Pin(Bank::D, 18);

/// The pins that the Beepy does not use, each with its number on the 40-pin header.
const FREE_PINS: [Pin; holdall_board::Pin::NUMBERS.len()] = [
    Pin(Bank::B, 5),  // 12
    Pin(Bank::D, 22), // 13
    Pin(Bank::B, 0),  // 15
    Pin(Bank::D, 14), // 18
    Pin(Bank::D, 13), // 21
    Pin(Bank::C, 1),  // 22
    Pin(Bank::E, 17), // 27
    Pin(Bank::E, 16), // 28
    Pin(Bank::B, 10), // 29
    Pin(Bank::B, 11), // 31
    Pin(Bank::C, 0),  // 32
    Pin(Bank::B, 12), // 33
    Pin(Bank::B, 6),  // 35
    Pin(Bank::B, 2),  // 36
    Pin(Bank::B, 3),  // 38
    Pin(Bank::B, 4),  // 40
];

pub(crate) fn free_pin(pin: holdall_board::Pin) -> Pin {
    FREE_PINS[pin.index()]
}
