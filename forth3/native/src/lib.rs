//! Machine code for [`forth3`], on x86-64 Unix systems and on bare-metal RV64GC.
//!
//! Words are compiled once they prove busy. A program can tell the difference only by its speed,
//! and by the memory that the code takes from its quota.
//!
//! ```
//! use forth3::{Config, Forth};
//!
//! let mut forth = Forth::new((), Config::default())?;
//! forth.set_engine(forth3_native::engine());
//! forth.eval(": sum 0 swap 0 do i + loop ;  50000 sum")?;
//! assert_eq!(forth.pop()?, 1_249_975_000);
//! # Ok::<(), forth3::Error>(())
//! ```
//!
//! Machine code uses up to 32 KiB (x86-64) or 64 KiB (RISC-V) of the calling thread's stack.

#![no_std]

extern crate alloc;

// Not in the `cfg_select!` below, as `cargo fmt` does not look inside a macro for modules.
#[cfg(any(
    all(target_arch = "x86_64", unix),
    all(target_arch = "riscv64", target_os = "none")
))]
mod compiler;
#[cfg(all(target_arch = "riscv64", target_os = "none"))]
mod riscv64;
#[cfg(any(
    all(target_arch = "x86_64", unix),
    all(target_arch = "riscv64", target_os = "none")
))]
mod runtime;
mod tally;
#[cfg(all(target_arch = "x86_64", unix))]
mod x86_64;

use alloc::sync::Arc;

use forth3::Engine;

#[doc(hidden)]
pub use tally::Tally;

cfg_select! {
    all(target_arch = "x86_64", unix) => {
        use x86_64 as target;

        fn engine_with(patience: Patience, tally: Option<Arc<Tally>>) -> Option<Engine> {
            Some(runtime::engine(target::Installer, patience, tally))
        }
    }
    all(target_arch = "riscv64", target_os = "none") => {
        use riscv64 as target;
        pub use riscv64::BareMetal;

        fn engine_with(_: Patience, _: Option<Arc<Tally>>) -> Option<Engine> {
            None
        }
    }
    _ => {
        fn engine_with(_: Patience, _: Option<Arc<Tally>>) -> Option<Engine> {
            None
        }
    }
}

/// How busy a word must be before it is compiled.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// Busy enough to repay the work.
    Usual,
    /// Every word that runs is compiled. This is slow, and serves only for tests.
    None,
}

/// The engine for this computer, if it has one, to give to [`forth3::Forth::set_engine`].
///
/// Bare-metal RISC-V firmware gets its engine from `BareMetal` instead.
pub fn engine() -> Option<Engine> {
    engine_with(Patience::Usual, None)
}

/// As [`engine`], but it compiles every word that runs. This is slow, and serves only for tests.
#[doc(hidden)]
pub fn eager_engine() -> Option<Engine> {
    engine_with(Patience::None, None)
}

/// As [`engine`], for a test that checks in `tally` that machine code ran.
#[doc(hidden)]
pub fn tallied_engine(patience: Patience, tally: Arc<Tally>) -> Option<Engine> {
    engine_with(patience, Some(tally))
}
