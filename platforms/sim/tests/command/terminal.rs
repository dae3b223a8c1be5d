//! The simulator on a terminal, and the signals that come with one.

use std::{fs, io::Read, os::unix::process::ExitStatusExt, process::Command};

use holdall_pty::{ENDINGS, OTHER_ENDINGS, Pty, STOPS, Signal};

use crate::Folder;

const CTRL_C: &str = "\x03";
const CTRL_S: &str = "\x13";
/// Leaves text that is written only when the file is closed.
const WRITE: &str = "s\" kept\" s\" log\" w/o create-file throw write-file throw";
const GAME: &str = "27 emit .( [?1049h) 27 emit .( [?25l) 27 emit .( [?2004h) 6 7 * . key\r";

fn log_on(folder: &Folder, disk: &[&str]) -> String {
    let arguments = [disk, &["-e", "cat log"]].concat();
    folder.headless(&arguments).success().trim().into()
}

#[test]
fn the_terminal_is_raw_until_bye() {
    let folder = Folder::with(&[]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("6 7 * .\r").see("42 ok.\n>");
    assert!(pty.is_raw());
    pty.press("bye\r").ends_with_status(0);
}

#[test]
fn a_signal_gives_the_terminal_back_and_is_the_status() {
    for signal in ENDINGS.into_iter().chain(OTHER_ENDINGS) {
        let folder = Folder::with(&[]);
        let mut pty = folder.in_terminal(&[]);
        pty.press(GAME).see("42").signal(signal).ends_by(signal);
    }
}

#[test]
fn a_signal_or_a_hang_up_flushes_the_disk() {
    for disk in [["--dir", "."], ["--disk", "card.img"]] {
        for signal in [Signal::TERM, Signal::HUP, Signal::INT]
            .map(Some)
            .into_iter()
            .chain([None])
        {
            let folder = Folder::with(&[]);
            let mut pty = folder.in_terminal(&disk);
            pty.press(format!("{WRITE} : spin 6 7 * . begin again ; spin\r"));
            pty.see("42");
            match signal {
                Some(signal) => pty.signal(signal).ends_by(signal),
                None => pty.hang_up().ends_by(Signal::HUP),
            }
            assert_eq!(log_on(&folder, &disk), "kept", "{disk:?} {signal:?}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_that_goes_with_no_signal_switches_the_machine_off_too() {
    for work in ["key", ": flood begin 42 . again ; flood"] {
        let folder = Folder::with(&[]);
        let mut shell = Command::new("sh");
        let program = env!("CARGO_BIN_EXE_holdall");
        shell.args(["-c", "trap '' HUP; exec \"$@\"", "sh", program]);
        shell.args(["--headless", "--disk", "card.img", "-e"]);
        shell.arg(format!("{WRITE} 42 . {work}"));
        shell.current_dir(&folder.0);
        let mut pty = Pty::start(shell);
        pty.see_somewhere("42").hang_up().ends_by(Signal::HUP);
        assert_eq!(log_on(&folder, &["--disk", "card.img"]), "kept");
    }
}

/// Sends signals to a machine whose output nobody reads, and gives the one that ended it.
fn stuck_until(folder: &Folder, signals: &str) -> Option<Signal> {
    let code = format!("{WRITE} : flood begin 9999 spaces again ; flood");
    let mut child = folder.start(&["--headless", "--disk", "card.img", "-e", &code]);
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let script = format!("for s in {signals}; do kill -$s {}; done", child.id());
    let sent = Command::new("sh").args(["-c", &script]).status();
    assert!(sent.unwrap().success());
    Signal::from_named_raw(child.wait().unwrap().signal()?)
}

#[test]
fn output_that_nobody_reads_does_not_hold_up_the_end() {
    let folder = Folder::with(&[]);
    assert_eq!(stuck_until(&folder, "TERM"), Some(Signal::TERM));
    assert_eq!(log_on(&folder, &["--disk", "card.img"]), "kept");
}

#[test]
fn a_second_signal_does_not_wait_for_the_first() {
    let ended_by = stuck_until(&Folder::with(&[]), "HUP TERM");
    assert_eq!(ended_by, Some(Signal::TERM));
}

#[test]
fn a_signal_or_a_hang_up_keeps_unsaved_edits() {
    let signals = ENDINGS.into_iter().chain(OTHER_ENDINGS);
    for signal in signals.map(Some).chain([None]) {
        let folder = Folder::with(&[]);
        let mut pty = folder.in_terminal(&[]);
        pty.press("edit a.fs\r");
        pty.until("the editor", |pty| pty.screen().alternate_screen());
        pty.press("unsaved").see_somewhere("unsaved");
        match signal {
            Some(signal) => pty.signal(signal).ends_by(signal),
            None => pty.hang_up().ends_by(Signal::HUP),
        }
        let files = fs::read_dir(&folder.0).unwrap();
        let texts = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
        assert!(String::from_iter(texts).contains("unsaved"));
    }
}

#[test]
fn after_a_stop_ctrl_s_saves_and_ctrl_c_stops_only_the_line() {
    for signal in STOPS {
        let folder = Folder::with(&[]);
        let mut pty = folder.in_terminal(&[]);
        pty.press("edit a.fs\r");
        pty.until("the editor", |pty| pty.screen().alternate_screen());
        pty.press("hello").see_somewhere("hello");
        pty.stop_and_continue(signal).see_somewhere("hello");
        assert!(pty.screen().alternate_screen());
        pty.press(CTRL_S).until("the save", |_| {
            fs::read_to_string(folder.path("a.fs")).is_ok_and(|text| text.starts_with("hello"))
        });
        pty.press("\x11").see(">");
        pty.press(": spin 6 7 * . begin again ; spin\r").see("42");
        pty.press(CTRL_C).see("\n>");
        pty.press("bye\r").ends_with_status(0);
    }
}

#[test]
fn the_line_is_drawn_again_after_a_stop_or_a_resize() {
    let folder = Folder::with(&[]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("form . .").see("> form . .");
    pty.stop_and_continue(Signal::TSTP).see("> form . .");
    let written = pty.output().len();
    pty.resize(60, 20).until("the line", |pty| {
        pty.output()[written..].contains("form . .")
    });
    pty.press("\r").see("60 20 ok.\n>");
}

#[test]
fn a_shells_kill_switches_a_stopped_machine_off() {
    let folder = Folder::with(&[]);
    let disk = ["--headless", "--disk", "card.img"];
    let mut pty = Pty::under_bash(&folder.command(&disk));
    pty.see("\n>").press(format!("{WRITE}\r")).see("ok.\n>");
    pty.signal_job(Signal::TSTP).see("\n$");
    pty.press("kill %1\r").see_somewhere("Terminated");
    assert_eq!(log_on(&folder, &disk[1..]), "kept");
}
