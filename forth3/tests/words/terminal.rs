//! The keyboard, the screen and the clock.

use std::time::Duration;

use crate::rig::Rig;

fn typing(keys: &str, source: &str) -> String {
    let mut rig = Rig::new();
    rig.desk.keys.extend(keys.bytes());
    let printed = rig.run(source);
    assert_eq!(rig.desk.keys, []);
    printed
}

#[test]
fn ekey_decodes_what_terminals_send() {
    for (keys, event) in [
        ("a", "'a'"),
        ("\x1b", "27"),
        ("\x1b[A", "k-up"),
        ("\x1bOD", "k-left"),
        ("\x1b[1~", "k-home"),
        ("\x1b[F", "k-end"),
        ("\x1b[6~", "k-next"),
        ("\x1bOP", "k-f1"),
        ("\x1b[24~", "k-f12"),
        ("\x1b[[A", "k-f1"),
        ("\x1b[[E", "k-f5"),
        ("\x1b[7$", "k-home k-shift-mask or"),
        ("\x1bOd", "k-left k-ctrl-mask or"),
        ("\x1bOq", "'1'"),
        ("\x1b[115;5u", "19"),
        ("\x1b[1;5C", "k-right k-ctrl-mask or"),
        ("\x1b[3;4~", "k-delete k-shift-mask or k-alt-mask or"),
    ] {
        assert_eq!(
            typing(keys, &format!("ekey {event} = . ekey? .")),
            "-1 0 ",
            "{event}"
        );
    }
}

#[test]
fn a_key_after_escape_is_not_lost() {
    assert_eq!(
        typing("\x1bq", "ekey . key? . key emit key? ."),
        "27 -1 q0 "
    );
}

#[test]
fn lines_come_from_the_user() {
    assert_eq!(
        typing(
            "hello\r\nab\n",
            "pad pad 3 accept type  pad 9 expect span ?"
        ),
        "hel2 "
    );
    let copy = ": copy begin pad 4 stdin read-line throw while pad swap stdout write-line throw repeat ; copy";
    assert_eq!(typing("ab\r\nabcdef", copy), "ab\nabcd\nef\n");
}

#[test]
fn the_cursor_moves_by_ansi_escapes() {
    assert_eq!(
        Rig::new().run("page 4 2 at-xy -1 -1 at-xy"),
        "\x1b[2J\x1b[H\x1b[3;5H\x1b[1;1H"
    );
}

#[test]
fn the_calendar_knows_leap_years() {
    for (seconds, date) in [
        (0, "1970 1 1 0 0 0 "),
        (951_868_799, "2000 2 29 23 59 59 "),
        (1_798_761_599, "2026 12 31 23 59 59 "),
        (4_107_542_400, "2100 3 1 0 0 0 "),
    ] {
        let mut rig = Rig::new();
        rig.desk.now = Duration::from_secs(seconds);
        assert_eq!(rig.run("time&date . . . . . ."), date);
        assert_eq!(rig.run("utime 25 ms utime 2swap d- d."), "25000 ");
    }
}

#[test]
fn quit_in_piped_input_drops_all_but_the_data_stack_and_reads_on() {
    let mut rig = Rig::new();
    rig.save("q.fs", "quit 9 .\n9 .");
    for quits in [
        "quit",
        "' quit catch",
        "s\" quit 9 .\" evaluate",
        "include q.fs",
        ": open 1 if [ quit",
        ": deep 3 0 do 4 >r quit r> loop ; deep",
    ] {
        rig.desk.keys = format!("7 {quits} 9 .\n. state ?").into_bytes().into();
        rig.forth.begin_piped("stdin").unwrap();
        assert_eq!(rig.finish().unwrap(), "7 0 ", "{quits}");
        assert!(!rig.forth.has_quit());
    }
    assert_eq!(rig.run("1 . include q.fs 2 ."), "1 ");
    assert!(rig.forth.has_quit());
    rig.run("");
    assert!(!rig.forth.has_quit());
}

#[test]
fn a_comment_spans_pasted_lines_but_not_typed_ones() {
    let mut rig = Rig::new();
    rig.desk.keys.extend(b"two\nthree ) 2 .\n");
    rig.forth.begin_line("1 . ( one").unwrap();
    assert_eq!(rig.finish().unwrap(), "1 ");
    rig.forth.begin_pasted_line("1 . ( one").unwrap();
    assert_eq!(rig.finish().unwrap(), "1 2 ");
}
