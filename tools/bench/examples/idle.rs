//! Measures the share of a host core that QEMU uses while Holdall is idle. Linux only.

use std::{thread, time::Duration};

use holdall_qemu_tests::{Card, Devices, Guest};

const SAMPLE: Duration = Duration::from_secs(10);

fn main() {
    let card = Card::with(&[]);
    for (name, devices) in [
        ("UART only", Devices::default()),
        ("all devices", Devices::all(&card)),
    ] {
        let mut guest = Guest::boot(devices);
        guest.send("500 sleep::ms 40 2 + .\r");
        guest.expect("42 ok.");
        let before = guest.cpu_time();
        thread::sleep(SAMPLE);
        let share = guest
            .cpu_time()
            .saturating_sub(before)
            .div_duration_f64(SAMPLE);
        println!("{name}: {:.3}% of a core", 100.0 * share);
    }
}
