//! CPU time on this computer, of forth3 and its peers.

use std::{
    fmt, fs,
    io::ErrorKind,
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};

use crate::{
    own_file, passed,
    program::{Group, Program, Selection, read},
    table::{Row, Table},
};

#[derive(clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Run only these beside gforth-fast, which every ratio is taken to
    #[arg(short, long, value_name = "PEER", value_delimiter = ',')]
    peers: Vec<Peer>,
    /// Keep the best of this many runs
    #[arg(short, long, default_value = "5")]
    runs: NonZeroU32,
    /// The forth3 command [default: the release build]
    #[arg(long, value_name = "FILE")]
    forth3: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Peer {
    GforthFast,
    Interpreter,
    Native,
    Gforth,
    Pforth,
    Lua,
    C,
}

impl Peer {
    /// Whether a failure makes the whole run fail, rather than leave a gap in the table.
    fn must_pass(self) -> bool {
        matches!(self, Self::GforthFast | Self::Interpreter | Self::Native)
    }

    fn runs(self, group: Group) -> bool {
        group == Group::Classics || !matches!(self, Self::Lua | Self::C)
    }

    /// The outside program that it needs.
    fn tool(self) -> Option<&'static str> {
        match self {
            Self::Interpreter | Self::Native => None,
            Self::GforthFast => Some("gforth-fast"),
            Self::Gforth => Some("gforth"),
            Self::Pforth => Some("pforth"),
            Self::Lua => Some("lua5.4"),
            Self::C => Some("cc"),
        }
    }

    fn is_installed(self) -> bool {
        // Given a file that is not there, each of them stops at once.
        let probe = |tool| Command::new(tool).arg("no-such-file").output();
        !self
            .tool()
            .is_some_and(|tool| probe(tool).is_err_and(|error| error.kind() == ErrorKind::NotFound))
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::GforthFast => "gforth-fast",
            Self::Interpreter => "interpreter",
            Self::Native => "native",
            Self::Gforth => "gforth",
            Self::Pforth => "pForth",
            Self::Lua => "Lua",
            Self::C => "C",
        })
    }
}

pub(crate) fn run(options: Options, target: &Path, scratch: &Path) -> Result<()> {
    let programs = options.selection.programs()?;
    let peers = installed(&options.peers)?;
    let bench = Bench {
        forth3: options.forth3.unwrap_or(target.join("release/forth3")),
        scratch,
        runs: options.runs,
    };
    if peers.contains(&Peer::C) {
        bench.compile_c()?;
    }
    if peers.contains(&Peer::Pforth) {
        bench.enlarge_pforth()?;
    }

    println!(
        "CPU time of the whole process as a ratio to gforth-fast, best of {}.",
        bench.runs
    );
    let mut all_passed = true;
    for group in programs.chunk_by(|a, b| a.group == b.group) {
        let mut peers = peers.clone();
        peers.retain(|peer| peer.runs(group[0].group));
        let mut table = Table {
            unit: "ms",
            places: 0,
            columns: peers.iter().map(Peer::to_string).collect(),
            rows: Vec::new(),
        };
        for program in group {
            let row = bench.measure(program, &peers)?;
            let mut results = peers.iter().zip(&row.figures);
            all_passed &= results.all(|(peer, time)| time.is_some() || !peer.must_pass());
            table.rows.push(row);
        }
        print!("\n{table}");
    }
    ensure!(all_passed, "a benchmark failed");
    Ok(())
}

fn installed(chosen: &[Peer]) -> Result<Vec<Peer>> {
    let mut peers = Vec::new();
    for &peer in Peer::value_variants() {
        let needed = peer == Peer::GforthFast || chosen.contains(&peer);
        if !needed && !chosen.is_empty() {
            continue;
        }
        if peer.is_installed() {
            peers.push(peer);
        } else {
            ensure!(!needed, "{peer} is not installed");
            eprintln!("Leaving out {peer}, which is not installed");
        }
    }
    Ok(peers)
}

