//! What the Tab key does with a list of names.

use alloc::{format, string::String, vec::Vec};

use crate::io::text::{begins, first_symbol, folded, width};

/// More choices than this would scroll off the panel.
const MOST_ROWS: usize = 10;

/// How a name is written on the line.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::shell) enum Spelling {
    /// In quotes only if it needs them.
    #[default]
    Bare,
    Quoted,
    /// In the string of an `s"`, whose opening quote is not part of the name.
    InString,
}

/// What may stand at the end of a line.
#[derive(Default)]
pub(in crate::shell) struct Offer {
    /// Where on the line the name begins, with any quote of its own.
    pub(in crate::shell) start: usize,
    /// As much of it as is there.
    pub(in crate::shell) typed: String,
    pub(in crate::shell) spelling: Spelling,
    /// They need not all begin like that.
    pub(in crate::shell) names: Vec<String>,
}

pub(super) enum Completion {
    Blank,
    Replace(String),
    Choices(Vec<String>),
}

impl Offer {
    /// A script's tab is a blank after a whole name or a number, and in a string.
    pub(super) fn complete(mut self, is_scripted: bool) -> Completion {
        let typed = &*self.typed;
        self.names.retain(|name| begins(name, typed));
        self.names.sort_unstable();
        self.names.dedup();
        let is_whole =
            typed.parse::<i64>().is_ok() || self.names.iter().any(|name| begins(typed, name));
        let is_blank = is_scripted && (is_whole || self.spelling == Spelling::InString);
        let Some((first, others)) = self.names.split_first().filter(|_| !is_blank) else {
            return Completion::Blank;
        };
        match others.iter().map(|other| shared_start(first, other)).min() {
            // A folder is not the end of a path. But */ is a whole word.
            None if first.ends_with('/') && first != typed => self.write(first, false),
            None => self.write(first, true),
            Some(shared) if begins(typed, shared) => Completion::Choices(self.names),
            Some(shared) => self.write(shared, false),
        }
    }

    fn write(&self, name: &str, is_whole: bool) -> Completion {
        let (open, close) = match self.spelling {
            Spelling::InString => ("", "\" "),
            Spelling::Bare if !name.contains(' ') => ("", " "),
            Spelling::Bare | Spelling::Quoted => ("\"", "\" "),
        };
        Completion::Replace([open, name, if is_whole { close } else { "" }].concat())
    }
}

/// As much of `first` as `other` begins with, in either case.
fn shared_start<'a>(first: &'a str, mut other: &str) -> &'a str {
    let mut rest = first;
    loop {
        let [ours, theirs] = [rest, other].map(first_symbol);
        if ours.is_empty() || !folded(ours).eq(folded(theirs)) {
            return &first[..first.len() - rest.len()];
        }
        (rest, other) = (&rest[ours.len()..], &other[theirs.len()..]);
    }
}

/// The names in columns, on rows of their own.
pub(super) fn list(names: &[String], columns: usize) -> String {
    // Names with blanks in them need more than one between them.
    let gap = 1 + usize::from(names.iter().any(|name| name.contains(' ')));
    let widest = names.iter().map(|name| width(name)).max().unwrap_or(0) + gap;
    let per_row = (columns / widest).max(1);
    let mut text = String::from("\n");
    for row in names.chunks(per_row).take(MOST_ROWS) {
        let row = String::from_iter(
            row.iter()
                .map(|name| name.clone() + &" ".repeat(widest - width(name))),
        );
        text += row.trim_end();
        text += "\n";
    }
    if let left_out @ 1.. = names.len().saturating_sub(per_row * MOST_ROWS) {
        text += &format!("and {left_out} more\n");
    }
    text
}
