//! Making a new volume, which the FAT library does.

use alloc::{boxed::Box, rc::Rc, vec, vec::Vec};
use core::{
    pin::Pin,
    task::{Context, Poll},
};

use hadris_fat::FatOptions;
use hadris_fs::ErrorKind;
use hadris_storage::{BlockIndex, BlockSize};

use super::card::{Card, Region};
use crate::fs::{BLOCK_SIZE, BlockDevice, DeviceError, Error};

type Result<T> = core::result::Result<T, DeviceError>;

/// Erases `device` and makes one empty volume of all of it: FAT32 from 512 MiB,
/// FAT16 from 16 MiB and FAT12 below that. PCs tell volumes apart by `serial`.
pub async fn format(device: impl BlockDevice, serial: u32) -> crate::fs::Result<()> {
    let card = Card::new(device);
    let options = FatOptions::new().with_serial(serial);
    hadris_fat::async_::format(&mut card.connect().await?, &options).await?;
    Ok(card.flush().await?)
}

/// The library polls with borrowed buffers, so a transfer in progress keeps a
/// buffer of its own.
type Transfer = Option<Pin<Box<dyn Future<Output = Result<Vec<u8>>>>>>;
type Outcome<T> = Poll<hadris_fs::FsResult<T, DeviceError>>;

fn poll_transfer<F: Future<Output = Result<Vec<u8>>> + 'static>(
    transfer: &mut Transfer,
    cx: &mut Context<'_>,
    begin: impl FnOnce() -> F,
) -> Outcome<Vec<u8>> {
    let transfer = transfer.get_or_insert_with(|| Box::pin(begin()));
    let outcome = transfer.as_mut().poll(cx);
    outcome.map_err(|error| hadris_fs::Error::device(error, "the device failed"))
}

impl hadris_io::ErrorType for Region {
    type Error = DeviceError;
}

impl hadris_storage::async_::BlockDevice for Region {
    type State = Transfer;

    fn block_size(&self) -> BlockSize {
        const { BlockSize::new(BLOCK_SIZE as u32).unwrap() }
    }

    fn block_count(&self) -> u64 {
        self.medium.blocks
    }

    fn writable(&self) -> bool {
        self.medium.writable
    }

    fn poll_read_blocks(
        &mut self,
        transfer: &mut Transfer,
        cx: &mut Context<'_>,
        first: BlockIndex,
        buf: &mut [u8],
    ) -> Outcome<()> {
        let outcome = poll_transfer(transfer, cx, || {
            let (region, mut data) = (self.clone(), vec![0; buf.len()]);
            async move { region.read(first.get(), &mut data).await.map(|()| data) }
        });
        outcome.map_ok(|data| buf.copy_from_slice(&data))
    }

    fn poll_write_blocks(
        &mut self,
        transfer: &mut Transfer,
        cx: &mut Context<'_>,
        first: BlockIndex,
        buf: &[u8],
    ) -> Outcome<()> {
        let outcome = poll_transfer(transfer, cx, || {
            let (region, data) = (self.clone(), buf.to_vec());
            async move { region.write(first.get(), &data).await.map(|()| data) }
        });
        outcome.map_ok(drop)
    }

    fn poll_flush(&mut self, transfer: &mut Transfer, cx: &mut Context<'_>) -> Outcome<()> {
        let outcome = poll_transfer(transfer, cx, || {
            let card = Rc::clone(&self.card);
            async move { card.flush().await.map(|()| Vec::new()) }
        });
        outcome.map_ok(drop)
    }

    fn cancel(&mut self, transfer: &mut Transfer) {
        *transfer = None;
    }
}

/// Kept off [`Error`]'s public face, so that the library can be changed.
#[doc(hidden)]
impl From<hadris_fs::Error<DeviceError>> for Error {
    fn from(error: hadris_fs::Error<DeviceError>) -> Self {
        if let Some(&device) = error.device_error() {
            return device.into();
        }
        match error.kind() {
            ErrorKind::NotRecognized | ErrorKind::Unsupported => Self::NotFat,
            ErrorKind::NoSpace => Self::Full,
            ErrorKind::ReadOnly => Self::ReadOnly,
            ErrorKind::InvalidInput => Self::BadName,
            ErrorKind::NameTooLong => Self::NameTooLong,
            _ => Self::Damaged,
        }
    }
}
