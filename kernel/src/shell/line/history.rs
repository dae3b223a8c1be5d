//! The lines entered before, and the user's place among them.

use alloc::{collections::VecDeque, string::String};

const MOST_LINES: usize = 200;
const MOST_BYTES: usize = 128 * 1024;

#[derive(Default)]
pub(super) struct History {
    /// Newest first.
    lines: VecDeque<String>,
    /// Which of them is on show.
    place: Option<usize>,
    /// What the user had typed before going back.
    draft: String,
}

impl History {
    pub(super) fn add(&mut self, line: &str) {
        if line.trim().is_empty() || self.lines.front().is_some_and(|last| last == line) {
            return;
        }
        self.lines.push_front(line.into());
        let mut bytes = 0;
        let fitting = self.lines.iter().take(MOST_LINES).take_while(|line| {
            bytes += line.len();
            bytes <= MOST_BYTES
        });
        self.lines.truncate(fitting.count().max(1));
    }

    pub(super) fn rewind(&mut self) {
        self.place = None;
        self.draft = String::new();
    }

    pub(super) fn older(&mut self, current: &str) -> Option<&str> {
        self.go_back(current, |_, _| true)
    }

    /// The next older line that contains what the user had typed.
    pub(super) fn search(&mut self, current: &str) -> Option<&str> {
        self.go_back(current, |line, draft| line.contains(draft))
    }

    pub(super) fn newer(&mut self, _current: &str) -> Option<&str> {
        self.place = self.place?.checked_sub(1);
        Some(self.place.map_or(&self.draft, |place| &self.lines[place]))
    }

    fn go_back(&mut self, current: &str, wanted: fn(&str, &str) -> bool) -> Option<&str> {
        if self.place.is_none() {
            self.draft = current.into();
        }
        let mut older = self.place.map_or(0, |place| place + 1)..self.lines.len();
        let found = older.find(|&place| wanted(&self.lines[place], &self.draft))?;
        self.place = Some(found);
        Some(&self.lines[found])
    }
}
