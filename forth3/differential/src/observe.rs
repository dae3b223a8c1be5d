//! Runs a program, and records all that it or its host could see.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use fastrand::Rng;
use forth3::{Config, Engine, Error, Forth, Fuel, Report, Stop, ThrowCode, WordDoc};

/// This line has the rest of the program run in a fork.
pub(crate) const FORK: &str = "\\ fork";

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

/// `slices` is the seed for the sizes of the slices of fuel, unless it all comes at once.
pub(crate) fn run(
    parent: &Forth<()>,
    lines: &[String],
    slices: Option<u64>,
    engine: Option<Engine>,
) -> Vec<Observation> {
    let mut forth = parent.fork(()).expect("a VM forks");
    forth.set_engine(engine);
    let mut slices = slices.map(Rng::with_seed);
    let observe = |line: &String| {
        if line == FORK {
            forth = forth.fork(()).expect("a VM forks");
        }
        forth.begin_line(line).expect("a line fits");
        finish_line(&mut forth, &mut slices)
    };
    lines.iter().map(observe).collect()
}

fn finish_line(forth: &mut Forth<()>, slices: &mut Option<Rng>) -> Observation {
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
            Stop::OutOfFuel | Stop::OutputFull => {}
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
