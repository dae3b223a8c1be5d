//! Keeps a unit of fuel to a bounded number of instructions.
//!
//! A call or a backward branch pays for the short run that follows it. A longer run gets `Burn`
//! instructions, where the task can also pause.

use super::Translator;
use crate::{
    error::Result,
    instructions::{Instr, Kind},
};

/// The most instructions that a path runs between two burns, give or take one operation's.
const LONGEST_RUN: i32 = 48;
/// What a `Burn` charges for, with each unit.
const INSTRS_PER_FUEL: i32 = 16;
/// Returns cannot pause, so a million calls unwind in one go. The run after each must be short.
const LONGEST_UNWINDING: i32 = 16;
/// A longer run before a loop is paid for there, so that it adds no `Burn` to every turn.
const LONGEST_LEAD_IN: i32 = 12;

impl Translator<'_> {
    /// How many instructions the longest path to here has run since it last burnt fuel.
    pub(super) fn run(&self) -> i32 {
        self.out.len() as i32 - self.run_start
    }

    pub(super) fn set_run(&mut self, run: i32) {
        self.run_start = self.out.len() as i32 - run;
    }

    /// Notes a call, which burns for itself.
    pub(super) fn called(&mut self, may_recurse: bool) {
        self.set_run(i32::from(may_recurse) * (LONGEST_RUN - LONGEST_UNWINDING));
    }

    pub(super) fn burn_if_due(&mut self) -> Result {
        self.burn_beyond(LONGEST_RUN)
    }

    pub(super) fn burn_before_loop(&mut self) -> Result {
        self.burn_beyond(LONGEST_LEAD_IN)
    }

    fn burn_beyond(&mut self, allowed: i32) -> Result {
        if self.reachable && self.run() > allowed {
            let fuel = (self.run() / INSTRS_PER_FUEL).max(1);
            self.end_block(Instr::with_imm(Kind::Burn, fuel))?;
            self.set_run(0);
        }
        Ok(())
    }
}
