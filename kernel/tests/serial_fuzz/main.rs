//! Seeded abuse of the serial line. `just fuzz-serial` runs it for longer.

mod frames;
#[path = "../tasks/heap.rs"]
mod heap;
#[path = "../serial_host/mod.rs"]
mod serial_host;
mod transfers;

use std::{
    env,
    panic::catch_unwind,
    time::{Duration, Instant},
};

use fastrand::Rng;

/// More than every queue, shell and file of one round can hold.
const MEMORY_BOUND: usize = 4 << 20;
const LEAST_ROUNDS: u64 = 8;

#[track_caller]
fn check_memory() {
    assert!(heap::used() < MEMORY_BOUND, "{} bytes in use", heap::used());
}

fn setting(name: &str) -> u64 {
    env::var(name).map_or(0, |text| text.parse().expect("a whole number"))
}

fn fuzz(target: &str, round: fn(&mut Rng)) {
    let end = Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS"));
    let mut rounds = 0;
    while rounds < LEAST_ROUNDS || Instant::now() < end {
        let seed = setting("FUZZ_SEED") + rounds;
        let outcome = catch_unwind(|| round(&mut Rng::with_seed(seed)));
        assert!(outcome.is_ok(), "{target} failed with seed {seed}");
        rounds += 1;
    }
    println!("{target}: {rounds} rounds");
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
    fuzz("frames", frames::round);
    fuzz("transfers", transfers::round);
}
