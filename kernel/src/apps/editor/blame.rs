//! Shows a failed run in the editor.

use alloc::format;

use forth3::{Location, Report};

use super::{commands::Editor, text::Text};
use crate::task::explain;

impl Editor {
    /// Gives the reason, and goes to the fault if it is in this text, which ran as `name`.
    ///
    /// A fault inside a word is reported at the line that started the program, which is rarely
    /// the one to mend. So the innermost word that this text defines comes first.
    pub(super) fn blame(&mut self, report: &Report, name: &str) {
        let message = explain(report.code(), report.compact()).replace('\n', "; ");
        self.message = message.clone();
        let is_here = |place: &&Location| place.file.as_deref() == Some(name);
        let mut read = self.text.end();
        if let Some(Location { line, column, .. }) = report.location().filter(is_here) {
            self.go_to(*line as usize, *column as usize);
            read = self.cursor;
            let place = format!("{name}:{line}:{column}: ");
            self.message = message.trim_start_matches(&place).into();
        }
        let mut words = report.backtrace().iter();
        if let Some(at) = words.find_map(|frame| definition(&self.text, &frame.word, read)) {
            (self.cursor, self.anchor) = (at, None);
        }
    }
}

/// The place of the name in the last `: word` before `end`.
fn definition(text: &Text, word: &str, end: usize) -> Option<usize> {
    let mut at = text.start();
    let (mut found, mut after_colon) = (None, false);
    for token in text.bytes()[at..end].split(u8::is_ascii_whitespace) {
        if after_colon && token.eq_ignore_ascii_case(word.as_bytes()) {
            found = Some(at);
        }
        after_colon = token == b":" || after_colon && token.is_empty();
        at += token.len() + 1;
    }
    found
}
