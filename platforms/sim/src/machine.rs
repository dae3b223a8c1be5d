//! The simulated machine: its clock, its memory and its main loop.

use std::{
    cell::Cell,
    rc::Rc,
    sync::Arc,
    task::{Wake, Waker},
    thread::{self, Thread},
    time::SystemTime,
};

use holdall_kernel::{HeapUsage, Kernel, Next, Platform, Power, forth3::Engine, time::Instant};

use crate::{cli::EngineKind, heap};

struct Desktop {
    boot: std::time::Instant,
    memory: usize,
    engine: EngineKind,
    power: Rc<Cell<Option<Power>>>,
}

impl Platform for Desktop {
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
        Some(SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs())
    }

    fn local_time(&self) -> Option<u64> {
        let now = chrono::Local::now().naive_local();
        now.and_utc().timestamp().try_into().ok()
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
    power: Rc<Cell<Option<Power>>>,
}

impl Machine {
    pub(crate) fn new(memory: usize, engine: EngineKind) -> Self {
        let power = Rc::default();
        let kernel = Kernel::new(Desktop {
            boot: std::time::Instant::now(),
            memory,
            engine,
            power: Rc::clone(&power),
        });
        Self { kernel, power }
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
