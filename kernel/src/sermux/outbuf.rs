//! What a task with a port has printed, kept for `sermux::write_outbuf`.

use alloc::{
    collections::VecDeque,
    rc::{Rc, Weak},
    vec::Vec,
};
use core::mem;

use super::ports::OpenPort;
use crate::{
    rt::Kernel,
    task::{Task, TaskLocal, reserve},
};

/// The most text that is kept.
const MAX_TEXT: usize = 1 << 20;

pub(super) struct Outbuf {
    kernel: Kernel,
    text: VecDeque<u8>,
    /// Printed after `text`, with no room to keep it.
    lost: usize,
    /// The task's ports, each with the length of `text` when it was opened.
    ports: Vec<(Weak<OpenPort>, usize)>,
}

impl Outbuf {
    fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            text: VecDeque::new(),
            lost: 0,
            ports: Vec::new(),
        }
    }

    /// Keeps what `task` prints from now on, for as long as `port` is open.
    pub(super) fn keep_for(task: &mut Task, port: &Rc<OpenPort>) {
        let outbuf = task.local_or(|task| Self::new(task.kernel().clone()));
        outbuf.forget_closed_ports();
        outbuf.ports.push((Rc::downgrade(port), outbuf.text.len()));
    }

    /// Sends what was printed since `port` was opened or any port was last served.
    /// Says how many more bytes there had been no room for.
    pub(super) async fn send(&mut self, port: &Rc<OpenPort>) -> usize {
        for (other, opened_at) in &mut self.ports {
            let earlier = mem::take(opened_at);
            if other.as_ptr() == Rc::as_ptr(port) {
                self.text.drain(..earlier);
            }
        }
        // Text leaves only as the port takes it, so a timeout loses none.
        while !self.text.is_empty() {
            port.room_for(1).await;
            let sent = port.try_write(self.text.as_slices().0);
            self.text.drain(..sent);
        }
        self.text = VecDeque::new();
        mem::take(&mut self.lost)
    }

    fn forget_closed_ports(&mut self) {
        self.ports.retain(|(port, _)| port.strong_count() > 0);
        if self.ports.is_empty() {
            (self.text, self.lost) = (VecDeque::new(), 0);
        }
    }

    /// A thousand printing children must not eat into the kernel's reserve.
    fn make_room(&mut self, more: usize) -> bool {
        let length = self.text.len() + more;
        let affordable = || {
            let heap = self.kernel.heap();
            heap.free() >= reserve(&self.kernel, heap) + 2 * length
        };
        length <= self.text.capacity() || affordable() && self.text.try_reserve(more).is_ok()
    }
}

impl TaskLocal for Outbuf {
    fn inherit(&self) -> Option<Self> {
        let open = self.ports.iter().filter(|(it, _)| it.strong_count() > 0);
        let ports: Vec<_> = open.map(|(port, _)| (Weak::clone(port), 0)).collect();
        (!ports.is_empty()).then(|| Self {
            ports,
            ..Self::new(self.kernel.clone())
        })
    }

    fn printed(&mut self, bytes: &[u8]) {
        self.forget_closed_ports();
        if self.ports.is_empty() {
            return;
        }
        let fitting = bytes.len().min(MAX_TEXT - self.text.len());
        let keeps = self.lost == 0 && self.make_room(fitting);
        let (kept, lost) = bytes.split_at(if keeps { fitting } else { 0 });
        self.text.extend(kept);
        self.lost = self.lost.saturating_add(lost.len());
    }
}
