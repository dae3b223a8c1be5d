//! How CPU time grows with each count that a program controls.

mod simulator;
mod trial;

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};

use simulator::{Engine, Simulator};
use trial::Trial;

/// The most that ten times the work may cost.
const LIMIT: f64 = 15.0;
/// A run that takes this long is not repeated, as noise is then a small part of it.
const LONG: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run only the trials with one of these in their names [default: all]
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// How to run code [default: native, where this computer has it]
    #[arg(long)]
    engine: Option<Engine>,
    /// Keep the best of this many runs at each size
    #[arg(short, long, default_value = "3")]
    runs: NonZeroU32,
    /// Only check that each trial works, at a tiny size
    #[arg(long)]
    check: bool,
    /// The simulator [default: the release build]
    #[arg(long, value_name = "FILE")]
    holdall: Option<PathBuf>,
}

pub(crate) fn run(options: Options, target: &Path, scratch: &Path) -> Result<()> {
    let trials = trial::select(&options.filters)?;
    let simulator = Simulator {
        command: options.holdall.unwrap_or(target.join("release/holdall")),
        engine: options.engine,
        disk: scratch.join("disk"),
    };
    if options.check {
        let errors = trials.iter().filter_map(|it| simulator.time(it, 12).err());
        let failures = errors.inspect(|error| eprintln!("{error:#}")).count();
        ensure!(failures == 0, "{failures} trials failed");
        println!("All {} trials work.", trials.len());
        return Ok(());
    }

    let width = trials.iter().map(|it| it.name.len()).max().unwrap_or(0);
    let row = |name: &str, [n, small, large, ratio]: [&str; 4]| {
        println!("| {name:width$} | {n:>7} | {small:>9} | {large:>9} | {ratio:>9} |");
    };
    row("Trial", ["n", "n (ms)", "10n (ms)", "Ratio"]);
    row(&"-".repeat(width), ["--:"; 4]);
    let mut missed = Vec::new();
    for trial in &trials {
        let size = trial.size.to_string();
        match best_times(&simulator, trial, options.runs) {
            Ok(times) => {
                let ratio = times[1].div_duration_f64(times[0]);
                let [small, large] = times.map(|it| format!("{:.1}", it.as_secs_f64() * 1e3));
                let bold = if ratio <= LIMIT { "" } else { "**" };
                let shown = format!("{bold}{ratio:.1}{bold}");
                row(&trial.name, [&size, &small, &large, &shown]);
                if ratio <= LIMIT {
                    continue;
                }
            }
            Err(error) => {
                row(&trial.name, [&size, "–", "–", "**fails**"]);
                eprintln!("{error:#}");
            }
        }
        missed.push(&*trial.name);
    }
    ensure!(
        missed.is_empty(),
        "these failed, or grew more than {LIMIT} times: {}",
        missed.join(", ")
    );
    Ok(())
}

/// The sizes take turns, so that a change in the machine's load falls on both.
fn best_times(simulator: &Simulator, trial: &Trial, runs: NonZeroU32) -> Result<[Duration; 2]> {
    let mut best = [None::<Duration>; 2];
    for _ in 0..runs.get() {
        for (best, size) in best.iter_mut().zip([trial.size, 10 * trial.size]) {
            if best.is_none_or(|time| time < LONG) {
                let time = simulator.time(trial, size)?;
                *best = Some(best.map_or(time, |best| best.min(time)));
            }
        }
    }
    Ok(best.map(Option::unwrap_or_default))
}
