//! Where on a card a volume may be: the MBR, and the tables that it leads to.

use alloc::{vec, vec::Vec};

use super::{blocks::Block, card::Region, gpt};
use crate::fs::Result;

const TABLE: core::ops::Range<usize> = 446..510;
const SIGNATURE: [u8; 2] = [0x55, 0xAA];
/// Bounds the work that any one chain or table can ask for.
pub(super) const MOST_PARTITIONS: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Volume,
    /// It holds a chain of further tables, each with a logical partition.
    Extended,
    /// It covers a GPT and its partitions.
    Protective,
}

struct Partition {
    kind: Kind,
    start: u64,
    blocks: u64,
}

/// The card's partitions, primary ones first, or else the whole card.
///
/// The table wins over a boot sector in the same block, because partitioning a
/// card leaves its old boot sector in place.
pub(super) async fn candidates(whole: Region) -> Result<Vec<Region>> {
    let mut primaries = table(&whole.block(0).await?);
    primaries.retain(|partition| (1..whole.medium.blocks).contains(&partition.start));
    if primaries.is_empty() {
        return Ok(vec![whole]);
    }
    let mut found = Vec::from_iter(volumes(&primaries, &whole, 0));
    for primary in primaries {
        match primary.kind {
            Kind::Volume => {}
            Kind::Extended => {
                if let Some(extended) = whole.part(primary.start, primary.blocks) {
                    found.extend(logical_partitions(&extended).await?);
                }
            }
            // A hybrid MBR, which has named volumes of its own, does not depend on its GPT.
            Kind::Protective => match gpt::partitions(&whole, primary.start + primary.blocks).await
            {
                Ok(partitions) => found.extend(partitions),
                Err(error) if found.is_empty() => return Err(error),
                Err(_) => {}
            },
        }
    }
    Ok(found)
}

/// The entries that are in use, if the block has a table.
fn table(block: &Block) -> Vec<Partition> {
    let (entries, _) = block[TABLE].as_chunks::<16>();
    // Without a table, this part of a boot sector may hold code or messages.
    if !block.ends_with(&SIGNATURE) || entries.iter().any(|entry| !matches!(entry[0], 0 | 0x80)) {
        return Vec::new();
    }
    entries.iter().filter_map(partition).collect()
}

fn partition(entry: &[u8; 16]) -> Option<Partition> {
    let (fields, _) = entry.as_chunks();
    let [start, blocks] = [fields[2], fields[3]].map(|field| u64::from(u32::from_le_bytes(field)));
    let kind = match entry[4] {
        0 => return None,
        0x05 | 0x0F | 0x85 => Kind::Extended,
        0xEE => Kind::Protective,
        _ => Kind::Volume,
    };
    (blocks != 0).then_some(Partition {
        kind,
        start,
        blocks,
    })
}

/// Those of the table that is in block `at` of `within`, from which they count.
fn volumes(table: &[Partition], within: &Region, at: u64) -> impl Iterator<Item = Region> {
    let volumes = table
        .iter()
        .filter(|partition| partition.kind == Kind::Volume && partition.start != 0);
    volumes.filter_map(move |partition| within.part(at + partition.start, partition.blocks))
}

/// Follows the chain until it ends, leaves its partition or comes round again.
async fn logical_partitions(extended: &Region) -> Result<Vec<Region>> {
    let (mut found, mut seen, mut at) = (Vec::new(), Vec::new(), 0);
    while seen.len().max(found.len()) < MOST_PARTITIONS && !seen.contains(&at) {
        seen.push(at);
        let table = table(&extended.block(at).await?);
        found.extend(volumes(&table, extended, at));
        // Unlike a volume, the next table counts from the first.
        match table.iter().find(|link| link.kind == Kind::Extended) {
            Some(link) => at = link.start,
            None => break,
        }
    }
    Ok(found)
}
