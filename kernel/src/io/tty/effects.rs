//! What output has done to a terminal: where it has left the cursor, and what has to be undone
//! before the shell can be read again.

use alloc::{format, string::String};

use unicode_width::UnicodeWidthChar;

use super::REPORT_PASTES;
#[cfg(feature = "freeze")]
use super::records;

/// Further than any terminal has rows.
const FAR: u32 = 999;
const TAB_STOP: usize = 8;

/// Ends any sequence or string that is open, and takes the output back from a printer.
const BREAK_OUT: &str = "\x1b\\\x1b[4i";
/// The scrolling region, the character set, the style, wrapping, insertion, the arrows, the keypad,
/// reverse video, the mouse and held output. The reset that terminals have for this also clears the screen.
const USUAL_MODES: &str = "\x1b7\x1b[r\x1b8\x1b(B\x0f\x1b[10m\x1b[m\x1b[?7h\x1b[4l\x1b[?1l\x1b>\
    \x1b[?5;9;1000;1002;1003;1004;2026l";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Text,
    Escape,
    /// After `ESC [`.
    Control,
    /// After `ESC [ ?`.
    Mode,
    /// After `ESC ]` and its kin, which print nothing until they are closed.
    Hidden,
}

/// Rows count from the top of the screen as it last was known, and go on past its bottom.
#[derive(Clone, Copy, Default)]
struct Place {
    row: u32,
    /// Not wrapped.
    column: usize,
    is_styled: bool,
}

#[derive(Clone, Default)]
pub(super) struct Effects {
    stage: Stage,
    numbers: [u16; 2],
    separators: u8,
    cursor: Place,
    saved_cursor: Place,
    /// This row and all below it are blank.
    blank_from: u32,
    /// What those were, while the alternate screen is in use.
    main_screen: Option<(Place, u32)>,
    is_cursor_hidden: bool,
    /// There has been something whose effect is not followed here.
    is_strange: bool,
}

impl Effects {
    /// For a terminal that may have text anywhere above the cursor.
    pub(super) fn of_used_terminal() -> Self {
        Self {
            cursor: Place {
                row: FAR,
                ..Place::default()
            },
            blank_from: FAR,
            ..Self::default()
        }
    }

    pub(super) fn column(&self) -> usize {
        self.cursor.column
    }

    /// Whether there may be text on the cursor's row, though it is at the start.
    pub(super) fn is_over_text(&self) -> bool {
        self.cursor.column == 0 && self.cursor.row < self.blank_from
    }

    /// What takes the cursor to the start of a row with no text on it or below it.
    pub(super) fn way_below_text(&self, columns: usize) -> String {
        match self.blank_from.saturating_sub(self.row(columns)) {
            0 if self.cursor.column == 0 => String::new(),
            0 | 1 => "\n".into(),
            rows => format!("\x1b[{}B\n", FAR.min(rows - 1)),
        }
    }

    /// What puts the terminal's modes back as a shell needs them.
    pub(super) fn remedy(&self) -> String {
        let is_strange = self.is_strange || self.stage != Stage::Text;
        let steps = [
            (is_strange, BREAK_OUT),
            (self.main_screen.is_some(), "\x1b[?1049l"),
            (is_strange, USUAL_MODES),
            (is_strange, REPORT_PASTES),
            (
                self.cursor.is_styled || self.main_screen.is_some(),
                "\x1b[m",
            ),
            (is_strange || self.is_cursor_hidden, "\x1b[?25h"),
        ];
        String::from_iter(steps.iter().filter(|step| step.0).map(|step| step.1))
    }

    /// The remedy itself is strange.
    pub(super) fn note_remedied(&mut self) {
        self.is_strange = false;
    }

    /// Counts the column alone, for a stream that is no terminal.
    pub(super) fn follow_plain(&mut self, bytes: &[u8]) {
        if let Some(main_screen) = self.main_screen.take() {
            // The terminal that was on its alternate screen has gone.
            (self.cursor, self.blank_from) = main_screen;
        }
        let line_end = bytes.iter().rposition(|&byte| super::is_line_end(byte));
        let before = line_end.map_or(self.cursor.column, |_| 0);
        let added = bytes.len() - line_end.map_or(0, |end| end + 1);
        self.cursor.column = before.saturating_add(added);
    }

