//! The SD card protocol, over any host controller.

use alloc::boxed::Box;
use core::pin::Pin;
use core::time::Duration;

use holdall_kernel::Kernel;
use holdall_kernel::fs::{BLOCK_SIZE, BlockDevice, DeviceError, Medium};

use crate::Log;

/// How often a transfer is tried, with the card started afresh in between.
const ATTEMPTS: usize = 3;
/// A slow card may miss a command that follows its reset sooner.
const RESET_PAUSE: Duration = Duration::from_millis(2);
const POWER_UP_LIMIT: Duration = Duration::from_secs(1);
const POWER_UP_POLL: Duration = Duration::from_millis(5);

/// Why the card could not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The slot is empty.
    #[error("none in the slot")]
    NoCard,
    /// The card that was connected has been out of the slot.
    #[error("removed while in use")]
    Swapped,
    /// The card did not answer in time.
    #[error("timed out")]
    Timeout,
    /// A checksum was wrong.
    #[error("checksum error")]
    Corrupted,
    /// The card reported an error. This is its status register.
    #[error("error status {0:#010x}")]
    Rejected(u32),
    /// The card speaks a protocol that this driver does not.
    #[error("not SD, SDHC or SDXC")]
    Unsupported,
    /// The host controller hangs.
    #[error("the controller does not respond")]
    Controller,
}

/// The kind of reply that a command gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// None at all.
    None,
    /// 32 bits.
    Short,
    /// 32 bits, after which the card signals busy for a while.
    ShortThenBusy,
    /// 32 bits with no checksum.
    Unchecked,
    /// 128 bits.
    Long,
}

/// A command to the card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    /// Its number in the SD specification.
    pub index: u8,
    /// Its argument.
    pub argument: u32,
    /// What comes back.
    pub reply: Reply,
}

impl Command {
    const GO_IDLE: Self = Self::new(0, Reply::None);
    const SEND_IDENTITY: Self = Self::new(2, Reply::Long);
    const SEND_ADDRESS: Self = Self::new(3, Reply::Short);
    const SELECT: Self = Self::new(7, Reply::ShortThenBusy);
    const CHECK_VOLTAGE: Self = Self::new(8, Reply::Short);
    const SEND_GEOMETRY: Self = Self::new(9, Reply::Long);
    const SEND_STATUS: Self = Self::new(13, Reply::Short);
    const SET_BLOCK_SIZE: Self = Self::new(16, Reply::Short);
    const READ_ONE: Self = Self::new(17, Reply::Short);
    const READ_MANY: Self = Self::new(18, Reply::Short);
    const WRITE_ONE: Self = Self::new(24, Reply::Short);
    const WRITE_MANY: Self = Self::new(25, Reply::Short);
    /// Must come before each of the two below.
    const APPLICATION: Self = Self::new(55, Reply::Short);
    const SET_BUS_WIDTH: Self = Self::new(6, Reply::Short);
    const POWER_UP: Self = Self::new(41, Reply::Unchecked);

    const fn new(index: u8, reply: Reply) -> Self {
        Self {
            index,
            argument: 0,
            reply,
        }
    }

    const fn with(self, argument: u32) -> Self {
        Self { argument, ..self }
    }
}

/// An SD host controller. Dropping one of its futures stops the transfer.
#[expect(async_fn_in_trait, reason = "the kernel has one thread")]
pub trait Host {
    /// Whether the slot's switch is closed.
    fn has_card(&self) -> bool;

    /// A wrapping count of the times that the switch has opened.
    fn removals(&self) -> u32;

    /// Resets the controller to one data line at 400 kHz.
    async fn restart(&mut self) -> Result<(), Error>;

    /// Changes to four data lines at 25 MHz.
    fn speed_up(&mut self) -> Result<(), Error>;

    /// Sends a command without data, and returns the reply.
    async fn command(&mut self, command: Command) -> Result<u128, Error>;

    /// Sends a command and reads its data, stopping the card if that is several blocks. There are
    /// at most [`MAX_TRANSFER`](holdall_kernel::fs::MAX_TRANSFER) bytes.
    async fn read(&mut self, command: Command, data: &mut [u8]) -> Result<(), Error>;

    /// Like `read`, and returns once the card has finished programming.
    async fn write(&mut self, command: Command, data: &[u8]) -> Result<(), Error>;
}

