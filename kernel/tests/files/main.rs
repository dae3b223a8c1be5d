//! The file system on FAT cards in memory, some of them faulty.

mod boot;
mod calls;
mod commands;
mod damage;
mod fuzz;
mod interruptions;
mod latency;
mod model;
mod power_cuts;
mod programs;
mod rig;
mod scaling;
mod sharing;
