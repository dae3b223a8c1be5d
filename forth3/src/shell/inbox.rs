//! What has come in and not been read. The stream is read all the time, so that Ctrl-C gets through.
//!
//! Both ends are polled by one task, the reader's first, so only room for it needs a wake-up.

use alloc::collections::VecDeque;
use core::{
    future::{pending, poll_fn},
    task::Poll,
};

use embassy_futures::yield_now;
use embedded_io_async::{Error, ErrorKind, Read};
use spin::mutex::SpinMutex;

use crate::line::BREAK;

const CHUNK: usize = 32;

/// The lock is never contended. It is here so that the shell's future can be `Send`.
pub(super) struct Inbox(SpinMutex<State>);

#[derive(Default)]
pub(super) struct State {
    bytes: VecDeque<u8>,
    limit: usize,
    is_plain: bool,
    has_ended: bool,
    pub(super) is_interrupted: bool,
    /// When it is full, it takes input and drops it, as that is the only way to find a Ctrl-C.
    pub(super) may_drop: bool,
    /// Input has been dropped, so what is left cannot be trusted.
    pub(super) has_dropped: bool,
}

impl State {
    /// Whether there is a byte to read, beside an LF that `is_after_return`.
    pub(super) fn has_input(&self, is_after_return: bool) -> bool {
        self.bytes.len() > usize::from(is_after_return && self.bytes.front() == Some(&b'\n'))
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
    }

    fn has_room(&mut self) -> bool {
        self.bytes.len() + CHUNK <= self.limit && self.bytes.try_reserve(CHUNK).is_ok()
    }

    fn add(&mut self, byte: u8) {
        if byte == BREAK && !self.is_plain {
            self.clear();
            (self.is_interrupted, self.has_dropped) = (true, false);
        } else if self.bytes.len() < self.bytes.capacity() {
            self.bytes.push_back(byte);
        } else {
            self.has_dropped = true;
        }
    }
}

impl Inbox {
    pub(super) fn new(limit: usize, is_plain: bool) -> Self {
        let mut state = State {
            limit,
            is_plain,
            ..State::default()
        };
        // With this much, it can always make progress.
        state.has_room();
        Self(SpinMutex::new(state))
    }

    pub(super) fn with<R>(&self, look: impl FnOnce(&mut State) -> R) -> R {
        look(&mut self.0.lock())
    }

    /// Waits until `look` gives something.
    async fn watch<R>(&self, mut look: impl FnMut(&mut State) -> Option<R>) -> R {
        poll_fn(|_| self.with(&mut look).map_or(Poll::Pending, Poll::Ready)).await
    }

    /// Ends only if the stream fails.
    pub(super) async fn fill_from(&self, reader: &mut impl Read) -> ErrorKind {
        let mut chunk = [0; CHUNK];
        loop {
            self.watch(|state| (state.has_room() || state.may_drop).then_some(()))
                .await;
            match reader.read(&mut chunk).await {
                Ok(0) => break,
                Ok(len) => {
                    self.with(|state| chunk.iter().take(len).for_each(|&byte| state.add(byte)))
                }
                Err(error) => return error.kind(),
            }
            // A stream that is always ready must not keep the program from running.
            yield_now().await;
        }
        self.with(|state| state.has_ended = true);
        pending().await
    }

    /// The next byte, which is [`BREAK`] after a Ctrl-C. `None` is the end of the input.
    pub(super) async fn next(&self) -> Option<u8> {
        poll_fn(|context| {
            let state = &mut *self.0.lock();
            if core::mem::take(&mut state.is_interrupted) {
                return Poll::Ready(Some(BREAK));
            }
            let was_full = !state.has_room();
            let byte = state.bytes.pop_front();
            if was_full && state.has_room() {
                context.waker().wake_by_ref();
            }
            match byte {
                None if !state.has_ended => Poll::Pending,
                byte => Poll::Ready(byte),
            }
        })
        .await
    }

    /// Waits for a Ctrl-C, and takes it.
    pub(super) async fn interruption(&self) {
        self.watch(|state| core::mem::take(&mut state.is_interrupted).then_some(()))
            .await;
    }
}
