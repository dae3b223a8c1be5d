//! Runs a program, and records all that it or its host could see.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use fastrand::Rng;
use forth3::{Config, Engine, Error, Forth, Fuel, Report, Stop, Terminal, ThrowCode, WordDoc};

/// This line has the rest of the program run in a fork.
pub(crate) const FORK: &str = "\\ fork";

/// How often a debugger attaches in one line.
const VISITS: u32 = 6;

static ASYNC_WORDS: &[WordDoc] = &[WordDoc::new(
    "later",
    "( n -- n+1 )",
    "Add one, after a wait.",
)];

/// What one line did.
pub(crate) struct Observation {
    output: String,
    cells: Vec<i32>,
    /// Every NaN looks the same here.
    floats: String,
    error: Option<Report>,
    fuel: u64,
}

impl Observation {
    /// Such a line would agree everywhere, and test nothing.
    pub(crate) fn is_unknown_word(&self) -> bool {
        (self.error.as_ref()).is_some_and(|report| report.code() == ThrowCode::UNKNOWN_WORD)
    }
}

pub(crate) fn effects(seen: &Observation) -> String {
    let code = seen.error.as_ref().map(|report| report.error().code());
    format!(
        "{:?} {:?} {} {code:?}",
        seen.output, seen.cells, seen.floats
    )
}

pub(crate) fn with_report(seen: &Observation) -> String {
    let report = seen.error.as_ref().map(Report::to_string);
    format!("{} {report:?}", effects(seen))
}

/// Whether two reports of one fault show the same stacks, as far as both know them.
pub(crate) fn stacks_agree(a: &Observation, b: &Observation) -> bool {
    // Unoptimised, this fails inside a helper that has no name, and has pushed a cell of its own.
    let culprit = a.error.as_ref().and_then(Report::culprit);
    if culprit.is_some_and(|at| at.word() == "f>r") {
        return true;
    }
    let [a, b] = [a, b].map(|it| it.error.as_ref().map(Report::to_string).unwrap_or_default());
    let is_stack = |line: &&str| line.starts_with("  stack:") || line.starts_with("  floats:");
    let others = |text| str::lines(text).filter(|line| !is_stack(line));
    let items = |text| {
        Vec::from_iter(
            str::lines(text)
                .filter(is_stack)
                .flat_map(str::split_whitespace),
        )
    };
    let (ours, theirs) = (items(&a), items(&b));
    let agree = |(a, b): (&&str, &&str)| a == b || *a == "?" || *b == "?";
    // A built-in word that is not inlined fails in a frame of its own, part of the way through.
    !others(&a).eq(others(&b)) || ours.len() == theirs.len() && ours.iter().zip(&theirs).all(agree)
}

pub(crate) fn with_fuel(seen: &Observation) -> String {
    format!("{} for {} fuel", with_report(seen), seen.fuel)
}

fn add_one(forth: &mut Forth<()>) -> Result<(), Error> {
    let n = forth.pop()?;
    forth.push(n.wrapping_add(1))
}

pub(crate) fn start(optimise: bool) -> Forth<()> {
    let mut config = Config::default();
    (config.optimise, config.memory) = (optimise, 8 << 20);
    (config.data_stack, config.return_stack, config.float_stack) = (30_000, 30_000, 30_000);
    let with_words = |mut forth: Forth<()>| {
        forth.add_builtin("now", add_one)?;
        forth.add_async_builtins("test", ASYNC_WORDS)?;
        Ok(forth)
    };
    Forth::new((), config)
        .and_then(with_words)
        .expect("a VM starts")
}

/// How a run is broken up. Each number is a seed.
#[derive(Clone, Copy)]
pub(crate) enum Pace {
    Whole,
    Sliced(u64),
    /// Between slices a debugger may attach, and is given random keys.
    Watched(u64),
}

/// A person at the debugger, who is soon bored.
struct Fidget<'a>(&'a mut Rng);

impl Terminal for Fidget<'_> {
    async fn key(&mut self) -> Result<Option<u8>, Error> {
        Ok(self.0.choice(*b"iiiiii    ooblljkccqq"))
    }
}

pub(crate) fn run(
    parent: &Forth<()>,
    lines: &[String],
    pace: Pace,
    engine: Option<Engine>,
) -> Vec<Observation> {
    let mut forth = parent.fork(()).expect("a VM forks");
    forth.set_engine(engine);
    let mut slices = match pace {
        Pace::Whole => None,
        Pace::Sliced(seed) | Pace::Watched(seed) => Some(Rng::with_seed(seed)),
    };
    let observe = |line: &String| {
        if line == FORK {
            forth = forth.fork(()).expect("a VM forks");
        }
        forth.begin_line(line).expect("a line fits");
        finish_line(&mut forth, &mut slices, matches!(pace, Pace::Watched(_)))
    };
    lines.iter().map(observe).collect()
}

fn finish_line(forth: &mut Forth<()>, slices: &mut Option<Rng>, is_watched: bool) -> Observation {
    let mut visits_left = if is_watched { VISITS } else { 0 };
    let (mut output, mut burnt, mut fuel) = (Vec::new(), 0, Fuel(0));
    let error = loop {
        if fuel == Fuel(0) {
            fuel.0 = slices.as_mut().map_or(1 << 40, |rng| {
                let most = 1 << rng.u32(0..9);
                rng.u64(1..=most)
            });
        }
        let before = fuel.0;
        let stop = forth.run(&mut fuel);
        burnt += before - fuel.0;
        output.extend_from_slice(forth.output().as_bytes());
        forth.output().clear();
        match stop {
            Stop::OutOfFuel if visits_left > 0 && slices.as_mut().is_some_and(Rng::bool) => {
                visits_left -= 1;
                forth
                    .glimpse()
                    .and_then(|it| it.describe(50).0)
                    .expect("it can be described");
                forth.watch_remotely().expect("a watch fits");
            }
            Stop::OutOfFuel if visits_left == 0 => forth.end_watch(),
            Stop::OutOfFuel | Stop::OutputFull => {}
            Stop::Terminal(request) if let Some(rng) = slices => {
                embassy_futures::block_on(forth.serve_terminal(request, &mut Fidget(rng)));
                // That is the debugger's screen.
                forth.output().clear();
            }
            Stop::Async(_) => {
                forth.shrink();
                let result = add_one(forth);
                forth.resume(result);
            }
            Stop::Finished => break None,
            Stop::Threw(report) => break Some(report),
            other => panic!("no test program asks for {other:?}"),
        }
    };
    Observation {
        output: String::from_utf8_lossy(&output).into(),
        cells: forth.stack().into(),
        floats: format!("{:?}", forth.float_stack()),
        error,
        fuel: burnt,
    }
}
