//! A thread for calls that block, so that the host's disk or bus holds up only the task
//! that is using it.

use std::{
    io, mem,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex, mpsc},
    thread,
};

use holdall_kernel::IrqQueue;

use crate::heap;

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

/// A thread that owns an `S` and runs one job on it at a time.
pub struct Worker<S> {
    jobs: mpsc::SyncSender<Job<S>>,
    /// For each finished job, how much the thread's heap count changed.
    finished: Arc<IrqQueue<isize, 1>>,
}

impl<S: Send + 'static> Worker<S> {
    /// Starts the thread.
    pub fn spawn(mut state: S) -> io::Result<Self> {
        let (jobs, inbox) = mpsc::sync_channel::<Job<S>>(1);
        let finished = Arc::new(IrqQueue::new());
        let outbox = Arc::clone(&finished);
        thread::Builder::new()
            .name("worker".into())
            .spawn(move || {
                let mut reported = heap::balance();
                for job in inbox {
                    job(&mut state);
                    // Since the last report, as making one can free the waker of a job that has ended.
                    let before = mem::replace(&mut reported, heap::balance());
                    let pushed = outbox.push(reported - before);
                    pushed.expect("jobs come one at a time");
                }
            })?;
        Ok(Self { jobs, finished })
    }

    /// Runs `job` on the thread. The future must be polled to its end.
    pub async fn run<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> T {
        let output = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&output);
        let job = move |state: &mut S| {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| job(state)));
            *slot.lock().expect("not poisoned") = Some(outcome);
        };
        let sent = self.jobs.send(Box::new(job));
        sent.expect("the thread lives as long as its worker");
        // Jobs free what we allocated and allocate what we will free.
        heap::adjust(self.finished.recv().await);
        let output = output.lock().expect("not poisoned").take();
        // A panic ends the whole process, which would otherwise wait for this thread for ever.
        (output.expect("the job has finished")).unwrap_or_else(|it| panic::resume_unwind(it))
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        sync::Barrier,
        task::{Context, Wake, Waker},
    };

    use super::*;

    /// Stands for a job that has ended, and that only its waker keeps allocated.
    struct Ended {
        _memory: [u8; 10_000],
        woken: Arc<Barrier>,
    }

    impl Wake for Ended {
        fn wake(self: Arc<Self>) {
            self.woken.wait();
        }
    }

    #[test]
    #[should_panic(expected = "in the job")]
    fn a_panic_reaches_the_caller() {
        pollster::block_on(Worker::spawn(()).unwrap().run(|()| panic!("in the job")));
    }

    #[test]
    fn a_waker_that_is_freed_on_the_thread_leaves_the_count() {
        let mut worker = Worker::spawn(()).unwrap();
        let step = Arc::new(Barrier::new(2));
        let before = heap::balance();
        {
            let waker = Waker::from(Arc::new(Ended {
                _memory: [0; _],
                woken: Arc::clone(&step),
            }));
            let started = Arc::clone(&step);
            let mut job = pin!(worker.run(move |()| started.wait()));
            let poll = job.as_mut().poll(&mut Context::from_waker(&waker));
            assert!(poll.is_pending());
            drop(waker);
            step.wait();
            step.wait();
            pollster::block_on(job);
        }
        pollster::block_on(worker.run(|()| ()));
        assert!(heap::balance() - before < 5000);
    }
}
