//! The registers of the keyboard's RP2040, which also has the LED, the backlight, the battery
//! gauge, the calendar and the power switch.
//!
//! The firmware is unforgiving. It acts on a register as soon as the number arrives, it hangs the
//! bus if asked for a register that it lacks, and after a write that was cut short it takes the
//! next byte, whenever that comes, as the value.

use embedded_hal_async::i2c::{Error, ErrorKind, I2c, NoAcknowledgeSource};
use holdall_board::Battery;

use super::Firmware;

/// The controller's I2C address.
pub const ADDRESS: u8 = 0x1f;

#[derive(Clone, Copy)]
pub(super) enum Register {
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
    WakeAfter = 0x24,
    Grace = 0x25,
    Second = 0x26,
    Minute = 0x27,
    Hour = 0x28,
    Day = 0x29,
    Month = 0x2a,
    Year = 0x2b,
    CommitTime = 0x2c,
    DriverLoaded = 0x2d,
}

/// A byte to end a write that may have been cut short. Either is harmless as a register's number.
#[derive(Clone, Copy)]
enum Filler {
    Zero = 0,
    One = 1,
}

impl Filler {
    /// The one that is harmless as this write's value too.
    fn for_write(register: Register, value: u8) -> Self {
        match (register, value) {
            // A one would order a wake-up in a minute or, as "driver loaded", cancel one.
            (Register::WakeAfter, _) | (_, 0) => Self::Zero,
            _ => Self::One,
        }
    }
}

const WRITE: u8 = 0x80;

/// Flag overflows, interrupt on keys, and report modifiers as keys instead of applying them.
const RAW_KEYS: u8 = 0x52;
/// Interrupt on trackpad motion, and stop being a USB keyboard and mouse.
const TRACKPAD_ONLY: u8 = 0x01;

const EVENT_COUNT: u8 = 0x1f;

const CAUSE_OVERFLOW: u8 = 1 << 0;
const CAUSE_TRACKPAD: u8 = 1 << 6;

/// How often a step is tried when the controller does not acknowledge its address, or a write
/// that matters has failed.
const ATTEMPTS: usize = 3;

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
    /// Set while the firmware may be waiting for the value of a write.
    unfinished: Option<Filler>,
    /// Firmware that has timers is then counting down to a cut.
    pub(super) power_key_was_held: bool,
}

impl<B: I2c> Controller<B> {
    /// A controller that has not been spoken to. It keeps its state when the D1 restarts.
    pub fn new(bus: B) -> Self {
        Self {
            bus,
            firmware: None,
            unfinished: Some(Filler::One),
            power_key_was_held: false,
        }
    }

    /// The firmware that last answered.
    pub fn firmware(&self) -> Option<Firmware> {
        self.firmware
    }

    pub(super) fn is_at_least(&self, version: Firmware) -> bool {
        self.firmware.is_some_and(|firmware| firmware >= version)
    }

    pub(super) async fn read_firmware(&mut self) -> Result<Firmware, B::Error> {
        let [version] = self.read(Register::Version).await?;
        Ok(Firmware(version))
    }

    /// Finds out which firmware this is, and sets it up.
    pub(super) async fn connect(&mut self) -> Result<Firmware, B::Error> {
        let firmware = self.read_firmware().await?;
        self.write(Register::Config, RAW_KEYS).await?;
        self.write(Register::Config2, TRACKPAD_ONLY).await?;
        self.claim_power_key(firmware).await?;
        if !firmware.is_v1() {
            // The firmware lights it to say that the host is starting.
            self.write(Register::Led, 0).await?;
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

    /// Reads in two transactions, so that the second can be tried again without losing the reply.
    pub(super) async fn read<const N: usize>(
        &mut self,
        register: Register,
    ) -> Result<[u8; N], B::Error> {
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

    pub(super) async fn write(&mut self, register: Register, value: u8) -> Result<(), B::Error> {
        self.finish_write().await?;
        // This stays set if the future is dropped.
        self.unfinished = Some(Filler::for_write(register, value));
        let sent = self.send(&[register as u8 | WRITE, value]).await;
        if sent.as_ref().err().is_none_or(is_unanswered) {
            self.unfinished = None;
        }
        sent
    }

    /// Writes in spite of noise on the bus, to a register that does not mind being written twice.
    pub(super) async fn insist(&mut self, register: Register, value: u8) -> Result<(), B::Error> {
        for _ in 1..ATTEMPTS {
            if self.write(register, value).await.is_ok() {
                return Ok(());
            }
        }
        self.write(register, value).await
    }

    async fn finish_write(&mut self) -> Result<(), B::Error> {
        if let Some(filler) = self.unfinished {
            self.send(&[filler as u8]).await?;
            self.unfinished = None;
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
