//! Translates a word again from its notes, to learn where each instruction came from and where each
//! item is. So the side table need hold neither.

use alloc::vec::Vec;
use core::cell::Cell;

use super::{
    Picture, inline, returns,
    translate::{Job, Probe, translate},
};
use crate::{
    dictionary::{Body, Dictionary, Entry, Notes, Op, WordId},
    instructions::{Bank, Instr, Kind},
    quota::Quota,
};

/// Inlined words that do nothing have sites but no operations, so the sites need a limit.
const SITES_PER_OPERATION: usize = 4;

/// A word's own operations, before any inlining.
pub(crate) struct Listing {
    pub(crate) entries: Vec<Entry>,
    pub(super) body: Body,
}

impl Listing {
    pub(crate) fn of(notes: Notes<'_>) -> Option<Self> {
        let (mut entries, mut body) = (Vec::new(), Body::default());
        let quota = &mut Quota::unlimited();
        for entry @ Entry { mut op, .. } in notes.entries() {
            quota.push(&mut entries, entry).ok()?;
            quota.push(&mut body.ops, op).ok()?;
            body.labels = body.labels.max(op.label_mut().map_or(0, |it| it.0 + 1));
        }
        Some(Self { entries, body })
    }

    /// How many items the word has on the return stack before each operation.
    pub(crate) fn return_depths(&self) -> Option<Vec<Option<u32>>> {
        returns::depths(&self.body, &mut Quota::unlimited()).ok()?
    }
}

/// An operation of the word, or of one that was inlined in it.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) entry: Entry,
    /// The index of the call that it was inlined at.
    caller: Option<u32>,
    /// The first of the inlined operations that it, and its word of the source, became.
    first_op: u32,
    token_op: u32,
}

/// A word whose notes are being read.
struct Reading<'a, Entries> {
    notes: Notes<'a>,
    entries: Entries,
    /// The index of the site that it was inlined at.
    call: Option<u32>,
    /// Whether [`Op::Inlined`] and its end are around it.
    is_marked: bool,
    /// Whether it may leave early, and so ends with a label.
    has_exit: bool,
    token_op: u32,
}

pub(crate) struct Retrace<'a> {
    dictionary: &'a Dictionary,
    word: WordId,
    optimise: bool,
    /// Where its code starts. Instructions are counted from there.
    pub(crate) start: u32,
    pub(crate) instrs: Vec<Instr>,
    body: Body,
    probe: Probe,
    sites: Vec<Site>,
    /// The site of each operation of `body`.
    site_of: Vec<u32>,
    /// The fuel that all this has cost.
    work: &'a Cell<usize>,
}

impl<'a> Retrace<'a> {
    /// The code that holds `pc`, unless it has no notes, memory is short, or a word that it calls has
    /// changed so that it would now be translated differently.
    pub(crate) fn at(
        pc: u32,
        dictionary: &'a Dictionary,
        optimise: bool,
        work: &'a Cell<usize>,
    ) -> Option<Self> {
        let (index, unit) = dictionary.unit_at(pc)?;
        let notes = dictionary.notes(index)?;
        work.update(|work| work + notes.len());
        let mut body = Listing::of(notes)?.body;
        if optimise {
            body = inline::expand(unit.word, body, dictionary, &mut Quota::unlimited()).ok()?;
        }
        let mut retrace = Self {
            dictionary,
            word: unit.word,
            optimise,
            start: unit.start,
            instrs: Vec::new(),
            body,
            probe: Probe::default(),
            sites: Vec::new(),
            site_of: Vec::new(),
            work,
        };
        retrace.find_sites(notes)?;
        (retrace.instrs, retrace.probe) = retrace.translate(None)?;
        retrace.is_code_of(dictionary).then_some(retrace)
    }

    /// Whether a dictionary has just these instructions in their place.
    pub(crate) fn is_code_of(&self, dictionary: &Dictionary) -> bool {
        let mut made = self.instrs.iter().zip(self.start..);
        made.all(|(&instr, pc)| dictionary.instr(pc) == Some(instr))
    }

    fn translate(&self, subject: Option<u32>) -> Option<(Vec<Instr>, Probe)> {
        let job = Job {
            word: self.word,
            body: &self.body,
            optimise: self.optimise,
            origin: self.start,
        };
        let mut probe = Probe {
            subject,
            ..Probe::default()
        };
        let made = translate(job, self.dictionary, Quota::unlimited(), Some(&mut probe)).ok()?;
        self.work.update(|work| work + made.work);
        Some((made.instrs, probe))
    }