struct Bench<'a> {
    forth3: PathBuf,
    scratch: &'a Path,
    runs: NonZeroU32,
}

impl Bench<'_> {
    /// The peers take turns, so that a change in the machine's load falls on them all.
    fn measure(&self, program: &Program, peers: &[Peer]) -> Result<Row> {
        let mut best = vec![Some(f64::INFINITY); peers.len()];
        for _ in 0..self.runs.get() {
            for (&peer, best) in peers.iter().zip(&mut best) {
                let Some(so_far) = *best else { continue };
                *best = match timed(self.command(peer, program)?) {
                    Ok((time, _)) => Some(time.min(so_far)),
                    Err(error) if peer.must_pass() => {
                        eprintln!("{} fails on {peer}: {error}", program.name);
                        None
                    }
                    Err(_) => {
                        eprintln!("{peer} cannot run {}", program.name);
                        None
                    }
                };
            }
        }
        Ok(Row {
            program: program.name.clone(),
            figures: best,
        })
    }

    fn command(&self, peer: Peer, program: &Program) -> Result<Command> {
        let mut command = Command::new(match peer.tool() {
            None => self.forth3.clone(),
            Some(_) if peer == Peer::C => self.compiled_c(),
            Some(tool) => tool.into(),
        });
        let for_peer = || self.script(program, "peer.fs", &read(&own_file("support/prelude.fs"))?);
        match peer {
            Peer::Interpreter | Peer::Native => command
                .args(["--engine", &peer.to_string()])
                .arg(self.script(program, "fs", "")?),
            Peer::GforthFast | Peer::Gforth => command
                .args(["--dictionary-size", "16M"])
                .arg(for_peer()?)
                .args(["-e", "bye"]),
            Peer::Pforth => command
                .current_dir(self.scratch)
                .args(["-q", "-droomy.dic"])
                .arg(for_peer()?),
            Peer::Lua => command
                .arg(own_file("peers/classics.lua"))
                .arg(&program.name),
            Peer::C => command.arg(&program.name),
        };
        Ok(command)
    }

    /// Writes a file that loads the program and runs it.
    fn script(&self, program: &Program, extension: &str, prelude: &str) -> Result<PathBuf> {
        let path = self.scratch.join(&program.name).with_extension(extension);
        let source = program.source()?;
        fs::write(&path, format!("{prelude}{source}main cr .( passed) cr\n"))?;
        Ok(path)
    }

    fn enlarge_pforth(&self) -> Result<()> {
        let output = Command::new("pforth")
            .current_dir(self.scratch)
            .arg("-q")
            .arg(own_file("support/pforth.fs"))
            .output()?;
        passed(&output).context("pForth could not save a dictionary")?;
        Ok(())
    }

    fn compiled_c(&self) -> PathBuf {
        self.scratch.join("classics")
    }

    /// Without vector instructions, which none of the others use.
    fn compile_c(&self) -> Result<()> {
        let status = Command::new("cc")
            .args([
                "-O2",
                "-fno-tree-vectorize",
                "-fno-tree-slp-vectorize",
                "-o",
            ])
            .args([self.compiled_c(), own_file("peers/classics.c")])
            .status()?;
        ensure!(status.success(), "cc could not compile classics.c");
        Ok(())
    }
}

/// The CPU milliseconds of a run that passes, and what it printed.
pub(crate) fn timed(mut command: Command) -> Result<(f64, String)> {
    let used_by_children = || {
        getrusage(UsageWho::RUSAGE_CHILDREN).map(|usage| usage.user_time() + usage.system_time())
    };
    let before = used_by_children()?;
    let output = command.stdin(Stdio::null()).output();
    let used = used_by_children()? - before;
    let printed =
        passed(&output.with_context(|| format!("cannot start {:?}", command.get_program()))?)?;
    Ok((used.num_microseconds() as f64 / 1000.0, printed))
}
