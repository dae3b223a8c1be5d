//! The escape sequences that terminals send for keys: xterm's, rxvt's, the Linux console's, the
//! keypad's, and the two forms for a character with modifiers.

use super::{ALT, CTRL, DELETE, END, FUNCTION, HOME, INSERT, SHIFT, SPECIAL, lettered, numbered};

/// A mouse report, an answer to a query, or a key that came up.
const NO_KEY: i32 = lettered(0);
/// What `ESC O j` to `ESC O y` type.
const KEYPAD: &[u8; 16] = b"*+,-./0123456789";

/// What the next byte is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Introducer,
    /// After `ESC O`.
    Shifted,
    Key,
    Modifiers,
    /// After a colon: other spellings of the key, which are skipped.
    KeyDetail,
    /// After a colon: whether the key went down or up.
    Action,
    /// After xterm's `27;modifiers;`.
    Character,
    Surplus,
    Foreign,
    /// After the Linux console's `ESC [ [`.
    Function,
    MouseButton,
    MouseColumn,
    MouseRow,
}

use Stage::*;

/// In order of declaration.
const STAGES: [Stage; 13] = [
    Introducer,
    Shifted,
    Key,
    Modifiers,
    KeyDetail,
    Action,
    Character,
    Surplus,
    Foreign,
    Function,
    MouseButton,
    MouseColumn,
    MouseRow,
];

/// What has come of a sequence after its `ESC`, beginning with `[` or `O`. It fits in a cell.
#[derive(Clone, Copy, Default)]
pub struct Sequence {
    stage: Stage,
    numbers: [u16; 2],
}

impl Sequence {
    /// The event that opens a bracketed paste.
    pub const PASTE_BEGINS: i32 = numbered(200);
    /// The one that closes it.
    pub const PASTE_ENDS: i32 = numbered(201);

    /// The bits for each number.
    const WIDTH: i32 = 12;
    const LARGEST: u16 = (1 << Self::WIDTH) - 1;

    pub(crate) fn from_cell(cell: i32) -> Self {
        let stage = STAGES.get((cell >> (2 * Self::WIDTH)) as usize);
        Self {
            stage: stage.copied().unwrap_or(Foreign),
            numbers: [0, Self::WIDTH].map(|shift| (cell >> shift) as u16 & Self::LARGEST),
        }
    }

    pub(crate) fn to_cell(self) -> i32 {
        let [first, second] = self.numbers.map(i32::from);
        ((self.stage as i32) << Self::WIDTH | second) << Self::WIDTH | first
    }

    /// A number that was left out is zero.
    pub fn numbers(self) -> [u16; 2] {
        self.numbers
    }

    /// Whether `byte` can be part of it.
    pub fn takes(self, byte: u8) -> bool {
        match self.stage {
            MouseButton | MouseColumn | MouseRow => byte >= b' ',
            _ => matches!(byte, b' '..=b'~'),
        }
    }

    /// Takes one more byte, and gives the event if that was the last: a special key or a
    /// character, with the bits of its modifiers.
    pub fn push(&mut self, byte: u8) -> Option<i32> {
        let [key, modifiers] = self.numbers;
        self.stage = match (self.stage, byte) {
            (Introducer, b'O') => Shifted,
            (Introducer, _) => Key,
            _ if !self.takes(byte) => return Some(NO_KEY),
            (MouseButton, _) => MouseColumn,
            (MouseColumn, _) => MouseRow,
            (Function, b'A'..=b'E') => return Some(FUNCTION[usize::from(byte - b'A')]),
            (MouseRow | Function, _) | (Foreign, b'@'..) => return Some(NO_KEY),
            (Key, b'[') if key == 0 => Function,
            (Key, b'M') if key == 0 => MouseButton,
            (Key, b'$') | (_, b'@'..) => return Some(self.ending_in(byte)),
            (Shifted | Key | Character, b'0'..=b'9') => self.add_digit(0, byte),
            (Modifiers, b'0'..=b'9') => self.add_digit(1, byte),
            (Shifted | Key | KeyDetail, b';') => Modifiers,
            (Key, b':') => KeyDetail,
            (Modifiers, b':') => Action,
            (Modifiers, b';') if key == 27 => {
                self.numbers = [0, modifiers];
                Character
            }
            (Modifiers | Action, b';') => Surplus,
            (Action, b'3') => Foreign,
            (KeyDetail | Action | Surplus, b'0'..=b';') => self.stage,
            _ => Foreign,
        };
        None
    }

    fn add_digit(&mut self, index: usize, digit: u8) -> Stage {
        let number = &mut self.numbers[index];
        *number = Self::LARGEST.min(10 * *number + u16::from(digit - b'0'));
        self.stage
    }

    fn ending_in(self, last: u8) -> i32 {
        let [number, modifiers] = self.numbers;
        let by_number = match u8::try_from(number) {
            Ok(1 | 7) => HOME,
            Ok(4 | 8) => END,
            Ok(number) => numbered(number),
            Err(_) => NO_KEY,
        };
        let by_letter = match (self.stage, last) {
            (Character, b'~') | (_, b'u') if self.stage != Shifted => {
                let is_known = number < Self::LARGEST;
                return if is_known { number.into() } else { NO_KEY } | held(modifiers);
            }
            (_, b'~') => return by_number | held(modifiers),
            (Key, b'$') => return by_number | SHIFT,
            (Key, b'^') => return by_number | CTRL,
            (Key, b'@') if number > 0 => return by_number | CTRL | SHIFT,
            (Key, b'h') if number == 4 => return INSERT,
            (Key, b'L' | b'@') => INSERT,
            (Key, b'P') if number == 0 => DELETE,
            (Key, b'a'..=b'd') if number == 0 => lettered(last.to_ascii_uppercase()) | SHIFT,
            (Shifted, b'a'..=b'd') => lettered(last.to_ascii_uppercase()) | CTRL,
            (Shifted, b'j'..=b'y') => KEYPAD[usize::from(last - b'j')].into(),
            (Shifted, b'M') => b'\r'.into(),
            (Shifted, b'X') => b'='.into(),
            (_, b'P'..=b'S') => FUNCTION[usize::from(last - b'P')],
            _ => lettered(last),
        };
        match self.stage {
            // Some terminals send the modifiers as the only number.
            Shifted | Key => by_letter | held(number),
            _ if number > 1 => NO_KEY,
            _ => by_letter | held(modifiers),
        }
    }

    /// The number and the last byte of the sequence for a special key.
    pub const fn spell(event: i32) -> (u8, u8) {
        match event & 256 {
            0 => (event as u8, b'~'),
            _ => (1, event as u8),
        }
    }

    /// What `ekey` gives for an event. A character is as it would be sent without a sequence.
    pub(crate) fn for_ekey(event: i32) -> i32 {
        match event % SPECIAL {
            _ if event & SPECIAL != 0 => event,
            letter @ (0x40..=0x5f | 0x61..=0x7a) if event & CTRL != 0 => letter & 0x1f,
            character @ ..0x80 => character,
            _ => NO_KEY,
        }
    }
}

/// The bits for xterm's number for the modifiers. Meta counts as Alt.
fn held(number: u16) -> i32 {
    let bits = i32::from(number.saturating_sub(1));
    ((bits & 7) * SHIFT) | if bits & 8 == 0 { 0 } else { ALT }
}
