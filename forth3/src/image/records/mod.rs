//! Format 1 of a frozen VM. No other type is stored, so the VM's own may change freely.
//!
//! A word is known by its index in the dictionary that was frozen, and a unit of code likewise.

mod code;
mod memory;
mod task;

pub(crate) use code::*;
pub(crate) use memory::*;
pub(crate) use task::*;
