//! What worked with a release works today.
//!
//! `RELEASE` is the release's source, with its commands built in `target/debug`. `TODAY` is the
//! folder of today's commands.

mod commands;
mod disks;
mod history;
mod names;
#[path = "../../../../tools/forth3/tests/command/pty.rs"]
#[expect(dead_code, reason = "shared with the forth3 command's tests")]
mod pty;
mod wire;
