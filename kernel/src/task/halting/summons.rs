//! Asking tasks to halt, and letting them go.

use alloc::{boxed::Box, format, rc::Rc, vec::Vec};
use core::{
    cell::{Cell, RefCell},
    future::poll_fn,
    task::{Poll, Waker},
};

use forth3::{Error, ThrowCode};
use maitake_sync::{Mutex, MutexGuard};

use super::{Halt, InWord, Program};
use crate::{
    rt::{Duration, Kernel},
    task::{Boxed, Fault, Record, State, Task, Vm},
};

/// How long tasks may go without one of them answering.
const PATIENCE: Duration = Duration::from_secs(2);
/// How many times that is renewed for a task that is at work on the disk.
const RENEWALS: usize = 30;

/// What a task was doing as it answered.
#[derive(Clone, Copy)]
pub(crate) enum Standing<'a> {
    /// It has a job, though that may be waiting or over.
    Running,
    /// It is a shell between lines.
    Idle,
    /// It is inside a word that has its own state, and perhaps a guest.
    Hosting(Program, &'a [u8]),
}

type Census = dyn Fn(&mut Vm, Standing) -> Result<(), Error>;
pub(crate) type Errand = Box<dyn FnOnce(&mut Vm) -> Boxed<'_, Result<(), Error>>>;

/// What the tasks are halted for.
pub(crate) enum Business {
    /// Each is shown to this, and then waits to be let go.
    Census(Box<Census>),
    /// The one task does this, and goes on.
    Errand(Cell<Option<Errand>>),
}

pub(super) struct Current {
    pub(super) business: Business,
    asked: RefCell<Vec<Rc<Record>>>,
    unanswered: Cell<usize>,
    asker: Cell<Option<Waker>>,
    /// Words that have not ended by now are cut short.
    pub(super) is_impatient: Cell<bool>,
    pub(super) failure: RefCell<Option<Error>>,
}

/// The right to halt tasks. Thawing takes it too, as tasks that are half made could not answer.
pub(crate) struct Turn<'a> {
    _guard: MutexGuard<'a, ()>,
}

/// There is one summons at a time.
#[derive(Default)]
pub(crate) struct Halts {
    turn: Mutex<()>,
    current: RefCell<Option<Rc<Current>>>,
}

impl Halts {
    pub(super) fn current(&self) -> Option<Rc<Current>> {
        self.current.borrow().clone()
    }

    pub(crate) async fn turn(&self) -> Turn<'_> {
        Turn {
            _guard: self.turn.lock().await,
        }
    }

    /// The same, for a word that has not begun. Whoever has the turn may be waiting for this task to halt.
    pub(crate) async fn turn_for(&self, task: &Task) -> Turn<'_> {
        task.allow_restart();
        let turn = self.turn().await;
        task.record.in_word.set(InWord::Finishes);
        turn
    }

    /// A task that is about to halt has started another.
    pub(in crate::task) fn note_child(&self, parent: &Record, child: &Rc<Record>) {
        let current = self
            .current()
            .filter(|it| matches!(it.business, Business::Census(_)));
        if let Some(current) = current.filter(|_| parent.halt.get() == Halt::Asked) {
            current
                .add(child)
                .unwrap_or_else(|error| current.fail(error));
        }
    }

    /// A task has answered, or has ended and so never will.
    pub(in crate::task) fn note_answer(&self, record: &Record, now: Halt) {
        if let (Some(current), Halt::Asked) = (self.current(), record.halt.get()) {
            record.halt.set(now);
            current.unanswered.update(|count| count - 1);
            if current.unanswered.get() == 0 {
                current.asker.take().into_iter().for_each(Waker::wake);
            }
        }
    }

    /// A task cannot answer, for lack of memory.
    pub(crate) fn note_failure(&self, record: &Record) {
        self.current()
            .inspect(|it| it.fail(Fault::OutOfMemory.into()));
        self.note_answer(record, Halt::Answered);
    }
}

impl Current {
    fn add(&self, record: &Rc<Record>) -> Result<(), Error> {
        let mut asked = self.asked.borrow_mut();
        asked.try_reserve(1).map_err(|_| Fault::OutOfMemory)?;
        asked.push(Rc::clone(record));
        record.halt.set(Halt::Asked);
        self.unanswered.update(|count| count + 1);
        Ok(())
    }

    pub(super) fn fail(&self, error: Error) {
        self.failure.borrow_mut().get_or_insert(error);
    }
}

/// Dropping it lets the tasks go on.
pub(crate) struct Summons<'a> {
    kernel: &'a Kernel,
    current: Rc<Current>,
    _turn: Turn<'a>,
}

impl<'a> Summons<'a> {
    pub(crate) fn new(kernel: &'a Kernel, _turn: Turn<'a>, business: Business) -> Self {
        let halts = &kernel.tasks().halts;
        let current = Rc::new(Current {
            business,
            asked: RefCell::default(),
            unanswered: Cell::new(0),
            asker: Cell::new(None),
            is_impatient: Cell::new(false),
            failure: RefCell::new(None),
        });
        halts.current.replace(Some(Rc::clone(&current)));
        Self {
            kernel,
            current,
            _turn,
        }
    }

    /// From now on, the task runs none of its program.
    pub(crate) fn ask(&self, record: &Rc<Record>) -> Result<(), Error> {
        if record.state.get() != State::Ended {
            self.current.add(record)?;
            self.wake(record);
        }
        Ok(())
    }

    fn wake(&self, record: &Record) {
        if let Some(job) = &*record.job.borrow() {
            self.kernel.executor().wake(job);
        }
    }

    fn late(&self, which: impl Fn(&Record) -> bool) -> Option<Rc<Record>> {
        let asked = self.current.asked.borrow();
        asked
            .iter()
            .find(|it| it.halt.get() == Halt::Asked && which(it))
            .cloned()
    }

    /// Waits until all have answered. It is an error if one does not, unless that is `excused`.
    pub(crate) async fn gather(&self, excused: impl Fn(&Record) -> bool) -> Result<(), Error> {
        let (current, mut renewals) = (&*self.current, 0..RENEWALS);
        while let before @ 1.. = current.unanswered.get() {
            let answered = poll_fn(|cx| {
                current.asker.set(Some(cx.waker().clone()));
                if current.unanswered.get() == 0 {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            });
            self.kernel.timeout(PATIENCE, answered).await.ok();
            let is_busy =
                |record: &Record| matches!(record.state.get(), State::File | State::Running);
            if current.unanswered.get() != before
                || self.late(is_busy).is_some() && renewals.next().is_some()
            {
                continue;
            }
            if matches!(current.business, Business::Census(_))
                && !current.is_impatient.replace(true)
            {
                current
                    .asked
                    .borrow()
                    .iter()
                    .for_each(|record| self.wake(record));
                continue;
            }
            if let Some(late) = self.late(|record| !excused(record)) {
                let message = format!("task {} is busy, and does not answer", late.id);
                return Err(Error::new(ThrowCode::UNSUPPORTED, message));
            }
            break;
        }
        current.failure.take().map_or(Ok(()), Err)
    }
}

impl Drop for Summons<'_> {
    fn drop(&mut self) {
        self.kernel.tasks().halts.current.take();
        for record in self.current.asked.take() {
            record.halt.set(Halt::Free);
            self.wake(&record);
        }
    }
}
