//! The allocator behind `allocate`. It hands out addresses below the origin, and keeps its records
//! where no program can reach them.
//!
//! The heap is made of pages, numbered downwards from the origin. A large region is a run of pages.
//! Small regions of one size share a page, with a bit for each. Every operation takes constant
//! time, apart from growing the table.

use alloc::vec::Vec;

use super::{HEAP_FLOOR, ORIGIN};
use crate::{
    error::OutOfMemory,
    quota::{Charged, Quota, footprint},
};

const PAGE: u32 = 512;
const PAGE_LIMIT: u32 = (ORIGIN - HEAP_FLOOR) / PAGE;
/// Every region's size and address is a multiple of this, so a float is aligned in it.
const GRAIN: u32 = 8;
const LARGEST_SMALL: u32 = PAGE / 2;
const SMALL_LISTS: usize = (LARGEST_SMALL / GRAIN) as usize;
const LISTS: usize = SMALL_LISTS + PAGE_LIMIT.ilog2() as usize + 1;
/// How many free runs of about the right length are tried before a longer one is split.
const TRIES: usize = 8;
const NONE: u32 = u32::MAX;

/// A run is known by its last page, which has its lowest address.
#[derive(Clone, Copy)]
enum Use {
    /// Part of a run that another page describes.
    Inside,
    /// Either end of a free run of this many pages.
    Free(u32),
    /// The last page of a region of this many.
    Large(u32),
    Small {
        size: u32,
        taken: u64,
    },
}

#[derive(Clone, Copy)]
struct Page {
    used_as: Use,
    previous: u32,
    next: u32,
}

pub(crate) struct Heap {
    /// The last of them is never free.
    pages: Vec<Page>,
    /// The first page of each list: pages with room for each small size, then free runs by the
    /// logarithm of their length.
    lists: [u32; LISTS],
}

fn address_of(page: u32) -> u32 {
    ORIGIN - (page + 1) * PAGE
}

fn small_list(size: u32) -> usize {
    (size / GRAIN - 1) as usize
}

fn run_list(len: u32) -> usize {
    SMALL_LISTS + len.ilog2() as usize
}

fn is_full(size: u32, taken: u64) -> bool {
    (taken.trailing_ones() + 1) * size > PAGE
}

impl Heap {
    /// The lowest address in use.
    pub(super) fn bottom(&self) -> u32 {
        ORIGIN - self.pages.len() as u32 * PAGE
    }

    pub(super) fn allocate(&mut self, bytes: u32, quota: &mut Quota) -> Result<u32, OutOfMemory> {
        if bytes > LARGEST_SMALL {
            let len = bytes.div_ceil(PAGE);
            let page = self.take_run(len, quota)?;
            self.page(page).used_as = Use::Large(len);
            return Ok(address_of(page));
        }
        let size = bytes.max(1).next_multiple_of(GRAIN);
        let list = small_list(size);
        if self.lists[list] == NONE {
            let page = self.take_run(1, quota)?;
            self.link(page, list);
        }
        let page = self.lists[list];
        let before = match self.page(page).used_as {
            Use::Small { taken, .. } => taken,
            _ => 0,
        };
        let place = before.trailing_ones();
        let taken = before | 1 << place;
        self.page(page).used_as = Use::Small { size, taken };
        if is_full(size, taken) {
            self.unlink(page, list);
        }
        Ok(address_of(page) + place * size)
    }

    /// The page and size of the region that starts at `address`, if one does.
    fn region(&self, address: u32) -> Option<(u32, u32)> {
        let (page, offset) = ((ORIGIN - 1).checked_sub(address)? / PAGE, address % PAGE);
        match self.pages.get(page as usize)?.used_as {
            Use::Large(len) if offset == 0 => Some((page, len * PAGE)),
            Use::Small { size, taken }
                if offset % size == 0 && taken >> (offset / size) & 1 == 1 =>
            {
                Some((page, size))
            }
            _ => None,
        }
    }

    /// How many bytes the region at `address` can hold.
    pub(super) fn capacity(&self, address: u32) -> Option<u32> {
        self.region(address).map(|(_, size)| size)
    }

