//! Keys, as the editor tells them apart.

use crate::ekey;

/// The byte that Ctrl-C sends.
pub const BREAK: u8 = control(b'c') as u8;

pub(super) const ENTER: i32 = b'\r' as i32;
pub(super) const ESCAPE: i32 = 0x1b;
pub(super) const BACKSPACE: i32 = 0x7f;

pub(super) const fn control(letter: u8) -> i32 {
    (letter & 0x1f) as i32
}

/// A character or one of [`ekey`]'s special keys, with the bits of its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub i32);

impl Key {
    /// Without its modifiers, and as a terminal would send it: Ctrl and a letter are one control.
    pub(crate) fn code(self) -> i32 {
        match self.0 & !(ekey::SHIFT | ekey::ALT | ekey::CTRL) {
            letter @ (0x40..=0x5f | 0x61..=0x7a) if self.0 & ekey::CTRL != 0 => letter & 0x1f,
            0x08 => BACKSPACE,
            0x0a => ENTER,
            code => code,
        }
    }

    /// Whether Alt or Ctrl is held.
    pub(super) fn is_modified(self) -> bool {
        self.0 & (ekey::ALT | ekey::CTRL) != 0
    }

    /// The character, if this key simply types one.
    pub fn text(self) -> Option<char> {
        let typed = char::from_u32(self.code() as u32).filter(|_| !self.is_modified());
        typed.filter(|&c| !c.is_control() && c != '\u{feff}')
    }

    /// Whether it is Tab.
    pub fn is_tab(self) -> bool {
        self.code() == control(b'i')
    }
}
