//! The CLINT, the two general timers and the watchdog.

use crate::bits::{Bits, flag};
use crate::stop::{Checked, misuse, no_register};
use crate::time::{Hertz, Time};

/// What `time` has reached by the time a loader is done, so that nothing can count on zero.
const TICKS_AT_ENTRY: u64 = 0x0123_4567;

pub(super) struct Clint {
    entry: Time,
    software: bool,
    compare: u64,
    /// When `time` reaches `compare`.
    due: Time,
}

impl Clint {
    pub(super) fn new(entry: Time) -> Self {
        Self {
            entry,
            software: false,
            compare: u64::MAX,
            due: Time::NEVER,
        }
    }

    pub(super) fn time(&self, now: Time) -> u64 {
        TICKS_AT_ENTRY + Hertz::CRYSTAL.ticks_in(now - self.entry)
    }

    pub(super) fn read(&self, offset: u32) -> Checked<u32> {
        match offset {
            0x0000 => Ok(self.software.into()),
            0x4000 => Ok(self.compare as u32),
            0x4004 => Ok((self.compare >> 32) as u32),
            0xBFF8 | 0xBFFC => misuse!(
                Mtime,
                "the D1's CLINT has no mtime register; read the time CSR instead"
            ),
            _ => no_register("the CLINT", offset),
        }
    }

    pub(super) fn write(&mut self, offset: u32, value: u32) -> Checked {
        let changed = u64::from(self.read(offset)? ^ value);
        match offset {
            0x0000 => self.software = value.bit(0),
            _ => self.compare ^= changed << (8 * (offset - 0x4000)),
        }
        self.due = self.entry + Hertz::CRYSTAL.time_of(self.compare.saturating_sub(TICKS_AT_ENTRY));
        Ok(())
    }

    /// Its bits of `mip`.
    pub(super) fn interrupts(&self, now: Time) -> u32 {
        flag(3, self.software) | flag(7, now >= self.due)
    }

    pub(super) fn next_event(&self, now: Time) -> Option<Time> {
        (self.due > now).then_some(self.due)
    }
}

#[derive(Clone, Copy, Default)]
struct Counter {
    control: u32,
    interval: u32,
    /// The count while stopped.
    count: u32,
    /// When a running count reaches zero.
    due: Option<Time>,
}

impl Counter {
    fn rate(&self) -> Hertz {
        let source = if self.control.bits(3, 2) == 1 {
            Hertz::CRYSTAL
        } else {
            Hertz(32_000)
        };
        source.divided(1 << self.control.bits(6, 4))
    }

    fn count(&self, now: Time) -> u32 {
        self.due
            .map_or(self.count, |due| self.rate().ticks_in(due - now) as u32)
    }

    fn start(&mut self, from: Time, count: u32) {
        self.count = count;
        let running = self.control.bit(0);
        self.due = running.then(|| from + self.rate().time_of(count.max(1).into()));
    }
}

pub(super) struct Timers {
    counters: [Counter; 2],
    enabled: u32,
    pending: u32,
}

impl Timers {
    pub(super) fn new() -> Self {
        let counter = Counter {
            control: 4,
            ..Counter::default()
        };
        Self {
            counters: [counter; 2],
            enabled: 0,
            pending: 0,
        }
    }

    pub(super) fn read(&self, offset: u32, now: Time) -> Checked<u32> {
        let counter = &self.counters[usize::from(offset >= 0x20)];
        Ok(match offset {
            0x00 => self.enabled,
            0x04 => self.pending,
            0x10 | 0x20 => counter.control,
            0x14 | 0x24 => counter.interval,
            0x18 | 0x28 => counter.count(now),
            _ => return no_register("the timer block", offset),
        })
    }

