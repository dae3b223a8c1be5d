//! The scheduler, and the only `unsafe` code in the kernel.
//!
//! A job is a future that stays on the executor's thread. While it is not being
//! polled it is on exactly one intrusive list:
//!
//! ```text
//!   spawn ──► new ─────► poll ──► done
//!             busy ────► ▲ │ │
//!              │ ▲       │ │ │ pending
//!         wake │ └─yield─┼─┘ ▼
//!              ▼         │  waiting ── wake ──► woken
//!            woken ──────┘
//! ```
//!
//! Each [`Class`] has a woken list and a busy list of its own, and the two classes
//! take turns. So no number of children can slow a shell or a driver by more than half.
//! In a crowd, new children get half of the children's turns, so starting one takes no
//! longer among thousands. A job that [pauses](Yield::pause) counts as woken in the next tick.
//!
//! A [`Waker`] may be used from an interrupt or another thread. It touches none
//! of those lists: it pushes the job on a lock-free inbox, without allocating.

#![allow(unsafe_code)]

use alloc::{boxed::Box, sync::Arc};
use core::{
    cell::{Cell, RefCell},
    mem::ManuallyDrop,
    ops::Deref,
    pin::Pin,
    ptr::{self, NonNull},
    sync::atomic::{AtomicBool, Ordering},
    task::{Context, Poll, RawWaker, RawWakerVTable, Waker},
};

use cordyceps::{Linked, List, Stack, TransferStack, list, stack};

/// Woken jobs of each class that may run before a busy one gets a turn.
const WOKEN_PER_TICK: usize = 64;

/// Among this many busy children, a new one does not wait for them all.
const CROWD: usize = 64;

type LocalFuture = Pin<Box<dyn Future<Output = ()>>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    /// Drivers, services and shells, of which there are few.
    System,
    /// What programs start, in any number.
    Child,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Waiting,
    Woken(Class),
    Busy(Class),
    /// A child that has not run yet, or a job that has just started one.
    New,
    /// Woken as soon as the next tick begins.
    Paused,
    Running,
    Done,
}

impl Place {
    /// No wake cuts a pause short: a quick device's interrupt comes after its driver has moved on.
    fn is_woken(self) -> bool {
        matches!(self, Self::Woken(_) | Self::Paused)
    }
}

struct Job {
    /// Set while the job is in the inbox, and for good once it is done.
    notified: AtomicBool,
    /// These four are set by a [`Yield`] during a poll.
    yielded: AtomicBool,
    paused: AtomicBool,
    behind_children: AtomicBool,
    keeps_place: AtomicBool,
    /// Whether this poll comes from a wake, and not from its turn among the busy.
    was_woken: AtomicBool,
    inbox: Arc<Inbox>,
    inbox_links: stack::Links<Job>,
    list_links: list::Links<Job>,
    class: Class,
    place: Cell<Place>,
    /// When it last queued for a turn, by the executor's count.
    queued: Cell<u64>,
    future: Cell<Option<LocalFuture>>,
}

// SAFETY: wakers use only the atomics, `inbox`, and `inbox_links`, which
// `notified` hands to one of them at a time. The other fields belong to the
// executor, which is neither `Send` nor `Sync`.
unsafe impl Sync for Job {}
// SAFETY: the executor takes `future` out before it gives up its reference, so
// a job that is dropped elsewhere holds nothing tied to a thread.
unsafe impl Send for Job {}

// SAFETY: an `Arc` keeps its job in place for as long as the list holds it, and
// `links` points into that same job.
unsafe impl Linked<list::Links<Job>> for Job {
    type Handle = Arc<Job>;

    fn into_ptr(job: Arc<Job>) -> NonNull<Job> {
        // SAFETY: `Arc::into_raw` never returns null.
        unsafe { NonNull::new_unchecked(Arc::into_raw(job).cast_mut()) }
    }

