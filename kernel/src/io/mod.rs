//! Bytes and keys: pipes, the two ends of a terminal, and the keys that travel through it.

pub(crate) mod ansi;
mod input;
mod key;
mod pipe;
pub mod tty;

pub(crate) use ansi::{Decoder, Input};
pub(crate) use input::KeyReader;
pub use key::{Key, KeyAction, KeyEvent, Modifiers};
pub use pipe::{Closed, Pipe};
pub(crate) use tty::{BREAK, Entry, Mode, Size, Tty, TtyDevice};
