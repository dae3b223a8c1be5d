//! The keyboard controller's calendar, its switch for the D1's power, and its timers.

use std::time::Duration;

use beepy_emu::{Calendar, Check, Firmware, Gesture, Key, Machine, Stop};

use crate::assembler::Program;
use crate::guest::Run;
use crate::keyboard::{twi, with};

const OPTIONS: u32 = 0x14;
const REWAKE: u32 = 0x24;
const GRACE: u32 = 0x25;
const DRIVER: u32 = 0x2D;

impl Program {
    /// From the second to the year.
    fn set_time(&mut self, fields: [u32; 6]) -> &mut Self {
        (0x26..)
            .zip(fields)
            .fold(self, |p, (register, field)| p.set(register, field))
            .set(0x2C, 1)
    }

    fn get_time(&mut self) -> &mut Self {
        (0x26..=0x2B).fold(self, |p, register| p.get(register, 1))
    }
}

/// The whole seconds at which the power went or came, within `seconds` from now.
fn switchings(machine: &mut Machine, seconds: u64) -> Vec<u64> {
    let mut found = Vec::new();
    for _ in 0..seconds * 10 {
        let was_powered = machine.is_powered();
        let outcome = machine.run(Duration::from_millis(100));
        assert!(
            matches!(outcome, Ok(()) | Err(Stop::PoweredOff)),
            "{outcome:?}"
        );
        if machine.is_powered() != was_powered {
            found.push(machine.counters().time.as_secs());
        }
    }
    found
}

fn hold_end_call(machine: &mut Machine, millis: u64) {
    let hold = Gesture::Wait(Duration::from_millis(millis));
    machine.perform([
        Gesture::Press(Key::EndCall),
        hold,
        Gesture::Release(Key::EndCall),
    ]);
}

#[test]
fn the_calendar_ticks_with_a_leap_day_in_every_fourth_year() {
    for (day, month, year, next) in [
        (31, 12, 126, [1, 1, 127]),
        (30, 4, 127, [1, 5, 127]),
        (28, 2, 127, [1, 3, 127]),
        (28, 2, 128, [29, 2, 128]),
        (28, 2, 200, [29, 2, 200]),
    ] {
        let mut program = twi();
        program
            .set_time([59, 59, 23, day, month, year])
            .idle(2)
            .get_time();
        assert_eq!(program.run().log(), [[1, 0, 0], next].concat());
    }
}

#[test]
fn the_calendar_takes_a_time_only_when_committed_and_never_month_0() {
    let time = [1, 2, 3, 4, 5, 106];
    let mut program = twi();
    program
        .set_time(time)
        .set_time([0, 0, 0, 1, 0, 127])
        .set(0x2A, 9)
        .get_time();
    assert_eq!(program.run().log(), time);
    let unset = twi().set(0x2A, 9).get_time().run();
    assert_eq!(unset.machine.calendar(), None);
    assert_ne!(unset.log()[4], 9);
}

#[test]
fn each_register_is_refused_by_the_versions_before_its_own() {
    for (register, last_without, first_with) in [
        (0x26, Firmware::V1, Firmware::V2_0),
        (DRIVER, Firmware::V2_0, Firmware::V2_1),
        (REWAKE, Firmware::V2_1, Firmware::V3_0),
        (GRACE, Firmware::V2_1, Firmware::V3_0),
    ] {
        let run = |firmware| Run::of(with(firmware, twi().set(register, 1), ""));
        run(last_without).fails(Check::KeyboardRegister, "no such register");
        run(first_with).finished();
    }
}

#[test]
fn the_led_starts_green_from_2_1() {
    for (firmware, green) in [
        (Firmware::V2_0, 0),
        (Firmware::V2_1, 128),
        (Firmware::V3, 128),
    ] {
        assert_eq!(with(firmware, &mut twi(), "").led(), [0, green, 0]);
    }
}

