//! Time, from the `time` CSR, and the CLINT's alarm. There is no periodic tick.

use core::sync::atomic::{AtomicU64, Ordering};
use core::time::Duration;

use holdall_kernel::time::{Instant, TimedOut};
use riscv::register::time;

use crate::mmio::Block;

/// The D1 has no `mtime` register and takes `mtimecmp` only in halves. QEMU does not mind.
const COMPARE_LOW: usize = 0x4000;
const COMPARE_HIGH: usize = 0x4004;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

static CLINT: Block = Block::unplaced();
static HERTZ: AtomicU64 = AtomicU64::new(1);
static BOOT_TICKS: AtomicU64 = AtomicU64::new(0);

/// # Safety
///
/// There must be a CLINT at `base`.
pub(crate) unsafe fn init(base: usize, hertz: u64) {
    // SAFETY: the offsets in this file are those of hart 0's compare register.
    unsafe { CLINT.place(base) };
    HERTZ.store(hertz, Ordering::Relaxed);
    BOOT_TICKS.store(time::read64(), Ordering::Relaxed);
}

/// The time since boot.
pub(crate) fn now() -> Instant {
    let hertz = HERTZ.load(Ordering::Relaxed);
    let ticks = time::read64() - BOOT_TICKS.load(Ordering::Relaxed);
    Instant::from_nanos(ticks / hertz * NANOS_PER_SECOND + ticks % hertz * NANOS_PER_SECOND / hertz)
}

/// Holds the timer interrupt pending from `when` on.
pub(crate) fn set_alarm(when: Instant) {
    let hertz = HERTZ.load(Ordering::Relaxed);
    let (seconds, nanos) = (
        when.as_nanos() / NANOS_PER_SECOND,
        when.as_nanos() % NANOS_PER_SECOND,
    );
    // Rounding up means that `now` has reached `when` by the time the alarm rings.
    let since_boot = seconds * hertz + (nanos * hertz).div_ceil(NANOS_PER_SECOND);
    let ticks = BOOT_TICKS.load(Ordering::Relaxed) + since_boot;
    // In this order no value in between lies in the past.
    CLINT.write(COMPARE_LOW, u32::MAX);
    CLINT.write(COMPARE_HIGH, (ticks >> 32) as u32);
    CLINT.write(COMPARE_LOW, ticks as u32);
}

/// Spins until `done`, for at most `limit`. For waits of microseconds, and for use before the
/// kernel starts or after it has stopped.
pub fn spin_until(limit: Duration, mut done: impl FnMut() -> bool) -> Result<(), TimedOut> {
    let deadline = now() + limit;
    loop {
        // Read first, so that a long interrupt between the two cannot fake a timeout.
        let expired = now() > deadline;
        if done() {
            return Ok(());
        }
        if expired {
            return Err(TimedOut);
        }
    }
}

/// Spins for at least `duration`.
pub fn spin(duration: Duration) {
    let deadline = now() + duration;
    while now() <= deadline {}
}
