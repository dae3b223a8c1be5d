//! An engine under test, and how much of its work it really did in machine code.

use alloc::{format, string::String, sync::Arc};

use forth3::Engine;
use forth3_native::{Patience, Tally};

/// Makes an engine that counts its work in a tally.
pub type MakeEngine = fn(Patience, Arc<Tally>) -> Engine;

pub(crate) struct Contender {
    make: MakeEngine,
    patience: Patience,
    tally: Arc<Tally>,
}

impl Contender {
    pub(crate) fn new(make: MakeEngine, patience: Patience) -> Self {
        Self {
            make,
            patience,
            tally: Arc::default(),
        }
    }

    pub(crate) fn start(&self) -> Engine {
        (self.make)(self.patience, Arc::clone(&self.tally))
    }

    /// A line about all its runs, which is an error if too little of them was native.
    pub(crate) fn coverage(&self) -> Result<String, String> {
        let (name, least) = match self.patience {
            Patience::None => ("eager", 95),
            // Most random programs end before they are busy.
            Patience::Usual => ("usual", 5),
        };
        let (percent, failures) = (self.tally.native_percent(), self.tally.failures());
        let line = format!(
            "The {name} engine burnt {percent}% of its fuel in machine code (at least {least}%), \
             with {failures} failures to compile (at most 0).\n"
        );
        match percent >= least && failures == 0 {
            true => Ok(line),
            false => Err(line),
        }
    }
}
