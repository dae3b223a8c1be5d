//! Keys as the bytes that an ANSI terminal sends, in both directions.

use alloc::{format, string::String};
use core::str;

use super::{Key, KeyEvent, Modifiers, Size};

pub(crate) const ESCAPE: u8 = 0x1b;

/// Makes a terminal answer with [`Input::Size`]: the cursor stops at the far corner, and its
/// place is reported.
pub(crate) const ASK_SIZE: &str = "\x1b7\x1b[999;999H\x1b[6n\x1b8";

/// No key's sequence is longer than this.
const LONGEST: usize = 16;

/// Keys sent as `ESC [ letter`.
const LETTER_KEYS: [(u8, Key); 6] = [
    (b'A', Key::Up),
    (b'B', Key::Down),
    (b'C', Key::Right),
    (b'D', Key::Left),
    (b'H', Key::Home),
    (b'F', Key::End),
];

/// Keys sent as `ESC [ number ~`.
const NUMBER_KEYS: [(u16, Key); 8] = [
    (1, Key::Home),
    (2, Key::Insert),
    (3, Key::Delete),
    (4, Key::End),
    (5, Key::PageUp),
    (6, Key::PageDown),
    (7, Key::Home),
    (8, Key::End),
];

/// Something that a terminal has sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Key(KeyEvent),
    Size(Size),
}

/// What a terminal sends for a key. Some combinations send nothing.
pub(crate) fn encode(event: KeyEvent) -> String {
    let Modifiers { shift, alt, ctrl } = event.modifiers;
    let modifiers = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(ctrl);
    let plain = match event.key {
        Key::Char(c @ ('@'..='_' | 'a'..='z')) if ctrl => char::from(c as u8 & 0x1f),
        Key::Char(_) if ctrl => return String::new(),
        Key::Char(c) => c,
        Key::Enter => '\r',
        Key::Tab => '\t',
        Key::Backspace => '\x7f',
        Key::Escape => '\x1b',
        key => {
            let letter = LETTER_KEYS.iter().find(|entry| entry.1 == key);
            let number = NUMBER_KEYS.iter().find(|entry| entry.1 == key);
            return match (letter, number, modifiers) {
                (Some(&(letter, _)), _, 1) => format!("\x1b[{}", char::from(letter)),
                (Some(&(letter, _)), _, _) => format!("\x1b[1;{modifiers}{}", char::from(letter)),
                (None, Some((number, _)), 1) => format!("\x1b[{number}~"),
                (None, Some((number, _)), _) => format!("\x1b[{number};{modifiers}~"),
                (None, None, _) => String::new(),
            };
        }
    };
    plain.into()
}

/// Turns a terminal's bytes into keys.
#[derive(Default)]
pub(crate) struct Decoder {
    /// The start of a UTF-8 character or an escape sequence.
    pending: heapless::Vec<u8, LONGEST>,
    after_return: bool,
}

