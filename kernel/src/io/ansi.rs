//! Keys as the bytes that an ANSI terminal sends, in both directions.

use alloc::{format, string::String};
use core::str;

use forth3::ekey::{self, Sequence};

use super::{Key, KeyEvent, Modifiers, Size};

pub(crate) const ESCAPE: u8 = 0x1b;

/// Makes a terminal answer with [`Input::Size`]: the cursor stops at the far corner, and its
/// place is reported.
pub(crate) const ASK_SIZE: &str = "\x1b7\x1b[999;999H\x1b[6n\x1b8";

/// No key's sequence is longer than this.
const LONGEST: usize = 16;

/// The keys that are sent as sequences, and their events for `ekey`.
const SPECIAL: [(Key, i32); 10] = [
    (Key::Up, ekey::UP),
    (Key::Down, ekey::DOWN),
    (Key::Left, ekey::LEFT),
    (Key::Right, ekey::RIGHT),
    (Key::Home, ekey::HOME),
    (Key::End, ekey::END),
    (Key::Insert, ekey::INSERT),
    (Key::Delete, ekey::DELETE),
    (Key::PageUp, ekey::PAGE_UP),
    (Key::PageDown, ekey::PAGE_DOWN),
];
const MODIFIERS: i32 = ekey::SHIFT | ekey::ALT | ekey::CTRL;

/// Something that a terminal has sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Key(KeyEvent),
    Size(Size),
}

/// What `ekey` gives for a key that is no character.
pub(crate) fn special(event: KeyEvent) -> Option<i32> {
    let Modifiers { shift, alt, ctrl } = event.modifiers;
    let held = i32::from(shift) + 2 * i32::from(alt) + 4 * i32::from(ctrl);
    let (_, code) = SPECIAL.into_iter().find(|&(key, _)| key == event.key)?;
    Some(code + held * ekey::SHIFT)
}

/// What a terminal sends for a key. Some combinations send nothing.
pub(crate) fn encode(event: KeyEvent) -> String {
    if let Some(code) = special(event) {
        return match (Sequence::spell(code), 1 + (code & MODIFIERS) / ekey::SHIFT) {
            ((number, b'~'), 1) => format!("\x1b[{number}~"),
            ((_, letter), 1) => format!("\x1b[{}", char::from(letter)),
            ((number, last), held) => format!("\x1b[{number};{held}{}", char::from(last)),
        };
    }
    let ctrl = event.modifiers.ctrl;
    String::from(match event.key {
        Key::Char(c @ ('@'..='_' | 'a'..='z')) if ctrl => char::from(c as u8 & 0x1f),
        Key::Char(c) if !ctrl => c,
        Key::Enter => '\r',
        Key::Tab => '\t',
        Key::Backspace => '\x7f',
        Key::Escape => '\x1b',
        _ => return String::new(),
    })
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
            [ESCAPE, _, ref rest @ ..] => sequence(rest),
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

fn sequence(bytes: &[u8]) -> Option<Input> {
    let mut sequence = Sequence::default();
    let event = bytes.iter().find_map(|&byte| sequence.push(byte))?;
    // F3 is also sent as `1;n R`, but no terminal has only one row.
    if let ([.., b'R'], [rows @ (2..), columns @ (2..)]) =
        (bytes, sequence.numbers().map(|n| n.min(999)))
    {
        return Some(Input::Size(Size { rows, columns }));
    }
    let (key, _) = SPECIAL
        .into_iter()
        .find(|&(_, code)| code == event & !MODIFIERS)?;
    let modifiers = Modifiers {
        shift: event & ekey::SHIFT != 0,
        alt: event & ekey::ALT != 0,
        ctrl: event & ekey::CTRL != 0,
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
        let modified = SPECIAL.into_iter().flat_map(|(key, _)| {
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
