//! How tasks read a console.

use alloc::{boxed::Box, vec::Vec};
use core::{cell::Cell, future::poll_fn, pin::pin, task::Poll};

use super::{BREAK, Entry, Role, Shared, Tty, is_line_end};
use crate::rt::Instant;

impl Shared {
    pub(super) fn is_break(&self, byte: u8) -> bool {
        byte == BREAK && self.heeds_breaks.get()
    }

    /// The count, if any, that this byte is part of while it is in `input`.
    pub(super) fn tally(&self, byte: u8) -> Option<&Cell<usize>> {
        if self.is_break(byte) {
            Some(&self.breaks)
        } else {
            is_line_end(byte).then_some(&self.line_ends)
        }
    }

    fn take_byte(&self) -> Option<u8> {
        let byte = self.input.peek()?;
        if let Some(count) = self.tally(byte) {
            count.update(|count| count - 1);
        }
        if self.is_break(byte) {
            self.is_in_paste.set(false);
        }
        self.input.discard(1);
        self.vain_polls.set(None);
        Some(byte)
    }

    pub(super) fn skip(&self, count: usize) {
        for _ in 0..count {
            self.take_byte();
        }
    }
}

impl Tty {
    /// The next byte of input, left in the queue.
    pub fn peek(&self) -> Option<u8> {
        if !self.shared.input_sought.replace(true) {
            self.shared.input.notify();
        }
        let byte = self.shared.peek_past_brackets()?;
        let withheld = self.shared.is_break(byte) || self.is_claimed();
        (self.role == Role::Exclusive || !withheld).then_some(byte)
    }

    /// Whether a byte is waiting, for a program that polls instead of blocking.
    pub(crate) fn poll_input(&self, now: Instant) -> bool {
        let ready = self.peek().is_some();
        if !ready && self.role != Role::Background {
            let polls = &self.shared.vain_polls;
            polls.set(Some((polls.get().map_or(now, |(first, _)| first), now)));
        }
        ready
    }

    /// The next byte of input, if one is waiting.
    pub fn try_read_byte(&self) -> Option<u8> {
        self.peek().and_then(|_| self.shared.take_byte())
    }

    /// Waits for a byte; `None` is the end of input. Cancelling loses nothing.
    pub async fn read_byte(&self) -> Option<u8> {
        self.readable().await;
        self.try_read_byte()
    }

    /// Whether the input has ended, and all of it has been read.
    pub fn has_ended(&self) -> bool {
        self.shared.input.is_closed() && self.shared.input.is_empty()
    }

    /// Waits until there is a byte to read, or the input has ended.
    pub async fn readable(&self) {
        self.await_input(|| self.peek().is_some()).await;
    }

    async fn await_input(&self, enough: impl Fn() -> bool) {
        let input = &self.shared.input;
        let ready = || enough() || self.has_ended();
        if !ready() {
            let _blocked = (self.role != Role::Background).then(|| Blocked::new(&self.shared));
            input.until(ready).await;
        }
    }

    /// Waits for a condition on the input, without counting as a reader that is waiting for more.
    pub(in crate::io) async fn watch_input(&self, condition: impl FnMut() -> bool) {
        self.shared.input.until(condition).await;
    }

    /// After a CR, drops the LF that is part of it, however late that comes.
    pub(in crate::io) fn skip_line_feed(&self) {
        match self.shared.input.peek() {
            Some(b'\n') => self.shared.skip(1),
            next => self.shared.lf_is_due.set(next.is_none()),
        }
    }

    /// Reads a line that ends in CR, LF or both, with no echo. It stays in the
    /// queue until it is whole, so cancelling loses nothing.
    pub(crate) async fn read_plain_line(&self) -> Entry {
        let shared = &*self.shared;
        let mut too_long = false;
        loop {
            let ended = || shared.line_ends.get() + shared.breaks.get() > 0;
            let stuck = || shared.input.room() == 0 || shared.input.is_closed();
            self.await_input(|| self.peek().is_some() && (ended() || stuck()))
                .await;
            if !ended() && shared.input.room() == 0 {
                shared.skip(shared.input.len());
                too_long = true;
                continue;
            }
            let mut text = Vec::new();
            let end = loop {
                match self.try_read_byte() {
                    Some(byte) if shared.tally(byte).is_none() => text.push(byte),
                    end => break end,
                }
            };
            if end == Some(b'\r') {
                self.skip_line_feed();
            }
            return match end {
                Some(BREAK) => Entry::Cancelled,
                // Only an exclusive handle may take the break that ends this line.
                None if !shared.input.is_empty() => continue,
                _ if too_long => Entry::TooLong,
                None if text.is_empty() => Entry::End,
                _ => Entry::Text(text),
            };
        }
    }

    /// Waits for a Ctrl-C that no exclusive handle is there to read, and
    /// discards the input up to and including it.
    pub async fn interrupted(&self) {
        let shared = &self.shared;
        let pending = || shared.breaks.get() > 0 && !self.is_claimed();
        shared.input.until(pending).await;
        if let Some(position) = shared.input.position(|byte| byte == BREAK) {
            shared.skip(position + 1);
        }
        self.uncover();
    }

    /// Takes down what the running line has put up over the text.
    pub(crate) fn uncover(&self) {
        if let Some(undo) = self.shared.on_interrupt.take() {
            undo();
        }
    }

    /// As [`Self::interrupted`], for a job whose waker never changes. Most of its polls are for
    /// something else, and then this takes no lock.
    pub(crate) async fn interrupted_seldom(&self) {
        let (mut interrupted, mut seen) = (pin!(self.interrupted()), None);
        poll_fn(|cx| {
            let changes = Some(self.shared.input.changes());
            match core::mem::replace(&mut seen, changes) == changes {
                true => Poll::Pending,
                false => interrupted.as_mut().poll(cx),
            }
        })
        .await
    }

    /// Sets what is done if [`Self::interrupted`] comes to pass.
    pub(crate) fn on_interrupt(&self, undo: Option<Box<dyn FnOnce()>>) {
        self.shared.on_interrupt.set(undo);
    }

    /// Whether an exclusive handle gets the input.
    pub(super) fn is_claimed(&self) -> bool {
        self.shared.claims.get() > 0
    }
}

/// Counts a reader as blocked for as long as it lives.
struct Blocked<'a>(&'a Shared);

impl<'a> Blocked<'a> {
    fn new(shared: &'a Shared) -> Self {
        shared.blocked_readers.update(|readers| readers + 1);
        Self(shared)
    }
}

impl Drop for Blocked<'_> {
    fn drop(&mut self) {
        self.0.blocked_readers.update(|readers| readers - 1);
    }
}