impl Decoder {
    /// Whether a character or a sequence has begun and not ended.
    pub(crate) fn is_midway(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Whether `byte` belongs with what came before. If not, call [`Self::finish`] first.
    pub(crate) fn continues_with(&self, byte: u8) -> bool {
        match self.pending[..] {
            [] => true,
            [ESCAPE] => matches!(byte, b'[' | b'O'),
            [ESCAPE, ..] => matches!(byte, b' '..=b'~'),
            _ => matches!(byte, 0x80..=0xbf),
        }
    }

    /// Gives up on the rest of a sequence. An escape byte on its own was the Escape key.
    pub(crate) fn finish(&mut self) -> Option<Input> {
        match core::mem::take(&mut self.pending)[..] {
            [ESCAPE] => Some(plain(Key::Escape)),
            [] | [ESCAPE, ..] => None,
            _ => Some(plain(Key::Char(char::REPLACEMENT_CHARACTER))),
        }
    }

    pub(crate) fn push(&mut self, byte: u8) -> Option<Input> {
        let after_return = core::mem::replace(&mut self.after_return, byte == b'\r');
        if self.pending.push(byte).is_err() {
            return self.finish();
        }
        let input = match self.pending[..] {
            [b'\n'] if after_return => None,
            [ESCAPE] | [ESCAPE, _] | [ESCAPE, _, .., b' '..=b'?'] => return None,
            [ESCAPE, _, ref parameters @ .., last] => sequence(parameters, last),
            [control @ (..b' ' | 0x7f)] => control_key(control),
            ref bytes => match str::from_utf8(bytes) {
                Ok("\u{feff}") => None,
                Ok(text) => text.chars().next().map(|c| plain(Key::Char(c))),
                Err(error) if error.error_len().is_none() => return None,
                Err(_) => return self.finish(),
            },
        };
        self.pending.clear();
        input
    }
}

fn plain(key: Key) -> Input {
    Input::Key(KeyEvent::press(key, Modifiers::NONE))
}

fn control_key(byte: u8) -> Option<Input> {
    Some(match byte {
        0 => return None,
        b'\r' | b'\n' => plain(Key::Enter),
        b'\t' => plain(Key::Tab),
        0x08 | 0x7f => plain(Key::Backspace),
        _ => {
            let letter = char::from(byte | 0x40).to_ascii_lowercase();
            Input::Key(KeyEvent::press(Key::Char(letter), Modifiers::CTRL))
        }
    })
}

fn sequence(parameters: &[u8], last: u8) -> Option<Input> {
    let mut numbers = str::from_utf8(parameters).ok()?.split(';');
    let mut number = || numbers.next().and_then(|n| n.parse().ok()).unwrap_or(1u16);
    let (first, second) = (number(), number());
    let key = match last {
        // F3 is also sent as `1;n R`, but no terminal has only one row.
        b'R' if first > 1 && second > 1 => {
            return Some(Input::Size(Size {
                rows: first.min(999),
                columns: second.min(999),
            }));
        }
        b'~' => NUMBER_KEYS.iter().find(|entry| entry.0 == first)?.1,
        _ => LETTER_KEYS.iter().find(|entry| entry.0 == last)?.1,
    };
    let bits = second.saturating_sub(1);
    let modifiers = Modifiers {
        shift: bits & 1 != 0,
        alt: bits & 2 != 0,
        ctrl: bits & 4 != 0,
    };
    Some(Input::Key(KeyEvent::press(key, modifiers)))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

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

    #[test]
    fn every_key_survives_the_trip() {
        let special = LETTER_KEYS.map(|entry| entry.1).into_iter();
        let special = special.chain(NUMBER_KEYS.map(|entry| entry.1));
        let modified = special.flat_map(|key| {
            [Modifiers::NONE, Modifiers::SHIFT, Modifiers::CTRL].map(|m| KeyEvent::press(key, m))
        });
        let unmodified = (' '..='~').chain(['é', '€', '🦀']).map(Key::Char);
        let unmodified = unmodified.chain([Key::Enter, Key::Tab, Key::Backspace, Key::Escape]);
        let unmodified = unmodified.map(|key| KeyEvent::press(key, Modifiers::NONE));
        let control = KeyEvent::press(Key::Char('c'), Modifiers::CTRL);
        for event in modified.chain(unmodified).chain([control]) {
            assert_eq!(decode(encode(event).as_bytes()), [Input::Key(event)]);
        }
    }

    #[test]
    fn each_kind_of_line_ending_is_one_enter() {
        assert_eq!(decode(b"\r\n\n\r\0\r"), [plain(Key::Enter); 4]);
    }

    #[test]
    fn a_broken_sequence_does_not_swallow_the_next_key() {
        let x = plain(Key::Char('x'));
        let unknown = plain(Key::Char(char::REPLACEMENT_CHARACTER));
        assert_eq!(decode(b"\x1bx"), [plain(Key::Escape), x]);
        assert_eq!(decode(b"\xc3x\xffx"), [unknown, x, unknown, x]);
        assert_eq!(decode(b"\x1b[200~x\x1b[1\r"), [x, plain(Key::Enter)]);
    }
}
