//! Pastes, with brackets and without, all at once and at the pace of a slow line.

use crate::rig::{Handheld, Serial, bracketed};

const NOTICE: &str = "the rest of the paste was not run";

/// Pastes on a serial terminal in each way that one can arrive.
fn each_way(text: &str, check: impl Fn(&Handheld, &mut Serial)) {
    for text in [text.into(), bracketed(text)] {
        for send in [Serial::keys, Serial::trickle] {
            let handheld = Box::leak(Box::new(Handheld::new()));
            let mut serial = handheld.put("keep", "").serial(80, 24);
            send(&mut serial, &text);
            check(handheld, &mut serial);
        }
    }
}

#[test]
fn a_paste_stops_at_its_first_error() {
    for text in [
        "1 .\ncd nowhere\nrm keep\n",
        "1 .\r\ncd nowhere\r\n\r\nrm keep",
        "1 .\r: a\r100 ms 1 0 / ;\ra\rrm keep\r",
    ] {
        each_way(text, |handheld, serial| {
            serial
                .shows("1 ok.")
                .shows(NOTICE)
                .keys("2 .\n")
                .shows("> 2 .\n2 ok.");
            assert!(handheld.get("keep").is_ok(), "{text:?}");
        });
        let handheld = Handheld::new();
        handheld.put("keep", "").paste(text).shows(NOTICE);
        assert!(
            handheld
                .keys("2 .\n")
                .shows("> 2 .\n2 ok.")
                .get("keep")
                .is_ok()
        );
    }
}

#[test]
fn one_that_is_larger_than_every_queue_stops_too() {
    let text = format!("oops\n{}", "rm keep\n".repeat(20_000));
    let handheld = Handheld::new();
    handheld.put("keep", "").paste(&text).shows(NOTICE);
    handheld.serial(80, 24).keys(&text).shows(NOTICE);
    assert!(handheld.get("keep").is_ok());
}

#[test]
fn a_line_that_is_too_long_is_an_error_like_any_other() {
    let handheld = Handheld::new();
    let text = format!(": a\n{}\n;\nrm keep\n", "x".repeat(65_537));
    handheld
        .put("keep", "")
        .paste(&text)
        .shows("must be shorter")
        .shows(NOTICE);
    assert!(
        handheld
            .keys("a\n")
            .shows("unknown word")
            .get("keep")
            .is_ok()
    );
}

#[test]
fn nothing_is_said_when_the_last_line_fails() {
    each_way("1 .\r\noops\r\n", |_, serial| {
        assert!(!serial.shows("unknown word").text().contains(NOTICE));
    });
}

#[test]
fn what_is_typed_while_a_line_runs_is_no_paste() {
    let handheld = Handheld::new();
    for line in ["500 ms oops\r".into(), bracketed("500 ms oops\r")] {
        let mut serial = handheld.serial(80, 24);
        serial.device.try_feed(line.as_bytes()).unwrap();
        serial.wait(200).keys("7 .\r").shows("7 ok.");
    }
    handheld.keys("oops\n7 .\n").shows("7 ok.");
}

#[test]
fn tabs_are_blanks() {
    each_way("1\t2\t+\t.\n: sq\n\tdu\tdrop\n", |_, serial| {
        serial.shows("3 ok.").shows("unknown word: du");
    });
}

#[test]
fn programs_read_a_paste_without_its_brackets() {
    each_way("key . key . pad 9 accept .\rabcde\rkey .\r", |_, serial| {
        serial.shows("97 98 cde\n3 ok.");
    });
}

#[test]
fn a_paste_into_a_waiting_program_has_no_brackets_either() {
    let handheld = Handheld::new();
    let mut serial = handheld.serial(80, 24);
    serial.keys("key . key . key .\r").trickle(&bracketed("ab"));
    serial.keys("c").shows("97 98 99 ok.");
}

#[test]
fn the_terminal_is_asked_for_brackets_until_the_shell_leaves_it() {
    let handheld = Handheld::new();
    let mut serial = handheld.serial(80, 24);
    assert!(serial.terminal.screen().bracketed_paste());
    // Another terminal is plugged in.
    serial.terminal.process(b"\x1bc");
    assert!(serial.keys("\r").terminal.screen().bracketed_paste());
    handheld.start("poweroff\n", 1);
    assert!(!serial.wait(10).terminal.screen().bracketed_paste());
}

#[test]
fn a_lost_closing_bracket_does_not_leave_keys_dead() {
    let handheld = Handheld::new();
    let mut serial = handheld.serial(80, 24);
    serial
        .keys("\x1b[200~12")
        .wait(2100)
        .keys("\x7f .\r")
        .shows("\n1 ok.");
    serial.keys("\x1b[200~12^C34\x7f .\r").shows("\n3 ok.");
}

#[test]
fn the_editor_takes_it_as_text_and_undoes_it_as_one() {
    let handheld = Handheld::new();
    let mut serial = handheld.serial(80, 24);
    serial
        .keys("edit a\nx")
        .trickle(&bracketed("one\t^Qtwo\r\n\x1b[Athree"))
        .keys("y^S");
    assert_eq!(handheld.get("a").unwrap(), b"xone\ttwo\nthreey");
    serial.keys("^Z^Z^S");
    assert_eq!(handheld.get("a").unwrap(), b"x");
}

#[test]
fn a_comment_may_span_its_lines() {
    const TEXT: &str = "( one\ntwo ) 7 .\n( open\n";
    each_way(TEXT, |_, serial| {
        serial.shows("7 ok.").keys("8 .\r").shows("8 ok.");
    });
    Handheld::new()
        .paste(TEXT)
        .shows("7 ok.")
        .keys("8 .\n")
        .shows("8 ok.");
}

#[test]
fn a_form_feed_is_a_blank() {
    Handheld::new().paste("8 9\x0c+ .\n").shows("17 ok.");
}
