//! `just qemu` on a terminal.

use std::process::Command;

use holdall_pty::{Pty, Signal};

fn start() -> Pty {
    let mut command = Command::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../platforms/qemu/run"
    ));
    command.arg("--headless");
    let mut pty = Pty::start(command);
    pty.see("\n>");
    pty
}

#[test]
fn a_paste_arrives_whole_and_stops_at_an_error() {
    let mut pty = start();
    let text = format!("0\n{}.\n", "1+\t\\ and some words\n".repeat(5000));
    pty.paste(&text).see("5000 ok.\n>");
    pty.press("oops\r7 .\r")
        .see("the rest of the paste was not run\n>");
    pty.press("begin\x03poweroff\r").ends_with_status(0);
}

#[test]
fn the_escape_key_reaches_the_monitor_and_ends_qemu() {
    let mut pty = start();
    pty.press("\x1dc").see("(qemu)").press("info status\r");
    pty.see("VM status: running\n(qemu)").press("\x1dc");
    pty.press("27 emit .( [?1049h) 6 7 * . key\r").see("42");
    pty.press("\x1dx").ends_with_status(0);
}

#[test]
fn a_signal_gives_the_terminal_back() {
    start().signal(Signal::TERM).ends_by(Signal::TERM);
}
