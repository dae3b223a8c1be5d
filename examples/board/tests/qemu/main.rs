//! Boots the firmware that `$FIRMWARE` names, and types at it.

mod image;
mod memory;
mod rig;
mod shell;
mod tasks;
