//! What Rust words use all the time: the stacks, memory, output and fuel.

use alloc::vec::Vec;
use core::fmt;

use super::{Machine, boot::WORKING_ROOM};
use crate::{
    Output, ThrowCode, Xt,
    dictionary::{Dictionary, WordId},
    error::Result,
    memory::{Buffer, Span, Variable},
};

/// About what Rust's formatting costs, in calls.
const FUEL_TO_FORMAT: usize = 4;

impl Machine {
    #[inline]
    pub(crate) fn push(&mut self, cell: i32) -> Result {
        Ok(self.data.push(cell, &mut self.quota)?)
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Result<i32> {
        Ok(self.data.pop()?)
    }

    /// Pops `N` cells, and gives them in the order of a stack comment.
    #[inline]
    pub(crate) fn pop_cells<const N: usize>(&mut self) -> Result<[i32; N]> {
        let cells = *self
            .data
            .as_slice()
            .last_chunk()
            .ok_or(ThrowCode::STACK_UNDERFLOW)?;
        self.data.top -= N;
        Ok(cells)
    }

    pub(crate) fn push_cells(&mut self, cells: &[i32]) -> Result {
        cells.iter().try_for_each(|&cell| self.push(cell))
    }

    pub(crate) fn push_flag(&mut self, flag: bool) -> Result {
        self.push(-i32::from(flag))
    }

    pub(crate) fn pop_double(&mut self) -> Result<i64> {
        let [low, high] = self.pop_cells()?;
        Ok(i64::from(high) << 32 | i64::from(low as u32))
    }

    pub(crate) fn push_double(&mut self, double: i64) -> Result {
        self.push_cells(&[double as i32, (double >> 32) as i32])
    }

    pub(crate) fn push_float(&mut self, float: f64) -> Result {
        Ok(self.floats.push(float, &mut self.quota)?)
    }

    pub(crate) fn pop_float(&mut self) -> Result<f64> {
        Ok(self.floats.pop()?)
    }

    /// A word's execution token, as a cell.
    pub(crate) fn token(&self, word: WordId) -> i32 {
        self.dictionary.xt(word).0
    }

    pub(crate) fn pop_word(&mut self) -> Result<WordId> {
        let xt = Xt(self.pop()?);
        self.dictionary.resolve(xt)
    }

    /// Pops a token that the compiler has put before one of its helpers. That is no guess, so it
    /// holds even if its word has been revoked since.
    pub(crate) fn pop_known_word(&mut self) -> Result<WordId> {
        let xt = Xt(self.pop()?);
        let word = self.dictionary.bearer(xt);
        Ok(word.ok_or_else(|| Dictionary::invalid_xt(xt))?.0)
    }

    /// Pops `( addr len )`, and checks that all of it can be read.
    pub(crate) fn pop_span(&mut self) -> Result<Span> {
        let [address, len] = self.pop_cells()?;
        let span = Span::of_cells(address, len);
        self.read(span)?;
        Ok(span)
    }

    pub(crate) fn push_span(&mut self, span: Span) -> Result {
        self.push_cells(&[span.start as i32, span.len as i32])
    }

    /// The bytes of a span that came from [`Self::pop_span`] or from parsing.
    pub(crate) fn view(&self, span: Span) -> Result<&[u8]> {
        Ok(self.memory.view(span, &**self.dictionary)?)
    }

    pub(crate) fn read(&mut self, span: Span) -> Result<&[u8]> {
        self.touch(span)?;
        self.view(span)
    }

    pub(crate) fn edit(&mut self, span: Span) -> Result<&mut [u8]> {
        self.touch(span)?;
        self.memory.edit(span, &**self.dictionary, &mut self.quota)
    }

    pub(crate) fn load<const N: usize>(&mut self, address: u32) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        bytes.copy_from_slice(self.read(Span::new(address, N))?);
        Ok(bytes)
    }

