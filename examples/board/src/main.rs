//! The kernel on a Cortex-M4 with 96 KiB of RAM: a serial shell, tasks, and a driver with channels.
//!
//! `just board` runs it in QEMU, and `docs/porting.md` goes through it step by step.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(target_os = "none")]
extern crate alloc;

#[cfg(target_os = "none")]
mod firmware;

#[cfg(not(target_os = "none"))]
fn main() -> std::process::ExitCode {
    eprintln!("This is firmware. Start it with `just board`.");
    std::process::ExitCode::FAILURE
}