/// What a card says about itself.
#[derive(Clone, Copy, Default, PartialEq)]
struct Identity {
    /// The CID register: maker, product and serial number.
    id: u128,
    blocks: u64,
    high_capacity: bool,
}

/// The argument by which commands name a selected card.
#[derive(Clone, Copy)]
struct Address(u32);

/// The card slot, as a disk.
pub struct Slot<H> {
    host: H,
    kernel: Kernel,
    log: Log,
    /// The card that was last connected. No other is ever written to.
    identity: Identity,
    /// The host's count at that time. Even the same card may have been written to elsewhere.
    removals: u32,
    /// Taken during a transfer, so that one that fails or is dropped makes the next start afresh.
    selected: Option<Address>,
    /// The last error that the user was told of, since anything worked.
    told: Option<Error>,
    /// What must happen before any card is started.
    not_before: Option<Pin<Box<dyn Future<Output = ()>>>>,
}

impl<H: Host + 'static> BlockDevice for Slot<H> {
    async fn connect(&mut self) -> Result<Medium, DeviceError> {
        if let Some(event) = &mut self.not_before {
            event.await;
            self.not_before = None;
        }
        (self.selected, self.removals) = (None, self.host.removals());
        let started = retry(async || start(&mut self.host, &self.kernel).await).await;
        let (identity, address) = self.report(started)?;
        if identity != self.identity {
            let mebibytes = (identity.blocks * BLOCK_SIZE as u64) >> 20;
            (self.log)(format_args!(
                "card: {mebibytes} MiB, id {:016x}",
                identity.id >> 64
            ));
        }
        (self.identity, self.selected) = (identity, Some(address));
        Ok(Medium {
            blocks: identity.blocks,
            writable: true,
        })
    }

    async fn read(&mut self, first: u64, data: &mut [u8]) -> Result<(), DeviceError> {
        let command = self.for_blocks(first, data, Command::READ_ONE, Command::READ_MANY);
        self.transfer(async |host| host.read(command, data).await)
            .await
    }

    async fn write(&mut self, first: u64, data: &[u8]) -> Result<(), DeviceError> {
        let command = self.for_blocks(first, data, Command::WRITE_ONE, Command::WRITE_MANY);
        self.transfer(async |host| host.write(command, data).await)
            .await
    }

    fn was_removed(&self) -> bool {
        self.host.removals() != self.removals
    }

    /// A write is on the card when it returns, and a card's own cache is off unless asked for.
    async fn flush(&mut self) -> Result<(), DeviceError> {
        Ok(())
    }
}

impl<H: Host> Slot<H> {
    /// A slot that has not been looked into.
    pub fn new(host: H, kernel: Kernel, log: Log) -> Self {
        Self {
            host,
            kernel,
            log,
            identity: Identity::default(),
            removals: 0,
            selected: None,
            told: None,
            not_before: None,
        }
    }

    /// Holds the first use of a card back until `event`.
    pub fn not_before(mut self, event: impl Future<Output = ()> + 'static) -> Self {
        self.not_before = Some(Box::pin(event));
        self
    }

    /// The command, of the two, that moves `data` from block `first` on.
    fn for_blocks(&self, first: u64, data: &[u8], one: Command, many: Command) -> Command {
        let command = if data.len() > BLOCK_SIZE { many } else { one };
        let unit = if self.identity.high_capacity {
            1
        } else {
            BLOCK_SIZE as u64
        };
        command.with((first * unit) as u32)
    }

    fn report<T>(&mut self, outcome: Result<T, Error>) -> Result<T, DeviceError> {
        let told = core::mem::replace(&mut self.told, outcome.as_ref().err().copied());
        outcome.map_err(|error| {
            if told != Some(error) {
                (self.log)(format_args!("card: {error}"));
            }
            match error {
                Error::NoCard | Error::Swapped => DeviceError::Absent,
                _ => DeviceError::Failed,
            }
        })
    }

