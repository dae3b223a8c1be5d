//! The RP2040's real-time clock, as the firmware uses it.

use crate::time::{Hertz, Time};

/// Until the clock runs, the firmware answers from a variable that nothing has filled.
const RUBBISH: [u8; 6] = [0x20, 0x04, 0x1F, 0x10, 0x00, 0x7D];

/// A date and a time on the keyboard controller's clock, which takes day 31 in any month.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calendar {
    /// In full.
    pub year: u16,
    /// From 1.
    pub month: u8,
    /// From 1.
    pub day: u8,
    /// 0 to 23.
    pub hour: u8,
    /// 0 to 59.
    pub minute: u8,
    /// 0 to 59.
    pub second: u8,
}

impl Calendar {
    pub(super) fn from_registers([second, minute, hour, day, month, year]: [u8; 6]) -> Self {
        Self {
            year: 1900 + u16::from(year),
            month,
            day,
            hour,
            minute,
            second,
        }
    }

    fn registers(self) -> [u8; 6] {
        let year = self.year.wrapping_sub(1900) as u8;
        [
            self.second,
            self.minute,
            self.hour,
            self.day,
            self.month,
            year,
        ]
    }

    fn is_in_range(self) -> bool {
        let date = self.year < 4096 && matches!((self.month, self.day), (1..=12, 1..=31));
        date && self.hour < 24 && self.minute < 60 && self.second < 60
    }

    fn after(self, seconds: u64) -> Self {
        let minutes = (u64::from(self.hour) * 60) + u64::from(self.minute);
        let seconds = minutes * 60 + u64::from(self.second) + seconds;
        Self {
            hour: (seconds / 3600 % 24) as u8,
            minute: (seconds / 60 % 60) as u8,
            second: (seconds % 60) as u8,
            ..(0..seconds / 86_400).fold(self, |date, _| date.tomorrow())
        }
    }

    fn tomorrow(mut self) -> Self {
        let last_day = match self.month {
            // The hardware knows no more of leap years than this.
            2 => 28 + u8::from(self.year.is_multiple_of(4)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (self.year, self.month, self.day) = match self.month {
            month if self.day < last_day => (self.year, month, self.day + 1),
            12 => (self.year + 1, 1, 1),
            month => (self.year, month + 1, 1),
        };
        self
    }
}

/// What the clock was last set to, and when. Time for which it stood still moves that on.
pub(super) struct Clock {
    setting: Option<(Calendar, Time)>,
    stopped_at: Option<Time>,
}

impl Clock {
    pub(super) fn new(calendar: Option<Calendar>) -> Self {
        let mut clock = Self {
            setting: None,
            stopped_at: None,
        };
        if let Some(calendar) = calendar {
            clock.set(calendar, Time::ZERO);
        }
        clock
    }

    /// A field that is out of range leaves the clock as it was, and nobody is told.
    pub(super) fn set(&mut self, calendar: Calendar, now: Time) {
        if calendar.is_in_range() {
            self.setting = Some((calendar, now));
        }
    }

    pub(super) fn read(&self, now: Time) -> Option<Calendar> {
        let (calendar, since) = self.setting?;
        Some(calendar.after(Hertz(1).ticks_in(self.stopped_at.unwrap_or(now) - since)))
    }

    pub(super) fn registers(&self, now: Time) -> [u8; 6] {
        self.read(now).map_or(RUBBISH, Calendar::registers)
    }

    pub(super) fn stop(&mut self, now: Time) {
        self.stopped_at = Some(now);
    }

    pub(super) fn resume(&mut self, now: Time) {
        if let (Some(stopped_at), Some((_, since))) = (self.stopped_at.take(), &mut self.setting) {
            *since += now - stopped_at;
        }
    }
}
