//! Measures the share of a host core that QEMU uses while Holdall is idle. Linux only.

use std::{fs, thread, time::Duration};

use holdall_qemu_tests::{Card, Devices, Guest};

const SAMPLE: Duration = Duration::from_secs(10);

/// The time that all threads of a process have spent on a CPU.
fn cpu_time(process: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap();
    let nanoseconds = threads.filter_map(|thread| {
        let figures = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
        figures.split(' ').next()?.parse::<u64>().ok()
    });
    Duration::from_nanos(nanoseconds.sum())
}

fn main() {
    let card = Card::with(&[]);
    for (name, devices) in [
        ("UART only", Devices::default()),
        ("all devices", Devices::all(&card)),
    ] {
        let mut guest = Guest::boot(devices);
        guest.send("500 sleep::ms 40 2 + .\r");
        guest.expect("42 ok.");
        let before = cpu_time(guest.id());
        thread::sleep(SAMPLE);
        let share = cpu_time(guest.id())
            .saturating_sub(before)
            .div_duration_f64(SAMPLE);
        println!("{name}: {:.3}% of a core", 100.0 * share);
    }
}
