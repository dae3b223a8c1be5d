//! The call stack and its `catch`es, as places in plain operations.

use alloc::vec::Vec;

use super::{
    layer_reader::{Foundation, recompile},
    ops::{self, BodyReader, Labels, callee},
    pause::untraceable,
    provided::{Mention, Mentions, is_provided},
    revocations::is_trusting,
};
use crate::{
    compiler::Listing,
    dictionary::{Dictionary, HALT, Notes, Op, PLAIN, Role, WordId, WordList},
    error::Result,
    image::{
        List, ListWriter, Memo, damaged, ensure,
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
pub(in crate::machine) fn steps_of(pc: u32, tracer: &mut Tracer) -> Option<Vec<Step>> {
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
        (Some(_), false) => {
            let retrace = tracer.retrace(pc)?;
            let op = retrace.point_at((pc - retrace.start) as usize, false)?;
            for (site, outer) in retrace.sites_before(op).zip(0..) {
                add(before(site.entry.at, u32::from(outer > 0))?)?;
            }
        }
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
                steps_of(pc, tracer).ok_or_else(untraceable)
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
            Some(word) if is_provided(&word) => Err(untraceable()),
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

/// Where a unit can be taken up before one of its operations.
#[derive(Clone, Copy)]
pub(super) struct Resumption {
    place: u32,
    /// How many items it has on the kept stack, if anything can reach it.
    kept: Option<u32>,
    /// A word that the template has revoked, which the unit could go on to run.
    revoked: Option<WordId>,
}

fn resumptions(
    notes: Notes,
    foundation: &Foundation,
    dictionary: &Dictionary,
) -> Option<Vec<Resumption>> {
    let listing = Listing::of(notes)?;
    let (depths, mut all) = (listing.return_depths()?, Vec::new());
    all.try_reserve_exact(depths.len()).ok()?;
    let is_built_in = notes.word.number() < dictionary.built_in_len();
    let revoked = |op| callee(op).filter(|&word| !is_built_in && foundation.revocations.has(word));
    let uses =
        |(entry, next): (&crate::dictionary::Entry, Option<&crate::dictionary::Entry>)| match (
            entry.op, next,
        ) {
            (Op::Literal(token), Some(next))
                if callee(next.op).is_some_and(|it| is_trusting(it, dictionary)) =>
            {
                revoked(Op::Call(dictionary.bearer(crate::Xt(token))?.0))
            }
            (op, _) => revoked(op),
        };
    let pairs =
        || (0..listing.entries.len()).map(|at| (&listing.entries[at], listing.entries.get(at + 1)));
    let loops = listing
        .entries
        .iter()
        .any(|entry| matches!(entry.op, Op::Head(_)));
    let mut ahead = pairs().find_map(uses).filter(|_| loops);
    for (pair @ (entry, _), kept) in pairs().zip(depths).rev() {
        ahead = uses(pair).or(ahead);
        let is_whole = !callee(entry.op).is_some_and(|word| is_trusting(word, dictionary));
        all.push(Resumption {
            place: entry.at,
            kept: kept.filter(|_| is_whole),
            revoked: ahead,
        });
    }
    all.reverse();
    // From its start it is as good as called, and so runs at full speed.
    *all.first_mut()? = Resumption {
        place: notes.entry,
        kept: Some(0),
        revoked: None,
    };
    Some(all)
}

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
            let find = || {
                resumptions(notes, self.foundation, dictionary).ok_or_else(|| damaged("a frame"))
            };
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
