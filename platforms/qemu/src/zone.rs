//! The host's time zone. The clock stays in UTC, which `utime` needs.

use holdall_kernel::{HeapUsage, Platform, Power, Reserve, forth3::Engine, time::Instant};

use crate::machine::VIRT;

/// The `virt` machine, somewhere on Earth.
pub(crate) struct Zoned {
    seconds_ahead: i64,
}

impl Zoned {
    /// Takes `utc-offset=+hhmm` off the start of the command line, if it is there.
    pub(crate) fn split_from(command_line: Option<&str>) -> (Self, Option<&str>) {
        let (seconds_ahead, rest) = match command_line.and_then(parse) {
            Some((seconds, rest)) => (seconds, (!rest.is_empty()).then_some(rest)),
            None => (0, command_line),
        };
        (Self { seconds_ahead }, rest)
    }
}

fn parse(command_line: &str) -> Option<(i64, &str)> {
    let (first, rest) = command_line.split_once(' ').unwrap_or((command_line, ""));
    let offset = i64::from(first.strip_prefix("utc-offset=")?.parse::<i16>().ok()?);
    Some((offset / 100 * 3600 + offset % 100 * 60, rest))
}

impl Platform for Zoned {
    fn now(&self) -> Instant {
        VIRT.now()
    }

    fn heap(&self) -> HeapUsage {
        VIRT.heap()
    }

    fn reserve(&self) -> Option<&'static Reserve> {
        VIRT.reserve()
    }

    fn power(&self, action: Power) {
        VIRT.power(action);
    }

    fn unix_time(&self) -> Option<u64> {
        VIRT.unix_time()
    }

    fn local_time(&self) -> Option<u64> {
        self.unix_time()?.checked_add_signed(self.seconds_ahead)
    }

    fn engine(&self) -> Option<Engine> {
        VIRT.engine()
    }
}
