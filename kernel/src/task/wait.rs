//! The waits that tasks make most: for a channel, a child, a timer or a turn.
//!
//! Their words are plain ones, which try first. One that cannot finish leaves a
//! [`Wait`] in its task and ends the slice. That allocates nothing, and costs far
//! less than an async word.

use core::{
    pin::Pin,
    task::{Context, Poll, ready},
};

use forth3::Error;

use super::{
    Joiner, State, Task, Vm,
    queue::{Queue, Turn},
};
use crate::rt::{Sleep, Yield};

/// A word that moves a message starts with at least this much fuel in hand. The
/// program then hears of it before the slice ends and a timeout can strike.
pub(super) const WORD_ALLOWANCE: u64 = 200;

pub(crate) type Word = fn(&mut Vm) -> Result<(), Error>;
pub(crate) type ChannelWord = fn(&mut Vm, &Queue) -> Result<(), Error>;

/// What a task is waiting for, and then what finishes its word.
pub(crate) enum Wait {
    Channel(Turn, ChannelWord),
    /// For a `try` word, behind others who may leave it something.
    Chance(Turn, ChannelWord),
    Child(Joiner, Word),
    Timer(Sleep),
    Turn(Yield, Option<Word>),
}

impl Wait {
    /// Goes to the back of the busy tasks.
    pub(super) fn next_slice() -> Self {
        Self::Turn(Yield::default(), None)
    }

    /// Goes behind every busy child, even in a shell.
    pub(crate) fn everyone() -> Self {
        Self::Turn(Yield::to_children(), None)
    }
}

impl Task {
    /// Ready once the wait, if there is one, is over.
    #[inline(always)]
    pub(super) fn poll_wait(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        match &mut self.wait {
            None => Poll::Ready(()),
            Some(Wait::Channel(turn, _)) => turn.poll_ready(cx),
            Some(Wait::Chance(turn, _)) => turn.poll_chance(cx),
            Some(Wait::Child(joiner, _)) => joiner.poll_ended(cx),
            Some(Wait::Timer(sleep)) => Pin::new(sleep).poll(cx),
            Some(Wait::Turn(turn, _)) => {
                ready!(Pin::new(&mut *turn).poll(cx));
                if !self.fuel.sits_out() {
                    return Poll::Ready(());
                }
                if self.fuel.owes_for_fork {
                    self.kernel.executor().note_fork();
                }
                *turn = Yield::default();
                Pin::new(turn).poll(cx)
            }
        }
    }

    /// Gives the wait, which keeps its place in any line until it is dropped.
    #[inline(always)]
    pub(super) fn stop_waiting(&mut self) -> Option<Wait> {
        if let Some(deadlines) = &mut self.deadlines {
            deadlines.alarm = None;
        }
        self.wait.take()
    }
}

/// Once the task's wait is over, finishes its word. That may leave another wait.
#[inline(always)]
pub(super) fn poll(vm: &mut Vm, cx: &mut Context<'_>) -> Poll<()> {
    ready!(vm.host_mut().poll_wait(cx));
    match vm.host_mut().stop_waiting() {
        Some(Wait::Channel(turn, finish) | Wait::Chance(turn, finish)) => {
            let result = finish(vm, &turn.channel);
            vm.resume(result);
        }
        Some(Wait::Child(_, finish) | Wait::Turn(_, Some(finish))) => {
            let result = finish(vm);
            vm.resume(result);
        }
        Some(Wait::Timer(_) | Wait::Turn(_, None)) | None => vm.resume(Ok(())),
    }
    Poll::Ready(())
}

/// Has the task wait, as soon as the running word has returned.
#[inline]
pub(crate) fn suspend(vm: &mut Vm, state: State, wait: Wait) -> Result<(), Error> {
    vm.host().set_state(state);
    vm.host_mut().wait = Some(wait);
    end_slice(vm);
    Ok(())
}

#[inline]
pub(crate) fn end_slice(vm: &mut Vm) {
    // Burning the rest of the slice ends it, but is no work.
    let unused = vm.fuel_left();
    let task = vm.host_mut();
    task.fuel.burnt = task.fuel.burnt.wrapping_sub(unused);
    vm.burn(unused as u32);
}

/// Runs a word whose result must not be lost: now, or at the start of the next slice.
#[inline]
pub(crate) fn with_allowance(vm: &mut Vm, word: Word) -> Result<(), Error> {
    if vm.fuel_left() < WORD_ALLOWANCE {
        return suspend(vm, State::Running, Wait::Turn(Yield::default(), Some(word)));
    }
    let result = word(vm);
    if let spent @ 1.. = vm.host_mut().fuel.take_spent() {
        let affordable = vm
            .fuel_left()
            .saturating_sub(WORD_ALLOWANCE / 2)
            .min(spent.into());
        vm.burn(affordable as u32);
        vm.host_mut().fuel.overdraw(u64::from(spent) - affordable);
    }
    result
}
