//! A bounded byte queue between jobs.

use alloc::collections::VecDeque;
use core::{
    cell::{Cell, RefCell},
    fmt,
};

use maitake_sync::WaitQueue;

/// An empty pipe keeps this much memory, so that light use never allocates.
const RESTING_CAPACITY: usize = 256;

/// The other end has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("closed")
    }
}

impl core::error::Error for Closed {}

/// A byte queue that the kernel fills and a driver reads. It takes memory only as it
/// fills, and cancelling a read loses nothing.
pub struct Pipe {
    bytes: RefCell<VecDeque<u8>>,
    capacity: Cell<usize>,
    resting_capacity: Cell<usize>,
    closed: Cell<bool>,
    changed: WaitQueue,
    /// How often that has been woken.
    changes: Cell<u32>,
}

impl Pipe {
    /// An empty pipe that holds up to `capacity` bytes.
    pub(crate) fn new(capacity: usize) -> Self {
        Self {
            bytes: RefCell::new(VecDeque::with_capacity(capacity.min(RESTING_CAPACITY))),
            capacity: Cell::new(capacity),
            resting_capacity: Cell::new(RESTING_CAPACITY),
            closed: Cell::new(false),
            changed: WaitQueue::new(),
            changes: Cell::new(0),
        }
    }

    /// Bytes waiting to be read.
    pub fn len(&self) -> usize {
        self.bytes.borrow().len()
    }

    /// Whether there is nothing to read.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Bytes that can be written without waiting.
    pub(crate) fn room(&self) -> usize {
        self.capacity().saturating_sub(self.len())
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity.get()
    }

    /// Lowers its capacity. What is queued stays.
    pub(crate) fn limit_to(&self, capacity: usize) {
        self.capacity.update(|old| old.min(capacity));
    }

    /// Refuses further writes. What is queued can still be read.
    pub(crate) fn close(&self) {
        self.closed.set(true);
        self.notify();
    }

    /// Whether the pipe has been closed.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get()
    }

    /// Queues as much as fits, and says how much that was.
    pub(crate) fn try_write(&self, bytes: &[u8]) -> Result<usize, Closed> {
        if self.is_closed() {
            return Err(Closed);
        }
        let count = bytes.len().min(self.room());
        if count > 0 {
            self.bytes.borrow_mut().extend(&bytes[..count]);
            self.notify();
        }
        Ok(count)
    }

    /// Takes what is there, up to the size of `buffer`.
    pub fn try_read(&self, buffer: &mut [u8]) -> usize {
        let count = buffer.len().min(self.len());
        for (slot, byte) in buffer.iter_mut().zip(self.bytes.borrow().iter()) {
            *slot = *byte;
        }
        self.discard(count);
        count
    }

    /// Waits for at least one byte. Zero means closed and empty.
    pub async fn read(&self, buffer: &mut [u8]) -> usize {
        self.readable().await;
        self.try_read(buffer)
    }

    /// Waits until there is something to read, or the pipe is closed.
    pub async fn readable(&self) {
        self.until(|| !self.is_empty() || self.is_closed()).await;
    }

    /// Takes all its memory now and keeps it, so that no write allocates.
    pub(crate) fn preallocate(&self) {
        let room = self.room();
        self.resting_capacity.set(self.capacity());
        self.bytes.borrow_mut().reserve_exact(room);
    }

    #[cfg(feature = "freeze")]
    pub(crate) fn contents(&self) -> Result<alloc::vec::Vec<u8>, crate::rt::NoRoom> {
        crate::rt::try_copy(self.bytes.borrow_mut().make_contiguous())
    }

    pub(crate) fn peek(&self) -> Option<u8> {
        self.bytes.borrow().front().copied()
    }

    /// How many of the first bytes are those of `start`.
    pub(crate) fn shares_with(&self, start: &[u8]) -> usize {
        let bytes = self.bytes.borrow();
        bytes.iter().zip(start).take_while(|(a, b)| a == b).count()
    }

    pub(crate) fn position(&self, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        self.bytes.borrow().iter().copied().position(wanted)
    }

    pub(crate) fn discard(&self, count: usize) {
        if count == 0 {
            return;
        }
        let mut bytes = self.bytes.borrow_mut();
        bytes.drain(..count);
        if bytes.is_empty() {
            bytes.shrink_to(self.resting_capacity.get());
        }
        self.notify();
    }

    /// Waits for a condition, which is tested again after each change.
    pub(crate) async fn until(&self, mut condition: impl FnMut() -> bool) {
        while !condition() {
            // The queue is never closed, and nothing runs between the test and
            // the wait, so no change is missed.
            self.changed.wait().await.ok();
        }
    }

    pub(crate) fn notify(&self) {
        self.changes.update(|count| count.wrapping_add(1));
        self.changed.wake_all();
    }

    pub(super) fn changes(&self) -> u32 {
        self.changes.get()
    }
}
