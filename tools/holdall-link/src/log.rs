//! Lines for the user, on standard error.

use std::{
    fmt::{self, Display, Write as _},
    io::Write,
};

/// Text from elsewhere, shown so that it cannot drive the terminal or forge a line.
pub(crate) struct Escaped<T>(pub(crate) T);

impl<T: Display> Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|it| match it {
            '"' | '\'' | '\\' => f.write_char(it),
            _ => it.escape_debug().fmt(f),
        })
    }
}

/// Says something in our own name.
pub(crate) fn notice(text: impl Display) {
    line(format_args!("holdall-link: {}", Escaped(text)));
}

/// Writes a line whose foreign parts are already escaped.
pub(crate) fn line(text: impl Display) {
    let raw = holdall_terminal::mode() == holdall_terminal::Mode::Raw;
    let line = format!("{text}{}", if raw { "\r\n" } else { "\n" });
    // If standard error is gone, there is nowhere left to complain.
    let _ = anstream::stderr().write_all(line.as_bytes());
}
