//! Damaged copies of a record.

use alloc::vec::Vec;

/// Each has a few bytes changed, mostly to what could pass for a count or a flag.
pub(crate) fn mutants(record: &[u8], count: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(|seed| {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), record.to_vec());
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..10) {
                0 => _ = bytes.splice(at..=at, [0xff, 0xff, 0xff, 0xff, 0x0f]),
                1 => bytes[at] = random.u8(..),
                2..5 => bytes[at] = bytes[at].wrapping_add_signed(random.i8(-2..3)),
                5..8 => bytes[at] = random.u8(..2),
                _ => bytes[at] = random.u8(..90),
            }
        }
        bytes
    })
}
