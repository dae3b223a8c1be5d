//! The kernel's buffers and margins, which are smaller on a small heap.

/// From this size of heap on, buffers have their full size.
const ROOMY: usize = 1 << 20;

/// In bytes. They are set once, from the size of the heap as the kernel starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Sizes {
    /// The largest block that a region of the reserve gives, so that one cannot empty it.
    pub(crate) large_block: usize,
    /// The largest that it gives while a child's own code runs. A larger one can fail without harm.
    pub(crate) small_block: usize,
    /// The data and stacks of a typical new task.
    pub(crate) small_task: usize,
    /// What a shell that is over its quota may still take for each line, so that the user can
    /// always look around and free something.
    pub(crate) grace: usize,
    /// A console's input that is held before the device has to wait, and also the longest line.
    pub(crate) type_ahead: usize,
    /// Its output that is held before tasks have to.
    pub(crate) output: usize,
    /// The earlier lines that a shell keeps.
    pub(crate) history: usize,
    /// The reports of the last children that have failed.
    pub(crate) faults: usize,
}

impl Sizes {
    pub(crate) const FULL: Self = Self {
        // A file's transfer fits.
        large_block: 128 << 10,
        small_block: 12 << 10,
        small_task: 2 << 10,
        grace: 16 << 10,
        type_ahead: 64 << 10,
        output: 4 << 10,
        history: 128 << 10,
        faults: 4 << 10,
    };

    pub(crate) fn for_heap(total: usize) -> Self {
        if total >= ROOMY {
            return Self::FULL;
        }
        let rounded = 1 << total.max(1).ilog2();
        let share =
            |divisor: usize, least: usize, full| usize::clamp(rounded / divisor, least, full);
        Self {
            large_block: share(16, 4 << 10, Self::FULL.large_block),
            small_block: share(64, 2 << 10, Self::FULL.small_block),
            small_task: share(256, 512, Self::FULL.small_task),
            grace: share(64, 2 << 10, Self::FULL.grace),
            type_ahead: share(128, 512, Self::FULL.type_ahead),
            output: share(256, 256, Self::FULL.output),
            history: share(64, 512, Self::FULL.history),
            faults: share(256, 384, Self::FULL.faults),
        }
    }

    /// Whether the heap is too small for anything to keep room that it is not using.
    pub(crate) fn is_small(&self) -> bool {
        *self != Self::FULL
    }

    /// The most memory that one console's queues take.
    pub(crate) fn console(&self) -> usize {
        self.type_ahead + self.output
    }
}
