//! The line editor, on the panel's terminal and on a serial one.

use alloc::{borrow::ToOwned, format, rc::Rc, string::String, vec::Vec};
use core::cell::RefCell;

use crate::{
    io::{Entry, Mode, Size, Tty, tty},
    rt::Duration,
    screen::Screen,
    shell::line::{LineEditor, Offer},
    testing::Machine,
};

const NAMES: [&str; 5] = ["dup", "drop", "sleep::ms", "sleep::s", "swap"];

/// Reads lines from `tty` until its input ends.
fn collect_lines(machine: &Machine, tty: &Tty) -> Rc<RefCell<Vec<String>>> {
    let lines = Rc::<RefCell<Vec<String>>>::default();
    let (kernel, tty, entered) = (machine.kernel().clone(), tty.exclusive(), lines.clone());
    machine.kernel().spawn("reader", async move {
        let mut editor = LineEditor::new(&kernel);
        let names = async |line: &str| {
            let start = line.rfind(' ').map_or(0, |blank| blank + 1);
            Offer {
                start,
                typed: line[start..].into(),
                names: NAMES.map(String::from).to_vec(),
                ..Offer::default()
            }
        };
        loop {
            let line = match editor.read_line(&kernel, &tty, "> ", &names).await {
                Entry::Text(text) => String::from_utf8(text).unwrap(),
                Entry::Cancelled | Entry::TooLong => "(cancelled)".into(),
                Entry::End => break,
            };
            entered.borrow_mut().push(line);
        }
    });
    lines
}

/// Types on the panel, a key at a time. Returns the lines entered and the screen's text.
fn on_panel<'a>(keys: impl IntoIterator<Item = &'a str>) -> (Vec<String>, String) {
    let machine = Machine::new();
    let screen = Screen::new(machine.kernel());
    let lines = collect_lines(&machine, &screen.tty());
    for key in keys {
        let (screen, key) = (screen.clone(), key.to_owned());
        machine.block_on(async move { screen.type_script(key.as_bytes()).await });
    }
    (lines.take(), screen.text())
}

/// Sends each burst to a serial terminal. Returns the lines entered and all that came back.
fn on_serial(bursts: &[&str]) -> (Vec<String>, String) {
    let machine = Machine::new();
    let (tty, device) = tty::pair(Mode::Terminal, Size::default());
    let lines = collect_lines(&machine, &tty);
    let (mut echo, mut buffer) = (Vec::new(), [0; 4096]);
    for burst in bursts {
        let mut rest = burst.as_bytes();
        loop {
            rest = &rest[device.try_feed(rest).unwrap()..];
            machine.run_for(Duration::from_millis(20));
            let count = device.output().try_read(&mut buffer);
            echo.extend(&buffer[..count]);
            if rest.is_empty() && count == 0 {
                break;
            }
        }
    }
    (lines.take(), String::from_utf8(echo).unwrap())
}

#[test]
fn keys_edit_the_line() {
    for (keys, expected) in [
        ("abd\x1b[Dc\n", "abcd"),
        ("bc\x01a\x05d\n", "abcd"),
        ("abé\x7fc\n", "abc"),
        ("abc\x1b[H\x1b[3~\n", "bc"),
        ("one two  \x17\x01\x19\n", "two  one "),
        ("one two\x1b[1;5D\x0b\n", "one "),
        ("one two\x01\x1b[1;5C\x15\n", " two"),
        ("abc\x03", "(cancelled)"),
        ("\x04a\n", "a"),
    ] {
        assert_eq!(on_panel([keys]).0, [expected], "{keys:?}");
    }
}

#[test]
fn history_is_walked_and_searched_without_losing_the_draft() {
    let keys = "one\ntwo\n\n\x1b[A\x1b[A\x1b[A\ndraft\x1b[A\x1b[B\nw\x12\n";
    assert_eq!(on_panel([keys]).0[3..], ["one", "draft", "two"]);
}

#[test]
fn tab_completes_or_lists() {
    assert_eq!(on_panel(["SW\tsl\tm\tnew\t\n"]).0, ["swap sleep::ms new "]);
    assert_eq!(on_panel(["1 d\t"]).1, "> 1 d\ndrop dup\n> 1 d");
}

#[test]
fn the_screen_follows_edits_across_wrapped_rows() {
    let choices = [
        "x",
        "y",
        "0123456789",
        "\x7f",
        "\x1b[D",
        "\x1b[C",
        "\x01",
        "\x05",
        "\x1b[3~",
    ];
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let start = "a".repeat(random.usize(44..52));
        let edits = (0..60).map(|_| random.choice(choices).unwrap());
        let (lines, screen) = on_panel([&*start].into_iter().chain(edits).chain(["\n"]));
        assert_eq!(screen.replace('\n', ""), format!("> {}>", lines[0]));
    }
}

#[test]
fn a_paste_loses_nothing_and_echoes_as_plain_text() {
    let (lines, echo) = on_serial(&["\u{feff}: sw\tdup ;\r", "\n\tb\r\nc\n"]);
    assert_eq!(lines, [": sw dup ;", " b", "c"]);
    assert_eq!(echo, "> : sw dup ;\n>  b\n> c\n> ");
}

#[test]
fn a_sequence_may_arrive_in_pieces() {
    assert_eq!(on_serial(&["ac\x1b", "[D", "b\n"]).0, ["abc"]);
}

#[test]
fn a_serial_terminal_is_asked_its_width_once_editing_begins() {
    let long = "x".repeat(100);
    let (_, echo) = on_serial(&[&long, "\x7f", "\x1b[40;120R", "\x01"]);
    assert!(
        echo.contains("\x1b[6n") && echo.ends_with("\x1b[99D"),
        "{echo:?}"
    );
}

#[test]
fn an_overlong_line_is_refused_rather_than_cut_short() {
    let (lines, _) = on_serial(&[&"x".repeat(65_537), "\nnext\n"]);
    assert_eq!(lines, ["(cancelled)", "next"]);
}

#[test]
fn a_childs_line_is_shown_once() {
    let machine = Machine::new();
    let screen = Screen::start(machine.kernel());
    for keys in [":noname pad 9 accept ; spawn 5000 ms\n", "a", "b"] {
        let screen = screen.clone();
        machine.block_on(async move { screen.type_bytes(keys.as_bytes()).await });
        machine.run_for(Duration::from_millis(200));
    }
    assert!(screen.text().ends_with("ms\nab"), "{}", screen.text());
}
