//! The partition table. It is an MBR, as a GPT's entries would lie where the loader must.

use std::ops::Range;

use holdall_kernel::fs::BLOCK_SIZE;

use crate::fields::{put, word};
use crate::layout::SECTOR;

const ENTRIES: usize = 446;
const ENTRY_SIZE: usize = 16;
const SIGNATURE: [u8; 2] = [0x55, 0xaa];

/// A partition's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind(u8);

impl Kind {
    pub(crate) const FAT32: Self = Self(0x0c);
    pub(crate) const FAT16: Self = Self(0x0e);
    /// Covers a disk whose real table is a GPT.
    pub(crate) const GPT: Self = Self(0xee);
}

pub(crate) struct Partition {
    pub(crate) kind: Kind,
    pub(crate) bytes: Range<u64>,
}

/// A table with one entry.
pub(crate) fn table(Partition { kind, bytes }: &Partition) -> Vec<u8> {
    /// A cylinder, head and sector that mean "see the block numbers".
    const BY_BLOCK: [u8; 3] = [0xfe, 0xff, 0xff];
    let [first, count] =
        [bytes.start, bytes.end - bytes.start].map(|bytes| ((bytes / SECTOR) as u32).to_le_bytes());
    let entry = [&[0][..], &BY_BLOCK, &[kind.0], &BY_BLOCK, &first, &count].concat();
    let mut table = vec![0; BLOCK_SIZE];
    put(&mut table, ENTRIES, &entry);
    put(&mut table, BLOCK_SIZE - SIGNATURE.len(), &SIGNATURE);
    table
}

/// The primary partitions, which enclose any logical ones. There are none if `sector` is something
/// else, such as the start of a file system that fills the disk.
pub(crate) fn partitions(sector: &[u8]) -> Vec<Partition> {
    const BOOTABLE: u8 = 0x80;
    let entries = sector.get(ENTRIES..).unwrap_or_default();
    let (entries, signature) = entries.as_chunks::<ENTRY_SIZE>();
    if signature != SIGNATURE || entries.iter().any(|entry| entry[0] & !BOOTABLE != 0) {
        return Vec::new();
    }
    let partition = |entry: &[u8; ENTRY_SIZE]| {
        let start = u64::from(word(entry, 8)?) * SECTOR;
        let length = u64::from(word(entry, 12)?) * SECTOR;
        (length > 0).then_some(Partition {
            kind: Kind(entry[4]),
            bytes: start..start + length,
        })
    };
    entries.iter().filter_map(partition).collect()
}
