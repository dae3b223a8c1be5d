//! Asking a task what it is doing, and its answer.

use alloc::{
    format,
    rc::{Rc, Weak},
    string::String,
    vec::Vec,
};
use core::{
    cell::{Cell, RefCell},
    fmt,
    future::poll_fn,
    pin::pin,
    task::{Poll, Waker},
};

use forth3::{Error, Glimpse};

use super::Link;
use crate::{
    rt::{Duration, Kernel},
    task::{Fault, Kind, Record, State, Task, TaskId, Vm, Wait, object::Bag, queue::Queue},
};

/// How long a task has to answer. Only one that is waiting for a slow device takes long.
const PATIENCE: Duration = Duration::from_secs(2);
/// How many of its handles are listed.
const HANDLES: usize = 8;

enum Question {
    Describe(Cell<Option<Description>>, Waker),
    /// Stop for this debugger or, if that has gone, go on.
    Stop(Weak<Link>),
}

/// The questions that have not been answered, of all tasks.
#[derive(Default)]
pub(in crate::task) struct Inquiries(RefCell<Vec<(TaskId, Rc<Question>)>>);

/// What a word takes down before a long wait that borrows its VM, which nothing else can then reach.
/// A word whose wait does not borrow it uses [`attend`], which costs nothing.
pub(crate) struct Sight {
    kernel: Kernel,
    record: Rc<Record>,
    glimpse: Option<Rc<Glimpse>>,
    bag: Bag,
}

struct Description {
    glimpse: Option<Rc<Glimpse>>,
    bag: Bag,
    wait: String,
}

impl Sight {
    pub(crate) fn of(vm: &mut Vm) -> Self {
        let glimpse = vm.host().admit_wait().ok().and_then(|()| vm.glimpse());
        let task = vm.host();
        Self {
            kernel: task.kernel().clone(),
            record: Rc::clone(&task.record),
            glimpse: glimpse.map(Rc::new),
            bag: task.bag.clone(),
        }
    }

    /// Answers for the task, for as long as `work` takes.
    pub(crate) async fn during<F: Future>(self, work: F) -> F::Output {
        let mut work = pin!(work);
        poll_fn(|cx| {
            // A shell that has not run a line yet has no job to be woken by.
            self.record
                .job
                .borrow_mut()
                .get_or_insert_with(|| cx.waker().clone());
            if self.record.is_asked.get() {
                self.answer(&state_in_words(&self.record));
            }
            work.as_mut().poll(cx)
        })
        .await
    }

    /// Likewise, but gives up on `work` if a debugger wants the task, which needs its VM.
    pub(super) async fn until_wanted<F: Future>(self, work: F) -> Option<F::Output> {
        let record = Rc::clone(&self.record);
        let mut work = pin!(self.during(work));
        poll_fn(|cx| match work.as_mut().poll(cx) {
            Poll::Pending if record.is_asked.get() => Poll::Ready(None),
            poll => poll.map(Some),
        })
        .await
    }

    fn answer(&self, wait: &str) {
        let mut is_asked = false;
        let mut questions = self.kernel.tasks().inquiries.0.borrow_mut();
        questions.retain(|(id, question)| match &**question {
            _ if *id != self.record.id => true,
            Question::Describe(answer, asker) => {
                answer.set(Some(self.description(wait)));
                self.kernel.executor().wake(asker);
                false
            }
            Question::Stop(_) => {
                is_asked = true;
                true
            }
        });
        self.record.is_asked.set(is_asked);
    }

    fn description(&self, wait: &str) -> Description {
        Description {
            glimpse: self.glimpse.clone(),
            bag: self.bag.clone(),
            wait: wait.into(),
        }
    }
}

fn state_in_words(record: &Record) -> String {
    let words = match record.state.get() {
        State::Running => "is running",
        State::Sleeping => "is asleep",
        State::Sending => "waits to send",
        State::Receiving => "waits for a message",
        State::Joining => "waits for a child",
        State::Input => "waits for input",
        State::Output => "waits for room to print",
        State::File => "waits for the disk",
        State::Waiting => "waits",
        State::Stopped => "is stopped in the debugger",
        State::Ended => "has ended",
    };
    words.into()
}

