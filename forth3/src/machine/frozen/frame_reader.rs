//! Builds the call stack and its `catch`es from an image's frames.

use alloc::vec::Vec;

use super::{
    layer_reader::Foundation,
    ops::{self, BodyReader, recompile},
    resumptions::{Resumption, resumptions},
};
use crate::{
    dictionary::{HALT, Role, WordList},
    error::Result,
    image::{
        List, Memo, damaged, ensure,
        records::{self, Frame},
    },
    machine::{Guard, Machine, exceptions::Handler},
    quota::Quota,
};

/// Puts frames back on a machine that has all else.
pub(super) struct FrameReader<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) foundation: &'a Foundation,
    /// The unit that an index of the image's stands for.
    pub(super) unit: &'a dyn Fn(u32) -> Option<u32>,
    /// Those of other machines with the same dictionary, and the key of that.
    pub(super) known: (&'a mut Memo<Vec<Resumption>>, usize),
}

impl FrameReader<'_> {
    /// Gives the call stack, with `pc` on top.
    pub(super) fn read(mut self, record: &records::Vm) -> Result<Vec<u32>> {
        let mut borrowed = Vec::new();
        for word in record.borrowed.iter() {
            ensure(
                borrowed.len() < self.machine.dictionary.built_in_len() as usize,
                "a frame",
            )?;
            let (word, ops) = word?;
            Quota::unlimited().push(&mut borrowed, self.borrowed_unit(word, ops)?)?;
        }
        let (mut places, mut kept, mut own) = (Vec::new(), 0, Memo::default());
        self.machine
            .quota
            .reserve_exactly(&mut places, record.frames.iter().count() + 1)?;
        places.push(HALT);
        let mut scratch = Quota::new(self.machine.quota.limit);
        for frame in record.frames.iter() {
            let (unit, next, known) = match frame? {
                Frame::Start(word) => {
                    places.push(self.entry(word)?);
                    continue;
                }
                Frame::Catch(catch) => {
                    let place = self.catch(catch, &places, kept)?;
                    places.push(place);
                    continue;
                }
                Frame::In(unit, next) => ((self.unit)(unit), next, &mut *self.known.0),
                Frame::Borrowed(place, next) => {
                    (borrowed.get(place as usize).copied(), next, &mut own)
                }
            };
            let (dictionary, revocations) =
                (&self.machine.dictionary, &self.foundation.revocations);
            let notes = unit
                .and_then(|unit| dictionary.notes(unit))
                .ok_or_else(|| damaged("a frame"))?;
            let find = || resumptions(notes, revocations, dictionary, &mut scratch);
            let resumption = known
                .get_or((self.known.1, notes.unit), find)?
                .get(next as usize);
            let Some(&Resumption {
                place,
                kept: Some(items),
                revoked,
            }) = resumption
            else {
                return Err(damaged("a frame"));
            };
            [notes.word]
                .into_iter()
                .chain(revoked)
                .try_for_each(|it| revocations.check_word(it, dictionary))?;
            kept += items as usize;
            ensure(kept <= self.machine.kept.depth(), "the return stack")?;
            places.push(place);
        }
        ensure(kept == self.machine.kept.depth(), "the return stack")?;
        Ok(places)
    }

    fn entry(&self, word: u32) -> Result<u32> {
        let dictionary = &self.machine.dictionary;
        let word = self
            .foundation
            .map
            .get(word)
            .filter(|&it| dictionary.has_code(it));
        let word = word.ok_or_else(|| damaged("a frame"))?;
        self.foundation.revocations.check_word(word, dictionary)?;
        Ok(dictionary.entry(word))
    }

    /// Adds the handler, and gives the place in the word that ends it.
    fn catch(&mut self, catch: records::Catch, outer: &[u32], kept: usize) -> Result<u32> {
        let machine = &mut *self.machine;
        let is_sound = machine.data.could_hold(catch.cells as usize)
            && machine.floats.could_hold(catch.floats as usize)
            && machine.loose.could_hold(catch.loose.0 as usize);
        ensure(is_sound, "a catch")?;
        let handler = Handler {
            guard: Guard {
                serial: catch.serial,
                depth: machine.handlers.len() as u32,
            },
            resume_at: outer[outer.len() - 1],
            data: catch.cells,
            floats: catch.floats,
            calls: outer.len() as u32 - 1,
            kept: kept as u32,
            loose: catch.loose.0,
            loose_floor: catch.loose.1,
            sources: catch.sources,
            definitions: catch.definitions,
            compiling: catch.was_compiling,
            is_hosts: false,
        };
        machine.quota.push(&mut machine.handlers, handler)?;
        let guarded = machine.dictionary.facts.guarded;
        let begun = machine
            .dictionary
            .after_execute(guarded)
            .filter(|_| catch.has_begun);
        Ok(begun.unwrap_or(guarded))
    }

    /// The built-in word's own unit, if it is still written so. Otherwise a hidden word of the same
    /// name finishes what the old one began.
    fn borrowed_unit(&mut self, word: u32, ops: List<records::Op>) -> Result<u32> {
        let (machine, Foundation { map, revocations }) = (&mut *self.machine, self.foundation);
        let (dictionary, optimise) = (&machine.dictionary, machine.settings.optimise);
        let reader = BodyReader {
            dictionary,
            words: map,
            optimise,
            quota: machine.quota,
        };
        let body = reader.read(ops, core::iter::empty())?;
        let word = map
            .get(word)
            .filter(|it| it.number() < dictionary.built_in_len());
        if let Some(notes) = word.and_then(|word| dictionary.notes_of(word))
            && ops::are_alike(ops::of(notes).map(Some), &body.ops)?
        {
            return Ok(notes.unit);
        }
        revocations.check_ops(&body.ops, dictionary)?;
        let name = machine
            .quota
            .clone()
            .copy(word.map_or(&[], |word| dictionary.name(word)))?;
        let (here, quota) = (machine.memory.here(), &mut machine.quota);
        let dictionary = machine.dictionary.edit(quota)?;
        let stand_in = dictionary.add(&name, Role::Colon, WordList::INTERNAL, here, quota)?;
        recompile(
            stand_in,
            body,
            core::iter::empty(),
            optimise,
            dictionary,
            quota,
        )?;
        Ok(dictionary.code.unit_count() - 1)
    }
}
