//! Text as people see it: a letter and its accents are one symbol, and case is a detail.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

/// No real symbol has more bytes than this. One that has is taken in parts.
pub(crate) const LONGEST_SYMBOL: usize = 64;

/// The first step of a cursor through `text`.
pub(crate) fn first_symbol(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(LONGEST_SYMBOL)];
    start.graphemes(true).next().unwrap_or_default()
}

/// The first step of a cursor back from the end of `text`.
pub(crate) fn last_symbol(text: &str) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_SYMBOL))..];
    end.graphemes(true).next_back().unwrap_or_default()
}

/// The columns that a terminal gives to `text`.
pub(crate) fn width(text: &str) -> usize {
    text.chars().filter_map(char::width).sum()
}

/// The same characters for either case, and for either way of writing an accent.
pub(crate) fn folded(text: &str) -> impl Iterator<Item = char> {
    let upper = text.nfd().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase)
}

/// Whether `name` begins with `start`, in either case.
pub(crate) fn begins(name: &str, start: &str) -> bool {
    if name.is_ascii() && start.is_ascii() {
        let beginning = name.get(..start.len());
        return beginning.is_some_and(|beginning| beginning.eq_ignore_ascii_case(start));
    }
    let mut name = folded(name);
    folded(start).all(|c| name.next() == Some(c))
}
