//! The code of a VM that has no optimiser. It has no side table: a word's last step names it.

use super::Place;
use crate::{
    ThrowCode,
    dictionary::{Dictionary, Table, WordId},
    error::OutOfMemory,
    instructions::step::{Step, Wide},
    quota::Quota,
};

/// What a built-in word and a definition of one line take on average, with a little to spare.
const STEPS_PER_BUILTIN: usize = 4;
const STEPS_PER_DEFINITION: usize = 14;

/// The length of the code at some moment.
#[derive(Clone, Copy)]
pub(in crate::dictionary) struct CodeMark {
    pub(in crate::dictionary) instrs: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    pub(crate) instrs: Table<Step>,
}

impl Code {
    pub(in crate::dictionary) const PER_DEFINITION: usize =
        STEPS_PER_DEFINITION * size_of::<Step>();

    /// Starts the bottom layer's, which is for so many words.
    pub(in crate::dictionary) fn begin(
        &mut self,
        words: usize,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        self.instrs.reserve(words * STEPS_PER_BUILTIN, quota)?;
        let fixed = [Step::Halt, Step::Throw(ThrowCode::INVALID_ADDRESS.0 as i16)];
        quota.extend(&mut self.instrs.items, &fixed)
    }

    /// Makes room for so many definitions of one line.
    pub(in crate::dictionary) fn reserve(
        &mut self,
        words: usize,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        self.instrs.reserve(words * STEPS_PER_DEFINITION, quota)
    }

    /// Starts any other layer's.
    pub(in crate::dictionary) fn follow(&mut self, below: &Self) {
        self.instrs.start = below.instrs.end();
    }

    pub(in crate::dictionary) fn absorb(
        &mut self,
        next: &Self,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        self.instrs.absorb(&next.instrs, quota)
    }

    pub(in crate::dictionary) fn mark(&self) -> CodeMark {
        let instrs = self.instrs.end();
        CodeMark { instrs }
    }

    pub(in crate::dictionary) fn truncate(&mut self, mark: CodeMark) {
        self.instrs.truncate(mark.instrs);
    }

    pub(in crate::dictionary) fn footprint(&self) -> usize {
        self.instrs.footprint()
    }
}

impl Dictionary {
    /// Gives a word of this layer its code.
    pub(crate) fn set_code(
        &mut self,
        id: WordId,
        steps: &[Step],
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        let start = self.code.instrs.end();
        if start as usize + steps.len() > Wide::LIMIT {
            return Err(OutOfMemory);
        }
        quota.extend(&mut self.code.instrs.items, steps)?;
        self.set_entry(id, start)?;
        self.protect_from_later_words(id, quota);
        Ok(())
    }

    #[inline]
    pub(crate) fn step(&self, pc: u32) -> Option<Step> {
        self.item(pc, |layer| &layer.code.instrs).copied()
    }

    /// The index of the Rust word that a step runs, if it runs one.
    pub(crate) fn due_builtin(&self, pc: u32) -> Option<usize> {
        match self.step(pc)? {
            Step::Builtin(index) => Some(index.unsigned() as usize),
            _ => None,
        }
    }

    /// The word with that index.
    pub(crate) fn builtin_at(&self, pc: u32) -> Option<WordId> {
        self.id_at(self.due_builtin(pc)?)
    }

    /// Where the first `execute` from an entry on returns to.
    pub(crate) fn after_execute(&self, entry: u32) -> Option<u32> {
        let mut code = (entry..).map_while(|pc| Some((pc + 1, self.step(pc)?)));
        Some(code.find(|(_, step)| matches!(step, Step::Execute))?.0)
    }

    /// Every number in the code.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = i32> {
        let code = self.layers().map(|layer| &layer.code.instrs.items);
        code.flat_map(|steps| steps.array_windows())
            .filter_map(|pair| match *pair {
                [Step::Literal(low), Step::TopByte(top)] => Some(Step::join(low.signed(), top)),
                [Step::Literal(number), _] => Some(number.signed()),
                _ => None,
            })
    }

    /// The word that a step is part of.
    pub(crate) fn place_at(&self, pc: u32) -> Option<Place> {
        let mut rest = (pc..).map_while(|at| self.step(at).filter(|_| pc > super::NO_CODE));
        let word = rest.find_map(|step| match step {
            Step::Exit(word) | Step::Leave(word) => Some(WordId(word.unsigned())),
            _ => None,
        });
        word.map(Place::somewhere_in)
    }
}
