//! Runs QEMU with its serial line on this terminal. The arguments are QEMU's command.
//!
//! QEMU can watch for an escape key by itself, but it then reads a paste a byte at a time, and
//! it leaves the terminal in whatever mode the guest had set.

#[cfg(unix)]
mod relay;

use std::{io, process::ExitCode};

fn main() -> ExitCode {
    let outcome = cfg_select! {
        unix => relay::run(std::env::args_os().skip(1)),
        _ => Err(io::ErrorKind::Unsupported.into()),
    };
    holdall_terminal::give_back();
    if let Some(signal) = holdall_terminal::ending() {
        holdall_terminal::end_by(signal);
    }
    outcome.unwrap_or_else(|error: io::Error| {
        eprintln!("just qemu: {error}");
        ExitCode::FAILURE
    })
}
