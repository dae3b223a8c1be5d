use alloc::vec::Vec;

use super::*;
use crate::io::{Key, Modifiers, ansi::encode};

const NONE: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::CTRL;
const ALT: Modifiers = Modifiers { alt: true, ..NONE };

fn plain(key: Key) -> Input {
    Input::Key(KeyEvent::press(key, NONE))
}

fn decode(bytes: &[u8]) -> Vec<Input> {
    let mut decoder = Decoder::default();
    let mut inputs = Vec::new();
    for &byte in bytes {
        if !decoder.continues_with(byte) {
            inputs.extend(decoder.finish());
        }
        inputs.extend(decoder.push(byte));
    }
    inputs.extend(decoder.finish());
    inputs
}

/// What comes of the bytes after an escape, and of an `x` after those.
fn escaped(rest: &str) -> Vec<Input> {
    let mut inputs = decode(["\x1b", rest, "x"].concat().as_bytes());
    assert_eq!(inputs.pop(), Some(plain(Key::Char('x'))), "{rest:?}");
    inputs
}

#[test]
fn every_key_survives_the_trip() {
    use Key::*;
    let special = [
        Up, Down, Left, Right, Home, End, Insert, Delete, PageUp, PageDown,
    ];
    let modified = special
        .into_iter()
        .flat_map(|key| [NONE, SHIFT, CTRL, ALT].map(|held| KeyEvent::press(key, held)));
    let unmodified = (' '..='~').chain(['é', '€', '🦀']).map(Char);
    let unmodified = unmodified.chain([Enter, Tab, Backspace, Escape]);
    let unmodified = unmodified.map(|key| KeyEvent::press(key, NONE));
    let with_alt = [Char('n'), Char('é'), Enter, Backspace].map(|key| KeyEvent::press(key, ALT));
    let control = KeyEvent::press(Char('c'), CTRL);
    for event in modified.chain(unmodified).chain(with_alt).chain([control]) {
        assert_eq!(decode(encode(event).as_bytes()), [Input::Key(event)]);
    }
}

/// From the terminfo entries of xterm, linux, vt220, screen, tmux, rxvt, putty, konsole, vte,
/// alacritty, kitty, foot, st, iTerm2, nsterm, ms-terminal, mintty, minicom and teraterm, and from
/// xterm's modes for the keypad and for other keys.
#[test]
fn each_terminals_spelling_of_a_key_is_that_key() {
    for (key, modifiers, spellings) in [
        (Key::Up, NONE, "[A OA [1;1:1A [1;129A"),
        (Key::Up, SHIFT, "[1;2A [a O2A"),
        (Key::Left, CTRL, "[1;5D Od O5D O1;5D [5D"),
        (Key::Right, ALT, "[1;3C [1;9C \x1b[C \x1bOC"),
        (Key::Home, NONE, "[H OH [1~ [7~"),
        (Key::Home, CTRL, "[1;5H [7^ [1;5~"),
        (Key::End, NONE, "[F OF [4~ [8~"),
        (Key::End, SHIFT, "[1;2F [8$"),
        (Key::Insert, NONE, "[2~ [L [4h"),
        (Key::Delete, NONE, "[3~ [P"),
        (Key::Delete, SHIFT, "[3;2~ [3$"),
        (Key::PageUp, ALT, "[5;3~ \x1b[5~"),
        (Key::PageDown, CTRL, "[6;5~ [6^"),
        (Key::Enter, NONE, "OM [13u"),
        (Key::Enter, SHIFT, "[13;2u [27;2;13~"),
        (Key::Escape, NONE, "[27u"),
        (Key::Char('s'), CTRL, "[115;5u [115:83;5:1u [27;5;115~"),
        (Key::Char('5'), NONE, "Ou"),
        (Key::Char('+'), NONE, "Ok"),
    ] {
        for spelling in spellings.split(' ') {
            let expected = Input::Key(KeyEvent::press(key, modifiers));
            assert_eq!(escaped(spelling), [expected], "{spelling:?}");
        }
    }
    assert_eq!(decode(b"\x9bA\x8fB"), [Key::Up, Key::Down].map(plain));
}

#[test]
fn other_keys_mice_and_answers_type_nothing() {
    let function_keys = "[[A [[B [[C [[D [[E OP OS [11~ [24~ [34~ [1;2P [1;5R O2Q [23$ [11^ [24@";
    let other_keys = "[E OE [G [Z [29~ [57399u [97;1:3u";
    let mice = "[I [O [M!a\u{7f} [M#é [<0;12;7M [<35;200;100m [32;10;10M";
    let answers = "[?64;1;2;6;9;15;16;17;18;21;22;28c [>41;390;0c [?2004;1$y [4;2$y [0n [8;24;80t \
        ]11;rgb:0000/0000/0000\x07 ]10;rgb:ff/ff/ff\x1b\\ P>|XTerm(390)\x1b\\ _Gi=1;OK\x1b\\";
    for rest in [function_keys, other_keys, mice, answers]
        .join(" ")
        .split(' ')
    {
        assert_eq!(escaped(rest), [], "{rest:?}");
    }
}

#[test]
fn escape_is_a_key_only_on_its_own() {
    let with_alt = Input::Key(KeyEvent::press(Key::Char('n'), ALT));
    let stop = Input::Key(KeyEvent::press(Key::Char('c'), CTRL));
    assert_eq!(decode(b"\x1b"), [plain(Key::Escape)]);
    assert_eq!(decode(b"\x1b\x1bn"), [with_alt]);
    assert_eq!(decode(b"\x1b\x03"), [plain(Key::Escape), stop]);
}

#[test]
fn each_kind_of_line_ending_is_one_enter() {
    assert_eq!(decode(b"\r\n\n\r\0\r"), [plain(Key::Enter); 4]);
}

#[test]
fn a_broken_sequence_does_not_swallow_the_next_key() {
    let x = plain(Key::Char('x'));
    let unknown = plain(Key::Char(char::REPLACEMENT_CHARACTER));
    assert_eq!(decode(b"\xc3x\xffx\xc2\x9ex"), [unknown, x, unknown, x, x]);
    assert_eq!(decode(b"\x1b[1\r\x1b]0;\r"), [plain(Key::Enter); 2]);
}
