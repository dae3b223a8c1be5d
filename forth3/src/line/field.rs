//! One line of text and the keys that edit it: at the prompt, in `accept` and in the editor's
//! questions.

use alloc::string::String;
use core::ops::Range;

use super::{
    Key, Limits, after_last, assign,
    key::{BACKSPACE, control},
    split,
    text::{first_symbol, last_symbol},
};
use crate::ekey::{DELETE, END, HOME, LEFT, RIGHT};

/// Text with a cursor in it.
pub struct Field {
    text: String,
    characters: usize,
    /// The most characters that it takes.
    longest: usize,
    /// In bytes.
    cursor: usize,
    /// What Ctrl-Y puts back.
    cut: String,
    has_overflowed: bool,
}

impl Default for Field {
    fn default() -> Self {
        Self::new(Limits::LARGEST.line)
    }
}

fn characters(text: &str) -> usize {
    text.bytes().filter(|byte| byte & 0xc0 != 0x80).count()
}

impl Field {
    pub(super) fn new(longest: usize) -> Self {
        Self {
            text: String::new(),
            characters: 0,
            longest,
            cursor: 0,
            cut: String::new(),
            has_overflowed: false,
        }
    }

    /// All of it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// As much as is before the cursor.
    pub fn before_cursor(&self) -> &str {
        split(&self.text, self.cursor).0
    }

    pub(super) fn after_cursor(&self) -> &str {
        split(&self.text, self.cursor).1
    }

    /// Whether something has been left out of this text, for lack of room.
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// Starts again with other text, and gives the old.
    pub fn replace(&mut self, text: String) -> String {
        (self.cursor, self.has_overflowed) = (text.len(), false);
        self.characters = characters(&text);
        core::mem::replace(&mut self.text, text)
    }

    /// Says whether the key is one that edits a line. Alt+B and Alt+F are what a Mac's terminal
    /// sends for Option and the arrows.
    pub fn press(&mut self, key: Key) -> bool {
        if let Some(c) = key.text() {
            self.insert(c.encode_utf8(&mut [0; 4]));
            return true;
        }
        let (cursor, end, code) = (self.cursor, self.text.len(), key.code());
        let (is, by_word) = (|letter| code == control(letter), key.is_modified());
        let is_alt = |letter: u8| code == letter.into();
        let previous = cursor - last_symbol(self.before_cursor()).len();
        let next = cursor + first_symbol(self.after_cursor()).len();
        let (word_start, word_end) = (self.word_start(), self.word_end());
        match () {
            _ if code == LEFT && by_word || is_alt(b'b') => self.cursor = word_start,
            _ if code == RIGHT && by_word || is_alt(b'f') => self.cursor = word_end,
            _ if code == LEFT || is(b'b') => self.cursor = previous,
            _ if code == RIGHT || is(b'f') => self.cursor = next,
            _ if code == HOME || is(b'a') => self.cursor = 0,
            _ if code == END || is(b'e') => self.cursor = end,
            _ if code == BACKSPACE && by_word || is(b'w') => self.cut(word_start..cursor),
            _ if code == BACKSPACE => self.remove(previous..cursor),
            _ if code == DELETE || is(b'd') => self.remove(cursor..next),
            _ if is_alt(b'd') => self.cut(cursor..word_end),
            _ if is(b'u') => self.cut(0..cursor),
            _ if is(b'k') => self.cut(cursor..end),
            _ if is(b'y') => {
                let cut = core::mem::take(&mut self.cut);
                self.insert(&cut);
                self.cut = cut;
            }
            _ => return false,
        }
        true
    }

    /// Adds text at the cursor.
    pub fn insert(&mut self, text: &str) {
        let characters = self.characters + characters(text);
        if characters > self.longest || self.text.try_reserve(text.len()).is_err() {
            self.has_overflowed = true;
            return;
        }
        self.text.insert_str(self.cursor, text);
        (self.cursor, self.characters) = (self.cursor + text.len(), characters);
    }

    /// Removes what is between `start` and the cursor.
    pub(super) fn remove_from(&mut self, start: usize) {
        self.remove(start..self.cursor);
    }

    fn part(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    fn remove(&mut self, range: Range<usize>) {
        self.cursor = range.start;
        self.characters -= characters(self.part(range.clone()));
        self.text.drain(range);
    }

    fn cut(&mut self, range: Range<usize>) {
        let part = self.text.get(range.clone()).unwrap_or_default();
        if !part.is_empty() && assign(&mut self.cut, part) {
            self.remove(range);
        }
    }

    fn word_start(&self) -> usize {
        after_last(self.before_cursor().trim_ascii_end(), b' ')
    }

    fn word_end(&self) -> usize {
        let after = self.after_cursor().trim_ascii_start();
        let word = after.bytes().take_while(|&byte| byte != b' ').count();
        self.text.len() - after.len() + word
    }
}

#[cfg(feature = "freeze")]
impl Field {
    /// What Ctrl-Y puts back.
    pub fn last_cut(&self) -> &str {
        &self.cut
    }

    /// Starts again with text on each side of the cursor. What does not fit is an overflow.
    pub fn restore(&mut self, [before, after]: [&str; 2], last_cut: &str, has_overflowed: bool) {
        self.replace(String::new());
        let [cursor, _] = [before, after].map(|text| {
            for c in text.chars() {
                self.insert(c.encode_utf8(&mut [0; 4]));
            }
            self.cursor
        });
        self.cursor = cursor;
        self.has_overflowed |= has_overflowed;
        let fits = characters(last_cut) <= self.longest;
        assign(&mut self.cut, if fits { last_cut } else { "" });
    }
}
