//! Lays a definition's text out in rows, with its line numbers and marks.

use alloc::vec::Vec;
use core::{fmt, ops::Range};

use crate::{
    error::{OutOfMemory, Printable},
    quota::Quota,
};

/// The columns before the text: a line's number, and a blank.
pub(super) const GUTTER: usize = 4;

pub(super) struct Row {
    pub(super) bytes: Range<usize>,
    /// Absent if it goes on with the line of the row before.
    number: Option<u32>,
}

fn characters(text: &[u8]) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(|&at| text[at] & 0xc0 != 0x80)
}

pub(super) fn width_of(text: &[u8]) -> usize {
    characters(text).count()
}

/// Wraps at blanks where it can.
pub(super) fn rows(text: &[u8], first_line: u32, width: usize) -> Result<Vec<Row>, OutOfMemory> {
    let (mut rows, mut start) = (Vec::new(), 0);
    for (line, number) in text
        .split_inclusive(|&byte| byte == b'\n')
        .zip(first_line..=u32::MAX)
    {
        let (end, mut number) = (start + line.len() - 1, Some(number));
        while start < end || number.is_some() {
            let rest = &text[start..end];
            let len = characters(rest)
                .nth(width.max(1))
                .map_or(rest.len(), |most| {
                    let blank = rest[..=most].iter().rposition(|&byte| byte <= b' ');
                    blank.map_or(most, |blank| blank + 1)
                });
            let (bytes, number) = (start..start + len, number.take());
            Quota::unlimited().push(&mut rows, Row { bytes, number })?;
            start += len;
        }
        start = end + 1;
    }
    Ok(rows)
}

impl Row {
    /// With the word at `next` in inverse, and a mark before each of the `breakpoints`.
    pub(super) fn shown(
        &self,
        text: &[u8],
        next: &Range<usize>,
        breakpoints: &[usize],
    ) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            match self.number {
                Some(number) => write!(f, "{:3}", number % 1000)?,
                None => f.write_str("   ")?,
            }
            let gap = |at: usize| if breakpoints.contains(&at) { "»" } else { " " };
            let mut at = self.bytes.start;
            for word in text[self.bytes.clone()].split(|&byte| byte <= b' ') {
                let (gap, shown) = (gap(at), Printable(word));
                match next.contains(&at) && !word.is_empty() {
                    _ if at == self.bytes.end => {}
                    true => write!(f, "{gap}\x1b[7m{shown}\x1b[m")?,
                    false => write!(f, "{gap}{shown}")?,
                }
                at += word.len() + 1;
            }
            Ok(())
        })
    }
}
