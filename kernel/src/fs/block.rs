//! What a disk driver implements.

use core::fmt;

/// Bytes in a block.
pub const BLOCK_SIZE: usize = 512;
/// The most bytes that one call reads or writes.
pub const MAX_TRANSFER: usize = 32 * 1024;

/// A card or a disk.
///
/// Buffers hold whole blocks, at most [`MAX_TRANSFER`] bytes, with no promise of
/// alignment, and transfers lie inside the medium. Each future is polled to its
/// end even if the task that wanted it is killed, so a driver needs its own
/// time limit for hardware that does not answer.
///
/// Saves survive a power cut if a block is written whole or not at all, and
/// blocks reach the medium in the order in which they were written.
///
/// ```
/// use holdall_kernel::fs::{self, BLOCK_SIZE, BlockDevice, DeviceError, Medium};
///
/// struct Memory(Vec<u8>);
///
/// impl BlockDevice for Memory {
///     async fn connect(&mut self) -> Result<Medium, DeviceError> {
///         Ok(Medium { blocks: (self.0.len() / BLOCK_SIZE) as u64, writable: true })
///     }
///
///     async fn read(&mut self, first: u64, buf: &mut [u8]) -> Result<(), DeviceError> {
///         buf.copy_from_slice(&self.0[first as usize * BLOCK_SIZE..][..buf.len()]);
///         Ok(())
///     }
///
///     async fn write(&mut self, first: u64, buf: &[u8]) -> Result<(), DeviceError> {
///         self.0[first as usize * BLOCK_SIZE..][..buf.len()].copy_from_slice(buf);
///         Ok(())
///     }
///
///     async fn flush(&mut self) -> Result<(), DeviceError> {
///         Ok(())
///     }
/// }
///
/// // In a job:
/// # #[cfg(feature = "fat")]
/// # holdall_kernel::testing::Machine::new().block_on(async {
/// assert_eq!(fs::format(Memory(vec![0; 1 << 20]), 1234).await, Ok(()));
/// # });
/// ```
#[expect(async_fn_in_trait, reason = "the kernel stays on one thread")]
pub trait BlockDevice: 'static {
    /// Finds and starts the medium. This is called before the first transfer
    /// and again after any error, so a card may come and go.
    async fn connect(&mut self) -> Result<Medium, DeviceError>;

    /// Fills `buf`, starting at block `first`.
    async fn read(&mut self, first: u64, buf: &mut [u8]) -> Result<(), DeviceError>;

    /// Writes `buf`, starting at block `first`.
    async fn write(&mut self, first: u64, buf: &[u8]) -> Result<(), DeviceError>;

    /// Returns once everything written would survive a power cut.
    async fn flush(&mut self) -> Result<(), DeviceError>;

    /// Whether the medium has been out since it was connected, for a slot that
    /// can tell. In any other, a changed medium must fail its next transfer.
    fn was_removed(&self) -> bool {
        false
    }
}

/// What [`BlockDevice::connect`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Medium {
    /// Its size in blocks.
    pub blocks: u64,
    /// Whether it accepts writes.
    pub writable: bool,
}

/// Why a device did not do as asked. Drivers give the details in a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceError {
    /// There is no medium.
    Absent,
    /// The transfer failed or timed out.
    Failed,
    /// The medium grows as it is written, and what holds it has no more room.
    Full,
}

impl From<DeviceError> for super::Error {
    fn from(error: DeviceError) -> Self {
        match error {
            DeviceError::Absent => Self::NoDisk,
            DeviceError::Failed => Self::Io,
            DeviceError::Full => Self::Full,
        }
    }
}

impl fmt::Display for DeviceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::Error::from(*self).fmt(f)
    }
}

impl core::error::Error for DeviceError {}
