//! TWI0 and the keyboard controller.

use beepy_emu::{Check, Fault, Firmware, Gesture, Key, Machine, Stop};

use crate::assembler::*;
use crate::guest::*;

const TWI: u32 = 0x0250_2000;
const CONTROL: u32 = TWI + 0x0C;
const STATUS: u32 = TWI + 0x10;
const PINS: u32 = GPIO + 0x124;

impl Program {
    fn step(&mut self, bits: u32) -> &mut Self {
        self.write(CONTROL, 0x48 | bits).wait(CONTROL, 8, 8)
    }

    fn put(&mut self, byte: u32) -> &mut Self {
        self.write(TWI + 8, byte).step(0)
    }

    fn address(&mut self, reading: bool) -> &mut Self {
        self.step(0x20).put(0x3E | u32::from(reading))
    }

    fn stop(&mut self) -> &mut Self {
        self.write(CONTROL, 0x58).wait(CONTROL, 0x10, 0)
    }

    pub(crate) fn set(&mut self, register: u32, value: u32) -> &mut Self {
        self.address(false).put(register | 0x80).put(value).stop()
    }

    pub(crate) fn get(&mut self, register: u32, len: u32) -> &mut Self {
        self.address(false).put(register).address(true);
        (1..=len)
            .fold(self, |p, n| {
                p.step(if n < len { 4 } else { 0 }).read(TWI + 8)
            })
            .stop()
    }

    /// Passes time with EXTCOMIN kept moving.
    pub(crate) fn idle(&mut self, seconds: u32) -> &mut Self {
        self.write(GPIO + 0x30, 0xEFFF_FF1F);
        (1..=seconds).fold(self, |p, n| {
            p.write(GPIO + 0x40, (n % 2) << 1).sleep(1_000_000)
        })
    }
}

pub(crate) fn twi() -> Program {
    let mut program = guest();
    program
        .write(PINS, 0xFF33_FFFF)
        .write(CCU + 0x91C, 0x1_0001)
        .write(TWI + 0x14, 0x59);
    program
}

/// A machine on which `text` is about to be typed.
pub(crate) fn with(firmware: Firmware, program: &mut Program, text: &str) -> Machine {
    let mut machine = program.machine(|config| config.firmware = Some(firmware));
    machine.perform([Gesture::Wait(std::time::Duration::from_millis(5))]);
    machine.perform(Gesture::typing(text).unwrap());
    machine
}

/// The bytes of the events that `text` makes, up to the first empty one.
fn events(firmware: Firmware, config: u32, text: &str) -> Vec<u32> {
    let mut program = twi();
    program.set(0x02, config).set(0x14, 0).idle(1);
    (0..8).fold(&mut program, |p, _| p.get(0x09, 2));
    let log = Run::of(with(firmware, &mut program, text)).log();
    log.chunks(2)
        .take_while(|event| event != &[0, 0])
        .flatten()
        .copied()
        .collect()
}

#[test]
fn the_families_differ_in_version_codes_and_byte_order() {
    for (firmware, version) in [(Firmware::V1, 0x11), (Firmware::V3, 0x38)] {
        assert_eq!(
            Run::of(with(firmware, twi().get(0x01, 1), "")).log(),
            [version]
        );
    }
    assert_eq!(
        events(Firmware::V1, 0x52, "1"),
        [1, 0x1A, 1, 0x57, 3, 0x57, 3, 0x1A]
    );
    assert_eq!(
        events(Firmware::V3, 0x52, "1"),
        [0xE2, 0x10, 0x1A, 0x10, 0x1A, 0x30, 0xE2, 0x30, 0xE2, 0]
    );
}

#[test]
fn v1_applies_modifiers_itself_until_told_not_to() {
    let codes: Vec<u32> = events(Firmware::V1, 0x92, "aA1<")
        .into_iter()
        .skip(1)
        .step_by(4)
        .collect();
    assert_eq!(codes, b"aA1u".map(u32::from));
}

#[test]
fn every_printable_character_has_keys_of_its_own() {
    let strokes: Vec<_> = (' '..='~')
        .map(|c| Gesture::typing(&c.to_string()).unwrap())
        .collect();
    assert!(
        strokes
            .iter()
            .enumerate()
            .all(|(n, stroke)| !strokes[..n].contains(stroke))
    );
    assert_eq!(
        Gesture::typing("\r\n"),
        Ok(Gesture::stroke(None, Key::Enter))
    );
    assert!(Gesture::typing("é").is_err());
}

#[test]
fn the_fifo_holds_31_events_and_flags_overflow() {
    let text = "a".repeat(16);
    let machine = with(Firmware::V3, twi().idle(2).get(0x04, 1).get(0x03, 1), &text);
    assert_eq!(Run::of(machine).log(), [31, 0b1001]);
}

#[test]
fn each_event_pulses_pb7_unless_the_interrupt_is_lost() {
    for (percent, pending) in [(0, 1 << 7), (100, 0)] {
        let mut program = twi();
        program
            .write(GPIO + 0x220, 1 << 28)
            .idle(1)
            .read(GPIO + 0x234)
            .get(0x04, 1);
        let mut machine = with(Firmware::V3, &mut program, "a");
        machine.set_fault(Fault::LostInterrupt, percent);
        assert_eq!(Run::of(machine).log(), [pending, 2]);
    }
}

