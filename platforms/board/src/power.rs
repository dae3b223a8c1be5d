//! Hibernating when the power is about to go: at the power key, or at a low battery.

use alloc::rc::Rc;
use core::cell::Cell;

use holdall_kernel::forth3::Error;
use holdall_kernel::time::Duration;
use holdall_kernel::{Kernel, Power};

use crate::{Battery, failed};

/// The keyboard cuts the power 30 s after its power key. This leaves ten for the disk to be flushed.
const TIME_TO_SAVE: Duration = Duration::from_secs(20);
const GLANCE: Duration = Duration::from_millis(10);

/// 5%.
const LOW_MILLIVOLTS: u16 = 3250;
/// No cell runs a Beepy on less, so such a reading is of no battery, or is rubbish.
const LEAST_MILLIVOLTS: u16 = 2500;
/// A rise of more than this between two readings is a charger's.
const NOISE_MILLIVOLTS: u16 = 20;

/// Hibernates in a job of its own. If that fails or takes too long, `complain` is told why, and the
/// machine switches off as for `poweroff`.
pub fn hibernate_or_switch_off(kernel: &Kernel, complain: impl FnOnce(Error) + 'static) {
    let is_saving = Rc::new(Cell::new(true));
    // Linux answers the same key with a signal, which would switch off in the middle of the save.
    kernel.on_shutdown({
        let (kernel, is_saving) = (kernel.clone(), Rc::clone(&is_saving));
        async move {
            while is_saving.get() {
                kernel.sleep(GLANCE).await;
            }
        }
    });
    let stopping = kernel.clone();
    kernel.spawn("hibernate", async move {
        let saved = stopping.timeout(TIME_TO_SAVE, stopping.suspend()).await;
        let too_slow = |_| Err(failed("cannot hibernate: it takes too long"));
        let _halted = saved.unwrap_or_else(too_slow).map_err(complain);
        is_saving.set(false);
        stopping.power(Power::Off).await;
        core::future::pending().await
    });
}

/// What to do about the battery.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Nothing.
    CarryOn,
    /// Show [`Advice::WARNING`].
    Warn,
    /// It is about to run out.
    Hibernate,
}

impl Advice {
    /// For a battery that is read every 30 s.
    pub const WARNING: &str = "battery: low; charge it, or Holdall hibernates";
}

/// Follows the battery's readings. One low reading may be a dip, so it takes two in a row.
///
/// A machine that resumes on a low battery has no image any more, so this is armed from the start.
#[derive(Default)]
pub struct BatteryWatch {
    /// The last reading, if it was low.
    low: Option<u16>,
}

impl BatteryWatch {
    /// Takes the next reading.
    pub fn note(&mut self, Battery { millivolts }: Battery) -> Advice {
        let low = Some(millivolts).filter(|it| (LEAST_MILLIVOLTS..=LOW_MILLIVOLTS).contains(it));
        match (core::mem::replace(&mut self.low, low), low) {
            (None, Some(_)) => Advice::Warn,
            (Some(before), Some(now)) if now <= before + NOISE_MILLIVOLTS => Advice::Hibernate,
            _ => Advice::CarryOn,
        }
    }
}
