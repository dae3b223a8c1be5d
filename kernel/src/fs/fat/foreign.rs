//! Telling what a card holds when it is not FAT, so that the refusal can name it.
//!
//! The FAT library has a driver for exFAT, but that replaces a file by removing it first. A power
//! cut in a save would lose both versions.

use super::{blocks::Block, card::Region};
use crate::fs::{Error, Result};

/// Bytes that a format has at an offset in a block, and its refusal.
type Signature = (usize, &'static [u8], Error);

const IN_FIRST_BLOCK: [Signature; 3] = [
    (3, b"EXFAT   ", Error::ExFat),
    (3, b"NTFS    ", Error::Ntfs),
    (32, b"NXSB", Error::MacFormat),
];
const IN_THIRD_BLOCK: [Signature; 3] = [
    (56, &[0x53, 0xEF], Error::Ext),
    (0, b"H+\0\x04", Error::MacFormat),
    (0, b"HX\0\x05", Error::MacFormat),
];

fn find(signatures: &[Signature], block: &Block) -> Option<Error> {
    let matches = |(at, bytes, _): &&Signature| block[*at..].starts_with(bytes);
    signatures.iter().find(matches).map(|&(.., error)| error)
}

/// The refusal for a format that names itself in its first block.
pub(super) fn named_in(first: &Block) -> Option<Error> {
    find(&IN_FIRST_BLOCK, first)
}

/// The refusal for a volume whose `first` block is no boot sector of FAT.
pub(super) async fn identify(volume: &Region, first: &Block) -> Result<Error> {
    let third = volume.block(2).await?;
    let found = named_in(first).or_else(|| find(&IN_THIRD_BLOCK, &third));
    Ok(found.unwrap_or(Error::NotFat))
}

/// Whether one partition's failure is more use to the card's owner than another's.
pub(super) fn says_more(one: Error, other: Error) -> bool {
    let rank = |error| match error {
        Error::NotFat => 0,
        Error::Ntfs | Error::Ext | Error::MacFormat => 1,
        Error::ExFat => 2,
        _ => 3,
    };
    rank(one) > rank(other)
}
