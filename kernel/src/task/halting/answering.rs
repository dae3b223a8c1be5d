//! A task's own side of a halt.

use core::{future::poll_fn, pin::pin, task::Poll};

use forth3::{Error, Stop, ThrowCode};

use super::{Business, Interlude, Standing};
use crate::{
    rt::Claimant,
    task::{Record, State, Task, Vm, limit_memory, watching},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Halt {
    Free,
    Asked,
    Answered,
}

/// What becomes of the async word that a task is in, if the task is asked to halt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum InWord {
    /// It will soon end. If it does not, it throws.
    Finishes,
    /// It is dropped, and later run again.
    Restarts,
    Answers,
}

impl Task {
    /// Says that the async word that is running has done nothing but pop, and will do no more until
    /// its wait is over. So it may be dropped and run again, perhaps on another machine.
    pub(crate) fn allow_restart(&self) {
        self.record.in_word.set(InWord::Restarts);
    }
}

/// What a task that is not free must do.
pub(in crate::task) enum Verdict {
    GoOn,
    Wait,
    Errand,
}

/// For a task that is between words, or in a plain one's wait.
#[cold]
pub(in crate::task) fn heed(vm: &mut Vm) -> Verdict {
    let task = vm.host();
    match task.kernel().tasks().halts.current() {
        // It has yet to go back into the word that will answer for it.
        _ if task.local::<Interlude>().is_some_and(Interlude::is_due) => Verdict::GoOn,
        Some(it) if matches!(it.business, Business::Errand(_)) => Verdict::Errand,
        _ => {
            answer(vm, Standing::Running);
            Verdict::Wait
        }
    }
}

/// Shows the task to the census, if there is one that has not seen it.
pub(crate) fn answer(vm: &mut Vm, standing: Standing) {
    let (kernel, record) = (vm.host().kernel().clone(), vm.host().record.clone());
    let halts = &kernel.tasks().halts;
    if let Some(current) = halts.current().filter(|_| record.halt.get() == Halt::Asked)
        && let Business::Census(census) = &current.business
    {
        let _claim = kernel.claim_for(Claimant::Program);
        census(vm, standing).unwrap_or_else(|error| current.fail(error));
        halts.note_answer(&record, Halt::Answered);
    }
}

pub(in crate::task) async fn errand(vm: &mut Vm) {
    let (kernel, record) = (vm.host().kernel().clone(), vm.host().record.clone());
    let halts = &kernel.tasks().halts;
    if let Some(current) = halts.current()
        && let Business::Errand(errand) = &current.business
    {
        let state = record.state.replace(State::File);
        if let Some(errand) = errand.take() {
            limit_memory(vm);
            errand(vm).await.unwrap_or_else(|error| current.fail(error));
            limit_memory(vm);
        }
        record.state.set(state);
        // Whoever asked may have given up, and another have asked since.
        if halts
            .current()
            .is_some_and(|it| alloc::rc::Rc::ptr_eq(&it, &current))
        {
            halts.note_answer(&record, Halt::Free);
        }
    }
}

/// For a shell between lines. It ends once the shell may go on.
pub(crate) async fn obey(vm: &mut Vm) {
    errand(vm).await;
    answer(vm, Standing::Idle);
    let record = vm.host().record.clone();
    watching::attend(vm, released(&record)).await;
}

/// Ends when a task is asked to halt. Only its own job is woken for that.
pub(crate) async fn asked(record: &Record) {
    until(|| record.halt.get() == Halt::Asked).await;
}

/// Likewise, for a word that can run no errand.
pub(crate) async fn asked_by_census(kernel: &crate::Kernel, record: &Record) {
    let is_census = || {
        kernel
            .tasks()
            .halts
            .current()
            .is_some_and(|it| matches!(it.business, Business::Census(_)))
    };
    until(|| record.halt.get() == Halt::Asked && is_census()).await;
}

async fn until(condition: impl Fn() -> bool) {
    poll_fn(|_| {
        if condition() {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

/// Likewise, once it is no longer waiting after its answer.
pub(crate) async fn released(record: &Record) {
    until(|| record.halt.get() != Halt::Answered).await;
}

/// Runs `work`, and answers meanwhile as if the word that is waiting for that had ended.
pub(crate) async fn attend_as<F: Future>(
    vm: &mut Vm,
    standing: Standing<'_>,
    work: F,
) -> F::Output {
    let mut work = pin!(work);
    vm.count_word_as_done();
    vm.host().record.in_word.set(InWord::Answers);
    poll_fn(|cx| {
        watching::answer_if_asked(vm);
        answer(vm, standing);
        work.as_mut().poll(cx)
    })
    .await
}

/// Whether a task that is waiting in the service of a stop must give that up.
#[inline]
pub(in crate::task) fn is_cut_short(kernel: &crate::Kernel, record: &Record) -> bool {
    record.halt.get() == Halt::Asked
        && match record.in_word.get() {
            InWord::Restarts => true,
            InWord::Finishes => kernel
                .tasks()
                .halts
                .current()
                .is_some_and(|it| it.is_impatient.get()),
            InWord::Answers => false,
        }
}

/// Deals with a stop whose service has been dropped. It is there if it can be served again.
#[cold]
pub(in crate::task) fn stop_serving(vm: &mut Vm, stop: Option<Stop>) {
    match stop.filter(|_| vm.host().record.in_word.get() == InWord::Restarts) {
        Some(stop) => vm.put_back(stop),
        None => {
            let message = "this word was cut short, as its task was frozen";
            vm.resume(Err(Error::new(ThrowCode::INTERRUPTED, message)));
        }
    }
}
