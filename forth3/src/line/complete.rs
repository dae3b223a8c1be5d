//! What the Tab key does with a list of names.

use alloc::vec::Vec;
use core::fmt::Write;

use super::{
    Echo, Field, split,
    text::{begins, first_symbol, widths},
};

/// More choices than this would scroll off a small screen.
const MOST_ROWS: usize = 10;

/// How a name is written on the line.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Spelling {
    /// In quotes only if it needs them.
    #[default]
    Bare,
    /// In quotes.
    Quoted,
    /// In the string of an `s"`, whose opening quote is not part of the name.
    InString,
}

/// What may stand at the end of a line.
pub struct Offer<'a, Names> {
    /// Where on the line the name begins, with any quote of its own.
    pub start: usize,
    /// As much of it as is there.
    pub typed: &'a str,
    /// How to write it.
    pub spelling: Spelling,
    /// They need not all begin like that.
    pub names: Names,
}

impl<'a, Names: Iterator<Item = &'a str>> Offer<'_, Names> {
    /// Adds to the name at the cursor, or else gives the choices for it, in order.
    ///
    /// A script's tab is a blank after a whole name or a number, and in a string.
    pub(super) fn complete(self, field: &mut Field, is_scripted: bool) -> Option<Vec<&'a str>> {
        let (typed, mut names) = (self.typed, Vec::new());
        for name in self.names.filter(|name| begins(name, typed)) {
            names.try_reserve(1).ok()?;
            names.push(name);
        }
        sort(&mut names);
        names.dedup();
        let digits = typed.strip_prefix(['-', '+']).unwrap_or(typed);
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let is_whole = is_number || names.iter().any(|name| begins(typed, name));
        let is_blank = is_scripted && (is_whole || self.spelling == Spelling::InString);
        let Some((&first, others)) = names.split_first().filter(|_| !is_blank) else {
            field.insert(" ");
            return None;
        };
        let shared = others
            .iter()
            .fold(first, |shared, other| shared_start(shared, other));
        if !others.is_empty() && begins(typed, shared) {
            return Some(names);
        }
        // A folder is not the end of a path. But */ is a whole word.
        let is_whole =
            others.is_empty() && (first.as_bytes().last() != Some(&b'/') || first == typed);
        let (open, close) = match self.spelling {
            Spelling::InString => ("", "\" "),
            Spelling::Bare if !has_blank(shared) => ("", " "),
            Spelling::Bare | Spelling::Quoted => ("\"", "\" "),
        };
        let is_closed = close.len() > 1 && field.after_cursor().as_bytes().first() == Some(&b'"');
        field.remove_from(self.start);
        for part in [
            open,
            shared,
            if is_whole && !is_closed { close } else { "" },
        ] {
            field.insert(part);
        }
        None
    }
}

fn has_blank(name: &str) -> bool {
    name.bytes().any(|byte| byte == b' ')
}

/// The library's quicksort takes kilobytes of flash.
fn sort(names: &mut Vec<&str>) {
    *names = alloc::collections::BinaryHeap::from(core::mem::take(names)).into_sorted_vec();
}

/// As much of `first` as `other` begins with, in either case.
fn shared_start<'a>(first: &'a str, mut other: &str) -> &'a str {
    let mut len = 0;
    loop {
        let (shared, rest) = split(first, len);
        let (ours, theirs) = (first_symbol(rest), first_symbol(other));
        if ours.is_empty() || !begins(ours, theirs) || !begins(theirs, ours) {
            return shared;
        }
        (len, other) = (len + ours.len(), split(other, theirs.len()).1);
    }
}

/// Sends the names in columns, on rows of their own.
pub(super) fn list(names: &[&str], columns: usize, echo: &mut Echo) {
    let width = |name: &str| widths(name).sum::<usize>();
    // Names with blanks in them need more than one between them.
    let gap = 1 + usize::from(names.iter().any(|name| has_blank(name)));
    let widest = names.iter().map(|name| width(name)).max().unwrap_or(0) + gap;
    let (per_row, mut padding) = ((columns / widest).max(1), 0);
    for (at, name) in names.iter().take(per_row * MOST_ROWS).enumerate() {
        match at % per_row {
            0 => echo.send("\n"),
            _ => (0..padding).for_each(|_| echo.send(" ")),
        }
        echo.send(name);
        padding = widest - width(name);
    }
    if let left_out @ 1.. = names.len().saturating_sub(per_row * MOST_ROWS) {
        write!(echo, "\nand {} more", left_out as u32).ok();
    }
    echo.restart_after("\n");
}
