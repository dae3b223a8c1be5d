//! What the host has set up, which forks share until one changes it.

use alloc::vec::Vec;

use super::{Forth, handles::HostBag, host_words::HostWord};
use crate::{Config, Fuel, pointer::Arc};

/// The host's words, and the limits that the machine knows nothing of.
pub(super) struct Setup<T> {
    /// Apart, so that a fork with limits of its own still shares them.
    pub(super) words: Option<Arc<Vec<HostWord<T>>>>,
    pub(super) async_words: u32,
    pub(super) fuel: Option<Fuel>,
    pub(super) output: Option<usize>,
    pub(super) handles: u32,
    pub(super) callbacks: u8,
    pub(super) host_bag: Option<HostBag<T>>,
}

impl<T> Setup<T> {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            words: None,
            async_words: 0,
            fuel: config.fuel,
            output: config.output,
            handles: config.handles,
            callbacks: config.callbacks,
            host_bag: None,
        }
    }
}

impl<T> Clone for Setup<T> {
    fn clone(&self) -> Self {
        Self {
            words: self.words.clone(),
            ..*self
        }
    }
}

/// Changing limits, as after loading trusted code. Forks that are made later inherit the change.
impl<T> Forth<T> {
    /// Changes [`Config::memory`]. Nothing is taken from a VM that is over its new limit.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.machine.quota.limit = bytes;
    }

    /// Changes [`Config::fuel`], from the next job on.
    pub fn set_fuel_limit(&mut self, fuel: Option<Fuel>) {
        Arc::make_mut(&mut self.setup).fuel = fuel;
    }

    /// Changes [`Config::output`], from the next job on.
    pub fn set_output_limit(&mut self, bytes: Option<usize>) {
        Arc::make_mut(&mut self.setup).output = bytes;
    }
}

impl<T> Forth<T> {
    /// The most fuel and the most output of one job.
    pub(crate) fn job_limits(&self) -> (u64, usize) {
        let fuel = self.setup.fuel.map_or(u64::MAX, |fuel| fuel.0);
        (fuel, self.setup.output.unwrap_or(usize::MAX))
    }
}
