//! The device models, driven by small guest programs. Each check is shown to fire on a mistake,
//! and to stay silent on the same program without it.

#[path = "../assembler/mod.rs"]
mod assembler;
#[path = "../common/mod.rs"]
mod common;
mod guest;

mod caches;
mod card;
mod chip;
mod command;
mod fuzz;
mod keyboard;
mod panel;
mod power;
mod spl;
mod traps;
mod uart;
