//! What the machine runs: slot code with the optimiser, and steps without it.

#![cfg_attr(
    not(feature = "optimiser"),
    expect(unreachable_pub, reason = "engines see operators")
)]

mod arithmetic;

pub use arithmetic::{Alu, Cond, Division, FloatAlu, FloatCond, FloatUnary};
pub(crate) use arithmetic::{crosses, divide_double};

cfg_select! {
    feature = "optimiser" => {
        pub(crate) mod packed;
        mod slot;

        pub use slot::*;
    }
    _ => {
        pub(crate) mod step;
    }
}

/// The size of a memory access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// One byte, zero-extended.
    Byte,
    /// Four bytes.
    Cell,
}
