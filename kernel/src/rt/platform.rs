//! What the kernel needs from the machine under it.

use core::task::Waker;

use forth3::Engine;

use super::{Instant, Reserve};

/// A clock, heap figures and a power switch. Devices are not part of this:
/// their drivers are futures, which the platform passes to [`Kernel::spawn`].
///
/// [`Kernel::spawn`]: crate::Kernel::spawn
///
/// ```
/// use holdall_kernel::{HeapUsage, Kernel, Next, Platform, Power, time::Instant};
///
/// struct Desktop(std::time::Instant);
///
/// impl Platform for Desktop {
///     fn now(&self) -> Instant {
///         Instant::BOOT + self.0.elapsed()
///     }
///
///     // A real platform asks its allocator.
///     fn heap(&self) -> HeapUsage {
///         HeapUsage { used: 0, total: 64 << 20 }
///     }
///
///     fn power(&self, _: Power) {
///         std::process::exit(0);
///     }
/// }
///
/// let kernel = Kernel::new(Desktop(std::time::Instant::now()));
/// assert_eq!(kernel.heap().free(), 64 << 20);
/// assert_eq!(kernel.tick(), Next::OnWake);
/// ```
pub trait Platform {
    /// The time since boot. It never goes backwards.
    fn now(&self) -> Instant;

    /// The allocator's own figures. This is called often and must be cheap.
    ///
    /// If the total is under 1 MiB as the kernel starts, its buffers are made smaller to suit.
    fn heap(&self) -> HeapUsage;

    /// The allocator's reserve, which the figures include. Without one, the kernel takes it that
    /// memory which the figures show to be free can be had.
    fn reserve(&self) -> Option<&'static Reserve> {
        None
    }

    /// Switches off or restarts. The kernel has already flushed its devices.
    /// A platform that cannot do it at once notes the request and returns.
    fn power(&self, action: Power);

    /// Seconds since 1970 in UTC, if the machine has a calendar clock.
    fn unix_time(&self) -> Option<u64> {
        None
    }

    /// Seconds since 1970 in the user's time zone, for `time&date` and the dates of files.
    /// By default that is UTC.
    fn local_time(&self) -> Option<u64> {
        self.unix_time()
    }

    /// A new engine for a shell's VM, if the machine has one besides the interpreter.
    fn engine(&self) -> Option<Engine> {
        None
    }

    /// Woken when work arrives, possibly from another thread, to end the main
    /// loop's sleep. Where only interrupts bring work, the default will do.
    fn doorbell(&self) -> Waker {
        Waker::noop().clone()
    }
}

/// How full the heap is, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeapUsage {
    /// Allocated now.
    pub used: usize,
    /// The size of the heap.
    pub total: usize,
}

impl HeapUsage {
    /// Bytes not allocated.
    pub fn free(self) -> usize {
        self.total.saturating_sub(self.used)
    }
}

/// A way to stop the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Power {
    /// Switch off.
    Off,
    /// Start again from boot.
    Reboot,
}