#[test]
fn the_wake_up_needs_a_driver_and_time_for_the_grace_and_counts_from_the_write() {
    for firmware in [Firmware::V3_0, Firmware::V3] {
        for (driver, grace, expected) in [
            (1, 30, &[30, 60][..]),
            (1, 0, &[5, 60]),
            (1, 56, &[]),
            (0, 30, &[]),
        ] {
            let mut program = twi();
            program
                .set(DRIVER, driver)
                .set(GRACE, grace)
                .set(REWAKE, 1)
                .idle(70);
            assert_eq!(
                switchings(&mut with(firmware, &mut program, ""), 62),
                expected
            );
        }
    }
}

#[test]
fn the_wake_up_sends_the_power_key_and_only_late_firmware_can_cancel_it() {
    for (firmware, expected) in [(Firmware::V3_0, &[30][..]), (Firmware::V3, &[])] {
        for (register, value) in [(REWAKE, 0), (DRIVER, 1)] {
            let mut program = twi();
            program
                .set(DRIVER, 1)
                .set(REWAKE, 1)
                .set(register, value)
                .idle(40);
            assert_eq!(
                switchings(&mut with(firmware, &mut program, ""), 35),
                expected
            );
        }
    }
    let mut program = twi();
    program
        .set(DRIVER, 1)
        .set(REWAKE, 1)
        .get(0x09, 2)
        .set(REWAKE, 0);
    assert_eq!(program.run().log(), [0x66, 0x10]);
}

#[test]
fn unloading_the_driver_with_any_option_set_has_late_firmware_cut_the_power() {
    for (firmware, options, expected) in [
        (Firmware::V3, 1, &[40][..]),
        (Firmware::V3, 0, &[]),
        (Firmware::V3_0, 8, &[]),
    ] {
        let mut program = twi();
        program
            .set(GRACE, 10)
            .set(OPTIONS, options)
            .set(DRIVER, 0)
            .idle(70);
        assert_eq!(
            switchings(&mut with(firmware, &mut program, ""), 65),
            expected
        );
    }
}

#[test]
fn in_deep_sleep_the_calendar_stands_still_until_end_call_is_held() {
    let mut program = twi();
    program
        .set_time([0, 0, 0, 1, 1, 127])
        .set(OPTIONS, 8)
        .set(DRIVER, 0)
        .idle(70);
    let mut machine = with(Firmware::V3, &mut program, "");
    assert_eq!(switchings(&mut machine, 200), [60]);
    let stopped = Calendar {
        year: 2027,
        month: 1,
        day: 1,
        hour: 0,
        minute: 1,
        second: 0,
    };
    assert_eq!((machine.calendar(), machine.led()), (Some(stopped), [0; 3]));
    hold_end_call(&mut machine, 100);
    assert_eq!(switchings(&mut machine, 10), []);
    assert_eq!(machine.calendar(), Some(stopped));
    hold_end_call(&mut machine, 1200);
    assert_eq!(switchings(&mut machine, 2), [211]);
    assert_eq!((machine.counters().resets, machine.led()), (1, [0, 128, 0]));
}

#[test]
fn end_call_cannot_start_a_host_whose_driver_is_still_loaded() {
    for firmware in [Firmware::V3_0, Firmware::V3] {
        let mut machine = with(firmware, twi().set(DRIVER, 1).idle(70), "⏻");
        assert_eq!(switchings(&mut machine, 40), [35]);
        hold_end_call(&mut machine, 1200);
        assert_eq!(switchings(&mut machine, 5), []);
    }
}

#[test]
fn end_call_restarts_a_running_host_in_2_1_and_again_in_late_firmware() {
    for (firmware, resets) in [
        (Firmware::V2_0, 0),
        (Firmware::V2_1, 1),
        (Firmware::V3_0, 0),
        (Firmware::V3, 1),
    ] {
        let mut machine = with(firmware, twi().idle(5), "");
        hold_end_call(&mut machine, 1200);
        machine.run(Duration::from_secs(3)).unwrap();
        assert_eq!(machine.counters().resets, resets, "{firmware:?}");
    }
}
