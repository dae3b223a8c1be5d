//! Which version of the keyboard's firmware can do what.

use core::fmt;

/// A firmware version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Firmware(pub(super) u8);

impl Firmware {
    /// The first with a calendar clock.
    pub(super) const CLOCK: Self = Self(0x20);
    /// The first that asks whether a driver is loaded.
    pub(super) const DRIVER_FLAG: Self = Self(0x21);
    /// The first with a grace time, after which a held End Call cuts the power, and a wake-up timer.
    pub(super) const TIMERS: Self = Self(0x22);
    /// The first that cuts the power for good when asked. It then sleeps, and its clock stands still.
    pub(super) const AUTO_OFF: Self = Self(0x36);

    /// Whether this is of the first family, which has other key codes and fewer registers.
    pub fn is_v1(self) -> bool {
        self.0 < 0x20
    }
}

impl fmt::Display for Firmware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 >> 4, self.0 & 0xf)
    }
}
