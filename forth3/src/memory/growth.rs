//! Taking and giving back the heap's part of the address space. Growing it moves all of the
//! memory, so it grows in proportion to that.

use super::{FILLED_AT_ONCE, HEAP_FLOOR, Memory};
use crate::{
    error::OutOfMemory,
    quota::{Quota, footprint, is_oversized},
};

/// The least free space under the heap that is worth giving back.
pub(super) const HEAP_SLACK: usize = 256 << 10;
/// A heap that needs again what it gave back keeps it, up to this much. Moving the heap is slow.
const HEAP_HABIT: usize = 4 << 20;
/// The scratch space that outlasts [`Memory::trim`]: up to `pad`, and a kilobyte of that.
const KEPT_SCRATCH: usize = 1024 + 132;

/// Whether so many bytes under the heap are too many to keep, in a memory of `len`.
#[inline]
pub(super) fn is_worth_giving_back(unused: u32, len: usize, given_back: usize) -> bool {
    let slack = (2 * given_back).clamp(HEAP_SLACK, HEAP_HABIT);
    unused as usize > slack.max(len / 4 * 3)
}

impl Memory {
    pub(crate) fn allocate(&mut self, bytes: u32, quota: &mut Quota) -> Result<u32, OutOfMemory> {
        if bytes as usize > FILLED_AT_ONCE && self.shortfall(bytes) > self.affordable(quota) {
            return Err(OutOfMemory);
        }
        let address = self.edit_annex(quota)?.heap.allocate(bytes, quota)?;
        if address < self.start && self.extend_down_to(address, quota).is_err() {
            let heap = &mut self.edit_annex(quota)?.heap;
            heap.free(address);
            heap.shrink(quota);
            return Err(OutOfMemory);
        }
        Ok(address)
    }

    /// How far down the memory must be extended for a large region.
    fn shortfall(&self, bytes: u32) -> usize {
        let reach = super::heap::Heap::reach(self.annex().map(|annex| &annex.heap), bytes);
        reach
            .saturating_sub((super::ORIGIN - self.start).into())
            .try_into()
            .unwrap_or(usize::MAX)
    }

    /// The data space that has been allotted and not filled in.
    fn untouched(&self) -> usize {
        ((self.here - self.start) as usize).saturating_sub(self.bytes.len())
    }

    fn affordable(&self, quota: &Quota) -> usize {
        let spare = self.bytes.capacity() - self.bytes.len();
        quota
            .room()
            .saturating_add(spare.saturating_sub(self.untouched()))
    }

    /// Zeroes a part of what a large region needs, in a new vector that takes the old one's place
    /// when it is whole. Says if there is more to do before [`Self::allocate`].
    pub(crate) fn make_ready(
        &mut self,
        bytes: u32,
        quota: &mut Quota,
    ) -> Result<bool, OutOfMemory> {
        if bytes as usize <= FILLED_AT_ONCE {
            return Ok(false);
        }
        let needed = self.shortfall(bytes);
        let total = needed.saturating_add(self.bytes.len() + self.untouched());
        // Otherwise the time goes into moving what there is, which cannot be paused.
        let is_mostly_zeros =
            needed > self.bytes.len() && needed <= (self.start - HEAP_FLOOR) as usize;
        let next = &mut self.edit_annex(quota)?.next_bytes;
        if next.capacity() == 0 {
            if !is_mostly_zeros || total > quota.room() || next.try_reserve_exact(total).is_err() {
                return Ok(false);
            }
            quota.used += footprint(next);
        } else if next.capacity() != total {
            return Ok(false);
        }
        quota.pad(next, needed.min(next.len() + FILLED_AT_ONCE), 0)?;
        if next.len() < needed {
            return Ok(true);
        }
        let mut next = core::mem::take(next);
        quota.extend(&mut next, &self.bytes)?;
        (self.bytes, self.start) = (next, self.start - needed as u32);
        Ok(false)
    }

    /// Drops what a paused word has half done, and says if there was any.
    pub(crate) fn abandon_work(&mut self) -> bool {
        self.annex.as_deref_mut().is_some_and(|annex| {
            let next_bytes = core::mem::take(&mut annex.next_bytes);
            annex.paused.take().is_some() || next_bytes.capacity() > 0
        })
    }

    #[cold]
    fn extend_down_to(&mut self, address: u32, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let (needed, len) = ((self.start - address) as usize, self.bytes.len());
        let untouched = self.untouched();
        let spare = (len / 2)
            .min(self.affordable(quota).saturating_sub(needed) / 2)
            .min((address - HEAP_FLOOR) as usize)
            & !7;
        let mut reserve = |more| {
            quota
                .reserve(&mut self.bytes, more + untouched)
                .map(|()| more)
        };
        let more = reserve(needed + spare).or_else(|_| reserve(needed))?;
        self.bytes.resize(len + more, 0);
        self.bytes.copy_within(..len, more);
        self.bytes[..len.min(more)].fill(0);
        self.start -= more as u32;
        quota.note_work(len + more);
        Ok(())
    }

    /// How many bytes the allocated region at `address` can hold, if there is one.
    pub(crate) fn capacity(&self, address: u32) -> Option<u32> {
        self.annex()?.heap.capacity(address)
    }

    /// Frees an allocated region, and tells whether there was one.
    pub(crate) fn free(&mut self, address: u32, quota: &mut Quota) -> bool {
        let Some(annex) = self.annex.as_deref_mut() else {
            return false;
        };
        let heap = &mut annex.heap;
        let freed = heap.free(address);
        let unused = heap.bottom() - self.start;
        if is_worth_giving_back(unused, self.bytes.len(), annex.given_back) {
            annex.given_back = unused as usize;
            self.give_back(quota);
        }
        freed
    }

    /// Gives back the room at either end, if there is more than growing would have left.
    pub(crate) fn trim(&mut self, quota: &mut Quota) {
        let heap = self.annex.as_deref_mut().map(|annex| &mut annex.heap);
        let bottom = heap.map_or(self.start, |heap| {
            heap.release_idle_pages();
            heap.bottom()
        });
        let needed = (self.here - bottom) as usize + KEPT_SCRATCH;
        if is_oversized(self.bytes.capacity(), needed) {
            let end = (self.here - self.start) as usize + KEPT_SCRATCH;
            self.bytes.truncate(end);
            self.give_back(quota);
            quota.shrink(&mut self.bytes, (self.here - self.start) as usize);
        }
    }

    /// Gives back the free space under the heap.
    pub(crate) fn give_back(&mut self, quota: &mut Quota) {
        let Some(heap) = self.annex.as_deref_mut().map(|annex| &mut annex.heap) else {
            return;
        };
        heap.shrink(quota);
        self.bytes.drain(..(heap.bottom() - self.start) as usize);
        self.start = heap.bottom();
        quota.note_work(self.bytes.len());
        quota.shrink(&mut self.bytes, (self.here - self.start) as usize);
    }
}
