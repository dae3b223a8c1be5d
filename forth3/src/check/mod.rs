//! Compares definitions with their stack comments. It works afterwards, from their notes and their
//! text, so code that is not checked pays nothing.

mod built_in;
mod comment;
mod effect;
mod finding;
mod judge;
mod names;
mod path;
mod source;
mod walk;

use alloc::vec::Vec;

use comment::{Clues, Comment};
use effect::{Depth, Outcome, Summary, Unknown};
pub use finding::Finding;
use judge::{Fault, Verdict};
use source::Source;
use walk::{Graph, walk};

use crate::{
    dictionary::{Dictionary, Notes, Op, WordId},
    error::printable,
    quota::Quota,
};

/// What is known of a unit of code.
#[derive(Clone, Copy)]
enum Slot {
    Unseen,
    /// This is also the state of a unit whose callees are being worked out.
    Unknown,
    /// The index of its summary.
    Known(u32),
}

/// Finds definitions that disagree with their stack comments. It is for one VM.
#[derive(Default)]
pub struct Checker {
    /// The serial number of the newest unit that has been checked or skipped.
    seen: u32,
    /// By the index of the unit. It is empty until a definition has a comment.
    slots: Vec<Slot>,
    summaries: Vec<(u32, Summary)>,
}

/// The index of the first unit whose serial number is above `serial`. They never go down.
fn first_after(dictionary: &Dictionary, serial: u32) -> u32 {
    let (mut low, mut high) = (0, dictionary.code.unit_count());
    while low < high {
        let middle = low.midpoint(high);
        match dictionary
            .unit(middle)
            .is_some_and(|it| it.serial <= serial)
        {
            true => low = middle + 1,
            false => high = middle,
        }
    }
    low
}

fn unit_of(dictionary: &Dictionary, word: WordId) -> Option<u32> {
    Some(dictionary.unit_at(dictionary.entry(word))?.0)
}

impl Checker {
    /// Forgets what it knew of units that have gone, and gives the index of the first new one.
    pub(crate) fn catch_up(&mut self, dictionary: &Dictionary) -> u32 {
        let first = first_after(dictionary, self.seen);
        self.slots.truncate(first as usize);
        while self.summaries.pop_if(|(unit, _)| *unit >= first).is_some() {}
        let newest = dictionary.unit(dictionary.code.unit_count().wrapping_sub(1));
        self.seen = newest.map_or(0, |unit| unit.serial);
        first
    }

    pub(crate) fn check_new(&mut self, dictionary: &Dictionary, quota: Quota) -> Vec<Finding> {
        let mut pass = Pass {
            first: self.catch_up(dictionary),
            checker: self,
            dictionary,
            quota,
            findings: Vec::new(),
        };
        for unit in pass.first..dictionary.code.unit_count() {
            // The code of a word may outlast it.
            let is_live = |notes: &Notes| unit_of(dictionary, notes.word) == Some(unit);
            let notes = dictionary.notes(unit).filter(is_live);
            let source = notes.and_then(|notes| Source::of(dictionary, notes));
            if source.is_some_and(|source| source.comments().is_some()) {
                pass.work_out(unit).ok();
            }
        }
        pass.findings
    }
}

struct Pass<'a> {
    checker: &'a mut Checker,
    dictionary: &'a Dictionary,
    quota: Quota,
    /// The first unit that may be reported.
    first: u32,
    findings: Vec<Finding>,
}

