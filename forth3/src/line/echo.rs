//! Keeps a terminal's copy of the line up to date, sending as little as it can.
//!
//! Typing at the end of the line sends just the characters typed, so a log of a session is plain
//! text.

use alloc::string::String;
use core::fmt::{self, Write};

use super::{append, split, text::widths};

/// The cursor stops at the far corner, and the terminal answers with its place.
pub const ASK_SIZE: &str = "\x1b7\x1b[999;999H\x1b[6n\x1b8";

/// What a terminal shows of a line.
#[derive(Default)]
pub struct Echo {
    /// What is yet to be sent.
    pub output: String,
    /// How much of the row was already used when the line began.
    origin: usize,
    shown: String,
    /// In bytes.
    cursor: usize,
    /// The cursor got here by printing. After a full row, it has then not wrapped yet.
    just_printed: bool,
}

impl Write for Echo {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.send(text);
        Ok(())
    }
}

impl Echo {
    /// For a line that begins in this column.
    pub fn starting_at(origin: usize) -> Self {
        Self {
            origin,
            ..Self::default()
        }
    }

    /// Sends what does not move the cursor.
    pub fn send(&mut self, text: &str) {
        append(&mut self.output, text);
    }

    /// Sends `text`, after which the line has to be drawn afresh.
    pub fn restart_after(&mut self, text: &str) {
        self.send(text);
        self.origin = 0;
        self.shown.clear();
        self.cursor = 0;
    }

    pub(super) fn update(&mut self, line: String, cursor: usize, columns: usize) {
        let pairs = self.shown.bytes().zip(line.bytes());
        let mut same = line.floor_char_boundary(pairs.take_while(|(old, new)| old == new).count());
        if same < self.shown.len() {
            // An accent shares its letter's cell, so they are drawn again together.
            let is_accent = |text: &str, at| widths(split(text, at).1).next() == Some(0);
            while same > 0 && (is_accent(&self.shown, same) || is_accent(&line, same)) {
                same = line.floor_char_boundary(same - 1);
            }
            self.move_to(same, columns);
            // A program may have drawn something below the line.
            let is_last_row =
                self.place(same, columns).0 == self.place(self.shown.len(), columns).0;
            self.send(if is_last_row { "\x1b[K" } else { "\x1b[J" });
        }
        if same < line.len() {
            self.move_to(same, columns);
            self.send(split(&line, same).1);
            self.cursor = line.len();
            self.just_printed = true;
        }
        self.shown = line;
        self.move_to(cursor, columns);
    }

    /// What would take the line off the terminal. One that shares its row is left there.
    pub fn eraser(&self, columns: usize) -> String {
        let (row, column) = self.place(self.cursor, columns);
        let wrap_due = self.just_printed && column == 0;
        let mut eraser = Self::default();
        if self.origin == 0 {
            eraser.send("\r");
            eraser.step(row.saturating_sub(wrap_due.into()), 0, ["A", "B"]);
            eraser.send("\x1b[J");
        }
        eraser.output
    }

    fn move_to(&mut self, index: usize, columns: usize) {
        if index == self.cursor {
            return;
        }
        let (from_row, from_column) = self.place(self.cursor, columns);
        let (row, column) = self.place(index, columns);
        if self.just_printed && from_row > 0 && from_column == 0 {
            self.send(" \r");
        }
        self.step(from_row, row, ["A", "B"]);
        self.step(from_column, column, ["D", "C"]);
        self.cursor = index;
        self.just_printed = false;
    }

    fn step(&mut self, from: usize, to: usize, [back, forward]: [&str; 2]) {
        if from != to {
            write!(self, "\x1b[{}", from.abs_diff(to) as u32).ok();
            self.send(if to < from { back } else { forward });
        }
    }

    /// The row and column of a character.
    fn place(&self, index: usize, columns: usize) -> (usize, usize) {
        let widths = widths(split(&self.shown, index).0);
        let cells = widths.fold(self.origin % columns, |cells, width| {
            let room = columns - cells % columns;
            cells + width + if width > room { room } else { 0 }
        });
        (cells / columns, cells % columns)
    }
}
