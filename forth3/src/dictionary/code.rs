//! The slot code of every word, with the side tables that name an instruction's word.

use alloc::vec::Vec;

use super::{Effect, Op, WordId};
use crate::{
    ThrowCode,
    error::OutOfMemory,
    instructions::{
        Instr, Kind,
        packed::{Packed, fuse_pairs},
    },
    quota::{Charged, Quota, footprint},
};

/// Where the machine rests between jobs. The outermost call returns here.
pub(crate) const HALT: u32 = 0;
/// The entry of a word that has no code yet.
pub(super) const NO_CODE: u32 = 1;

/// A word whose code is part of another's.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) word: WordId,
    /// The site that it was inlined in.
    pub(crate) parent: Option<u32>,
}

pub(crate) struct Emitted {
    pub(crate) instr: Instr,
    /// Which of the translation's sites it came from.
    pub(crate) site: u32,
    /// For a branch, how many cells are known to be below the base when it is taken.
    pub(crate) floor: i32,
}

/// One word's slot code, to be placed at the end of the dictionary's.
pub(crate) struct Translation {
    pub(crate) instrs: Vec<Emitted>,
    /// The word itself, then each word that was inlined in it.
    pub(crate) sites: Vec<Site>,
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
}

/// The lengths of the tables at some moment.
#[derive(Clone, Copy)]
pub(super) struct CodeMark {
    pub(super) instrs: u32,
    ops: u32,
    sites: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    pub(crate) instrs: Vec<Packed>,
    /// Where each word starts.
    pub(crate) entries: Vec<u32>,
    pub(crate) units: Vec<Unit>,
    /// The operations of words that are inlined.
    pub(super) ops: Vec<Op>,
    sites: Vec<Site>,
    /// The site of each inlined instruction that can fault or call, by address.
    inlined: Vec<(u32, u32)>,
    serial: u32,
}

impl Code {
    pub(super) fn new(quota: &mut Quota) -> Result<Self, OutOfMemory> {
        let fixed = [
            Instr::new(Kind::Halt),
            Instr::with_imm(Kind::Throw, ThrowCode::INVALID_ADDRESS.0),
        ];
        Ok(Self {
            instrs: quota.copy(&fixed.map(Packed::new))?,
            ..Self::default()
        })
    }

    pub(crate) fn entry(&self, word: WordId) -> u32 {
        self.entries.get(word.index()).copied().unwrap_or(NO_CODE)
    }

    pub(crate) fn instr(&self, pc: u32) -> Option<Instr> {
        self.instrs.get(pc as usize).map(|packed| packed.unpack())
    }

    /// Adds a word's code, whole or not at all.
    pub(super) fn append(
        &mut self,
        word: WordId,
        code: &Translation,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        let (start, first_site) = (self.instrs.len() as u32, self.sites.len() as u32);
        let traceable = || {
            let inlined = code
                .instrs
                .iter()
                .zip(start..)
                .filter(|(emitted, _)| emitted.site != 0);
            inlined
                .filter(|(emitted, _)| !emitted.instr.kind.is_pure())
                .map(|(emitted, pc)| (pc, first_site + emitted.site))
        };
        let sites = if traceable().next().is_some() {
            &code.sites[..]
        } else {
            &[]
        };
        quota.reserve(&mut self.instrs, code.instrs.len())?;
        quota.reserve(&mut self.sites, sites.len())?;
        quota.reserve(&mut self.inlined, traceable().count())?;
        quota.reserve(&mut self.units, 1)?;

        let serial = self.serial.wrapping_add(1);
        self.serial = serial;
        // If `does>` is replacing the word's code, whatever was made from that is out of date.
        let replaced = self.unit_at(self.entry(word)).unwrap_or(self.units.len());
        for unit in &mut self.units[replaced..] {
            unit.serial = serial;
        }
        self.units.push(Unit {
            start,
            word,
            serial,
        });
        self.instrs
            .extend(code.instrs.iter().map(|emitted| Packed::new(emitted.instr)));
        fuse_pairs(&mut self.instrs[start as usize..]);
        self.sites.extend(sites.iter().map(|site| Site {
            parent: site.parent.map(|parent| first_site + parent),
            ..*site
        }));
        self.inlined.extend(traceable());
        self.entries[word.index()] = start;
        Ok(())
    }

    /// The index of the unit that holds an instruction.
    pub(crate) fn unit_at(&self, pc: u32) -> Option<usize> {
        if pc <= NO_CODE {
            return None;
        }
        self.units
            .partition_point(|unit| unit.start <= pc)
            .checked_sub(1)
    }

    /// The words that an instruction came from, innermost first.
    pub(crate) fn words_at(&self, pc: u32) -> impl Iterator<Item = WordId> {
        let innermost = match self.inlined.binary_search_by_key(&pc, |&(at, _)| at) {
            Ok(found) => Some(self.sites[self.inlined[found].1 as usize]),
            Err(_) => self.unit_at(pc).map(|unit| Site {
                word: self.units[unit].word,
                parent: None,
            }),
        };
        core::iter::successors(innermost, |site| Some(self.sites[site.parent? as usize]))
            .map(|site| site.word)
    }

    pub(super) fn mark(&self) -> CodeMark {
        CodeMark {
            instrs: self.instrs.len() as u32,
            ops: self.ops.len() as u32,
            sites: self.sites.len() as u32,
        }
    }

    pub(super) fn truncate(&mut self, mark: CodeMark) {
        self.instrs.truncate(mark.instrs as usize);
        self.ops.truncate(mark.ops as usize);
        self.sites.truncate(mark.sites as usize);
        self.units
            .truncate(self.units.partition_point(|unit| unit.start < mark.instrs));
        self.inlined
            .truncate(self.inlined.partition_point(|&(pc, _)| pc < mark.instrs));
    }

    pub(super) fn trim(&mut self) {
        super::trim(&mut self.instrs);
        super::trim(&mut self.entries);
        super::trim(&mut self.units);
        super::trim(&mut self.ops);
        super::trim(&mut self.sites);
        super::trim(&mut self.inlined);
    }
}

impl Charged for Code {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        Ok(Self {
            instrs: quota.copy(&self.instrs)?,
            entries: quota.copy(&self.entries)?,
            units: quota.copy(&self.units)?,
            ops: quota.copy(&self.ops)?,
            sites: quota.copy(&self.sites)?,
            inlined: quota.copy(&self.inlined)?,
            serial: self.serial,
        })
    }

    fn footprint(&self) -> usize {
        footprint(&self.instrs)
            + footprint(&self.entries)
            + footprint(&self.units)
            + footprint(&self.ops)
            + footprint(&self.sites)
            + footprint(&self.inlined)
    }
}