    pub(crate) fn store(&mut self, address: u32, bytes: &[u8]) -> Result {
        self.edit(Span::new(address, bytes.len()))?
            .copy_from_slice(bytes);
        Ok(())
    }

    /// A short-lived copy of a span, for when the machine must change while it is in use.
    pub(crate) fn copy_of(&self, span: Span) -> Result<Vec<u8>> {
        Ok(self.quota.clone().copy(self.view(span)?)?)
    }

    pub(crate) fn allot(&mut self, bytes: i32) -> Result {
        let (size, unused) = (
            bytes as u32 as usize,
            self.memory.unused(&self.quota) as usize,
        );
        if !self.settings.reserves_all || size >= unused + self.dictionary.reserved() {
            return self.memory.allot(bytes, &mut self.quota);
        }
        if size + WORKING_ROOM / 2 <= unused && self.memory.allot(bytes, &mut self.quota).is_ok() {
            return Ok(());
        }
        self.edit_dictionary()?.release();
        self.recount();
        let allotted = self.memory.allot(bytes, &mut self.quota);
        // Half of what is left stays free, as data space too must move to grow.
        self.reserve_definitions(self.quota.room() / 2 / Dictionary::PER_DEFINITION)
            .ok();
        allotted
    }

    /// Appends to data space.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> Result {
        let here = self.memory.here();
        self.touch(Span::new(here, 0))?;
        self.allot(bytes.len() as i32)?;
        self.store(here, bytes)
    }

    pub(crate) fn align(&mut self, to: u32) -> Result {
        self.allot((self.memory.here().wrapping_neg() % to) as i32)
    }

    /// Replaces the contents of a transient buffer.
    pub(crate) fn fill(&mut self, buffer: Buffer, bytes: &[u8]) -> Result<Span> {
        self.memory.fill(buffer, 0, bytes, &mut self.quota)
    }

    /// Puts text where it lasts until four more strings have been interpreted.
    pub(crate) fn transient(&mut self, bytes: &[u8]) -> Result<Span> {
        let place = self.next_string_place();
        if self.lent_places & 1 << place == 0 {
            self.memory
                .discard(Buffer::ARGUMENTS[place], &mut self.quota)?;
        }
        self.fill(Buffer::STRINGS[place], bytes)
    }

    /// As [`Self::transient`], for an argument of a call. It also lasts until that call ends.
    pub(crate) fn argument(&mut self, bytes: &[u8]) -> Result<Span> {
        let place = self.next_string_place();
        self.memory
            .discard(Buffer::STRINGS[place], &mut self.quota)?;
        let buffer = Buffer::ARGUMENTS[place];
        let keep = match self.lent_places & 1 << place {
            0 => 0,
            _ => self.memory.buffer(buffer).len(),
        };
        self.lent_places |= 1 << place;
        self.memory.fill(buffer, keep, bytes, &mut self.quota)
    }

    /// Each place has a buffer for either kind of string, and seldom needs both at once.
    fn next_string_place(&mut self) -> usize {
        self.next_string = (self.next_string + 1) % Buffer::STRINGS.len() as u8;
        self.next_string.into()
    }

    pub(crate) fn base(&self) -> Result<u32> {
        match self.memory.get(Variable::Base) {
            base @ 2..=36 => Ok(base as u32),
            _ => Err(ThrowCode::INVALID_BASE.into()),
        }
    }

    pub(crate) fn out(&mut self) -> Output<'_> {
        Output::new(&mut self.output, &mut self.quota)
    }

    pub(crate) fn print(&mut self, bytes: &[u8]) -> Result {
        self.out().write_bytes(bytes)
    }

    pub(crate) fn print_span(&mut self, span: Span) -> Result {
        Ok(self.quota.extend(
            &mut self.output,
            self.memory.view(span, &**self.dictionary)?,
        )?)
    }

    /// Lets `write!` print.
    pub(crate) fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> Result {
        self.burn(FUEL_TO_FORMAT);
        self.out().write_fmt(arguments)
    }
}
