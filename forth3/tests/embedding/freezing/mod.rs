//! Freezing a VM, and thawing it in another.

mod hosts;
mod kept;
mod limits;
mod pausing;
mod revoking;
mod rig;
mod tree;
