//! Paused machines in an image, and back. An image holds meaning and no layout: thawing compiles it
//! afresh, and checks all of it.

mod frames;
mod freezer;
mod input;
mod layer_reader;
mod layer_writer;
mod ops;
mod pause;
mod placement;
mod provided;
mod revocations;
mod thawer;

pub(super) use frames::{Step, steps_of};
pub(crate) use freezer::Freezer;
pub(super) use ops::of as ops_of;
pub(crate) use pause::NoLeaves;
pub(crate) use placement::Lacking;
pub(crate) use thawer::Thawer;
