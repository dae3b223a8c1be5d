//! The ready shell, as someone at a terminal uses it.

mod editing;
mod flash;
mod journal;
mod rig;
mod running;
