//! Writes the call stack and its `catch`es, as places in plain operations.

use alloc::vec::Vec;

use super::{
    ops::{self, Labels},
    pause::untraceable,
    provided::{Mention, Mentions, is_provided},
};
use crate::{
    dictionary::{Dictionary, HALT, Notes, PLAIN, Role, WordId},
    error::{Error, Result, ThrowCode},
    image::{
        ListWriter, Memo,
        records::{self, Frame},
    },
    instructions::Kind,
    machine::{Guard, Machine, Tracer, exceptions::Handler},
    quota::Quota,
};

/// One word that is running. A return address has several, where words were inlined.
#[derive(Clone, Copy)]
pub(in crate::machine) enum Step {
    Start(WordId),
    /// A unit, and the index of its next operation.
    In(u32, u32),
}

/// The steps of a return address, or of a `pc` at which the stacks are settled, outermost first.
pub(in crate::machine) fn steps_of(
    pc: u32,
    machine: &Machine,
    tracer: &mut Tracer,
) -> Option<Vec<Step>> {
    let (dictionary, mut steps) = (tracer.dictionary, Vec::new());
    let mut add = |step| Quota::unlimited().push(&mut steps, step).ok();
    let before = |place: u32, past: u32| {
        let notes = dictionary.notes_at(place)?;
        let done = notes.entries().take_while(|entry| entry.at < place).count();
        Some(Step::In(notes.unit, done as u32 + past))
    };
    if pc >= PLAIN {
        add(before(pc, 0)?)?;
        return Some(steps);
    }
    let (index, unit) = dictionary.unit_at(pc)?;
    match (dictionary.notes(index), pc == unit.start) {
        (Some(_), true) => add(Step::In(index, 0))?,
        (None, true) => add(Step::Start(unit.word))?,
        // All that is left of a word that is not written in Forth is to return.
        (None, false) => dictionary
            .instr(pc)
            .filter(|it| it.kind == Kind::Return)
            .map(drop)?,
        (Some(_), false) => machine.retraced(pc, tracer, |retrace| {
            let op = retrace.point_at((pc - retrace.start) as usize, false)?;
            let mut sites = retrace.sites_before(op).zip(0..);
            sites.try_for_each(|(site, outer)| add(before(site.entry.at, u32::from(outer > 0))?))
        })?,
    }
    steps.reverse();
    Some(steps)
}

/// A [`records::Vm`]'s frames, and the words that they borrow.
#[derive(Default)]
pub(super) struct FrozenFrames {
    pub(super) frames: ListWriter,
    pub(super) borrowed: ListWriter,
    borrowed_words: Vec<WordId>,
}

impl FrozenFrames {
    /// `known` has the steps of other machines with the same `dictionary`. `due` is to run first.
    pub(super) fn of(
        machine: &Machine,
        due: Option<WordId>,
        (known, dictionary): (&mut Memo<Vec<Step>>, usize),
        tracer: &mut Tracer,
        mentions: &mut Mentions,
    ) -> Result<Self> {
        let (mut frozen, mut handlers) = (Self::default(), machine.handlers.iter().peekable());
        let places = machine.calls.as_slice().iter().chain([&machine.pc]);
        for (&pc, depth) in places.zip(0..).filter(|(pc, _)| **pc != HALT) {
            let steps = known.get_or((dictionary, pc), || {
                steps_of(pc, machine, tracer).ok_or_else(untraceable)
            })?;
            match handlers.next_if(|handler| handler.calls + 1 == depth) {
                Some(handler) => {
                    let has_begun = !matches!(steps[..], [Step::In(_, 0)]);
                    frozen
                        .frames
                        .push(&Frame::Catch(handler.record(has_begun)))?;
                }
                None => steps
                    .iter()
                    .try_for_each(|&step| frozen.add(step, &machine.dictionary, mentions))?,
            }
        }
        due.map_or(Ok(()), |word| {
            frozen.add(Step::Start(word), &machine.dictionary, mentions)
        })?;
        Ok(frozen)
    }

    fn add(&mut self, step: Step, dictionary: &Dictionary, mentions: &mut Mentions) -> Result {
        let (notes, next) = match step {
            Step::Start(word) => {
                mentions.note(word, Mention::Needed);
                return self.frames.push(&Frame::Start(word.number()));
            }
            Step::In(unit, next) => (dictionary.notes(unit).ok_or_else(untraceable)?, next),
        };
        match dictionary.get(notes.word) {
            Some(word) if matches!(word.role, Role::Builtin) && next == 0 => {
                self.add(Step::Start(notes.word), dictionary, mentions)
            }
            Some(word) if matches!(word.role, Role::Builtin) => {
                let place = self.borrow(notes, dictionary, mentions)?;
                self.frames.push(&Frame::Borrowed(place, next))
            }
            Some(word) if is_provided(&word) => {
                let message = "a running word has been forgotten, and the host has added one since";
                Err(Error::new(ThrowCode::UNSUPPORTED, message))
            }
            _ => self.frames.push(&Frame::In(notes.unit, next)),
        }
    }

    fn borrow(
        &mut self,
        notes: Notes,
        dictionary: &Dictionary,
        mentions: &mut Mentions,
    ) -> Result<u32> {
        if let Some(place) = self.borrowed_words.iter().position(|&it| it == notes.word) {
            return Ok(place as u32);
        }
        mentions.note(notes.word, Mention::Known);
        let ops = Labels::default()
            .write(ops::of(notes).inspect(|&op| mentions.note_op(op, dictionary)))?;
        self.borrowed
            .push(&(notes.word.number(), ops.list::<records::Op>()))?;
        Quota::unlimited().push(&mut self.borrowed_words, notes.word)?;
        Ok(self.borrowed_words.len() as u32 - 1)
    }
}

impl Handler {
    fn record(&self, has_begun: bool) -> records::Catch {
        records::Catch {
            has_begun,
            serial: self.guard.serial,
            cells: self.data,
            floats: self.floats,
            loose: (self.loose, self.loose_floor),
            sources: self.sources,
            definitions: self.definitions,
            was_compiling: self.compiling,
        }
    }
}

impl Machine {
    pub(crate) fn depth_of(&self, guard: Guard) -> Option<u32> {
        self.is_guarding(guard).then_some(guard.depth)
    }

    pub(crate) fn guard_at(&self, depth: u32) -> Option<Guard> {
        Some(self.handlers.get(depth as usize)?.guard)
    }
}
