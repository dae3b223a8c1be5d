//! Handles that a job was given on its stack. A failure empties the stack, and nobody could release
//! them after that, so the VM does.

use alloc::vec::Vec;

use super::Forth;
use crate::Bag;

/// A handle that a word has pushed is taken to be among this many cells at the top.
const REACH: usize = 256;

#[derive(Default)]
pub(super) struct Gifts {
    /// In the order of their numbers, each with whether the last search met it.
    handles: Vec<(i32, bool)>,
    /// Those from here on have just been made, and may be the host's own.
    sure: usize,
}

impl Gifts {
    /// Notes a new handle. If there is no memory for that, it lasts until it is released.
    pub(super) fn note<V>(&mut self, handle: i32, bag: &Bag<V>, held: u32) {
        if self.sure == self.handles.len() && self.sure > 2 * held as usize + 16 {
            self.handles.retain(|&(handle, _)| bag.contains(handle));
            self.sure = self.handles.len();
        }
        // The count wraps after 2³¹ handles.
        if self.handles.last().is_some_and(|&(last, _)| last > handle) {
            *self = Self::default();
        }
        if self.handles.try_reserve(1).is_ok() {
            self.handles.push((handle, false));
        }
    }

    /// Of the handles from `first` on, keeps those that are among `cells`, or else the others.
    fn sift(&mut self, first: usize, cells: impl Iterator<Item = i32>, keeps_met: bool) {
        let handles = &mut self.handles[first..];
        let (Some(&(lowest, _)), Some(&(highest, _))) = (handles.first(), handles.last()) else {
            return;
        };
        for cell in cells.filter(|cell| (lowest..=highest).contains(cell)) {
            if let Ok(at) = handles.binary_search_by_key(&cell, |&(handle, _)| handle) {
                handles[at].1 = true;
            }
        }
        let others = |(_, is_met): &mut (i32, bool)| core::mem::take(is_met) != keeps_met;
        self.handles.extract_if(first.., others).for_each(drop);
        self.sure = self.handles.len();
    }
}

impl<T> Forth<T> {
    /// Of the handles that the host has just made, those that it has pushed are the job's.
    #[inline]
    pub(super) fn hand_over_gifts(&mut self) {
        if let Some(objects) = &mut self.objects {
            let pushed = self.machine.data.as_slice().iter().rev().take(REACH);
            let gifts = &mut objects.gifts;
            gifts.sift(gifts.sure, pushed.copied(), true);
        }
    }

    /// A job that has succeeded keeps its handles. Those on the stack pass to the next job.
    pub(super) fn keep_gifts(&mut self) {
        if let Some(objects) = &mut self.objects {
            objects
                .gifts
                .sift(0, self.machine.data.as_slice().iter().copied(), true);
        }
    }

    /// Releases the handles of a job that has failed, but for those that it has stored: in a
    /// variable or elsewhere in its memory, or in a constant or a definition.
    pub(super) fn take_back_gifts(&mut self) {
        let Some(objects) = &mut self.objects else {
            return;
        };
        let mut gifts = core::mem::take(&mut objects.gifts);
        let stored = self
            .machine
            .memory
            .bytes
            .array_windows()
            .map(|cell| i32::from_le_bytes(*cell));
        let compiled = self
            .machine
            .dictionary
            .code
            .instrs
            .iter()
            .map(|instr| instr.imm);
        gifts.sift(0, stored.chain(compiled), false);
        for (handle, _) in gifts.handles {
            // The program may have released it already.
            self.release(handle).ok();
        }
    }
}