    /// Frees a region, and tells whether there was one.
    pub(super) fn free(&mut self, address: u32) -> bool {
        let Some((page, size)) = self.region(address) else {
            return false;
        };
        let Use::Small { taken: before, .. } = self.page(page).used_as else {
            self.release_run(page, size / PAGE);
            return true;
        };
        let taken = before & !(1 << (address % PAGE / size));
        self.page(page).used_as = Use::Small { size, taken };
        if is_full(size, before) {
            self.link(page, small_list(size));
        } else if taken == 0 {
            self.unlink(page, small_list(size));
            self.release_run(page, 1);
        }
        true
    }

    pub(super) fn shrink(&mut self, quota: &mut Quota) {
        quota.shrink(&mut self.pages, 0);
    }

    /// How far below the origin a heap would reach once it held a new large region.
    pub(super) fn reach(heap: Option<&Self>, bytes: u32) -> u64 {
        let len = bytes.div_ceil(PAGE);
        let pages = match heap {
            Some(heap) if len <= PAGE_LIMIT && heap.find_run(len).is_some() => {
                heap.pages.len() as u32
            }
            _ => heap.map_or(0, |heap| heap.pages.len() as u32) + len,
        };
        u64::from(pages) * u64::from(PAGE)
    }

    fn take_run(&mut self, len: u32, quota: &mut Quota) -> Result<u32, OutOfMemory> {
        if len > PAGE_LIMIT {
            return Err(OutOfMemory);
        }
        if let Some((last, found)) = self.find_run(len) {
            self.forget_run(last, found);
            if found > len {
                self.record_run(last, found - len);
            }
            return Ok(last - (found - len));
        }
        let total = self.pages.len() as u32 + len;
        if total > PAGE_LIMIT {
            return Err(OutOfMemory);
        }
        let inside = Page {
            used_as: Use::Inside,
            previous: NONE,
            next: NONE,
        };
        quota.pad(&mut self.pages, total as usize, inside)?;
        Ok(total - 1)
    }

    fn find_run(&self, len: u32) -> Option<(u32, u32)> {
        let entry = |page: u32| Some((page, self.free_len(page)?));
        let similar = core::iter::successors(entry(self.lists[run_list(len)]), |&(page, _)| {
            entry(self.pages[page as usize].next)
        });
        let longer = &self.lists[run_list(len) + 1..];
        similar
            .take(TRIES)
            .find(|&(_, found)| found >= len)
            .or_else(|| entry(*longer.iter().find(|&&page| page != NONE)?))
    }

    fn free_len(&self, page: u32) -> Option<u32> {
        match self.pages.get(page as usize)?.used_as {
            Use::Free(len) => Some(len),
            _ => None,
        }
    }

    fn release_run(&mut self, mut last: u32, mut len: u32) {
        self.page(last).used_as = Use::Inside;
        let before = last.wrapping_sub(len);
        if let Some(more) = self.free_len(before) {
            self.forget_run(before, more);
            len += more;
        }
        if let Some(more) = self.free_len(last + 1) {
            self.forget_run(last + more, more);
            (last, len) = (last + more, len + more);
        }
        if last as usize + 1 == self.pages.len() {
            self.pages.truncate((last + 1 - len) as usize);
        } else {
            self.record_run(last, len);
        }
    }

    fn record_run(&mut self, last: u32, len: u32) {
        self.page(last + 1 - len).used_as = Use::Free(len);
        self.page(last).used_as = Use::Free(len);
        self.link(last, run_list(len));
    }

    fn forget_run(&mut self, last: u32, len: u32) {
        self.page(last + 1 - len).used_as = Use::Inside;
        self.page(last).used_as = Use::Inside;
        self.unlink(last, run_list(len));
    }

    fn page(&mut self, page: u32) -> &mut Page {
        &mut self.pages[page as usize]
    }

    fn link(&mut self, page: u32, list: usize) {
        let next = core::mem::replace(&mut self.lists[list], page);
        (self.page(page).previous, self.page(page).next) = (NONE, next);
        if next != NONE {
            self.page(next).previous = page;
        }
    }

    fn unlink(&mut self, page: u32, list: usize) {
        let Page { previous, next, .. } = *self.page(page);
        match previous {
            NONE => self.lists[list] = next,
            _ => self.page(previous).next = next,
        }
        if next != NONE {
            self.page(next).previous = previous;
        }
    }
}

impl Default for Heap {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            lists: [NONE; LISTS],
        }
    }
}

impl Charged for Heap {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        Ok(Self {
            pages: quota.copy(&self.pages)?,
            ..*self
        })
    }

    fn footprint(&self) -> usize {
        footprint(&self.pages)
    }
}
