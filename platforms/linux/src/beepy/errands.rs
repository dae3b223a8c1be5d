//! Calls that wait for the I2C bus, made on a thread so that they hold up only the task that asked.

use std::{io, rc::Rc, sync::Arc};

use holdall_hosted::Worker;
use holdall_kernel::{IrqQueue, Kernel};
use maitake_sync::Mutex;

#[derive(Clone)]
pub(super) struct Errands {
    kernel: Kernel,
    worker: Arc<Mutex<Worker<()>>>,
}

impl Errands {
    pub(super) fn new(kernel: &Kernel) -> io::Result<Self> {
        Ok(Self {
            kernel: kernel.clone(),
            worker: Arc::new(Mutex::new(Worker::spawn(())?)),
        })
    }

    /// Unlike the worker's own, this future may be dropped. A job that has begun is finished.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        let mut worker = Arc::clone(&self.worker).lock_owned().await;
        let result = Rc::new(IrqQueue::<T, 1>::new());
        let slot = Rc::clone(&result);
        self.kernel.spawn("errand", async move {
            slot.send(worker.run(|()| job()).await).await;
        });
        result.recv().await
    }
}
