//! What a platform supplies for the words to work on.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::fmt;

use async_trait::async_trait;
use holdall_kernel::forth3::{Error, ThrowCode};

/// A part is missing, or a transfer to it failed.
pub const DEVICE_FAILED: ThrowCode = ThrowCode(-4040);

/// A [`DEVICE_FAILED`] for this reason.
pub fn failed(reason: impl fmt::Display) -> Error {
    Error::new(DEVICE_FAILED, reason.to_string())
}

/// A Beepy's parts. The words have checked every argument, and Ctrl-C may drop any future.
#[async_trait(?Send)]
pub trait Board {
    /// Black puts the LED out.
    async fn set_led(&self, colour: Colour) -> Result<(), Error>;

    /// Switches the LED on the processor's own board.
    async fn set_blue_led(&self, is_lit: bool) -> Result<(), Error>;

    /// Lights the keys.
    async fn set_backlight(&self, level: u8) -> Result<(), Error>;

    /// The latest reading.
    async fn battery(&self) -> Result<Battery, Error>;

    /// Takes the user's word that the battery is safe to read, where that is in doubt.
    async fn trust_gauge(&self) {}

    /// Whether the side button is pressed.
    fn is_button_down(&self) -> Result<bool, Error>;

    /// What the processor calls the pin.
    fn pin_name(&self, pin: Pin) -> String;

    /// Makes the pin an input or an output.
    fn set_up(&self, pin: Pin, purpose: Use) -> Result<(), Error>;

    /// The pin's level, if it has been set up.
    fn is_high(&self, pin: Pin) -> Result<Option<bool>, Error>;

    /// One transaction on the I2C bus.
    async fn transfer(&self, device: Address, transfer: Transfer<'_>) -> Result<(), BusError>;
}

/// Red, green and blue.
pub type Colour = [u8; 3];

/// A battery reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Battery {
    /// The cell's voltage.
    pub millivolts: u16,
}

impl Battery {
    /// The charge left, taking 3.2 V as empty and 4.2 V as full.
    pub fn percent(self) -> u8 {
        ((self.millivolts.clamp(3200, 4200) - 3200) / 10) as u8
    }
}

/// A pin of the 40-pin header that the Beepy does not use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin(usize);

impl Pin {
    /// Their numbers on the header.
    pub const NUMBERS: [u8; 16] = [
        12, 13, 15, 18, 21, 22, 27, 28, 29, 31, 32, 33, 35, 36, 38, 40,
    ];

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..Self::NUMBERS.len()).map(Self)
    }

    /// Its place in [`Pin::NUMBERS`].
    pub fn index(self) -> usize {
        self.0
    }

    /// Its number on the header.
    pub fn number(self) -> u8 {
        Self::NUMBERS[self.0]
    }
}

/// What a pin has been set up as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// It is read.
    Input(Pull),
    /// It is driven.
    Output {
        /// Its level.
        is_high: bool,
    },
}

/// An input's resistor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pull {
    /// It floats.
    None,
    /// To the supply.
    Up,
    /// To ground.
    Down,
}

/// A 7-bit I2C address that is neither reserved nor the keyboard's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address(u8);

impl Address {
    pub(crate) const KEYBOARD: u8 = 0x1f;

    /// The I2C specification reserves the rest.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0x08..=0x77).filter(|&it| it != Self::KEYBOARD).map(Self)
    }

    /// As the bus has it, before the direction bit.
    pub fn get(self) -> u8 {
        self.0
    }
}

/// What happens between a START and a STOP.
#[derive(Debug)]
pub enum Transfer<'a> {
    /// With no bytes, this only asks whether the device is there.
    Write(&'a [u8]),
    /// Fills the buffer.
    Read(&'a mut [u8]),
    /// With a repeated START between the two.
    WriteRead(&'a [u8], &'a mut [u8]),
}

impl Transfer<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Write(outgoing) => outgoing.len(),
            Self::Read(incoming) => incoming.len(),
            Self::WriteRead(outgoing, incoming) => outgoing.len() + incoming.len(),
        }
    }
}

/// Why a transfer failed.
#[derive(Debug)]
pub enum BusError {
    /// No device acknowledged its address.
    NoAnswer,
    /// Anything else.
    Other(Error),
}

impl From<BusError> for Error {
    fn from(error: BusError) -> Self {
        match error {
            BusError::NoAnswer => failed("no answer on I2C"),
            BusError::Other(error) => error,
        }
    }
}
