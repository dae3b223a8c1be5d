//! The registers of the keyboard's RP2040, which also has the LED, the backlight, the battery
//! gauge and the power switch.
//!
//! The firmware is unforgiving. It acts on a register as soon as the number arrives, it hangs the
//! bus if asked for a register that it lacks, and after a write that was cut short it takes the
//! next byte, whenever that comes, as the value.

use core::fmt;

use embedded_hal_async::i2c::{Error, ErrorKind, I2c, NoAcknowledgeSource};
use holdall_board::Battery;

/// The controller's I2C address.
pub const ADDRESS: u8 = 0x1f;

#[derive(Clone, Copy)]
enum Register {
    Version = 0x01,
    Config = 0x02,
    Causes = 0x03,
    KeyStatus = 0x04,
    Backlight = 0x05,
    Events = 0x09,
    Config2 = 0x14,
    TrackpadX = 0x15,
    TrackpadY = 0x16,
    Battery = 0x17,
    Led = 0x20,
    Red = 0x21,
    Green = 0x22,
    Blue = 0x23,
    DriverLoaded = 0x2d,
}

const WRITE: u8 = 0x80;

/// Flag overflows, interrupt on keys, and report modifiers as keys instead of applying them.
const RAW_KEYS: u8 = 0x52;
/// Interrupt on trackpad motion, and stop being a USB keyboard and mouse.
const TRACKPAD_ONLY: u8 = 0x01;

const EVENT_COUNT: u8 = 0x1f;

const CAUSE_OVERFLOW: u8 = 1 << 0;
const CAUSE_TRACKPAD: u8 = 1 << 6;

/// How often a step is tried when the controller does not acknowledge its address.
const ATTEMPTS: usize = 3;

/// A firmware version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Firmware(u8);

impl Firmware {
    /// Whether this is of the first family, which has other key codes and fewer registers.
    pub fn is_v1(self) -> bool {
        self.0 < 0x20
    }
}

impl fmt::Display for Firmware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 >> 4, self.0 & 0xf)
    }
}

/// What has happened besides keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct News {
    pub(super) overflowed: bool,
    /// Rightwards and downwards.
    pub(super) motion: (i8, i8),
}

/// The keyboard controller.
pub struct Controller<B> {
    bus: B,
    firmware: Option<Firmware>,
    /// Whether the firmware may be waiting for the value of a write.
    mid_write: bool,
}

impl<B: I2c> Controller<B> {
    /// A controller that has not been spoken to. It keeps its state when the D1 restarts.
    pub fn new(bus: B) -> Self {
        Self {
            bus,
            firmware: None,
            mid_write: true,
        }
    }

    /// The firmware that last answered.
    pub fn firmware(&self) -> Option<Firmware> {
        self.firmware
    }

    /// Finds out which firmware this is, and sets it up.
    pub(super) async fn connect(&mut self) -> Result<Firmware, B::Error> {
        let [version] = self.read(Register::Version).await?;
        let firmware = Firmware(version);
        self.write(Register::Config, RAW_KEYS).await?;
        self.write(Register::Config2, TRACKPAD_ONLY).await?;
        if !firmware.is_v1() {
            // Until this is set, holding End Call cuts the power without warning.
            self.write(Register::DriverLoaded, 1).await?;
        }
        // What was typed before now may be in another format.
        for _ in 0..self.events_waiting().await? {
            self.read::<2>(Register::Events).await?;
        }
        self.write(Register::Causes, 0).await?;
        self.firmware = Some(firmware);
        Ok(firmware)
    }

    pub(super) async fn events_waiting(&mut self) -> Result<u8, B::Error> {
        let [status] = self.read(Register::KeyStatus).await?;
        Ok(status & EVENT_COUNT)
    }

    /// Takes the oldest event out of the queue, for [`popped_event`](Self::popped_event).
    pub(super) async fn pop_event(&mut self) -> Result<(), B::Error> {
        self.select(Register::Events).await
    }

    /// If this fails, the event is gone.
    pub(super) async fn popped_event(&mut self) -> Result<[u8; 2], B::Error> {
        self.reply().await
    }

