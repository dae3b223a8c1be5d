//! The bounded queue of messages inside a channel.
//!
//! Waiting and transferring are separate steps. A task waits until the channel
//! is ready, and then moves its message without suspending. So a task that is
//! killed or timed out while it waits never has a message in its hands.
//!
//! Only the first in line may go ahead. As it leaves, it wakes the next if there is
//! anything for that one too.

use alloc::{boxed::Box, collections::VecDeque, rc::Rc, vec::Vec};
use core::{
    cell::{Cell, RefCell},
    fmt,
    pin::pin,
    task::{Context, Poll},
};

use forth3::{Error, ThrowCode};

use super::{Charge, Fault, Object, Task, TaskId};
use crate::rt::{Kernel, Ticket, Waiters, try_copy, yield_now};

/// A message, as it is kept.
pub(crate) enum Item {
    Cell(i32),
    Bytes(Box<Parcel>),
}

/// A byte string, which counts against the quota of a task that sent it until it is received.
pub(crate) struct Parcel {
    pub(crate) bytes: Vec<u8>,
    pub(super) _charge: Option<Charge>,
}

impl Item {
    /// What a string costs beyond its own bytes.
    pub(crate) const OVERHEAD: usize = size_of::<Parcel>();

    pub(crate) fn bytes(text: &[u8], charge: Option<Charge>) -> Result<Self, Error> {
        let mut parcel = Box::new(Parcel {
            bytes: Vec::new(),
            _charge: charge,
        });
        parcel.bytes = try_copy(text).map_err(|_| Fault::OutOfMemory)?;
        Ok(Self::Bytes(parcel))
    }
}

/// What a task wants to do with a channel.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Send,
    Receive,
}

pub(crate) struct Queue {
    kernel: Kernel,
    pub(super) messages: RefCell<VecDeque<Item>>,
    capacity: usize,
    closed: Cell<bool>,
    senders: Waiters,
    receivers: Waiters,
    /// The task that `chan::select` has just served. It may receive ahead of the line.
    selected_by: Cell<Option<TaskId>>,
    pub(super) _charge: Option<Charge>,
}

impl Queue {
    /// Takes all of its memory now, so that sending a cell never needs any. `pay` is asked for
    /// that many bytes.
    pub(crate) fn new(
        kernel: &Kernel,
        capacity: usize,
        pay: impl FnOnce(usize) -> Result<Option<Charge>, Error>,
    ) -> Result<Rc<Self>, Error> {
        if capacity == 0 {
            let message = "a channel must hold at least one message";
            return Err(Error::new(ThrowCode::INVALID_ARGUMENT, message));
        }
        let queue_bytes = capacity.saturating_mul(size_of::<Item>());
        let charge = pay(queue_bytes.saturating_add(size_of::<Self>()))?;
        let channel = Rc::new(Self {
            kernel: kernel.clone(),
            messages: RefCell::default(),
            capacity,
            closed: Cell::new(false),
            senders: Waiters::default(),
            receivers: Waiters::default(),
            selected_by: Cell::new(None),
            _charge: charge,
        });
        let reserved = channel.messages.borrow_mut().try_reserve_exact(capacity);
        reserved.map_err(|_| Fault::OutOfMemory)?;
        Ok(channel)
    }

    pub(crate) fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn len(&self) -> usize {
        self.messages.borrow().len()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.get()
    }

    /// How many transfers there is room for, or how many messages there are.
    #[inline]
    fn available(&self, side: Side) -> usize {
        match side {
            Side::Send => self.capacity - self.len(),
            Side::Receive => self.len(),
        }
    }

    /// Whether nothing more will ever move on this side, so that order does not matter.
    #[inline]
    fn is_over(&self, side: Side) -> bool {
        self.is_closed() && (matches!(side, Side::Send) || self.len() == 0)
    }

    /// Whether a task that is not in line can go ahead, if only to find the channel closed.
    #[inline]
    pub(crate) fn is_ready(&self, side: Side, task: &Task) -> bool {
        let has_selected =
            || matches!(side, Side::Receive) && self.selected_by.get() == Some(task.id());
        self.is_open_to_all(side) || has_selected() && self.has_any(side)
    }

    /// Whether anybody who is not in line can.
    #[inline]
    pub(crate) fn is_open_to_all(&self, side: Side) -> bool {
        self.has_any(side) && self.waiters(side).is_turn_of(None) || self.is_over(side)
    }

