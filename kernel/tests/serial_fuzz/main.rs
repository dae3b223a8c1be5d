//! Seeded abuse of the serial line. `just fuzz-serial` runs it for longer.

mod frames;
#[path = "../tasks/heap.rs"]
mod heap;
#[path = "../serial_host/mod.rs"]
mod serial_host;
mod transfers;

use fastrand::Rng;
use holdall_seeds::each_seed;

/// More than every queue, shell and file of one round can hold.
const MEMORY_BOUND: usize = 4 << 20;
const LEAST_ROUNDS: u64 = 8;

#[track_caller]
fn check_memory() {
    assert!(heap::used() < MEMORY_BOUND, "{} bytes in use", heap::used());
}

/// Random bytes, often from a small alphabet, so that some of them decode.
fn noise(random: &mut Rng, longest: usize) -> Vec<u8> {
    let top = random.choice([3, 14, 255]).unwrap();
    let length = random.usize(..=longest) >> random.u32(..8);
    (0..length).map(|_| random.u8(..=top)).collect()
}

/// Flips a bit, loses a byte or adds one.
fn damage(random: &mut Rng, bytes: &mut Vec<u8>) {
    let Some(place) = random.choice(0..bytes.len()) else {
        return;
    };
    match random.u8(..3) {
        0 => bytes[place] ^= 1 << random.u8(..8),
        1 => drop(bytes.remove(place)),
        _ => bytes.insert(place, random.u8(..)),
    }
}

#[test]
fn no_input_harms_the_line_or_the_disk() {
    for round in [frames::round, transfers::round] {
        each_seed(LEAST_ROUNDS, |seed| round(&mut Rng::with_seed(seed)));
    }
}
