//! FAT volumes on a block device. Only this module knows the FAT library.

mod card;
mod mounted;
mod partition;
mod recent;
mod save;

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::sync::atomic::{AtomicU32, Ordering};

use async_trait::async_trait;
use hadris_fat::FatOptions;
use hadris_fs::{DateTime, ErrorKind, NoClock};

use self::{card::Card, mounted::Mounted};
use super::{
    BlockDevice, DeviceError, Error, Handle, Listing, Metadata, Opening, Path, Result, Space,
    Volume,
};
use crate::{
    Kernel,
    time::{Duration, Instant},
};

/// Copies of blocks take at most one part in this many of the heap.
const HEAP_SHARE: usize = 256;
/// Nobody changes a card faster than this.
const QUICKEST_SWAP: Duration = Duration::from_secs(1);

/// Erases `device` and makes one empty volume of all of it: FAT32 from 512 MiB,
/// FAT16 from 16 MiB and FAT12 below that. PCs tell volumes apart by `serial`.
pub async fn format(device: impl BlockDevice, serial: u32) -> Result<()> {
    let card = Card::new(device);
    let options = FatOptions::new().with_serial(serial);
    hadris_fat::async_::format(&mut card.connect().await?, &options).await?;
    Ok(card.flush().await?)
}

/// The FAT volume on a card, with or without an MBR.
///
/// It is mounted when it is first needed, and afresh after the device fails.
pub struct Fat {
    kernel: Kernel,
    card: Rc<Card>,
    mounted: Option<Box<Mounted>>,
    /// When the card was last checked for being the same one.
    checked: Instant,
}

impl Fat {
    /// Does not touch the device yet. The kernel's calendar dates the files.
    pub fn new(kernel: &Kernel, device: impl BlockDevice) -> Self {
        Self {
            kernel: kernel.clone(),
            card: Card::new(device),
            mounted: None,
            checked: kernel.now(),
        }
    }

    /// The volume, for a call on a file that is already open.
    fn current(&mut self) -> Result<&mut Mounted> {
        if self.card.failure().is_some() {
            self.mounted = None;
        }
        self.card.recent.borrow_mut().allow(0);
        CALENDAR.set(self.kernel.unix_time());
        let mounted = self.mounted.as_deref_mut().ok_or(Error::Stale)?;
        mounted.unpin();
        Ok(mounted)
    }

    /// The volume, for a call that looks for names.
    fn searching(&mut self) -> Result<&mut Mounted> {
        let share = self.kernel.heap().total / HEAP_SHARE;
        let volume = self.current()?;
        volume.region.card.recent.borrow_mut().allow(share);
        Ok(volume)
    }

    async fn mount(&mut self) -> Result<&mut Mounted> {
        // Memory could answer for a card that has since been to a PC and back. Such a
        // card fails any transfer until it has been started again.
        if self.kernel.now() >= self.checked + QUICKEST_SWAP {
            self.checked = self.kernel.now();
            if self.mounted.is_some() {
                self.card.probe().await;
            }
        }
        if self.current().is_err() {
            let whole = self.card.connect().await?;
            self.mounted = Some(Box::pin(Mounted::find(whole)).await?);
        }
        self.searching()
    }
}

#[async_trait(?Send)]
impl Volume for Fat {
    fn ignores_case(&self) -> bool {
        true
    }

    async fn open(&mut self, file: Handle, path: &Path, how: Opening) -> Result<()> {
        let volume = self.mount().await?;
        match how {
            Opening::Existing(access) => volume.open(file, path, access).await,
            Opening::Empty => {
                let created = volume.create(file, path).await;
                volume.settle_if_failed(created).await
            }
            Opening::Draft => {
                let begun = volume.begin_draft(file, path).await;
                volume.settle_if_failed(begun).await
            }
        }
    }

    fn identity(&self, file: Handle) -> Option<u128> {
        Some(self.mounted.as_ref()?.node(file).ok()?.get().into())
    }

    async fn read(&mut self, file: Handle, offset: u64, len: usize) -> Result<Vec<u8>> {
        self.current()?.read(file, offset, len).await
    }

    async fn write(&mut self, file: Handle, offset: u64, data: Vec<u8>) -> Result<()> {
        self.current()?.write(file, offset, &data).await
    }

    async fn size(&mut self, file: Handle) -> Result<u64> {
        self.current()?.size(file).await
    }

    async fn resize(&mut self, file: Handle, size: u64) -> Result<()> {
        self.current()?.resize(file, size).await
    }

    async fn flush(&mut self, file: Handle) -> Result<()> {
        let volume = self.current()?;
        volume.node(file)?;
        volume.settle(Ok(())).await
    }

    async fn close(&mut self, file: Handle) -> Result<()> {
        let volume = self.current()?;
        match volume.close(file).await? {
            Some(draft) => {
                let discarded = volume.discard(&draft).await;
                volume.settle(discarded).await
            }
            None => Ok(()),
        }
    }

    async fn commit(&mut self, draft: Handle) -> Result<()> {
        let volume = self.searching()?;
        let committed = volume.commit(draft).await;
        volume.settle(committed).await
    }

    async fn metadata(&mut self, path: &Path) -> Result<Metadata> {
        self.mount().await?.metadata(path).await
    }

    async fn list(&mut self, folder: &Path, listing: Listing) -> Result<Listing> {
        self.mount().await?.list(folder, listing).await
    }

    async fn make_folder(&mut self, path: &Path) -> Result<()> {
        let volume = self.mount().await?;
        let made = volume.make_folder(path).await;
        volume.settle(made).await
    }

    async fn remove(&mut self, path: &Path) -> Result<()> {
        let volume = self.mount().await?;
        let removed = volume.remove(path).await;
        volume.settle(removed).await
    }

    async fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let volume = self.mount().await?;
        let renamed = volume.rename(from, to).await;
        volume.settle(renamed).await
    }

    async fn space(&mut self) -> Result<Space> {
        self.mount().await?.space().await
    }
}

/// The library wants a `'static` clock, so the kernel's time is copied here
/// before each call.
static CALENDAR: Calendar = Calendar(AtomicU32::new(0));

struct Calendar(AtomicU32);

impl Calendar {
    fn set(&self, unix_time: Option<u64>) {
        let seconds = u32::try_from(unix_time.unwrap_or(0)).unwrap_or(u32::MAX);
        self.0.store(seconds, Ordering::Relaxed);
    }
}

impl hadris_fs::Clock for Calendar {
    fn now(&self) -> DateTime {
        let earliest = NoClock.now();
        let seconds = i64::from(self.0.load(Ordering::Relaxed)).max(earliest.unix_seconds());
        DateTime::from_unix_seconds(seconds).unwrap_or(earliest)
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
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::AlreadyExists => Self::Exists,
            ErrorKind::NotADirectory => Self::NotFolder,
            ErrorKind::IsADirectory => Self::IsFolder,
            ErrorKind::DirectoryNotEmpty => Self::NotEmpty,
            ErrorKind::NoSpace => Self::Full,
            ErrorKind::ReadOnly => Self::ReadOnly,
            ErrorKind::InvalidInput => Self::BadName,
            ErrorKind::NameTooLong => Self::NameTooLong,
            ErrorKind::FileTooLarge => Self::TooLarge,
            ErrorKind::Busy => Self::InUse,
            _ => Self::Damaged,
        }
    }
}
