//! The UART: `holdall-link` and the emulator as two commands, and a plain terminal.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use holdall_qemu_tests::{Process, link, output_of};

use crate::beepy::{Beepy, built, millis};
use crate::disk::Disk;

#[test]
fn files_and_programs_cross_the_uart() {
    let disk = Disk::new();
    let mut command = Command::new(env!("CARGO_BIN_EXE_beepy-emu"));
    command.arg(built("BEEPY_IMAGE"));
    command.args(["--headless", "--serial", "127.0.0.1:0", "--disk"]);
    let mut emulator = Process::spawn(command.arg(disk.0.path()).stderr(Stdio::piped()));
    let mut messages = BufReader::new(emulator.0.stderr.take().unwrap());
    let mut announcement = String::new();
    messages.read_line(&mut announcement).unwrap();
    let address = announcement.split_whitespace().last().unwrap();

    let folder = tempfile::tempdir().unwrap();
    let link = |arguments: &[&str]| output_of(&mut link(address, &folder, arguments));
    let every_byte: Vec<u8> = (0..=255).cycle().take(12_000).collect();
    std::fs::write(folder.path().join("bytes.bin"), &every_byte).unwrap();
    let source = ": sum 0 101 0 do i + loop ; sum .";
    std::fs::write(folder.path().join("sum.fs"), source).unwrap();

    assert_eq!(link(&["run", "sum.fs"]).trim_ascii(), b"5050");
    link(&["put", "bytes.bin"]);
    assert!(disk.get("bytes.bin") == every_byte);
    assert!(link(&["get", "bytes.bin", "-"]) == every_byte);

    drop(emulator);
    let mut complaints = String::new();
    messages.read_to_string(&mut complaints).unwrap();
    assert_eq!(complaints, "");
}

#[test]
fn text_pasted_at_full_speed_loses_nothing() {
    let mut beepy = Beepy::boot(|_| ());
    // The echo and the replies are longer than the input, so the shell falls behind.
    let lines = String::from_iter((1..=1500).map(|n| format!("{n} +\r")));
    beepy.tell(&format!("0\r{lines}.")).says("1125750 ok.");
    assert_eq!(beepy.machine.counters().serial_overruns, 0);
}

#[test]
fn the_uart_overflows_only_once_its_backlog_and_the_type_ahead_are_full() {
    const QUEUES: usize = (64 + 16) << 10;
    for (sent, overflows) in [(QUEUES, false), (QUEUES + 2000, true)] {
        let mut beepy = Beepy::boot(|_| ());
        beepy
            .tell(&format!(": drain 9000 ms {sent} 0 do key drop loop ;"))
            .says("ok.")
            .tell("drain 6 7 * .")
            .run(millis(100));
        beepy.machine.send_serial(&vec![b'a'; sent]);
        beepy.says("42 ok.");
        assert_eq!(beepy.machine.counters().serial_overruns > 0, overflows);
    }
}
