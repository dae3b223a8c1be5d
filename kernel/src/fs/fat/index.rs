//! Where the names and the free slots of one folder are. FAT itself has no index.

use alloc::vec::Vec;
use core::ops::Range;

use super::{
    cache::Footprint,
    names::{Hashes, NameHash},
};

/// A hash table's cell: the slot at which a name's entries start, and above it part of the hash.
type Cell = u32;

const UNUSED: Cell = 0;
const REMOVED: Cell = 1;
/// Only a damaged folder, with one name many times over, takes a search this far.
const LONGEST_PROBE: usize = 1024;

/// It never grows. One that is outgrown is dropped, and a larger one read from the folder.
pub(super) struct Index {
    cells: Vec<Cell>,
    /// How many more unused cells may be taken before searches get long.
    spare: usize,
    /// A bit for each slot that is in use.
    used: Vec<u64>,
    /// The first slot of those that have never been used.
    pub(super) end: u32,
}

impl Footprint for Index {
    fn footprint(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.used[..])
    }
}

fn zeros<T: Clone + Default>(len: usize) -> Option<Vec<T>> {
    let mut items = crate::rt::try_vec(len).ok()?;
    items.resize(len, T::default());
    Some(items)
}

fn cell(hash: NameHash, slot: u32) -> Cell {
    1 << 31 | hash.0 >> 17 << 16 | slot
}

impl Index {
    /// For an empty folder of this many slots, if that takes at most `room` bytes.
    pub(super) fn new(slots: u32, room: usize) -> Option<Self> {
        let slots = slots.max(64).next_power_of_two() as usize;
        // A name takes no more cells than slots.
        let cells = 2 * slots;
        if cells * size_of::<Cell>() + slots / 8 > room {
            return None;
        }
        Some(Self {
            cells: zeros(cells)?,
            spare: cells / 4 * 3,
            used: zeros(slots / 64)?,
            end: 0,
        })
    }

    /// The slots at which a name with this hash may start.
    pub(super) fn candidates(&self, hash: NameHash) -> impl Iterator<Item = u32> {
        let cells = self.probe(hash).map(|at| self.cells[at]);
        cells
            .take_while(|&found| found != UNUSED)
            .filter(move |found| found >> 16 == cell(hash, 0) >> 16)
            .map(|found| found & 0xFFFF)
    }

    /// Notes a name that starts at `slot`, or fails if the index is outgrown.
    pub(super) fn add(&mut self, hashes: Hashes, slot: u32) -> Option<()> {
        for hash in hashes.into_iter().flatten() {
            let at = self.probe(hash).find(|&at| self.cells[at] <= REMOVED)?;
            self.spare = self
                .spare
                .checked_sub(usize::from(self.cells[at] == UNUSED))?;
            self.cells[at] = cell(hash, slot);
        }
        Some(())
    }

    pub(super) fn remove(&mut self, hashes: Hashes, slot: u32) {
        for hash in hashes.into_iter().flatten() {
            let mut taken = self.probe(hash).take_while(|&at| self.cells[at] != UNUSED);
            if let Some(at) = taken.find(|&at| self.cells[at] == cell(hash, slot)) {
                self.cells[at] = REMOVED;
            }
        }
    }

    /// Fails if the index is outgrown.
    pub(super) fn mark(&mut self, slots: Range<u32>, is_used: bool) -> Option<()> {
        self.end = self.end.max(slots.end);
        for slot in slots {
            let word = self.used.get_mut(slot as usize / 64)?;
            *word = *word & !(1 << (slot % 64)) | u64::from(is_used) << (slot % 64);
        }
        Some(())
    }

    /// The first of `count` free slots in a row, which may go on past the folder's end.
    pub(super) fn vacancy(&self, count: u32) -> u32 {
        let open = self
            .used
            .iter()
            .enumerate()
            .filter(|(_, word)| **word != u64::MAX);
        for (at, &word) in open {
            let next = self.used.get(at + 1).copied().unwrap_or(0);
            let free = !(u128::from(next) << 64 | u128::from(word));
            let starts = (0..count).fold(u64::MAX, |starts, step| starts & (free >> step) as u64);
            if starts != 0 {
                return at as u32 * 64 + starts.trailing_zeros();
            }
        }
        self.used.len() as u32 * 64
    }

    fn probe(&self, hash: NameHash) -> impl Iterator<Item = usize> + use<> {
        let mask = self.cells.len() - 1;
        (0..=mask.min(LONGEST_PROBE)).map(move |step| (hash.0 as usize).wrapping_add(step) & mask)
    }
}
