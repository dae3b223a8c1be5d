//! The time, kept in the keyboard controller's clock.

use beepy_emu::{Calendar, CardKind, Fault, Firmware};

use crate::beepy::{Beepy, millis};
use crate::disk::Disk;

pub(crate) const LEAP_DAY: Calendar = Calendar {
    year: 2028,
    month: 2,
    day: 29,
    hour: 13,
    minute: 45,
    second: 10,
};

#[test]
fn boot_fs_sees_the_time_and_its_files_are_dated() {
    let disk = Disk::new();
    disk.put(
        "boot.fs",
        r#"date s" STAMP.TXT" w/o create-file throw close-file throw"#,
    );
    let mut beepy = Beepy::boot(|config| {
        (config.card, config.calendar) = (disk.card(CardKind::Sdhc), Some(LEAP_DAY));
    });
    beepy
        .shows("Tue 2028-02-29 13:45:10")
        .tell("reboot")
        .says("for the Beepy");
    let card = std::fs::read(disk.0.path()).unwrap();
    let (entries, _) = card.as_chunks::<32>();
    let entry = entries
        .iter()
        .find(|it| it.starts_with(b"STAMP   TXT"))
        .unwrap();
    let (time, date): (u16, u16) = (13 << 11 | 45 << 5 | (10 / 2), 48 << 9 | 2 << 5 | 29);
    assert_eq!(
        entry[22..26],
        [time.to_le_bytes(), date.to_le_bytes()].concat()
    );
}

/// The card is far slower to start than a healthy keyboard, so only a slow one shows the wait.
#[test]
fn boot_fs_waits_for_a_keyboard_that_is_slow_to_answer() {
    let disk = Disk::new();
    disk.put("boot.fs", "date");
    let mut beepy = Beepy::at_entry(|config| {
        (config.card, config.calendar) = (disk.card(CardKind::Sdhc), Some(LEAP_DAY));
    });
    beepy.machine.set_fault(Fault::I2cStall, 100);
    beepy.until("four timeouts", millis(1), |beepy| {
        beepy.machine.fault_count(Fault::I2cStall) == 4
    });
    beepy.machine.set_fault(Fault::I2cStall, 0);
    beepy.shows("Tue 2028-02-29 13:45:10");
}

#[test]
fn a_time_that_is_set_ticks_on_through_a_reboot() {
    for (firmware, set, expected) in [
        (Firmware::V2_0, "0 0 0 1 1 1970", "Thu 1970-01-01 00:00:0"),
        (
            Firmware::V2_1,
            "59 59 23 28 2 2000",
            "Tue 2000-02-29 00:00:0",
        ),
        (
            Firmware::V3_0,
            "59 59 23 31 12 2026",
            "Fri 2027-01-01 00:00:0",
        ),
        (Firmware::V3, "0 59 23 31 12 2099", "Thu 2099-12-31 23:59:0"),
    ] {
        let mut beepy = Beepy::boot(|config| config.firmware = Some(firmware));
        beepy.tell("date").says("not set");
        beepy.tell(&format!("{set} time::set 1000 ms reboot"));
        assert!(!beepy.up_to("for the Beepy").contains("clock:"));
        beepy.settle();
        beepy.tell("date").says(expected);
    }
}

#[test]
fn a_date_that_does_not_exist_leaves_the_time_unset() {
    let calendar = Calendar {
        day: 31,
        ..LEAP_DAY
    };
    let mut beepy = Beepy::boot(|config| config.calendar = Some(calendar));
    beepy.tell("date").says("not set");
}

#[test]
fn without_a_clock_the_time_lasts_for_this_boot_and_the_user_is_told_once() {
    for (firmware, reason) in [
        (Some(Firmware::V1), "needs keyboard firmware 2.0"),
        (None, "unless the keyboard answers"),
    ] {
        let mut beepy = Beepy::boot(|config| config.firmware = firmware);
        beepy.tell("0 0 9 1 6 2027 time::set").says(reason).settle();
        beepy.tell("0 0 8 2 6 2027 time::set date");
        assert!(!beepy.up_to("Wed 2027-06-02 08:00:00").contains("kept"));
    }
}

#[test]
fn a_keyboard_that_is_found_late_gives_its_time_or_takes_the_users() {
    for (line, year) in [("", 2028), ("0 0 9 1 6 2031 time::set", 2031)] {
        let mut beepy = Beepy::at_entry(|config| config.calendar = Some(LEAP_DAY));
        beepy.machine.set_fault(Fault::I2cNack, 100);
        beepy.says("keyboard: not found").settle();
        beepy
            .tell(&format!("date {line}"))
            .says("not set")
            .says("ok.");
        beepy.machine.set_fault(Fault::I2cNack, 0);
        beepy.says("keyboard: firmware").settle();
        beepy.tell("date").says(&format!(" {year}-"));
        assert_eq!(beepy.machine.calendar().unwrap().year, year);
    }
}
