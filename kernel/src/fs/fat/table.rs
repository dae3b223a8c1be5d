//! The allocation table, which says what follows each cluster, and which are free.

use hadris_fat_raw::{
    FIRST_DATA_CLUSTER, FSINFO_LEAD_SIG, FSINFO_STRUC_SIG, FSINFO_TRAIL_SIG, Geometry,
};

use super::blocks::{BLOCK, Block, Blocks};
use crate::fs::{BLOCK_SIZE, Error, Result};

const FREE: u32 = 0;
/// The table is divided into this many groups, to remember which have no free cluster.
const GROUPS: usize = 4096;
/// Where FAT32's summary has its number of free clusters, and then where to look for one.
const SUMMARY_FIGURES: usize = 488;

/// A cluster that the volume has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cluster(u32);

impl Cluster {
    pub(super) fn number(self) -> u32 {
        self.0
    }

    /// The one `count` further on, in a run that is known to be so long.
    pub(super) fn plus(self, count: u32) -> Self {
        Self(self.0 + count)
    }
}

#[derive(Clone, Copy)]
enum FreeCount {
    Unknown,
    /// By the summary, which a power cut may have left behind.
    Claimed(u32),
    Counted(u32),
}

pub(super) struct Table {
    pub(super) blocks: Blocks,
    pub(super) geometry: Geometry,
    /// The block in use. Its changes reach the disk when another is needed, so they stay in order.
    window: Block,
    window_index: Option<u64>,
    window_changed: bool,
    free: FreeCount,
    next_free: u32,
    full_groups: [u64; GROUPS / 64],
    summary: Option<u64>,
    summary_changed: bool,
}

impl Table {
    pub(super) async fn open(blocks: Blocks, geometry: Geometry) -> Result<Self> {
        let mut table = Self {
            blocks,
            geometry,
            window: [0; BLOCK_SIZE],
            window_index: None,
            window_changed: false,
            free: FreeCount::Unknown,
            next_free: FIRST_DATA_CLUSTER,
            full_groups: [0; _],
            summary: None,
            summary_changed: false,
        };
        // We never clear this bit: mtools will not read a card that a power cut has left so.
        let clean_bit = geometry.kind().clean_bit();
        let is_clean = table.get(1).await? & clean_bit == clean_bit;
        if !is_clean {
            tracing::warn!("the disk is marked as needing a check");
        }
        if let Some(sector) = geometry.fs_info_sector() {
            let offset = u64::from(sector) * u64::from(geometry.sector_size());
            table.read_summary(offset, is_clean).await?;
        }
        Ok(table)
    }

    async fn read_summary(&mut self, offset: u64, is_clean: bool) -> Result<()> {
        let mut block = [0; BLOCK_SIZE];
        self.blocks.load(offset / BLOCK, &mut block).await?;
        let field = |at: usize| u32::from_le_bytes(block.as_chunks().0[at / 4]);
        if [0, 484, 508].map(field) == [FSINFO_LEAD_SIG, FSINFO_STRUC_SIG, FSINFO_TRAIL_SIG] {
            self.summary = Some(offset);
            let [free, next] = [SUMMARY_FIGURES, SUMMARY_FIGURES + 4].map(field);
            if is_clean && free <= self.clusters() {
                self.free = FreeCount::Claimed(free);
            }
            self.next_free = self
                .cluster(next)
                .map_or(FIRST_DATA_CLUSTER, Cluster::number);
        }
        Ok(())
    }

    pub(super) fn clusters(&self) -> u32 {
        self.geometry.max_cluster().saturating_sub(1)
    }

    /// Checks a number that came from the disk.
    pub(super) fn cluster(&self, number: u32) -> Result<Cluster> {
        let exists = (FIRST_DATA_CLUSTER..=self.geometry.max_cluster()).contains(&number);
        exists.then_some(Cluster(number)).ok_or(Error::Damaged)
    }

    pub(super) fn offset_of(&self, cluster: Cluster) -> Result<u64> {
        let offset = self.geometry.cluster_offset(cluster.0);
        offset.ok_or(Error::Damaged)
    }

    pub(super) async fn next(&mut self, cluster: Cluster) -> Result<Option<Cluster>> {
        let (stored, geometry) = (self.get(cluster.0).await?, self.geometry);
        let next = geometry.kind().next(stored, geometry.max_cluster());
        Ok(next.map_err(|_| Error::Damaged)?.map(Cluster))
    }

    pub(super) async fn link(&mut self, cluster: Cluster, next: Option<Cluster>) -> Result<()> {
        let end = self.geometry.kind().end_of_chain();
        self.set(cluster.0, next.map_or(end, Cluster::number)).await
    }

    /// Takes a free cluster, and makes it a chain of one.
    pub(super) async fn allocate(&mut self) -> Result<Cluster> {
        let Some(cluster) = self.find_free().await? else {
            self.free = FreeCount::Counted(0);
            self.summary_changed = true;
            return Err(Error::Full);
        };
        self.link(cluster, None).await?;
        self.next_free = self
            .cluster(cluster.0 + 1)
            .map_or(FIRST_DATA_CLUSTER, Cluster::number);
        self.adjust_free(-1);
        Ok(cluster)
    }

    /// Frees a chain that nothing leads to. One that loops comes to a free cluster, and stops.
    pub(super) async fn release(&mut self, first: Cluster) -> Result<()> {
        let mut rest = Some(first);
        while let Some(cluster) = rest {
            rest = self.next(cluster).await?;
            self.set(cluster.0, FREE).await?;
            let group = (cluster.0 / self.group_size()) as usize;
            self.full_groups[group / 64] &= !(1 << (group % 64));
            self.adjust_free(1);
        }
        Ok(())
    }

