//! A queue of waiting Forth tasks, for channels and joins.
//!
//! `maitake-sync`'s queues can be woken from interrupts, and pay for that in
//! atomic operations. This one stays on the kernel's thread, and lets a task
//! wait in many queues at once.
//!
//! A task that is woken keeps its place until it leaves, so a newcomer can see
//! that it is not the first.

use alloc::{boxed::Box, collections::BTreeMap};
use core::{cell::RefCell, num::NonZeroU64, task::Waker};

use super::Kernel;

/// A place in line, which its holder keeps until it has been served.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(NonZeroU64);

#[cfg(feature = "freeze")]
impl Ticket {
    pub(crate) fn number(self) -> u64 {
        self.0.get()
    }
}

#[derive(Default)]
pub(crate) struct Waiters {
    line: RefCell<Line>,
}

#[derive(Default)]
struct Line {
    /// Most lines are one task long, and so allocate nothing.
    first: Option<(Ticket, Waker)>,
    /// It is never empty. Every task has a line, so this is kept small.
    #[expect(clippy::box_collection)]
    rest: Option<Box<BTreeMap<Ticket, Waker>>>,
}

impl Waiters {
    /// Whether nobody is ahead of a ticket's holder, or of a newcomer who has none.
    #[inline]
    pub(crate) fn is_turn_of(&self, ticket: Option<Ticket>) -> bool {
        self.line.borrow().first.as_ref().map(|(first, _)| *first) == ticket
    }

    /// Joins the line. A task's waker never changes, so one that has a ticket is in it already.
    #[inline]
    pub(crate) fn enter(&self, ticket: &mut Option<Ticket>, waker: &Waker) {
        ticket.get_or_insert_with(|| {
            let line = &mut *self.line.borrow_mut();
            let Some((first, _)) = line.first else {
                return line
                    .first
                    .insert((Ticket(NonZeroU64::MIN), waker.clone()))
                    .0;
            };
            let rest = line.rest.get_or_insert_default();
            let Ticket(last) = rest.last_key_value().map_or(first, |(last, _)| *last);
            let ticket = Ticket(last.saturating_add(1));
            rest.insert(ticket, waker.clone());
            ticket
        });
    }

    /// Changes the waker of one who is in line.
    pub(crate) fn renew(&self, ticket: Ticket, waker: &Waker) {
        let Line { first, rest } = &mut *self.line.borrow_mut();
        let first = first.as_mut().filter(|(first, _)| *first == ticket);
        let later = rest.as_mut().and_then(|rest| rest.get_mut(&ticket));
        if let Some(old) = first.map(|(_, old)| old).or(later) {
            old.clone_from(waker);
        }
    }

    /// Leaves the line, whether or not the ticket's turn has come.
    #[inline]
    pub(crate) fn leave(&self, ticket: Ticket) {
        let line = &mut *self.line.borrow_mut();
        let was_first = line.first.take_if(|(first, _)| *first == ticket).is_some();
        let Some(rest) = &mut line.rest else {
            return;
        };
        if was_first {
            line.first = rest.pop_first();
        } else {
            rest.remove(&ticket);
        }
        line.rest.take_if(|rest| rest.is_empty());
    }

    #[inline]
    pub(crate) fn wake_first(&self, kernel: &Kernel) {
        if let Some((_, waker)) = &self.line.borrow().first {
            kernel.executor().wake(waker);
        }
    }
}
