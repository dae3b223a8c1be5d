//! Reading and writing memory, and taking data space.

use crate::{
    dictionary::Op::{Binary, Fetch, Literal, Store},
    error::Result,
    instructions::{Alu, Width},
    machine::{Machine, forth, ops, quick, rust},
    memory::{HEAP_FLOOR, Span},
};

/// The most bytes that a bulk word handles before it lets the task be paused.
pub(super) const CHUNK: u32 = 32 << 10;

crate::words! { static WORDS: "memory" {
    "@" "( addr -- x )" "Fetch a cell." => ops(&[Fetch(Width::Cell)]),
    "!" "( x addr -- )" "Store a cell." => ops(&[Store(Width::Cell)]),
    "c@" "( addr -- char )" "Fetch a byte." => ops(&[Fetch(Width::Byte)]),
    "c!" "( char addr -- )" "Store a byte." => ops(&[Store(Width::Byte)]),
    "cells" "( n -- bytes )" "The size of n cells: four bytes each." => ops(&[Literal(2), Binary(Alu::Shl)]),
    "cell+" "( addr -- addr' )" "Step to the next cell." => ops(&[Literal(4), Binary(Alu::Add)]),
    "chars" "( n -- bytes )" "The size of n characters: one byte each." => ops(&[Literal(0), Binary(Alu::Add)]),
    "char+" "( addr -- addr' )" "Step to the next character." => ops(&[Literal(1), Binary(Alu::Add)]),
    "aligned" "( addr -- addr' )" "Round up to a cell boundary." => forth("3 + -4 and"),
    "+!" "( n addr -- )" "Add to a cell." => forth("tuck @ + swap !"),
    "2@" "( addr -- x1 x2 )" "Fetch a pair: x2 from addr, and x1 from the next cell." => forth("dup cell+ @ swap @"),
    "2!" "( x1 x2 addr -- )" "Store a pair, as 2@ fetches it." => forth("tuck ! cell+ !"),
    "fill" "( addr len char -- )" "Set every byte of a region." => quick!(rust(fill), leaf super::leaves::fill),
    "erase" "( addr len -- )" "Set every byte of a region to zero." => forth("0 fill"),
    "move" "( from to len -- )" "Copy bytes. The regions may overlap." => quick!(rust(move_), leaf super::leaves::move_),

    "here" "( -- addr )" "The next free address of data space." => quick!(rust(|machine| machine.push(machine.memory.here() as i32)), ops Here),
    "allot" "( n -- )" "Take n bytes of data space, or give some back." => rust(|machine| machine.pop().and_then(|n| machine.allot(n))),
    "align" "( -- )" "Take data space up to a cell boundary." => rust(|machine| machine.align(4)),
    "," "( x -- )" "Append a cell to data space." => rust(|machine| machine.pop().and_then(|x| machine.append(&x.to_le_bytes()))),
    "c," "( char -- )" "Append a byte to data space." => rust(|machine| machine.pop().and_then(|x| machine.append(&[x as u8]))),
    "unused" "( -- bytes )" "How much more data space there is." => rust(|machine| machine.push(machine.memory.unused(&machine.quota) as i32)),
    "pad" "( -- addr )" "A scratch area, which moves when here does." => forth("here aligned 128 +"),
}}

fn fill(machine: &mut Machine) -> Result {
    let [address, len, byte] = machine.pop_cells()?;
    let (now, later) = Span::of_cells(address, len).split(CHUNK);
    // All of it is checked first, so a bad call changes nothing.
    machine.edit(Span::of_cells(address, len))?[..now.len as usize].fill(byte as u8);
    machine.burn_bytes(now.len as usize);
    if !later.is_empty() {
        machine.push_span(later)?;
        machine.push(byte)?;
        machine.again();
    }
    Ok(())
}

fn move_(machine: &mut Machine) -> Result {
    let [from, to, len] = machine.pop_cells()?;
    let (from, to) = (Span::of_cells(from, len), Span::of_cells(to, len));
    machine.read(from)?;
    machine.edit(to)?;
    let later = from.len.saturating_sub(CHUNK);
    // The part to copy first is the one that the rest of the copy would overwrite.
    let parts = |span: Span| match to.start > from.start {
        true => (span.split(later).1, span.split(later).0),
        false => span.split(CHUNK),
    };
    let ((from, from_later), (to, to_later)) = (parts(from), parts(to));
    copy(machine, from, to.start)?;
    if later > 0 {
        machine.push_cells(&[from_later.start as i32, to_later.start as i32, later as i32])?;
        machine.again();
    }
    Ok(())
}

/// Copies a span that has been read to `to`, which may overlap it.
pub(super) fn copy(machine: &mut Machine, from: Span, to: u32) -> Result {
    machine.burn_bytes(from.len as usize);
    let to = Span { start: to, ..from };
    machine.edit(to)?;
    if from.is_empty() || from.start < HEAP_FLOOR || to.start < HEAP_FLOOR {
        return machine.store(to.start, &machine.copy_of(from)?);
    }
    let memory = &mut machine.memory;
    memory
        .bytes
        .copy_within(from.within(memory.start), to.within(memory.start).start);
    Ok(())
}
