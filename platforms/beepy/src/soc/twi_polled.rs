//! TWI0 for a kernel that has failed: no interrupt, no heap, and no trust in the bus's state.

use embedded_hal_async::i2c::{ErrorType, I2c, Operation};
use holdall_beepy_drivers::bus::Error;
use holdall_riscv::clock;

use super::twi::{self, PATIENCE, status};
use super::{registers, store};

pub(crate) struct PolledTwi0(());

impl PolledTwi0 {
    /// Takes the controller from its driver, which must never run again.
    pub(crate) fn seize() -> Self {
        twi::connect();
        Self(())
    }
}

impl ErrorType for PolledTwi0 {
    type Error = Error;
}

impl I2c for PolledTwi0 {
    /// Each operation has a START and a STOP of its own, which is all that the keyboard needs.
    async fn transaction(
        &mut self,
        address: u8,
        operations: &mut [Operation<'_>],
    ) -> Result<(), Error> {
        operations.iter_mut().try_for_each(|operation| {
            let outcome = transfer(address, operation);
            let can_stop = matches!(outcome, Ok(()) | Err(Error::NoAnswer | Error::Refused));
            if !can_stop || stop().is_err() {
                twi::reset();
            }
            outcome
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Start,
    /// Sends a byte, or receives the last.
    Byte,
    ByteWithMoreToCome,
    Stop,
}

fn transfer(address: u8, operation: &mut Operation<'_>) -> Result<(), Error> {
    take(Step::Start, status::STARTED)?;
    match operation {
        Operation::Write(bytes) => {
            send(address << 1, status::WRITE_ACCEPTED)?;
            for &byte in *bytes {
                send(byte, status::BYTE_ACCEPTED)?;
            }
        }
        Operation::Read(bytes) => {
            send(address << 1 | 1, status::READ_ACCEPTED)?;
            for (left, byte) in (0..bytes.len()).rev().zip(&mut **bytes) {
                match left {
                    0 => take(Step::Byte, status::LAST_BYTE_RECEIVED)?,
                    _ => take(Step::ByteWithMoreToCome, status::BYTE_RECEIVED)?,
                }
                *byte = registers().TWI0.twi_data().read().data().bits();
            }
        }
    }
    Ok(())
}

fn send(byte: u8, expected: u8) -> Result<(), Error> {
    store(registers().TWI0.twi_data(), byte.into());
    take(Step::Byte, expected)
}

fn take(step: Step, expected: u8) -> Result<(), Error> {
    let twi = registers().TWI0;
    begin(step);
    clock::spin_until(PATIENCE, || twi.twi_cntr().read().int_flag().bit())
        .or(Err(Error::Timeout))?;
    match twi.twi_stat().read().sta().bits() {
        found if found == expected => Ok(()),
        status::WRITE_REFUSED | status::READ_REFUSED => Err(Error::NoAnswer),
        status::BYTE_REFUSED => Err(Error::Refused),
        status::ARBITRATION_LOST => Err(Error::Arbitration),
        _ => Err(Error::Bus),
    }
}

fn stop() -> Result<(), Error> {
    begin(Step::Stop);
    let stopped = || !registers().TWI0.twi_cntr().read().m_stp().bit();
    clock::spin_until(PATIENCE, stopped).or(Err(Error::Timeout))
}

fn begin(step: Step) {
    registers().TWI0.twi_cntr().write(|w| {
        w.bus_en().set_bit().int_flag().set_bit();
        w.a_ack().bit(step == Step::ByteWithMoreToCome);
        w.m_sta().bit(step == Step::Start);
        w.m_stp().bit(step == Step::Stop)
    });
}
