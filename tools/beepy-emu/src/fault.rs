//! Faults that real hardware has, on demand.

use std::collections::BTreeMap;

/// Something that goes wrong outside the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Fault {
    /// The keyboard does not acknowledge its address.
    I2cNack,
    /// The keyboard misses a byte written to it.
    I2cDataNack,
    /// The I2C controller loses arbitration during an address.
    I2cArbitration,
    /// The I2C controller sees a bus error during an address.
    I2cBusError,
    /// The clock is held low until the I2C controller is reset.
    I2cStall,
    /// The data line sticks low until the clock is pulsed by hand.
    I2cStuckSda,
    /// A keyboard event raises no interrupt.
    LostInterrupt,
    /// The card does not hear a command.
    CardTimeout,
    /// The card accepts a read and sends no data.
    CardDataTimeout,
    /// A block is damaged on its way to or from the card.
    CardCrc,
    /// The card stays busy for three seconds after a write.
    CardBusy,
    /// A transfer to the panel never starts.
    SpiStall,
    /// A byte that finds the UART's FIFO full is lost, as on a board. Otherwise the sender waits.
    UartOverrun,
    /// The core wakes from wfi to an illegal instruction, as after a flipped bit.
    CoreTrap,
}

/// Decides when faults strike, the same way on every run.
pub(crate) struct Faults {
    percent: BTreeMap<Fault, u8>,
    struck: BTreeMap<Fault, u64>,
    dice: fastrand::Rng,
}

impl Faults {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            percent: BTreeMap::new(),
            struck: BTreeMap::new(),
            dice: fastrand::Rng::with_seed(seed),
        }
    }

    pub(crate) fn set(&mut self, fault: Fault, percent: u8) {
        self.percent.insert(fault, percent);
    }

    /// Called once at each chance for `fault` to happen.
    pub(crate) fn strikes(&mut self, fault: Fault) -> bool {
        let chance = self.percent.get(&fault);
        let strikes = chance.is_some_and(|&percent| self.dice.u8(..100) < percent);
        if strikes {
            *self.struck.entry(fault).or_default() += 1;
        }
        strikes
    }

    pub(crate) fn count(&self, fault: Fault) -> u64 {
        self.struck.get(&fault).copied().unwrap_or(0)
    }
}