    pub(super) fn follow(&mut self, bytes: &[u8], columns: usize) {
        for chunk in bytes.utf8_chunks() {
            let broken = (!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER);
            for c in chunk.valid().chars().chain(broken) {
                self.take(c, columns.max(1));
            }
        }
    }

    fn take(&mut self, c: char, columns: usize) {
        match (core::mem::take(&mut self.stage), c) {
            (_, '\x1b') => self.stage = Stage::Escape,
            (Stage::Text, _) => self.print(c, columns),
            (Stage::Hidden, '\x07') | (Stage::Escape, '\\') => {}
            (Stage::Hidden, _) | (Stage::Escape, ']') => self.stage = Stage::Hidden,
            // Terminals differ on what closes these.
            (Stage::Escape, 'P' | 'X' | '^' | '_' | 'k') => {
                (self.stage, self.is_strange) = (Stage::Hidden, true)
            }
            (Stage::Escape, '[') => {
                (self.stage, self.numbers, self.separators) = (Stage::Control, [0; 2], 0);
            }
            (Stage::Escape, 'M') => self.cursor.row = self.cursor.row.saturating_sub(1),
            (Stage::Escape, 'D') => self.cursor.row = self.cursor.row.saturating_add(1),
            (Stage::Escape, 'E') => self.print('\n', columns),
            (Stage::Escape, '7') => self.saved_cursor = self.cursor,
            (Stage::Escape, '8') => self.cursor = self.saved_cursor,
            (Stage::Control, '?') => self.stage = Stage::Mode,
            (stage @ (Stage::Control | Stage::Mode), '0'..=';') => {
                self.stage = stage;
                self.add_to_numbers(c);
            }
            (Stage::Control, _) => self.control(c, columns),
            (Stage::Mode, 'h' | 'l') if self.separators == 0 => self.set_mode(c == 'h'),
            (Stage::Escape | Stage::Mode, _) => self.is_strange = true,
        }
    }

    fn print(&mut self, c: char, columns: usize) {
        let column = self.cursor.column;
        match c {
            '\n' => self.move_to(self.row(columns).saturating_add(1), 0),
            '\r' => self.move_to(self.row(columns), 0),
            '\x08' => self.cursor.column = column.saturating_sub(1),
            '\t' => self.cursor.column = column.saturating_add(TAB_STOP - column % TAB_STOP),
            // Shift Out, and the controls that stand for sequences.
            '\x0e' | '\u{80}'..='\u{9f}' => self.is_strange = true,
            ..' ' => {}
            _ => {
                self.cursor.column = column.saturating_add(c.width().unwrap_or(0));
                self.blank_from = self.blank_from.max(self.row(columns).saturating_add(1));
            }
        }
    }

    fn add_to_numbers(&mut self, c: char) {
        match (
            c.to_digit(10),
            self.numbers.get_mut(usize::from(self.separators)),
        ) {
            (None, _) => self.separators = self.separators.saturating_add(1),
            (Some(digit), Some(number)) => {
                *number = number.saturating_mul(10).saturating_add(digit as u16);
            }
            (Some(_), None) => {}
        }
    }

    fn control(&mut self, action: char, columns: usize) {
        let [first, second] = self.numbers;
        let (count, row) = (first.max(1), self.row(columns));
        let (rows, cells) = (u32::from(count), usize::from(count));
        let column = self.cursor.column - (row - self.cursor.row) as usize * columns;
        match (action, first) {
            ('A', _) => self.move_to(row.saturating_sub(rows), column),
            ('B', _) => self.move_to(row.saturating_add(rows), column),
            ('C', _) => self.move_to(row, columns.min(column + cells + 1) - 1),
            ('D', _) => self.move_to(row, column.saturating_sub(cells)),
            ('E', _) => self.move_to(row.saturating_add(rows), 0),
            ('F', _) => self.move_to(row.saturating_sub(rows), 0),
            ('d', _) => self.move_to(rows - 1, column),
            ('G', _) => self.move_to(row, columns.min(cells) - 1),
            ('H' | 'f', _) => self.move_to(rows - 1, columns.min(second.max(1).into()) - 1),
            ('J', 0) => {
                self.blank_from = self
                    .blank_from
                    .min(row.saturating_add(u32::from(column > 0)))
            }
            ('J', 2) => self.blank_from = 0,
            ('K', 0) if column == 0 && self.blank_from.checked_sub(1) == Some(row) => {
                self.blank_from = row;
            }
            ('J' | 'K' | 'X' | 'P' | '@' | 'n', _) => {}
            ('m', _) => self.cursor.is_styled = first > 0 || self.separators > 0,
            ('s', _) => self.saved_cursor = self.cursor,
            ('u', _) => self.cursor = self.saved_cursor,
            _ => self.is_strange = true,
        }
    }

