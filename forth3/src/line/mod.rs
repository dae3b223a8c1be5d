//! The line editor that the shell and Holdall's kernel share. It takes keys and gives the bytes to
//! send, so it knows no device. Where there is no memory it does less, and never aborts.

mod complete;
mod decoder;
mod echo;
mod editor;
mod field;
mod history;
mod key;
#[cfg_attr(feature = "unicode", path = "unicode.rs")]
#[cfg_attr(not(feature = "unicode"), path = "narrow.rs")]
pub mod text;

use alloc::string::String;

pub use complete::{Offer, Spelling};
pub use decoder::{Decoder, Input};
pub use echo::{ASK_SIZE, Echo};
pub use editor::{Editor, Entry, Limits};
pub use field::Field;
pub use key::{BREAK, Key};

/// Adds to a string if there is memory, and says if there was.
fn append(string: &mut String, text: &str) -> bool {
    let has_room = string.try_reserve(text.len()).is_ok();
    if has_room {
        string.push_str(text);
    }
    has_room
}

/// Likewise, in place of what was there.
fn assign(string: &mut String, text: &str) -> bool {
    string.clear();
    append(string, text)
}

/// The text before and after a place that is between two characters.
fn split(text: &str, at: usize) -> (&str, &str) {
    text.split_at_checked(at).unwrap_or((text, ""))
}

/// Where the last `byte`, which is ASCII, ends: the start if there is none.
pub(crate) fn after_last(text: &str, byte: u8) -> usize {
    text.bytes()
        .rposition(|it| it == byte)
        .map_or(0, |at| at + 1)
}
