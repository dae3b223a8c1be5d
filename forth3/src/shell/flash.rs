//! A journal in NOR flash, which a power cut at any moment leaves readable.
//!
//! The region starts with [`HEADER`]. Each text follows the one before, as [`START`] and its bytes,
//! and then a zero that is written by itself. Each write is filled up to a whole word of the flash
//! with `0xFF`, which readers pass over. A text that lacks its zero was cut short, and does not count.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use super::Journal;
use crate::{Error, Output, ThrowCode};

/// It ends with the version of the format.
const HEADER: &[u8; PIECE] = b"forth3 saved definitions,  v001\n";
const BEFORE_VERSION: usize = PIECE - 4;
const START: u8 = 0x02;
const END: u8 = 0x00;
const ERASED: u8 = 0xff;
/// How much is read or written at once. It is a whole number of words on any chip that this suits.
const PIECE: usize = 32;

/// Some drivers need their buffers aligned.
#[repr(align(4))]
struct Piece([u8; PIECE]);

/// A [`Journal`] in a part of a chip's flash. It writes each word only once between erasures, and
/// erases only when it is cleared, or finds no journal there.
///
/// The flash must read and write in words of at most 32 bytes.
#[derive(Debug)]
pub struct FlashJournal<F> {
    flash: F,
    region: Range<u32>,
    /// Where the next text goes, once that has been found.
    end: Option<u32>,
}

fn failed<E>(_: E) -> Error {
    Error::new(ThrowCode::FILE_IO, "the flash failed")
}

impl<F: NorFlash> FlashJournal<F> {
    /// Takes over whole erase blocks of `flash`.
    pub fn new(flash: F, region: Range<u32>) -> Self {
        const { assert!(PIECE.is_multiple_of(F::WRITE_SIZE) && PIECE.is_multiple_of(F::READ_SIZE)) };
        let end = None;
        Self { flash, region, end }
    }

    fn piece_at(&mut self, offset: u32) -> Result<Piece, Error> {
        let mut piece = Piece([0; PIECE]);
        self.flash.read(offset, &mut piece.0).map_err(failed)?;
        Ok(piece)
    }

    /// Writes `bytes` at the end, and passes them even if that fails, as some may have been written.
    fn write(&mut self, mut bytes: &mut dyn Iterator<Item = u8>) -> Result<(), Error> {
        loop {
            let mut piece = Piece([ERASED; PIECE]);
            let len = piece
                .0
                .iter_mut()
                .zip(&mut bytes)
                .map(|(to, byte)| *to = byte)
                .count();
            let (len, Some(at)) = (len.next_multiple_of(F::WRITE_SIZE), self.end) else {
                return Ok(());
            };
            if len == 0 {
                return Ok(());
            }
            self.end = Some(at + len as u32);
            self.flash.write(at, &piece.0[..len]).map_err(failed)?;
        }
    }

    fn open(&mut self) -> Result<u32, Error> {
        if self.end.is_none() {
            let (Piece(first), mut end) = (self.piece_at(self.region.start)?, self.region.end);
            if first != *HEADER {
                // A header that was cut short may look like this too, but has nothing after it.
                if first[..BEFORE_VERSION] == HEADER[..BEFORE_VERSION]
                    && self.piece_at(self.region.start + PIECE as u32)?.0[0] != ERASED
                {
                    let message = "a later firmware saved what is in the flash";
                    return Err(Error::new(ThrowCode::UNSUPPORTED, message));
                }
                self.clear()?;
                return Ok(self.end.unwrap_or(end));
            }
            let last = loop {
                end -= PIECE as u32;
                if let Some(at) = self
                    .piece_at(end)?
                    .0
                    .iter()
                    .rposition(|&byte| byte != ERASED)
                {
                    break at;
                }
            };
            self.end = Some(end + (last + 1).next_multiple_of(F::WRITE_SIZE) as u32);
        }
        Ok(self.end.unwrap_or(self.region.end))
    }
}

impl<F: NorFlash> Journal for FlashJournal<F> {
    fn append(&mut self, text: &[u8]) -> Result<(), Error> {
        let needed = (1 + text.len()).next_multiple_of(F::WRITE_SIZE) + F::WRITE_SIZE;
        if needed > self.region.end.saturating_sub(self.open()?) as usize {
            let message = "the flash is full: see saved, and wipe";
            return Err(Error::new(ThrowCode::OUT_OF_MEMORY, message));
        }
        // Forth takes the first two for blanks, and UTF-8 has no use for the third.
        let bytes = text.iter().map(|&byte| match byte {
            START | END | ERASED => b' ',
            _ => byte,
        });
        self.write(&mut [START].into_iter().chain(bytes))?;
        self.write(&mut [END].into_iter())
    }

    fn read(&mut self, place: u32, text: &mut Output<'_>) -> Result<Option<u32>, Error> {
        let (end, first) = (self.open()?, self.region.start + PIECE as u32);
        let (mut start, mut piece) = (None, None);
        let (mut at, mut is_copying) = (place.max(first), false);
        // It finds a whole text first, and then goes back to copy that.
        while at < end {
            let (base, offset) = (at - at % PIECE as u32, at as usize % PIECE);
            let bytes = match piece.take() {
                Some((loaded, bytes)) if loaded == base => bytes,
                _ => self.piece_at(base)?,
            };
            let byte = piece.insert((base, bytes)).1.0[offset];
            at += 1;
            match (byte, start) {
                (START, _) => start = Some(at),
                (END, _) if is_copying => return Ok(Some(at)),
                (END, Some(start)) => (at, is_copying) = (start, true),
                (ERASED, _) => {}
                _ if is_copying => text.write_bytes(&[byte])?,
                _ => {}
            }
        }
        Ok(None)
    }

    fn clear(&mut self) -> Result<(), Error> {
        self.end = None;
        // The header goes first and comes back last, so what is half erased is no journal.
        let Range { start, end } = self.region;
        let first_block = start + F::ERASE_SIZE as u32;
        self.flash.erase(start, first_block).map_err(failed)?;
        if first_block < end {
            self.flash.erase(first_block, end).map_err(failed)?;
        }
        self.end = Some(start);
        let written = self.write(&mut HEADER.iter().copied());
        written.inspect_err(|_| self.end = None)
    }
}
