//! The interpreter against itself, and against this computer's back end if it has one.

use std::{
    env,
    time::{Duration, Instant},
};

use forth3_differential::{Comparison, MakeEngine};

const SEEDS: u64 = 500;

fn comparison() -> Comparison {
    let native: MakeEngine =
        |patience, tally| forth3_native::tallied_engine(patience, tally).expect("an engine");
    Comparison::new(cfg!(all(target_arch = "x86_64", unix)).then_some(native))
}

fn assert_machine_code_ran(comparison: &Comparison) {
    print!("{}", comparison.check_coverage().unwrap());
}

fn setting(name: &str) -> u64 {
    env::var(name).map_or(0, |text| text.parse().expect("a number"))
}

/// `FUZZ_SECONDS` makes this go on to further seeds for so long, and `FUZZ_SEED` is the first.
#[test]
fn random_programs_do_the_same_however_they_are_run() {
    let comparison = comparison();
    let end = Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS"));
    let mut programs = 0;
    while programs < SEEDS || Instant::now() < end {
        comparison
            .check_seed(setting("FUZZ_SEED") + programs)
            .unwrap_or_else(|how| panic!("{how}"));
        programs += 1;
    }
    println!("{programs} programs");
    assert_machine_code_ran(&comparison);
}

#[test]
fn limits_and_changes_to_running_code_are_the_same_on_every_engine() {
    let comparison = comparison();
    comparison
        .check_cases()
        .unwrap_or_else(|how| panic!("{how}"));
    assert_machine_code_ran(&comparison);
}
