//! Unix's terminals, signals and job control.

mod keyboard;
mod signals;
mod streams;

pub use keyboard::{mode, set_mode};
pub(crate) use signals::end_by;
pub use signals::{listen, suspend};
pub(crate) use streams::show;
pub use streams::{display, read};
