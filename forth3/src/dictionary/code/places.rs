//! The side table, which gives the word, file and line of each place where a task can stop or
//! fail, through any inlining. Running code never reads it.

use alloc::vec::Vec;

use super::Place;
use crate::{
    dictionary::{Dictionary, Table, table::truncate},
    error::{OutOfMemory, Result},
    quota::{Quota, footprint},
};

/// One line of a word, as part of the code of that word or of one that it was inlined in.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) place: Place,
    /// How many sites before it is the one that it was inlined at. Zero stands for none.
    pub(crate) caller: u32,
}

/// The instructions from `pc` up to the next run, or the end of their word, came from one site.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) pc: u32,
    pub(crate) site: u32,
}

/// One depth check serves many operations, and its run is that of the last. An earlier one is to
/// blame if the stack has fewer items than `depth`.
#[derive(Clone, Copy)]
pub(crate) struct Check {
    pub(crate) run: Run,
    pub(crate) depth: i32,
}

/// Runs and checks are in the order of their code, and checks at one place in that of their depths.
#[derive(Default)]
pub(crate) struct Places {
    pub(crate) sites: Table<Site>,
    pub(crate) runs: Vec<Run>,
    pub(crate) checks: Vec<Check>,
}

impl Places {
    /// Adds the places of code that is moved up by `offset`, whole or not at all.
    pub(super) fn append(
        &mut self,
        more: &Self,
        offset: u32,
        quota: &mut Quota,
    ) -> Result<(), OutOfMemory> {
        quota.reserve(&mut self.runs, more.runs.len())?;
        quota.reserve(&mut self.checks, more.checks.len())?;
        let first_site = self.sites.end() - more.sites.start;
        self.sites.absorb(&more.sites, quota)?;
        let moved = |run: &Run| Run {
            pc: run.pc + offset,
            site: run.site + first_site,
        };
        self.runs.extend(more.runs.iter().map(moved));
        self.checks.extend(more.checks.iter().map(|check| Check {
            run: moved(&check.run),
            ..*check
        }));
        Ok(())
    }

    pub(super) fn truncate(&mut self, pc: u32, sites: u32) {
        self.sites.truncate(sites);
        let runs = self.runs.partition_point(|run| run.pc < pc);
        truncate(&mut self.runs, runs);
        let checks = self.checks.partition_point(|check| check.run.pc < pc);
        truncate(&mut self.checks, checks);
    }

    pub(super) fn footprint(&self) -> usize {
        self.sites.footprint() + footprint(&self.runs) + footprint(&self.checks)
    }

    fn run_at(&self, pc: u32, depth: Option<i32>) -> Option<Run> {
        let checks = &self.checks[self.checks.partition_point(|check| check.run.pc < pc)..];
        let mut checks = checks.iter().take_while(|check| check.run.pc == pc);
        let failed = checks.find(|check| depth.is_some_and(|depth| depth < check.depth));
        let before = &self.runs[..self.runs.partition_point(|run| run.pc <= pc)];
        failed.map(|check| &check.run).or(before.last()).copied()
    }
}

impl Dictionary {
    /// Where the text has a file's name after its length. A long name keeps its end.
    pub(crate) fn store_file_name(&mut self, name: &[u8], quota: &mut Quota) -> Result<u32> {
        let name = &name[name.len().saturating_sub(u8::MAX.into())..];
        if self.counted_text(self.facts.last_file) != Some(name) {
            self.facts.last_file = self.text.end();
            self.store(&[name.len() as u8], quota)?;
            self.store(name, quota)?;
        }
        Ok(self.facts.last_file)
    }

    /// Where an instruction came from, innermost first. If it is a depth check that has failed,
    /// `depth` is what it found.
    pub(crate) fn places_at(&self, pc: u32, depth: Option<i32>) -> impl Iterator<Item = Place> {
        let places = &self.layer_of_code(pc).code.places;
        let unit = self.unit_at(pc).map(|(_, unit)| unit);
        let run = places.run_at(pc, depth);
        let run = run.filter(|run| unit.is_some_and(|unit| run.pc >= unit.start));
        let site = |index: u32| Some((index, places.sites.get(index)?));
        let sites =
            core::iter::successors(run.and_then(|run| site(run.site)), move |(at, inner)| {
                site(at - inner.caller).filter(|_| inner.caller > 0)
            });
        let unplaced = unit.filter(|_| run.is_none());
        sites
            .map(|(_, site)| site.place)
            .chain(unplaced.map(|unit| Place::somewhere_in(unit.word)))
    }
}
