//! Where on a card a volume may be.

use alloc::{vec, vec::Vec};

use super::card::Region;
use crate::fs::{BLOCK_SIZE, Error, Medium, Result};

const TABLE: core::ops::Range<usize> = 446..510;
const SIGNATURE: [u8; 2] = [0x55, 0xAA];

/// The primary partitions in the card's MBR, or else the whole card.
///
/// The table wins over a boot sector in the same block, because partitioning a
/// card leaves its old boot sector in place.
pub(super) async fn candidates(whole: Region) -> Result<Vec<Region>> {
    if whole.medium.blocks == 0 {
        return Err(Error::NotFat);
    }
    let mut block = [0; BLOCK_SIZE];
    whole.read(0, &mut block).await?;
    let (entries, _) = block[TABLE].as_chunks::<16>();
    // Without a table, this part of a boot sector may hold code or messages.
    let is_table =
        block.ends_with(&SIGNATURE) && entries.iter().all(|entry| matches!(entry[0], 0 | 0x80));
    let partitions: Vec<_> = entries
        .iter()
        .filter_map(|entry| partition(&whole, entry))
        .collect();
    if is_table && !partitions.is_empty() {
        Ok(partitions)
    } else {
        Ok(vec![whole])
    }
}

fn partition(whole: &Region, entry: &[u8; 16]) -> Option<Region> {
    let (fields, _) = entry.as_chunks();
    let [start, blocks] = [fields[2], fields[3]].map(|field| u64::from(u32::from_le_bytes(field)));
    let kind = entry[4];
    let blocks = blocks.min(whole.medium.blocks.saturating_sub(start));
    (kind != 0 && start != 0 && blocks != 0).then(|| Region {
        card: whole.card.clone(),
        start,
        medium: Medium {
            blocks,
            ..whole.medium
        },
    })
}