    async fn transfer(
        &mut self,
        mut move_data: impl AsyncFnMut(&mut H) -> Result<(), Error>,
    ) -> Result<(), DeviceError> {
        /// The bits of the card's status that report on a transfer. "Out of range" is left out,
        /// because cards may set it after reading their last block.
        const FAILED: u32 = 0x7c38_0000;
        let outcome = retry(async || {
            let address = match self.selected.take() {
                _ if self.host.removals() != self.removals => return Err(Error::Swapped),
                Some(address) => address,
                None => match start(&mut self.host, &self.kernel).await? {
                    (identity, address) if identity == self.identity => address,
                    _ => return Err(Error::Swapped),
                },
            };
            move_data(&mut self.host).await?;
            let status = self
                .host
                .command(Command::SEND_STATUS.with(address.0))
                .await? as u32;
            if status & FAILED != 0 {
                return Err(Error::Rejected(status));
            }
            self.selected = Some(address);
            Ok(())
        })
        .await;
        self.report(outcome)
    }
}

async fn retry<T>(mut attempt: impl AsyncFnMut() -> Result<T, Error>) -> Result<T, Error> {
    for _ in 1..ATTEMPTS {
        match attempt().await {
            Err(error @ (Error::Timeout | Error::Corrupted | Error::Controller)) => {
                tracing::warn!(%error, "starting the card again");
            }
            outcome => return outcome,
        }
    }
    attempt().await
}

/// Takes a card from any state to being selected, on the fast bus.
async fn start(host: &mut impl Host, kernel: &Kernel) -> Result<(Identity, Address), Error> {
    const FOUR_LINES: u32 = 2;
    if !host.has_card() {
        return Err(Error::NoCard);
    }
    host.restart().await?;
    host.command(Command::GO_IDLE).await?;
    kernel.sleep(RESET_PAUSE).await;
    let high_capacity = power_up(host, kernel).await?;
    let id = host.command(Command::SEND_IDENTITY).await?;
    let address = host.command(Command::SEND_ADDRESS).await? as u32 & 0xffff_0000;
    let geometry = host.command(Command::SEND_GEOMETRY.with(address)).await?;
    let blocks = blocks(geometry).ok_or(Error::Unsupported)?;
    host.command(Command::SELECT.with(address)).await?;
    host.command(Command::APPLICATION.with(address)).await?;
    host.command(Command::SET_BUS_WIDTH.with(FOUR_LINES))
        .await?;
    host.speed_up()?;
    if !high_capacity {
        host.command(Command::SET_BLOCK_SIZE.with(BLOCK_SIZE as u32))
            .await?;
    }
    Ok((
        Identity {
            id,
            blocks,
            high_capacity,
        },
        Address(address),
    ))
}

/// Waits for the card to be ready, and returns whether it is addressed in blocks.
async fn power_up(host: &mut impl Host, kernel: &Kernel) -> Result<bool, Error> {
    const VOLTAGE_AND_PATTERN: u32 = 0x1aa;
    const VOLTAGES: u32 = 0x00ff_8000;
    const HIGH_CAPACITY: u32 = 1 << 30;
    const READY: u32 = 1 << 31;

    let offer = match host
        .command(Command::CHECK_VOLTAGE.with(VOLTAGE_AND_PATTERN))
        .await
    {
        Ok(echo) if echo as u32 & 0xfff == VOLTAGE_AND_PATTERN => VOLTAGES | HIGH_CAPACITY,
        Ok(_) => return Err(Error::Unsupported),
        // Cards from before version 2 do not know the command.
        Err(Error::Timeout) => VOLTAGES,
        Err(error) => return Err(error),
    };
    let deadline = kernel.now() + POWER_UP_LIMIT;
    loop {
        host.command(Command::APPLICATION).await?;
        let conditions = host.command(Command::POWER_UP.with(offer)).await? as u32;
        if conditions & READY != 0 {
            return Ok(conditions & HIGH_CAPACITY != 0);
        }
        if kernel.now() > deadline {
            return Err(Error::Timeout);
        }
        kernel.sleep(POWER_UP_POLL).await;
    }
}

/// The capacity that a CSD register gives.
fn blocks(geometry: u128) -> Option<u64> {
    let field = |high: u32, low: u32| (geometry >> low) as u64 & ((1 << (high - low + 1)) - 1);
    match field(127, 126) {
        0 => {
            let bytes = (field(73, 62) + 1) << (field(49, 47) + 2 + field(83, 80));
            (bytes <= 1 << 32).then_some(bytes / BLOCK_SIZE as u64)
        }
        1 => Some((field(69, 48) + 1) * 1024),
        _ => None,
    }
}
