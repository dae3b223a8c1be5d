//! Failing and missing hardware: the system recovers, or says what is wrong.

use std::time::Duration;

use beepy_emu::{CardKind, Fault, Firmware, Gesture};

use crate::beepy::{Beepy, millis};
use crate::disk::Disk;
use crate::files::{QUIT, SAVE};

pub(crate) const I2C: [Fault; 6] = [
    Fault::I2cNack,
    Fault::I2cDataNack,
    Fault::I2cArbitration,
    Fault::I2cBusError,
    Fault::I2cStall,
    Fault::I2cStuckSda,
];

/// Ends whatever line and modifiers the faults left, and uses the shell from the keys.
#[track_caller]
fn assert_keys_work(beepy: &mut Beepy) {
    beepy.run(millis(5000));
    beepy.keys("\x03").keys("123 321 * .\n").shows("39483 ok.");
}

#[test]
fn a_dead_bus_is_reported_leaves_the_serial_shell_and_recovers() {
    for fault in I2C {
        println!("{fault:?}");
        let mut beepy = Beepy::boot(|_| ());
        beepy.machine.set_fault(fault, 100);
        beepy
            .says("keyboard: lost")
            .shows("keyboard: lost")
            .tell("6 7 * .")
            .says("42 ok.");
        beepy.machine.set_fault(fault, 0);
        assert_keys_work(&mut beepy);
    }
}

#[test]
fn on_a_noisy_bus_keys_arrive_or_their_loss_is_reported() {
    for (seed, fault) in (0..).zip(I2C) {
        for firmware in [Firmware::V1, Firmware::V3] {
            println!("{fault:?}, {firmware:?}");
            let mut beepy =
                Beepy::boot(|config| (config.seed, config.firmware) = (seed, Some(firmware)));
            beepy.machine.set_fault(fault, 3);
            let text = "The (quick) brown fox {jumps} over 12 dogs";
            beepy.keys(text).run(millis(2000));
            assert!(beepy.machine.fault_count(fault) > 0);
            if !beepy.last_row().ends_with(text) {
                beepy.says("lost");
            }
            beepy.machine.set_fault(fault, 0);
            assert_keys_work(&mut beepy);
            assert_eq!(beepy.machine.counters().resets, 0);
        }
    }
}

#[test]
fn keys_arrive_without_their_interrupts() {
    for firmware in [Firmware::V1, Firmware::V3] {
        for percent in [50, 100] {
            let mut beepy = Beepy::boot(|config| config.firmware = Some(firmware));
            beepy.machine.set_fault(Fault::LostInterrupt, percent);
            assert_keys_work(&mut beepy);
            assert!(beepy.machine.fault_count(Fault::LostInterrupt) > 10);
        }
    }
}

#[test]
fn with_no_keyboard_and_no_card_the_serial_shell_works_and_says_so() {
    let mut beepy = Beepy::boot(|config| config.firmware = None);
    beepy
        .says("keyboard: not found")
        .tell("6 7 * .")
        .says("42 ok.");
    beepy.tell("ls").says("no disk");
}

#[test]
fn a_failing_card_is_reported_and_used_again_when_it_mends() {
    for fault in [Fault::CardTimeout, Fault::CardDataTimeout, Fault::CardCrc] {
        println!("{fault:?}");
        let disk = Disk::new();
        disk.put("sum.fs", "1200 34 + .");
        let mut beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
        beepy.machine.set_fault(fault, 100);
        beepy
            .keys("include sum.fs\n")
            .shows("card: ")
            .tell("6 7 * .")
            .says("42 ok.");
        beepy.run(millis(20_000));
        beepy.machine.set_fault(fault, 0);
        beepy.keys("include sum.fs\n").shows("1234 ok.");
    }
}

#[test]
fn a_card_that_is_dead_at_boot_does_not_hold_the_shells_up() {
    let disk = Disk::new();
    let mut beepy = Beepy::at_entry(|config| config.card = disk.card(CardKind::Sdhc));
    beepy.machine.set_fault(Fault::CardTimeout, 100);
    beepy.says("card: ");
    assert_keys_work(&mut beepy);
}

#[test]
fn a_flaky_card_loses_nothing() {
    for fault in [
        Fault::CardTimeout,
        Fault::CardDataTimeout,
        Fault::CardCrc,
        Fault::CardBusy,
    ] {
        println!("{fault:?}");
        let disk = Disk::new();
        let mut beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
        beepy.machine.set_fault(fault, 4);
        let mut saved = String::new();
        beepy.keys("edit notes\n").shows("^S save");
        while beepy.machine.fault_count(fault) < 3 {
            saved += "x";
            beepy.keys("x").keys(SAVE).run(millis(10_000));
        }
        // A save that reported failure is simply tried again.
        beepy.machine.set_fault(fault, 0);
        beepy.keys("\n").keys(SAVE).keys(QUIT).keys("reboot\n");
        assert_eq!(disk.get("notes"), (saved + "\n").as_bytes());
        disk.assert_sound();
    }
}

#[test]
fn a_stalled_panel_is_reported_and_redrawn_when_it_mends() {
    let mut beepy = Beepy::at_entry(|_| ());
    beepy.machine.set_fault(Fault::SpiStall, 100);
    beepy.says("panel: ").tell("6 7 * .").says("42 ok.");
    beepy.machine.set_fault(Fault::SpiStall, 0);
    assert_keys_work(&mut beepy);
}

#[test]
fn a_kernel_trap_stays_on_the_panel_with_vcom_alternating() {
    for mid_transfer in [false, true] {
        let mut beepy = Beepy::boot(|_| ());
        if mid_transfer {
            let before = beepy.machine.counters().panel_lines;
            beepy.machine.perform(Gesture::typing("\x0f").unwrap());
            beepy.until("a redraw", millis(1), |beepy| {
                beepy.machine.counters().panel_lines > before
            });
        }
        beepy.may_fail = true;
        beepy.machine.set_fault(Fault::CoreTrap, 100);
        beepy.until("the trap", Duration::from_micros(10), |beepy| {
            beepy.machine.fault_count(Fault::CoreTrap) > 0
        });
        beepy.machine.set_fault(Fault::CoreTrap, 0);
        beepy
            .says("kernel trap")
            .shows("kernel trap")
            .run(millis(20_000));
        assert_eq!(beepy.shows("kernel trap").machine.counters().resets, 0);
    }
}
