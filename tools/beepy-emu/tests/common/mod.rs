//! What the tests of the models and of the image share.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

/// Runs the command in a folder of its own, and returns that, the status, the output and the errors.
pub(crate) fn emulate(
    image: &[u8],
    input: &[u8],
    flags: &[&str],
) -> (TempDir, i32, String, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("image"), image).unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_beepy-emu"))
        .current_dir(&folder)
        .args(["image", "--headless"])
        .args(flags)
        .stdin(File::open(folder.path().join("input")).unwrap())
        .output()
        .unwrap();
    let [output, errors] = [run.stdout, run.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (folder, run.status.code().unwrap(), output, errors)
}
