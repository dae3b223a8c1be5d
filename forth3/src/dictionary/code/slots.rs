//! Slot code, the operations that are kept for inlining, and the word that each instruction is in.

use alloc::vec::Vec;

use super::{NO_CODE, PLAIN};
use crate::{
    ThrowCode,
    dictionary::{Dictionary, Effect, Op, Role, Table, WordId, word::Inlining},
    error::OutOfMemory,
    instructions::{
        Instr, Kind,
        packed::{Packed, fuse_pairs},
    },
    memory::{Literals, TEXT_START, Text},
    quota::Quota,
};

/// One word's slot code, to be placed at the end of the dictionary's.
pub(crate) struct Translation {
    pub(crate) instrs: Vec<Instr>,
    pub(crate) effect: Effect,
    /// What making it cost, in fuel.
    pub(crate) work: usize,
}

/// The instructions from `start` up to the next unit are one word's.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub(crate) start: u32,
    pub(crate) word: WordId,
    /// No other unit has had this number, so machine code can tell when it is out of date.
    pub(crate) serial: u32,
    /// Where its part of the side table starts. That too ends at the next unit's.
    pub(super) notes: u32,
}

/// The lengths of the tables at some moment.
#[derive(Clone, Copy)]
pub(in crate::dictionary) struct CodeMark {
    pub(in crate::dictionary) instrs: u32,
    ops: u32,
    notes: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    /// A branch or a call among them counts from the first of its layer, as the interpreter does.
    pub(crate) instrs: Table<Packed>,
    pub(super) units: Table<Unit>,
    /// The operations of words that are inlined.
    ops: Table<Op>,
    pub(super) notes: Table<u8>,
    serial: u32,
}

/// The same instruction, with any place that it goes to moved up by `offset`.
fn moved(mut instr: Instr, offset: u32) -> Instr {
    if instr.kind.branches() || instr.kind == Kind::Call {
        instr.imm = instr.imm.wrapping_add_unsigned(offset);
    }
    instr
}

/// What a definition of one line takes, on average.
const INSTRS_PER_DEFINITION: usize = 14;
const OPS_PER_DEFINITION: usize = 2;
const NOTES_PER_DEFINITION: usize = 24;

impl Code {
    pub(in crate::dictionary) const PER_DEFINITION: usize = INSTRS_PER_DEFINITION
        * size_of::<Packed>()
        + OPS_PER_DEFINITION * size_of::<Op>()
        + NOTES_PER_DEFINITION
        + size_of::<Unit>();

    /// Starts the bottom layer's.
    pub(in crate::dictionary) fn begin(
        &mut self,
        _: usize,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        let fixed = [
            Instr::new(Kind::Halt),
            Instr::with_imm(Kind::Throw, ThrowCode::INVALID_ADDRESS.0),
        ];
        quota.extend(&mut self.instrs.items, &fixed.map(Packed::new))
    }

    /// Makes room for so many definitions of one line.
    pub(in crate::dictionary) fn reserve(
        &mut self,
        words: usize,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        self.instrs.reserve(words * INSTRS_PER_DEFINITION, quota)?;
        self.ops.reserve(words * OPS_PER_DEFINITION, quota)?;
        self.notes.reserve(words * NOTES_PER_DEFINITION, quota)?;
        self.units.reserve(words, quota)
    }

    /// Starts any other layer's.
    pub(in crate::dictionary) fn follow(&mut self, below: &Self) {
        (self.instrs.start, self.units.start) = (below.instrs.end(), below.units.end());
        (self.ops.start, self.notes.start) = (below.ops.end(), below.notes.end());
        self.serial = below.serial;
    }

    pub(in crate::dictionary) fn absorb(
        &mut self,
        next: &Self,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        let before = self.instrs.items.len();
        self.instrs.absorb(&next.instrs, quota)?;
        for packed in &mut self.instrs.items[before..] {
            packed.imm = moved(packed.unpack(), before as u32).imm;
        }
        self.serial = next.serial;
        self.units.absorb(&next.units, quota)?;
        self.ops.absorb(&next.ops, quota)?;
        self.notes.absorb(&next.notes, quota)
    }

    /// How many units there are, in this layer and those below.
    pub(crate) fn unit_count(&self) -> u32 {
        self.units.end()
    }

    /// The place among this layer's units of the one that holds an instruction.
    fn unit_at(&self, pc: u32) -> Option<usize> {
        let after = self.units.items.partition_point(|unit| unit.start <= pc);
        after.checked_sub(1).filter(|_| pc > NO_CODE && pc < PLAIN)
    }

    pub(in crate::dictionary) fn mark(&self) -> CodeMark {
        CodeMark {
            instrs: self.instrs.end(),
            ops: self.ops.end(),
            notes: self.notes.end(),
        }
    }

    #[cfg(feature = "freeze")]
    pub(in crate::dictionary) fn own_units(&self) -> core::ops::Range<u32> {
        self.units.start..self.units.end()
    }

    /// How things stood before a unit of this layer. Operations for inlining are not given back.
    #[cfg(feature = "freeze")]
    pub(in crate::dictionary) fn mark_before(&self, unit: u32) -> CodeMark {
        let now = self.mark();
        self.units.get(unit).map_or(now, |unit| CodeMark {
            instrs: unit.start,
            notes: unit.notes,
            ..now
        })
    }

    pub(in crate::dictionary) fn truncate(&mut self, mark: CodeMark) {
        self.instrs.truncate(mark.instrs);
        self.ops.truncate(mark.ops);
        let units = self
            .units
            .items
            .partition_point(|unit| unit.start < mark.instrs);
        self.units.truncate(self.units.start + units as u32);
        self.notes.truncate(mark.notes);
    }

