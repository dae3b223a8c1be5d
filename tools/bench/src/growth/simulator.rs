//! Times one trial in a simulator of its own, leaving out start-up and the trial's preparation.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use super::trial::{Disk, Trial};
use crate::own_file;

/// What the Forth word `go` prints, before it waits for a key.
const MARK: u8 = 1;
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Engine {
    Interpreter,
    Native,
}

pub(super) struct Simulator {
    pub(super) command: PathBuf,
    pub(super) engine: Option<Engine>,
    /// A folder that is made for each run, and removed after it.
    pub(super) disk: PathBuf,
}

impl Simulator {
    pub(super) fn time(&self, trial: &Trial, size: u32) -> Result<Duration> {
        if self.disk.exists() {
            fs::remove_dir_all(&self.disk)?;
        }
        fs::create_dir(&self.disk)?;
        let log = self.disk.with_extension("log");
        let mut command = self.command(trial, size);
        let mut process = (command.stderr(File::create(&log)?).spawn())
            .with_context(|| format!("cannot start {}", self.command.display()))?;
        let time = time_between_marks(&mut process);
        process.kill()?;
        process.wait()?;
        fs::remove_dir_all(&self.disk)?;
        // A child's error stops nothing, but leaves its work undone.
        let errors = fs::read_to_string(log)?;
        ensure!(
            errors.is_empty(),
            "{} at {size}:\n{errors:.1000}",
            trial.name
        );
        time.with_context(|| format!("{} at {size}", trial.name))
    }

    fn command(&self, trial: &Trial, size: u32) -> Command {
        let mut command = Command::new(&self.command);
        command.args(["--headless", "--memory", "4G"]);
        command.args(self.engine.map(|engine| match engine {
            Engine::Interpreter => "--engine=interpreter",
            Engine::Native => "--engine=native",
        }));
        match trial.disk {
            Disk::Fat => command.arg("--disk").arg(self.disk.join("card.img")),
            Disk::Folder => command.arg("--dir").arg(&self.disk),
        };
        command.args([&own_file("support/growth.fs"), &trial.file]);
        command.args(["-e", &format!("{size} {} go", trial.word)]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command
    }
}

fn time_between_marks(process: &mut Child) -> Result<Duration> {
    let mut output = BufReader::new(process.stdout.take().context("no output")?);
    let (sender, marks) = mpsc::channel();
    thread::spawn(move || {
        while let Ok(bytes @ [_, ..]) = output.fill_buf() {
            let (length, is_marked) = (bytes.len(), bytes.contains(&MARK));
            output.consume(length);
            if is_marked && sender.send(()).is_err() {
                return;
            }
        }
    });
    let process = &*process;
    let time_at_mark = || match marks.recv_timeout(PATIENCE) {
        Ok(()) => cpu_time(process),
        Err(mpsc::RecvTimeoutError::Timeout) => bail!("it was still going after {PATIENCE:?}"),
        Err(mpsc::RecvTimeoutError::Disconnected) => bail!("the simulator ended early"),
    };
    let start = time_at_mark()?;
    process
        .stdin
        .as_ref()
        .context("no input")?
        .write_all(b" ")?;
    Ok(time_at_mark()? - start)
}

#[cfg(target_os = "linux")]
fn cpu_time(process: &Child) -> Result<Duration> {
    use nix::sys::{
        signal::{Signal, kill},
        wait::{WaitPidFlag, waitpid},
    };

    // A running thread's time is added up only at the kernel's ticks, which are milliseconds apart.
    let id = nix::unistd::Pid::from_raw(process.id().try_into()?);
    kill(id, Signal::SIGSTOP)?;
    waitpid(id, Some(WaitPidFlag::WUNTRACED))?;
    thread::sleep(Duration::from_millis(1));
    let time = nix::time::clock_getcpuclockid(id)?.now()?;
    kill(id, Signal::SIGCONT)?;
    Ok(time.into())
}

#[cfg(not(target_os = "linux"))]
fn cpu_time(_: &Child) -> Result<Duration> {
    bail!("reading another process's CPU clock needs Linux")
}
