//! A loop for each common built-in word, beside `gforth-fast`.

use std::{
    fs,
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    host::timed,
    own_file,
    program::read,
    table::{Row, Table},
};

/// The most that machine code may take of `gforth-fast`'s time.
const LIMIT: f64 = 1.1;
/// A loop makes enough turns for `gforth-fast` to take this many milliseconds.
const LONG_ENOUGH: f64 = 40.0;
/// Enough for a loop to become machine code.
const FEW_TURNS: u32 = 50_000;
/// The systems, as the table has them.
const SYSTEMS: [System; 3] = [System::GforthFast, System::Interpreter, System::Native];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run only the loops with one of these words in their names [default: all]
    #[arg(value_name = "WORD", allow_hyphen_values = true)]
    words: Vec<String>,
    /// Keep the best of this many runs
    #[arg(short, long, default_value = "3")]
    runs: NonZeroU32,
    /// Only check that the systems agree on each loop's result
    #[arg(long)]
    check: bool,
    /// The forth3 command [default: the release build]
    #[arg(long, value_name = "FILE")]
    forth3: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum System {
    GforthFast,
    Interpreter,
    Native,
}

impl System {
    fn name(self) -> &'static str {
        match self {
            Self::GforthFast => "gforth-fast",
            Self::Interpreter => "interpreter",
            Self::Native => "native",
        }
    }
}

struct Bench {
    forth3: PathBuf,
    script: PathBuf,
    prelude: String,
    setup: String,
    runs: NonZeroU32,
}

pub(crate) fn run(options: Options, target: &Path, scratch: &Path) -> Result<()> {
    let bench = Bench {
        forth3: options.forth3.unwrap_or(target.join("release/forth3")),
        script: scratch.join("word.fs"),
        prelude: read(&own_file("support/prelude.fs"))?,
        setup: read(&own_file("words/setup.fs"))?,
        runs: if options.check {
            NonZeroU32::MIN
        } else {
            options.runs
        },
    };
    let is_chosen = |name: &str| {
        let mut words = name.split(' ').map(|word| {
            word.strip_suffix(',')
                .filter(|rest| rest.len() > 1)
                .unwrap_or(word)
        });
        options.words.is_empty() || words.any(|word| options.words.iter().any(|it| it == word))
    };
    let mut table = Table {
        unit: "ns",
        places: 1,
        columns: SYSTEMS.map(|system| system.name().to_owned()).into(),
        rows: Vec::new(),
    };
    let text = read(&own_file("words/loops.txt"))?;
    let loops = text.lines().filter_map(|line| line.split_once(" | "));
    let loops = Vec::from_iter(loops.filter(|(name, _)| is_chosen(name)));
    ensure!(!loops.is_empty(), "no loop has such a name");
    if options.check {
        for &(name, body) in &loops {
            bench.best_times(body, FEW_TURNS).context(name.to_owned())?;
        }
        println!("All {} loops give Gforth's results.", loops.len());
        return Ok(());
    }
    let idle = bench.best_times("", 0)?;
    for (name, body) in loops {
        let figures = bench.measure(body, idle).context(name.to_owned())?;
        table.rows.push(Row {
            program: format!("`{name}`"),
            figures: figures.map(Some).into(),
        });
    }
    println!(
        "CPU time for one turn of each loop, as a ratio to gforth-fast, best of {}.",
        bench.runs
    );
    print!("\n{table}");

    let is_slow = |row: &&Row| row.ratio(SYSTEMS.len() - 1).is_some_and(|it| it > LIMIT);
    let slow = Vec::from_iter(table.rows.iter().filter(is_slow).map(|row| &*row.program));
    ensure!(
        slow.is_empty(),
        "machine code is over {LIMIT} for {}",
        slow.join(", ")
    );
    Ok(())
}

impl Bench {
    /// Nanoseconds for one turn, given the milliseconds that each system takes to do nothing.
    fn measure(&self, body: &str, idle: [f64; 3]) -> Result<[f64; 3]> {
        let mut turns = FEW_TURNS;
        loop {
            let time = self.time(System::GforthFast, body, turns)?.0 - idle[0];
            if time >= LONG_ENOUGH {
                break;
            }
            turns = (f64::from(turns) * (1.2 * LONG_ENOUGH / time.max(2.0))) as u32;
        }
        let times = self.best_times(body, turns)?;
        // A loop that takes less than the clock can show still has a logarithm.
        Ok(std::array::from_fn(|at| {
            (times[at] - idle[at]).max(0.1) * 1e6 / f64::from(turns)
        }))
    }

    /// The systems take turns, and must agree on the result.
    fn best_times(&self, body: &str, turns: u32) -> Result<[f64; 3]> {
        let (mut best, mut expected) = ([f64::INFINITY; 3], None);
        for _ in 0..self.runs.get() {
            for (system, best) in SYSTEMS.into_iter().zip(&mut best) {
                let (time, result) = self.time(system, body, turns)?;
                let expected = expected.get_or_insert_with(|| result.clone());
                ensure!(
                    result == *expected,
                    "{} gives {result}, not {expected}",
                    system.name()
                );
                *best = best.min(time);
            }
        }
        Ok(best)
    }

    /// The milliseconds that a run takes, and the low bits of the cell and the float that it leaves.
    fn time(&self, system: System, body: &str, turns: u32) -> Result<(f64, String)> {
        let (mut command, prelude) = match system {
            System::GforthFast => (Command::new(system.name()), &*self.prelude),
            System::Interpreter | System::Native => {
                let mut command = Command::new(&self.forth3);
                command.args(["--engine", system.name()]);
                (command, "")
            }
        };
        let main = format!(": main  1 2 3 4 5 0e  {turns} 0 ?do {body} loop ;");
        let report = "main cr .( result: ) $FFFF and . f>d drop $FFFF and . cr .( passed) cr bye";
        fs::write(
            &self.script,
            format!("{prelude}{}{main}\n{report}\n", self.setup),
        )?;
        command.arg(&self.script);
        let (time, printed) = timed(command).context(system.name())?;
        let (_, result) = printed
            .rsplit_once("result: ")
            .context("it printed no result")?;
        Ok((time, result.lines().next().unwrap_or_default().to_owned()))
    }
}
