//! The controller's switch for the host's power, and who gets End Call once the kernel has stopped.
//!
//! The firmware keeps its settings while the host is off. End Call starts the host only while no
//! driver is said to be loaded, so every way of stopping ends by saying that.

use alloc::rc::Rc;
use core::cell::Cell;
use core::fmt;
use core::num::NonZeroU8;

use embedded_hal_async::i2c::I2c;
use holdall_kernel::Kernel;
use holdall_kernel::forth3::Error;

use super::Firmware;
use super::calendar::Fields;
use super::controller::{Controller, Register};

/// Seconds from a held End Call to the cut, in which to hibernate and flush the disk.
const FULL_GRACE: u8 = 30;
/// The least that the firmware allows, for when the disk has been flushed.
const LEAST_GRACE: u8 = 5;
/// What the firmware waits before the grace time, when it switches off by itself.
const AUTO_OFF_DELAY: u8 = 30;
/// The flag that is meant to allow that. Any other does too, in the firmware seen so far.
const AUTO_OFF: u8 = 1 << 3;

/// Hibernates for the power key or the battery, and keeps any failure for the last screen.
#[derive(Clone)]
pub struct Hibernator {
    kernel: Kernel,
    has_started: Rc<Cell<bool>>,
    failure: Rc<Cell<Option<Error>>>,
}

impl Hibernator {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            has_started: Rc::default(),
            failure: Rc::default(),
        }
    }

    /// The machine switches off, whether or not it can be saved.
    pub fn start(&self) {
        if !self.has_started.replace(true) {
            let failure = Rc::clone(&self.failure);
            holdall_board::hibernate_or_switch_off(&self.kernel, move |it| failure.set(Some(it)));
        }
    }

    /// Why the machine was not saved, if that was tried.
    pub fn take_failure(&self) -> Option<Error> {
        self.failure.take()
    }
}

/// What becomes of the power now that the kernel has stopped. It reads as a notice to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// It will be cut within this many seconds, until End Call is held.
    Cut(u8),
    /// It will be cut, and come back this many minutes from now.
    Wake(NonZeroU8),
    /// It stays on, as this firmware cannot be asked to cut it.
    TooOld(Firmware),
    /// It stays on, as the controller could not be reached.
    NoAnswer,
}

impl fmt::Display for Outlook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cut(seconds) => write!(
                f,
                "The power goes within {seconds} s.\nHold End Call to start again."
            ),
            Self::Wake(minutes) => write!(f, "It starts again in {minutes} min."),
            Self::TooOld(firmware) => write!(
                f,
                "Use the switch: the power stays on.\n\
                 Cutting it needs keyboard firmware {}, not {firmware}.",
                Firmware::AUTO_OFF
            ),
            Self::NoAnswer => write!(
                f,
                "Use the switch: the power may stay on.\nThe keyboard did not answer."
            ),
        }
    }
}

impl<B: I2c> Controller<B> {
    /// Has a held End Call warn the kernel, and leave it time to flush.
    pub(super) async fn claim_power_key(&mut self, firmware: Firmware) -> Result<(), B::Error> {
        if firmware >= Firmware::TIMERS {
            self.write(Register::Grace, FULL_GRACE).await?;
        }
        if firmware >= Firmware::DRIVER_FLAG {
            self.write(Register::DriverLoaded, 1).await?;
        }
        Ok(())
    }

    /// Gives End Call back to the firmware, and leaves the power as it is. It allocates nothing, and
    /// needs no connection, so that it can serve a kernel that has failed.
    pub async fn release_power_key(&mut self) -> Result<(), B::Error> {
        if self.read_firmware().await? >= Firmware::DRIVER_FLAG {
            self.unload(0).await?;
        }
        Ok(())
    }

    /// Asks for the power to be cut, and to come back if there is a `wake_up`. The disk must have
    /// been flushed, and no more keys may be read: the firmware sends its power key.
    pub async fn switch_off(&mut self, wake_up: Option<NonZeroU8>) -> Outlook {
        let Some(firmware) = self.firmware() else {
            return Outlook::NoAnswer;
        };
        let outlook = match wake_up {
            Some(minutes) => self.cut_for(minutes).await,
            None => self.cut_for_good(firmware).await,
        };
        outlook.unwrap_or(Outlook::NoAnswer)
    }

    async fn cut_for(&mut self, minutes: NonZeroU8) -> Result<Outlook, B::Error> {
        self.insist(Register::Grace, LEAST_GRACE).await?;
        // This is heeded only while the driver is loaded.
        self.insist(Register::WakeAfter, minutes.get()).await?;
        // Auto-off would put the firmware to sleep, and its timer too. Without this step End Call
        // cannot start the host early, but the timer still does.
        let _ = self.unload(0).await;
        Ok(Outlook::Wake(minutes))
    }

    async fn cut_for_good(&mut self, firmware: Firmware) -> Result<Outlook, B::Error> {
        if firmware >= Firmware::AUTO_OFF {
            // Otherwise the clock would go on after its sleep, late by as long as that lasted.
            self.write_calendar(Fields::UNSET).await?;
            self.insist(Register::Grace, LEAST_GRACE).await?;
            self.unload(AUTO_OFF).await?;
            return Ok(Outlook::Cut(AUTO_OFF_DELAY + LEAST_GRACE));
        }
        if firmware >= Firmware::DRIVER_FLAG {
            self.unload(0).await?;
        }
        Ok(if self.power_key_was_held && firmware >= Firmware::TIMERS {
            Outlook::Cut(FULL_GRACE)
        } else {
            Outlook::TooOld(firmware)
        })
    }

    async fn unload(&mut self, options: u8) -> Result<(), B::Error> {
        self.insist(Register::Config2, options).await?;
        self.insist(Register::DriverLoaded, 0).await
    }
}