    unsafe fn from_ptr(job: NonNull<Job>) -> Arc<Job> {
        // SAFETY: the list only passes back pointers from `into_ptr`.
        unsafe { Arc::from_raw(job.as_ptr()) }
    }

    unsafe fn links(job: NonNull<Job>) -> NonNull<list::Links<Job>> {
        // SAFETY: the caller passes a live job, whose fields are not null.
        unsafe { NonNull::new_unchecked(&raw mut (*job.as_ptr()).list_links) }
    }
}

// SAFETY: as for the list, with links of its own.
unsafe impl Linked<stack::Links<Job>> for Job {
    type Handle = Arc<Job>;

    fn into_ptr(job: Arc<Job>) -> NonNull<Job> {
        <Job as Linked<list::Links<Job>>>::into_ptr(job)
    }

    unsafe fn from_ptr(job: NonNull<Job>) -> Arc<Job> {
        // SAFETY: the stack only passes back pointers from `into_ptr`.
        unsafe { Arc::from_raw(job.as_ptr()) }
    }

    unsafe fn links(job: NonNull<Job>) -> NonNull<stack::Links<Job>> {
        // SAFETY: the caller passes a live job, whose fields are not null.
        unsafe { NonNull::new_unchecked(&raw mut (*job.as_ptr()).inbox_links) }
    }
}

struct Inbox {
    jobs: TransferStack<Job>,
    /// Tells an idle platform that there is work.
    doorbell: Waker,
}

/// Every waker with this table holds a pointer from `Arc::<Job>::into_raw`.
static WAKER: RawWakerVTable = RawWakerVTable::new(clone_waker, wake, wake_by_ref, drop_waker);

unsafe fn clone_waker(job: *const ()) -> RawWaker {
    // SAFETY: the waker being cloned keeps the job alive.
    unsafe { Arc::increment_strong_count(job.cast::<Job>()) };
    RawWaker::new(job, &WAKER)
}

unsafe fn wake(job: *const ()) {
    // SAFETY: the caller gives up a waker, which is used and then dropped.
    unsafe {
        wake_by_ref(job);
        drop_waker(job);
    }
}

unsafe fn wake_by_ref(job: *const ()) {
    // SAFETY: the waker keeps its reference, so this one is never dropped.
    let job = ManuallyDrop::new(unsafe { Arc::from_raw(job.cast::<Job>()) });
    if !job.notified.swap(true, Ordering::AcqRel) && job.inbox.jobs.push_was_empty(Arc::clone(&job))
    {
        job.inbox.doorbell.wake_by_ref();
    }
}

unsafe fn drop_waker(job: *const ()) {
    // SAFETY: the caller gives up the waker's reference.
    unsafe { Arc::decrement_strong_count(job.cast::<Job>()) };
}

fn job_of(waker: &Waker) -> Option<&Job> {
    // SAFETY: a waker with our table points to a job and keeps it alive.
    ptr::eq(waker.vtable(), &WAKER).then(|| unsafe { &*waker.data().cast::<Job>() })
}

/// A waker that borrows `job`'s reference instead of counting one of its own.
fn lend_waker(job: &Arc<Job>) -> impl Deref<Target = Waker> {
    // SAFETY: the result captures the borrow of `job`, and it gives out only a
    // shared reference to the waker, which is therefore never dropped.
    ManuallyDrop::new(unsafe { Waker::new(Arc::as_ptr(job).cast(), &WAKER) })
}

/// Lets woken jobs run, and goes to the back of the busy ones.
///
/// Long computations in drivers should call this about every 100 µs.
pub fn yield_now() -> impl Future<Output = ()> {
    Yield::default()
}

/// The future of [`yield_now`].
#[derive(Default)]
pub(crate) struct Yield {
    behind_children: bool,
    pauses: bool,
    yielded: bool,
}

impl Yield {
    /// A yield in which even a shell waits for every busy child's turn.
    pub(crate) fn to_children() -> Self {
        Self {
            behind_children: true,
            ..Self::default()
        }
    }

