//! The allocator behind `allocate`. It hands out addresses below the origin, and keeps its records
//! where no program can reach them.
//!
//! The heap is made of pages, numbered downwards from the origin. A large region is a run of pages.
//! Small regions of one size share a page, with a bit for each. Every operation takes constant
//! time, apart from growing the table.

#[cfg(feature = "freeze")]
mod frozen;

use alloc::vec::Vec;

use super::{HEAP_FLOOR, ORIGIN, growth::HEAP_SLACK};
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
/// An emptied page that is this near the origin waits for the next region of its size, if no other
/// page has room for one. It pins only memory that would not be given back anyway.
const IDLE_PAGES: u32 = HEAP_SLACK as u32 / PAGE;

/// A run is known by its last page, which has its lowest address.
#[derive(Clone, Copy)]
enum Use {
    /// Part of a run that another page describes.
    Inside,
    /// Either end of a free run of this many pages.
    Free(u32),
    /// The last page of a region of this many.
    Large(u32),
    Small(Small),
}

/// A page of regions of one size.
#[derive(Clone, Copy)]
struct Small {
    size: u16,
    /// How many there are.
    places: u8,
    /// How many are in use.
    used: u8,
    /// Multiplying an offset by this, and dropping 16 bits, divides it by the size.
    reciprocal: u16,
    /// A bit for each that is in use.
    taken: u64,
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
    /// A bit for each of those that is not empty.
    listed: u64,
}

fn address_of(page: u32) -> u32 {
    ORIGIN - (page + 1) * PAGE
}

/// It is past the last page for an address that is not in the heap.
fn page_of(address: u32) -> u32 {
    (ORIGIN - 1).wrapping_sub(address) / PAGE
}

fn small_list(size: u32) -> usize {
    (size / GRAIN - 1) as usize
}

fn run_list(len: u32) -> usize {
    SMALL_LISTS + len.ilog2() as usize
}

impl Small {
    fn empty(size: u32) -> Self {
        Self {
            size: size as u16,
            places: (PAGE / size) as u8,
            used: 0,
            reciprocal: (1_u32 << 16).div_ceil(size) as u16,
            taken: 0,
        }
    }

    /// The bit of the region in use that starts at `offset`, if one does.
    #[inline(always)]
    fn bit_at(self, offset: u32) -> Option<u64> {
        let place = (offset * u32::from(self.reciprocal)) >> 16;
        let bit = 1_u64.wrapping_shl(place);
        (place * u32::from(self.size) == offset && self.taken & bit != 0).then_some(bit)
    }
}

impl Heap {
    /// The lowest address in use.
    pub(super) fn bottom(&self) -> u32 {
        ORIGIN - self.pages.len() as u32 * PAGE
    }

    pub(super) fn allocate(&mut self, bytes: u32, quota: &mut Quota) -> Result<u32, OutOfMemory> {
        let near = self.take_small(bytes);
        near.or_else(|| self.allocate_in_new_run(bytes, PAGE_LIMIT, quota))
            .ok_or(OutOfMemory)
    }

    /// As [`Self::allocate`], if that takes no more memory than the `room` under the origin.
    #[cfg(feature = "optimiser")]
    #[inline(always)]
    pub(super) fn allocate_within(&mut self, bytes: u32, room: u32) -> Option<u32> {
        let near = self.take_small(bytes);
        near.or_else(|| self.allocate_in_new_run(bytes, room / PAGE, &mut Quota::new(0)))
    }

    /// Takes a small region from a page that has room for it.
    #[inline(always)]
    fn take_small(&mut self, bytes: u32) -> Option<u32> {
        let list = (bytes.saturating_sub(1) / GRAIN) as usize;
        let page = *self.lists[..SMALL_LISTS].get(list)?;
        let Use::Small(small) = &mut self.pages.get_mut(page as usize)?.used_as else {
            return None;
        };
        let address = address_of(page) + small.taken.trailing_ones() * u32::from(small.size);
        small.taken |= small.taken.wrapping_add(1);
        small.used += 1;
        if small.used == small.places {
            self.unlink(page, list);
        }
        Some(address)
    }

    #[inline(never)]
    fn allocate_in_new_run(&mut self, bytes: u32, limit: u32, quota: &mut Quota) -> Option<u32> {
        let len = bytes.div_ceil(PAGE).max(1);
        let page = self.take_run(len, limit, quota)?;
        if bytes > LARGEST_SMALL {
            self.page(page).used_as = Use::Large(len);
            return Some(address_of(page));
        }
        let size = bytes.max(1).next_multiple_of(GRAIN);
        self.page(page).used_as = Use::Small(Small::empty(size));
        self.link(page, small_list(size));
        self.take_small(bytes)
    }

