//! The events that `ekey` gives for keys that are no characters, as `k-up` and the like name them.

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

/// What has come of an xterm sequence, after its `ESC [` or `ESC O`. It fits in a cell.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct Sequence(pub(super) i32);

impl Sequence {
    /// The bits for each of its two numbers. Above those is the count of separators so far.
    const WIDTH: i32 = 10;
    const LARGEST: i32 = (1 << Self::WIDTH) - 1;

    /// A number that was left out is zero.
    pub fn numbers(self) -> [u16; 2] {
        [0, Self::WIDTH].map(|shift| (self.0 >> shift & Self::LARGEST) as u16)
    }

    /// Takes one more byte, and gives the key's event if that was the last.
    pub fn push(&mut self, byte: u8) -> Option<i32> {
        let field = self.0 >> (2 * Self::WIDTH) & 3;
        let [number, modifiers] = self.numbers().map(|n| n.min(255) as u8);
        let key = match byte {
            b' '..=b'?' if field >= 2 => return None,
            b'0'..=b'9' => {
                let old = self.0 >> (field * Self::WIDTH) & Self::LARGEST;
                let new = Self::LARGEST.min(10 * old + i32::from(byte - b'0'));
                self.0 ^= (old ^ new) << (field * Self::WIDTH);
                return None;
            }
            b' '..=b'?' => {
                self.0 += 1 << (2 * Self::WIDTH);
                return None;
            }
            b'~' if matches!(number, 1 | 7) => HOME,
            b'~' if matches!(number, 4 | 8) => END,
            b'~' => numbered(number),
            b'P'..=b'S' => numbered(byte - b'P' + 11),
            letter => lettered(letter),
        };
        Some(key + i32::from(modifiers.saturating_sub(1) & 7) * SHIFT)
    }

    /// The number and the last byte of the sequence for one of the events above.
    pub const fn spell(event: i32) -> (u8, u8) {
        match event & 256 {
            0 => (event as u8, b'~'),
            _ => (1, event as u8),
        }
    }
}