    /// A yield to the timers and to one busy job of each class, for work that others queue behind.
    pub(crate) fn pause() -> Self {
        Self {
            pauses: true,
            ..Self::default()
        }
    }
}

impl Future for Yield {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let job = job_of(cx.waker());
        // A key, for one, wakes a shell before the children have had their turns.
        let too_soon =
            self.behind_children && job.is_some_and(|job| job.was_woken.load(Ordering::Relaxed));
        let has_yielded = core::mem::replace(&mut self.yielded, true);
        if has_yielded && !too_soon {
            return Poll::Ready(());
        }
        match job {
            Some(job) if self.pauses => job.paused.store(true, Ordering::Relaxed),
            Some(job) => {
                job.yielded.store(true, Ordering::Relaxed);
                job.keeps_place.store(has_yielded, Ordering::Relaxed);
                job.behind_children
                    .store(self.behind_children, Ordering::Relaxed);
            }
            None => cx.waker().wake_by_ref(),
        }
        Poll::Pending
    }
}

pub(crate) struct Executor {
    inbox: Arc<Inbox>,
    waiting: RefCell<List<Job>>,
    woken: [RefCell<List<Job>>; 2],
    busy: [RefCell<List<Job>>; 2],
    new: RefCell<List<Job>>,
    paused: RefCell<List<Job>>,
    /// How many times a job has been put on a list.
    queued: Cell<u64>,
    /// Whether the children's next turn goes to a new one.
    is_turn_of_new: Cell<bool>,
    /// Whether the running job has started a child in this poll. It then yields to
    /// the new children, or a shell could start them faster than they can run and end.
    has_forked: Cell<bool>,
    /// Whether a job has done much of a slice's work in this tick.
    is_tick_long: Cell<bool>,
    /// The futures must stay on this thread.
    local: core::marker::PhantomData<LocalFuture>,
}

impl Executor {
    pub(crate) fn new(doorbell: Waker) -> Self {
        Self {
            inbox: Arc::new(Inbox {
                jobs: TransferStack::new(),
                doorbell,
            }),
            waiting: RefCell::default(),
            woken: Default::default(),
            busy: Default::default(),
            new: RefCell::default(),
            paused: RefCell::default(),
            queued: Cell::new(0),
            is_turn_of_new: Cell::new(true),
            has_forked: Cell::new(false),
            is_tick_long: Cell::new(false),
            local: core::marker::PhantomData,
        }
    }

    /// Starts a job and returns its waker. It does not start as woken, so that
    /// a flood of new jobs cannot delay one that input or a timer has woken.
    pub(crate) fn spawn(&self, class: Class, future: LocalFuture) -> Waker {
        self.has_forked
            .update(|before| before || class == Class::Child);
        let job = Arc::new(Job {
            notified: AtomicBool::new(false),
            yielded: AtomicBool::new(false),
            paused: AtomicBool::new(false),
            behind_children: AtomicBool::new(false),
            keeps_place: AtomicBool::new(false),
            was_woken: AtomicBool::new(false),
            inbox: Arc::clone(&self.inbox),
            inbox_links: stack::Links::new(),
            list_links: list::Links::new(),
            class,
            place: Cell::new(Place::Waiting),
            queued: Cell::new(0),
            future: Cell::new(Some(future)),
        });
        let place = match class {
            Class::System => Place::Busy(class),
            Class::Child => Place::New,
        };
        self.link(Arc::clone(&job), place);
        // SAFETY: the pointer is what `WAKER` expects, and the waker owns it.
        unsafe { Waker::new(Arc::into_raw(job).cast(), &WAKER) }
    }

    /// Does what `waker.wake_by_ref()` does, but without atomics if it can.
    pub(crate) fn wake(&self, waker: &Waker) {
        if !self.promote(waker) && !self.place_of(waker).is_some_and(Place::is_woken) {
            waker.wake_by_ref();
        }
    }

    /// Has the running job's yield count as that of one which has just forked.
    pub(crate) fn note_fork(&self) {
        self.has_forked.set(true);
    }

