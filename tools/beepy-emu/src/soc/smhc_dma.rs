//! The SD controller's own DMA engine.

use std::collections::VecDeque;

use crate::bits::Bits;
use crate::board::card::Direction;
use crate::memory::Memory;
use crate::stop::{Checked, misuse};
use crate::time::Time;

const NAME: &str = "SMHC0's DMA";
const NO_INTERRUPT: u32 = 1;
const LAST: u32 = 2;
const CHAINED: u32 = 4;
const END_OF_RING: u32 = 5;
const OWNED: u32 = 31;
/// No source gives it. This outlasts a few accesses, so a driver has to look.
const RESET_TIME: Time = Time::micros(1);

/// The descriptor in hand.
struct Descriptor {
    flags: u32,
    buffer: u32,
    left: usize,
    next: u32,
}

#[derive(Default)]
pub(super) struct SmhcDma {
    control: u32,
    resetting_until: Time,
    /// In words, like every address that it is given.
    pub(super) first_descriptor: u32,
    pub(super) status: u32,
    pub(super) enabled: u32,
    /// The direction and the bytes still to move.
    job: Option<(Direction, usize)>,
    at: u32,
    descriptor: Option<Descriptor>,
}

impl SmhcDma {
    pub(super) fn control(&self, now: Time) -> u32 {
        self.control | u32::from(now < self.resetting_until)
    }

    pub(super) fn set_control(&mut self, value: u32, now: Time) -> Checked {
        if value.bit(7) && self.control(now).bit(0) {
            misuse!(
                Sequence,
                "{NAME} was switched on before its reset had finished (0x80, bit 0)"
            );
        }
        self.control = value & !1;
        if value.bit(0) {
            self.resetting_until = now + RESET_TIME;
        }
        if value.bit(0) || !value.bit(7) {
            self.abort();
        }
        Ok(())
    }

    pub(super) fn start(&mut self, direction: Direction, len: usize) -> Checked {
        if !self.control.bit(7) {
            misuse!(Sequence, "SMHC0's FIFO was given to {NAME}, which is off");
        }
        self.job = Some((direction, len));
        self.at = self.first_descriptor << 2;
        self.descriptor = None;
        Ok(())
    }

    pub(super) fn abort(&mut self) {
        self.job = None;
    }

    fn fetch(&self, memory: &Memory) -> Checked<Descriptor> {
        let at = self.at;
        let [flags, len, buffer, next] = memory.dma_words(NAME, at)?;
        if !flags.bit(OWNED) {
            misuse!(Sequence, "{NAME} does not own its descriptor at {at:#x}");
        }
        if flags.bit(LAST) && !flags.bit(END_OF_RING) {
            misuse!(
                Sequence,
                "the last descriptor of {NAME}, at {at:#x}, does not end the ring (bit 5)"
            );
        }
        if len == 0 || len >= 1 << 13 || !len.is_multiple_of(4) {
            misuse!(
                Sequence,
                "{NAME} cannot move the {len} bytes of its descriptor at {at:#x}: the size has \
                 13 bits and counts whole words"
            );
        }
        Ok(Descriptor {
            flags,
            buffer: buffer << 2,
            left: len as usize,
            next: if flags.bit(CHAINED) {
                next << 2
            } else {
                at + 16
            },
        })
    }

    /// Moves bytes between DRAM and a FIFO that holds at most `depth`, until one side must wait.
    pub(super) fn pump(
        &mut self,
        fifo: &mut VecDeque<u8>,
        depth: usize,
        memory: &mut Memory,
    ) -> Checked {
        while let Some((direction, wanted)) = self.job {
            let ready = match direction {
                Direction::Read => fifo.len(),
                Direction::Write => depth - fifo.len(),
            };
            if ready == 0 {
                break;
            }
            let mut descriptor = match self.descriptor.take() {
                Some(descriptor) => descriptor,
                None => self.fetch(memory)?,
            };
            let len = ready.min(descriptor.left).min(wanted);
            match direction {
                Direction::Read => {
                    let bytes: Vec<u8> = fifo.drain(..len).collect();
                    memory.dma_write(NAME, descriptor.buffer, &bytes)?;
                }
                Direction::Write => fifo.extend(memory.dma_read(NAME, descriptor.buffer, len)?),
            }
            descriptor.buffer += len as u32;
            descriptor.left -= len;
            self.job = (wanted > len).then_some((direction, wanted - len));
            let ended = descriptor.left == 0 && descriptor.flags.bit(LAST);
            if ended != self.job.is_none() {
                misuse!(
                    Sequence,
                    "the descriptors of {NAME} do not add up to the byte count"
                );
            }
            if descriptor.left > 0 {
                self.descriptor = Some(descriptor);
                continue;
            }
            let returned = descriptor.flags & !(1 << OWNED);
            memory.dma_write(NAME, self.at, &returned.to_le_bytes())?;
            self.at = descriptor.next;
            if !descriptor.flags.bit(NO_INTERRUPT) {
                self.status |= if direction == Direction::Write { 1 } else { 2 };
            }
        }
        Ok(())
    }
}
