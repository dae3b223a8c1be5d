//! Text without Unicode's tables: each character is a symbol one column wide, and only ASCII has case.

/// The first step of a cursor through `text`.
pub fn first_symbol(text: &str) -> &str {
    super::split(text, text.ceil_char_boundary(1)).0
}

/// The first step of a cursor back from the end of `text`.
pub fn last_symbol(text: &str) -> &str {
    super::split(text, text.floor_char_boundary(text.len().saturating_sub(1))).1
}

/// The columns that a terminal gives to each character of `text`.
pub fn widths(text: &str) -> impl Iterator<Item = usize> {
    text.bytes().filter(|byte| byte & 0xc0 != 0x80).map(|_| 1)
}

/// Whether `name` begins with `start`, in either case.
pub fn begins(name: &str, start: &str) -> bool {
    let beginning = name.as_bytes().get(..start.len());
    beginning.is_some_and(|beginning| beginning.eq_ignore_ascii_case(start.as_bytes()))
}
