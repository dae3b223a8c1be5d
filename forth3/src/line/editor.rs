//! Editing one line after another, with history and completion.

use alloc::string::String;

use super::{
    Echo, Field, Key, Offer, append, complete,
    history::History,
    key::{ENTER, control},
};
use crate::ekey::{DOWN, UP};

/// How much an editor holds.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The most characters in a line.
    pub line: usize,
    /// The most bytes of earlier lines.
    pub history: usize,
}

impl Limits {
    /// Those of a computer with memory to spare.
    pub const LARGEST: Self = Self {
        line: 65_536,
        history: 128 << 10,
    };

    /// Those that suit a VM which may take so many bytes.
    pub fn for_memory(bytes: usize) -> Self {
        Self {
            line: (bytes / 128).clamp(256, Self::LARGEST.line),
            history: (bytes / 64).clamp(256, Self::LARGEST.history),
        }
    }
}

/// How a line ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Entry {
    /// With Enter.
    Text(String),
    /// Likewise, but some of it had been left out.
    TooLong,
    /// With Ctrl-C.
    Cancelled,
    /// With Ctrl-D, while it was empty.
    End,
}

/// A line editor.
pub struct Editor {
    /// The line.
    pub field: Field,
    /// What the terminal shows, and what to send to it.
    pub echo: Echo,
    /// What is shown before the line.
    pub prompt: &'static str,
    /// How wide the terminal is.
    pub columns: u16,
    history: History,
}

impl Editor {
    /// An editor with no history yet.
    pub fn new(limits: Limits) -> Self {
        Self {
            field: Field::new(limits.line),
            echo: Echo::default(),
            prompt: "",
            columns: 80,
            history: History::new(limits.history),
        }
    }

    /// Starts a line, in a row of which `column` columns are taken.
    pub fn begin(&mut self, prompt: &'static str, column: usize) {
        self.history.rewind();
        self.field.replace(String::new());
        (self.prompt, self.echo) = (prompt, Echo::starting_at(column));
    }

    /// Acts on any key but Tab, and says if that ended the line.
    pub fn press(&mut self, key: Key) -> Option<Entry> {
        let (code, current) = (key.code(), self.field.text());
        let is = |letter| code == control(letter);
        let recalled = match () {
            _ if code == ENTER => return Some(self.submit()),
            _ if is(b'c') => return Some(self.leave("^C\n", Entry::Cancelled)),
            _ if is(b'd') && current.is_empty() => return Some(self.leave("\n", Entry::End)),
            _ if code == UP || is(b'p') || is(b'r') => self.history.older(current, is(b'r')),
            _ if code == DOWN || is(b'n') => self.history.newer(),
            _ if is(b'l') => {
                self.echo.restart_after("\x1b[2J\x1b[H");
                None
            }
            _ => {
                self.field.press(key);
                None
            }
        };
        if let Some(line) = recalled {
            self.field.replace(String::new());
            self.field.insert(line);
        }
        None
    }

    /// Acts on Tab. One that `is_scripted` may be a blank in some source.
    pub fn complete<'a>(
        &mut self,
        offer: Offer<'_, impl Iterator<Item = &'a str>>,
        is_scripted: bool,
    ) {
        if let Some(choices) = offer.complete(&mut self.field, is_scripted) {
            self.draw(self.field.text().len());
            complete::list(&choices, self.width(), &mut self.echo);
        }
    }

    /// Ends the line as Enter does.
    pub fn submit(&mut self) -> Entry {
        let entry = self.leave("\n", Entry::TooLong);
        if self.field.has_overflowed() {
            return entry;
        }
        let line = self.field.replace(String::new());
        self.history.add(&line);
        Entry::Text(line)
    }

    /// Prints `text` after the end of the line.
    fn leave(&mut self, text: &str, entry: Entry) -> Entry {
        self.draw(self.field.text().len());
        self.echo.restart_after(text);
        entry
    }

    /// Brings the terminal up to date.
    pub fn show(&mut self) {
        self.draw(self.field.before_cursor().len());
    }

    /// What would take the line off the terminal.
    pub fn eraser(&self) -> String {
        self.echo.eraser(self.width())
    }

    fn draw(&mut self, cursor: usize) {
        let mut line = String::new();
        if append(&mut line, self.prompt) && append(&mut line, self.field.text()) {
            self.echo
                .update(line, self.prompt.len() + cursor, self.width());
        }
    }

    fn width(&self) -> usize {
        self.columns.max(2).into()
    }
}

#[cfg(feature = "freeze")]
impl Editor {
    /// Takes the prompt and the line off the terminal, and leaves the cursor where they began.
    pub fn withdraw(&mut self) {
        self.echo.update(String::new(), 0, self.width());
    }

    /// Like [`Self::begin`], but goes on with the line that it has.
    pub fn resume(&mut self, prompt: &'static str, column: usize) {
        (self.prompt, self.echo) = (prompt, Echo::starting_at(column));
    }

    /// The earlier lines, oldest first, each with an LF after it.
    pub fn history(&self) -> &str {
        self.history.lines()
    }

    /// Adds as many of the newest of such lines as its limits allow.
    pub fn extend_history(&mut self, lines: &str) {
        self.history.extend(lines);
    }
}
