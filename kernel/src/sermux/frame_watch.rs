//! Looks for a program's frames in a terminal's text.
//!
//! A zero byte proves nothing: noise, a break, Ctrl-Space and telnet's Enter all send one. So what
//! may be a frame is held back until it has turned out to be one, or to be text after all.

use alloc::vec::Vec;
use core::mem::take;

use holdall_wire::{
    Port,
    frame::{DELIMITER, Frame, MAX_PAYLOAD},
};

use super::{MAX_FRAME, ports::Ports, typing_watch::is_typed};
use crate::rt::Duration;

/// How long a key may be held back. Nobody notices this, and no frame has such a gap as a rule.
const GLANCE: Duration = Duration::from_millis(20);
/// How long the rest is awaited of what began as only a frame does.
const PATIENCE: Duration = Duration::from_secs(1);
/// A frame of ours, with its port and its COBS codes.
const USUAL_FRAME: usize = MAX_PAYLOAD + 4;

/// What the bytes have turned out to be.
pub(super) enum Finding {
    /// Zeros are left out.
    Text(Vec<u8>),
    /// Whole frames, as encoded. The host is a program.
    Frames(Vec<u8>),
    /// This many bytes were meant as frames, and are of no use.
    Damaged(usize),
}

#[derive(Default)]
pub(super) struct FrameWatch {
    held: Vec<u8>,
    /// Whether a zero came just before what is held.
    after_zero: bool,
}

impl FrameWatch {
    /// Takes the first of `bytes`, and as many more as are plainly text.
    pub(super) fn take(&mut self, bytes: &mut &[u8], ports: &Ports) -> Option<Finding> {
        if self.held.is_empty() && !self.after_zero {
            // crowtty sends no zero first, but a frame for a port below 256 begins with 1 or 2.
            let plain = bytes.iter().take_while(|&&byte| byte > 2).count();
            if plain > 0 {
                return Some(Finding::Text(bytes.split_off(..plain)?.to_vec()));
            }
        }
        match *bytes.split_off_first()? {
            DELIMITER => self.end_segment(ports),
            byte => {
                self.held.push(byte);
                // Holding much of a paste back would look like its end.
                let is_text = self.held.len() == USUAL_FRAME + 1
                    && self.looks_typed()
                    && !self.held.contains(&DELIMITER)
                    && !self.began_as_frame(ports);
                (is_text || self.held.len() > MAX_FRAME).then(|| self.release(ports))
            }
        }
    }

    /// How long a silence must last before [`Self::release`] is due, if anything is held.
    pub(super) fn patience(&self, ports: &Ports) -> Option<Duration> {
        match self.held[..] {
            [] => None,
            [1 | 2] | [1, _] if self.after_zero => Some(PATIENCE),
            _ if self.began_as_frame(ports) => Some(PATIENCE),
            _ => Some(GLANCE),
        }
    }

    /// Gives up waiting for a frame.
    pub(super) fn release(&mut self, ports: &Ports) -> Finding {
        let has_frame = self.held.contains(&DELIMITER);
        let is_damaged = self.began_as_frame(ports) || has_frame && !self.looks_typed();
        self.after_zero = self.held.last() == Some(&DELIMITER);
        let mut held = take(&mut self.held);
        held.retain(|&byte| byte != DELIMITER);
        if is_damaged {
            Finding::Damaged(held.len())
        } else {
            Finding::Text(held)
        }
    }

    fn end_segment(&mut self, ports: &Ports) -> Option<Finding> {
        let segment = self.held.rsplit(|&byte| byte == DELIMITER).next()?;
        if segment.is_empty() {
            self.after_zero |= self.held.is_empty();
            return None;
        }
        let Some(Frame { port, .. }) = Frame::decode(segment) else {
            let finding = self.release(ports);
            self.after_zero = true;
            return Some(finding);
        };
        self.held.push(DELIMITER);
        // Text now and then decodes as a frame, for a port that two characters spell. If this is
        // a real one, the query that follows it will tell.
        let is_certain = port.0 < 256 || ports.is_open(port);
        is_certain.then(|| Finding::Frames(take(self).held))
    }

    fn looks_typed(&self) -> bool {
        self.held.iter().take(3).all(|&byte| is_typed(byte))
    }

    /// Whether a zero was followed by the number of an open port, in COBS.
    fn began_as_frame(&self, ports: &Ports) -> bool {
        let port = match self.held[..] {
            [1, 1, ..] => [0, 0],
            [1, _, high, ..] => [0, high],
            [2, low, ..] => [low, 0],
            [_, low, high, ..] => [low, high],
            _ => return false,
        };
        self.after_zero && ports.is_open(Port(u16::from_le_bytes(port)))
    }
}
