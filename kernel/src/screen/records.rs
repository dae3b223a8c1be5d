//! The stored form of the consoles. The order of fields and of variants is the format.
//!
//! Rows and columns count from 0 at the top left.

use forth3::image::{Bytes, List};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Screen<'a> {
    /// All four, in order.
    #[serde(borrow)]
    pub(super) consoles: List<'a, Console<'a>>,
    /// The one on show, from 0.
    pub(super) showing: u8,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Console<'a> {
    /// Its text.
    #[serde(borrow)]
    pub(super) grid: Grid<'a>,
    /// What is in front of the text.
    #[serde(borrow)]
    pub(super) picture: Option<List<'a, Strip<'a>>>,
    /// What has been drawn, whether or not it has been presented.
    #[serde(borrow)]
    pub(super) canvas: Option<List<'a, Strip<'a>>>,
    /// The `Output` of `io/tty/records.rs`, encoded.
    #[serde(borrow)]
    pub(super) output: Bytes<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Grid<'a> {
    /// The font in use, which gives the size.
    pub(super) font: Font,
    /// The font to go back to after a program that needed the small one.
    pub(super) chosen_font: Font,
    /// What is in use, be it the main screen or the alternate one.
    #[serde(borrow)]
    pub(super) page: Page<'a>,
    /// The main screen, while the alternate one is in use.
    #[serde(borrow)]
    pub(super) covered: Option<Page<'a>>,
    /// The rows that have scrolled away, oldest first.
    #[serde(borrow)]
    pub(super) scrollback: List<'a, Row<'a>>,
    /// How far the user has scrolled back.
    pub(super) rows_back: u32,
    /// What `ESC 8` returns to.
    pub(super) saved_cursor: Cursor,
    /// Mode 25.
    pub(super) is_cursor_visible: bool,
    /// Mode 7.
    pub(super) wraps: bool,
    /// The first row that scrolls, and the one after the last.
    pub(super) scroll_region: (u16, u16),
    /// How many rows, ending at the cursor's, show over the picture. `None` is the whole screen.
    pub(super) fresh_rows: Option<u16>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Font {
    /// 16 rows of 50.
    Large,
    /// 24 rows of 80.
    Small,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Page<'a> {
    /// From the top. The rest are blank.
    #[serde(borrow)]
    pub(super) rows: List<'a, Row<'a>>,
    /// Where the next character goes.
    pub(super) cursor: Cursor,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Cursor {
    /// Its row.
    pub(super) row: u16,
    /// Its column.
    pub(super) column: u16,
    /// That of the next character.
    pub(super) style: Style,
    /// The last column has been written, so the next character starts a new row.
    pub(super) is_wrap_due: bool,
}

/// From the left. The rest is blank.
pub(super) type Row<'a> = List<'a, Run<'a>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Run<'a> {
    /// That of all its characters.
    pub(super) style: Style,
    /// One character for each column.
    pub(super) text: &'a str,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Style {
    /// `ESC [ 1 m`.
    pub(super) is_bold: bool,
    /// `ESC [ 4 m`.
    pub(super) is_underlined: bool,
    /// `ESC [ 7 m`.
    pub(super) is_inverse: bool,
}

/// Part of a line of a 400 by 240 picture. What no strip covers is white.
#[derive(Serialize, Deserialize)]
pub(super) struct Strip<'a> {
    /// From 0 at the top.
    pub(super) line: u16,
    /// How far it is from the left edge, in eights of pixels.
    pub(super) indent: u16,
    /// Bit 0 of the first byte is the leftmost, and a set bit is white.
    #[serde(borrow)]
    pub(super) pixels: Bytes<'a>,
}
