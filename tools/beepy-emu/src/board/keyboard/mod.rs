//! The RP2040 that scans the keys, and switches the D1's power.

mod calendar;
mod power;
mod registers;

use std::collections::VecDeque;

use super::firmware::{Firmware, KeyState, register};
use super::matrix::{Key, SCAN_ORDER};
use super::typist::Gesture;
use crate::fault::{Fault, Faults};
use crate::time::Time;
pub use calendar::Calendar;
use calendar::Clock;
use power::{Reason, Supply};
use registers::Port;

pub(crate) const ADDRESS: u8 = 0x1F;
const FIFO_DEPTH: usize = 31;

const OVERWRITE_WHEN_FULL: u8 = 1 << 0;
const FLAG_OVERFLOW: u8 = 1 << 1;
const KEY_INTERRUPT: u8 = 1 << 4;
const REPORT_MODIFIERS: u8 = 1 << 6;
const APPLY_MODIFIERS: u8 = 1 << 7;

#[derive(Clone, Copy, Default)]
struct Switch {
    closed: bool,
    state: KeyState,
    pressed_at: Time,
    /// Fixed at the press. Zero makes no events.
    code: u8,
}

pub(crate) struct Keyboard {
    firmware: Firmware,
    registers: [u8; register::COUNT],
    port: Port,
    fifo: VecDeque<[u8; 2]>,
    switches: [Switch; SCAN_ORDER.len()],
    pub(crate) side_button_is_down: bool,
    next_scan: Time,
    gestures: VecDeque<Gesture>,
    next_gesture: Time,
    /// The end of the last pulse, whether or not it was lost. The firmware does not serve I2C
    /// during a pulse, and stretches the clock.
    pub(crate) busy_until: Time,
    /// When the interrupt line last fell, and when it rises.
    pulse: Option<(Time, Time)>,
    pub(crate) supply: Supply,
    battery_millivolts: u16,
    /// Red, green and blue as the LED shows them.
    pub(crate) led: [u8; 3],
    clock: Clock,
}

impl Keyboard {
    pub(crate) fn new(
        firmware: Firmware,
        battery_millivolts: u16,
        calendar: Option<Calendar>,
    ) -> Self {
        let mut keyboard = Self {
            firmware,
            registers: firmware.registers_at_power_on(),
            port: Port::default(),
            fifo: VecDeque::new(),
            switches: [Switch::default(); _],
            side_button_is_down: false,
            next_scan: Time::ZERO,
            gestures: VecDeque::new(),
            next_gesture: Time::ZERO,
            busy_until: Time::ZERO,
            pulse: None,
            supply: Supply::default(),
            battery_millivolts,
            led: [0; 3],
            clock: Clock::new(calendar.filter(|_| firmware.has_register(register::CLOCK_COMMIT))),
        };
        keyboard.switch_on(Reason::FirmwareStarted);
        keyboard
    }

    fn get(&self, register: u8) -> u8 {
        self.registers[usize::from(register)]
    }

    fn register(&mut self, register: u8) -> &mut u8 {
        &mut self.registers[usize::from(register)]
    }

    fn is_configured_to(&self, option: u8) -> bool {
        self.get(register::CONFIG) & option != 0
    }

    pub(crate) fn backlight(&self) -> u8 {
        self.get(register::BACKLIGHT)
    }

    pub(crate) fn calendar(&self, now: Time) -> Option<Calendar> {
        self.clock.read(now)
    }

    pub(crate) fn perform(&mut self, gestures: impl IntoIterator<Item = Gesture>) {
        self.gestures.extend(gestures);
    }

    /// When the fingers came to rest, if they have.
    pub(crate) fn resting_since(&self, now: Time) -> Option<Time> {
        (self.gestures.is_empty() && self.next_gesture <= now).then_some(self.next_gesture)
    }

    pub(crate) fn interrupt_line(&self, now: Time) -> bool {
        self.pulse.is_none_or(|(_, rises)| now >= rises)
    }

    pub(crate) fn last_interrupt(&self) -> Option<Time> {
        self.pulse.map(|(fell, _)| fell)
    }

    pub(crate) fn next_event(&self, now: Time) -> Time {
        let later = [self.busy_until, self.next_gesture]
            .into_iter()
            .filter(|&at| at > now);
        later.fold(self.next_scan, Time::min)
    }

