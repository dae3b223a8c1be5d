//! Why a machine stops.

use std::time::Duration;

/// Why the machine cannot go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    /// The keyboard controller cut the power, and has no timer running that would restore it. End
    /// Call may: unlike the others, this stop does not keep the machine from running on.
    #[error("the keyboard controller cut the power")]
    PoweredOff,
    /// The core waits for an interrupt with every interrupt disabled.
    #[error("the core halted at pc {pc:#x}: wfi with every interrupt disabled")]
    Halted {
        /// The address after the `wfi`.
        pc: u64,
    },
    /// The program did something that fails, often silently, on a real board.
    #[error("{message} (pc {pc:#x}, {time:.3?} after power-on)")]
    Misuse {
        /// The check that fired.
        check: Check,
        /// What happened, in the data sheet's terms.
        message: String,
        /// Where the core was.
        pc: u64,
        /// The virtual time since power-on.
        time: Duration,
    },
}

/// The kinds of misuse that the models look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// An address, register or mode that the emulator has no model of.
    Unmodelled,
    /// A device register accessed with the wrong width.
    AccessWidth,
    /// A trap before `mtvec` was set.
    NoTrapHandler,
    /// A block used while its clock is gated or its reset asserted.
    GatedBlock,
    /// A clock that is stopped, unlocked, changed in use, or wrong for its job.
    Clock,
    /// A pin on the wrong function, or driven against the board.
    PinFunction,
    /// DMA without its memory-bus gate.
    MbusGate,
    /// The core and a device disagree about memory because of the data cache.
    DataCache,
    /// Instructions run before they were made visible to instruction fetch.
    StaleCode,
    /// A read of the `mtime` register that the D1 lacks.
    Mtime,
    /// A controller driven out of order, or a FIFO overrun by the core.
    Sequence,
    /// The panel's chip select moved at the wrong time.
    ChipSelect,
    /// The panel clocked too fast, or in the wrong mode.
    PanelClock,
    /// Bytes that the panel does not understand.
    PanelData,
    /// The panel's VCOM left standing.
    Vcom,
    /// The card clocked too fast for its state.
    CardClock,
    /// A keyboard register read or written with the wrong length.
    KeyboardLength,
    /// A keyboard register that this firmware lacks, or that must be left alone.
    KeyboardRegister,
}

/// A [`Stop::Misuse`] as a model raises it, before it has a place and a time.
#[derive(Debug)]
pub(crate) struct Misuse {
    pub(crate) check: Check,
    pub(crate) message: String,
}

pub(crate) type Checked<T = ()> = Result<T, Misuse>;

/// Returns a [`Misuse`] from the enclosing function.
macro_rules! misuse {
    ($check:ident, $($message:tt)+) => {
        return Err($crate::stop::Misuse {
            check: $crate::stop::Check::$check,
            message: format!($($message)+),
        }
        .into())
    };
}
pub(crate) use misuse;

pub(crate) fn no_register<T>(block: &str, offset: u32) -> Checked<T> {
    misuse!(
        Unmodelled,
        "{block} has no modelled register for this access at offset {offset:#x}"
    )
}
