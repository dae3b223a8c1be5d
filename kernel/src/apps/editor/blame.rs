//! Shows a failed run in the editor, and what the checker has found.

use alloc::{format, string::String};

use forth3::{Location, Report};

use super::commands::Editor;
use crate::task::explain;

impl Editor {
    /// Gives the reason, and goes to the fault, or else to the nearest call of it that is in this
    /// text, which ran as `name`.
    pub(super) fn blame(&mut self, report: &Report, name: &str) {
        let frames = report.backtrace().iter();
        let mut places = (report.culprit().into_iter())
            .chain(frames.filter_map(|frame| frame.location.as_ref()))
            .chain(report.location());
        if let Some(Location { line, column, .. }) =
            places.find(|at| at.file.as_deref() == Some(name))
        {
            self.go_to(*line as usize, (*column as usize).max(1));
        }
        let mut message = explain(report.code(), report.compact());
        if let Some(Location { line, column, .. }) = report.culprit() {
            let place = format!("{name}:{line}:{column}: ");
            message = message
                .strip_prefix(&place)
                .map_or(message.clone(), String::from);
        }
        self.message = (message.replace(&format!(" at {name}:"), ":")).replace('\n', "; ");
    }

    /// Adds the first of the checker's findings in this text to the message.
    #[cfg(feature = "optimiser")]
    pub(super) fn warn(&mut self, findings: &[forth3::Finding], name: &str) {
        let mut here = findings
            .iter()
            .filter(|it| it.file.as_deref() == Some(name));
        if let Some(first) = here.next() {
            let gap = if self.message.is_empty() { "" } else { "\n" };
            self.message += &format!("{gap}Line {}: {}", first.line, first.brief());
            if let more @ 1.. = here.count() {
                self.message += &format!(" (+{more})");
            }
        }
    }
}
