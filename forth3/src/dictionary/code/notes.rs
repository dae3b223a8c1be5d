//! The side table: each word's plain operations, with the place in the source of each. Compiled code
//! never reads it. All else that is known of a safe point comes from translating these again.

use alloc::vec::Vec;

use super::{NO_CODE, Note, Place, Unit};
use crate::{
    dictionary::{Dictionary, Op, Shape, WordId},
    error::{OutOfMemory, Result},
    quota::Quota,
};

/// A place in the table is this much more than its offset, so it can stand wherever a place in the
/// slot code can. The machine then runs the plain operations themselves.
pub(crate) const PLAIN: u32 = 1 << 28;
/// How many units a search passes over for one unit of fuel.
const UNITS_PER_FUEL: usize = 4;

/// One unit's part of the table.
#[derive(Clone, Copy)]
pub(crate) struct Notes<'a> {
    pub(crate) word: WordId,
    /// The index of the unit.
    pub(crate) unit: u32,
    /// Where its slot code starts.
    pub(crate) entry: u32,
    /// The place of the first.
    pub(crate) start: u32,
    bytes: &'a [u8],
}

/// One operation.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) op: Op,
    /// The place from which it is the next to run, and the one after it.
    pub(crate) at: u32,
    pub(crate) end: u32,
    pub(crate) place: Place,
    /// Whether it is the first operation of its word of the source.
    pub(crate) starts_token: bool,
}

/// Packs `preface` and then `ops`, whose lines and tokens count from zero.
pub(crate) fn pack_notes<'a>(
    preface: impl Iterator<Item = Note<'a>>,
    ops: &[Op],
    quota: &mut Quota,
) -> Result<Vec<u8>, OutOfMemory> {
    let (mut bytes, mut line, mut token) = (Vec::new(), 0, 0);
    let step = |last: &mut u32, now: u32| now.wrapping_sub(core::mem::replace(last, now));
    let ops = ops.iter().map(|&op| match op {
        Op::Line(now) => Op::Line(step(&mut line, now)),
        Op::Token(now) => Op::Token(step(&mut token, now)),
        _ => op,
    });
    quota.reserve(&mut bytes, 2 * ops.len())?;
    preface
        .chain(ops.map(Note::Op))
        .try_for_each(|note| note.pack(&mut bytes, quota))?;
    Ok(bytes)
}

impl<'a> Notes<'a> {
    pub(crate) fn len(self) -> usize {
        self.bytes.len()
    }

    #[cfg(feature = "freeze")]
    pub(crate) fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The notes from a place on, each with the place after it.
    pub(crate) fn from(self, place: u32) -> impl Iterator<Item = (Note<'a>, u32)> + Clone {
        let offset = place.wrapping_sub(self.start) as usize;
        let mut rest = self.bytes.get(offset..).unwrap_or_default();
        let end = self.start + self.bytes.len() as u32;
        core::iter::from_fn(move || Some((Note::unpack(&mut rest)?, end - rest.len() as u32)))
    }

    pub(crate) fn entries(self) -> impl Iterator<Item = Entry> + Clone {
        let (mut at, mut place) = (self.start, Place::somewhere_in(self.word));
        let mut starts_token = false;
        self.from(self.start).filter_map(move |(note, end)| {
            match note {
                Note::Op(Op::File(file)) => place.file = file,
                Note::Op(Op::Line(step)) => place.line = place.line.wrapping_add(step),
                Note::Op(Op::Token(step)) => {
                    place.token = Some(place.token.unwrap_or(0).wrapping_add(step));
                    starts_token = true;
                }
                Note::Op(op) => {
                    return Some(Entry {
                        op,
                        at: core::mem::replace(&mut at, end),
                        end,
                        place,
                        starts_token: core::mem::take(&mut starts_token),
                    });
                }
                Note::Owner(word) => place.owner = word,
                Note::Indent(characters) => place.indent = characters,
                Note::Local(..) => {}
            }
            None
        })
    }

