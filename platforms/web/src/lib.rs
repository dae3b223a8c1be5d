//! Holdall in a browser's worker. `worker/` drives this, and `just web` builds the whole site.

#![cfg(target_family = "wasm")]

mod absence;
mod clock;
mod disk;
mod files;
mod flusher;
mod heap;
mod host;
mod keys;
mod machine;
mod platform;
mod view;
