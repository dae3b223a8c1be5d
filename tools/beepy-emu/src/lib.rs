//! A strict emulator of the Beepy with an Allwinner D1.
//!
//! It runs the bytes that would be flashed, on deterministic virtual time, and stops with a
//! reason wherever a real board would fail silently.
//!
//! ```
//! use beepy_emu::{Check, Config, Machine, Stop};
//! use std::time::Duration;
//!
//! // lui a0, 0x1400c; lw a0, -8(a0): the mtime register of other RISC-V chips.
//! let image = [0x1400_c537_u32, 0xff85_2503].map(u32::to_le_bytes).concat();
//! let mut beepy = Machine::new(image, Config::default())?;
//! let outcome = beepy.run(Duration::from_millis(1));
//! assert!(matches!(outcome, Err(Stop::Misuse { check: Check::Mtime, .. })));
//! # Ok::<(), beepy_emu::BadImage>(())
//! ```

#![forbid(unsafe_code)]

mod bits;
mod board;
mod cpu;
mod fault;
mod host_keyboard;
mod machine;
mod memory;
mod soc;
mod spl;
mod stop;
mod time;

pub use board::card::{Card, CardKind};
pub use board::matrix::Key;
pub use board::screen::Screen;
pub use board::typist::{Gesture, Untypable};
pub use board::{Calendar, Firmware};
pub use fault::Fault;
pub use host_keyboard::HostKeyboard;
pub use machine::{BadImage, Boot, Config, Counters, Machine};
pub use spl::Unbootable;
pub use stop::{Check, Stop};
