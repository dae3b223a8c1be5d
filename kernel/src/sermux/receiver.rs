//! Hands out what arrives from one host: frames to their ports, and text to the first shell.

use alloc::{rc::Rc, vec::Vec};

use holdall_wire::{
    Port,
    frame::{Frame, Segment, Splitter},
};

use super::{
    Host, LineKind, Loss, MAX_FRAME, Serial,
    control::Control,
    frame_watch::{Finding, FrameWatch},
    typing_watch::TypingWatch,
};
use crate::{
    io::BREAK,
    rt::{Duration, Instant, Kernel},
};

/// A paste has ended when nothing has come for this long.
const END_OF_PASTE: Duration = Duration::from_millis(500);
const OVERRUN_NOTICE: &str = "serial: input came too fast; the rest of it was dropped\n";

pub(super) struct Receiver<'a> {
    kernel: &'a Kernel,
    serial: &'a Rc<Serial>,
    kind: LineKind,
    control: Control,
    splitter: Splitter,
    frames: FrameWatch,
    /// `None` once a socket's client has sent a frame: no terminal can take its place.
    typing: Option<TypingWatch>,
    /// When text last came, while the rest of a paste that has a hole in it is being dropped.
    overrun_at: Option<Instant>,
}

impl<'a> Receiver<'a> {
    pub(super) fn new(kernel: &'a Kernel, serial: &'a Rc<Serial>, kind: LineKind) -> Self {
        Self {
            kernel,
            serial,
            kind,
            control: Control::new(kernel, serial, kind),
            splitter: Splitter::new(MAX_FRAME),
            frames: FrameWatch::default(),
            typing: Some(TypingWatch::default()),
            overrun_at: None,
        }
    }

    pub(super) async fn take(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            if !self.is_text() {
                self.take_frames(&mut bytes);
            } else if let Some(finding) = self.frames.take(&mut bytes, &self.serial.ports) {
                self.act_on(finding).await;
            }
        }
    }

    /// Notes that the line has lost bytes here.
    pub(super) fn lose(&mut self, count: usize) {
        self.serial.drops.count(Loss::Overrun, None, count);
        if self.is_text() {
            self.overrun_at = Some(self.kernel.now());
            self.tell_of_overrun();
        }
    }

    /// How long a silence must last to mean something.
    pub(super) fn patience(&self) -> Option<Duration> {
        if self.is_text() {
            self.frames.patience(&self.serial.ports)
        } else {
            self.typing.as_ref()?.patience()
        }
    }

    /// Acts on such a silence, and returns what was typed if a terminal has taken the line over.
    pub(super) async fn after_silence(&mut self) -> Option<Vec<u8>> {
        if !self.is_text() {
            return self.typing.take().map(TypingWatch::into_text);
        }
        let finding = self.frames.release(&self.serial.ports);
        self.act_on(finding).await;
        None
    }

    /// Likewise returns what was typed, if there is too much of it to be anything else.
    pub(super) fn paste(&mut self) -> Option<Vec<u8>> {
        let typing = self.typing.take_if(|typing| typing.is_certain());
        typing.map(TypingWatch::into_text)
    }

    /// Counts the half frame that a host has left behind.
    pub(super) fn finish(mut self) {
        if let Some(unfinished) = self.splitter.finish() {
            self.discard(&unfinished);
        }
    }

    fn is_text(&self) -> bool {
        self.serial.host.get() == Host::Text
    }

    /// Waits for the shell to catch up, or the answers to its type-ahead would bury the news.
    fn tell_of_overrun(&self) {
        if self.serial.overrun_is_untold.replace(true) {
            return;
        }
        let (kernel, serial) = (self.kernel.clone(), Rc::clone(self.serial));
        self.kernel.spawn("overrun", async move {
            let shell = serial.shells.first();
            shell.print_when_idle(&kernel, OVERRUN_NOTICE).await;
            serial.overrun_is_untold.set(false);
        });
    }

    async fn act_on(&mut self, finding: Finding) {
        match finding {
            Finding::Text(text) => self.type_text(&text).await,
            Finding::Damaged(count) => self.serial.drops.count(Loss::Damaged, None, count),
            Finding::Frames(frames) => {
                self.serial.set_host(Host::Framed);
                self.take_frames(&mut frames.as_slice());
            }
        }
    }

    async fn type_text(&mut self, mut text: &[u8]) {
        let now = self.kernel.now();
        if (self.overrun_at.take()).is_some_and(|then| now - then < END_OF_PASTE) {
            self.overrun_at = Some(now);
            self.serial.drops.count(Loss::Overrun, None, text.len());
            text = if text.contains(&BREAK) { &[BREAK] } else { &[] };
        }
        // With one port there is no other to stall, so wait rather than drop.
        self.serial.shells.first().feed(text).await;
    }

    /// Takes bytes until there are no more, or the host has said goodbye.
    fn take_frames(&mut self, bytes: &mut &[u8]) {
        let now = self.kernel.now();
        while !self.is_text()
            && let Some(&byte) = bytes.split_off_first()
        {
            if let Some(typing) = &mut self.typing {
                typing.push(byte, now);
            }
            let Some(segment) = self.splitter.push(byte) else {
                continue;
            };
            let frame = match &segment {
                Segment::Bytes(encoded) => Frame::decode(encoded),
                Segment::TooLong(_) => None,
            };
            match frame {
                Some(frame) => self.deliver(&frame),
                None => self.discard(&segment),
            }
        }
    }

    fn deliver(&mut self, Frame { port, payload }: &Frame) {
        let serial = self.serial;
        let is_open = serial.ports.is_open(*port);
        if is_open && self.kind == LineKind::Socket {
            self.typing = None;
        } else if let Some(typing) = &mut self.typing {
            typing.saw_frame(is_open);
        }
        let (taken, loss) = if *port == Port::CONTROL {
            return self.control.take(payload);
        } else if let Some(shell) = serial.shells.on(*port) {
            (shell.try_feed(self.kernel, payload), Loss::Overflow)
        } else if let Some(inbox) = serial.ports.inbox(*port) {
            (inbox.try_write(payload).unwrap_or(0), Loss::Overflow)
        } else {
            (0, Loss::Unopened)
        };
        serial.drops.count(loss, Some(*port), payload.len() - taken);
    }

    fn discard(&self, segment: &Segment) {
        let bytes = match segment {
            Segment::Bytes(bytes) => bytes.len(),
            Segment::TooLong(length) => *length,
        };
        self.serial.drops.count(Loss::Damaged, None, bytes);
    }
}