    /// Where its definition begins, if that was in a file.
    pub(crate) fn origin(self) -> Place {
        let mut place = Place::somewhere_in(self.word);
        for (note, _) in self.from(self.start) {
            match note {
                Note::Op(Op::File(file)) => place.file = file,
                Note::Op(Op::Line(line)) => return Place { line, ..place },
                _ => {}
            }
        }
        place
    }

    /// Its locals, which are at the bottom of its part of the return stack. The second cell of a
    /// double or a float has no name, and no local has one unless source is kept.
    pub(crate) fn locals(self) -> impl Iterator<Item = (Shape, &'a [u8])> {
        let preface = self
            .from(self.start)
            .take_while(|(note, _)| !matches!(note, Note::Op(_)));
        preface.filter_map(|(note, _)| match note {
            Note::Local(shape, name) => Some((shape, name)),
            _ => None,
        })
    }
}

impl Dictionary {
    /// Where the text has a file's name and then its whole path, which may be empty, each after its
    /// length. A long name keeps its end.
    pub(crate) fn store_file(
        &mut self,
        name: &[u8],
        path: &[u8],
        quota: &mut Quota,
    ) -> Result<u32> {
        let name = &name[name.len().saturating_sub(u8::MAX.into())..];
        let path = Some(path).filter(|&path| path != name && path.len() <= u8::MAX.into());
        let both = [name, path.unwrap_or_default()];
        if self.file_at(self.facts.last_file) != Some(both) {
            self.facts.last_file = self.text.end();
            for text in both {
                self.store(&[text.len() as u8], quota)?;
                self.store(text, quota)?;
            }
        }
        Ok(self.facts.last_file)
    }

    /// What [`Self::store_file`] put at an offset.
    pub(crate) fn file_at(&self, offset: u32) -> Option<[&[u8]; 2]> {
        let name = self.counted_text(offset)?;
        Some([name, self.counted_text(offset + 1 + name.len() as u32)?])
    }

    /// The notes of the unit with this index, if it has any.
    pub(crate) fn notes(&self, unit: u32) -> Option<Notes<'_>> {
        let code = &self.layer_of(unit, |layer| layer.code.units.start).code;
        let Unit {
            word,
            notes,
            start: entry,
            ..
        } = *code.units.get(unit)?;
        let end = code.units.get(unit + 1).map(|next| next.notes);
        let offset = |at: u32| (at - code.notes.start) as usize;
        let bytes = &code.notes.items[offset(notes)..offset(end.unwrap_or(code.notes.end()))];
        let start = PLAIN + notes;
        (!bytes.is_empty()).then_some(Notes {
            word,
            unit,
            entry,
            start,
            bytes,
        })
    }

    /// Those of a word's present code.
    pub(crate) fn notes_of(&self, word: WordId) -> Option<Notes<'_>> {
        self.notes(self.unit_at(self.entry(word))?.0)
    }

    /// Where a call in `caller` goes, and what finding that cost in fuel. It is the code that the callee
    /// had then, which may have been forgotten or replaced since.
    pub(crate) fn entry_for(&self, caller: Notes<'_>, callee: WordId) -> (u32, usize) {
        let present = self.entry(callee);
        if callee == caller.word {
            return (caller.entry, 0);
        } else if present != NO_CODE && present < caller.entry {
            return (present, 0);
        }
        let older = (0..caller.unit).rev().filter_map(|index| self.unit(index));
        let found = older.zip(0..).find(|(unit, _)| unit.word == callee);
        let (entry, passed) = found.map_or((NO_CODE, caller.unit), |(it, at)| (it.start, at));
        (entry, passed as usize / UNITS_PER_FUEL)
    }

    /// Those that hold a place in the table.
    pub(crate) fn notes_at(&self, place: u32) -> Option<Notes<'_>> {
        let offset = place.checked_sub(PLAIN)?;
        let units = &self.layer_of(offset, |it| it.code.notes.start).code.units;
        let after = units.items.partition_point(|unit| unit.notes <= offset);
        self.notes(units.start + after.checked_sub(1)? as u32)
    }
}