#[test]
fn the_trackpad_the_battery_and_the_led() {
    let mut program = twi();
    program
        .idle(1)
        .get(0x15, 1)
        .get(0x15, 1)
        .get(0x16, 1)
        .get(0x17, 2)
        .set(0x21, 9)
        .set(0x20, 1)
        .set(0x23, 7);
    let run = Run::of(with(Firmware::V3, &mut program, "←←↓"));
    assert_eq!(run.machine.led(), [9, 128, 0]);
    assert_eq!(run.log(), [0xF0, 0, 8, 0x73, 0x09]);
}

#[test]
fn a_read_must_have_its_registers_length() {
    twi()
        .get(0x09, 1)
        .fails(Check::KeyboardLength, "0x09 was read with too few");
    twi()
        .get(0x01, 2)
        .fails(Check::KeyboardLength, "0x01 was read with too many");
    let mut program = twi();
    program
        .address(false)
        .put(0x09)
        .address(true)
        .step(4)
        .stop()
        .fails(Check::KeyboardLength, "NACK");
    twi()
        .address(false)
        .put(0x85)
        .stop()
        .fails(Check::KeyboardLength, "no value");
}

#[test]
fn a_register_must_exist_in_this_firmware_and_be_safe_to_read() {
    twi().get(0x2D, 1).run().finished();
    Run::of(with(Firmware::V1, twi().get(0x2D, 1), "")).fails(Check::KeyboardRegister, "0x2d");
    twi()
        .get(0x40, 1)
        .fails(Check::KeyboardRegister, "no such register");
    twi()
        .get(0x08, 1)
        .fails(Check::KeyboardRegister, "cuts the D1's power");
    twi()
        .address(true)
        .step(0)
        .fails(Check::KeyboardRegister, "without naming");
}

#[test]
fn the_bus_needs_its_pins_a_slow_clock_and_whole_steps() {
    twi()
        .write(PINS, 0xFF03_FFFF)
        .get(1, 1)
        .fails(Check::PinFunction, "PG13");
    twi()
        .write(TWI + 0x14, 0)
        .get(1, 1)
        .fails(Check::Clock, "2.4 MHz");
    twi()
        .address(false)
        .write(CONTROL, 0x58)
        .step(0x20)
        .fails(Check::Sequence, "before its STOP");
    twi()
        .write(CONTROL, 0x60)
        .put(0x3E)
        .fails(Check::Sequence, "DATA");
}

/// What a program reads while `fault` strikes at every chance.
fn log_under(fault: Fault, program: &mut Program) -> Vec<u32> {
    let mut machine = program.machine(|_| ());
    machine.set_fault(fault, 100);
    Run::of(machine).log()
}

#[test]
fn injected_faults_show_in_the_status() {
    for (fault, status) in [
        (Fault::I2cNack, 0x20),
        (Fault::I2cArbitration, 0x38),
        (Fault::I2cBusError, 0x00),
    ] {
        assert_eq!(
            log_under(fault, twi().address(false).read(STATUS)),
            [status]
        );
    }
    assert_eq!(
        log_under(Fault::I2cDataNack, twi().address(false).put(1).read(STATUS)),
        [0x30]
    );
    let mut program = twi();
    program
        .step(0x20)
        .write(TWI + 8, 0x3E)
        .write(CONTROL, 0x48)
        .sleep(100_000)
        .read(STATUS);
    assert_eq!(log_under(Fault::I2cStall, &mut program), [0xF8]);
}

#[test]
fn a_stuck_data_line_is_freed_by_clock_pulses() {
    let mut program = twi();
    program
        .write(CONTROL, 0x60)
        .sleep(1000)
        .read(STATUS)
        .read(TWI + 0x20);
    (0..9)
        .fold(&mut program, |p, _| {
            p.write(TWI + 0x20, 4).write(TWI + 0x20, 0)
        })
        .read(TWI + 0x20);
    assert_eq!(
        log_under(Fault::I2cStuckSda, &mut program),
        [0xF8, 0x20, 0x30]
    );
}

#[test]
fn a_write_that_is_cut_off_swallows_the_next_byte() {
    let mut program = twi();
    program
        .address(false)
        .put(0x85)
        .write(TWI + 0x18, 1)
        .write(TWI + 0x14, 0x59);
    let run = program.address(false).put(0x01).stop().run().finished();
    assert_eq!(run.machine.backlight(), 0x01);
}

#[test]
fn holding_end_call_cycles_the_power_or_asks_a_loaded_driver_first() {
    let run = Run::of(with(Firmware::V3, twi().idle(2), "⏻"));
    assert_eq!(run.machine.counters().resets, 1);
    let run = Run::of(with(Firmware::V3, twi().set(0x2D, 1).idle(40), "⏻"));
    assert_eq!(
        (run.stop, run.machine.counters().time.as_secs()),
        (Some(Stop::PoweredOff), 35)
    );
}
