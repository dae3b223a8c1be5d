use alloc::{format, string::String, vec, vec::Vec};

use super::{
    commands::{Editor, Request},
    text::Text,
    view::View,
};
use crate::{
    io::{Decoder, Input, Size},
    screen::terminal::{Terminal, row_text},
};

/// The editor on the panel's terminal.
struct Bench {
    editor: Editor,
    view: View,
    terminal: Terminal,
}

impl Bench {
    fn new(text: impl AsRef<[u8]>) -> Self {
        let mut view = View::default();
        view.resize(Size {
            columns: 50,
            rows: 16,
        });
        Self {
            editor: Editor::new(text.as_ref().into()),
            view,
            terminal: Terminal::default(),
        }
    }

    /// Returns what the last key asked for.
    fn press(&mut self, keys: &str) -> Option<Request> {
        let mut decoder = Decoder::default();
        let mut inputs = Vec::from_iter(keys.bytes().filter_map(|byte| decoder.push(byte)));
        inputs.extend(decoder.finish());
        inputs.into_iter().fold(None, |_, input| {
            let Input::Key(event) = input else {
                panic!("not a key")
            };
            let request = self.editor.press(event, self.view.page());
            let output = self.view.draw(&self.editor, "a.fs");
            self.terminal.write(output.as_bytes());
            request
        })
    }

    fn row(&self, index: usize) -> String {
        row_text(self.terminal.grid.visible_rows().nth(index).unwrap())
    }
}

#[test]
fn keys_change_the_text() {
    for (before, keys, after) in [
        ("", "ab\x7fc\n\td", "ac\n\td"),
        ("a\r\nb", "\x05\nx\x1b[3~", "a\r\nxb"),
        ("\u{feff}é", "\x7fx\x1b[C\x7f", "\u{feff}x"),
        ("abcd\na\nabcd", "\x05\x1b[B\x1b[B!", "abcd\na\nabcd!"),
        ("a\nb\nc\n", "\x18\x18\x1b[B\x16", "c\na\nb\n"),
        ("one two", "\x02\x1b[1;5C\x03\x05\x16", "one twoone"),
        ("abc", "\x1b[1;2C\x1b[1;2Cx", "xc"),
        ("", "one two\x1a", "one "),
        ("a", "\x18\x1a\x19\x1a", "a"),
        ("x Ab ab", "\x06ab\x06\n!\x06\x06\n?", "x ?Ab !ab"),
        ("a\nb\nc", "\x072\n!\x0799\n?", "a\n!b\n?c"),
        ("a\nb", "\x17!\x14?", "?a\nb!"),
    ] {
        let mut bench = Bench::new(before);
        bench.press(keys);
        let text = String::from_utf8_lossy(bench.editor.text.bytes());
        assert_eq!(text, after, "{keys:?}");
    }
}

#[test]
fn quitting_asks_only_when_changes_would_be_lost() {
    let mut bench = Bench::new("a");
    assert_eq!(bench.press("x\x11"), None);
    assert!(bench.row(15).starts_with("Save changes?"));
    assert_eq!(bench.press("y"), Some(Request::SaveAndQuit));
    assert_eq!(
        bench.press("\x11n"),
        Some(Request::Discard {
            is_deliberate: true
        })
    );
    assert_eq!(bench.press("\x1a\x11"), Some(Request::Quit));
}

#[test]
fn strange_bytes_never_reach_the_terminal() {
    let mut bench = Bench::new(b"a\xff\x1b[2J\0\tb\r\n");
    bench.press("\x05");
    assert_eq!(bench.row(0), "a??[2J? b");
}

#[test]
fn the_view_follows_the_cursor() {
    let lines = (1..=100).map(|n| format!("{n:<60}end\n"));
    let mut bench = Bench::new(String::from_iter(lines));
    bench.press(&"\x1b[B".repeat(14));
    assert_eq!(bench.row(13), format!("{:<49}>", 15));
    bench.press("\x0750\n\x05");
    assert_eq!(bench.row(7), format!("<{:>37}", "end"));
    assert_eq!(bench.terminal.grid.visible_cursor(), Some((7, 38)));
    assert!(bench.row(14).ends_with("line 50"));
}

#[test]
fn past_its_limits_undo_forgets_the_oldest_steps() {
    let undo_all = |text: &mut Text| core::iter::from_fn(|| text.undo().ok()).count();

    let mut text = Text::default();
    for at in 0..10_001 {
        text.replace(at..at, b" ").unwrap();
    }
    assert_eq!(undo_all(&mut text), 10_000);
    assert_eq!(text.bytes(), b" ");

    let mebibyte_of = |byte| vec![byte; 1 << 20];
    let mut text = Text::new(mebibyte_of(0));
    for byte in 1..=9 {
        text.replace(0..text.end(), &mebibyte_of(byte)).unwrap();
    }
    assert_eq!(undo_all(&mut text), 8);
    assert!(text.bytes() == mebibyte_of(1));
}

#[test]
fn any_editing_can_be_undone_to_the_original_bytes() {
    let keys = "a|é|界| |\t|\n|\x7f|\x1b|\x1b[3~|\x1b[A|\x1b[B|\x1b[C|\x1b[D|\x1b[1;2A|\x1b[1;5C|\
        \x1b[1;5D|\x01|\x02|\x03|\x04|\x05|\x06|\x07|1|\x10|\x14|\x15|\x16|\x17|\x18|\x19|\x1a";
    let keys = Vec::from_iter(keys.split('|'));
    let pieces: [&[u8]; 8] = [
        b"\n",
        b"\r",
        b"\t",
        b"\xc3",
        b"\xa9",
        b"\xe7\x95\x8c",
        b"a ",
        &[b'x'; 45],
    ];
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = Vec::from_iter(
            (0..60)
                .flat_map(|_| random.choice(pieces).unwrap())
                .copied(),
        );
        let mut bench = Bench::new(&original);
        for _ in 0..150 {
            bench.press(random.choice(&keys).unwrap());
        }
        while bench.editor.text.undo().is_ok() {}
        assert_eq!(bench.editor.text.bytes(), original, "seed {seed}");
        assert!(!bench.editor.text.is_modified());
    }
}
