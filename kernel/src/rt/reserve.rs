//! The parts of the heap that programs cannot fill or splinter.

use core::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};

use super::{HeapUsage, Sizes};

/// A part of the heap that is used only when the rest has no room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// For shells and drivers.
    System,
    /// For what the kernel allocates on a child's behalf and cannot do without.
    Slack,
}

/// On whose behalf the kernel is allocating.
#[derive(Clone, Copy)]
pub(crate) enum Claimant {
    System,
    /// The kernel, as it serves a child.
    Child,
    /// A child's VM, or anybody's new task.
    Program,
}

/// What the kernel and a platform's allocator tell each other about the [`Region`]s.
///
/// Figures cannot show that free memory is in splinters, and most of Rust's allocations cannot
/// fail. So an allocator whose memory really ends sets each region apart at the start, turns to
/// them when it has no other room, and [notes](Self::note) how full they are. The platform gives
/// this to the kernel through [`Platform::reserve`](crate::Platform::reserve).
#[derive(Debug)]
pub struct Reserve {
    claimant: AtomicU8,
    large_block: AtomicUsize,
    small_block: AtomicUsize,
    used: [AtomicUsize; 2],
    total: [AtomicUsize; 2],
}

impl Reserve {
    /// One whose regions are yet to be set apart.
    pub const fn new() -> Self {
        Self {
            claimant: AtomicU8::new(Claimant::System as u8),
            large_block: AtomicUsize::new(Sizes::FULL.large_block),
            small_block: AtomicUsize::new(Sizes::FULL.small_block),
            used: [const { AtomicUsize::new(0) }; 2],
            total: [const { AtomicUsize::new(0) }; 2],
        }
    }

    /// How many bytes to set apart for a region, in one piece, out of a heap of `total`.
    pub fn size_of(region: Region, total: usize) -> usize {
        match region {
            Region::System => (total / 32).clamp((total / 8).min(512 << 10), 4 << 20),
            Region::Slack => (total / 128).clamp((total / 16).min(128 << 10), 1 << 20),
        }
    }

    /// The regions to try, in order, for a block that the rest of the heap has no room for.
    pub fn regions_for(&self, bytes: usize) -> &'static [Region] {
        let is = |claimant| self.claimant.load(Relaxed) == claimant as u8;
        let exceeds = |limit: &AtomicUsize| bytes > limit.load(Relaxed);
        if exceeds(&self.large_block) || exceeds(&self.small_block) && is(Claimant::Program) {
            &[]
        } else if is(Claimant::System) {
            &[Region::System, Region::Slack]
        } else {
            &[Region::Slack, Region::System]
        }
    }

    /// Records a region's figures, whenever they change.
    pub fn note(&self, region: Region, usage: HeapUsage) {
        self.used[region as usize].store(usage.used, Relaxed);
        self.total[region as usize].store(usage.total, Relaxed);
    }

    pub(super) fn limit_blocks(&self, sizes: &Sizes) {
        self.large_block.store(sizes.large_block, Relaxed);
        self.small_block.store(sizes.small_block, Relaxed);
    }

    pub(crate) fn usage(&self, region: Region) -> HeapUsage {
        HeapUsage {
            used: self.used[region as usize].load(Relaxed),
            total: self.total[region as usize].load(Relaxed),
        }
    }

    /// The figures for both regions together.
    pub(crate) fn whole(&self) -> HeapUsage {
        let (system, slack) = (self.usage(Region::System), self.usage(Region::Slack));
        HeapUsage {
            used: system.used + slack.used,
            total: system.total + slack.total,
        }
    }

    /// Has what is allocated count as `claimant`'s, until the result is dropped.
    pub(crate) fn claim_for(&self, claimant: Claimant) -> Claim<'_> {
        let outer = self.claimant.load(Relaxed);
        self.claimant.store(claimant as u8, Relaxed);
        Claim {
            reserve: self,
            outer,
        }
    }
}

impl Default for Reserve {
    fn default() -> Self {
        Self::new()
    }
}

/// See [`Reserve::claim_for`].
pub(crate) struct Claim<'a> {
    reserve: &'a Reserve,
    outer: u8,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.reserve.claimant.store(self.outer, Relaxed);
    }
}