    /// How many bytes the region at `address` can hold.
    #[inline]
    pub(super) fn capacity(&self, address: u32) -> Option<u32> {
        match self.pages.get(page_of(address) as usize)?.used_as {
            Use::Large(len) if address.is_multiple_of(PAGE) => Some(len * PAGE),
            Use::Small(small) => small.bit_at(address % PAGE).map(|_| small.size.into()),
            _ => None,
        }
    }

    /// Frees a region, and tells whether there was one.
    pub(super) fn free(&mut self, address: u32) -> bool {
        self.free_if(address, |_| true)
    }

    /// Likewise, unless that would raise the heap's bottom, and `may_rise_to` refuses.
    #[inline(always)]
    pub(super) fn free_if(&mut self, address: u32, may_rise_to: impl Fn(u32) -> bool) -> bool {
        let page = page_of(address);
        let Some(Page {
            used_as,
            previous,
            next,
        }) = self.pages.get_mut(page as usize)
        else {
            return false;
        };
        let Use::Small(small) = used_as else {
            return self.free_run_if(address, may_rise_to);
        };
        let Some(bit) = small.bit_at(address % PAGE) else {
            return false;
        };
        if small.used == 1 && !(page < IDLE_PAGES && *previous & *next == NONE) {
            return self.free_run_if(address, may_rise_to);
        }
        small.taken &= !bit;
        small.used -= 1;
        if small.used + 1 == small.places {
            let list = small_list(small.size.into());
            self.link(page, list);
        }
        true
    }

    /// Frees a large region, or the last small one of a page.
    #[inline(never)]
    fn free_run_if(&mut self, address: u32, may_rise_to: impl Fn(u32) -> bool) -> bool {
        let Some(size) = self.capacity(address) else {
            return false;
        };
        let (page, len) = (page_of(address), size.div_ceil(PAGE));
        if page as usize + 1 == self.pages.len() {
            let freed = len + self.free_len(page.wrapping_sub(len)).unwrap_or(0);
            if !may_rise_to(self.bottom() + freed * PAGE) {
                return false;
            }
        }
        if size <= LARGEST_SMALL {
            self.unlink(page, small_list(size));
        }
        self.release_run(page, len);
        true
    }

    /// Gives up the pages that wait, empty, for regions of their size.
    pub(super) fn release_idle_pages(&mut self) {
        for page in (0..IDLE_PAGES.min(self.pages.len() as u32)).rev() {
            if let Some(Use::Small(small)) = self.pages.get(page as usize).map(|it| it.used_as)
                && small.used == 0
            {
                self.unlink(page, small_list(small.size.into()));
                self.release_run(page, 1);
            }
        }
    }

    pub(super) fn shrink(&mut self, quota: &mut Quota) {
        self.release_idle_pages();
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

    /// Takes a run from among the first `limit` pages.
    fn take_run(&mut self, len: u32, limit: u32, quota: &mut Quota) -> Option<u32> {
        if len > limit {
            return None;
        }
        if let Some((last, found)) = self.find_run(len) {
            self.forget_run(last, found);
            if found > len {
                self.record_run(last, found - len);
            }
            return Some(last - (found - len));
        }
        let total = self.pages.len() as u32 + len;
        if total > limit {
            return None;
        }
        let inside = Page {
            used_as: Use::Inside,
            previous: NONE,
            next: NONE,
        };
        quota.pad(&mut self.pages, total as usize, inside).ok()?;
        Some(total - 1)
    }

    fn find_run(&self, len: u32) -> Option<(u32, u32)> {
        let entry = |page: u32| Some((page, self.free_len(page)?));
        let similar = core::iter::successors(entry(self.lists[run_list(len)]), |&(page, _)| {
            entry(self.pages[page as usize].next)
        });
        let longer = self.listed & u64::MAX << (run_list(len) + 1);
        similar
            .take(TRIES)
            .find(|&(_, found)| found >= len)
            .or_else(|| entry(*self.lists.get(longer.trailing_zeros() as usize)?))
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

    #[inline(never)]
    fn link(&mut self, page: u32, list: usize) {
        self.listed |= 1 << list;
        let next = core::mem::replace(&mut self.lists[list], page);
        (self.page(page).previous, self.page(page).next) = (NONE, next);
        if next != NONE {
            self.page(next).previous = page;
        }
    }

    #[inline(never)]
    fn unlink(&mut self, page: u32, list: usize) {
        let Page { previous, next, .. } = *self.page(page);
        match previous {
            NONE => self.lists[list] = next,
            _ => self.page(previous).next = next,
        }
        if next != NONE {
            self.page(next).previous = previous;
        } else if previous == NONE {
            self.listed &= !(1 << list);
        }
    }
}

impl Default for Heap {
    fn default() -> Self {
        Self {
            pages: Vec::new(),
            lists: [NONE; LISTS],
            listed: 0,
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
