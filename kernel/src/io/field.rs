//! One line of text and the keys that edit it: at the prompt, in `accept` and in the editor's
//! questions.

use alloc::string::String;
use core::ops::Range;

use super::{
    Key, KeyEvent, Step,
    text::{first_symbol, last_symbol},
};

/// The most characters in a line.
const LONGEST: usize = 65_536;

#[derive(Default)]
pub(crate) struct Field {
    text: String,
    characters: usize,
    /// In bytes.
    cursor: usize,
    /// What Ctrl-Y puts back.
    cut: String,
    has_overflowed: bool,
}

impl Field {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Whether something has been left out of this text, for lack of room.
    pub(crate) fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// Starts again with other text, and gives the old.
    pub(crate) fn replace(&mut self, text: String) -> String {
        (self.cursor, self.has_overflowed) = (text.len(), false);
        self.characters = text.chars().count();
        core::mem::replace(&mut self.text, text)
    }

    /// Says whether the key is one that edits a line.
    pub(crate) fn press(&mut self, event: KeyEvent) -> bool {
        if let Some(c) = event.text() {
            self.insert(c.encode_utf8(&mut [0; 4]));
            return true;
        }
        let (cursor, end) = (self.cursor, self.text.len());
        let previous = cursor - last_symbol(self.before_cursor()).len();
        let next = cursor + first_symbol(&self.text[cursor..]).len();
        let by_word = event.modifiers.alt || event.modifiers.ctrl;
        match (event.key, event.control_letter(), event.word_step()) {
            (.., Some(Step::Back)) => self.cursor = self.word_start(),
            (.., Some(Step::Forward)) => self.cursor = self.word_end(),
            (Key::Left, ..) | (_, Some('b'), _) => self.cursor = previous,
            (Key::Right, ..) | (_, Some('f'), _) => self.cursor = next,
            (Key::Home, ..) | (_, Some('a'), _) => self.cursor = 0,
            (Key::End, ..) | (_, Some('e'), _) => self.cursor = end,
            (Key::Backspace, ..) if by_word => self.cut(self.word_start()..cursor),
            (Key::Backspace, ..) => self.remove(previous..cursor),
            (Key::Delete, ..) | (_, Some('d'), _) => self.remove(cursor..next),
            (Key::Char('d'), ..) if by_word => self.cut(cursor..self.word_end()),
            (_, Some('w'), _) => self.cut(self.word_start()..cursor),
            (_, Some('u'), _) => self.cut(0..cursor),
            (_, Some('k'), _) => self.cut(cursor..end),
            (_, Some('y'), _) => self.insert(&self.cut.clone()),
            _ => return false,
        }
        true
    }

    pub(crate) fn insert(&mut self, text: &str) {
        let characters = self.characters + text.chars().count();
        if characters > LONGEST {
            self.has_overflowed = true;
            return;
        }
        self.text.insert_str(self.cursor, text);
        (self.cursor, self.characters) = (self.cursor + text.len(), characters);
    }

    /// Puts `text` in place of what is between `start` and the cursor.
    pub(crate) fn rewrite_from(&mut self, start: usize, text: &str) {
        self.remove(start..self.cursor);
        self.insert(text);
    }

    fn remove(&mut self, range: Range<usize>) {
        self.cursor = range.start;
        self.characters -= self.text.drain(range).count();
    }

    fn cut(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.cut = self.text[range.clone()].into();
            self.remove(range);
        }
    }

    fn word_start(&self) -> usize {
        let before = self.before_cursor().trim_end_matches(' ');
        before.rfind(' ').map_or(0, |blank| blank + 1)
    }

    fn word_end(&self) -> usize {
        let after = self.text[self.cursor..].trim_start_matches(' ');
        self.text.len() - after.len() + after.find(' ').unwrap_or(after.len())
    }
}
