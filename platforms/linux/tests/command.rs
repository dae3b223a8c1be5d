//! What can be tried without a console. `tests/linux` has the rest, on a real kernel.

#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

fn holdall(arguments: &[&str]) -> (Option<i32>, String) {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_holdall-linux"));
    command.args(arguments).stdin(Stdio::null());
    let output = command
        .current_dir(&home)
        .env("HOME", home.path())
        .output()
        .unwrap();
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
    let text = String::from_utf8([output.stdout, output.stderr].concat());
    (output.status.code(), text.unwrap())
}

#[test]
fn a_script_runs_as_in_the_simulator() {
    let outcome = holdall(&["--headless", "-e", "2 3 + .  ' led::set 0<> ."]);
    assert_eq!(outcome, (Some(0), "5 -1 ".into()));
    assert_eq!(holdall(&["--headless", "-e", "1 0 /"]).0, Some(1));
}

#[test]
fn a_framebuffer_that_is_none_is_named_with_the_cure() {
    let (status, message) = holdall(&["--framebuffer", "fb9"]);
    assert_eq!(status, Some(1));
    assert!(
        message.starts_with("holdall: fb9 is missing. "),
        "{message}"
    );
    assert!(message.contains("sharp-drm") && message.contains("--headless"));
    let (_, message) = holdall(&["--framebuffer", "/dev/null"]);
    assert!(
        message.contains("/dev/null: not a framebuffer"),
        "{message}"
    );
}
