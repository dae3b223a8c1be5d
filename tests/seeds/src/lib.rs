//! The loop of every seeded test.

use std::{
    env,
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

/// Runs `trial` on a `few` seeds from `FUZZ_SEED` or zero, and then on more for as long as
/// `FUZZ_SECONDS` says. Gives the number that it ran.
pub fn each_seed(few: u64, mut trial: impl FnMut(u64)) -> u64 {
    let setting = |name| env::var(name).map_or(0, |text| text.parse().expect("a whole number"));
    let end = Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS"));
    let (first, mut count) = (setting("FUZZ_SEED"), 0);
    while count < few || Instant::now() < end {
        let outcome = catch_unwind(AssertUnwindSafe(|| trial(first + count)));
        assert!(outcome.is_ok(), "FUZZ_SEED={} fails", first + count);
        count += 1;
    }
    println!("{count} seeds passed");
    count
}
