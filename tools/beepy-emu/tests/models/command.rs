//! The `beepy-emu` command.

use std::fs::File;
use std::io::BufReader;

use crate::assembler::*;
use crate::common::emulate;
use crate::guest::*;

/// Echoes the UART and toggles EXTCOMIN, for ever.
fn echo() -> Vec<u8> {
    let mut program = guest();
    let again = program.write(GPIO + 0x30, 0x10).here();
    program
        .write(GPIO + 0x40, 2)
        .write(GPIO + 0x40, 0)
        .sleep(1000);
    program
        .li(A, UART)
        .i_type(0x03, 2, B, A, 0x84)
        .branch(0, B, ZERO, again);
    program
        .i_type(0x03, 2, B, A, 0)
        .s_type(0x23, 2, A, B, 0)
        .branch(0, ZERO, ZERO, again)
        .bytes()
}

#[test]
fn the_uart_is_standard_input_and_output() {
    let (_, status, output, errors) = emulate(&echo(), b"hello", &[]);
    assert_eq!((status, &*output, &*errors), (0, "hello", ""));
}

#[test]
fn a_run_with_keys_ends_with_a_screenshot() {
    let flags = ["--keys", "-1 .\n", "--screenshot", "out.png"];
    let (folder, status, ..) = emulate(&echo(), b"", &flags);
    let file = BufReader::new(File::open(folder.path().join("out.png")).unwrap());
    let picture = png::Decoder::new(file).read_info().unwrap();
    assert_eq!((status, picture.info().size()), (0, (400, 240)));
}

#[test]
fn a_misuse_is_status_1_with_its_place() {
    let (_, status, _, errors) = emulate(&guest().read(CLINT + 0xBFF8).bytes(), b"", &[]);
    assert_eq!(status, 1);
    assert!(
        errors.contains("no mtime register") && errors.contains("pc 0x40000010"),
        "{errors}"
    );
}

#[test]
fn a_reset_by_a_hungry_watchdog_is_status_1() {
    let mut program = guest();
    let image = program
        .write(WATCHDOG + 0x14, 0x16AA_0001)
        .write(WATCHDOG + 0x18, 0x16AA_0001)
        .emit(WFI)
        .bytes();
    let (_, status, _, errors) = emulate(&image, b"", &[]);
    assert!(status == 1 && errors.contains("not fed"), "{errors}");
}

#[test]
fn bad_usage_is_status_2_with_its_cause() {
    let cases: [(&[u8], &[&str], &str); 7] = [
        (b"", &[], "empty"),
        (b"\x7fELF", &[], "flat binary"),
        (b"1234", &["--disk", "input"], "it is empty"),
        (b"1234", &["--disk", "absent"], "\"absent\""),
        (b"1234", &["--keys", "é"], "no key for 'é'"),
        (b"1234", &["--fault", "i2c-nack=101"], "0 to 100"),
        (b"1234", &["--fault", "gremlins"], "no such fault"),
    ];
    for (image, flags, cause) in cases {
        let (_, status, _, errors) = emulate(image, b"", flags);
        assert!(
            status == 2 && errors.contains(cause),
            "{flags:?}: {status}, {errors}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_stop_or_a_signal_gives_the_terminal_back() {
    use holdall_pty::{ENDINGS, Pty, Signal};

    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("image"), echo()).unwrap();
    for signal in ENDINGS {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_beepy-emu"));
        command.args(["image", "--headless"]).current_dir(&folder);
        let mut pty = Pty::start(command);
        pty.until("raw mode", |pty| pty.is_raw());
        pty.press("\x1b[?25lhello").see("hello");
        pty.stop_and_continue(Signal::TSTP);
        pty.until("a hidden cursor", |pty| pty.screen().hide_cursor());
        pty.signal(signal).ends_by(signal);
    }
}
