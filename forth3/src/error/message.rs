//! Text for people, which must not need memory that may be gone.

use alloc::string::String;
use core::fmt::{self, Write};

use super::OutOfMemory;

/// The most bytes of a program's text that one part of an error report repeats.
pub(crate) const EXCERPT_LIMIT: usize = 240;

/// As `to_string`, which aborts if there is no memory.
pub(crate) fn try_string(text: &dyn fmt::Display) -> Result<String, OutOfMemory> {
    struct Fallible(String);

    impl Write for Fallible {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.try_reserve(text.len()).map_err(|_| fmt::Error)?;
            self.0.push_str(text);
            Ok(())
        }
    }

    let mut string = Fallible(String::new());
    write!(string, "{text}").map_err(|_| OutOfMemory)?;
    Ok(string.0)
}

/// Shows a program's bytes safely: cut short, and free of control characters.
pub(crate) struct Printable<'a>(pub(crate) &'a [u8]);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0[..self.0.len().min(EXCERPT_LIMIT)].utf8_chunks() {
            for character in chunk.valid().chars() {
                f.write_char(match character {
                    '\t' | '\n' | '\r' => ' ',
                    _ if character.is_control() => '?',
                    _ => character,
                })?;
            }
            if !chunk.invalid().is_empty() {
                f.write_char(char::REPLACEMENT_CHARACTER)?;
            }
        }
        Ok(())
    }
}

/// A [`Printable`] that outlives the bytes.
pub(crate) fn printable(bytes: &[u8]) -> Result<String, OutOfMemory> {
    try_string(&Printable(bytes))
}

/// Shows text as it is. Its own `Display` can also pad it, which costs firmware most of a kilobyte.
pub(crate) struct Plain<'a>(pub(crate) &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Likewise, a number.
pub(crate) struct Decimal(pub(crate) u32);

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 10 {
            Self(self.0 / 10).fmt(f)?;
        }
        f.write_char((b'0' + (self.0 % 10) as u8).into())
    }
}

pub(crate) fn name_of_special(float: f64) -> Option<&'static str> {
    match float {
        f64::INFINITY => Some("inf"),
        f64::NEG_INFINITY => Some("-inf"),
        _ => float.is_nan().then_some("nan"),
    }
}

/// The shortest literal that gives a float back.
pub(crate) struct Shortest(pub(crate) f64);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match name_of_special(self.0) {
            Some(name) => f.write_str(name),
            None if self.0 == 0.0 || (1e-4..1e15).contains(&self.0.abs()) => {
                write!(f, "{}e", self.0)
            }
            None => write!(f, "{:e}", self.0),
        }
    }
}