    pub(super) async fn news(&mut self) -> Result<News, B::Error> {
        let [causes] = self.read(Register::Causes).await?;
        let mut news = News {
            overflowed: causes & CAUSE_OVERFLOW != 0,
            motion: (0, 0),
        };
        if causes != 0 {
            self.write(Register::Causes, 0).await?;
        }
        if causes & CAUSE_TRACKPAD != 0 {
            let x = self.read(Register::TrackpadX).await?;
            let y = self.read(Register::TrackpadY).await?;
            news.motion = (i8::from_le_bytes(x), i8::from_le_bytes(y));
        }
        Ok(news)
    }

    /// Sets the LED's colour. Black switches it off.
    pub async fn set_led(&mut self, [red, green, blue]: [u8; 3]) -> Result<(), B::Error> {
        self.write(Register::Red, red).await?;
        self.write(Register::Green, green).await?;
        self.write(Register::Blue, blue).await?;
        // Late firmware applies the colour only now.
        self.write(Register::Led, u8::from(red | green | blue != 0))
            .await
    }

    /// Sets the brightness of the keys.
    pub async fn set_backlight(&mut self, level: u8) -> Result<(), B::Error> {
        self.write(Register::Backlight, level).await
    }

    /// Reads the battery, or gives `None` for a reading that cannot be right. Early builds of
    /// firmware 1.1 have no gauge and hang the bus, and nothing tells them from later ones.
    pub async fn battery(&mut self) -> Result<Option<Battery>, B::Error> {
        const FULL_SCALE: u32 = 4095;
        /// A 3.3 V reference behind a divider of two.
        const FULL_SCALE_MILLIVOLTS: u32 = 6600;
        let raw = u32::from(u16::from_le_bytes(self.read(Register::Battery).await?));
        let millivolts = (raw * FULL_SCALE_MILLIVOLTS / FULL_SCALE) as u16;
        Ok((raw <= FULL_SCALE).then_some(Battery { millivolts }))
    }

    /// Asks for the power to be cut, about a minute from now, if the firmware can.
    pub async fn request_power_off(&mut self) -> Result<(), B::Error> {
        /// The flag that is meant to allow it. Any other does too, in the firmware seen so far.
        const AUTO_OFF: u8 = 1 << 3;
        if self.firmware.is_none_or(Firmware::is_v1) {
            return Ok(());
        }
        self.write(Register::Config2, AUTO_OFF).await?;
        self.write(Register::DriverLoaded, 0).await
    }

    /// Reads in two transactions, so that the second can be tried again without losing the reply.
    async fn read<const N: usize>(&mut self, register: Register) -> Result<[u8; N], B::Error> {
        self.select(register).await?;
        self.reply().await
    }

    async fn select(&mut self, register: Register) -> Result<(), B::Error> {
        self.finish_write().await?;
        self.send(&[register as u8]).await
    }

    async fn reply<const N: usize>(&mut self) -> Result<[u8; N], B::Error> {
        let mut reply = [0; N];
        persist(async || self.bus.read(ADDRESS, &mut reply).await).await?;
        Ok(reply)
    }

    async fn write(&mut self, register: Register, value: u8) -> Result<(), B::Error> {
        self.finish_write().await?;
        // This stays set if the future is dropped.
        self.mid_write = true;
        let sent = self.send(&[register as u8 | WRITE, value]).await;
        self.mid_write = sent.as_ref().is_err_and(|error| !is_unanswered(error));
        sent
    }

    /// Sends a byte that is harmless both as a register number and as any register's value.
    async fn finish_write(&mut self) -> Result<(), B::Error> {
        if self.mid_write {
            self.send(&[Register::Version as u8]).await?;
            self.mid_write = false;
        }
        Ok(())
    }

    async fn send(&mut self, bytes: &[u8]) -> Result<(), B::Error> {
        persist(async || self.bus.write(ADDRESS, bytes).await).await
    }
}

fn is_unanswered(error: &impl Error) -> bool {
    error.kind() == ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address)
}

/// Repeats a transaction that the controller never saw.
async fn persist<E: Error>(mut attempt: impl AsyncFnMut() -> Result<(), E>) -> Result<(), E> {
    for _ in 1..ATTEMPTS {
        match attempt().await {
            Err(error) if is_unanswered(&error) => {}
            outcome => return outcome,
        }
    }
    attempt().await
}
