//! The time zone that `just qemu` passes to the image.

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
