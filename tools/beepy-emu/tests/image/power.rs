//! Switching off, waking, and End Call once the kernel has stopped.

use std::time::Duration;

use beepy_emu::{CardKind, Fault, Firmware, Gesture, Key, Stop};

use crate::beepy::{Beepy, millis};
use crate::clock::LEAP_DAY;
use crate::disk::Disk;
use crate::faults::I2C;

impl Beepy {
    fn on(firmware: Firmware) -> Self {
        Self::boot(|config| (config.firmware, config.calendar) = (Some(firmware), Some(LEAP_DAY)))
    }

    /// The seconds, to the nearest, until the power is `on`, if that is within `limit` of them.
    pub(crate) fn seconds_until_power(&mut self, on: bool, limit: u64) -> Option<u64> {
        let start = self.machine.counters().time;
        while self.machine.is_powered() != on {
            if self.machine.counters().time - start > Duration::from_secs(limit) {
                return None;
            }
            let outcome = self.machine.run(millis(100));
            assert!(
                matches!(outcome, Ok(()) | Err(Stop::PoweredOff)),
                "{outcome:?}"
            );
        }
        Some((self.machine.counters().time - start + millis(500)).as_secs())
    }

    #[track_caller]
    pub(crate) fn start_with_end_call(&mut self) -> &mut Self {
        let key = Key::EndCall;
        self.machine.perform([
            Gesture::Press(key),
            Gesture::Wait(millis(1200)),
            Gesture::Release(key),
        ]);
        self.says("for the Beepy").settle();
        self
    }

    fn trap(&mut self) {
        self.may_fail = true;
        self.machine.set_fault(Fault::CoreTrap, 100);
        self.until("the trap", Duration::from_micros(10), |beepy| {
            beepy.machine.fault_count(Fault::CoreTrap) > 0
        });
        self.machine.set_fault(Fault::CoreTrap, 0);
    }
}

#[test]
fn the_led_goes_out_once_the_keyboard_is_found() {
    let mut beepy = Beepy::at_entry(|_| ());
    assert_ne!(beepy.machine.led(), [0; 3]);
    beepy.settle();
    assert_eq!(beepy.machine.led(), [0; 3]);
}

#[test]
fn poweroff_takes_35_s_and_end_call_starts_again_without_a_stale_time() {
    let mut beepy = Beepy::on(Firmware::V3);
    beepy.tell("poweroff").says("within 35 s");
    assert_eq!(beepy.seconds_until_power(false, 90), Some(35));
    assert_eq!(beepy.machine.run(millis(600_000)), Err(Stop::PoweredOff));
    beepy.start_with_end_call().tell("date").says("not set");
}

#[test]
fn poweroff_says_when_the_firmware_cannot_cut_the_power() {
    for (firmware, version) in [
        (Firmware::V1, "1.1"),
        (Firmware::V2_0, "2.0"),
        (Firmware::V2_1, "2.1"),
        (Firmware::V3_0, "3.0"),
    ] {
        let mut beepy = Beepy::on(firmware);
        beepy
            .tell("poweroff")
            .says(&format!("needs keyboard firmware 3.6, not {version}."));
        assert_eq!(beepy.seconds_until_power(false, 70), None);
    }
}

#[test]
fn a_held_end_call_switches_off_and_a_shorter_hold_on() {
    for (firmware, seconds, time) in [
        (Firmware::V3_0, 30, "2028-02-29 13:45:4"),
        (Firmware::V3, 35, "not set"),
    ] {
        let mut beepy = Beepy::on(firmware);
        beepy.machine.perform(Gesture::typing("⏻").unwrap());
        beepy.says(&format!("within {seconds} s"));
        assert_eq!(beepy.seconds_until_power(false, 90), Some(seconds));
        beepy.start_with_end_call().tell("date").says(time);
    }
}

