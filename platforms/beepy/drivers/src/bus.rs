//! The I2C bus, which the keyboard shares with the user's programs.

use alloc::rc::Rc;

use embedded_hal_async::i2c::{self, ErrorKind, ErrorType, I2c, NoAcknowledgeSource, Operation};
use maitake_sync::Mutex;

/// Why a transfer failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No device acknowledged its address, so none has seen any of the data.
    #[error("no answer on I2C")]
    NoAnswer,
    /// The device did not acknowledge a byte.
    #[error("I2C byte refused")]
    Refused,
    /// Something else drove the data line.
    #[error("I2C arbitration lost")]
    Arbitration,
    /// The controller saw a START or STOP out of place.
    #[error("I2C bus error")]
    Bus,
    /// The transfer did not finish. A device may be holding a line low.
    #[error("I2C timeout")]
    Timeout,
}

impl i2c::Error for Error {
    fn kind(&self) -> ErrorKind {
        match self {
            Self::NoAnswer => ErrorKind::NoAcknowledge(NoAcknowledgeSource::Address),
            Self::Refused => ErrorKind::NoAcknowledge(NoAcknowledgeSource::Data),
            Self::Arbitration => ErrorKind::ArbitrationLoss,
            Self::Bus => ErrorKind::Bus,
            Self::Timeout => ErrorKind::Other,
        }
    }
}

/// One user's handle on a bus. Transactions take turns, in the order in which they were begun.
pub struct Shared<B>(Rc<Mutex<B>>);

impl<B> Shared<B> {
    /// The first handle on `bus`.
    pub fn new(bus: B) -> Self {
        Self(Rc::new(Mutex::new(bus)))
    }
}

impl<B> Clone for Shared<B> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<B: ErrorType> ErrorType for Shared<B> {
    type Error = B::Error;
}

impl<B: I2c> I2c for Shared<B> {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), B::Error> {
        self.0.lock().await.transaction(address, operations).await
    }
}
