//! The GUID partition table, of which a card has two copies.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use crc::{CRC_32_ISO_HDLC, Crc, NoTable};

use super::{
    blocks::{BLOCK, Block},
    card::Region,
    partition::MOST_PARTITIONS,
};
use crate::fs::{Error, Result};

static CRC: Crc<u32, NoTable> = Crc::<u32, NoTable>::new(&CRC_32_ISO_HDLC);

const SHORTEST_HEADER: usize = 92;
const SHORTEST_ENTRY: usize = 128;
/// The usual table has 16 KiB.
const LARGEST_TABLE: u64 = 1 << 20;

/// A partition's type, as it is written out in text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Guid(u128);

const UNUSED: Guid = Guid(0);
const EFI_SYSTEM: Guid = Guid(0xC12A7328_F81F_11D2_BA4B_00A0C93EC93B);
const MICROSOFT_RESERVED: Guid = Guid(0xE3C9E316_0B5C_4DB8_817D_F92DF00215AE);
const BIOS_BOOT: Guid = Guid(0x21686148_6449_6E6F_744E_656564454649);

impl Guid {
    fn from_disk(mut bytes: [u8; 16]) -> Self {
        for little_endian in [0..4, 4..6, 6..8] {
            bytes[little_endian].reverse();
        }
        Self(u128::from_be_bytes(bytes))
    }
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    core::array::from_fn(|index| bytes[at + index])
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(field(bytes, at))
}

fn u64_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(field(bytes, at))
}

/// The partitions for data, or the EFI system partition if there are none. A Mac puts one of those
/// on any card, and shows its owner only the other.
///
/// The backup is just before `protected_end`, or before the card's end. The two differ once an
/// image has been copied to a larger card.
pub(super) async fn partitions(whole: &Region, protected_end: u64) -> Result<Vec<Region>> {
    for at in [1, protected_end - 1, whole.medium.blocks - 1] {
        if let Some(header) = Header::parse(&whole.block(at).await?, at)
            && let Some(found) = header.read_table(whole).await?
        {
            return Ok(found);
        }
    }
    Err(Error::Damaged)
}

struct Header {
    /// The blocks that partitions may have, which leaves out the tables.
    usable: RangeInclusive<u64>,
    table_start: u64,
    table_len: u64,
    table_checksum: u32,
    entry_len: u64,
}

impl Header {
    fn parse(block: &Block, at: u64) -> Option<Self> {
        let len = u32_at(block, 12) as usize;
        let mut covered = *block;
        covered[16..20].fill(0);
        let entry_len = u64::from(u32_at(block, 84));
        let table_len = entry_len * u64::from(u32_at(block, 80));
        let is_sound = block.starts_with(b"EFI PART")
            && len >= SHORTEST_HEADER
            && CRC.checksum(covered.get(..len)?) == u32_at(block, 16)
            && u64_at(block, 24) == at
            && entry_len.is_power_of_two()
            && entry_len >= SHORTEST_ENTRY as u64
            && table_len <= LARGEST_TABLE;
        is_sound.then(|| Self {
            usable: u64_at(block, 40)..=u64_at(block, 48),
            table_start: u64_at(block, 72),
            table_len,
            table_checksum: u32_at(block, 88),
            entry_len,
        })
    }

    /// Gives none if the table is damaged.
    async fn read_table(&self, whole: &Region) -> Result<Option<Vec<Region>>> {
        let (mut data, mut system, mut checksum) = (Vec::new(), None, CRC.digest());
        for start in (0..self.table_len).step_by(BLOCK as usize) {
            let block = whole
                .block(self.table_start.saturating_add(start / BLOCK))
                .await?;
            let pieces = block.as_chunks::<SHORTEST_ENTRY>().0;
            for (offset, piece) in (start..self.table_len).step_by(SHORTEST_ENTRY).zip(pieces) {
                checksum.update(piece);
                if !offset.is_multiple_of(self.entry_len) {
                    continue;
                }
                match Guid::from_disk(field(piece, 0)) {
                    UNUSED | MICROSOFT_RESERVED | BIOS_BOOT => {}
                    EFI_SYSTEM => _ = system.get_or_insert_with(|| self.region(piece, whole)),
                    _ if data.len() < MOST_PARTITIONS => data.push(self.region(piece, whole)),
                    _ => {}
                }
            }
        }
        if data.is_empty() {
            data.extend(system);
        }
        // One that is off the card, or over a table, is left out.
        let found = Vec::from_iter(data.iter().flatten().cloned());
        let is_sound = checksum.finalize() == self.table_checksum;
        Ok((is_sound && found.is_empty() == data.is_empty()).then_some(found))
    }

    fn region(&self, entry: &[u8], whole: &Region) -> Option<Region> {
        let (first, last) = (u64_at(entry, 32), u64_at(entry, 40));
        let blocks = last.checked_sub(first)?.saturating_add(1);
        let is_usable = self.usable.contains(&first) && self.usable.contains(&last);
        whole.part(first, blocks).filter(|_| is_usable)
    }
}
