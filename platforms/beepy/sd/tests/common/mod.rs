//! A folder in which to run the tool, and loaders to give it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub(crate) const IMAGE: &[u8] = b"not a whole number of sectors";

pub(crate) fn word(bytes: &[u8], offset: usize) -> usize {
    u32::from_le_bytes(bytes[offset..][..4].try_into().unwrap()) as usize
}

pub(crate) fn checksum(bytes: &[u8], field: usize) -> u32 {
    let words = (0..bytes.len() - 3).step_by(4);
    words
        .map(|at| {
            if at == field {
                0x5f0a_6c39
            } else {
                word(bytes, at)
            }
        })
        .sum::<usize>() as u32
}

/// A loader of `length` bytes with a good header, once `change` has been made.
pub(crate) fn loader_with(length: usize, change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut loader = vec![0x13; length];
    loader[4..12].copy_from_slice(b"eGON.BT0");
    loader[16..20].copy_from_slice(&(length as u32).to_le_bytes());
    change(&mut loader);
    let sum = checksum(&loader, 12);
    loader[12..16].copy_from_slice(&sum.to_le_bytes());
    loader
}

pub(crate) fn spl(length: usize) -> Vec<u8> {
    loader_with(length, |spl| spl[20..24].copy_from_slice(b"SPL\x02"))
}

/// Holds the files `loader` and `image`, and the output, `card`.
pub(crate) struct Folder(pub(crate) TempDir);

impl Folder {
    pub(crate) fn new(loader: &[u8]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("loader", loader);
        folder.write("image", IMAGE);
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Runs the tool with `flags`, and the usual ones that are not among them.
    fn run(&self, flags: &str) -> Output {
        let mut tool = Command::new(env!("CARGO_BIN_EXE_beepy-sd"));
        for (flag, value) in [
            ("--loader", "loader"),
            ("--image", "image"),
            ("--output", "card"),
            ("--size", "16"),
        ] {
            if !flags.contains(flag) {
                tool.args([flag, value]);
            }
        }
        let tool = tool.args(flags.split_whitespace()).current_dir(&self.0);
        tool.output().unwrap()
    }

    #[track_caller]
    pub(crate) fn succeeds(&self, flags: &str, report: &str) {
        self.ends(flags, 0, report);
    }

    #[track_caller]
    pub(crate) fn fails(&self, flags: &str, cause: &str) {
        self.ends(flags, 1, cause);
    }

    /// Also checks that the file `name` is as it was.
    #[track_caller]
    pub(crate) fn spares(&self, name: &str, flags: &str, cause: &str) {
        let before = self.read(name);
        self.fails(flags, cause);
        assert!(self.read(name) == before);
    }

    #[track_caller]
    fn ends(&self, flags: &str, status: i32, message: &str) {
        let output = self.run(flags);
        let said = String::from_utf8_lossy(&output.stderr).contains(message);
        assert!(said && output.status.code() == Some(status), "{output:?}");
    }
}
