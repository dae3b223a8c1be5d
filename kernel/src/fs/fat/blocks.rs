//! The bytes of a volume, with copies of the blocks that hold its bookkeeping.

use alloc::vec::Vec;

use super::{
    cache::{Cache, Footprint},
    card::Region,
};
use crate::{
    fs::{BLOCK_SIZE, Error, MAX_TRANSFER, Result},
    rt::{Yield, try_copy},
};

pub(super) type Block = [u8; BLOCK_SIZE];

pub(super) const BLOCK: u64 = BLOCK_SIZE as u64;
/// Blocks that are read from memory before other tasks get a turn.
const RECALLS_PER_TURN: u32 = 4;

pub(super) static ZEROS: [u8; MAX_TRANSFER] = [0; MAX_TRANSFER];

impl Footprint for Vec<u8> {
    fn footprint(&self) -> usize {
        self.capacity()
    }
}

pub(super) struct Blocks {
    region: Region,
    pub(super) copies: Cache<u64, Vec<u8>>,
    recalls: u32,
}

impl Blocks {
    pub(super) fn new(region: Region) -> Self {
        Self {
            region,
            copies: Cache::new(),
            recalls: 0,
        }
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        let writable = self.region.medium.writable;
        writable.then_some(()).ok_or(Error::ReadOnly)
    }

    /// Reads a block of a folder or of the allocation table.
    pub(super) async fn load(&mut self, index: u64, block: &mut Block) -> Result<()> {
        if let Some(copy) = self.copies.get(index) {
            block.copy_from_slice(copy);
            self.recalls = (self.recalls + 1) % RECALLS_PER_TURN;
            if self.recalls == 0 {
                Yield::pause().await;
            }
            return Ok(());
        }
        self.region.read(index, block).await?;
        if let Ok(copy) = try_copy(block) {
            self.copies.put(index, copy);
        }
        Ok(())
    }

    /// Changes `len` bytes of bookkeeping, which are all in one block.
    pub(super) async fn edit(
        &mut self,
        offset: u64,
        len: usize,
        change: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let mut block = [0; BLOCK_SIZE];
        self.load(offset / BLOCK, &mut block).await?;
        let before = block;
        change(&mut block[(offset % BLOCK) as usize..][..len]);
        if block == before {
            return Ok(());
        }
        self.store(offset / BLOCK, &block).await
    }

    /// Writes whole blocks.
    pub(super) async fn store(&mut self, first: u64, data: &[u8]) -> Result<()> {
        self.check_writable()?;
        let (new, _) = data.as_chunks::<BLOCK_SIZE>();
        for (index, copy) in self.copies.range_mut(first..first + new.len() as u64) {
            copy.copy_from_slice(&new[(index - first) as usize]);
        }
        Ok(self.region.write(first, data).await?)
    }

    /// Reads part of a file.
    pub(super) async fn read(&mut self, mut offset: u64, mut buf: &mut [u8]) -> Result<()> {
        while !buf.is_empty() {
            let (part, rest) = buf.split_at_mut(piece(offset, buf.len()));
            if part.len() >= BLOCK_SIZE {
                self.region.read(offset / BLOCK, part).await?;
            } else {
                let mut block = [0; BLOCK_SIZE];
                self.region.read(offset / BLOCK, &mut block).await?;
                part.copy_from_slice(&block[(offset % BLOCK) as usize..][..part.len()]);
            }
            (offset, buf) = (offset + part.len() as u64, rest);
        }
        Ok(())
    }

    /// Writes part of a file. If it `is_last`, what follows it in its block need not be kept.
    pub(super) async fn write(
        &mut self,
        mut offset: u64,
        mut data: &[u8],
        is_last: bool,
    ) -> Result<()> {
        while !data.is_empty() {
            let (part, rest) = data.split_at(piece(offset, data.len()));
            if part.len() >= BLOCK_SIZE {
                self.store(offset / BLOCK, part).await?;
            } else {
                let (mut block, within) = ([0; BLOCK_SIZE], (offset % BLOCK) as usize);
                if within > 0 || !is_last {
                    self.region.read(offset / BLOCK, &mut block).await?;
                }
                block[within..][..part.len()].copy_from_slice(part);
                self.store(offset / BLOCK, &block).await?;
            }
            (offset, data) = (offset + part.len() as u64, rest);
        }
        Ok(())
    }

    pub(super) async fn flush(&mut self) -> Result<()> {
        Ok(self.region.card.flush().await?)
    }
}

/// How many of the `len` bytes at `offset` go next: whole blocks, or else part of one.
fn piece(offset: u64, len: usize) -> usize {
    match (offset % BLOCK) as usize {
        0 if len >= BLOCK_SIZE => len - len % BLOCK_SIZE,
        within => len.min(BLOCK_SIZE - within),
    }
}
