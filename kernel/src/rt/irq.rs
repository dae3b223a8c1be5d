//! A fixed queue between an interrupt handler (or a thread) and a job.

use core::cell::RefCell;

use critical_section::Mutex;
use heapless::Deque;
use maitake_sync::WaitCell;

/// A queue of up to `N` items that never allocates and can be a `static`.
///
/// A handler uses [`push`](Self::push) or [`pop`](Self::pop), and at most one job
/// waits at each end.
///
/// ```
/// use holdall_kernel::IrqQueue;
///
/// static RECEIVED: IrqQueue<u8, 2> = IrqQueue::new();
///
/// // In the handler, which cannot wait:
/// assert_eq!(RECEIVED.push(b'a'), Ok(()));
/// assert_eq!(RECEIVED.push(b'b'), Ok(()));
/// assert_eq!(RECEIVED.push(b'c'), Err(b'c'));
///
/// // In the driver:
/// # holdall_kernel::testing::Machine::new().block_on(async {
/// assert_eq!(RECEIVED.recv().await, b'a');
/// # });
/// ```
pub struct IrqQueue<T, const N: usize> {
    items: Mutex<RefCell<Deque<T, N>>>,
    filled: WaitCell,
    drained: WaitCell,
}

impl<T, const N: usize> IrqQueue<T, N> {
    /// An empty queue.
    pub const fn new() -> Self {
        Self {
            items: Mutex::new(RefCell::new(Deque::new())),
            filled: WaitCell::new(),
            drained: WaitCell::new(),
        }
    }

    /// Adds an item, or hands it back if the queue is full.
    pub fn push(&self, item: T) -> Result<(), T> {
        self.with(|items| items.push_back(item))?;
        self.filled.wake();
        Ok(())
    }

    /// Takes the oldest item.
    pub fn pop(&self) -> Option<T> {
        let item = self.with(Deque::pop_front)?;
        self.drained.wake();
        Some(item)
    }

    /// Whether [`pop`](Self::pop) would find nothing.
    pub fn is_empty(&self) -> bool {
        self.with(|items| items.is_empty())
    }

    /// Whether [`push`](Self::push) would be refused.
    pub fn is_full(&self) -> bool {
        self.with(|items| items.is_full())
    }

    /// Waits for an item. Cancelling this loses nothing.
    pub async fn recv(&self) -> T {
        loop {
            let filled = self.filled.subscribe().await;
            if let Some(item) = self.pop() {
                return item;
            }
            // The cells are never closed.
            filled.await.ok();
        }
    }

    /// Waits for room and adds an item.
    pub async fn send(&self, mut item: T) {
        loop {
            let drained = self.drained.subscribe().await;
            match self.push(item) {
                Ok(()) => return,
                Err(refused) => item = refused,
            }
            drained.await.ok();
        }
    }

    /// Waits until [`push`](Self::push) would be accepted.
    pub async fn room(&self) {
        self.drained.wait_for(|| !self.is_full()).await.ok();
    }

    fn with<R>(&self, action: impl FnOnce(&mut Deque<T, N>) -> R) -> R {
        critical_section::with(|cs| action(&mut self.items.borrow_ref_mut(cs)))
    }
}

impl<T, const N: usize> Default for IrqQueue<T, N> {
    fn default() -> Self {
        Self::new()
    }
}
