//! Moves the words that are running to their new code.

use alloc::vec::Vec;

use super::recompiling::{Changed, Recompiler};
use crate::{
    dictionary::{Dictionary, HALT, WordId},
    error::{Error, Result, ThrowCode},
    image::Memo,
    machine::{
        Machine,
        frozen::{Step, steps_of},
    },
    memory::stack::Stack,
    quota::Quota,
};

/// The words that each return address is in.
pub(super) struct Running {
    steps: Memo<Vec<Step>>,
    units: Vec<u32>,
    /// For each of those units, the word that takes its place.
    heirs: Memo<WordId>,
}

/// The call stack with `pc` on top, and the index in that of each handler's return address.
pub(super) struct Moved(Vec<u32>, Vec<u32>);

fn places(machine: &Machine) -> impl Iterator<Item = u32> {
    machine
        .calls
        .as_slice()
        .iter()
        .chain([&machine.pc])
        .copied()
}

impl Running {
    pub(super) fn of(machine: &mut Machine) -> Result<Self> {
        let mut running = Self {
            steps: Memo::default(),
            units: Vec::new(),
            heirs: Memo::default(),
        };
        let fuel = machine.fuel;
        let traced = machine.tracing(|machine, tracer| {
            places(machine).filter(|&pc| pc != HALT).try_for_each(|pc| {
                let trace = || {
                    let untraceable =
                        || Error::new(ThrowCode::UNSUPPORTED, "a running word cannot be traced");
                    let steps = steps_of(pc, machine, tracer).ok_or_else(untraceable)?;
                    for step in &steps {
                        if let Step::In(unit, _) = *step {
                            Quota::unlimited().push(&mut running.units, unit)?;
                        }
                    }
                    Ok(steps)
                };
                running.steps.get_or((0, pc), trace).map(drop)
            })
        });
        machine.fuel = fuel;
        traced.map(|()| running)
    }

    pub(super) fn plan(&mut self, recompiler: &mut Recompiler) -> Result {
        self.units.iter().try_for_each(|&unit| {
            self.heirs
                .get_or((0, unit), || recompiler.heir_of(unit))
                .map(drop)
        })
    }

    pub(super) fn moved(
        &self,
        old: &Machine,
        mended: &Dictionary,
        changed: &Changed,
    ) -> Result<Moved> {
        let (mut calls, mut catches, mut quota) = (Vec::new(), Vec::new(), old.quota);
        let (mut known, mut handlers) = (Memo::default(), old.handlers.iter().peekable());
        for (pc, depth) in places(old).zip(0..) {
            let places = known.get_or((0, pc), || self.places_for(pc, mended, changed))?;
            quota.extend(&mut calls, places)?;
            if handlers.next_if(|handler| handler.calls == depth).is_some() {
                quota.push(&mut catches, calls.len() as u32 - 1)?;
            }
        }
        // A word of Rust's that is waiting must stay just behind `pc`, as it is in its own code.
        if let Some(word) = old
            .builtin_before(old.pc)
            .filter(|_| calls.last() != Some(&old.pc))
            && mended.builtin_at(mended.entry(word)) == Some(word)
        {
            quota.push(&mut calls, mended.entry(word) + 1)?;
        }
        Ok(Moved(calls, catches))
    }

    /// One for each word, outermost first, unless none of them has changed.
    fn places_for(&self, pc: u32, mended: &Dictionary, changed: &Changed) -> Result<Vec<u32>> {
        let steps = self.steps.get((0, pc)).map_or(&[][..], Vec::as_slice);
        let heir = |step: &Step| match *step {
            Step::In(unit, next) => Some((*self.heirs.get((0, unit))?, next)),
            Step::Start(_) => None,
        };
        if !steps
            .iter()
            .filter_map(heir)
            .any(|(word, _)| changed.has(word))
        {
            return Ok(Quota::unlimited().copy(&[pc])?);
        }
        let mut places = Vec::new();
        for (word, next) in steps.iter().filter_map(heir) {
            let notes = mended.notes_of(word);
            let place = notes.and_then(|it| {
                if next == 0 {
                    Some(it.entry)
                } else {
                    Some(it.entries().nth(next as usize)?.at)
                }
            });
            Quota::unlimited().push(&mut places, place.ok_or(ThrowCode::UNSUPPORTED)?)?;
        }
        Ok(places)
    }
}

impl Moved {
    pub(super) fn put_in(self, machine: &mut Machine) {
        let Self(mut calls, catches) = self;
        for (handler, index) in machine.handlers.iter_mut().zip(catches) {
            (handler.calls, handler.resume_at) = (index, calls[index as usize]);
        }
        machine.pc = calls.pop().unwrap_or(HALT);
        machine.calls = Stack::holding(calls, machine.calls.limit());
    }
}
