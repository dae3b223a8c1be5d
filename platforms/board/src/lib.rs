//! The words for a Beepy's own parts, declared once, so that a program means the same on the D1,
//! under Linux and on the [`StandIn`].
//!
//! This crate serves Holdall's own platforms, which pin its version.

#![no_std]
#![forbid(unsafe_code)]
#![doc(hidden)]

extern crate alloc;

mod parts;
mod power;
mod stand_in;
mod words;

pub use async_trait::async_trait;
pub use parts::{
    Address, Battery, Board, BusError, Colour, DEVICE_FAILED, Pin, Pull, Transfer, Use, failed,
};
pub use power::{Advice, BatteryWatch, hibernate_or_switch_off};
pub use stand_in::{Lights, StandIn, attach_instruction_count};
pub use words::attach;
