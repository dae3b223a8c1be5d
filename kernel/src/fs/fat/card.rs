//! A [`BlockDevice`] that stays off after a failure, and never holds up other tasks.

use alloc::{boxed::Box, rc::Rc, vec};
use core::cell::{Cell, RefCell};

use async_trait::async_trait;
use maitake_sync::Mutex;

use crate::{
    fs::{BLOCK_SIZE, BlockDevice, DeviceError, MAX_TRANSFER, Medium},
    rt::Yield,
};

type Result<T> = core::result::Result<T, DeviceError>;

/// Hides the driver's type, so that the volume is compiled only once.
#[async_trait(?Send)]
trait Driver {
    async fn connect(&self) -> Result<Medium>;
    async fn read(&self, first: u64, buf: &mut [u8]) -> Result<()>;
    async fn write(&self, first: u64, buf: &[u8]) -> Result<()>;
    async fn flush(&self) -> Result<()>;
    fn was_removed(&self) -> bool;
}

#[async_trait(?Send)]
impl<D: BlockDevice> Driver for Mutex<D> {
    async fn connect(&self) -> Result<Medium> {
        self.lock().await.connect().await
    }

    async fn read(&self, first: u64, buf: &mut [u8]) -> Result<()> {
        self.lock().await.read(first, buf).await
    }

    async fn write(&self, first: u64, buf: &[u8]) -> Result<()> {
        self.lock().await.write(first, buf).await
    }

    async fn flush(&self) -> Result<()> {
        self.lock().await.flush().await
    }

    fn was_removed(&self) -> bool {
        self.try_lock().is_some_and(|device| device.was_removed())
    }
}

/// The whole medium.
///
/// It holds back the block last written until another is written or the card
/// is flushed. Order is kept, and changes to one block in a row take one
/// transfer.
pub(super) struct Card {
    driver: Box<dyn Driver>,
    held: RefCell<Option<(u64, [u8; BLOCK_SIZE])>>,
    needs_flush: Cell<bool>,
    /// After a failure this may be another card, so nothing more is sent to it
    /// until it has been mounted afresh.
    failure: Cell<Option<DeviceError>>,
}

impl Card {
    pub(super) fn new(device: impl BlockDevice) -> Rc<Self> {
        Rc::new(Self {
            driver: Box::new(Mutex::new(device)),
            held: RefCell::new(None),
            needs_flush: Cell::new(false),
            failure: Cell::new(None),
        })
    }

    pub(super) fn failure(&self) -> Option<DeviceError> {
        let removal = || self.driver.was_removed().then_some(DeviceError::Absent);
        self.failure.get().or_else(removal)
    }

    /// Starts the medium, and gives all of it as one region.
    pub(super) async fn connect(self: &Rc<Self>) -> Result<Region> {
        self.held.take();
        self.failure.take();
        Ok(Region {
            card: Rc::clone(self),
            start: 0,
            medium: self.attempt(self.driver.connect()).await?,
        })
    }

    /// Finds out whether the medium still answers. See [`Card::failure`].
    pub(super) async fn probe(&self) {
        let mut block = vec![0; BLOCK_SIZE];
        self.attempt(self.driver.read(0, &mut block)).await.ok();
    }

    pub(super) async fn flush(&self) -> Result<()> {
        self.write_held().await?;
        if self.needs_flush.take() {
            self.attempt(self.driver.flush()).await?;
        }
        self.failure.get().map_or(Ok(()), Err)
    }

    async fn write_held(&self) -> Result<()> {
        match self.held.take() {
            Some((index, block)) => self.attempt(self.driver.write(index, &block)).await,
            None => Ok(()),
        }
    }

    async fn attempt<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        self.failure.get().map_or(Ok(()), Err)?;
        // A device that never waits must not hold up other tasks either.
        Yield::pause().await;
        call.await
            .inspect_err(|&error| self.failure.set(Some(error)))
    }
}

/// The blocks that hold a volume: a partition, or the whole card.
#[derive(Clone)]
pub(super) struct Region {
    pub(super) card: Rc<Card>,
    pub(super) start: u64,
    pub(super) medium: Medium,
}

impl Region {
    /// As much of so many blocks from `start` on as lies inside, if any does.
    pub(super) fn part(&self, start: u64, blocks: u64) -> Option<Self> {
        let blocks = blocks.min(self.medium.blocks.saturating_sub(start));
        (blocks != 0).then(|| Self {
            card: Rc::clone(&self.card),
            start: self.start + start,
            medium: Medium {
                blocks,
                ..self.medium
            },
        })
    }

    /// One block, or zeros if a table on the card has pointed past the end.
    pub(super) async fn block(&self, index: u64) -> Result<[u8; BLOCK_SIZE]> {
        let mut block = [0; BLOCK_SIZE];
        if index < self.medium.blocks {
            self.read(index, &mut block).await?;
        }
        Ok(block)
    }

    pub(super) async fn read(&self, first: u64, buf: &mut [u8]) -> Result<()> {
        let (card, first) = (&*self.card, self.start + first);
        if let Some((index, held)) = &*card.held.borrow()
            && (*index, BLOCK_SIZE) == (first, buf.len())
        {
            buf.copy_from_slice(held);
            return Ok(());
        }
        let starts = (first..).step_by(MAX_TRANSFER / BLOCK_SIZE);
        for (start, part) in starts.zip(buf.chunks_mut(MAX_TRANSFER)) {
            card.attempt(card.driver.read(start, part)).await?;
        }
        if let Some((index, held)) = &*card.held.borrow()
            && let Some(Ok(skip)) = index.checked_sub(first).map(usize::try_from)
            && let Some(block) = buf.as_chunks_mut().0.get_mut(skip)
        {
            *block = *held;
        }
        Ok(())
    }

    pub(super) async fn write(&self, first: u64, buf: &[u8]) -> Result<()> {
        let (card, first) = (&*self.card, self.start + first);
        card.needs_flush.set(true);
        let single = <[u8; BLOCK_SIZE]>::try_from(buf).ok();
        if single.is_none() || !matches!(*card.held.borrow(), Some((index, _)) if index == first) {
            card.write_held().await?;
        }
        if let Some(block) = single {
            card.held.replace(Some((first, block)));
            return Ok(());
        }
        let starts = (first..).step_by(MAX_TRANSFER / BLOCK_SIZE);
        for (start, part) in starts.zip(buf.chunks(MAX_TRANSFER)) {
            card.attempt(card.driver.write(start, part)).await?;
        }
        Ok(())
    }
}
