//! The bytes of an open file.

use core::ops::Range;

use super::{blocks::ZEROS, chains::Chains, scan::Found, table::Cluster};
use crate::fs::{Error, Result};

/// What a file's entry says of its contents.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// Unchecked, so that a damaged file can still be opened, renamed and replaced. Zero is none.
    pub(super) first: u32,
    pub(super) size: u32,
}

/// A file that has handles.
pub(super) struct Node {
    /// Where its entry is on the volume.
    pub(super) entry: u64,
    /// The entry is behind this until the file is flushed.
    pub(super) extent: Extent,
    pub(super) handles: usize,
    pub(super) writers: usize,
    /// Its name, if that is to be removed when it closes.
    pub(super) draft: Option<Found>,
}

impl Extent {
    /// Reads bytes that the file has.
    pub(super) async fn read(
        self,
        mut offset: u32,
        mut buf: &mut [u8],
        chains: &mut Chains,
    ) -> Result<()> {
        while !buf.is_empty() {
            let first = chains.table.cluster(self.first)?;
            let (at, count) = chains.locate(first, offset, buf.len()).await?;
            let (part, rest) = buf.split_at_mut(count);
            chains.table.blocks.read(at, part).await?;
            (offset, buf) = (offset + count as u32, rest);
        }
        Ok(())
    }

    /// Writes all of `data` after any zeros that it takes, or nothing if the disk is too full.
    pub(super) async fn write(
        &mut self,
        offset: u64,
        data: &[u8],
        chains: &mut Chains,
    ) -> Result<()> {
        let end = offset.saturating_add(data.len() as u64);
        let end = u32::try_from(end).map_err(|_| Error::TooLarge)?;
        if end == 0 {
            return Ok(());
        }
        let first = self.cover(end, chains).await?;
        for gap in pieces(self.size..offset as u32) {
            self.put(first, gap.start, &ZEROS[..gap.len()], chains)
                .await?;
        }
        self.put(first, offset as u32, data, chains).await?;
        self.size = self.size.max(end);
        Ok(())
    }

    /// The same file cut short. Its entry must say so before [`Extent::free_after`].
    pub(super) fn cut_to(self, size: u32) -> Self {
        let first = if size == 0 { 0 } else { self.first };
        Self { first, size }
    }

    /// Frees the clusters that a file of `size` bytes does not need.
    pub(super) async fn free_after(self, size: u32, chains: &mut Chains) -> Result<()> {
        if self.first == 0 {
            return Ok(());
        }
        let first = chains.table.cluster(self.first)?;
        chains
            .cut(first, size.div_ceil(chains.cluster_size()))
            .await
    }

    /// Sees that there are clusters for `size` bytes, and gives the first.
    async fn cover(&mut self, size: u32, chains: &mut Chains) -> Result<Cluster> {
        let [had, wanted] = [self.size, size].map(|size| size.div_ceil(chains.cluster_size()));
        let is_new = self.first == 0 && had == 0;
        let first = match is_new {
            true => chains.begin().await?,
            false => chains.table.cluster(self.first)?,
        };
        if wanted > had
            && let Err(error) = chains.extend(first, had, wanted).await
        {
            if is_new {
                chains.cut(first, 0).await?;
            }
            return Err(error);
        }
        self.first = first.number();
        Ok(first)
    }

    async fn put(
        self,
        first: Cluster,
        mut offset: u32,
        mut data: &[u8],
        chains: &mut Chains,
    ) -> Result<()> {
        while !data.is_empty() {
            let (at, count) = chains.locate(first, offset, data.len()).await?;
            let (part, rest) = data.split_at(count);
            (offset, data) = (offset + count as u32, rest);
            chains
                .table
                .blocks
                .write(at, part, offset >= self.size)
                .await?;
        }
        Ok(())
    }
}

/// Parts of `range` that are no longer than [`ZEROS`], and that meet between blocks.
fn pieces(range: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let most = ZEROS.len() as u32;
    let starts = (range.start - range.start % most..range.end).step_by(most as usize);
    starts
        .map(move |start| start.max(range.start)..start.saturating_add(most).min(range.end))
        .filter(|piece| !piece.is_empty())
}
