//! `search`, a chunk at a time.

use super::memory::CHUNK;
use crate::{error::Result, machine::Machine, memory::Span};

/// The bytes that are searched for one unit of fuel. The worst text takes a few steps for each.
const SEARCHED_PER_FUEL: usize = 16;
/// The base of the rolling hash. Any large odd number will do.
const BASE: i32 = 0x0100_0193;

/// ( addr1 len1 addr2 len2 -- addr3 len3 flag )
pub(super) fn search(machine: &mut Machine) -> Result {
    let (wanted, text) = (machine.pop_span()?, machine.pop_span()?);
    if wanted.len > text.len {
        machine.push_span(text)?;
        return machine.push_flag(false);
    } else if wanted.len > CHUNK {
        Rolling {
            text,
            wanted,
            hashed: 0,
            weight: 1,
            target: 0,
            hash: 0,
            compared: 0,
        }
        .push(machine)?;
        return machine.call_builtin("(search-long)");
    }
    let (window, beyond) = text.split(CHUNK + wanted.len);
    let found = memchr::memmem::find(machine.view(window)?, machine.view(wanted)?);
    let read = found.unwrap_or(window.len as usize) + 2 * wanted.len as usize;
    machine.burn(read / SEARCHED_PER_FUEL);
    machine.push_span(text.split(found.map_or(CHUNK, |at| at as u32)).1)?;
    if found.is_some() || beyond.is_empty() {
        return machine.push_flag(found.is_some());
    }
    machine.again();
    machine.push_span(wanted)
}

/// A search by Rabin and Karp's method, for a pattern too long to read in one step. Unlike faster
/// ones, its state fits in a few cells of the stack.
struct Rolling {
    /// What has not been ruled out. It is no shorter than `wanted`.
    text: Span,
    wanted: Span,
    /// How many bytes of each the two hashes cover.
    hashed: u32,
    /// `BASE` to the power of that.
    weight: i32,
    target: i32,
    hash: i32,
    /// How many bytes at the start of `text` are known to match.
    compared: u32,
}

fn followed_by(hash: i32, byte: u8) -> i32 {
    hash.wrapping_mul(BASE).wrapping_add(byte.into())
}

impl Rolling {
    fn push(&self, machine: &mut Machine) -> Result {
        machine.push_span(self.text)?;
        machine.push_span(self.wanted)?;
        machine.push_cells(&[
            self.hashed as i32,
            self.weight,
            self.target,
            self.hash,
            self.compared as i32,
        ])
    }

    fn pop(machine: &mut Machine) -> Result<Self> {
        let [hashed, weight, target, hash, compared] = machine.pop_cells()?;
        let (wanted, text) = (machine.pop_span()?, machine.pop_span()?);
        Ok(Self {
            text,
            wanted,
            hashed: hashed as u32,
            weight,
            target,
            hash,
            compared: compared as u32,
        })
    }

    /// Does up to a chunk's work. Gives how much it did, and the answer if there is one yet.
    fn step(&mut self, machine: &Machine) -> Result<(usize, Option<bool>)> {
        let chunk = |span: Span, from| machine.view(span.split(from).1.split(CHUNK).0);
        let window = self.text.split(self.wanted.len).0;
        if self.hashed < self.wanted.len {
            let (theirs, ours) = (
                chunk(self.wanted, self.hashed)?,
                chunk(window, self.hashed)?,
            );
            for (&wanted, &found) in theirs.iter().zip(ours) {
                self.target = followed_by(self.target, wanted);
                self.hash = followed_by(self.hash, found);
                self.weight = followed_by(self.weight, 0);
            }
            self.hashed += theirs.len() as u32;
            return Ok((theirs.len(), None));
        }
        let mut work = 0;
        if self.hash == self.target {
            let part = chunk(self.wanted, self.compared)?;
            work = part.len();
            if part == chunk(window, self.compared)? {
                self.compared += part.len() as u32;
                return Ok((work, (self.compared >= self.wanted.len).then_some(true)));
            }
        }
        let (leaving, entering) = (chunk(self.text, 0)?, chunk(self.text, self.wanted.len)?);
        let mut moved = 0;
        for (&out, &next) in leaving.iter().zip(entering) {
            self.hash =
                followed_by(self.hash, next).wrapping_sub(self.weight.wrapping_mul(out.into()));
            moved += 1;
            if self.hash == self.target {
                break;
            }
        }
        (self.text, self.compared) = (self.text.split(moved).1, 0);
        Ok((work + moved as usize, (moved == 0).then_some(false)))
    }
}

/// ( rolling -- addr3 len3 flag )
pub(super) fn search_long(machine: &mut Machine) -> Result {
    let mut rolling = Rolling::pop(machine)?;
    let (work, answer) = rolling.step(machine)?;
    machine.burn(work / SEARCHED_PER_FUEL);
    let Some(found) = answer else {
        machine.again();
        return rolling.push(machine);
    };
    machine.push_span(rolling.text)?;
    machine.push_flag(found)
}
