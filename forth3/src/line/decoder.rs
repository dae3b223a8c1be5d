//! Turns a terminal's bytes into keys.

use core::{mem, str};

use super::{BREAK, Key, key};
use crate::ekey::{ALT, Sequence};

const ESCAPE: u8 = key::ESCAPE as u8;
const BELL: u8 = 0x07;
/// `ESC [` and `ESC O`, from a terminal that sends 8-bit controls.
const CSI: u8 = 0x9b;
const SS3: u8 = 0x8f;

/// Something that a terminal has sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A key, which may be one that nothing knows.
    Key(Key),
    /// Its answer to [`ASK_SIZE`](super::ASK_SIZE).
    #[expect(missing_docs, reason = "the names say it all")]
    Size { rows: u16, columns: u16 },
    /// The bracket before a paste.
    PasteBegins,
    /// The one after it.
    PasteEnds,
}

/// What has begun and not ended.
#[derive(Default)]
enum Pending {
    #[default]
    Nothing,
    /// So many bytes of it.
    Character([u8; 4], usize),
    Escape,
    Sequence(Sequence),
    /// An answer such as a colour or a version, which ends with a bell or `ESC \`.
    Text,
}

/// Takes one byte at a time.
#[derive(Default)]
pub struct Decoder {
    pending: Pending,
    /// An escape came before what is pending, which is how terminals send Alt.
    alt: bool,
    after_return: bool,
    /// Escape and a character are two keys, however close together.
    ignores_alt: bool,
}

impl Decoder {
    /// For a game, in which Escape may well follow hard on another key, or come just before one.
    pub fn without_alt() -> Self {
        Self {
            ignores_alt: true,
            ..Self::default()
        }
    }

    /// Whether a character or a sequence has begun and not ended.
    pub fn is_midway(&self) -> bool {
        !matches!(self.pending, Pending::Nothing)
    }

    /// Whether what has come so far may be a person's: the Escape key, or Alt and what opens a text.
    pub fn may_be_typed(&self) -> bool {
        matches!(self.pending, Pending::Escape | Pending::Text)
    }

    /// Whether `byte` belongs with what came before. If not, call [`Self::finish`] first.
    pub fn continues_with(&self, byte: u8) -> bool {
        match &self.pending {
            Pending::Nothing => true,
            Pending::Character(..) => matches!(byte, 0x80..=0xbf),
            Pending::Escape if self.ignores_alt => matches!(byte, b'[' | b'O'),
            Pending::Escape => byte != BREAK,
            Pending::Sequence(sequence) => sequence.takes(byte),
            Pending::Text => matches!(byte, BELL | ESCAPE | b' '..),
        }
    }

    /// Gives up on the rest of a sequence. An escape byte on its own was the Escape key.
    pub fn finish(&mut self) -> Option<Input> {
        self.alt = false;
        match mem::take(&mut self.pending) {
            Pending::Escape => Some(plain(ESCAPE.into())),
            Pending::Character(..) => Some(plain(char::REPLACEMENT_CHARACTER)),
            Pending::Nothing | Pending::Sequence(_) | Pending::Text => None,
        }
    }

    /// Takes a byte, and gives what it ends.
    pub fn push(&mut self, byte: u8) -> Option<Input> {
        let after_return = mem::replace(&mut self.after_return, byte == b'\r');
        match (mem::take(&mut self.pending), byte) {
            (Pending::Nothing, b'\n') if after_return => None,
            (Pending::Nothing, ESCAPE) => self.expect(Pending::Escape),
            (Pending::Nothing, CSI) | (Pending::Escape, b'[') => self.begin_sequence(b'['),
            (Pending::Nothing, SS3) | (Pending::Escape, b'O') => self.begin_sequence(b'O'),
            (Pending::Nothing, _) => self.extend_character([0; 4], 0, byte),
            (Pending::Character(start, len), _) => self.extend_character(start, len, byte),
            (Pending::Sequence(sequence), _) => self.extend_sequence(sequence, byte),
            (Pending::Text, BELL) | (Pending::Escape, b'\\') => self.key(None),
            (Pending::Text, ESCAPE) => self.expect(Pending::Escape),
            (Pending::Text, _) | (Pending::Escape, b']' | b'P' | b'_' | b'^') => {
                self.expect(Pending::Text)
            }
            (Pending::Escape, ESCAPE) => {
                self.pending = Pending::Escape;
                mem::replace(&mut self.alt, true).then_some(plain(ESCAPE.into()))
            }
            (Pending::Escape, _) => {
                self.alt = true;
                self.extend_character([0; 4], 0, byte)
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
        let key = self.key(Some(event));
        match (byte, sequence.numbers().map(|number| number.min(999))) {
            // F3 is also sent as `1;n R`, but no terminal has only one row.
            (b'R', [rows @ (2..), columns @ (2..)]) => Some(Input::Size { rows, columns }),
            _ if event == Sequence::PASTE_BEGINS => Some(Input::PasteBegins),
            _ if event == Sequence::PASTE_ENDS => Some(Input::PasteEnds),
            _ => key,
        }
    }

    fn extend_character(&mut self, mut bytes: [u8; 4], len: usize, byte: u8) -> Option<Input> {
        // Four bytes are either a character or an error.
        bytes[len] = byte;
        let c = match str::from_utf8(&bytes[..=len]) {
            Ok(text) => text.chars().next(),
            Err(error) if error.error_len().is_none() => {
                return self.expect(Pending::Character(bytes, len + 1));
            }
            Err(_) => Some(char::REPLACEMENT_CHARACTER),
        };
        self.key(c.map(|c| c as i32))
    }

    fn key(&mut self, event: Option<i32>) -> Option<Input> {
        let alt = if mem::take(&mut self.alt) { ALT } else { 0 };
        Some(Input::Key(Key(event? | alt)))
    }
}

fn plain(c: char) -> Input {
    Input::Key(Key(c as i32))
}
