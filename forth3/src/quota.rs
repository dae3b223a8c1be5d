//! What a VM may spend: fuel, and the account that its every allocation is charged to.

use alloc::vec::Vec;
use core::ops::Deref;

use crate::{
    error::OutOfMemory,
    pointer::{Arc, is_unique, try_arc},
};

/// How much work [`Forth::run`](crate::Forth::run) may do before it returns.
///
/// A unit stands for a small, bounded time. A call, a backward branch or a built-in word burns one,
/// long code burns by its length, and bulk words and the compiler by the size of their job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fuel(pub u64);

/// Growth is charged as it happens. Nothing is refunded: after freeing, the machine recounts what
/// it holds, so no path can leak a charge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota {
    pub(crate) used: usize,
    pub(crate) limit: usize,
    /// How many bytes have been copied or zeroed since the machine last burnt fuel for that.
    pub(crate) work: usize,
}

/// What asking the allocator costs, as so many bytes copied.
const ALLOCATION_WORK: usize = 32;
/// Whether a shorter vector has to move depends on the host, so fuel must not.
const LONG_MOVE: usize = 64 << 10;

impl Quota {
    pub(crate) const fn new(limit: usize) -> Self {
        Self {
            used: 0,
            limit,
            work: 0,
        }
    }

    /// For allocations that no VM is charged for, but which may still fail.
    pub(crate) const fn unlimited() -> Self {
        Self::new(isize::MAX as usize)
    }

    pub(crate) fn note_work(&mut self, bytes: usize) {
        self.work = self.work.saturating_add(bytes);
    }

    /// As [`shrink`], noting the work.
    pub(crate) fn shrink<T>(&mut self, items: &mut Vec<T>, capacity: usize) {
        self.note_work(size_of_val(&items[..]));
        shrink(items, capacity);
    }

    pub(crate) fn room(&self) -> usize {
        self.limit.saturating_sub(self.used)
    }

    /// Makes room for `additional` more items.
    #[inline]
    pub(crate) fn reserve<T>(
        &mut self,
        items: &mut Vec<T>,
        additional: usize,
    ) -> Result<(), OutOfMemory> {
        if items.capacity() - items.len() >= additional {
            return Ok(());
        }
        let needed = items.len().saturating_add(additional);
        self.enlarge(items, needed, (items.capacity() / 2).max(3))
    }

    /// Makes room for `len` items in all, and no more.
    pub(crate) fn reserve_exactly<T>(
        &mut self,
        items: &mut Vec<T>,
        len: usize,
    ) -> Result<(), OutOfMemory> {
        match len > items.capacity() {
            true => self.enlarge(items, len, 0),
            false => Ok(()),
        }
    }

    /// Makes room for `needed` items in all and, if it can, for `spare` more. Firmware has a copy of
    /// this for each type of item, so the reckoning is done elsewhere.
    #[cold]
    #[inline(never)]
    fn enlarge<T>(
        &mut self,
        items: &mut Vec<T>,
        needed: usize,
        spare: usize,
    ) -> Result<(), OutOfMemory> {
        let before = items.capacity();
        let mut len = self
            .affordable(before, needed, spare, size_of::<T>())
            .ok_or(OutOfMemory)?;
        while items.try_reserve_exact(len - items.len()).is_err() {
            if core::mem::replace(&mut len, needed) == needed {
                return Err(OutOfMemory);
            }
        }
        self.note_growth(before * size_of::<T>(), footprint(items));
        Ok(())
    }

    #[inline(never)]
    fn affordable(&self, before: usize, needed: usize, spare: usize, size: usize) -> Option<usize> {
        let left = before
            .saturating_add(self.room() / size)
            .checked_sub(needed)?;
        // Spare capacity takes at most half of what is left, so it never starves another table.
        Some(needed + spare.min(left / 2))
    }

    #[inline(never)]
    fn note_growth(&mut self, before: usize, after: usize) {
        self.used += after - before;
        if before >= LONG_MOVE {
            self.note_work(before);
        }
    }

