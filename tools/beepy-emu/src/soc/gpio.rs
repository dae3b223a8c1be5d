//! Ports B to G: pin functions, levels and external interrupts.

use std::fmt;

use crate::bits::{Bits, flag};
use crate::machine::Boot;
use crate::stop::{Checked, misuse, no_register};

const INPUT: u32 = 0;
pub(super) const OUTPUT: u32 = 1;
const INTERRUPT: u32 = 0xE;
const DISABLED: u32 = 0xF;

pub(super) const PORTS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pin {
    /// Counted from port B.
    port: usize,
    number: u32,
}

impl Pin {
    pub(super) const fn new(port: char, number: u32) -> Self {
        let port = port as usize - 'B' as usize;
        Self { port, number }
    }

    fn nibble(self, words: &[u32; 4]) -> u32 {
        (words[self.number as usize / 8] >> (4 * (self.number % 8))) & 0xF
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "P{}{}", char::from(b'B' + self.port as u8), self.number)
    }
}

pub(super) const KEYBOARD_INTERRUPT: Pin = Pin::new('B', 7);
pub(super) const CARD_DETECT: Pin = Pin::new('F', 6);
pub(super) const SIDE_BUTTON: Pin = Pin::new('D', 21);
pub(super) const BATTERY_GOOD: Pin = Pin::new('D', 15);

/// Pins that something else on the board drives.
const BOARD_OUTPUTS: [(Pin, &str); 4] = [
    (KEYBOARD_INTERRUPT, "the keyboard's interrupt line"),
    (CARD_DETECT, "the card-detect switch"),
    (BATTERY_GOOD, "the low-battery output"),
    (
        Pin::new('D', 17),
        "the keyboard controller's shutdown signal",
    ),
];

#[derive(Clone, Copy, Default)]
struct Port {
    function: [u32; 4],
    latch: u32,
    strength: [u32; 4],
    pull: [u32; 2],
    trigger: [u32; 4],
    enabled: u32,
    pending: u32,
    debounce: u32,
    /// The pins that the board drives, and their levels.
    driven: u32,
    outside: u32,
    /// The levels when last sampled.
    levels: u32,
}

pub(super) struct Gpio {
    ports: [Port; PORTS],
}

impl Gpio {
    /// As a loader leaves it: only the UART's pins are in use, and after the SPL the card's.
    pub(super) fn new(boot: Boot) -> Self {
        let port = Port {
            function: [0x1111_1111 * DISABLED; 4],
            ..Port::default()
        };
        let mut ports = [port; PORTS];
        ports[0].function[1] = 0xFFFF_FF66;
        if boot.is_spl() {
            let card = &mut ports[CARD_DETECT.port];
            (card.function[0], card.pull[0]) = (0xF022_2222, 0x1555);
        }
        Self { ports }
    }

    /// The register at `offset`, its port, and its offset within the port's two banks.
    fn register(&mut self, offset: u32) -> Checked<(&mut u32, usize, u32)> {
        let (index, within) = match offset {
            0x030..0x150 => (offset / 0x30 - 1, offset % 0x30),
            0x220..0x2E0 => ((offset - 0x220) / 0x20, 0x200 + offset % 0x20),
            _ => return no_register("GPIO", offset),
        };
        let port = &mut self.ports[index as usize];
        let word = |first: u32| (within - first) as usize / 4;
        let register = match within {
            0x00..0x10 => &mut port.function[word(0)],
            0x10 => &mut port.latch,
            0x14..0x24 => &mut port.strength[word(0x14)],
            0x24..0x2C => &mut port.pull[word(0x24)],
            0x200..0x210 => &mut port.trigger[word(0x200)],
            0x210 => &mut port.enabled,
            0x214 => &mut port.pending,
            0x218 => &mut port.debounce,
            _ => return no_register("GPIO", offset),
        };
        Ok((register, index as usize, within))
    }

    pub(super) fn read(&mut self, offset: u32) -> Checked<u32> {
        let (&mut value, port, within) = self.register(offset)?;
        Ok(if within == 0x10 {
            self.ports[port].levels
        } else {
            value
        })
    }

    pub(super) fn write(&mut self, offset: u32, value: u32) -> Checked {
        let (register, port, within) = self.register(offset)?;
        *register = if within == 0x214 {
            *register & !value
        } else {
            value
        };
        for (pin, name) in BOARD_OUTPUTS {
            if self.function(pin) == OUTPUT {
                misuse!(PinFunction, "{pin} was made an output, and fights {name}");
            }
        }
        self.sample(port);
        Ok(())
    }

    pub(super) fn function(&self, pin: Pin) -> u32 {
        pin.nibble(&self.ports[pin.port].function)
    }

    pub(super) fn require(&self, pin: Pin, function: u32, signal: &str) -> Checked {
        let actual = self.function(pin);
        if actual != function {
            misuse!(
                PinFunction,
                "{signal} needs {pin} on function {function}, but it is on function {actual}"
            );
        }
        Ok(())
    }

    pub(super) fn is_pulled_up(&self, pin: Pin) -> bool {
        let word = self.ports[pin.port].pull[pin.number as usize / 16];
        (word >> (2 * (pin.number % 16))) & 3 == 1
    }

    pub(super) fn drives_high(&self, pin: Pin) -> bool {
        self.function(pin) == OUTPUT && self.ports[pin.port].latch.bit(pin.number)
    }

    /// The board drives `pin`.
    pub(super) fn drive(&mut self, pin: Pin, level: bool) {
        let port = &mut self.ports[pin.port];
        if !port.driven.bit(pin.number) || port.outside.bit(pin.number) != level {
            port.driven |= 1 << pin.number;
            port.outside = port.outside & !(1 << pin.number) | flag(pin.number, level);
            self.sample(pin.port);
        }
    }

    /// A switch on the board shorts `pin` to ground, or leaves it to its pull.
    pub(super) fn switch(&mut self, pin: Pin, closed: bool) {
        let port = &mut self.ports[pin.port];
        if port.driven.bit(pin.number) != closed {
            port.driven ^= 1 << pin.number;
            self.sample(pin.port);
        }
    }

    fn sample(&mut self, index: usize) {
        let port = self.ports[index];
        let (mut levels, mut raised) = (0, 0);
        for number in 0..32 {
            let pin = Pin {
                port: index,
                number,
            };
            let function = self.function(pin);
            let level = match function {
                OUTPUT => port.latch.bit(number),
                INPUT | INTERRUPT if port.driven.bit(number) => port.outside.bit(number),
                INPUT | INTERRUPT => self.is_pulled_up(pin),
                _ => false,
            };
            let moved = level != port.levels.bit(number);
            let triggers = [moved && level, moved && !level, level, !level, moved];
            let triggered = triggers.get(pin.nibble(&port.trigger) as usize) == Some(&true);
            levels |= flag(number, level);
            raised |= flag(number, function == INTERRUPT && triggered);
        }
        self.ports[index].levels = levels;
        self.ports[index].pending |= raised;
    }

    pub(super) fn interrupt(&self, port: usize) -> bool {
        self.ports[port].pending & self.ports[port].enabled != 0
    }
}
