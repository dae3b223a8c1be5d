//! The time of day, in the zone that `just qemu` passes to the image, and the wake-up.

use std::time::UNIX_EPOCH;

use holdall_qemu_tests::{Devices, Guest};

#[test]
fn the_date_follows_the_offset_and_utime_does_not() {
    for (command_line, minutes_ahead) in [("utc-offset=+0545", 345), ("utc-offset=-0330", 1230)] {
        let start = UNIX_EPOCH.elapsed().unwrap().as_secs();
        let mut guest = Guest::boot(Devices {
            command_line,
            ..Devices::default()
        });
        guest.send(": utc utime 1000000 um/mod nip ;  : minute utc 0 60 um/mod nip ;\r");
        guest.send(": local time&date 2drop drop 60 * + nip ;\r");
        // The minute may turn between the readings.
        guest.send(": ahead begin minute local over minute <> while 2drop repeat swap - ;\r");
        guest.send(format!(
            "ahead 1440 mod 1440 + 1440 mod .  utc {start} - abs 900 < .\r"
        ));
        guest.expect(&format!("{minutes_ahead} -1 ok."));
    }
}

#[test]
fn the_time_can_be_set_and_utime_keeps_its_offset() {
    let mut guest = Guest::boot(Devices {
        command_line: "utc-offset=-0330",
        ..Devices::default()
    });
    guest.send("0 0 12 4 7 2031 time::set date  utime 60000000 um/mod nip 1440 mod 10 / .\r");
    guest.expect("Fri 2031-07-04 12:0");
    guest.expect("93 ok.");
}

#[test]
fn a_program_for_the_beepy_runs_and_wakes_the_machine() {
    let mut guest = Guest::boot(Devices::default());
    guest.expect("Type help");
    guest.send("1 20 300 led::set\r");
    guest.expect("not 300");
    guest.send("1 20 200 led::set  sim::led + + .  1 power::off_for\r");
    guest.expect("221 ");
    guest.expect("Type help");
    guest.send("sim::led + + .\r");
    guest.expect("0 ok.");
}
