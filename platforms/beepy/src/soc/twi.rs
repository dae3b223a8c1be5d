//! TWI0, the I2C controller, at 100 kHz.
//!
//! The engine stops after every byte. Its interrupt handler takes each next step, so a transfer
//! runs at the speed of the bus however busy the kernel is.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::time::Duration;

use critical_section::Mutex;
use d1_pac::Interrupt;
use embedded_hal_async::i2c::{ErrorType, I2c, Operation};
use holdall_beepy_drivers::bus::Error;
use holdall_kernel::Kernel;
use holdall_riscv::wait::{Signal, poll_until};
use holdall_riscv::{clock, plic};
use scopeguard::{ScopeGuard, guard};

use super::ccu::{self, Block};
use super::gpio::{Bank, Function, Pin, Pull};
use super::{registers, source, store};

/// Allows for a device that stretches the clock, as the keyboard does for a millisecond an event.
pub(super) const PATIENCE: Duration = Duration::from_millis(50);
const BYTE_TIME: Duration = Duration::from_micros(90);

static TRANSFER: Mutex<RefCell<Option<Transfer>>> = Mutex::new(RefCell::new(None));
static FINISHED: Signal = Signal::new();

pub(crate) struct Twi0 {
    kernel: Kernel,
}

impl Twi0 {
    pub(crate) fn init(kernel: Kernel) -> Self {
        connect();
        plic::attach(source(Interrupt::TWI0), interrupt);
        Self { kernel }
    }

    async fn run(&mut self, address: u8, messages: Vec<Message>) -> Result<Vec<Message>, Error> {
        let bytes: usize = messages.iter().map(|message| 1 + message.bytes.len()).sum();
        let abort = guard((), |()| {
            critical_section::with(|cs| {
                TRANSFER.take(cs);
                reset();
            });
        });
        critical_section::with(|cs| {
            let transfer = Transfer {
                address,
                messages,
                message: 0,
                byte: 0,
                outcome: None,
            };
            TRANSFER.replace(cs, Some(transfer));
            registers()
                .TWI0
                .twi_cntr()
                .write(|w| w.bus_en().set_bit().int_en().set_bit().m_sta().set_bit());
        });
        let finished = || {
            critical_section::with(|cs| {
                TRANSFER.borrow_ref_mut(cs).take_if(|t| t.outcome.is_some())
            })
        };
        let limit = PATIENCE + BYTE_TIME * bytes as u32;
        let transfer = FINISHED
            .until(&self.kernel, limit, finished)
            .await
            .or(Err(Error::Timeout))?;
        if let Some(Err(error @ (Error::Arbitration | Error::Bus))) = transfer.outcome {
            return Err(error);
        }
        // A STOP raises no interrupt.
        let stopped = || !registers().TWI0.twi_cntr().read().m_stp().bit();
        poll_until(&self.kernel, PATIENCE, stopped)
            .await
            .or(Err(Error::Timeout))?;
        // Disarms the guard, as there is nothing left to stop.
        ScopeGuard::into_inner(abort);
        transfer.outcome.transpose().map(|_| transfer.messages)
    }
}

impl ErrorType for Twi0 {
    type Error = Error;
}

impl I2c for Twi0 {
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), Error> {
        let mut messages: Vec<Message> = Vec::new();
        for operation in &*operations {
            let (reads, bytes): (bool, &[u8]) = match operation {
                // The engine cannot address a device for reading and then take no byte.
                Operation::Read([]) => continue,
                Operation::Read(bytes) => (true, bytes),
                Operation::Write(bytes) => (false, bytes),
            };
            match messages.last_mut() {
                Some(last) if last.reads == reads => last.bytes.extend(bytes),
                _ => messages.push(Message {
                    reads,
                    bytes: bytes.into(),
                }),
            }
        }
        if messages.is_empty() {
            return Ok(());
        }
        let messages = self.run(address, messages).await?;
        let mut received = messages
            .into_iter()
            .filter(|m| m.reads)
            .flat_map(|m| m.bytes);
        for operation in operations {
            if let Operation::Read(buffer) = operation {
                buffer
                    .iter_mut()
                    .zip(&mut received)
                    .for_each(|(slot, byte)| *slot = byte);
            }
        }
        Ok(())
    }
}

/// The bytes between one START and the next START or STOP.
struct Message {
    reads: bool,
    bytes: Vec<u8>,
}

struct Transfer {
    address: u8,
    messages: Vec<Message>,
    message: usize,
    byte: usize,
    outcome: Option<Result<(), Error>>,
}

/// What the engine is to do next.
enum Step {
    Send(u8),
    Receive {
        last: bool,
    },
    Restart,
    Stop(Result<(), Error>),
    /// Nothing but a reset helps.
    Abandon(Error),
}

pub(super) mod status {
    pub(crate) const STARTED: u8 = 0x08;
    pub(crate) const RESTARTED: u8 = 0x10;
    pub(crate) const WRITE_ACCEPTED: u8 = 0x18;
    pub(crate) const WRITE_REFUSED: u8 = 0x20;
    pub(crate) const BYTE_ACCEPTED: u8 = 0x28;
    pub(crate) const BYTE_REFUSED: u8 = 0x30;
    pub(crate) const ARBITRATION_LOST: u8 = 0x38;
    pub(crate) const READ_ACCEPTED: u8 = 0x40;
    pub(crate) const READ_REFUSED: u8 = 0x48;
    pub(crate) const BYTE_RECEIVED: u8 = 0x50;
    pub(crate) const LAST_BYTE_RECEIVED: u8 = 0x58;
}

