//! An SD card on an image file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::bits::{Bits, flag};
use crate::stop::{Checked, misuse};
use crate::time::{Hertz, Time};

pub(crate) const BLOCK: usize = 512;

/// Both versions of the CSD can state any multiple of this, up to their limits.
const SIZE_UNIT: u64 = 512 << 10;
const IDENTIFICATION_CLOCK: Hertz = Hertz(400_000);
const DEFAULT_SPEED_CLOCK: Hertz = Hertz(25_000_000);
/// How long Linux, U-Boot and the vendor's loader all leave a card alone after CMD0.
const RESET_TIME: Time = Time::millis(2);
const POWER_UP_TIME: Time = Time::millis(20);
const PROGRAMMING_TIME: Time = Time::millis(1);
const SLOW_PROGRAMMING_TIME: Time = Time::seconds(3);
const RELATIVE_ADDRESS: u32 = 0xB368;

const OUT_OF_RANGE: u32 = 1 << 31;
const ADDRESS_ERROR: u32 = 1 << 30;
const GENERAL_ERROR: u32 = 1 << 19;

/// The generations of card, which are addressed differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum CardKind {
    /// High capacity: addressed by block.
    Sdhc,
    /// Version 1, standard capacity, up to 2 GiB: addressed by byte, and deaf to CMD8.
    Sdsc,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
}

pub(crate) enum Response {
    Short(u32),
    WithoutCrc(u32),
    Long(u128),
}

/// Numbered as in the card's status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Idle,
    Ready,
    Identification,
    Standby,
    Transfer,
    Sending,
    Receiving,
    Programming,
}

/// An SD card whose contents are a file.
pub struct Card {
    file: File,
    size: u64,
    kind: CardKind,
    serial_number: u32,
    state: State,
    resetting_until: Time,
    powered_up_at: Option<Time>,
    application_command: bool,
    data_lines: usize,
    /// Where the next block is, and whether more may follow it.
    position: u64,
    multiple: bool,
    busy_until: Time,
    /// The card has been given a reason to be slower than any driver should wait for.
    slow: bool,
    errors: u32,
}

