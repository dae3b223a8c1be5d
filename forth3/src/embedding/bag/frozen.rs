//! What freezing needs of a bag: how it differs from a relative, and handles that keep their numbers.

use core::sync::atomic::Ordering::Relaxed;

use super::{Bag, FIRST_HANDLE, Node};
use crate::{error::Result, image::ensure};

impl<V> Node<V> {
    /// A handle of its own, and how many of the lowest bits the others may differ from that in.
    fn span(&self) -> (i32, u8) {
        match *self {
            Self::Leaf { handle, .. } => (handle, 0),
            Self::Branch { sample, bit, .. } => (sample, bit + 1),
        }
    }

    fn visit(&self, each: &mut dyn FnMut(i32) -> Result) -> Result {
        match self {
            Self::Leaf { handle, .. } => each(*handle),
            Self::Branch { halves, .. } => halves.iter().try_for_each(|half| half.visit(each)),
        }
    }

    /// Visits the handles of both trees, but not those in the parts that they share.
    fn visit_unshared(&self, other: &Self, each: &mut dyn FnMut(i32) -> Result) -> Result {
        let ((ours, our_bits), (theirs, their_bits)) = (self.span(), other.span());
        match (self, other) {
            _ if core::ptr::eq(self, other) => Ok(()),
            _ if our_bits < their_bits => other.visit_unshared(self, each),
            (Self::Branch { bit, halves, .. }, _) if (ours ^ theirs) >> our_bits == 0 => {
                match other {
                    Self::Branch { halves: others, .. } if our_bits == their_bits => {
                        (halves.iter().zip(others)).try_for_each(|(a, b)| a.visit_unshared(b, each))
                    }
                    _ => {
                        let half = super::half_for(theirs, *bit);
                        halves[1 - half].visit(each)?;
                        halves[half].visit_unshared(other, each)
                    }
                }
            }
            _ => self.visit(each).and_then(|()| other.visit(each)),
        }
    }
}

#[doc(hidden)]
impl<V: Clone> Bag<V> {
    /// Gives `each` every handle that the two bags may not have alike, perhaps more than once. For
    /// clones, that takes time by their differences and not by their size.
    pub fn compare(&self, other: &Self, each: &mut dyn FnMut(i32) -> Result) -> Result {
        [self, other]
            .into_iter()
            .filter_map(Self::newest)
            .try_for_each(|(handle, _)| each(handle))?;
        match (&self.root, &other.root) {
            (Some(ours), Some(theirs)) => ours.visit_unshared(theirs, each),
            (Some(only), None) | (None, Some(only)) => only.visit(each),
            (None, None) => Ok(()),
        }
    }

    /// As [`Bag::get`], with no error to make.
    pub fn look_up(&self, handle: i32) -> Option<&V> {
        self.find(handle)
    }

    /// Gives a handle its object, or takes that away.
    pub fn restore(&mut self, handle: i32, object: Option<V>) -> Result {
        ensure(handle >= FIRST_HANDLE, "a handle")?;
        if self.contains(handle) {
            self.remove(handle)?;
        }
        object
            .into_iter()
            .for_each(|object| self.put(handle, object));
        Ok(())
    }

    /// The number of the next handle, of this bag and all its clones.
    pub fn next_handle(&self) -> i32 {
        self.next_handle.load(Relaxed)
    }

    /// Leaves the numbers under `next` unused, so that a thawed program's stale handles stay stale.
    pub fn skip_to(&self, next: i32) {
        self.next_handle.fetch_max(next, Relaxed);
    }
}
