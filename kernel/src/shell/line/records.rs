//! The stored form of a line editor. The order of fields is the format.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct LineEditor<'a> {
    /// The earlier lines, oldest first, each with an LF after it.
    pub(super) history: &'a str,
    /// The half-typed line, as far as the cursor.
    pub(super) before_cursor: &'a str,
    /// The rest of it.
    pub(super) after_cursor: &'a str,
    /// Some of it has been left out, so it must not be run.
    pub(super) has_overflowed: bool,
    /// What Ctrl-Y puts back.
    pub(super) last_cut: &'a str,
}
