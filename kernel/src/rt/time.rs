//! Instants, and the tickless timers behind [`Kernel::sleep`].

use alloc::collections::BTreeMap;
pub use core::time::Duration;
use core::{
    cell::{Cell, RefCell},
    fmt,
    num::NonZeroU64,
    ops::{Add, Sub},
    pin::Pin,
    task::{Context, Poll, Waker},
};

use super::Kernel;

/// Timers that one tick may fire, which keeps a tick short.
const FIRED_PER_TICK: usize = 64;

/// A time since boot. Arithmetic on it saturates.
///
/// ```
/// use holdall_kernel::time::{Duration, Instant};
///
/// let later = Instant::BOOT + Duration::from_secs(2);
/// assert_eq!(later.as_millis(), 2000);
/// assert_eq!(Instant::BOOT - later, Duration::ZERO);
/// assert_eq!(later + Duration::MAX, Instant::NEVER);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(u64);

impl Instant {
    /// The moment of boot.
    pub const BOOT: Self = Self(0);
    /// A time that never comes.
    pub const NEVER: Self = Self(u64::MAX);

    /// The instant this many nanoseconds after boot.
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    /// Nanoseconds since boot.
    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    /// Whole microseconds since boot.
    pub const fn as_micros(self) -> u64 {
        self.0 / 1_000
    }

    /// Whole milliseconds since boot.
    pub const fn as_millis(self) -> u64 {
        self.0 / 1_000_000
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        let nanos = u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX);
        Self(self.0.saturating_add(nanos))
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

/// The deadline of [`Kernel::timeout`] passed first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimedOut;

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("timed out")
    }
}

impl core::error::Error for TimedOut {}

/// Orders timers by deadline, and equal deadlines by age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TimerKey {
    deadline: Instant,
    serial: NonZeroU64,
}

pub(crate) struct Timers {
    pending: RefCell<BTreeMap<TimerKey, Waker>>,
    serial: Cell<NonZeroU64>,
}

impl Timers {
    pub(crate) fn new() -> Self {
        let timers = Self {
            pending: RefCell::default(),
            serial: Cell::new(NonZeroU64::MIN),
        };
        // A map keeps its root node once it has had one. One timer that never fires
        // means that the first sleep does not show up as a leak.
        timers.start(Instant::NEVER, Waker::noop());
        timers
    }

    fn start(&self, deadline: Instant, waker: &Waker) -> NonZeroU64 {
        let serial = self.serial.replace(self.serial.get().saturating_add(1));
        let key = TimerKey { deadline, serial };
        self.pending.borrow_mut().insert(key, waker.clone());
        serial
    }

    /// Wakes those whose time has come. The clock is read only if a timer is running.
    pub(crate) fn fire(&self, clock: impl FnOnce() -> Instant) {
        let mut pending = self.pending.borrow_mut();
        if pending.len() == 1 {
            return;
        }
        let now = clock();
        for _ in 0..FIRED_PER_TICK {
            match pending.first_entry() {
                Some(timer) if timer.key().deadline <= now => timer.remove().wake(),
                _ => break,
            }
        }
    }

    pub(crate) fn next_deadline(&self) -> Option<Instant> {
        let deadline = self.pending.borrow().first_key_value()?.0.deadline;
        (deadline != Instant::NEVER).then_some(deadline)
    }
}

/// A future that is ready at a deadline. Dropping it cancels its timer.
#[must_use = "a sleep does nothing unless it is awaited"]
pub struct Sleep {
    kernel: Kernel,
    deadline: Instant,
    /// That of its timer, while one is running.
    serial: Option<NonZeroU64>,
}

impl Sleep {
    #[cfg(feature = "optimiser")]
    pub(crate) fn deadline(&self) -> Instant {
        self.deadline
    }

    pub(crate) fn new(kernel: Kernel, deadline: Instant) -> Self {
        Self {
            kernel,
            deadline,
            serial: None,
        }
    }

    fn timer(&self) -> Option<TimerKey> {
        let deadline = self.deadline;
        self.serial.map(|serial| TimerKey { deadline, serial })
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.get_mut();
        let timers = this.kernel.timers();
        match this.timer() {
            None if this.deadline <= this.kernel.now() => return Poll::Ready(()),
            None => this.serial = Some(timers.start(this.deadline, cx.waker())),
            Some(key) => match timers.pending.borrow_mut().get_mut(&key) {
                Some(waker) => waker.clone_from(cx.waker()),
                None => {
                    this.serial = None;
                    return Poll::Ready(());
                }
            },
        }
        Poll::Pending
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        if let Some(key) = self.timer() {
            self.kernel.timers().pending.borrow_mut().remove(&key);
        }
    }
}
