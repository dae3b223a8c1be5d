//! The switch for the D1's power, the timers that work it, and the controller's own deep sleep.

use super::Keyboard;
use super::calendar::Clock;
use crate::board::firmware::register::*;
use crate::board::firmware::{Firmware, KeyState};
use crate::fault::Faults;
use crate::time::Time;

/// Why the D1 was last switched on, as the firmware numbers it.
#[derive(Clone, Copy)]
pub(super) enum Reason {
    FirmwareStarted = 1,
    EndCall = 2,
    Timer = 3,
}

/// What the controller does once it has cut the power.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    StayAwake,
    Sleep,
}

#[derive(Default)]
pub(crate) struct Supply {
    is_on: bool,
    /// When the power key will be sent.
    warning: Option<Time>,
    cut: Option<(Time, Then)>,
    restoration: Option<(Time, Reason)>,
    /// The crystal stops, and with it the scan, the timers and the calendar.
    asleep_since: Option<Time>,
    /// End Call has woken the controller, but not yet been held for long enough to start the D1.
    is_drowsy: bool,
}

impl Supply {
    pub(crate) fn is_on(&self) -> bool {
        self.is_on
    }

    pub(crate) fn will_be_cut(&self) -> bool {
        self.cut.is_some()
    }

    pub(crate) fn will_be_restored(&self) -> bool {
        self.restoration.is_some() && !self.is_asleep()
    }

    pub(super) fn is_asleep(&self) -> bool {
        self.asleep_since.is_some()
    }

    fn cancel_timers(&mut self) {
        (self.warning, self.cut, self.restoration) = (None, None, None);
    }

    fn cycle(&mut self, back_at: Time, reason: Reason) {
        self.cancel_timers();
        (self.is_on, self.restoration) = (false, Some((back_at, reason)));
    }
}

impl Keyboard {
    pub(super) fn advance_power(&mut self, end_call_is_down: bool, now: Time, faults: &mut Faults) {
        if let Some(since) = self.supply.asleep_since.take_if(|_| end_call_is_down) {
            self.clock.resume(now);
            self.light_led();
            if let Some((at, _)) = &mut self.supply.restoration {
                *at += now - since;
            }
        }
        if self.supply.is_asleep() {
            return;
        }
        if self.supply.warning.take_if(|at| *at <= now).is_some() {
            self.send_power_key(now, faults);
        }
        if let Some((_, then)) = self.supply.cut.take_if(|(at, _)| *at <= now) {
            self.supply.is_on = false;
            if then == Then::Sleep {
                self.sleep(now);
            }
        } else if let Some((_, reason)) = self.supply.restoration.take_if(|(at, _)| *at <= now) {
            if self.firmware == Firmware::V3 {
                self.supply.cancel_timers();
            }
            self.switch_on(reason);
        }
    }

    fn sleep(&mut self, now: Time) {
        (self.supply.asleep_since, self.supply.is_drowsy) = (Some(now), true);
        self.clock.stop(now);
        self.led = [0; 3];
    }

    pub(super) fn switch_on(&mut self, reason: Reason) {
        if std::mem::replace(&mut self.supply.is_on, true) {
            return;
        }
        *self.register(START_REASON) = reason as u8;
        if self.firmware >= Firmware::V2_1 {
            for (register, value) in [(LED, 1), (RED, 0), (GREEN, 128), (BLUE, 0)] {
                *self.register(register) = value;
            }
            self.light_led();
        }
        if self.firmware == Firmware::V3 {
            self.fifo.clear();
        }
    }

    pub(super) fn end_call_entered(&mut self, state: KeyState, now: Time, faults: &mut Faults) {
        let unattended = self.firmware.has_register(DRIVER_LOADED) && self.get(DRIVER_LOADED) == 0;
        match (state, self.firmware) {
            (KeyState::Released, _) if self.supply.is_drowsy => self.sleep(now),
            (KeyState::Held, Firmware::V2_1) if unattended => {
                self.supply.cycle(now + Time::millis(200), Reason::EndCall);
            }
            // This does nothing to a host that is on.
            (KeyState::Held, Firmware::V3_0) if unattended => self.switch_on(Reason::EndCall),
            (KeyState::Held, Firmware::V3) if unattended => {
                self.supply.is_drowsy = false;
                self.supply.cycle(now + Time::millis(500), Reason::EndCall);
            }
            (KeyState::LongHeld, Firmware::V3) => {
                if !unattended {
                    self.send_power_key(now, faults);
                }
                self.schedule_cut(now, Then::Sleep);
            }
            (KeyState::LongHeld, Firmware::V3_0) if !unattended => {
                self.schedule_cut(now, Then::StayAwake);
            }
            (KeyState::LongHeld, _) if !unattended => self.send_power_key(now, faults),
            _ => {}
        }
    }

    pub(super) fn order_wake_up(&mut self, minutes: u8, now: Time) {
        let span = Time::seconds(60) * minutes.into();
        if minutes == 0 && self.firmware == Firmware::V3 {
            self.supply.cancel_timers();
        } else if self.get(DRIVER_LOADED) != 0 && span >= self.grace() + Time::seconds(5) {
            self.schedule_cut(now, Then::StayAwake);
            // The minutes run from now, not from the cut.
            self.supply.restoration = Some((now + span, Reason::Timer));
        }
    }

    pub(super) fn driver_changed(&mut self, now: Time) {
        if self.get(DRIVER_LOADED) != 0 {
            self.supply.cancel_timers();
            self.fifo.clear();
        } else if self.get(CONFIG_2) != 0 {
            self.schedule_cut(now + Time::seconds(30), Then::Sleep);
        }
    }

    /// The controller starts afresh, and lets go of the D1's power meanwhile.
    pub(super) fn restart(&mut self, now: Time) {
        self.registers = self.firmware.registers_at_power_on();
        self.clock = Clock::new(None);
        self.supply.cycle(now, Reason::FirmwareStarted);
    }

    /// Replaces any cut that was due.
    fn schedule_cut(&mut self, warning: Time, then: Then) {
        self.supply.warning = Some(warning);
        self.supply.cut = Some((warning + self.grace(), then));
    }

    fn grace(&self) -> Time {
        Time::seconds(self.get(GRACE).max(5).into())
    }

    fn send_power_key(&mut self, now: Time, faults: &mut Faults) {
        for state in [KeyState::Pressed, KeyState::Released] {
            self.report(self.firmware.power_request(), state, now, faults);
        }
    }
}
