use alloc::{format, string::String, vec::Vec};

use super::*;

fn after(output: &str) -> Terminal {
    let mut terminal = Terminal::default();
    terminal.write(output.as_bytes());
    terminal
}

fn text(terminal: &Terminal) -> String {
    let rows: Vec<_> = terminal.grid.visible_rows().map(row_text).collect();
    rows.join("\n").trim_end().into()
}

#[test]
fn escapes_move_erase_and_shift() {
    for (output, expected) in [
        ("abc\rX\tY", "Xbc     Y"),
        ("abc\x08\x08X", "aXc"),
        ("\x1b[2;3Hx\x1b[Ay\x1b[2Bz", "   y\n  x\n    z"),
        ("abcd\x1b[3D\x1b[K", "a"),
        ("abcd\x1b[3D\x1b[1K", "  cd"),
        ("ab\ncd\nef\x1b[2;2H\x1b[J", "ab\nc"),
        ("ab\ncd\nef\x1b[2;1H\x1b[1J", "\n d\nef"),
        ("abcd\x1b[2G\x1b[2P", "ad"),
        ("abcd\x1b[2G\x1b[2@", "a  bcd"),
        ("abcd\x1b[2G\x1b[2X", "a  d"),
        ("a\nb\nc\x1b[2H\x1b[L", "a\n\nb\nc"),
        ("a\nb\nc\x1b[2H\x1b[M", "a\nc"),
        ("a\nb\nc\nd\x1b[2;3r\x1b[3H\nx", "a\nc\nx\nd"),
        ("a\x1b[H\x1bMb", "b\na"),
        ("a\x1b7\nb\x1b8c", "ac\nb"),
        ("a\x1b[?1049hfull screen\x1b[?1049lb", "ab"),
        ("old\x1bcnew", "new"),
        ("\x1b]0;title\x07é“€”", "é\"?\""),
    ] {
        assert_eq!(text(&after(output)), expected, "{output:?}");
    }
}

#[test]
fn a_full_row_wraps_only_when_more_follows() {
    let full = "x".repeat(50);
    assert_eq!(text(&after(&format!("{full}\ny"))), format!("{full}\ny"));
    assert_eq!(text(&after(&format!("{full}y"))), format!("{full}\ny"));
}

#[test]
fn colour_arguments_are_not_styles() {
    let terminal = after("\x1b[38;5;7;1ma\x1b[0;48;2;1;4;7mb");
    let row = terminal.grid.visible_rows().next().unwrap();
    assert_eq!(row[0].style, Style::BOLD);
    assert_eq!(row[1].style, Style::PLAIN);
}

#[test]
fn the_cursor_position_is_reported() {
    let answer = Terminal::default().write(b"\x1b[999;999H\x1b[6n");
    assert_eq!(answer, "\x1b[16;50R");
}

#[test]
fn scrollback_is_bounded_and_holds_still_under_new_output() {
    let lines: String = (0..2000).map(|n| format!("{n}\n")).collect();
    let mut terminal = after(&lines);
    terminal.grid.scroll_view(10);
    let before = text(&terminal);
    assert!(before.starts_with("1975\n"));
    terminal.write(b"more\nmore\n");
    assert_eq!(text(&terminal), before);
    terminal.grid.scroll_view(isize::MAX);
    assert_eq!(terminal.grid.rows_back(), 1000);
}

#[test]
fn any_sequence_of_commands_leaves_the_cursor_on_the_screen() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut terminal = Terminal::default();
    for _ in 0..20_000 {
        let mut number = || random.choice([0, 1, 2, 15, 16, 17, 50, 51, 65535]).unwrap();
        let (first, second) = (number(), number());
        let (action, byte) = (random.char('@'..='z'), random.u8(..));
        terminal.write(format!("\x1b[{first};{second}{action}ab").as_bytes());
        terminal.write(&[byte]);
        let (row, column) = terminal.grid.visible_cursor().unwrap();
        let font = terminal.grid.font();
        assert!(row < font.rows() && column < font.columns());
        if byte < 8 {
            terminal.grid.restore_font();
        }
    }
}
