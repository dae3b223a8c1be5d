//! The job that moves bytes between the ports and the platform's line.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::{
    cell::RefCell,
    future::poll_fn,
    mem,
    task::{Context, Poll},
};

use embassy_futures::select::{Either, select};
use holdall_wire::{
    Port,
    frame::{self, DELIMITER, MAX_PAYLOAD},
};

use super::{Host, Loss, Serial, receiver::Receiver};
use crate::rt::{Kernel, Yield};

/// How much we read before the ports' readers get a turn.
const READ_SIZE: usize = 512;

/// A UART or a socket. One job calls both methods, so one waker serves both.
///
/// ```
/// use holdall_kernel::sermux::{LineEvent, LineKind, SerialLine};
/// use std::{cell::RefCell, io::Read, rc::Rc, task::{Context, Poll}};
///
/// struct Recording {
///     typed: &'static [u8],
///     shown: Rc<RefCell<Vec<u8>>>,
/// }
///
/// impl SerialLine for Recording {
///     fn poll_receive(&mut self, _: &mut Context<'_>, buffer: &mut [u8]) -> Poll<LineEvent> {
///         match self.typed.read(buffer) {
///             Ok(count @ 1..) => Poll::Ready(LineEvent::Data(count)),
///             // A real line keeps the waker, and wakes it when more comes.
///             _ => Poll::Pending,
///         }
///     }
///
///     fn poll_send(&mut self, _: &mut Context<'_>, bytes: &[u8]) -> Poll<usize> {
///         self.shown.borrow_mut().extend(bytes);
///         Poll::Ready(bytes.len())
///     }
/// }
///
/// # let machine = holdall_kernel::testing::Machine::new();
/// # let kernel = machine.kernel();
/// let shown = Rc::default();
/// let line = Recording { typed: b"6 7 * .\r", shown: Rc::clone(&shown) };
/// kernel.attach_serial(line, LineKind::Uart);
///
/// // Once the main loop has run:
/// # machine.run_for(holdall_kernel::time::Duration::from_secs(1));
/// assert!(String::from_utf8_lossy(&shown.borrow()).contains("42 ok."));
/// ```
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
    /// Always connected. It is a plain text console until a frame arrives.
    Uart,
    /// Has clients that come and go, and carries frames from the first byte. A client that types
    /// a line instead gets a plain text console.
    Socket,
}

/// Why the line starts afresh.
enum Change {
    Connected,
    Disconnected,
    /// A terminal has taken the place of a program, and has typed this.
    Terminal(Vec<u8>),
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
        serial.serve_terminal(kernel);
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
        let mut typed = Vec::new();
        loop {
            // Half a frame, in either direction, ends with its connection.
            let receive = self.receive(mem::take(&mut typed));
            let Either::First(change) = select(receive, self.send()).await else {
                continue;
            };
            serial
                .drops
                .count(Loss::Unsent, None, serial.in_flight.take());
            serial.set_host(Host::Absent);
            match change {
                Change::Connected => serial.set_host(Host::Framed),
                Change::Disconnected => {}
                Change::Terminal(text) => {
                    serial.serve_terminal(&self.kernel);
                    typed = text;
                }
            }
        }
    }

    /// Hands out what was `typed` and then what arrives, until the host changes.
    async fn receive(&self, typed: Vec<u8>) -> Change {
        let mut receiver = Receiver::new(&self.kernel, &self.serial, self.kind);
        receiver.take(&typed).await;
        drop(typed);
        let mut buffer = [0; READ_SIZE];
        let change = loop {
            let event = poll_fn(|cx| self.line.borrow_mut().poll_receive(cx, &mut buffer));
            let event = match receiver.patience() {
                Some(patience) => self.kernel.timeout(patience, event).await.ok(),
                None => Some(event.await),
            };
            let typed = match event {
                Some(LineEvent::Data(count)) => {
                    receiver.take(&buffer[..count.min(READ_SIZE)]).await;
                    receiver.paste()
                }
                Some(LineEvent::Lost(count)) => {
                    receiver.lose(count);
                    None
                }
                Some(LineEvent::Connected) => break Change::Connected,
                Some(LineEvent::Disconnected) => break Change::Disconnected,
                None => receiver.after_silence().await,
            };
            if let Some(text) = typed {
                return Change::Terminal(text);
            }
            Yield::pause().await;
        };
        receiver.finish();
        change
    }

    /// Sends the ports' output for ever, one frame from each in turn.
    async fn send(&self) {
        let Serial { ports, host, .. } = &*self.serial;
        let mut port = Port::CONTROL;
        let mut after_text = self.kind == LineKind::Uart || host.get() == Host::Text;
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
