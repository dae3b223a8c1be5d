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

/// How often the VM is frozen in one line.
const FREEZES: u32 = 4;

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
    start_with(optimise, &[])
}

/// `others` are more words of the host's, which move every later word.
fn start_with(optimise: bool, others: &[&str]) -> Forth<()> {
    let mut config = Config::default();
    (config.optimise, config.memory) = (optimise, 8 << 20);
    (config.data_stack, config.return_stack, config.float_stack) = (30_000, 30_000, 30_000);
    let with_words = |mut forth: Forth<()>| {
        others
            .iter()
            .try_for_each(|name| forth.add_builtin(name, add_one))?;
        forth.add_builtin("now", add_one)?;
        forth.add_async_builtins("test", ASYNC_WORDS)?;
        Ok(forth)
    };
    Forth::new((), config)
        .and_then(with_words)
        .expect("a VM starts")
}

fn thawed(forth: &mut Forth<()>, has_more_words: bool, engine: Option<Engine>) -> Forth<()> {
    let image = forth.freeze().expect("a VM freezes");
    // It must have any that an earlier one brought.
    let has_more_words = has_more_words || forth.find("(other)").is_some();
    let mut thawed = start_with(true, &["(other)"][..has_more_words.into()]);
    thawed.set_engine(engine);
    thawed.thaw(&image).expect("its image thaws");
    thawed
}

/// How a run is broken up. Each number is a seed.
#[derive(Clone, Copy)]
pub(crate) enum Pace<'a> {
    Whole,
    Sliced(u64),
    /// Between slices a debugger may attach, and is given random keys.
    Watched(u64),
    /// At any stop the VM may be frozen, and thawed as a new one, with or without an engine.
    Frozen(u64, &'a dyn Fn() -> Option<Engine>),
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
        Pace::Sliced(seed) | Pace::Watched(seed) | Pace::Frozen(seed, _) => {
            Some(Rng::with_seed(seed))
        }
    };
    let observe = |line: &String| {
        if line == FORK {
            forth = forth.fork(()).expect("a VM forks");
        }
        forth.begin_line(line).expect("a line fits");
        finish_line(&mut forth, &mut slices, pace)
    };
    lines.iter().map(observe).collect()
}

fn finish_line(forth: &mut Forth<()>, slices: &mut Option<Rng>, pace: Pace) -> Observation {
    let mut visits_left = if let Pace::Watched(_) = pace {
        VISITS
    } else {
        0
    };
    let mut freezes_left = FREEZES;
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
        if let (Pace::Frozen(_, engine), Some(rng)) = (pace, &mut *slices)
            && freezes_left > 0
            && rng.u8(..3) == 0
        {
            freezes_left -= 1;
            *forth = thawed(forth, rng.bool(), engine().filter(|_| rng.bool()));
            if !matches!(stop, Stop::Finished | Stop::Threw(_)) {
                continue;
            }
        }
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
