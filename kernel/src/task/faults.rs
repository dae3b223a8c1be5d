//! The reports of the last few children that have failed.

use alloc::{string::String, vec::Vec};

/// Ends each report. No report has a control character other than a line feed.
const END: u8 = 0;

/// It has its memory from the start, so that a machine which has run out can still tell why.
pub(super) struct Faults(Vec<u8>);

impl Faults {
    pub(super) fn new(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes))
    }

    /// Drops the oldest to make room. A report of over a third of the whole keeps its start.
    pub(super) fn keep(&mut self, report: &str) {
        let report = &report[..report.floor_char_boundary(self.0.capacity() / 3)];
        while self.0.len() + report.len() >= self.0.capacity() {
            let oldest = self.0.iter().position(|&byte| byte == END);
            self.0.drain(..oldest.map_or(self.0.len(), |end| end + 1));
        }
        self.0.extend(report.bytes().filter(|&byte| byte != END));
        self.0.push(END);
    }

    /// Oldest first.
    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).replace(char::from(END), "\n")
    }
}