    /// Has this tick poll no more woken jobs, so that timers need not wait for dozens of long ones.
    pub(crate) fn note_long_poll(&self) {
        self.is_tick_long.set(true);
    }

    /// Has a job polled after all the children that are busy now.
    pub(crate) fn defer(&self, waker: &Waker) {
        if let Some(job) = self.unlink(waker, |_| true) {
            self.link(job, Place::Busy(Class::Child));
        }
    }

    /// Drops a job at once, unless it is the one being polled.
    pub(crate) fn cancel(&self, waker: &Waker) {
        if let Some(job) = self.unlink(waker, |_| true) {
            Self::finish(&job);
        }
    }

    /// Polls a bounded number of woken jobs and then one busy job of each class,
    /// so that no kind can starve another.
    pub(crate) fn tick(&self) {
        self.is_tick_long.set(false);
        while let Some(job) = { self.paused.borrow_mut().pop_front() } {
            let place = Place::Woken(job.class);
            self.link(job, place);
        }
        for _ in 0..WOKEN_PER_TICK {
            self.read_inbox();
            let [system, children] = &self.woken;
            let polled = self.poll_first(system) | self.poll_first(children);
            if !polled || self.is_tick_long.get() {
                break;
            }
        }
        let [system, children] = &self.busy;
        self.poll_first(system);
        self.poll_first(if self.is_new_next() {
            &self.new
        } else {
            children
        });
    }

    /// Children go in the order in which they queued, except that in a crowd the new get every
    /// second turn. No new one waits behind a job that has yielded to it.
    fn is_new_next(&self) -> bool {
        let (new, busy) = (self.new.borrow(), self.busy[Class::Child as usize].borrow());
        let (Some(first_new), Some(first_busy)) = (new.front(), busy.front()) else {
            return !new.is_empty();
        };
        let is_older = first_new.queued.get() < first_busy.queued.get();
        if busy.len() < CROWD {
            return is_older;
        }
        let is_awaited = is_older && first_busy.behind_children.load(Ordering::Relaxed);
        self.is_turn_of_new.replace(!self.is_turn_of_new.get()) || is_awaited
    }

    /// Says whether there was any job to poll.
    fn poll_first(&self, list: &RefCell<List<Job>>) -> bool {
        let job = list.borrow_mut().pop_front();
        job.map(|job| self.poll(job)).is_some()
    }

    pub(crate) fn has_work(&self) -> bool {
        let others = [&self.new, &self.paused];
        let mut ready = self.woken.iter().chain(&self.busy).chain(others);
        !self.inbox.jobs.is_empty() || ready.any(|list| !list.borrow().is_empty())
    }

    /// Drops every job that is not being polled.
    pub(crate) fn clear(&self) {
        while let Some(job) = self.lists().find_map(|list| list.borrow_mut().pop_front()) {
            Self::finish(&job);
        }
        self.read_inbox();
    }

    fn read_inbox(&self) {
        if self.inbox.jobs.is_empty() {
            return;
        }
        let mut oldest_first = Stack::<Job>::new();
        for job in self.inbox.jobs.take_all() {
            oldest_first.push(job);
        }
        for job in oldest_first {
            if job.place.get() != Place::Done {
                // A swap, so that the next poll sees what every waker wrote.
                job.notified.swap(false, Ordering::AcqRel);
                self.promote(&lend_waker(&job));
            }
        }
    }

    /// Moves a waiting or busy job to its woken list, and says whether it was one.
    fn promote(&self, waker: &Waker) -> bool {
        let Some(job) = self.unlink(waker, |place| !place.is_woken()) else {
            return false;
        };
        let place = Place::Woken(job.class);
        self.link(job, place);
        true
    }

    fn lists(&self) -> impl Iterator<Item = &RefCell<List<Job>>> {
        self.woken
            .iter()
            .chain(&self.busy)
            .chain([&self.new, &self.paused, &self.waiting])
    }

