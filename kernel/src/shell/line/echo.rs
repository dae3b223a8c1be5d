//! Keeps a terminal's copy of the line up to date, sending as little as it can.
//!
//! Typing at the end of the line sends just the characters typed, so a log of a session is plain
//! text.

use alloc::{format, string::String, vec::Vec};

use unicode_width::UnicodeWidthChar;

#[derive(Default)]
pub(super) struct Echo {
    /// What is yet to be sent.
    pub(super) output: String,
    /// How much of the row was already used when the line began.
    origin: usize,
    shown: Vec<char>,
    cursor: usize,
    /// The cursor got here by printing. After a full row, it has then not wrapped yet.
    just_printed: bool,
}

impl Echo {
    pub(super) fn starting_at(origin: usize) -> Self {
        Self {
            origin,
            ..Self::default()
        }
    }

    /// Sends `text`, after which the line has to be drawn afresh.
    pub(super) fn restart_after(&mut self, text: &str) {
        self.output += text;
        self.origin = 0;
        self.shown.clear();
        self.cursor = 0;
    }

    pub(super) fn update(&mut self, line: Vec<char>, cursor: usize, columns: usize) {
        let pairs = self.shown.iter().zip(&line);
        let mut same = pairs.take_while(|(old, new)| old == new).count();
        if same < self.shown.len() {
            // An accent shares its letter's cell, so they are drawn again together.
            let is_accent =
                |text: &[char], at| text.get(at).is_some_and(|c: &char| c.width() == Some(0));
            while same > 0 && (is_accent(&self.shown, same) || is_accent(&line, same)) {
                same -= 1;
            }
            self.move_to(same, columns);
            // A program may have drawn something below the line.
            let [row, last_row] = [same, self.shown.len()].map(|at| self.place(at, columns).0);
            self.output += if row == last_row { "\x1b[K" } else { "\x1b[J" };
        }
        if same < line.len() {
            self.move_to(same, columns);
            self.output.extend(&line[same..]);
            self.cursor = line.len();
            self.just_printed = true;
        }
        self.shown = line;
        self.move_to(cursor, columns);
    }

    /// What would take the line off the terminal. One that shares its row is left there.
    pub(super) fn eraser(&self, columns: usize) -> String {
        let (row, column) = self.place(self.cursor, columns);
        let wrap_due = self.just_printed && column == 0;
        match row.saturating_sub(wrap_due.into()) {
            _ if self.origin > 0 => String::new(),
            0 => "\r\x1b[J".into(),
            rows => format!("\r\x1b[{rows}A\x1b[J"),
        }
    }

    fn move_to(&mut self, index: usize, columns: usize) {
        if index == self.cursor {
            return;
        }
        let (from_row, from_column) = self.place(self.cursor, columns);
        let (row, column) = self.place(index, columns);
        if self.just_printed && from_row > 0 && from_column == 0 {
            self.output += " \r";
        }
        self.step(from_row, row, ['A', 'B']);
        self.step(from_column, column, ['D', 'C']);
        self.cursor = index;
        self.just_printed = false;
    }

    fn step(&mut self, from: usize, to: usize, [back, forward]: [char; 2]) {
        if from != to {
            let direction = if to < from { back } else { forward };
            self.output += &format!("\x1b[{}{direction}", from.abs_diff(to));
        }
    }

    /// The row and column of a character.
    fn place(&self, index: usize, columns: usize) -> (usize, usize) {
        let cells = self.shown[..index]
            .iter()
            .fold(self.origin % columns, |cells, c| {
                let (width, room) = (c.width().unwrap_or(0), columns - cells % columns);
                cells + width + if width > room { room } else { 0 }
            });
        (cells / columns, cells % columns)
    }
}
