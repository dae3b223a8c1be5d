//! The two sets of commands, and ways to run them.

use std::{
    env,
    io::{Seek, Write},
    path::PathBuf,
    process::{Child, Command},
};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Build {
    Release,
    Today,
}

pub(crate) fn setting(name: &str) -> PathBuf {
    let value = env::var_os(name);
    value.expect("`just test-promise` runs this").into()
}

impl Build {
    pub(crate) fn source(self) -> PathBuf {
        match self {
            Self::Release => setting("RELEASE"),
            Self::Today => concat!(env!("CARGO_MANIFEST_DIR"), "/../..").into(),
        }
    }

    pub(crate) fn command(self, name: &str) -> Command {
        Command::new(match self {
            Self::Release => self.source().join("target/debug").join(name),
            Self::Today => setting("TODAY").join(name),
        })
    }

    pub(crate) fn simulator(self) -> Command {
        let mut command = self.command("holdall");
        command.arg("--headless");
        command
    }
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub(crate) fn output_of(command: &mut Command, input: &str) -> String {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let run = command.stdin(file).output().unwrap();
    let [output, errors] = [&run.stdout, &run.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(run.status.success(), "{command:?}: {output}{errors}");
    output.into_owned()
}

/// Killed when dropped, with no chance to tidy up.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}
