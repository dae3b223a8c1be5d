//! A card in memory.

use alloc::{collections::BTreeMap, rc::Rc};
use core::cell::RefCell;

use super::{BLOCK_SIZE, BlockDevice, DeviceError, Medium, format};
use crate::rt::make_sure_of;

/// A card in memory, which only spends memory on blocks that are not all zeros.
/// A clone is the same card, so it can be put into the next machine. A write fails if
/// the heap has no room for it.
#[derive(Clone)]
pub struct RamDisk {
    blocks: u64,
    written: Rc<RefCell<BTreeMap<u64, [u8; BLOCK_SIZE]>>>,
}

impl RamDisk {
    /// A card of this many zeros.
    pub fn blank(bytes: u64) -> Self {
        Self {
            blocks: bytes / BLOCK_SIZE as u64,
            written: Rc::default(),
        }
    }

    /// A card with an empty file system.
    ///
    /// # Panics
    /// If FAT has no layout of that size.
    pub fn formatted(bytes: u64) -> Self {
        let disk = Self::blank(bytes);
        embassy_futures::block_on(format(disk.clone(), 0)).expect("FAT has no layout of this size");
        disk
    }

    /// Another card with the same contents.
    pub fn duplicate(&self) -> Self {
        Self {
            blocks: self.blocks,
            written: Rc::new(RefCell::clone(&self.written)),
        }
    }

    /// The contents of one block.
    pub fn block(&self, index: u64) -> [u8; BLOCK_SIZE] {
        let written = self.written.borrow();
        written.get(&index).copied().unwrap_or([0; BLOCK_SIZE])
    }

    /// Changes one block.
    pub fn set_block(&self, index: u64, block: &[u8; BLOCK_SIZE]) {
        let mut written = self.written.borrow_mut();
        if block == &[0; BLOCK_SIZE] {
            written.remove(&index);
        } else {
            written.insert(index, *block);
        }
    }
}

impl BlockDevice for RamDisk {
    async fn connect(&mut self) -> Result<Medium, DeviceError> {
        Ok(Medium {
            blocks: self.blocks,
            writable: true,
        })
    }

    async fn read(&mut self, first: u64, buf: &mut [u8]) -> Result<(), DeviceError> {
        for (index, block) in (first..).zip(buf.as_chunks_mut().0) {
            *block = self.block(index);
        }
        Ok(())
    }

    async fn write(&mut self, first: u64, buf: &[u8]) -> Result<(), DeviceError> {
        // The map cannot be refused its nodes, which may be half empty.
        let is_new = |(index, block): (u64, &[u8; BLOCK_SIZE])| {
            block != &[0; BLOCK_SIZE] && !self.written.borrow().contains_key(&index)
        };
        if (first..).zip(buf.as_chunks().0).any(is_new) {
            make_sure_of(2 * buf.len()).map_err(|_| DeviceError::Failed)?;
        }
        for (index, block) in (first..).zip(buf.as_chunks().0) {
            self.set_block(index, block);
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<(), DeviceError> {
        Ok(())
    }
}
