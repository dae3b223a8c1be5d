//! What a task has burnt, and what it owes.

/// What a task may burn before it goes to the back of the queue.
pub(super) const SLICE: u64 = 10_000;
/// The most turns that a task sits out. A copy of the largest memory costs about this many.
const LONGEST_DEBT: u64 = 2048;

#[derive(Default)]
pub(super) struct Account {
    /// All that the task has been charged.
    pub(super) burnt: u64,
    /// Fuel for work that words have done, yet to be taken from the slice.
    pub(super) spent: u32,
    /// Turns to sit out, for steps that took more than a slice and could not pause.
    pub(super) debt: u16,
    /// Those turns are then taken among the new children. Behind all the busy ones, each fork
    /// would take longer than the last.
    pub(super) owes_for_fork: bool,
}

impl Account {
    pub(super) fn take_spent(&mut self) -> u32 {
        core::mem::take(&mut self.spent)
    }

    /// Charges fuel that the slice does not cover.
    #[inline]
    pub(super) fn overdraw(&mut self, fuel: u64) {
        self.burnt = self.burnt.wrapping_add(fuel);
        if fuel >= SLICE {
            self.debt = (u64::from(self.debt) + fuel / SLICE).min(LONGEST_DEBT) as u16;
        }
    }

    /// Pays off one turn, if any is owed.
    pub(super) fn sits_out(&mut self) -> bool {
        let owed = self.debt.checked_sub(1);
        self.debt = owed.unwrap_or(0);
        self.owes_for_fork &= owed.is_some();
        owed.is_some()
    }
}