    /// Takes so many bytes, for something that is not a vector.
    pub(crate) fn charge(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        if bytes > self.room() {
            return Err(OutOfMemory);
        }
        self.used += bytes;
        Ok(())
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, items: &mut Vec<T>, item: T) -> Result<(), OutOfMemory> {
        self.reserve(items, 1)?;
        // This test lets the compiler leave out the growth that `push` would otherwise bring.
        if items.len() < items.capacity() {
            items.push(item);
        }
        Ok(())
    }

    pub(crate) fn extend<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        more: &[T],
    ) -> Result<(), OutOfMemory> {
        self.reserve(items, more.len())?;
        self.note_work(size_of_val(more));
        if more.len() <= items.capacity() - items.len() {
            items.extend_from_slice(more);
        }
        Ok(())
    }

    /// Lengthens `items` to at least `len`.
    pub(crate) fn pad<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        len: usize,
        fill: T,
    ) -> Result<(), OutOfMemory> {
        if len > items.len() {
            self.reserve(items, len - items.len())?;
            self.note_work((len - items.len()) * size_of::<T>());
            items.resize(len, fill);
        }
        Ok(())
    }

    pub(crate) fn copy<T: Clone>(&mut self, items: &[T]) -> Result<Vec<T>, OutOfMemory> {
        let mut copy = Vec::new();
        self.reserve_exactly(&mut copy, items.len())?;
        self.extend(&mut copy, items)?;
        self.note_work(ALLOCATION_WORK);
        Ok(copy)
    }
}

/// As [`Vec::shrink_to`], which aborts if the allocator has to move the items and cannot.
pub(crate) fn shrink<T>(items: &mut Vec<T>, capacity: usize) {
    let (capacity, mut smaller) = (capacity.max(items.len()), Vec::new());
    if items.capacity() > capacity && smaller.try_reserve_exact(capacity).is_ok() {
        smaller.append(items);
        *items = smaller;
    }
}

/// Whether something with room for `capacity` bytes has more than growing to `len` leaves.
pub(crate) fn is_oversized(capacity: usize, len: usize) -> bool {
    capacity.saturating_sub(len) > len / 2 + 256
}

/// Frees a vector's spare room, if that is more than growing leaves.
pub(crate) fn trim<T>(items: &mut Vec<T>) {
    if is_oversized(footprint(items), size_of_val(&items[..])) {
        shrink(items, 0);
    }
}

/// The bytes that a vector holds on the heap.
pub(crate) fn footprint<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// State that a fork can copy and a quota can count.
pub(crate) trait Charged: Sized {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory>;
    fn footprint(&self) -> usize;
}

/// State that a fork shares until one side writes to it. Only a writer pays for it.
pub(crate) struct Shared<T> {
    value: Arc<T>,
    written: bool,
}

impl<T: Charged> Shared<T> {
    pub(crate) fn new(value: T) -> Result<Self, OutOfMemory> {
        Ok(Self {
            value: try_arc(value)?,
            written: true,
        })
    }

    pub(crate) fn fork(&self) -> Self {
        Self {
            value: Arc::clone(&self.value),
            written: false,
        }
    }

    #[cfg(feature = "freeze")]
    pub(crate) fn is_written(&self) -> bool {
        self.written
    }

    /// A fork, for a holder that pays for it if `written`.
    #[cfg(feature = "freeze")]
    pub(crate) fn held_as(&self, written: bool) -> Self {
        Self {
            written,
            ..self.fork()
        }
    }

    pub(crate) fn edit(&mut self, quota: &mut Quota) -> Result<&mut T, OutOfMemory> {
        if !is_unique(&self.value) {
            let mut after = Quota {
                used: quota.used.saturating_sub(self.footprint()),
                ..*quota
            };
            let copy = self.value.try_clone(&mut after);
            quota.work = after.work;
            self.value = try_arc(copy?)?;
            *quota = after;
        } else if !self.written {
            quota.used += self.value.footprint();
        }
        self.written = true;
        Arc::get_mut(&mut self.value).ok_or(OutOfMemory)
    }

    /// As [`Self::edit`], if that has nothing to copy or to pay for.
    #[cfg(feature = "optimiser")]
    #[inline]
    pub(crate) fn own(&mut self) -> Option<&mut T> {
        Arc::get_mut(&mut self.value).filter(|_| self.written)
    }

    pub(crate) fn footprint(&self) -> usize {
        if self.written {
            self.value.footprint()
        } else {
            0
        }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
