//! How drivers wait for hardware. Every wait has a limit.

use core::cell::Cell;
use core::future::poll_fn;
use core::task::{Poll, Waker};
use core::time::Duration;

use critical_section::Mutex;
use holdall_kernel::Kernel;
use holdall_kernel::time::TimedOut;

use crate::clock;

/// An interrupt handler's way to tell one waiting driver to look at its device again.
pub struct Signal(Mutex<Cell<Option<Waker>>>);

impl Signal {
    /// A signal that nobody waits for.
    pub const fn new() -> Self {
        Self(Mutex::new(Cell::new(None)))
    }

    /// Wakes the driver, if it is waiting.
    pub fn raise(&self) {
        if let Some(waker) = critical_section::with(|cs| self.0.borrow(cs).take()) {
            waker.wake();
        }
    }

    /// Has the next [`raise`](Self::raise) wake `waker`. Call it before looking at the device.
    pub(crate) fn subscribe(&self, waker: &Waker) {
        critical_section::with(|cs| self.0.borrow(cs).set(Some(waker.clone())));
    }

    /// Waits until `check` finds something, trying at once and after each raise.
    pub async fn until<T>(
        &self,
        kernel: &Kernel,
        limit: Duration,
        mut check: impl FnMut() -> Option<T>,
    ) -> Result<T, TimedOut> {
        let found = poll_fn(|cx| {
            self.subscribe(cx.waker());
            check().map_or(Poll::Pending, Poll::Ready)
        });
        kernel.timeout(limit, found).await
    }
}

impl Default for Signal {
    fn default() -> Self {
        Self::new()
    }
}

/// Waits for a condition that raises no interrupt: spinning at first, and then between sleeps.
pub async fn poll_until(
    kernel: &Kernel,
    limit: Duration,
    mut done: impl FnMut() -> bool,
) -> Result<(), TimedOut> {
    const SPIN: Duration = Duration::from_micros(30);
    const NAP: Duration = Duration::from_micros(250);
    if clock::spin_until(SPIN, &mut done).is_ok() {
        return Ok(());
    }
    let deadline = kernel.now() + limit;
    while !done() {
        if kernel.now() > deadline {
            return Err(TimedOut);
        }
        kernel.sleep(NAP).await;
    }
    Ok(())
}