    pub(crate) fn advance(&mut self, now: Time, faults: &mut Faults) {
        while self.next_gesture <= now
            && let Some(gesture) = self.gestures.pop_front()
        {
            self.next_gesture = now;
            match gesture {
                Gesture::Press(Key::Side) => self.side_button_is_down = true,
                Gesture::Release(Key::Side) => self.side_button_is_down = false,
                Gesture::Press(key) | Gesture::Release(key) => {
                    if let Some(index) = SCAN_ORDER.iter().position(|&k| k == key) {
                        self.switches[index].closed = gesture == Gesture::Press(key);
                    }
                }
                Gesture::Swipe { right, down } => self.swipe(right, down, now, faults),
                Gesture::Wait(span) => self.next_gesture += span.into(),
            }
        }
        let [.., end_call] = self.switches;
        self.advance_power(end_call.closed, now, faults);
        if now >= self.next_scan {
            self.next_scan += Time::millis(self.get(register::SCAN_PERIOD).max(1).into());
            if !self.supply.is_asleep() {
                (0..SCAN_ORDER.len()).for_each(|index| self.scan(index, now, faults));
            }
        }
    }

    fn is_down(&self, key: Key) -> bool {
        let mut switches = SCAN_ORDER.iter().zip(&self.switches);
        switches.any(|(&k, switch)| k == key && switch.state != KeyState::Idle)
    }

    fn scan(&mut self, index: usize, now: Time, faults: &mut Faults) {
        use KeyState::*;
        let (key, mut switch) = (SCAN_ORDER[index], self.switches[index]);
        let held_for = now - switch.pressed_at;
        switch.state = match switch.state {
            Idle if switch.closed => Pressed,
            Pressed | Held | LongHeld if !switch.closed => Released,
            Pressed if held_for > Time::millis(10) * self.get(register::HOLD_TIME).into() => Held,
            Held if held_for > self.firmware.long_hold() => LongHeld,
            Released => Idle,
            _ => return,
        };
        if switch.state == Pressed {
            (switch.pressed_at, switch.code) = (now, self.code(key));
        }
        self.switches[index] = switch;
        if switch.code != 0 && self.firmware.reports(key, switch.state) {
            self.report(switch.code, switch.state, now, faults);
        }
        if key == Key::EndCall {
            self.end_call_entered(switch.state, now, faults);
        }
    }

    fn code(&self, key: Key) -> u8 {
        let plain = self.firmware.code(key);
        let shifted = self.is_down(Key::LeftShift) || self.is_down(Key::RightShift);
        match self.firmware {
            Firmware::V3 if key == Key::EndCall && self.get(register::DRIVER_LOADED) == 0 => 0,
            Firmware::V2_0 | Firmware::V2_1 | Firmware::V3_0 | Firmware::V3 => plain,
            Firmware::V1 if key.is_modifier() && !self.is_configured_to(REPORT_MODIFIERS) => 0,
            Firmware::V1 if key.is_modifier() || !self.is_configured_to(APPLY_MODIFIERS) => plain,
            Firmware::V1 if self.is_down(Key::Alt) => match key {
                Key::Space => b'\t',
                Key::Enter => b'|',
                Key::Dollar => b'`',
                _ => key.alt_legend().unwrap_or(0),
            },
            Firmware::V1 if shifted => plain,
            Firmware::V1 => plain.to_ascii_lowercase(),
        }
    }

    fn swipe(&mut self, right: i8, down: i8, now: Time, faults: &mut Faults) {
        if self.firmware == Firmware::V1 && self.is_down(Key::Alt) {
            let code = match right.unsigned_abs() > down.unsigned_abs() {
                false => 0x01 + u8::from(down > 0),
                true => 0x03 + u8::from(right > 0),
            };
            for state in [KeyState::Pressed, KeyState::Released] {
                self.report(code, state, now, faults);
            }
            return;
        }
        for (register, moved) in [(register::TRACKPAD_X, right), (register::TRACKPAD_Y, down)] {
            *self.register(register) = (self.get(register) as i8).saturating_add(moved) as u8;
        }
        if self.get(register::CONFIG_2) & 1 != 0 {
            self.interrupt(1 << 6, now, faults);
        }
    }

    fn report(&mut self, code: u8, state: KeyState, now: Time, faults: &mut Faults) {
        if self.fifo.len() == FIFO_DEPTH {
            *self.register(register::INTERRUPTS) |= u8::from(self.is_configured_to(FLAG_OVERFLOW));
            if self.is_configured_to(OVERWRITE_WHEN_FULL) {
                self.fifo.pop_front();
            }
        }
        if self.fifo.len() < FIFO_DEPTH {
            self.fifo.push_back(self.firmware.event(code, state));
        }
        if self.is_configured_to(KEY_INTERRUPT) {
            self.interrupt(1 << 3, now, faults);
        }
    }

    fn interrupt(&mut self, cause: u8, now: Time, faults: &mut Faults) {
        *self.register(register::INTERRUPTS) |= cause;
        let length = Time::millis(self.get(register::PULSE_LENGTH).into());
        self.busy_until = self.busy_until.max(now) + length;
        if !faults.strikes(Fault::LostInterrupt) {
            // Pulses that follow at once are too close together for the D1 to tell apart.
            let unfinished = self.pulse.filter(|&(_, rises)| rises > now);
            self.pulse = Some((unfinished.map_or(now, |(fell, _)| fell), self.busy_until));
        }
    }
}
