//! Finding text in either case, however its accents are written.

use alloc::vec::Vec;
use core::ops::Range;

use super::text::Text;
use forth3::line::text::folded;

impl Text {
    /// The first match at or after `from`, going round the end.
    pub(super) fn find(&self, wanted: &str, from: usize) -> Option<Range<usize>> {
        let places = (from..self.end()).chain(self.start()..from);
        self.first_match(wanted, places)
    }

    /// The last match before `from`, going round the start.
    pub(super) fn find_back(&self, wanted: &str, from: usize) -> Option<Range<usize>> {
        let places = (from..self.end()).chain(self.start()..from);
        self.first_match(wanted, places.rev())
    }

    fn first_match(
        &self,
        wanted: &str,
        places: impl Iterator<Item = usize>,
    ) -> Option<Range<usize>> {
        let wanted = Vec::from_iter(folded(wanted));
        let first = *wanted.first()?;
        let may_begin = |&at: &usize| match self.bytes()[at] {
            byte @ ..0x80 => char::from(byte.to_ascii_lowercase()) == first,
            byte => byte >= 0xc0,
        };
        let mut matches =
            (places.filter(may_begin)).filter_map(|at| Some(at..self.end_of_match(&wanted, at)?));
        matches.find(|found| self.previous(self.next(found.start)) == found.start)
    }

    /// A match is whole symbols, so `e` does not find `é`.
    fn end_of_match(&self, mut wanted: &[char], mut at: usize) -> Option<usize> {
        while !wanted.is_empty() {
            let symbol = self.symbol_at(at);
            wanted = match symbol.as_bytes() {
                [] => None,
                [ascii] => wanted.strip_prefix(&[char::from(ascii.to_ascii_lowercase())]),
                _ => folded(symbol).try_fold(wanted, |rest, c| rest.strip_prefix(&[c])),
            }?;
            at += symbol.len();
        }
        Some(at)
    }
}