    fn list(&self, place: Place) -> Option<&RefCell<List<Job>>> {
        match place {
            Place::Waiting => Some(&self.waiting),
            Place::Woken(class) => Some(&self.woken[class as usize]),
            Place::Busy(class) => Some(&self.busy[class as usize]),
            Place::New => Some(&self.new),
            Place::Paused => Some(&self.paused),
            Place::Running | Place::Done => None,
        }
    }

    fn link(&self, job: Arc<Job>, place: Place) {
        job.place.set(place);
        if matches!(place, Place::Busy(_) | Place::New) {
            job.queued.set(self.queued.replace(self.queued.get() + 1));
        }
        if let Some(list) = self.list(place) {
            list.borrow_mut().push_back(job);
        }
    }

    /// Puts a job back where it was among the busy children, before a wake took it out.
    #[cold]
    fn return_to_place(&self, job: Arc<Job>) {
        job.place.set(Place::Busy(Class::Child));
        let mut busy = self.busy[Class::Child as usize].borrow_mut();
        let mut cursor = busy.cursor_front_mut();
        while let Some(other) = cursor.current() {
            if other.queued > job.queued {
                return cursor.insert_before(job);
            }
            cursor.move_next();
        }
        busy.push_back(job);
    }

    /// Where a waker's job is, if it is ours.
    fn place_of(&self, waker: &Waker) -> Option<Place> {
        let job = job_of(waker).filter(|job| Arc::ptr_eq(&job.inbox, &self.inbox))?;
        Some(job.place.get())
    }

    /// Takes a waker's job off its list, if it is ours and that list is `wanted`.
    fn unlink(&self, waker: &Waker, wanted: impl Fn(Place) -> bool) -> Option<Arc<Job>> {
        let place = self.place_of(waker).filter(|&place| wanted(place))?;
        let mut list = self.list(place)?.borrow_mut();
        // SAFETY: the job is this executor's, so `place` names the list it is on.
        unsafe { list.remove(NonNull::new(waker.data().cast_mut().cast())?) }
    }

    fn poll(&self, job: Arc<Job>) {
        let Some(mut future) = job.future.take() else {
            return;
        };
        let was_woken = matches!(job.place.replace(Place::Running), Place::Woken(_));
        job.was_woken.store(was_woken, Ordering::Relaxed);
        self.has_forked.set(false);
        let poll = future
            .as_mut()
            .poll(&mut Context::from_waker(&lend_waker(&job)));
        if poll.is_ready() {
            return Self::finish(&job);
        }
        job.future.set(Some(future));
        if job.paused.load(Ordering::Relaxed) {
            job.paused.store(false, Ordering::Relaxed);
            job.yielded.store(false, Ordering::Relaxed);
            self.link(job, Place::Paused);
        } else if job.yielded.load(Ordering::Relaxed) {
            job.yielded.store(false, Ordering::Relaxed);
            if job.keeps_place.load(Ordering::Relaxed) {
                return self.return_to_place(job);
            }
            let is_behind = job.behind_children.load(Ordering::Relaxed);
            let place = if is_behind {
                Place::Busy(Class::Child)
            } else if self.has_forked.get() {
                Place::New
            } else {
                Place::Busy(job.class)
            };
            self.link(job, place);
        } else {
            self.link(job, Place::Waiting);
        }
    }

    fn finish(job: &Job) {
        job.place.set(Place::Done);
        job.notified.store(true, Ordering::Release);
        drop(job.future.take());
    }
}

impl Drop for Executor {
    fn drop(&mut self) {
        // If a future's destructor panics, the lists must leak the other jobs:
        // released with their futures, they could be dropped on another thread.
        struct LeakRest<'a>(&'a Executor);
        impl Drop for LeakRest<'_> {
            fn drop(&mut self) {
                for list in self.0.lists() {
                    core::mem::forget(list.take());
                }
            }
        }
        LeakRest(self).0.clear();
    }
}
