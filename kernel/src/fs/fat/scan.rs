//! Reading a folder's slots in order, and the names that they make up.

use core::ops::Range;

use hadris_fat_raw::{
    ATTR_HIDDEN, ATTR_READ_ONLY, ATTR_SYSTEM, ENTRY_SIZE, LFN_LAST_ENTRY, MAX_DIR_ENTRIES,
    RootLocation, ShortEntry, Slot, lfn::Assembler,
};

use super::{
    blocks::{BLOCK, Block},
    chains::Chains,
    names::{Hashes, Names},
    table::Cluster,
};
use crate::fs::{BLOCK_SIZE, Result};

pub(super) const SLOT: u32 = ENTRY_SIZE as u32;
const SLOTS_PER_BLOCK: u32 = BLOCK_SIZE as u32 / SLOT;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Folder {
    /// The top folder of FAT12 or FAT16, which is outside the clusters and cannot grow.
    #[default]
    Fixed,
    Chain(Cluster),
}

impl Folder {
    fn fixed_region(chains: &Chains) -> (u64, u32) {
        match chains.table.geometry.root() {
            RootLocation::Fixed { start, size } => (start, (size / u64::from(SLOT)) as u32),
            RootLocation::Cluster(_) => (0, 0),
        }
    }

    /// How many slots it has, used or not.
    pub(super) async fn capacity(self, chains: &mut Chains) -> Result<u32> {
        let Self::Chain(first) = self else {
            return Ok(Self::fixed_region(chains).1);
        };
        let per_cluster = chains.cluster_size() / SLOT;
        let last = chains
            .seek(first, MAX_DIR_ENTRIES / per_cluster - 1)
            .await?;
        Ok((last.index + 1) * per_cluster)
    }

    /// Where a slot is on the volume, if the folder has so many.
    pub(super) async fn offset_of(self, slot: u32, chains: &mut Chains) -> Result<Option<u64>> {
        let Self::Chain(first) = self else {
            let (start, slots) = Self::fixed_region(chains);
            return Ok((slot < slots).then(|| start + u64::from(slot * SLOT)));
        };
        if slot >= MAX_DIR_ENTRIES {
            return Ok(None);
        }
        let (offset, size) = (slot * SLOT, chains.cluster_size());
        let place = chains.seek(first, offset / size).await?;
        let start = chains.table.offset_of(place.cluster)?;
        Ok((place.index == offset / size).then(|| start + u64::from(offset % size)))
    }
}

/// A file or a folder, as the folder that holds it has it.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) folder: Folder,
    /// Those of its long name, and then that of its entry.
    pub(super) slots: Range<u32>,
    /// Where its entry is on the volume.
    pub(super) offset: u64,
    pub(super) entry: ShortEntry,
}

impl Record {
    pub(super) fn is_read_only(&self) -> bool {
        self.entry.attributes() & ATTR_READ_ONLY != 0
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.entry.attributes() & (ATTR_HIDDEN | ATTR_SYSTEM) != 0
    }
}

/// A record that has been looked up or made, with what it takes to remove it.
#[derive(Clone)]
pub(super) struct Found {
    pub(super) record: Record,
    pub(super) hashes: Hashes,
}

pub(super) struct Scan {
    folder: Folder,
    /// The next to be read.
    pub(super) slot: u32,
    block: Block,
    /// Where that slot is, if it is in `block`.
    offset: Option<u64>,
    long: Assembler,
    long_start: u32,
}

/// What one slot holds.
pub(super) enum Step<'a> {
    Free,
    /// Part of a long name, a label, `.` or `..`.
    Other,
    Record(Record, Names<'a>),
}

impl Scan {
    pub(super) fn new(folder: Folder, slot: u32) -> Self {
        Self {
            folder,
            slot,
            block: [0; BLOCK_SIZE],
            offset: None,
            long: Assembler::new(),
            long_start: slot,
        }
    }

    /// Gives nothing at the folder's end, or at the first slot that was never used.
    pub(super) async fn step(&mut self, chains: &mut Chains) -> Result<Option<Step<'_>>> {
        // A fixed folder may end in the middle of a block.
        if self.offset.is_none() || self.folder == Folder::Fixed {
            let Some(offset) = self.folder.offset_of(self.slot, chains).await? else {
                return Ok(None);
            };
            if self.offset.replace(offset).is_none() {
                chains
                    .table
                    .blocks
                    .load(offset / BLOCK, &mut self.block)
                    .await?;
            }
        }
        let (slot, offset) = (self.slot, self.offset.unwrap_or_default());
        let found = Slot::parse(&self.block.as_chunks().0[(slot % SLOTS_PER_BLOCK) as usize]);
        if found != Slot::End {
            self.slot += 1;
            let is_in_block = !self.slot.is_multiple_of(SLOTS_PER_BLOCK);
            self.offset = is_in_block.then(|| offset + u64::from(SLOT));
        }
        Ok(Some(match found {
            Slot::End => return Ok(None),
            Slot::Free => {
                self.long.reset();
                Step::Free
            }
            Slot::Long(part) => {
                if part.sequence() & LFN_LAST_ENTRY != 0 {
                    self.long_start = slot;
                }
                self.long.push(&part);
                Step::Other
            }
            Slot::Short(entry) => {
                let long = self.long.finish(entry.lfn_checksum());
                let record = Record {
                    folder: self.folder,
                    slots: long.map_or(slot, |_| self.long_start)..slot + 1,
                    offset,
                    entry,
                };
                match entry.is_visible() {
                    true => Step::Record(record, Names::new(long, &entry)),
                    false => Step::Other,
                }
            }
        }))
    }
}
