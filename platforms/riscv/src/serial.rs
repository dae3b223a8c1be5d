//! An interrupt-driven serial line, on any UART of the 16550 kind.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use core::cell::RefCell;
use core::task::{Context, Poll};
use core::time::Duration;

use critical_section::Mutex;
use holdall_kernel::Kernel;
use holdall_kernel::sermux::{LineEvent, LineKind, SerialLine};

use crate::wait::Signal;
use crate::{clock, plic};

/// More than a second of input at 115200 baud.
const BACKLOG: usize = 16 * 1024;
/// The most bytes moved with interrupts masked. An emulated UART never runs full or dry.
const BURST: usize = 64;
/// Far longer than a full FIFO takes to drain.
const PATIENCE: Duration = Duration::from_millis(100);

/// A UART's registers. None of the required methods waits.
pub trait Uart {
    /// Clears the causes of interrupts that receiving and masking do not clear.
    fn acknowledge(&mut self) {}

    /// Whether input was lost since the last call.
    fn overran(&mut self) -> bool;

    /// The next byte of input.
    fn receive(&mut self) -> Option<u8>;

    /// Queues a byte, if there is room.
    fn send(&mut self, byte: u8) -> bool;

    /// Whether the last bit has left.
    fn is_drained(&mut self) -> bool;

    /// Chooses what interrupts.
    fn interrupt_on(&mut self, received: bool, room_to_send: bool);

    /// Spins until all that was queued has left.
    fn drain(&mut self) {
        // A stuck UART must not hold up a reset.
        let _ = clock::spin_until(PATIENCE, || self.is_drained());
    }

    /// Prints by polling, with CRLF for LF. A stuck UART loses the rest.
    fn print(&mut self, text: &str) {
        let returns = |byte| (byte == b'\n').then_some(b'\r');
        let mut bytes = text
            .bytes()
            .flat_map(|byte| returns(byte).into_iter().chain([byte]));
        let _ = bytes.try_for_each(|byte| clock::spin_until(PATIENCE, || self.send(byte)));
    }

    /// Prints a report between two zero bytes. They end any frame that was cut short, so that a
    /// program that speaks sermux shows the report as text.
    fn print_report(&mut self, report: &str) {
        for part in ["\0\n", report, "\n\0"] {
            self.print(part);
        }
        self.drain();
    }
}

/// The kernel's end of a UART.
pub struct Line<U: 'static>(&'static Shared<U>);

struct Shared<U> {
    port: Mutex<RefCell<Port<U>>>,
    received: Signal,
    room_to_send: Signal,
}

struct Port<U> {
    uart: U,
    backlog: VecDeque<u8>,
    /// After an overrun, how much of the backlog came before it.
    before_loss: Option<usize>,
    wants_to_send: bool,
}

impl<U: Uart + Send> Line<U> {
    /// Starts collecting input at once, so that none is lost while the kernel starts.
    pub fn new(uart: U, source: plic::Source) -> Self {
        let port = Port {
            uart,
            backlog: VecDeque::with_capacity(BACKLOG),
            before_loss: None,
            wants_to_send: false,
        };
        let shared: &Shared<U> = Box::leak(Box::new(Shared {
            port: Mutex::new(RefCell::new(port)),
            received: Signal::new(),
            room_to_send: Signal::new(),
        }));
        plic::attach(source, move || shared.interrupt());
        shared.with(|_| ());
        Self(shared)
    }

    /// Makes this the kernel's serial line, with its shells and its traces.
    pub fn serve(self, kernel: &Kernel) {
        kernel.attach_serial(self, LineKind::Uart);
        kernel.serial().trace_to_host();
    }
}

impl<U: Uart> Shared<U> {
    /// Runs `action`, and then enables the interrupts that the port has a use for. With a full
    /// backlog, input stays in the UART: QEMU then holds the sender back.
    fn with<R>(&self, action: impl FnOnce(&mut Port<U>) -> R) -> R {
        critical_section::with(|cs| {
            let port = &mut *self.port.borrow_ref_mut(cs);
            let result = action(port);
            port.uart
                .interrupt_on(port.backlog.len() < BACKLOG, port.wants_to_send);
            result
        })
    }

    fn interrupt(&self) {
        self.with(|port| {
            port.uart.acknowledge();
            if port.uart.overran() {
                port.before_loss.get_or_insert(port.backlog.len());
            }
            let room = BURST.min(BACKLOG - port.backlog.len());
            port.backlog
                .extend((0..room).map_while(|_| port.uart.receive()));
            if !port.backlog.is_empty() {
                self.received.raise();
            }
            if core::mem::take(&mut port.wants_to_send) {
                self.room_to_send.raise();
            }
        });
    }
}

impl<U: Uart> SerialLine for Line<U> {
    fn poll_receive(&mut self, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<LineEvent> {
        self.0.received.subscribe(cx.waker());
        self.0.with(|port| {
            let intact = port.before_loss.unwrap_or(port.backlog.len());
            let count = buffer.len().min(intact);
            if count > 0 {
                buffer
                    .iter_mut()
                    .zip(port.backlog.drain(..count))
                    .for_each(|(slot, byte)| *slot = byte);
                port.before_loss = port.before_loss.map(|intact| intact - count);
                Poll::Ready(LineEvent::Data(count))
            } else if port.before_loss.take().is_some() {
                // The UART does not say how many.
                Poll::Ready(LineEvent::Lost(1))
            } else {
                Poll::Pending
            }
        })
    }

    fn poll_send(&mut self, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<usize> {
        self.0.room_to_send.subscribe(cx.waker());
        self.0.with(|port| {
            let sent = bytes
                .iter()
                .take(BURST)
                .take_while(|&&byte| port.uart.send(byte))
                .count();
            port.wants_to_send = sent == 0 && !bytes.is_empty();
            if port.wants_to_send {
                Poll::Pending
            } else {
                Poll::Ready(sent)
            }
        })
    }
}
