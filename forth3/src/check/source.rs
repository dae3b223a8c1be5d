//! Finds the stack comment in the text of a definition.

use super::{
    comment::{Reading, Tokens, is_dash},
    names::is_among,
};
use crate::dictionary::{Dictionary, Notes};

/// Longer comments are prose.
const COMMENT_LIMIT: usize = 400;

/// The first word of `text`, and what follows it.
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    text.split_at(text.iter().take_while(|&&byte| byte > b' ').count())
}

/// What comes before `end`, and what follows it.
fn up_to(text: &[u8], end: u8) -> (&[u8], &[u8]) {
    let (inside, rest) = text.split_at(text.iter().take_while(|&&byte| byte != end).count());
    (inside, rest.get(1..).unwrap_or_default())
}

/// The text of a definition, or of a `does>` part of one.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    /// What follows the name or the `does>`.
    body: &'a [u8],
    pub(super) is_does: bool,
}

impl<'a> Source<'a> {
    pub(super) fn of(dictionary: &'a Dictionary, notes: Notes) -> Option<Self> {
        let first = notes.entries().find(|it| it.place.token.is_some())?.place;
        let (text, is_does) = (
            dictionary.source_text(first.owner),
            first.owner != notes.word,
        );
        let body = match word(text) {
            _ if is_does => {
                let mut before = text.get(..first.token? as usize)?.windows(5);
                &text[before.rposition(|it| is_among(it, "does>"))? + 5..]
            }
            (b":", rest) => word(rest).1,
            (opener, rest) if is_among(opener, ":noname [:") => rest,
            // A program's own defining word may add code that the comment does not speak of.
            _ => return None,
        };
        Some(Self { body, is_does })
    }

    pub(super) fn comments(&self) -> Option<(Reading<'a>, &'a [u8])> {
        read_comments(self.body)
    }
}

/// Reads the comments at the start of `body`, and gives the text of those that count.
pub(super) fn read_comments(body: &[u8]) -> Option<(Reading<'_>, &[u8])> {
    let (mut reading, mut rest, mut shown) = (Reading::default(), body, None);
    loop {
        let start = body.len() - rest.trim_ascii_start().len();
        let (opener, after) = word(rest);
        let (mut inside, after) = match opener {
            b"(" => up_to(after, b')'),
            b"\\" => up_to(after, b'\n'),
            b"{" | b"{:" if reading.is_empty() => up_to(after, b'}'),
            _ => break,
        };
        let is_next_line = rest[..rest.len() - rest.trim_ascii_start().len()].contains(&b'\n');
        rest = after;
        let is_open = opener == b"\\" && word(inside).0 != b"(";
        if opener == b"\\" && !is_open {
            inside = up_to(word(inside).1, b')').0;
        }
        let is_effect = inside.len() <= COMMENT_LIMIT && Tokens(inside).any(is_dash);
        let is_floats = is_among(word(inside).0, "f:");
        match opener {
            [b'{', ..] if !is_effect => return None,
            [b'{', ..] => reading.read_locals(inside.strip_suffix(b":").unwrap_or(inside))?,
            _ if !is_effect => continue,
            // It may give another effect that the word can have.
            b"\\" if !reading.is_empty() && !is_floats && (!is_open || inside.contains(&b'(')) => {
                return None;
            }
            b"\\" if !reading.is_empty() && !is_floats => continue,
            // This one is about the first line of code, or the words that this word defines.
            b"(" if reading.has_cells() && !is_floats && is_next_line => break,
            _ => reading.read(inside)?,
        }
        if is_open && !reading.looks_customary() {
            return None;
        }
        let (start, _) = shown.unwrap_or((start, 0));
        shown = Some((start, body.len() - rest.len()));
    }
    let (start, end) = shown.filter(|_| !reading.is_empty())?;
    Some((reading, body[start..end].trim_ascii_end()))
}