impl Card {
    /// Opens a disk image for reading and writing. A card's size is a multiple of 512 KiB, so
    /// there may be blocks past the end of the file. They read as zeros until they are written.
    pub fn open(path: impl AsRef<Path>, kind: CardKind) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(path)?;
        let size = file.metadata()?.len().next_multiple_of(SIZE_UNIT);
        let largest = SIZE_UNIT << if kind == CardKind::Sdhc { 22 } else { 12 };
        if size == 0 || size > largest {
            return Err(io::Error::other(format!(
                "it is empty, or larger than the {} GiB of this kind of card",
                largest >> 30
            )));
        }
        Ok(Self {
            file,
            size,
            kind,
            serial_number: 1,
            state: State::Idle,
            resetting_until: Time::ZERO,
            powered_up_at: None,
            application_command: false,
            data_lines: 1,
            position: 0,
            multiple: false,
            busy_until: Time::ZERO,
            slow: false,
            errors: 0,
        })
    }

    /// The same card with another serial number, by which a driver tells cards apart.
    #[must_use]
    pub fn numbered(self, serial_number: u32) -> Self {
        Self {
            serial_number,
            ..self
        }
    }

    /// The card has left its slot, and forgets all but its contents.
    pub(crate) fn lose_power(&mut self) {
        (self.state, self.powered_up_at) = (State::Idle, None);
        (self.application_command, self.data_lines) = (false, 1);
        self.resetting_until = Time::ZERO;
        (self.busy_until, self.slow, self.errors) = (Time::ZERO, false, 0);
    }

    /// A loader has read from it, on four lines.
    pub(crate) fn leave_selected(&mut self) {
        self.lose_power();
        (self.state, self.data_lines) = (State::Transfer, 4);
    }

    pub(crate) fn size(&self) -> u64 {
        self.size
    }

    /// Reads its contents without the bus.
    pub(crate) fn peek(&mut self, offset: u64, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(offset))?;
        (&self.file).take(len as u64).read_to_end(&mut bytes)?;
        bytes.resize(len, 0);
        Ok(bytes)
    }

    pub(crate) fn is_busy(&self, now: Time) -> bool {
        now < self.busy_until
    }

    fn specific_data(&self) -> u128 {
        let last_unit = u128::from(self.size / SIZE_UNIT - 1);
        let common = 0x32 << 96 | 0x5B5 << 84 | 1;
        match self.kind {
            CardKind::Sdhc => common | 1 << 126 | 9 << 80 | last_unit << 48,
            // A unit is 512 blocks of 1024 bytes.
            CardKind::Sdsc => common | 10 << 80 | last_unit << 62 | 7 << 47,
        }
    }

    /// `None` if the card stays silent, as it does when a command is illegal in its state.
    pub(crate) fn command(
        &mut self,
        index: u32,
        argument: u32,
        clock: Hertz,
        now: Time,
    ) -> Checked<Option<Response>> {
        use State::*;
        let identifying = matches!(self.state, Idle | Ready | Identification);
        if identifying && clock > IDENTIFICATION_CLOCK {
            misuse!(
                CardClock,
                "the card was identified at {clock}, above {IDENTIFICATION_CLOCK}"
            );
        }
        if clock > DEFAULT_SPEED_CLOCK {
            misuse!(
                CardClock,
                "the card was clocked at {clock}, above {DEFAULT_SPEED_CLOCK}"
            );
        }
        if index != 0 && now < self.resetting_until {
            misuse!(
                Sequence,
                "the card was sent CMD{index} within 2 ms of CMD0, so a slow one could miss it"
            );
        }
        let application = std::mem::take(&mut self.application_command);
        let state = if self.state == Transfer && self.is_busy(now) {
            Programming
        } else {
            self.state
        };
        let addressed = argument.bits(31, 16) == if identifying { 0 } else { RELATIVE_ADDRESS };
        let status = (state as u32) << 9
            | flag(8, state != Programming)
            | flag(5, application || index == 55);
        let (next, response) = match (index, state) {
            (0, _) => {
                (self.powered_up_at, self.data_lines, self.busy_until) = (None, 1, now);
                self.resetting_until = now + RESET_TIME;
                (Idle, None)
            }
            (8, Idle) if self.kind == CardKind::Sdhc && argument.bits(11, 8) == 1 => {
                (Idle, Some(Response::Short(argument.bits(11, 0))))
            }
            (41, Idle) if application => {
                let high_capacity = self.kind == CardKind::Sdhc;
                let acceptable = argument.bits(23, 15) != 0 && (argument.bit(30) || !high_capacity);
                let ready =
                    acceptable && now >= *self.powered_up_at.get_or_insert(now + POWER_UP_TIME);
                let conditions = 0x00FF_8000 | flag(31, ready) | flag(30, ready && high_capacity);
                (
                    if ready { Ready } else { Idle },
                    Some(Response::WithoutCrc(conditions)),
                )
            }
            (2, Ready) => {
                let identity = u128::from_be_bytes(*b"\0HEBEEPY\x10\0\0\0\0\x01\xA1\x01");
                let identity = identity | u128::from(self.serial_number) << 24;
                (Identification, Some(Response::Long(identity)))
            }
            (3, Identification | Standby) => (
                Standby,
                Some(Response::Short(RELATIVE_ADDRESS << 16 | status)),
            ),
            (9, Standby) if addressed => (Standby, Some(Response::Long(self.specific_data()))),
            (7, Standby) if addressed => (Transfer, self.answer(status)),
            (7, Transfer) if !addressed => (Standby, None),
            (13, _) if addressed && !identifying && !application => {
                (self.state, self.answer(status))
            }
            (55, _) if addressed => {
                self.application_command = true;
                (self.state, self.answer(status))
            }
            (6, Transfer) if application => {
                self.data_lines = if argument.bits(1, 0) == 2 { 4 } else { 1 };
                (Transfer, self.answer(status))
            }
            (16, Transfer) if argument as usize == BLOCK => (Transfer, self.answer(status)),
            (17 | 18 | 24 | 25, Transfer) => {
                self.multiple = matches!(index, 18 | 25);
                let moving = if index < 24 { Sending } else { Receiving };
                (
                    if self.seek(argument) {
                        moving
                    } else {
                        Transfer
                    },
                    self.answer(status),
                )
            }
            (17 | 18 | 24 | 25, Programming) if !self.slow => misuse!(
                Sequence,
                "the card was sent CMD{index} while busy with a write (SMHC0 STATUS, bit 9)"
            ),
            (12, Sending | Receiving) => (Transfer, self.answer(status)),
            (2 | 3 | 7..=9 | 12 | 13 | 17 | 18 | 24 | 25 | 41 | 55, _) => (self.state, None),
            (_, Transfer) => misuse!(Unmodelled, "the card's CMD{index} is not modelled"),
            _ => (self.state, None),
        };
        self.state = next;
        Ok(response)
    }

    fn answer(&mut self, status: u32) -> Option<Response> {
        Some(Response::Short(status | std::mem::take(&mut self.errors)))
    }

    fn seek(&mut self, address: u32) -> bool {
        let scale = if self.kind == CardKind::Sdhc {
            BLOCK as u64
        } else {
            1
        };
        self.position = u64::from(address) * scale;
        let errors = match self.position {
            position if position >= self.size => OUT_OF_RANGE,
            position if !position.is_multiple_of(BLOCK as u64) => ADDRESS_ERROR,
            _ => 0,
        };
        self.errors |= errors;
        errors == 0
    }

    /// Moves the next block with `access`, if the card is in `state`. Says whether it moved.
    fn transfer(
        &mut self,
        state: State,
        data_lines: usize,
        access: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Checked<bool> {
        if self.state != state {
            return Ok(false);
        }
        if data_lines != self.data_lines {
            misuse!(
                Sequence,
                "SMHC0 uses {data_lines} data lines, but the card was set to {}",
                self.data_lines
            );
        }
        if !self.multiple {
            self.state = State::Transfer;
        }
        if self.position >= self.size {
            self.errors |= OUT_OF_RANGE;
            return Ok(false);
        }
        let sought = self.file.seek(SeekFrom::Start(self.position));
        let moved = sought.and_then(|_| access(&mut self.file)).is_ok();
        self.errors |= if moved { 0 } else { GENERAL_ERROR };
        self.position += BLOCK as u64;
        Ok(moved)
    }

    pub(crate) fn read(&mut self, data_lines: usize) -> Checked<Option<[u8; BLOCK]>> {
        let mut block = [0; BLOCK];
        let moved = self.transfer(State::Sending, data_lines, |file| {
            io::copy(&mut file.take(BLOCK as u64), &mut block.as_mut_slice()).map(drop)
        })?;
        Ok(moved.then_some(block))
    }

    /// A block of `None` arrived damaged, and is dropped.
    pub(crate) fn write(
        &mut self,
        block: Option<&[u8; BLOCK]>,
        data_lines: usize,
        slow: bool,
        now: Time,
    ) -> Checked<bool> {
        let store = |file: &mut File| block.map_or(Ok(()), |block| file.write_all(block));
        let moved = self.transfer(State::Receiving, data_lines, store)?;
        if moved {
            self.slow = slow || (self.slow && self.is_busy(now));
            self.busy_until = now
                + if self.slow {
                    SLOW_PROGRAMMING_TIME
                } else {
                    PROGRAMMING_TIME
                };
        }
        Ok(moved)
    }
}