#[test]
fn off_for_flushes_cuts_the_power_and_wakes_with_the_time() {
    for firmware in [Firmware::V3_0, Firmware::V3] {
        let disk = Disk::new();
        let mut beepy = Beepy::boot(|config| {
            (config.firmware, config.card) = (Some(firmware), disk.card(CardKind::Sdhc));
        });
        beepy
            .tell(r#"s" unflushed" s" open.txt" w/o create-file throw write-file ."#)
            .says("0 ok.");
        beepy
            .tell("0 59 23 31 12 2026 time::set 2 power::off_for")
            .says("again in 2 min");
        assert_eq!(beepy.seconds_until_power(false, 90), Some(5));
        assert_eq!(disk.get("open.txt"), b"unflushed");
        disk.assert_sound();
        assert_eq!(beepy.seconds_until_power(true, 200), Some(115));
        beepy.says("for the Beepy").settle();
        beepy.tell("date").says("2027-01-01 00:01:0");
        // The power key that the firmware sent is not taken for a new one.
        assert_eq!(beepy.seconds_until_power(false, 70), None);
        beepy.keys("ls\n").shows("open.txt");
    }
}

#[test]
fn after_a_wake_up_a_held_end_call_leaves_the_full_time_to_flush() {
    let mut beepy = Beepy::on(Firmware::V3_0);
    beepy.tell("1 power::off_for").says("again in 1 min");
    assert_eq!(beepy.seconds_until_power(false, 90), Some(5));
    assert_eq!(beepy.seconds_until_power(true, 90), Some(55));
    beepy.says("for the Beepy").settle();
    beepy.machine.perform(Gesture::typing("⏻").unwrap());
    assert_eq!(beepy.seconds_until_power(false, 90), Some(5 + 30));
}

#[test]
fn end_call_ends_a_long_sleep_early() {
    let mut beepy = Beepy::on(Firmware::V3);
    beepy.tell("255 power::off_for").says("again in 255 min");
    beepy.run(millis(120_000));
    assert!(!beepy.machine.is_powered());
    beepy
        .start_with_end_call()
        .tell("date")
        .says("2028-02-29 13:47:1");
    assert!(!beepy.machine.will_wake());
}

#[test]
fn off_for_names_the_firmware_that_it_needs_and_stays_on() {
    for firmware in [None, Some(Firmware::V1), Some(Firmware::V2_1)] {
        let mut beepy = Beepy::boot(|config| config.firmware = firmware);
        beepy
            .tell("1 power::off_for")
            .says("needs keyboard firmware 2.2");
        beepy
            .tell("1 ' power::off_for catch nip .")
            .says("-4040 ok.");
    }
}

#[test]
fn if_the_keyboard_stops_answering_the_d1_counts_the_minutes_itself() {
    let mut beepy = Beepy::on(Firmware::V3);
    beepy.machine.set_fault(Fault::I2cStall, 100);
    beepy.tell("1 power::off_for").says("again in 1 min");
    beepy.run(millis(59_000));
    assert_eq!(beepy.machine.counters().resets, 0);
    beepy.run(millis(2000));
    assert_eq!(beepy.machine.counters().resets, 1);
}

#[test]
fn end_call_restarts_a_kernel_that_has_failed() {
    for firmware in [Firmware::V2_1, Firmware::V3] {
        let mut beepy = Beepy::on(firmware);
        beepy.trap();
        beepy.says("kernel trap");
        assert_eq!(beepy.seconds_until_power(false, 70), None);
        beepy.shows("kernel trap").start_with_end_call();
        beepy.keys("date\n").shows("2028-02-29 13:46");
    }
}

#[test]
fn end_call_restarts_after_a_failure_in_the_middle_of_a_transfer() {
    for micros in (0..400).step_by(40) {
        let mut beepy = Beepy::on(Firmware::V3);
        beepy
            .tell(": dim begin 9 backlight::set again ; ' dim spawn")
            .says("ok.");
        beepy.run(Duration::from_micros(micros));
        beepy.trap();
        beepy
            .says("kernel trap")
            .shows("kernel trap")
            .start_with_end_call();
    }
}

#[test]
fn end_call_restarts_after_a_failure_on_a_bus_that_is_dead_at_first() {
    for fault in I2C {
        println!("{fault:?}");
        let mut beepy = Beepy::on(Firmware::V3);
        beepy.machine.set_fault(fault, 100);
        beepy.says("keyboard: lost").trap();
        let before = beepy.machine.fault_count(fault);
        beepy.until("a try", Duration::from_micros(20), |beepy| {
            beepy.machine.fault_count(fault) > before && !beepy.machine.has_failed()
        });
        beepy.machine.set_fault(fault, 0);
        beepy
            .says("kernel trap")
            .shows("kernel trap")
            .start_with_end_call();
    }
}

#[test]
fn a_failure_on_a_bus_that_stays_dead_still_keeps_the_panel_alive() {
    for fault in I2C {
        let mut beepy = Beepy::on(Firmware::V3);
        beepy.machine.set_fault(fault, 100);
        beepy.trap();
        beepy.run(millis(20_000));
        assert!(beepy.shows("kernel trap").machine.has_failed());
    }
}
