//! The meaning of control characters and escape sequences.

use alloc::{format, string::String};

use vte::{Params, Perform};

use super::{
    cell::Style,
    grid::{Cursor, Grid},
};

pub(super) struct Interpreter<'a> {
    pub(super) grid: &'a mut Grid,
    pub(super) answers: String,
}

impl Perform for Interpreter<'_> {
    fn print(&mut self, c: char) {
        self.grid.print(c);
    }

    fn execute(&mut self, byte: u8) {
        let Cursor { row, column, .. } = self.grid.cursor;
        match byte {
            0x08 => self.grid.move_to(row, column.saturating_sub(1)),
            b'\t' => self.grid.tab(),
            b'\n' => self.grid.new_line(),
            b'\r' => self.grid.move_to(row, 0),
            0x0b | 0x0c => self.grid.line_feed(),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _ignore: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'7') => self.grid.save_cursor(),
            ([], b'8') => self.grid.restore_cursor(),
            ([], b'D') => self.grid.line_feed(),
            ([], b'E') => self.grid.new_line(),
            ([], b'M') => self.grid.reverse_line_feed(),
            ([], b'c') => self.grid.reset(),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        match (intermediates, action) {
            _ if ignore => {}
            ([], 'm') => select_style(&mut self.grid.cursor.style, params),
            ([], _) => self.command(params, action),
            (b"?", 'h' | 'l') => {
                for mode in params {
                    self.set_mode(mode, action == 'h');
                }
            }
            _ => {}
        }
    }
}

impl Interpreter<'_> {
    fn command(&mut self, params: &Params, action: char) {
        let parameter = |index| match params.iter().nth(index) {
            Some(&[value, ..]) => usize::from(value),
            _ => 0,
        };
        let (first, second) = (parameter(0), parameter(1));
        let count = first.max(1);
        let grid = &mut *self.grid;
        let Cursor { row, column, .. } = grid.cursor;
        let (rows, columns) = (grid.font().rows(), grid.font().columns());
        match (action, first) {
            ('A', _) => grid.move_to(row.saturating_sub(count), column),
            ('B', _) => grid.move_to(row + count, column),
            ('C', _) => grid.move_to(row, column + count),
            ('D', _) => grid.move_to(row, column.saturating_sub(count)),
            ('E', _) => grid.move_to(row + count, 0),
            ('F', _) => grid.move_to(row.saturating_sub(count), 0),
            ('G', _) => grid.move_to(row, count - 1),
            ('d', _) => grid.jump_to(count - 1, column),
            ('H' | 'f', _) => grid.jump_to(count - 1, second.saturating_sub(1)),
            ('J', 0) => {
                grid.erase_cells(column..columns);
                grid.erase_rows(row + 1..rows);
            }
            ('J', 1) => {
                grid.erase_rows(0..row);
                grid.erase_cells(0..column + 1);
            }
            ('J', 2) => grid.clear(),
            ('K', 0) => grid.erase_cells(column..columns),
            ('K', 1) => grid.erase_cells(0..column + 1),
            ('K', 2) => grid.erase_cells(0..columns),
            ('X', _) => grid.erase_cells(column..column + count),
            ('@', _) => grid.insert_cells(count),
            ('P', _) => grid.delete_cells(count),
            ('L', _) => grid.insert_rows(count),
            ('M', _) => grid.delete_rows(count),
            ('S', _) => grid.scroll_up(count),
            ('T', _) => grid.scroll_down(count),
            ('r', _) if second == 0 => grid.set_scroll_region(count - 1..rows),
            ('r', _) => grid.set_scroll_region(count - 1..second.min(rows)),
            ('s', _) => grid.save_cursor(),
            ('u', _) => grid.restore_cursor(),
            ('n', 6) => self.answers += &format!("\x1b[{};{}R", row + 1, column + 1),
            _ => {}
        }
    }

    fn set_mode(&mut self, mode: &[u16], on: bool) {
        match mode {
            [7] => self.grid.autowrap = on,
            [25] => self.grid.cursor_visible = on,
            [47 | 1047 | 1049] => self.grid.use_alternate_screen(on),
            _ => {}
        }
    }
}

fn select_style(style: &mut Style, params: &Params) {
    let mut params = params.iter();
    while let Some(param) = params.next() {
        match param {
            [0] => *style = Style::PLAIN,
            [code @ (1 | 22)] => style.set(Style::BOLD, *code == 1),
            [code @ (4 | 24)] => style.set(Style::UNDERLINE, *code == 4),
            [code @ (7 | 27)] => style.set(Style::INVERSE, *code == 7),
            // There are no colours, but their arguments must not be taken for styles.
            [38 | 48 | 58] => {
                let arguments = if params.next() == Some(&[2]) { 3 } else { 1 };
                params.nth(arguments - 1);
            }
            _ => {}
        }
    }
}
