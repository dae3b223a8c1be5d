//! A heap in three regions, as [`Reserve`] asks of a platform whose memory really ends.
//!
//! A port makes a [`GlobalHeap`] its global allocator. The [`Heap`] inside has no lock and touches
//! no hardware, so tests run it on a host as the images do.

#![no_std]
#![expect(unsafe_code, reason = "this is an allocator")]

mod global;

use core::{
    alloc::Layout,
    ops::Range,
    ptr::{self, NonNull},
};

use holdall_kernel::{HeapUsage, Region, Reserve};
use talc::{DefaultBinning, base::Talc, source::Manual};

pub use global::GlobalHeap;

/// The regions that are set apart.
const RESERVED: [Region; 2] = [Region::System, Region::Slack];

type Arena = Talc<Manual, DefaultBinning>;

/// An allocator, which has no memory until it is given some.
pub struct Heap {
    reserve: &'static Reserve,
    common: Arena,
    /// For each of [`RESERVED`], its allocator and its addresses.
    reserved: [(Arena, Range<usize>); 2],
}

/// Counts the allocator's own headers and padding as used, since they cannot be allocated.
fn usage_of(arena: &Arena) -> HeapUsage {
    let total = arena.counters().claimed_bytes;
    HeapUsage {
        used: total - arena.counters().available_bytes,
        total,
    }
}

impl Heap {
    /// A heap that follows `reserve`, which the platform also gives to its kernel.
    pub const fn new(reserve: &'static Reserve) -> Self {
        Self {
            reserve,
            common: Talc::new(Manual),
            reserved: [const { (Talc::new(Manual), 0..0) }; 2],
        }
    }

    /// Gives the heap all of its memory. A range too small to hold a block is left out.
    ///
    /// # Safety
    ///
    /// The ranges must be exposed RAM that nothing else uses from now on, and must not overlap.
    pub unsafe fn claim(&mut self, memory: &mut [Range<usize>]) {
        let claim = |arena: &mut Arena, range: &Range<usize>| {
            // SAFETY: the caller gives the memory up, and each part of it is claimed once.
            unsafe { arena.claim(ptr::with_exposed_provenance_mut(range.start), range.len()) };
        };
        let total = memory.iter().map(Range::len).sum();
        for (region, (arena, place)) in RESERVED.into_iter().zip(&mut self.reserved) {
            let size = Reserve::size_of(region, total);
            if let Some(range) = memory.iter_mut().rfind(|range| range.len() >= size) {
                *place = range.end - size..range.end;
                range.end = place.start;
                claim(arena, place);
                self.reserve.note(region, usage_of(arena));
            }
        }
        for range in memory {
            claim(&mut self.common, range);
        }
    }

    /// The figures for all three regions together.
    pub fn usage(&self) -> HeapUsage {
        let reserved = self.reserved.iter().map(|(arena, _)| usage_of(arena));
        reserved.fold(usage_of(&self.common), |sum, part| HeapUsage {
            used: sum.used + part.used,
            total: sum.total + part.total,
        })
    }

    /// Takes a block from the first region that has room, of those that the kernel allows now.
    ///
    /// # Safety
    ///
    /// The size must not be zero.
    pub unsafe fn allocate(&mut self, layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: the caller vouches for the size.
        let allocate = |arena: &mut Arena| unsafe { arena.allocate(layout) };
        allocate(&mut self.common).or_else(|| {
            let mut allowed = self.reserve.regions_for(layout.size()).iter();
            allowed.find_map(|region| {
                let index = RESERVED.iter().position(|reserved| reserved == region)?;
                self.in_reserved(index, allocate)
            })
        })
    }

    /// Gives a block back.
    ///
    /// # Safety
    ///
    /// It must be a live block of this heap, with this layout.
    pub unsafe fn deallocate(&mut self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller vouches for the block, and its address names its arena.
        let deallocate = |arena: &mut Arena| unsafe { arena.deallocate(block, layout) };
        match self.reserved_index(block) {
            Some(index) => self.in_reserved(index, deallocate),
            None => deallocate(&mut self.common),
        }
    }

    /// Changes a block's size without moving it, and says whether it could. One in the reserve
    /// must move to grow, which takes it out of there if there is room again.
    ///
    /// # Safety
    ///
    /// As for [`Self::deallocate`], and `size` must not be zero.
    pub unsafe fn resize(&mut self, block: *mut u8, layout: Layout, size: usize) -> bool {
        // SAFETY: as in `deallocate`.
        let resize = |arena: &mut Arena| unsafe { arena.try_realloc_in_place(block, layout, size) };
        match self.reserved_index(block) {
            Some(index) => size <= layout.size() && self.in_reserved(index, resize),
            None => resize(&mut self.common),
        }
    }

    fn reserved_index(&self, block: *mut u8) -> Option<usize> {
        self.reserved
            .iter()
            .position(|(_, place)| place.contains(&block.addr()))
    }

    #[cold]
    fn in_reserved<R>(&mut self, index: usize, action: impl FnOnce(&mut Arena) -> R) -> R {
        let arena = &mut self.reserved[index].0;
        let result = action(arena);
        self.reserve.note(RESERVED[index], usage_of(arena));
        result
    }
}

/// Moves a block to one of another size, as `GlobalAlloc::realloc` does by default.
///
/// # Safety
///
/// As for `GlobalAlloc::realloc`.
pub unsafe fn relocate(
    allocator: &impl core::alloc::GlobalAlloc,
    block: *mut u8,
    layout: Layout,
    size: usize,
) -> *mut u8 {
    // SAFETY: the caller promises that `size` makes a valid layout at this alignment. Both blocks
    // are live and distinct during the copy, which fits the smaller.
    unsafe {
        let moved = allocator.alloc(Layout::from_size_align_unchecked(size, layout.align()));
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(block, size.min(layout.size()));
            allocator.dealloc(block, layout);
        }
        moved
    }
}
