//! The stored form of what output has done to a console. The order of fields is the format.

use forth3::image::Bytes;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Output<'a> {
    /// What has reached the terminal has done this.
    pub(super) effects: Effects,
    /// The start of an escape sequence whose end is yet to be written.
    pub(super) unfinished: &'a str,
    /// What background tasks have printed while a program had the screen.
    #[serde(borrow)]
    pub(super) held_output: Held<'a>,
    /// Likewise, the reports of their faults.
    #[serde(borrow)]
    pub(super) held_faults: Held<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Effects {
    /// Where the next character goes.
    pub(super) cursor: Place,
    /// Where `ESC 8` returns to.
    pub(super) saved_cursor: Place,
    /// This row and all below it are blank.
    pub(super) blank_from: u32,
    /// The main screen's cursor and first blank row, while the alternate screen is in use.
    pub(super) main_screen: Option<(Place, u32)>,
    /// Whether the cursor has to be shown again for a prompt.
    pub(super) is_cursor_hidden: bool,
    /// Whether any other mode may have been changed.
    pub(super) is_strange: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Place {
    /// From 0 at the top of the screen as it last was known, going on past its bottom.
    pub(super) row: u32,
    /// From 0 at the start of the line, not wrapped.
    pub(super) column: u32,
    /// Whether text is in a style other than the plain one.
    pub(super) is_styled: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Held<'a> {
    /// The newest of it.
    #[serde(borrow)]
    pub(super) bytes: Bytes<'a>,
    /// How many bytes before those were not kept.
    pub(super) lost: u64,
}
