//! The input events that the `beepy-kbd` driver, version 2.11, makes of the Beepy's keys.

use std::{fmt, ops::Add};

use crate::{Layer, chart};

/// One of Linux's key codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u16);

#[expect(missing_docs, reason = "the names say it")]
impl Code {
    pub const BACK: Self = Self(1);
    pub const BACKSPACE: Self = Self(14);
    pub const ENTER: Self = Self(28);
    pub const CALL: Self = Self(29);
    pub const SHIFT: Self = Self(42);
    /// A PC's, which the Beepy gives for Berry and then C.
    pub const LEFT_ALT: Self = Self(56);
    pub const SPACE: Self = Self(57);
    pub const SYM: Self = Self(100);
    pub const HOME: Self = Self(102);
    pub const UP: Self = Self(103);
    pub const LEFT: Self = Self(105);
    pub const END: Self = Self(107);
    pub const DELETE: Self = Self(111);
    pub const POWER: Self = Self(116);
    pub const TRACKPAD_CLICK: Self = Self(127);
    pub const END_CALL: Self = Self(171);
    pub const WORD_LEFT: Self = Self(172);
    pub const WORD_RIGHT: Self = Self(173);
    pub const END_CALL_HELD: Self = Self(174);

    /// The Beepy's Alt has no code, and moves the next key's instead.
    pub fn with_alt(self) -> Self {
        Self(self.0 + 119)
    }

    /// A PC's F1 to F10.
    pub fn function(number: u16) -> Self {
        Self(58 + number)
    }
}

/// A key that types a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cap {
    /// In lower case.
    Letter(char),
    /// Types `0`.
    Microphone,
    /// Types `$`.
    Dollar,
}

impl From<Cap> for Code {
    fn from(cap: Cap) -> Self {
        let rows = [("qwertyuiop", 16), ("asdfghjkl", 30), ("zxcvbnm", 44)];
        Self(match cap {
            Cap::Microphone => 11,
            Cap::Dollar => 113,
            Cap::Letter(letter) => (rows.iter())
                .find_map(|(row, first)| Some(first + row.find(letter)? as u16))
                .expect("a letter"),
        })
    }
}

/// Input events, in the form that our `beepy-kbd` program reads.
#[derive(Clone, Default)]
pub struct Events(String);

impl Events {
    /// A key by itself.
    pub fn tap(key: impl Into<Code>) -> Self {
        Self::repeated(key, 0)
    }

    /// A key that is held until Linux has repeated it so many times.
    pub fn repeated(key: impl Into<Code>, repeats: usize) -> Self {
        let Code(key) = key.into();
        let repeats = format!("={key} ").repeat(repeats);
        Self(format!("+{key} {repeats}-{key} "))
    }

    /// A key while a modifier is held.
    pub fn chord(Code(modifier): Code, key: impl Into<Code>) -> Self {
        Self(format!("+{modifier} {}-{modifier} ", Self::tap(key)))
    }

    /// A modifier and then a key. The driver presses the modifier again, and releases it before the key.
    pub fn sticky(modifier: Code, key: impl Into<Code>) -> Self {
        let (Code(held), Code(key)) = (modifier, key.into());
        Self::tap(modifier) + Self(format!("+{held} +{key} -{held} -{key} "))
    }

    /// Alt and then a key, whose own release follows although it was never pressed.
    pub fn alt(key: impl Into<Code>) -> Self {
        let key = key.into();
        Self::tap(key.with_alt()) + Self(format!("-{} ", key.0))
    }

    /// The red key.
    pub fn end_call() -> Self {
        Self::chord(Code::CALL, Code::END_CALL)
    }

    /// A key of the chart.
    pub fn on_layer(layer: Layer, cap: Cap) -> Self {
        match layer {
            Layer::Alt => Self::alt(cap),
            Layer::Sym => Self::sticky(Code::SYM, cap),
        }
    }

    /// What a thumb does to type this.
    pub fn typing(text: &str) -> Self {
        let chart = chart();
        let keys = text.chars().map(|character| match character {
            'a'..='z' => Self::tap(Cap::Letter(character)),
            'A'..='Z' => Self::sticky(Code::SHIFT, Cap::Letter(character.to_ascii_lowercase())),
            '0' => Self::tap(Cap::Microphone),
            '$' => Self::tap(Cap::Dollar),
            ' ' => Self::tap(Code::SPACE),
            '\n' => Self::tap(Code::ENTER),
            '\t' => Self::alt(Code::ENTER),
            '\x03' => Self::end_call(),
            '\x1b' => Self::tap(Code::BACK),
            '\x7f' => Self::tap(Code::BACKSPACE),
            '\x01'..='\x1a' => {
                let letter = char::from(character as u8 - 1 + b'a');
                Self::sticky(Code::CALL, Cap::Letter(letter))
            }
            _ => match chart.iter().find(|(.., symbol)| *symbol == character) {
                Some(&(layer, cap, _)) => Self::on_layer(layer, cap),
                None => panic!("the Beepy has no {character:?}"),
            },
        });
        keys.fold(Self::default(), Add::add)
    }
}

impl Add for Events {
    type Output = Self;

    fn add(self, later: Self) -> Self {
        Self(self.0 + &later.0)
    }
}

impl fmt::Display for Events {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