    pub(super) async fn free_clusters(&mut self) -> Result<u32> {
        if let FreeCount::Claimed(count) | FreeCount::Counted(count) = self.free {
            return Ok(count);
        }
        let mut count = 0;
        for number in FIRST_DATA_CLUSTER..=self.geometry.max_cluster() {
            count += u32::from(self.get(number).await? == FREE);
        }
        self.free = FreeCount::Counted(count);
        Ok(count)
    }

    /// Writes every change so far. This comes before any entry that leads to a new cluster.
    pub(super) async fn commit(&mut self) -> Result<()> {
        let Some(index) = self.window_index.filter(|_| self.window_changed) else {
            return Ok(());
        };
        self.window_changed = false;
        let geometry = self.geometry;
        let is_written = |&copy: &u8| geometry.mirrored() || copy == geometry.active_fat();
        for copy in (0..geometry.fat_count()).filter(is_written) {
            let start = geometry.fat_copy(copy) / BLOCK;
            self.blocks.store(start + index, &self.window).await?;
        }
        Ok(())
    }

    /// Writes the summary too, and returns once everything is on the disk.
    pub(super) async fn flush(&mut self) -> Result<()> {
        self.commit().await?;
        if let Some(offset) = self.summary.filter(|_| self.summary_changed) {
            let free = match self.free {
                FreeCount::Unknown => u32::MAX,
                FreeCount::Claimed(count) | FreeCount::Counted(count) => count,
            };
            let figures = [free, self.next_free].map(u32::to_le_bytes);
            let write = |bytes: &mut [u8]| bytes.copy_from_slice(figures.as_flattened());
            let offset = offset + SUMMARY_FIGURES as u64;
            self.blocks.edit(offset, 8, write).await?;
            self.summary_changed = false;
        }
        self.blocks.flush().await
    }

    fn adjust_free(&mut self, change: i32) {
        let total = self.clusters();
        let adjust = |count: u32| count.checked_add_signed(change).filter(|&new| new <= total);
        let adjusted = match self.free {
            FreeCount::Unknown => None,
            FreeCount::Claimed(count) => adjust(count).map(FreeCount::Claimed),
            FreeCount::Counted(count) => adjust(count).map(FreeCount::Counted),
        };
        self.free = adjusted.unwrap_or(FreeCount::Unknown);
        self.summary_changed = true;
    }

    fn group_size(&self) -> u32 {
        (self.geometry.max_cluster() / GROUPS as u32 + 1).max(128)
    }

    /// Goes on from the last one found, and comes round to the start of its group again.
    async fn find_free(&mut self) -> Result<Option<Cluster>> {
        if let FreeCount::Counted(0) = self.free {
            return Ok(None);
        }
        let (size, last) = (self.group_size(), self.geometry.max_cluster());
        let (groups, first_group) = (last / size + 1, self.next_free / size);
        for turn in 0..=groups {
            let group = (first_group + turn) % groups;
            let (word, bit) = (group as usize / 64, 1 << (group % 64));
            if self.full_groups[word] & bit != 0 {
                continue;
            }
            let start = FIRST_DATA_CLUSTER.max(group * size);
            let from = if turn == 0 { self.next_free } else { start };
            for number in from..=last.min(group * size + size - 1) {
                if self.get(number).await? == FREE {
                    return Ok(Some(Cluster(number)));
                }
            }
            if from == start {
                self.full_groups[word] |= bit;
            }
        }
        Ok(None)
    }

    async fn get(&mut self, number: u32) -> Result<u32> {
        let kind = self.geometry.kind();
        let bytes = self.entry(number).await?;
        Ok(kind.decode(number.into(), &bytes) & kind.mask())
    }

    async fn set(&mut self, number: u32, value: u32) -> Result<()> {
        let kind = self.geometry.kind();
        let mut bytes = self.entry(number).await?;
        kind.encode(number.into(), value, &mut bytes);
        let mut offset = kind.entry_offset(number.into());
        let mut rest = &bytes[..kind.entry_len()];
        while !rest.is_empty() {
            let part = self.part_at(offset, rest.len()).await?;
            part.copy_from_slice(&rest[..part.len()]);
            (offset, rest) = (offset + part.len() as u64, &rest[part.len()..]);
            self.window_changed = true;
        }
        Ok(())
    }

    async fn entry(&mut self, number: u32) -> Result<[u8; 4]> {
        let kind = self.geometry.kind();
        let (offset, len) = (kind.entry_offset(number.into()), kind.entry_len());
        let (mut bytes, mut filled) = ([0; 4], 0);
        while filled < len {
            let part = self.part_at(offset + filled as u64, len - filled).await?;
            bytes[filled..][..part.len()].copy_from_slice(part);
            filled += part.len();
        }
        Ok(bytes)
    }

    /// As many of the `len` bytes as are in one block. A FAT12 entry may lie across two.
    async fn part_at(&mut self, offset: u64, len: usize) -> Result<&mut [u8]> {
        let (index, within) = (offset / BLOCK, (offset % BLOCK) as usize);
        if self.window_index != Some(index) {
            self.commit().await?;
            self.window_index = None;
            let start = self.geometry.fat_copy(self.geometry.active_fat()) / BLOCK;
            self.blocks.load(start + index, &mut self.window).await?;
            self.window_index = Some(index);
        }
        Ok(&mut self.window[within..BLOCK_SIZE.min(within + len)])
    }
}
