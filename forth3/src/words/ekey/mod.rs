//! The events that `ekey` gives for keys that are no characters, as `k-up` and the like name them.

mod sequence;

#[doc(hidden)]
pub use sequence::Sequence;

/// Every such event is this plus the key's part of an xterm sequence.
const SPECIAL: i32 = 1 << 24;

/// The key whose sequence ends in this letter.
const fn lettered(letter: u8) -> i32 {
    SPECIAL + 256 + letter as i32
}

/// The key whose sequence has this number and ends in `~`.
const fn numbered(number: u8) -> i32 {
    SPECIAL + number as i32
}

/// F1 to F12.
pub const FUNCTION: [i32; 12] = {
    let (numbers, mut events, mut at) =
        ([11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24], [0; 12], 0);
    while at < events.len() {
        events[at] = numbered(numbers[at]);
        at += 1;
    }
    events
};
/// The up arrow.
pub const UP: i32 = lettered(b'A');
/// The down arrow.
pub const DOWN: i32 = lettered(b'B');
/// The right arrow.
pub const RIGHT: i32 = lettered(b'C');
/// The left arrow.
pub const LEFT: i32 = lettered(b'D');
/// Home.
pub const HOME: i32 = lettered(b'H');
/// End.
pub const END: i32 = lettered(b'F');
/// Insert.
pub const INSERT: i32 = numbered(2);
/// Delete.
pub const DELETE: i32 = numbered(3);
/// Page Up.
pub const PAGE_UP: i32 = numbered(5);
/// Page Down.
pub const PAGE_DOWN: i32 = numbered(6);
/// The bit for Shift.
pub const SHIFT: i32 = 1 << 25;
/// The bit for Alt.
pub const ALT: i32 = 1 << 26;
/// The bit for Ctrl.
pub const CTRL: i32 = 1 << 27;