impl Transfer {
    fn step(&mut self, status: u8, received: impl FnOnce() -> u8) -> Step {
        let Some(Message { reads, bytes }) = self.messages.get_mut(self.message) else {
            return Step::Abandon(Error::Bus);
        };
        let left = bytes.len() - self.byte;
        match (status, *reads, left) {
            (status::STARTED | status::RESTARTED, ..) => {
                Step::Send(self.address << 1 | u8::from(*reads))
            }
            (status::WRITE_ACCEPTED | status::BYTE_ACCEPTED, false, 0) => self.next_message(),
            (status::WRITE_ACCEPTED | status::BYTE_ACCEPTED, false, _) => {
                self.byte += 1;
                Step::Send(bytes[self.byte - 1])
            }
            (status::READ_ACCEPTED, true, _) => Step::Receive { last: left == 1 },
            (status::BYTE_RECEIVED, true, 2..) => {
                bytes[self.byte] = received();
                self.byte += 1;
                Step::Receive { last: left == 2 }
            }
            (status::LAST_BYTE_RECEIVED, true, 1) => {
                bytes[self.byte] = received();
                self.next_message()
            }
            (status::WRITE_REFUSED | status::READ_REFUSED, ..) => Step::Stop(Err(Error::NoAnswer)),
            (status::BYTE_REFUSED, ..) => Step::Stop(Err(Error::Refused)),
            (status::ARBITRATION_LOST, ..) => Step::Abandon(Error::Arbitration),
            _ => Step::Abandon(Error::Bus),
        }
    }

    fn next_message(&mut self) -> Step {
        self.message += 1;
        self.byte = 0;
        if self.message < self.messages.len() {
            Step::Restart
        } else {
            Step::Stop(Ok(()))
        }
    }
}

/// Each write of the control register moves the bus on, so a step makes exactly one.
fn interrupt() {
    let twi = registers().TWI0;
    let control = twi.twi_cntr();
    if !control.read().int_flag().bit() {
        return;
    }
    critical_section::with(|cs| {
        let mut transfer = TRANSFER.borrow_ref_mut(cs);
        let Some(transfer) = transfer.as_mut() else {
            return reset();
        };
        let status = twi.twi_stat().read().sta().bits();
        let step = transfer.step(status, || twi.twi_data().read().data().bits());
        match step {
            Step::Send(byte) => store(twi.twi_data(), byte.into()),
            Step::Receive { .. } | Step::Restart => {}
            Step::Stop(outcome) => transfer.outcome = Some(outcome),
            Step::Abandon(error) => transfer.outcome = Some(Err(error)),
        }
        control.write(|w| {
            w.bus_en()
                .set_bit()
                .int_en()
                .bit(transfer.outcome.is_none());
            w.int_flag().bit(!matches!(step, Step::Abandon(_)));
            w.a_ack().bit(matches!(step, Step::Receive { last: false }));
            w.m_sta().bit(matches!(step, Step::Restart));
            w.m_stp().bit(matches!(step, Step::Stop(_)))
        });
        if transfer.outcome.is_some() {
            FINISHED.raise();
        }
    });
}

/// Sets the pins and the controller up, from any state.
pub(super) fn connect() {
    Pin(Bank::G, 12).configure(Function::I2c, Pull::Up);
    Pin(Bank::G, 13).configure(Function::I2c, Pull::Up);
    ccu::restart(Block::Twi0);
    reset();
}

/// Stops the engine wherever it is and readies it and the bus for a new transfer.
pub(super) fn reset() {
    let twi = registers().TWI0;
    twi.twi_srst().write(|w| w.soft_rst().set_bit());
    // If the reset never ends, the next transfer times out and says so.
    let _ = clock::spin_until(Duration::from_micros(100), || {
        !twi.twi_srst().read().soft_rst().bit()
    });
    // 24 MHz / 10 / (11 + 1) / 2
    twi.twi_ccr()
        .write(|w| w.clk_m().variant(11).clk_n().variant(1));
    store(twi.twi_addr(), 0);
    store(twi.twi_xaddr(), 0);
    twi.twi_cntr().write(|w| w.bus_en().set_bit());
    free_data_line();
}

/// A device that was cut off while it sent a byte holds SDA low until it has clocked the rest out.
fn free_data_line() {
    let twi = registers().TWI0;
    let lines = twi.twi_lcr();
    let is_free = || lines.read().sda_state().bit();
    let drive = |clock_high: bool, hold_data_low: bool| {
        lines.write(|w| {
            w.scl_ctl_en()
                .set_bit()
                .scl_ctl()
                .bit(clock_high)
                .sda_ctl_en()
                .bit(hold_data_low)
        });
        clock::spin(Duration::from_micros(5));
    };
    if is_free() {
        return;
    }
    for _ in (0..9).take_while(|_| !is_free()) {
        drive(false, false);
        drive(true, false);
    }
    // A STOP: SDA rises while SCL is high.
    drive(false, true);
    drive(true, true);
    drive(true, false);
    lines.write(|w| w.scl_ctl().set_bit().sda_ctl().set_bit());
}
