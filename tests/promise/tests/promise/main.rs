//! What worked with a release works today.
//!
//! `RELEASE` is the release's source, with its commands built in `target/debug`. `TODAY` is the
//! folder of today's commands.

mod commands;
mod disks;
mod history;
mod names;
mod wire;