    pub(in crate::dictionary) fn footprint(&self) -> usize {
        self.instrs.footprint()
            + self.units.footprint()
            + self.ops.footprint()
            + self.notes.footprint()
    }
}

impl Dictionary {
    /// Gives a word of this layer its code and notes, whole or not at all, and the operations to
    /// inline in place of a call, if any.
    pub(crate) fn set_code(
        &mut self,
        id: WordId,
        translation: &Translation,
        notes: &[u8],
        inline: Option<&[Op]>,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        let (old_entry, code) = (self.entry(id), &mut self.code);
        let (start, before) = (code.instrs.end(), code.instrs.items.len());
        let first_note = code.notes.end();
        let ends = [
            start as usize + translation.instrs.len(),
            first_note as usize + notes.len(),
        ];
        if ends.iter().any(|&end| end >= PLAIN as usize) {
            return Err(OutOfMemory);
        }
        quota.reserve(&mut code.instrs.items, translation.instrs.len())?;
        quota.reserve(&mut code.units.items, 1)?;
        quota.extend(&mut code.notes.items, notes)?;

        code.serial = code.serial.wrapping_add(1);
        let serial = code.serial;
        // If `does>` is replacing the word's code, whatever was made from that is out of date.
        let replaced = code.unit_at(old_entry).unwrap_or(code.units.items.len());
        for unit in &mut code.units.items[replaced..] {
            unit.serial = serial;
        }
        let word = id;
        code.units.items.push(Unit {
            start,
            word,
            serial,
            notes: first_note,
        });
        let back = code.instrs.start.wrapping_neg();
        let packed = |&instr| Packed::new(moved(instr, back));
        code.instrs
            .items
            .extend(translation.instrs.iter().map(packed));
        fuse_pairs(&mut code.instrs.items[before..]);

        // Where memory is short, the word is called instead.
        let inline_start = code.ops.end();
        let inline = inline.filter(|ops| quota.extend(&mut code.ops.items, ops).is_ok());
        let inlining = Inlining {
            effect: translation.effect,
            start: inline_start,
            len: inline.map_or(0, <[_]>::len) as u8,
        };
        match self.built_in.get_mut(id.index()) {
            Some(word) => word.inlining = inlining,
            None => self.word_mut(id)?.inlining = inlining,
        }
        self.set_entry(id, start)?;
        self.protect_from_later_words(id, quota);
        Ok(())
    }

    pub(crate) fn instr(&self, pc: u32) -> Option<Instr> {
        let instrs = &self.layer_of_code(pc).code.instrs;
        Some(moved(instrs.get(pc)?.unpack(), instrs.start))
    }

    #[inline(always)]
    pub(crate) fn packed(&self, pc: u32) -> Option<&Packed> {
        self.item(pc, |layer| &layer.code.instrs)
    }

    /// The index of the Rust word that an instruction runs, if it is sure to run one.
    #[inline]
    pub(crate) fn due_builtin(&self, pc: u32) -> Option<usize> {
        Some(self.packed(pc)?.imm as usize)
    }

    /// This layer's text, with its addresses.
    #[inline(always)]
    pub(crate) fn literals(&self) -> Literals<'_> {
        Literals {
            start: TEXT_START + self.text.start,
            bytes: &self.text.items,
        }
    }

    /// The Rust word that an instruction runs, if it runs one.
    pub(crate) fn builtin_at(&self, pc: u32) -> Option<WordId> {
        let instr = self
            .instr(pc)
            .filter(|instr| matches!(instr.kind, Kind::Builtin | Kind::Leaf))?;
        self.id_at(instr.imm as usize)
    }

    /// Where the first `execute` from an entry on returns to.
    pub(crate) fn after_execute(&self, entry: u32) -> Option<u32> {
        let mut code = (entry..).map_while(|pc| Some((pc + 1, self.instr(pc)?.kind)));
        Some(code.find(|&(_, kind)| kind == Kind::Execute)?.0)
    }

    /// Every number in the code.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = i32> {
        let instrs = self.layers().flat_map(|layer| &layer.code.instrs.items);
        instrs.map(|instr| instr.imm)
    }

    /// The unit that holds an instruction, with its index.
    pub(crate) fn unit_at(&self, pc: u32) -> Option<(u32, Unit)> {
        let code = &self.layer_of_code(pc).code;
        let at = code.unit_at(pc)?;
        Some((code.units.start + at as u32, code.units.items[at]))
    }

    #[inline]
    pub(crate) fn unit(&self, index: u32) -> Option<&Unit> {
        self.item(index, |layer| &layer.code.units)
    }

    pub(crate) fn inline_ops(&self, id: WordId) -> Option<&[Op]> {
        let layer = self.layer_of_word(id);
        let (Inlining { start, len, .. }, ops) = (layer.own(id.0)?.inlining, &layer.code.ops);
        let start = start.checked_sub(ops.start)? as usize;
        let ops = ops.items.get(start..start + usize::from(len));
        ops.filter(|ops| !ops.is_empty())
    }

    pub(crate) fn effect(&self, id: WordId) -> Effect {
        self.get(id)
            .map(|word| word.inlining.effect)
            .unwrap_or_default()
    }

    /// Whether a backtrace names the word even where it was inlined.
    pub(crate) fn shows_in_backtraces(&self, id: WordId) -> bool {
        self.get(id)
            .is_some_and(|word| matches!(word.role, Role::Colon))
    }

    /// The float at an offset of the text.
    pub(crate) fn float_at(&self, offset: u32) -> Option<f64> {
        Some(f64::from_le_bytes(*self.text_from(offset).first_chunk()?))
    }
}