    /// Reads the notes of the word and of those in it, in step with what inlining made of them.
    fn find_sites(&mut self, own: Notes<'a>) -> Option<()> {
        let (ops, quota) = (&self.body.ops, &mut Quota::unlimited());
        let enter = |notes: Notes<'a>, call, is_marked| Reading {
            notes,
            entries: notes.entries().peekable(),
            call,
            is_marked,
            has_exit: false,
            token_op: 0,
        };
        let most_sites = SITES_PER_OPERATION * (ops.len() + own.len()) + inline::MAX_OPS.pow(2);
        let (mut words, mut next) = (Vec::new(), 0);
        quota.push(&mut words, enter(own, None, false)).ok()?;
        while let Some(word) = words.last_mut() {
            let entry = word.entries.next();
            let ends_inlined = word.entries.peek().is_none() && word.call.is_some();
            let Some(entry) = entry.filter(|entry| !(ends_inlined && entry.op == Op::Exit)) else {
                // What ends an inlined word belongs to the operation after it.
                next += usize::from(word.has_exit) + usize::from(word.is_marked);
                words.pop();
                continue;
            };
            if entry.starts_token || entry.place.token.is_none() {
                word.token_op = next as u32;
            }
            // A callee may have changed since, so that these are not the words that were inlined.
            if next > ops.len() || self.sites.len() > most_sites {
                return None;
            }
            word.has_exit |= entry.op == Op::Exit;
            let index = self.sites.len() as u32;
            let site = Site {
                entry,
                caller: word.call,
                first_op: next as u32,
                token_op: word.token_op,
            };
            quota.push(&mut self.sites, site).ok()?;
            match entry.op {
                Op::Call(callee) if ops.get(next) != Some(&entry.op) => {
                    let is_marked = ops.get(next) == Some(&Op::Inlined(callee));
                    next += usize::from(is_marked);
                    let (entry, work) = self.dictionary.entry_for(word.notes, callee);
                    self.work.update(|before| before + work);
                    let notes = self.dictionary.notes(self.dictionary.unit_at(entry)?.0)?;
                    quota
                        .push(&mut words, enter(notes, Some(index), is_marked))
                        .ok()?;
                }
                _ => {
                    next += 1;
                    quota.pad(&mut self.site_of, next, index).ok()?;
                }
            }
        }
        self.work.update(|work| work + self.sites.len());
        // Nothing follows an inlined word that never ends.
        let last = self.sites.len().checked_sub(1)? as u32;
        let is_whole = self.site_of.len() <= ops.len() && next >= ops.len();
        quota.pad(&mut self.site_of, ops.len(), last).ok()?;
        is_whole.then_some(())
    }

    /// The operation that an instruction came from. If it is a depth check that has failed, `depth`
    /// is what it found.
    pub(crate) fn op_of(&self, at: usize, depth: Option<i32>) -> Option<u32> {
        let first = *self.probe.ops.get(at)?;
        let (bank, depth) = match (self.instrs[at].kind, depth) {
            (Kind::Need, Some(depth)) => (Bank::Cells, depth),
            (Kind::FloatNeed, Some(depth)) => (Bank::Floats, depth),
            _ => return Some(first),
        };
        let mut demands = self.probe.demands.iter();
        let failed = demands.find(|it| it.op >= first && it.bank == bank && it.depth > depth);
        Some(failed.map_or(first, |demand| demand.op))
    }

    /// The site of an operation, and then the calls that it was inlined at.
    pub(crate) fn sites(&self, op: u32) -> impl Iterator<Item = &Site> + Clone {
        let site = |index: Option<u32>| self.sites.get(index? as usize);
        let innermost = site(self.site_of.get(op as usize).copied());
        core::iter::successors(innermost, move |inner| site(inner.caller))
    }

    /// Likewise, less the inlined words that have not begun.
    pub(crate) fn sites_before(&self, op: u32) -> impl Iterator<Item = &Site> + Clone {
        let unbegun = self.sites(op).skip(1).take_while(|it| it.first_op >= op);
        self.sites(op).skip(unbegun.count())
    }

    /// The first operation of the word of a program's source that an operation is part of.
    pub(crate) fn start_of_token(&self, op: u32) -> u32 {
        let is_source = |site: &&Site| self.dictionary.shows_in_backtraces(site.entry.place.word);
        self.sites(op).find(is_source).map_or(op, |it| it.token_op)
    }

    /// The operation with which a task can go on, if it is about to run an instruction. One that is
    /// `looping` has come by a branch, and any other from a call.
    pub(crate) fn point_at(&self, at: usize, looping: bool) -> Option<u32> {
        let points = &self.probe.points;
        let at_position = |position: usize| {
            let from = &points[points.partition_point(|it| it.position < position)..];
            let mut ops = from.iter().take_while(move |it| it.position == position);
            let head = ops.clone().filter(|it| looping && self.follows_head(it.op));
            Some(head.last().or(ops.next())?.op)
        };
        // A branch or a call may skip a depth check.
        let check = at.checked_sub(1);
        let check = check.filter(|&at| self.instrs.get(at).is_some_and(|it| it.kind == Kind::Need));
        at_position(at).or_else(|| at_position(check?))
    }

    fn follows_head(&self, op: u32) -> bool {
        op > 0 && matches!(self.body.ops[op as usize - 1], Op::Head(_))
    }

    /// The operation after the head of one of the word's own loops, given the place after that head.
    pub(crate) fn loop_at(&self, place: u32) -> Option<u32> {
        let is_head = |site: &&Site| site.caller.is_none() && site.entry.end == place;
        Some(self.sites.iter().find(is_head)?.first_op + 1)
    }

    pub(crate) fn picture(&self, op: u32) -> Option<Picture> {
        self.translate(Some(op))?.1.picture
    }
}
