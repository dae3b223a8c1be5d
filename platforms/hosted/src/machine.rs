//! The machine: its clock, its memory and its main loop.

use std::{
    cell::Cell,
    rc::Rc,
    sync::Arc,
    task::{Wake, Waker},
    thread::{self, Thread},
};

use holdall_kernel::{HeapUsage, Kernel, Next, Platform, Power, forth3::Engine, time::Instant};

use crate::{
    cli::EngineKind,
    clock::{OwnClock, Setter},
    heap,
};

struct Process {
    boot: std::time::Instant,
    clock: Rc<OwnClock>,
    memory: usize,
    engine: EngineKind,
    power: Rc<Cell<Option<Power>>>,
}

impl Platform for Process {
    fn now(&self) -> Instant {
        Instant::BOOT + self.boot.elapsed()
    }

    fn heap(&self) -> HeapUsage {
        HeapUsage {
            used: heap::used(),
            total: self.memory,
        }
    }

    fn power(&self, action: Power) {
        self.power.set(Some(action));
    }

    fn engine(&self) -> Option<Engine> {
        match self.engine {
            EngineKind::Interpreter => None,
            EngineKind::Native => forth3_native::engine(),
        }
    }

    fn unix_time(&self) -> Option<u64> {
        self.clock.unix_time()
    }

    fn local_time(&self) -> Option<u64> {
        self.clock.local_time()
    }

    fn doorbell(&self) -> Waker {
        Arc::new(Unpark(thread::current())).into()
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.0.unpark();
    }
}

/// A kernel on the current thread.
pub(crate) struct Machine {
    pub(crate) kernel: Kernel,
    pub(crate) clock: Rc<OwnClock>,
    power: Rc<Cell<Option<Power>>>,
}

impl Machine {
    pub(crate) fn new(memory: usize, engine: EngineKind) -> Self {
        let (power, clock) = (Rc::default(), Rc::new(OwnClock::new()));
        let kernel = Kernel::new(Process {
            boot: std::time::Instant::now(),
            clock: Rc::clone(&clock),
            memory,
            engine,
            power: Rc::clone(&power),
        });
        kernel.attach_clock(Setter(Rc::clone(&clock)));
        Self {
            kernel,
            clock,
            power,
        }
    }

    /// Runs until something works the power switch.
    pub(crate) fn run(&self) -> Power {
        loop {
            let next = self.kernel.tick();
            if let Some(action) = self.power.take() {
                return action;
            }
            match next {
                Next::Now => {}
                Next::At(deadline) => thread::park_timeout(deadline - self.kernel.now()),
                Next::OnWake => thread::park(),
            }
        }
    }
}
