//! Turns a terminal's bytes into keys. What it does not know types nothing.

use core::{mem, str};

use forth3::ekey::Sequence;

use super::{
    BREAK, Key, KeyEvent, Modifiers, Size,
    ansi::{ESCAPE, key_of_character, key_of_event},
};

const BELL: u8 = 0x07;
/// `ESC [` and `ESC O`, from a terminal that sends 8-bit controls.
const CSI: u8 = 0x9b;
const SS3: u8 = 0x8f;

/// Something that a terminal has sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    Key(KeyEvent),
    Size(Size),
    PasteBegins,
    PasteEnds,
}

/// What has begun and not ended.
#[derive(Default)]
enum Pending {
    #[default]
    Nothing,
    Character(heapless::Vec<u8, 4>),
    Escape,
    Sequence(Sequence),
    /// An answer such as a colour or a version, which ends with a bell or `ESC \`.
    Text,
}

#[derive(Default)]
pub(crate) struct Decoder {
    pending: Pending,
    /// An escape came before what is pending, which is how terminals send Alt.
    alt: bool,
    after_return: bool,
    /// Escape and a character are two keys, however close together.
    ignores_alt: bool,
}

impl Decoder {
    /// For a game, in which Escape may well follow hard on another key, or come just before one.
    #[cfg(feature = "screen")]
    pub(crate) fn without_alt() -> Self {
        Self {
            ignores_alt: true,
            ..Self::default()
        }
    }

    /// Whether a character or a sequence has begun and not ended.
    pub(crate) fn is_midway(&self) -> bool {
        !matches!(self.pending, Pending::Nothing)
    }

    /// Whether what has come so far may be a person's: the Escape key, or Alt and what opens a text.
    pub(crate) fn may_be_typed(&self) -> bool {
        matches!(self.pending, Pending::Escape | Pending::Text)
    }

    /// Whether `byte` belongs with what came before. If not, call [`Self::finish`] first.
    pub(crate) fn continues_with(&self, byte: u8) -> bool {
        match &self.pending {
            Pending::Nothing => true,
            Pending::Character(_) => matches!(byte, 0x80..=0xbf),
            Pending::Escape if self.ignores_alt => matches!(byte, b'[' | b'O'),
            Pending::Escape => byte != BREAK,
            Pending::Sequence(sequence) => sequence.takes(byte),
            Pending::Text => matches!(byte, BELL | ESCAPE | b' '..),
        }
    }

    /// Gives up on the rest of a sequence. An escape byte on its own was the Escape key.
    pub(crate) fn finish(&mut self) -> Option<Input> {
        self.alt = false;
        match mem::take(&mut self.pending) {
            Pending::Escape => Some(plain(Key::Escape)),
            Pending::Character(_) => Some(plain(Key::Char(char::REPLACEMENT_CHARACTER))),
            Pending::Nothing | Pending::Sequence(_) | Pending::Text => None,
        }
    }

    pub(crate) fn push(&mut self, byte: u8) -> Option<Input> {
        let after_return = mem::replace(&mut self.after_return, byte == b'\r');
        match (mem::take(&mut self.pending), byte) {
            (Pending::Nothing, b'\n') if after_return => None,
            (Pending::Nothing, ESCAPE) => self.expect(Pending::Escape),
            (Pending::Nothing, CSI) | (Pending::Escape, b'[') => self.begin_sequence(b'['),
            (Pending::Nothing, SS3) | (Pending::Escape, b'O') => self.begin_sequence(b'O'),
            (Pending::Nothing, _) => self.extend_character(heapless::Vec::new(), byte),
            (Pending::Character(start), _) => self.extend_character(start, byte),
            (Pending::Sequence(sequence), _) => self.extend_sequence(sequence, byte),
            (Pending::Text, BELL) | (Pending::Escape, b'\\') => self.key(None),
            (Pending::Text, ESCAPE) => self.expect(Pending::Escape),
            (Pending::Text, _) | (Pending::Escape, b']' | b'P' | b'_' | b'^') => {
                self.expect(Pending::Text)
            }
            (Pending::Escape, ESCAPE) => {
                self.pending = Pending::Escape;
                mem::replace(&mut self.alt, true).then_some(plain(Key::Escape))
            }
            (Pending::Escape, _) => {
                self.alt = true;
                self.extend_character(heapless::Vec::new(), byte)
            }
        }
    }

    fn expect(&mut self, more: Pending) -> Option<Input> {
        self.pending = more;
        None
    }

    fn begin_sequence(&mut self, introducer: u8) -> Option<Input> {
        self.extend_sequence(Sequence::default(), introducer)
    }

    fn extend_sequence(&mut self, mut sequence: Sequence, byte: u8) -> Option<Input> {
        let Some(event) = sequence.push(byte) else {
            return self.expect(Pending::Sequence(sequence));
        };
        let key = self.key(key_of_event(event));
        match (byte, sequence.numbers().map(|number| number.min(999))) {
            // F3 is also sent as `1;n R`, but no terminal has only one row.
            (b'R', [rows @ (2..), columns @ (2..)]) => Some(Input::Size(Size { rows, columns })),
            _ if event == Sequence::PASTE_BEGINS => Some(Input::PasteBegins),
            _ if event == Sequence::PASTE_ENDS => Some(Input::PasteEnds),
            _ => key,
        }
    }

    fn extend_character(&mut self, mut bytes: heapless::Vec<u8, 4>, byte: u8) -> Option<Input> {
        // Four bytes are either a character or an error.
        bytes.push(byte).ok();
        let c = match str::from_utf8(&bytes) {
            Ok(text) => text.chars().next(),
            Err(error) if error.error_len().is_none() => {
                return self.expect(Pending::Character(bytes));
            }
            Err(_) => Some(char::REPLACEMENT_CHARACTER),
        };
        self.key(c.and_then(key_of_character))
    }

    fn key(&mut self, event: Option<KeyEvent>) -> Option<Input> {
        let alt = mem::take(&mut self.alt);
        let mut event = event?;
        event.modifiers.alt |= alt;
        Some(Input::Key(event))
    }
}

fn plain(key: Key) -> Input {
    Input::Key(KeyEvent::press(key, Modifiers::NONE))
}

#[cfg(test)]
mod tests;