    /// Whether a transfer could be made now, but for those who are in line.
    pub(crate) fn has_any(&self, side: Side) -> bool {
        self.available(side) > 0
    }

    /// Lets a task that has left the line without its message still be the next to receive.
    pub(crate) fn keep_turn_for(&self, task: &Task) {
        self.selected_by.set(Some(task.id()));
    }

    /// Refuses further messages. Those in the queue can still be received.
    pub(crate) fn close(&self) {
        self.closed.set(true);
        self.senders.wake_first(&self.kernel);
        self.receivers.wake_first(&self.kernel);
    }

    /// Queues a message if there is room, and says whether there was.
    #[inline]
    pub(crate) fn try_send(
        &self,
        message: impl FnOnce() -> Result<Item, Error>,
    ) -> Result<bool, Error> {
        if self.is_closed() {
            return Err(Fault::ChannelClosed.into());
        }
        if self.available(Side::Send) == 0 {
            return Ok(false);
        }
        self.messages.borrow_mut().push_back(message()?);
        self.receivers.wake_first(&self.kernel);
        Ok(true)
    }

    /// Shows the first message to `deliver`, and removes it only if that works.
    /// Says whether there was one.
    #[inline]
    pub(crate) fn try_receive(
        &self,
        deliver: impl FnOnce(&mut Item) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let mut messages = self.messages.borrow_mut();
        let Some(message) = messages.front_mut() else {
            return Ok(false);
        };
        deliver(message)?;
        messages.pop_front();
        self.selected_by.set(None);
        if self.is_closed() {
            self.receivers.wake_first(&self.kernel);
        }
        self.senders.wake_first(&self.kernel);
        Ok(true)
    }

    /// Receives the first message, if there is one and it is a cell.
    #[inline]
    pub(crate) fn take_cell(&self) -> Option<i32> {
        let &Item::Cell(cell) = self.messages.borrow().front()? else {
            return None;
        };
        self.try_receive(|_| Ok(())).ok().map(|_| cell)
    }

    fn waiters(&self, side: Side) -> &Waiters {
        match side {
            Side::Send => &self.senders,
            Side::Receive => &self.receivers,
        }
    }
}

impl Object for Queue {
    const KIND: &'static str = "channel";

    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let closed = if self.is_closed() { ", closed" } else { "" };
        write!(f, "{} of {}{closed}", self.len(), self.capacity)
    }
}

/// One task's place in line for a channel. Keep it until after the transfer.
pub(crate) struct Turn {
    pub(crate) channel: Rc<Queue>,
    side: Side,
    pub(super) ticket: Option<Ticket>,
}

impl Turn {
    pub(crate) fn new(channel: Rc<Queue>, side: Side) -> Self {
        Self {
            channel,
            side,
            ticket: None,
        }
    }

    #[inline]
    pub(crate) fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let (channel, side) = (&self.channel, self.side);
        if channel.is_over(side) {
            // A task that waits on other channels too must not stay in the way.
            self.leave();
            return Poll::Ready(());
        } else if channel.available(side) > 0 && channel.waiters(side).is_turn_of(self.ticket) {
            return Poll::Ready(());
        }
        if self.ticket.is_none() {
            channel.selected_by.set(None);
        }
        channel.waiters(side).enter(&mut self.ticket, cx.waker());
        Poll::Pending
    }

    /// As [`Self::poll_ready`], for a future, whose waker may change from one poll to the next.
    pub(crate) fn poll_as_future(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(ticket) = self.ticket {
            self.channel.waiters(self.side).renew(ticket, cx.waker());
        }
        self.poll_ready(cx)
    }

    /// As [`Self::poll_ready`], but also over once those ahead have left nothing. Until then the
    /// line is moving, so this takes only a few turns.
    pub(crate) fn poll_chance(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if !self.channel.has_any(self.side) || self.poll_ready(cx).is_ready() {
            return Poll::Ready(());
        }
        pin!(yield_now()).poll(cx)
    }

    #[inline]
    fn leave(&mut self) {
        let (channel, side) = (&self.channel, self.side);
        if let Some(ticket) = self.ticket.take() {
            channel.waiters(side).leave(ticket);
            if channel.available(side) > 0 || channel.is_closed() {
                channel.waiters(side).wake_first(&channel.kernel);
            }
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.leave();
    }
}
