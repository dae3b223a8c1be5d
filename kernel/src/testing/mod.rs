//! A whole kernel on a virtual clock, for tests. Nothing here waits in real time,
//! and every run is the same.
//!
//! This is for Holdall's own tests. It is no part of the stable API, and any release
//! may change it.

#[cfg(all(test, feature = "freeze"))]
mod mutants;
mod shell;

use alloc::rc::Rc;
use core::cell::Cell;

use crate::rt::{Duration, HeapUsage, Instant, Kernel, Next, Platform, Power, Reserve};

#[cfg(all(test, feature = "freeze"))]
pub(crate) use mutants::mutants;
pub use shell::Shell;

/// The virtual time that a tick takes when it leaves work to do.
const TICK: Duration = Duration::from_micros(50);
/// [`Machine::block_on`] gives up after this many ticks.
const PATIENCE: usize = 20_000_000;

#[derive(Default)]
struct Board {
    now: Cell<Instant>,
    power: Cell<Option<Power>>,
}

struct VirtualPlatform {
    board: Rc<Board>,
    heap: fn() -> HeapUsage,
    reserve: Option<&'static Reserve>,
}

impl Platform for VirtualPlatform {
    fn now(&self) -> Instant {
        self.board.now.get()
    }

    fn heap(&self) -> HeapUsage {
        (self.heap)()
    }

    fn reserve(&self) -> Option<&'static Reserve> {
        self.reserve
    }

    fn power(&self, action: Power) {
        self.board.power.set(Some(action));
    }
}

/// A kernel whose clock jumps to the next deadline whenever it is idle.
pub struct Machine {
    kernel: Kernel,
    board: Rc<Board>,
}

impl Machine {
    /// A machine whose 512 MiB heap always reads as empty.
    pub fn new() -> Self {
        Self::with_heap(|| HeapUsage {
            used: 0,
            total: 512 << 20,
        })
    }

    /// A machine that takes its heap figures from a counting allocator.
    pub fn with_heap(heap: fn() -> HeapUsage) -> Self {
        Self::with_reserve(heap, None)
    }

    /// Likewise, for an allocator that may have a reserve.
    pub fn with_reserve(heap: fn() -> HeapUsage, reserve: Option<&'static Reserve>) -> Self {
        let board = Rc::<Board>::default();
        let kernel = Kernel::new(VirtualPlatform {
            board: Rc::clone(&board),
            heap,
            reserve,
        });
        Self { kernel, board }
    }

    /// The kernel under test.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// What the power switch was last asked to do.
    pub fn power(&self) -> Option<Power> {
        self.board.power.get()
    }

    /// Has shells that start from now on number their handles from `first`, so that
    /// a test can cross the wrap of the count.
    pub fn number_handles_from(&self, first: i32) {
        let bag = forth3::Bag::numbered_from(first);
        self.kernel.tasks().empty_bag.replace(bag);
    }

    /// Runs everything for this much virtual time.
    pub fn run_for(&self, duration: Duration) {
        let end = self.kernel.now() + duration;
        while self.kernel.now() < end {
            let next = self.step().unwrap_or(end);
            self.board.now.set(next.min(end));
        }
    }

    /// Runs everything until `done` holds.
    ///
    /// # Panics
    /// If nothing is left that could make it hold, or after 20 million ticks.
    #[track_caller]
    pub fn run_until(&self, mut done: impl FnMut() -> bool) {
        for _ in 0..PATIENCE {
            let next = self.step();
            if done() {
                return;
            }
            match next {
                Some(next) => self.board.now.set(next),
                None => assert!(self.kernel.has_work(), "every job is waiting for ever"),
            }
        }
        panic!("still not done after {PATIENCE} ticks");
    }

    /// Runs `future` as a job, beside all the others, and returns its output.
    ///
    /// # Panics
    /// As [`Machine::run_until`] does.
    #[track_caller]
    pub fn block_on<T: 'static>(&self, future: impl Future<Output = T> + 'static) -> T {
        let slot = Rc::new(Cell::new(None));
        let result = Rc::clone(&slot);
        self.kernel
            .spawn("test", async move { slot.set(Some(future.await)) });
        self.run_until(|| Rc::strong_count(&result) == 1);
        result.take().expect("the job was dropped unfinished")
    }

    /// Ticks once, and says when the next tick is due.
    fn step(&self) -> Option<Instant> {
        let now = self.kernel.now();
        match self.kernel.tick() {
            Next::Now => Some(now + TICK),
            Next::At(deadline) => Some(deadline.max(now)),
            Next::OnWake => None,
        }
    }
}

impl Default for Machine {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        self.kernel.halt();
    }
}
