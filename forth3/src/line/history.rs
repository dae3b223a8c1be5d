//! The lines entered before, and the user's place among them.

use alloc::string::String;

use super::{after_last, append, assign, split};

const MOST_LINES: usize = 200;
/// A history this short takes all its room at once. Moving at each line, it would splinter its heap.
const SHORT: usize = 4096;

pub(super) struct History {
    /// Oldest first, each with an LF after it.
    lines: String,
    count: usize,
    most_bytes: usize,
    /// Where the one on show starts.
    place: Option<usize>,
    /// What the user had typed before going back.
    draft: String,
}

impl History {
    pub(super) fn new(most_bytes: usize) -> Self {
        Self {
            lines: String::new(),
            count: 0,
            most_bytes,
            place: None,
            draft: String::new(),
        }
    }

    fn line_at(&self, start: usize) -> &str {
        let rest = split(&self.lines, start).1;
        split(rest, rest.bytes().take_while(|&byte| byte != b'\n').count()).0
    }

    /// Where the line before the one at `start` starts.
    fn before(&self, start: usize) -> Option<usize> {
        Some(after_last(
            split(&self.lines, start.checked_sub(1)?).0,
            b'\n',
        ))
    }

    pub(super) fn add(&mut self, line: &str) {
        let newest = self.before(self.lines.len());
        if line.trim_ascii().is_empty() || newest.is_some_and(|at| self.line_at(at) == line) {
            return;
        }
        let mut dropped = 0;
        while self.count == MOST_LINES
            || self.count > 0 && self.lines.len() - dropped + line.len() >= self.most_bytes
        {
            dropped += self.line_at(dropped).len() + 1;
            self.count -= 1;
        }
        self.lines.drain(..dropped);
        if self.most_bytes <= SHORT && self.count == 0 {
            self.lines.try_reserve_exact(self.most_bytes).ok();
        }
        // Doubling would take a small heap past the limit.
        if self.lines.try_reserve_exact(line.len() + 1).is_ok() {
            append(&mut self.lines, line);
            append(&mut self.lines, "\n");
            self.count += 1;
        }
    }

    pub(super) fn rewind(&mut self) {
        self.place = None;
        self.draft = String::new();
    }

    /// The next older line or, in a search, the next that contains what the user had typed.
    pub(super) fn older(&mut self, current: &str, is_search: bool) -> Option<&str> {
        if self.place.is_none() && !assign(&mut self.draft, current) {
            return None;
        }
        let wanted = if is_search {
            self.draft.as_bytes()
        } else {
            b""
        };
        let mut place = self.before(self.place.unwrap_or(self.lines.len()))?;
        while !contains(self.line_at(place).as_bytes(), wanted) {
            place = self.before(place)?;
        }
        self.place = Some(place);
        Some(self.line_at(place))
    }

    pub(super) fn newer(&mut self) -> Option<&str> {
        let next = self.place? + self.line_at(self.place?).len() + 1;
        self.place = Some(next).filter(|&next| next < self.lines.len());
        Some(self.place.map_or(&self.draft, |place| self.line_at(place)))
    }
}

#[cfg(feature = "freeze")]
impl History {
    pub(super) fn lines(&self) -> &str {
        &self.lines
    }

    pub(super) fn extend(&mut self, lines: &str) {
        let mut left = lines.len();
        for line in lines.split_terminator('\n') {
            if left <= self.most_bytes {
                self.add(line);
            }
            left = left.saturating_sub(line.len() + 1);
        }
    }
}

/// A clever search takes kilobytes of flash, and pays only where lines can be long.
fn contains(line: &[u8], wanted: &[u8]) -> bool {
    match cfg!(feature = "unicode") {
        true => memchr::memmem::find(line, wanted).is_some(),
        false => (0..=line.len()).any(|at| line[at..].starts_with(wanted)),
    }
}
