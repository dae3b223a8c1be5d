//! Freezing a family of tasks to a file, hibernating the whole machine, and mending a running task.

mod census;
mod hibernation;
mod locals;
mod objects;
mod records;
mod reloading;
mod seats;
mod thawing;
mod words;
mod writing;

pub(crate) use hibernation::RESUMER;
pub use hibernation::Suspended;
pub(crate) use words::WORDS;
