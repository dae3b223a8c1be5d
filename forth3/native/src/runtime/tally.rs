//! Counts what engines really did. A word that fails to compile is interpreted, with the same
//! results, so a test that compares results alone would pass with no machine code at all.

use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The work of some engines, and of their forks.
#[derive(Debug, Default)]
pub struct Tally {
    pub(crate) interpreted_fuel: Count,
    pub(crate) native_fuel: Count,
    pub(crate) failures: Count,
}

impl Tally {
    /// How much of the fuel that code has burnt was burnt in machine code, from 0 to 100.
    pub fn native_percent(&self) -> u64 {
        let native = self.native_fuel.get();
        100 * native / (native + self.interpreted_fuel.get()).max(1)
    }

    /// How often there was something to compile, and no machine code came of it.
    pub fn failures(&self) -> u64 {
        self.failures.get()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Count(AtomicUsize);

impl Count {
    pub(crate) fn add(&self, amount: i64) {
        self.0.fetch_add(amount.try_into().unwrap_or(0), Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Relaxed) as u64
    }
}
