//! Paused machines in an image, and back. An image holds meaning and no layout: thawing compiles it
//! afresh, and checks all of it.

mod frame_reader;
mod frame_writer;
mod freezer;
mod input;
mod layer_reader;
mod layer_writer;
mod ops;
mod pause;
mod permanent;
#[cfg(test)]
mod pinned_tests;
mod placement;
mod provided;
mod resumptions;
mod revocations;
mod thawer;
mod twins;

pub(super) use frame_writer::{Step, steps_of};
pub(crate) use freezer::Freezer;
pub(super) use ops::of as ops_of;
pub(crate) use pause::NoLeaves;
pub(crate) use placement::Lacking;
pub(crate) use thawer::Thawer;
