//! Handles that a job was given on its stack. A failure empties the stack, and nobody could release
//! them after that, so the VM does.

use alloc::vec::Vec;

use super::{Forth, handles::Objects};
use crate::machine::Machine;

/// A handle that a word has pushed is taken to be among this many cells at the top.
const REACH: usize = 256;

#[derive(Default)]
pub(super) struct Gifts {
    /// In the order of their numbers, each with whether the last search met it.
    handles: Vec<(i32, bool)>,
    /// Those from here on have just been made, and may be the host's own.
    sure: usize,
    /// How many were left when those that have been released were last forgotten.
    kept: usize,
    /// The last job keeps its handles, but for those that the host leaves on the stack.
    has_succeeded: bool,
}

/// When it may change whose a handle is.
#[derive(Clone, Copy)]
pub(super) enum Moment {
    /// Between jobs, the host pushes a cell. If that is a handle, the host knows it, and keeps it.
    Claimed(i32),
    /// A job starts or carries on. Of the handles that are new, those on the stack are the job's.
    Running,
    /// A job has run to its end, and may yet fail.
    Checking,
    Succeeded,
    Failed,
}

impl Gifts {
    /// Notes a new handle. If there is no memory for that, it lasts until it is released.
    pub(super) fn note(&mut self, handle: i32, is_held: impl Fn(i32) -> bool) {
        if self.sure == self.handles.len() && self.sure > 2 * self.kept + 16 {
            self.handles.retain(|&(handle, _)| is_held(handle));
            (self.sure, self.kept) = (self.handles.len(), self.handles.len());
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
    #[inline]
    pub(super) fn settle_gifts(&mut self, moment: Moment) {
        if let Some(objects) = &mut self.objects {
            let (bag, host) = (&self.setup.host_bag, &mut self.host);
            let mut from_host = |handle| drop(bag.map(|(.., release)| release(host, handle)));
            (objects.settle)(objects, &self.machine, moment, &mut from_host);
        }
    }
}

/// Releases a handle from the host's bag, if the VM uses that.
pub(super) type Release<'a> = &'a mut dyn FnMut(i32);

pub(super) fn settle(objects: &mut Objects, machine: &Machine, moment: Moment, from_host: Release) {
    let (gifts, stack) = (&mut objects.gifts, machine.data.as_slice().iter().copied());
    match moment {
        // What a callback is given, and what it makes, is the job's.
        Moment::Checking | Moment::Succeeded | Moment::Failed if machine.callbacks > 0 => {}
        Moment::Claimed(cell) => {
            if let Ok(at) = gifts
                .handles
                .binary_search_by_key(&cell, |&(handle, _)| handle)
            {
                gifts.handles.remove(at);
                gifts.sure -= usize::from(at < gifts.sure);
            }
        }
        Moment::Running if core::mem::take(&mut gifts.has_succeeded) => gifts.sift(0, stack, true),
        Moment::Running => gifts.sift(gifts.sure, stack.rev().take(REACH), true),
        Moment::Checking => gifts.has_succeeded = false,
        Moment::Succeeded => gifts.has_succeeded = true,
        Moment::Failed => take_back(objects, machine, from_host),
    }
}

/// Releases the handles of a job that has failed, but for those that it has stored: in a variable
/// or elsewhere in its memory, or in a constant or a definition.
fn take_back(objects: &mut Objects, machine: &Machine, from_host: Release) {
    let mut gifts = core::mem::take(&mut objects.gifts);
    let stored = machine
        .memory
        .bytes
        .array_windows()
        .map(|cell| i32::from_le_bytes(*cell));
    let compiled = machine.dictionary.numbers();
    gifts.sift(0, stored.chain(compiled), false);
    for (handle, _) in gifts.handles {
        // The program may have released it already.
        objects
            .release(handle)
            .unwrap_or_else(|_| from_host(handle));
    }
}
