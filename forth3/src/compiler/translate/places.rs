//! Follows which line of which word each instruction comes from, and makes the side table of that.

use alloc::vec::Vec;

use super::Translator;
use crate::{
    dictionary::{Check, Place, Places, Run, Site, WordId},
    error::Result,
    instructions::Kind,
};

/// A depth check that a later one has taken over.
#[derive(Clone, Copy)]
pub(super) struct Overtaken {
    pub(super) site: u32,
    pub(super) depth: i32,
    /// The one that it had taken over itself.
    pub(super) earlier: Option<u32>,
}

impl Translator<'_> {
    /// Moves on to a new site, which was inlined at `caller`.
    fn add_site(&mut self, place: Place, caller: Option<u32>) -> Result {
        self.site = self.sites.len() as u32;
        let caller = caller.map_or(0, |caller| self.site - caller);
        Ok(self.quota.push(&mut self.sites, Site { place, caller })?)
    }

    fn caller_of(&self, site: u32) -> Option<u32> {
        let back = self.sites[site as usize].caller;
        (back > 0).then(|| site - back)
    }

    pub(super) fn begin_places(&mut self) -> Result {
        self.sites.clear();
        self.overtaken.clear();
        self.add_site(Place::somewhere_in(self.word), None)
    }

    pub(super) fn begin_inlined(&mut self, word: WordId) -> Result {
        self.add_site(Place::somewhere_in(word), Some(self.site))
    }

    pub(super) fn end_inlined(&mut self) {
        self.site = self.caller_of(self.site).unwrap_or(0);
    }

    /// Notes a new file or line of the word that is being read.
    pub(super) fn move_on(&mut self, change: impl FnOnce(&mut Place)) -> Result {
        let place = &mut self.sites[self.site as usize].place;
        if place.line == 0 {
            change(place);
            return Ok(());
        }
        let mut place = *place;
        change(&mut place);
        self.add_site(place, self.caller_of(self.site))
    }

    /// The table, with only the sites that something can stop at.
    pub(super) fn places(&mut self) -> Result<Places> {
        let mut places = Places::default();
        if let [only] = &self.sites[..]
            && only.place.line == 0
        {
            return Ok(places);
        }
        let mut quota = self.quota;
        for (emitted, pc) in self.out.iter().zip(0..) {
            // What cannot fail belongs to the word that it was inlined in.
            let mut sites = core::iter::successors(Some(emitted.site), |&at| self.caller_of(at));
            let site = match emitted.instr.kind.is_pure() {
                true => sites.last(),
                false => sites.next(),
            };
            let site = site.unwrap_or(0);
            if places.runs.last().is_none_or(|run| run.site != site) {
                quota.push(&mut places.runs, Run { pc, site })?;
            }
            if let Kind::Need | Kind::FloatNeed = emitted.instr.kind {
                let first = places.checks.len();
                let mut next = emitted.overtaken;
                while let Some(at) = next {
                    let Overtaken {
                        site,
                        depth,
                        earlier,
                    } = self.overtaken[at as usize];
                    let run = Run { pc, site };
                    quota.push(&mut places.checks, Check { run, depth })?;
                    next = earlier;
                }
                places.checks[first..].reverse();
            }
        }

        // Each site's new number, and one more. Callers come first.
        let mut numbers = Vec::new();
        quota.pad(&mut numbers, self.sites.len(), 0)?;
        let checks = places.checks.iter_mut().map(|check| &mut check.run);
        let mut runs = Vec::new();
        for run in places.runs.iter_mut().chain(checks) {
            numbers[run.site as usize] = 1;
            quota.push(&mut runs, run)?;
        }
        for site in (0..self.sites.len() as u32).rev() {
            if let Some(caller) = self.caller_of(site) {
                numbers[caller as usize] |= numbers[site as usize];
            }
        }
        for (site, at) in self.sites.iter().zip(0..) {
            if numbers[at as usize] != 0 {
                let number = places.sites.end() + 1;
                numbers[at as usize] = number;
                let caller = self
                    .caller_of(at)
                    .map_or(0, |at| number - numbers[at as usize]);
                quota.push(&mut places.sites.items, Site { caller, ..*site })?;
            }
        }
        for run in runs {
            run.site = numbers[run.site as usize] - 1;
        }
        Ok(places)
    }
}
