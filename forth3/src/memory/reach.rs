//! What a leaf word may use. None of it can be moved or resized from here, so machine code can
//! keep its pointers across the call.

use alloc::{boxed::Box, vec::Vec};
use core::ops::Range;

use super::{
    Annex, BUFFERS_START, Buffer, Buffers, HEAP_FLOOR, Memory, ORIGIN, Span, TEXT_START, Text,
    Variable, growth::is_worth_giving_back,
};
use crate::quota::Shared;

/// The task's memory as a leaf word sees it, and its output.
pub struct Reach<'a> {
    pub(crate) bytes: &'a mut [u8],
    /// The address of the first of `bytes`.
    pub(crate) start: u32,
    /// The part of the dictionary's text that the running code is likeliest to read.
    pub(crate) literals: Literals<'a>,
    text: &'a dyn Text,
    buffers: &'a mut Shared<Buffers>,
    annex: &'a mut Option<Box<Annex>>,
    pub(crate) printer: Printer<'a>,
    pub(crate) catches: &'a mut (dyn Catches + 'static),
}

/// The calls of `catch` that have not ended.
pub(crate) trait Catches {
    /// Forgets the newest.
    fn end(&mut self);
}

/// One layer's text.
#[derive(Clone, Copy)]
pub(crate) struct Literals<'a> {
    /// The address of the first of `bytes`.
    pub(crate) start: u32,
    pub(crate) bytes: &'a [u8],
}

/// Where text and numbers go.
pub(crate) struct Printer<'a> {
    pub(crate) output: &'a mut Vec<u8>,
    /// With this much output, the machine must stop.
    pub(crate) full: u32,
    /// Where the pictured number starts in its buffer.
    pub(crate) picture_start: &'a mut u16,
}

impl Memory {
    #[inline(always)]
    pub(crate) fn reach<'a>(
        &'a mut self,
        text: &'a dyn Text,
        literals: Literals<'a>,
        printer: Printer<'a>,
        catches: &'a mut (dyn Catches + 'static),
    ) -> Reach<'a> {
        Reach {
            bytes: &mut self.bytes,
            start: self.start,
            literals,
            text,
            buffers: &mut self.buffers,
            annex: &mut self.annex,
            printer,
            catches,
        }
    }
}

/// The offsets of a span in an area that starts at address `base`.
#[inline(always)]
fn offsets(span: Span, base: u32) -> Range<usize> {
    let start = span.start.wrapping_sub(base) as usize;
    start..start.wrapping_add(span.len as usize)
}

/// A span that is outside the task's own memory.
#[inline(always)]
fn view_far<'a>(
    span: Span,
    literals: Literals<'a>,
    text: &'a dyn Text,
    buffers: &'a Buffers,
) -> Option<&'a [u8]> {
    let near = literals.bytes.get(offsets(span, literals.start));
    near.or_else(|| {
        let (start, area) = area_at(span.start, text, buffers)?;
        area.get(offsets(span, start))
    })
}

/// The text from an address on, or the buffer that it is in, with the address of its first byte.
#[inline(never)]
fn area_at<'a>(address: u32, text: &'a dyn Text, buffers: &'a Buffers) -> Option<(u32, &'a [u8])> {
    match address {
        BUFFERS_START.. => {
            let (index, range) = Memory::in_buffer(Span::new(address, 0));
            Some((address - range.start as u32, buffers.0.get(index)?))
        }
        TEXT_START.. => Some((address, text.text_from(address - TEXT_START))),
        _ => None,
    }
}

/// For engines.
impl Reach<'_> {
    /// The task's own memory as far as that is filled in, and the address of its first byte.
    #[inline]
    pub fn memory(&mut self) -> (u32, &mut [u8]) {
        (self.start, self.bytes)
    }

    /// Likewise, the literals that the running code is likeliest to read.
    #[inline]
    pub fn literals(&self) -> (u32, &[u8]) {
        (self.literals.start, self.literals.bytes)
    }

    /// Likewise, bytes around an address that is outside the task's own memory.
    #[inline]
    pub fn area_at(&self, address: u32) -> Option<(u32, &[u8])> {
        area_at(address, self.text, self.buffers)
    }
}

/// Each of these gives `None`, and has changed nothing, if the machine itself is needed.
impl Reach<'_> {
    /// Where a span is in the task's own memory.
    #[inline(always)]
    pub(crate) fn own(&self, span: Span) -> Option<Range<usize>> {
        let range = offsets(span, self.start);
        self.bytes.get(range.clone()).map(|_| range)
    }

    #[inline(always)]
    pub(crate) fn view(&self, span: Span) -> Option<&[u8]> {
        let own = self.bytes.get(offsets(span, self.start));
        own.or_else(|| view_far(span, self.literals, self.text, self.buffers))
    }

    #[inline(always)]
    pub(crate) fn edit(&mut self, span: Span) -> Option<&mut [u8]> {
        if span.start >= HEAP_FLOOR {
            return self.bytes.get_mut(offsets(span, self.start));
        }
        let (index, range) = Memory::in_buffer(span);
        self.buffers.own()?.0.get_mut(index)?.get_mut(range)
    }

    /// Copies from outside the task's own memory to a place in it.
    #[inline(always)]
    pub(crate) fn bring(&mut self, from: Span, to: Range<usize>) -> Option<()> {
        let from = view_far(from, self.literals, self.text, self.buffers)?;
        self.bytes.get_mut(to)?.copy_from_slice(from);
        Some(())
    }

    #[inline(always)]
    pub(crate) fn get(&self, variable: Variable) -> Option<i32> {
        let bytes = self
            .bytes
            .get(offsets(Span::new(variable.address(), 4), self.start))?;
        Some(i32::from_le_bytes(*bytes.first_chunk()?))
    }

    pub(crate) fn buffer_len(&self, buffer: Buffer) -> usize {
        self.buffers.0[buffer as usize].len()
    }

    #[inline(always)]
    pub(crate) fn print(&mut self, byte: u8) -> Option<()> {
        self.printer
            .has_room(1)
            .then(|| self.printer.output.push(byte))
    }

    #[inline(always)]
    pub(crate) fn print_span(&mut self, span: Span) -> Option<()> {
        let own = self.bytes.get(offsets(span, self.start));
        let text = own.or_else(|| view_far(span, self.literals, self.text, self.buffers))?;
        let has_room = self.printer.has_room(text.len());
        has_room.then(|| self.printer.output.extend_from_slice(text))
    }

    /// Takes a region from the part of the heap that is there already.
    #[inline(always)]
    pub(crate) fn allocate(&mut self, bytes: u32) -> Option<u32> {
        let heap = &mut self.annex.as_deref_mut()?.heap;
        heap.allocate_within(bytes, ORIGIN - self.start)
    }

    #[inline(always)]
    pub(crate) fn capacity(&self, address: u32) -> Option<u32> {
        self.annex.as_deref()?.heap.capacity(address)
    }

    /// Frees a region, unless the heap should then give back memory.
    #[inline(always)]
    pub(crate) fn free(&mut self, address: u32) -> Option<()> {
        let (start, len) = (self.start, self.bytes.len());
        let Annex {
            heap, given_back, ..
        } = self.annex.as_deref_mut()?;
        let may_rise_to = |bottom: u32| !is_worth_giving_back(bottom - start, len, *given_back);
        heap.free_if(address, may_rise_to).then_some(())
    }
}

impl Printer<'_> {
    #[inline(always)]
    fn has_room(&self, bytes: usize) -> bool {
        let (len, capacity) = (self.output.len(), self.output.capacity());
        bytes <= capacity - len && len + bytes < self.full as usize
    }
}