impl Pass<'_> {
    /// Summarises a unit, after all that it calls.
    fn work_out(&mut self, unit: u32) -> Result<(), Unknown> {
        let (dictionary, mut pending) = (self.dictionary, Vec::new());
        let units = dictionary.code.unit_count() as usize;
        (self.quota).pad(&mut self.checker.slots, units, Slot::Unseen)?;
        self.quota.push(&mut pending, (unit, false))?;
        while let Some((unit, has_callees)) = pending.pop() {
            let Some(notes) = dictionary.notes(unit) else {
                continue;
            };
            if has_callees {
                if let Ok(summary) = self.summarise(unit, notes) {
                    let slot = Slot::Known(self.checker.summaries.len() as u32);
                    (self.quota).push(&mut self.checker.summaries, (unit, summary))?;
                    self.checker.slots[unit as usize] = slot;
                }
            } else if let slot @ Slot::Unseen = &mut self.checker.slots[unit as usize] {
                *slot = Slot::Unknown;
                self.quota.push(&mut pending, (unit, true))?;
                for entry in notes.entries() {
                    if let Op::Call(word) = entry.op
                        && let Some(callee) = unit_of(dictionary, word)
                    {
                        self.quota.push(&mut pending, (callee, false))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn callee(&self, word: WordId) -> Result<Summary, Unknown> {
        if built_in::is_opaque(self.dictionary, word) {
            return Err(Unknown);
        }
        let Checker {
            slots, summaries, ..
        } = &self.checker;
        match unit_of(self.dictionary, word).and_then(|unit| slots.get(unit as usize)) {
            Some(&Slot::Known(index)) => Ok(summaries.get(index as usize).ok_or(Unknown)?.1),
            _ => built_in::declared(self.dictionary, word),
        }
    }

    fn summarise(&mut self, unit: u32, notes: Notes) -> Result<Summary, Unknown> {
        // These tables are gone when it returns, so they are charged to a copy.
        let (mut ops, mut quota) = (Vec::new(), self.quota);
        for entry in notes.entries() {
            quota.push(&mut ops, entry.op)?;
        }
        let source = Source::of(self.dictionary, notes);
        let comments = source.as_ref().and_then(Source::comments);
        let is_informal = comments
            .as_ref()
            .is_some_and(|(_, text)| text.starts_with(b"\\"));
        let uses = |kind: fn(&Dictionary, WordId) -> bool| {
            let mut callees = ops.iter().filter_map(|op| match op {
                Op::Call(word) | Op::Builtin(word) | Op::Leaf(word) => Some(*word),
                _ => None,
            });
            callees.any(|word| kind(self.dictionary, word))
        };
        let clues = Clues {
            parses: false,
            has_pairs: comments.is_some() && uses(built_in::works_on_pairs),
            has_own_stack: is_informal && uses(built_in::is_programs),
            has_body: source.is_some_and(|source| source.is_does),
        };
        let comment = |parses| Some(comments.as_ref()?.0.comment(Clues { parses, ..clues }));
        let allowed = comment(false).map_or(Depth::UNLIMITED, |comment| comment.reach());
        let mut follow = |itself: Summary| -> Result<(Graph, Option<Comment>, _), Unknown> {
            let callee = |word| match word == notes.word {
                true => Ok(itself),
                false => self.callee(word),
            };
            let graph = walk(&ops, allowed, &callee, &mut quota)?;
            let comment = comment(graph.parses);
            let verdict = comment.as_ref().map(|it| graph.judge(it, &mut quota));
            Ok((graph, comment, verdict.unwrap_or(Ok(Verdict::Sound(None)))?))
        };

        // At first it is as if a recursive call never returned, which leaves the base cases.
        let (mut graph, mut comment, mut verdict) = follow(Summary::default())?;
        if ops.contains(&Op::Call(notes.word))
            && let Verdict::Sound(net) = verdict
            && let [base, others @ ..] = graph.summary(net)?.outcomes()
        {
            (graph, comment, verdict) = follow(Summary::of(base.effect))?;
            let is_other = |it: &Outcome| it.effect.net != base.effect.net;
            if !others.is_empty()
                || comment.is_none() && graph.summary(None)?.outcomes().iter().any(is_other)
            {
                return Err(Unknown);
            }
        }
        match (verdict, comment.zip(comments)) {
            (Verdict::Sound(net), _) => return graph.summary(net),
            (Verdict::Faulty(fault, at), Some((comment, (_, text)))) if unit >= self.first => {
                self.report(notes, fault, at, comment.inputs(), text)?;
            }
            _ => {}
        }
        // Its callers may have been written for the comment or for the code.
        Err(Unknown)
    }

    fn report(
        &mut self,
        notes: Notes,
        fault: Fault,
        at: Option<u32>,
        inputs: Depth,
        comment: &[u8],
    ) -> Result<(), Unknown> {
        let entry = at.and_then(|at| notes.entries().nth(at as usize));
        let place = entry.map_or(notes.origin(), |entry| entry.place);
        let file = self.dictionary.counted_text(place.file);
        // A comment may be spread over several lines.
        let mut text = self.quota.clone().copy(comment)?;
        text.dedup_by(|a, b| *a <= b' ' && *b <= b' ');
        let name = self.dictionary.shown_name(notes.word).0;
        let finding = Finding {
            file: (file.filter(|_| place.line > 0).map(printable)).transpose()?,
            line: place.line,
            name: printable(name)?,
            comment: printable(&text)?,
            inputs,
            fault,
        };
        Ok(self.quota.push(&mut self.findings, finding)?)
    }
}
