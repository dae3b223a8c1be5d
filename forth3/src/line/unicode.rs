//! Text as people see it: a letter and its accents are one symbol, and case is a detail.

use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

/// No real symbol has more bytes than this. One that has is taken in parts.
pub const LONGEST_SYMBOL: usize = 64;

/// The first step of a cursor through `text`.
pub fn first_symbol(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(LONGEST_SYMBOL)];
    start.graphemes(true).next().unwrap_or_default()
}

/// The first step of a cursor back from the end of `text`.
pub fn last_symbol(text: &str) -> &str {
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_SYMBOL))..];
    end.graphemes(true).next_back().unwrap_or_default()
}

/// The columns that a terminal gives to each character of `text`.
pub fn widths(text: &str) -> impl Iterator<Item = usize> {
    text.chars().map(|c| c.width().unwrap_or(0))
}

/// The same characters for either case, and for either way of writing an accent.
pub fn folded(text: &str) -> impl Iterator<Item = char> {
    let upper = decomposed(text).flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase)
}

/// Unicode's form D. The library's own `nfd` would bring 60 KB of tables for form KD with it.
fn decomposed(mut text: &str) -> impl Iterator<Item = char> {
    let symbols = core::iter::from_fn(move || {
        let symbol;
        (symbol, text) = text.split_at(first_symbol(text).len());
        (!symbol.is_empty()).then_some(symbol)
    });
    symbols.flat_map(|symbol| {
        // No character has twice as many parts as bytes.
        let mut parts = heapless::Vec::<char, { 2 * LONGEST_SYMBOL }>::new();
        for c in symbol.chars() {
            decompose_canonical(c, |part| {
                let class = canonical_combining_class(part);
                let goes_after =
                    |&other: &char| class == 0 || canonical_combining_class(other) <= class;
                let place = parts.iter().rposition(goes_after).map_or(0, |at| at + 1);
                parts.insert(place, part).ok();
            });
        }
        parts
    })
}

/// Whether `name` begins with `start`, in either case.
pub fn begins(name: &str, start: &str) -> bool {
    if name.is_ascii() && start.is_ascii() {
        let beginning = name.get(..start.len());
        return beginning.is_some_and(|beginning| beginning.eq_ignore_ascii_case(start));
    }
    let mut name = folded(name);
    folded(start).all(|c| name.next() == Some(c))
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use unicode_normalization::UnicodeNormalization;

    #[test]
    fn decomposing_agrees_with_the_library() {
        for c in '\0'..'\u{3400}' {
            let text = format!("{c}\u{301}\u{323}{c}é{c}한");
            assert!(super::decomposed(&text).eq(text.nfd()), "{text:?}");
        }
    }
}
