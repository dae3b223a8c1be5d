//! What a host may offer the standard words. Each service is a trait of async functions, so a word
//! that waits for one suspends only its own task.

#[cfg(feature = "optimiser")]
mod debugging;
mod files;
mod terminal;

pub use files::{Files, OpenMode};
pub use terminal::Terminal;

/// A host that has neither files nor a terminal. Words that need one throw.
#[derive(Clone, Copy, Debug, Default)]
pub struct Absent;

impl Files for Absent {
    const IS_PRESENT: bool = false;
}

impl Terminal for Absent {}
