//! How the bytes of a line are laid out in columns.

use core::ops::Range;

use super::text::Text;
use forth3::line::text::widths;

const TAB_STOP: usize = 4;

/// One step of the cursor.
pub(super) struct Symbol<'a> {
    pub(super) at: usize,
    pub(super) columns: Range<usize>,
    /// `None` for bytes that a terminal must not be sent.
    pub(super) shown_as: Option<&'a str>,
}

/// The symbols of the line that begins at `start`, and a blank for its end.
pub(super) fn symbols(text: &Text, start: usize) -> impl Iterator<Item = Symbol<'_>> {
    let end = text.line_end(start);
    let places = core::iter::successors(Some(start), move |&at| (at < end).then(|| text.next(at)));
    places.scan(0, move |column: &mut usize, at| {
        let (shown_as, width) = match text.symbol_at(at) {
            _ if at >= end => (Some(" "), 1),
            "\t" => (Some(" "), TAB_STOP - *column % TAB_STOP),
            symbol => match widths(symbol).sum() {
                width @ 1.. => (Some(symbol), width),
                0 => (None, 1),
            },
        };
        let columns = *column..*column + width;
        *column = columns.end;
        Some(Symbol {
            at,
            columns,
            shown_as,
        })
    })
}

pub(super) fn column_of(text: &Text, at: usize) -> usize {
    let mut symbols = symbols(text, text.line_start(at));
    let symbol = symbols.find(|symbol| symbol.at >= at);
    symbol.map_or(0, |symbol| symbol.columns.start)
}

/// The place nearest to `column` in the line that begins at `start`.
pub(super) fn place_at(text: &Text, start: usize, column: usize) -> usize {
    let reached = symbols(text, start).take_while(|symbol| symbol.columns.start <= column);
    reached.last().map_or(start, |symbol| symbol.at)
}
