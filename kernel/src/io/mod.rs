//! Bytes and keys: pipes, the two ends of a terminal, and the keys that travel through it.

pub(crate) mod ansi;
mod decoder;
#[cfg(any(feature = "apps", feature = "optimiser"))]
mod full_screen;
pub(crate) mod input;
mod key;
mod pipe;
pub mod tty;

pub(crate) use decoder::{Decoder, Input};
#[cfg(any(feature = "apps", feature = "optimiser"))]
pub(crate) use full_screen::FullScreen;
pub(crate) use input::{KeyReader, Stroke};
pub(crate) use key::Step;
pub use key::{Key, KeyAction, KeyEvent, Modifiers};
pub use pipe::{Closed, Pipe};
pub(crate) use tty::{BREAK, Entry, Mode, Size, Tty, TtyDevice};
