//! `power::off_for`. A QEMU that is off has exited, so the machine dozes and then resets.

use alloc::boxed::Box;
use core::num::NonZeroU8;
use core::sync::atomic::{AtomicU8, Ordering};
use core::time::Duration;

use holdall_kernel::forth3::Error;
use holdall_kernel::fs::async_trait;
use holdall_kernel::{Clock, Kernel};

static MINUTES_OFF: AtomicU8 = AtomicU8::new(0);

pub(crate) struct Alarm {
    pub(crate) kernel: Kernel,
    /// A program given to QEMU would run again for ever, so its run just ends.
    pub(crate) wakes: bool,
}

#[async_trait(?Send)]
impl Clock for Alarm {
    async fn set(&self, local_time: u64) -> Result<(), Error> {
        self.kernel.set_local_time(local_time);
        Ok(())
    }

    fn wake_after(&self, minutes: NonZeroU8) -> Result<(), Error> {
        if self.wakes {
            MINUTES_OFF.store(minutes.get(), Ordering::Relaxed);
        }
        Ok(())
    }
}

pub(crate) fn time_off() -> Option<Duration> {
    let minutes = NonZeroU8::new(MINUTES_OFF.load(Ordering::Relaxed))?;
    Some(Duration::from_mins(minutes.get().into()))
}
