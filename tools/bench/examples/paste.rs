//! Times a paste of 100 KB on QEMU's serial line, up to the answer to its last line. Linux only.

use std::time::Instant;

use holdall_qemu_tests::{Devices, Guest};

const LINE: &str = "1+ \\ a line of forty characters, or so.\r";
const LINES: usize = 100_000 / LINE.len();
const RUNS: usize = 5;

fn main() {
    for _ in 0..RUNS {
        let mut guest = Guest::boot(Devices::default());
        guest.expect("> ");
        let (started, before) = (Instant::now(), guest.cpu_time());
        guest.send(format!("0 {}.\r", LINE.repeat(LINES)));
        guest.expect(&format!("{LINES} ok."));
        let cpu_time = guest.cpu_time().saturating_sub(before);
        println!("{:.2?}, and {cpu_time:.2?} of CPU time", started.elapsed());
    }
}
