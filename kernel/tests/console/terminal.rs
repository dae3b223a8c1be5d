//! The screen comes back, whatever has been printed on it.

use crate::rig::{Handheld, ink};

/// Each leaves some terminal blank, garbled or without a cursor.
const SPOILERS: [&str; 16] = [
    "\x1b^",
    "\x1bP",
    "\x1b_",
    "\x1bX",
    "\x1b]0;",
    "\x1b",
    "\x1b[12",
    "\x1b[7;8m",
    "\x1b[7m\x1b7\x1b[m\x1b8",
    "\x1b[7m\x1b[?1049h\x1b[m",
    "\x1b[?25l",
    "\x1b[?7l",
    "\x1b[?1049h",
    "\x1b[1;2r",
    "\x1b[?1;1000h\x1b=",
    "\x1b[?2004l",
];

#[test]
fn a_prompt_undoes_what_a_file_or_a_task_has_done() {
    let sum = format!("{}6 7 * .\n", " ".repeat(90));
    for spoiler in SPOILERS {
        for line in [
            "cat a\n",
            "cat a oops\n",
            ":noname 50 ms s\" cat a\" evaluate ; spawn\n",
        ] {
            let handheld = Handheld::new();
            handheld.put("a", spoiler).keys(line).wait(2000);
            handheld
                .keys("^L")
                .keys(&sum)
                .shows(">\n")
                .shows("* .\n42 ok.\n>");
            assert_eq!(ink(&handheld.keys("^L").frame(), [16, 16, 8, 14]), 8 * 14);

            let mut serial = handheld.serial(80, 24);
            let modes = serial.terminal.screen().input_mode_formatted();
            serial
                .keys(line)
                .wait(2000)
                .keys("^L")
                .keys(&sum)
                .shows("* .\n42 ok.\n>");
            let screen = serial.terminal.screen();
            let is_odd = screen.hide_cursor() || screen.inverse() || screen.alternate_screen();
            assert!(
                !is_odd && screen.input_mode_formatted() == modes,
                "{spoiler:?} {line}"
            );
        }
    }
}

#[test]
fn plain_output_is_followed_by_no_escapes() {
    let handheld = Handheld::new();
    let mut serial = handheld.serial(80, 24);
    serial.received.clear();
    serial.keys("1 .\r").keys("2 . -1 throw\r");
    assert!(!serial.received.contains('\x1b'), "{:?}", serial.received);
}

#[test]
fn an_error_goes_below_the_text_that_is_there() {
    const BOARD: &str = ": board page 6 0 do .\" ##########\" cr loop ;\n";
    let handheld = Handheld::new();
    for place in [
        "0 0 at-xy",
        "3 2 at-xy",
        "0 5 at-xy",
        "0 6 at-xy",
        r#"s\" \e[2F" type"#,
        r#"s\" \e[1d" type"#,
        r#"s\" \eM\eM" type"#,
    ] {
        let line = format!("board {place} 1 0 /\n");
        let expected = "##########\n".repeat(6) + "division by zero";
        handheld.keys(BOARD).keys(&line).shows(&expected);
        let mut serial = handheld.serial(50, 24);
        serial.keys("^L").keys(BOARD).keys(&line).shows(&expected);
    }
}

#[test]
fn and_below_text_from_before_the_line() {
    let handheld = Handheld::new();
    let mut serial = handheld.serial(80, 24);
    serial
        .keys("1 .\r2 .\r0 0 at-xy oops\r")
        .shows("2 ok.\n> 0 0 at-xy oops\n");
    handheld
        .keys("1 .\n2 .\n0 0 at-xy oops\n")
        .shows("2 ok.\n> 0 0 at-xy oops\nunknown");
}

#[test]
fn ctrl_c_takes_the_picture_away_whenever_it_comes() {
    const SHOW: &str = ": show 0 0 400 240 gfx::fill_rect begin gfx::present again ; show\n";
    const PICTURE: [usize; 4] = [0, 20, 400, 10];
    let handheld = Handheld::new();
    for millis in 1..8 {
        handheld.start(SHOW, 20 + millis);
        assert_eq!(ink(&handheld.frame(), PICTURE), 4000);
        assert!(ink(&handheld.keys("^C").frame(), PICTURE) < 2000);
    }
    let mut serial = handheld.serial(80, 24);
    serial.device.try_feed(SHOW.as_bytes()).unwrap();
    serial.wait(50).keys("^C").shows("\ninterrupted");
    assert!(ink(&handheld.frame(), PICTURE) < 2000);
}

#[test]
fn the_power_goes_at_the_start_of_a_row() {
    let handheld = Handheld::new();
    let [mut first, mut second] = [(); 2].map(|()| handheld.serial(80, 24));
    first.keys("half a line");
    second.device.try_feed(b"1 . reboot\r").unwrap();
    for serial in [&mut second, &mut first] {
        assert_eq!(serial.wait(10).terminal.screen().cursor_position().1, 0);
    }
}
