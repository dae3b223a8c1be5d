//! What the Tab key does with a list of names.

use alloc::{format, string::String, vec::Vec};

/// More choices than this would scroll off the panel.
const MOST_ROWS: usize = 10;

pub(super) enum Completion {
    Replace(String),
    Choices(Vec<String>),
}

impl Completion {
    pub(super) fn of(word: &str, mut names: Vec<String>) -> Self {
        names.retain(|name| begins(name, word));
        names.sort_unstable();
        names.dedup();
        let Some((first, others)) = names.split_first() else {
            return Self::Replace(format!("{word} "));
        };
        let shared_with = |other: &String| {
            let pairs = first.chars().zip(other.chars());
            pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
        };
        match others.iter().map(shared_with).min() {
            // A folder is not the end of a path. But */ is a whole word.
            None if first.ends_with('/') && first != word => Self::Replace(first.clone()),
            None => Self::Replace(format!("{first} ")),
            Some(shared) if shared == word.chars().count() => Self::Choices(names),
            Some(shared) => Self::Replace(first.chars().take(shared).collect()),
        }
    }
}

/// Whether `name` begins with `start`, in either case.
pub(crate) fn begins(name: &str, start: &str) -> bool {
    let beginning = name.get(..start.len());
    beginning.is_some_and(|beginning| beginning.eq_ignore_ascii_case(start))
}

/// The names in columns, on rows of their own.
pub(super) fn list(names: &[String], columns: usize) -> String {
    let width = names.iter().map(|name| name.len() + 1).max().unwrap_or(1);
    let per_row = (columns / width).max(1);
    let mut text = String::from("\n");
    for row in names.chunks(per_row).take(MOST_ROWS) {
        let row = String::from_iter(row.iter().map(|name| format!("{name:width$}")));
        text += row.trim_end();
        text += "\n";
    }
    if let left_out @ 1.. = names.len().saturating_sub(per_row * MOST_ROWS) {
        text += &format!("and {left_out} more\n");
    }
    text
}