    pub(super) fn write(&mut self, offset: u32, value: u32, now: Time) -> Checked {
        let counter = &mut self.counters[usize::from(offset >= 0x20)];
        match offset {
            0x00 => self.enabled = value & 3,
            0x04 => self.pending &= !value,
            0x10 | 0x20 => {
                let count = if value.bit(1) {
                    counter.interval
                } else {
                    counter.count(now)
                };
                counter.control = value & 0xFD;
                counter.start(now, count);
            }
            0x14 | 0x24 => counter.interval = value,
            0x18 | 0x28 => counter.start(now, value),
            _ => return no_register("the timer block", offset),
        }
        Ok(())
    }

    pub(super) fn advance(&mut self, now: Time) {
        for (index, counter) in self.counters.iter_mut().enumerate() {
            if let Some(due) = counter.due.filter(|&due| due <= now) {
                self.pending |= 1 << index;
                let one_shot = counter.control.bit(7);
                counter.control &= !u32::from(one_shot);
                counter.start(due, if one_shot { 0 } else { counter.interval });
            }
        }
    }

    pub(super) fn next_event(&self) -> Option<Time> {
        self.counters.iter().filter_map(|counter| counter.due).min()
    }

    pub(super) fn interrupt(&self, index: u32) -> bool {
        (self.pending & self.enabled).bit(index)
    }
}

const WATCHDOG_KEY: u32 = 0x16AA;
const WATCHDOG_HALF_SECONDS: [u64; 12] = [1, 2, 4, 6, 8, 10, 12, 16, 20, 24, 28, 32];

#[derive(Default)]
pub(super) struct Watchdog {
    interrupt_enabled: bool,
    interrupt_pending: bool,
    interrupt_only: bool,
    mode: u32,
    due: Option<Time>,
    pub(super) resets_system: bool,
    /// The reset is for want of feeding, and not one that was asked for.
    pub(super) starved: bool,
}

impl Watchdog {
    pub(super) fn read(&self, offset: u32) -> Checked<u32> {
        Ok(match offset {
            0x00 => self.interrupt_enabled.into(),
            0x04 => self.interrupt_pending.into(),
            0x08 | 0x10 => 0,
            0x14 => 1 << u32::from(self.interrupt_only),
            0x18 => self.mode,
            _ => return no_register("the watchdog", offset),
        })
    }

    pub(super) fn write(&mut self, offset: u32, value: u32, now: Time) -> Checked {
        let keyed = value.bits(31, 16) == WATCHDOG_KEY;
        match offset {
            0x00 => self.interrupt_enabled = value.bit(0),
            0x04 => self.interrupt_pending &= !value.bit(0),
            0x08 if keyed && value.bit(0) && self.mode.bit(0) => misuse!(
                Sequence,
                "the soft reset works only while the watchdog is disabled"
            ),
            0x08 if keyed => self.resets_system |= value.bit(0),
            0x10 if value.bits(12, 0) == 0x14AF => self.restart(now),
            0x14 if keyed => self.interrupt_only = value.bits(1, 0) == 2,
            0x18 if keyed => {
                self.mode = value & 0xF1;
                self.restart(now);
            }
            0x08 | 0x10 | 0x14 | 0x18 => misuse!(
                Sequence,
                "the watchdog ignores {value:#x} at offset {offset:#x}, which lacks the key"
            ),
            _ => return no_register("the watchdog", offset),
        }
        Ok(())
    }

    fn restart(&mut self, now: Time) {
        let period = WATCHDOG_HALF_SECONDS[self.mode.bits(7, 4).min(11) as usize];
        self.due = self.mode.bit(0).then(|| now + Time::millis(500) * period);
    }

    pub(super) fn advance(&mut self, now: Time) {
        if self.due.is_some_and(|due| due <= now) {
            self.interrupt_pending = self.interrupt_only;
            self.starved |= !self.interrupt_only;
            self.resets_system |= self.starved;
            self.restart(now);
        }
    }

    pub(super) fn next_event(&self) -> Option<Time> {
        self.due
    }

    pub(super) fn interrupt(&self) -> bool {
        self.interrupt_enabled && self.interrupt_pending
    }
}