fn wait_in_words(task: &Task) -> String {
    let state = state_in_words(&task.record);
    match &task.wait {
        Some(Wait::Timer(sleep)) => {
            let left = sleep.deadline().as_millis();
            format!(
                "{state} for {} ms more",
                left.saturating_sub(task.kernel().now().as_millis())
            )
        }
        Some(Wait::Child(joiner, _)) => format!("waits for task {} to end", joiner.child_id()),
        Some(Wait::Channel(turn, _)) => {
            let is_it = |handle: &i32| {
                task.peek::<Queue>(*handle)
                    .is_some_and(|it| core::ptr::eq(it, &*turn.channel))
            };
            // The handle is on top of the stack too, but a search of them all could be long.
            let mut handles = task.bag.iter().map(|(handle, _)| handle).take(1024);
            handles
                .find(is_it)
                .map_or(state.clone(), |handle| format!("{state} on {handle}"))
        }
        _ => state,
    }
}

/// Answers all that has been asked of a task whose VM is at hand.
#[inline(always)]
pub(in crate::task) fn answer_if_asked(vm: &mut Vm) {
    if vm.host().record.is_asked.get() {
        answer(vm);
    }
}

#[cold]
fn answer(vm: &mut Vm) {
    Sight::of(vm).answer(&wait_in_words(vm.host()));
    let (kernel, record) = (vm.host().kernel().clone(), &vm.host().record);
    let id = record.id;
    if !record.is_asked.take() {
        return;
    }
    let mut questions = kernel.tasks().inquiries.0.borrow_mut();
    for (_, question) in questions.extract_if(.., |(asked, _)| *asked == id) {
        if let Question::Stop(link) = &*question {
            Link::heed(link.upgrade(), vm);
        }
    }
}

/// Waits for something that does not need the VM, and answers meanwhile.
pub(crate) async fn attend<F: Future>(vm: &mut Vm, wait: F) -> F::Output {
    let mut wait = pin!(wait);
    poll_fn(|cx| {
        answer_if_asked(vm);
        wait.as_mut().poll(cx)
    })
    .await
}

fn ask(kernel: &Kernel, record: &Record, question: Rc<Question>) {
    let (tasks, is_stop) = (kernel.tasks(), matches!(*question, Question::Stop(_)));
    let mut questions = tasks.inquiries.0.borrow_mut();
    questions.retain(|(id, earlier)| match &**earlier {
        Question::Describe(..) => Rc::strong_count(earlier) > 1,
        Question::Stop(_) => {
            !(is_stop && *id == record.id) && tasks.table.borrow().get(*id).is_some()
        }
    });
    questions.push((record.id, question));
    record.is_asked.set(true);
    if let Some(job) = &*record.job.borrow() {
        kernel.executor().wake(job);
    }
}

/// Has a task stop for a debugger, or go on if that has gone.
pub(crate) fn ask_to_stop(kernel: &Kernel, record: &Record, link: Weak<Link>) {
    ask(kernel, record, Rc::new(Question::Stop(link)));
}

async fn await_description(kernel: &Kernel, record: &Record) -> Option<Description> {
    let waker = poll_fn(|cx| Poll::Ready(cx.waker().clone())).await;
    let question = Rc::new(Question::Describe(Cell::new(None), waker));
    ask(kernel, record, Rc::clone(&question));
    let answered = poll_fn(|_| match &*question {
        Question::Describe(answer, _) => answer.take().map_or(Poll::Pending, Poll::Ready),
        Question::Stop(_) => Poll::Pending,
    });
    kernel.timeout(PATIENCE, answered).await.ok()
}

/// What `inspect` prints of a task.
pub(crate) async fn describe(vm: &mut Vm, record: &Record) -> Result<String, Error> {
    let kernel = vm.host().kernel().clone();
    let description = match record.id == vm.host().id() {
        true => Some(Sight::of(vm).description("is running")),
        false if record.state.get() == State::Ended => None,
        false => await_description(&kernel, record).await,
    };
    let heading = format!("task {} ({})", record.id, record.name);
    let Some(Description { glimpse, bag, wait }) = description else {
        return Ok(format!("{heading} {}\n", state_in_words(record)));
    };
    let columns = vm.host().tty().size().columns;
    let (calls, work) = glimpse.map_or((None, 0), |glimpse| glimpse.describe(columns));
    vm.host_mut().spend(work);
    let calls = calls.ok_or(Fault::OutOfMemory)?;
    let is_idle = record.kind == Kind::Shell && calls.starts_with("stack");
    let mut text = format!(
        "{heading} {}\n{calls}",
        if is_idle { "is at its prompt" } else { &wait }
    );
    for (listed, (handle, object)) in bag.iter().enumerate() {
        if listed == HANDLES {
            text += "and more handles\n";
            break;
        }
        let state = fmt::from_fn(|f| object.describe(f));
        text += &format!("handle {handle} {}: {state}\n", object.kind());
    }
    Ok(text)
}
