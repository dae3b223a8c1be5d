//! The job that moves bytes between the ports and the platform's line.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::{
    cell::RefCell,
    future::{pending, poll_fn},
    task::{Context, Poll},
};

use embassy_futures::select::{Either, select};
use holdall_wire::{
    Port,
    frame::{self, DELIMITER, Frame, MAX_PAYLOAD, Segment, Splitter},
};

use super::{Host, Loss, Serial, control::Control};
use crate::rt::{Duration, Kernel, Yield};

/// The longest frame that we take, as encoded.
const MAX_FRAME: usize = 4352;
/// How much we read before the ports' readers get a turn.
const READ_SIZE: usize = 512;
/// A person whose terminal has sent a stray zero gets plain text back by pressing
/// Enter this often and pausing. No program stops for so long in mid-frame.
const ENTERS: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);

/// A UART or a socket. One job calls both methods, so one waker serves both.
pub trait SerialLine: 'static {
    /// The next thing that happened on the line. Data goes in `buffer`.
    fn poll_receive(&mut self, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<LineEvent>;

    /// Sends or queues at least one of `bytes`, and says how many.
    fn poll_send(&mut self, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<usize>;
}

/// What [`SerialLine::poll_receive`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineEvent {
    /// This many bytes are in the buffer.
    Data(usize),
    /// At least this many bytes were lost to an overrun.
    Lost(usize),
    /// A client has connected to a socket, in place of any before it.
    Connected,
    /// A socket's client has gone.
    Disconnected,
}

/// How a line begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineKind {
    /// Always connected. It is a plain text console until a zero byte arrives.
    Uart,
    /// Has clients that come and go, and carries frames from the first byte.
    Socket,
}

struct Driver {
    kernel: Kernel,
    serial: Rc<Serial>,
    line: RefCell<Box<dyn SerialLine>>,
    kind: LineKind,
}

pub(super) fn start(
    kernel: &Kernel,
    serial: &Rc<Serial>,
    line: Box<dyn SerialLine>,
    kind: LineKind,
) {
    if kind == LineKind::Uart {
        serial.set_host(Host::Text);
        serial.shells.first().wake(kernel);
    }
    let driver = Driver {
        kernel: kernel.clone(),
        serial: Rc::clone(serial),
        line: RefCell::new(line),
        kind,
    };
    kernel.spawn("sermux", driver.run());
}

impl Driver {
    async fn run(self) {
        let serial = &self.serial;
        loop {
            // Half a frame, in either direction, ends with its connection.
            if let Either::First(host) = select(self.receive(), self.send()).await {
                serial
                    .drops
                    .count(Loss::Unsent, None, serial.in_flight.take());
                serial.set_host(Host::Absent);
                serial.set_host(host);
            }
        }
    }

    /// Hands out what arrives, until the host changes.
    async fn receive(&self) -> Host {
        let mut splitter = Splitter::new(MAX_FRAME);
        let mut control = Control::new(&self.kernel, &self.serial, self.kind);
        let mut buffer = [0; READ_SIZE];
        let mut enters = 0;
        let host = loop {
            let event = poll_fn(|cx| self.line.borrow_mut().poll_receive(cx, &mut buffer));
            let event = match select(event, self.call_for_text(enters)).await {
                Either::First(event) => event,
                Either::Second(()) => break Host::Text,
            };
            match event {
                LineEvent::Data(count) => {
                    let bytes = &buffer[..count.min(READ_SIZE)];
                    enters = bytes.iter().fold(enters, |run: usize, &byte| match byte {
                        b'\r' | b'\n' => run.saturating_add(1),
                        _ => 0,
                    });
                    self.take(bytes, &mut splitter, &mut control).await;
                }
                LineEvent::Lost(count) => self.serial.drops.count(Loss::Overrun, None, count),
                LineEvent::Connected => break Host::Framed,
                LineEvent::Disconnected => break Host::Absent,
            }
            Yield::pause().await;
        };
        if let Some(unfinished) = splitter.finish() {
            self.discard(&unfinished);
        }
        host
    }

    /// Ends if input that stops after this many line ends is a person's.
    async fn call_for_text(&self, enters: usize) {
        let is_framed = self.serial.host.get() == Host::Framed;
        if self.kind == LineKind::Uart && is_framed && enters >= ENTERS {
            self.kernel.sleep(PAUSE).await;
        } else {
            pending().await
        }
    }

    async fn take(&self, bytes: &[u8], splitter: &mut Splitter, control: &mut Control) {
        let serial = &self.serial;
        for piece in bytes.split_inclusive(|&byte| byte == DELIMITER) {
            if serial.host.get() == Host::Text {
                let text = piece.strip_suffix(&[DELIMITER]);
                // With one port there is no other to stall, so wait rather than drop.
                serial.shells.first().feed(text.unwrap_or(piece)).await;
                if text.is_some() {
                    serial.set_host(Host::Framed);
                }
            } else if let Some(segment) = piece.iter().find_map(|&byte| splitter.push(byte)) {
                let frame = match &segment {
                    Segment::Bytes(encoded) => Frame::decode(encoded),
                    Segment::TooLong(_) => None,
                };
                match frame {
                    Some(frame) if frame.port == Port::CONTROL => control.take(&frame.payload),
                    Some(frame) => self.deliver(&frame),
                    None => self.discard(&segment),
                }
            }
        }
    }

    fn deliver(&self, Frame { port, payload }: &Frame) {
        let serial = &self.serial;
        let (taken, loss) = if let Some(shell) = serial.shells.on(*port) {
            (shell.try_feed(&self.kernel, payload), Loss::Overflow)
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

    /// Sends the ports' output for ever, one frame from each in turn.
    async fn send(&self) {
        let Serial { ports, host, .. } = &*self.serial;
        let mut port = Port::CONTROL;
        let mut after_text = self.kind == LineKind::Uart;
        let mut payload = [0; MAX_PAYLOAD];
        let mut encoded = Vec::new();
        loop {
            let Some(next) = ports.next_to_send(port) else {
                self.serial
                    .until(|| ports.next_to_send(port).is_some())
                    .await;
                continue;
            };
            port = next;
            let count = ports.take_output(port, &mut payload);
            encoded.clear();
            if host.get() == Host::Text {
                encoded.extend(&payload[..count]);
            } else {
                // Without this, the first frame would be taken for more of the text.
                encoded.extend(after_text.then_some(DELIMITER));
                frame::encode(port, &payload[..count], &mut encoded);
            }
            after_text = host.get() == Host::Text;
            self.serial.in_flight.set(count);
            let mut rest = encoded.as_slice();
            while !rest.is_empty() {
                let sent = poll_fn(|cx| self.line.borrow_mut().poll_send(cx, rest)).await;
                rest = rest.get(sent..).unwrap_or_default();
            }
            self.serial.in_flight.set(0);
            self.serial.landings.update(|count| count.wrapping_add(1));
            self.serial.changed.wake_all();
        }
    }
}