    fn set_mode(&mut self, on: bool) {
        match (self.numbers[0], on) {
            (25, _) => self.is_cursor_hidden = !on,
            (47 | 1047 | 1049, true) => {
                self.main_screen
                    .get_or_insert((self.cursor, self.blank_from));
            }
            (47 | 1047 | 1049, false) => {
                let current = (self.cursor, self.blank_from);
                (self.cursor, self.blank_from) = self.main_screen.take().unwrap_or(current);
            }
            (2004, true) => {}
            _ => self.is_strange = true,
        }
    }

    /// The cursor's row, after wrapping. A full row has not wrapped yet.
    fn row(&self, columns: usize) -> u32 {
        let wraps = self.cursor.column.saturating_sub(1) / columns.max(1);
        let wraps = u32::try_from(wraps).unwrap_or(u32::MAX);
        self.cursor.row.saturating_add(wraps)
    }

    fn move_to(&mut self, row: u32, column: usize) {
        // Only the distance between the two matters, once both are past the bottom.
        let excess = row.min(self.blank_from).saturating_sub(2 * FAR);
        self.blank_from -= excess;
        (self.cursor.row, self.cursor.column) = (row - excess, column);
    }
}

#[cfg(feature = "freeze")]
impl Place {
    /// Far enough to mean the same as any more, and near enough that sums cannot overflow.
    const FURTHEST: u32 = 1 << 30;

    fn freeze(self) -> records::Place {
        records::Place {
            row: self.row,
            column: self.column.try_into().unwrap_or(u32::MAX),
            is_styled: self.is_styled,
        }
    }

    fn thaw(record: &records::Place) -> Self {
        Self {
            row: record.row.min(Self::FURTHEST),
            column: record.column.min(Self::FURTHEST) as usize,
            is_styled: record.is_styled,
        }
    }
}

#[cfg(feature = "freeze")]
impl Effects {
    pub(super) fn is_on_alternate_screen(&self) -> bool {
        self.main_screen.is_some()
    }

    /// What takes a terminal as far into a sequence as this one is.
    pub(super) fn unfinished(&self) -> String {
        let numbers = match (self.numbers, self.separators) {
            ([0, _], 0) => String::new(),
            ([first, _], 0) => format!("{first}"),
            ([first, second], 1) => format!("{first};{second}"),
            ([first, second], _) => format!("{first};{second};"),
        };
        match self.stage {
            Stage::Text => String::new(),
            Stage::Escape => "\x1b".into(),
            Stage::Control => format!("\x1b[{numbers}"),
            Stage::Mode => format!("\x1b[?{numbers}"),
            Stage::Hidden => "\x1b]".into(),
        }
    }

    /// All but [`Self::unfinished`].
    pub(super) fn freeze(&self) -> records::Effects {
        records::Effects {
            cursor: self.cursor.freeze(),
            saved_cursor: self.saved_cursor.freeze(),
            blank_from: self.blank_from,
            main_screen: (self.main_screen).map(|(cursor, blank)| (cursor.freeze(), blank)),
            is_cursor_hidden: self.is_cursor_hidden,
            is_strange: self.is_strange,
        }
    }

    pub(super) fn thaw(record: &records::Effects) -> Self {
        let main_screen = record.main_screen.as_ref();
        Self {
            cursor: Place::thaw(&record.cursor),
            saved_cursor: Place::thaw(&record.saved_cursor),
            blank_from: record.blank_from,
            main_screen: main_screen.map(|(cursor, blank)| (Place::thaw(cursor), *blank)),
            is_cursor_hidden: record.is_cursor_hidden,
            is_strange: record.is_strange,
            ..Self::default()
        }
    }
}
