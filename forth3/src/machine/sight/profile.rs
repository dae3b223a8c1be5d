//! Shares a job's time out among its words, by looking at where it is now and then.

use alloc::{string::String, vec::Vec};
use core::{cmp::Reverse, fmt};

use super::{Tracer, liveness::hands_over, tracer::remembered};
use crate::{
    dictionary::{Dictionary, WordId},
    error::try_string,
    instructions::Kind,
    machine::Machine,
    quota::Quota,
};

/// The fuel between two looks is around this at first, and grows with their number.
const FIRST_PERIOD: u64 = 500;
const LONGEST_PERIOD: u64 = 20_000;
/// Of a deeper call stack, so many calls at each end are looked at.
const CALLS: usize = 32;
/// The most instructions that one unit of fuel pays for, roughly.
const LONGEST_RUN: u32 = 64;

/// The time of each word, in nanoseconds.
#[derive(Default)]
pub struct Profile {
    /// By the word's execution token.
    rows: Vec<(u32, Row)>,
    /// By the serial number and the index of a unit, mixed.
    units: Vec<(u32, Chains)>,
    all: u64,
    /// What has passed since the last look, and the fuel until the next.
    pub(crate) unseen: u64,
    pub(crate) until_look: u64,
    looks: u64,
    noise: u32,
}

#[derive(Default)]
struct Row {
    name: String,
    own: u64,
    with_callees: u64,
    /// A word that calls itself counts once in each look.
    last_look: u64,
}

/// The colon definitions that each instruction of a unit was inlined from, innermost first.
#[derive(Default)]
struct Chains {
    words: Vec<WordId>,
    ends: Vec<u32>,
}

impl Chains {
    fn of(pc: u32, tracer: &mut Tracer) -> Option<Self> {
        let (dictionary, mut chains, quota) =
            (tracer.dictionary, Self::default(), &mut Quota::unlimited());
        let retrace = tracer.retrace(pc)?;
        for at in 0..retrace.instrs.len() {
            let words = retrace
                .sites(retrace.op_of(at, None)?)
                .map(|it| it.entry.place.word);
            for word in words.filter(|&word| dictionary.shows_in_backtraces(word)) {
                quota.push(&mut chains.words, word).ok()?;
            }
            quota
                .push(&mut chains.ends, chains.words.len() as u32)
                .ok()?;
        }
        Some(chains)
    }

    fn at(&self, at: usize) -> Option<&[WordId]> {
        let start = at.checked_sub(1).map_or(Some(&0), |it| self.ends.get(it))?;
        self.words
            .get(*start as usize..*self.ends.get(at)? as usize)
    }
}

impl Profile {
    /// A number under `limit`. Looks at fixed intervals could keep in step with a loop.
    fn random(&mut self, limit: u64) -> u64 {
        self.noise = self
            .noise
            .wrapping_mul(1_664_525)
            .wrapping_add(1_013_904_223);
        (u64::from(self.noise) * limit) >> 32
    }

    pub(crate) fn plan_look(&mut self) {
        let period = LONGEST_PERIOD.min(FIRST_PERIOD + self.looks / 4);
        self.until_look = period / 2 + self.random(period);
    }

    /// A task pauses only at a call or a loop. This picks one of the instructions that come next, so
    /// that inlined words get their share.
    fn pick_instruction(&mut self, start: u32, dictionary: &Dictionary) -> u32 {
        let (mut picked, mut pc) = (start, start);
        for seen in 1..=LONGEST_RUN {
            let Some(instr) = dictionary.instr(pc) else {
                break;
            };
            if self.random(seen.into()) == 0 {
                picked = pc;
            }
            let target = instr.kind.branches().then_some(instr.imm as u32);
            let burns = hands_over(instr.kind) || matches!(instr.kind, Kind::Leaf | Kind::Burn);
            if burns || target.is_some_and(|target| target <= pc) {
                break;
            }
            let is_taken = instr.kind == Kind::Jump || self.random(2) == 0;
            pc = target.filter(|_| is_taken).unwrap_or(pc + 1);
        }
        picked
    }

    /// Gives `nanos` to the words that are running.
    pub(crate) fn look(&mut self, machine: &Machine, nanos: u64, tracer: &mut Tracer) {
        let dictionary: &Dictionary = &machine.dictionary;
        // A simulated clock may stand still.
        let nanos = nanos.max(1);
        (self.looks, self.all) = (self.looks + 1, self.all + nanos);
        let is_leaf = |pc| dictionary.instr(pc).is_some_and(|it| it.kind == Kind::Leaf);
        // A leaf that is part of the way through a long job is next again.
        let last = machine.pc
            - u32::from(machine.pc > 0 && (machine.is_settled() || !is_leaf(machine.pc)));
        let builtin = dictionary
            .builtin_at(last)
            .filter(|_| machine.is_settled() || is_leaf(last));
        let pc = match builtin {
            Some(_) => last,
            None => self.pick_instruction(machine.pc, dictionary),
        };
        let (rows, look, mut has_owner) = (&mut self.rows, self.looks, false);
        let mut credit = |word: WordId| {
            let row = dictionary.is_worth_naming(word).then(|| {
                remembered(rows, dictionary.xt(word).0 as u32, || Row {
                    name: try_string(&dictionary.shown_name(word)).unwrap_or_default(),
                    ..Row::default()
                })
            });
            if let Some(row) = row.flatten().filter(|row| row.last_look != look) {
                row.own += nanos * u64::from(!core::mem::replace(&mut has_owner, true));
                (row.with_callees, row.last_look) = (row.with_callees + nanos, look);
            }
        };
        builtin.into_iter().for_each(&mut credit);
        let calls = machine.calls.as_slice();
        let (outer, inner) = calls.split_at(calls.len().saturating_sub(CALLS));
        let callers = inner.iter().rev().chain(outer.iter().take(CALLS).rev());
        for pc in [pc]
            .into_iter()
            .chain(callers.filter_map(|&back| dictionary.call_before(back)))
        {
            let Some((index, unit)) = dictionary.unit_at(pc) else {
                let notes = dictionary.notes_at(pc);
                notes.into_iter().for_each(|notes| credit(notes.word));
                continue;
            };
            let key = index ^ unit.serial.rotate_left(20);
            let chains = remembered(&mut self.units, key, || {
                Chains::of(pc, tracer).unwrap_or_default()
            });
            let inlined = chains.and_then(|chains| chains.at((pc - unit.start) as usize));
            inlined
                .into_iter()
                .flatten()
                .copied()
                .chain([unit.word])
                .for_each(&mut credit);
        }
    }

    /// A table of at most so many words, the busiest first.
    pub fn table(mut self, most: usize) -> impl fmt::Display {
        self.rows
            .sort_unstable_by_key(|(_, row)| Reverse((row.own, row.with_callees)));
        fmt::from_fn(move |f| {
            let millis = |nanos: u64| {
                fmt::from_fn(move |f| write!(f, "{:6}.{}", nanos / 1_000_000, nanos / 100_000 % 10))
            };
            let share = |nanos: u64| (nanos * 100 + self.all / 2) / self.all.max(1);
            if self.all == 0 {
                return writeln!(f, "it was too quick to measure");
            }
            writeln!(f, "      ms  own  all  word")?;
            for (_, row) in self.rows.iter().take(most) {
                let (own, all) = (share(row.own), share(row.with_callees));
                if own + all > 0 {
                    writeln!(f, "{} {own:3}% {all:3}%  {}", millis(row.own), row.name)?;
                }
            }
            let reading = self.all - self.rows.iter().map(|it| it.1.own).sum::<u64>();
            if share(reading) > 0 {
                writeln!(
                    f,
                    "{} {:3}%       (reading source)",
                    millis(reading),
                    share(reading)
                )?;
            }
            writeln!(f, "{} in all", millis(self.all + self.unseen))
        })
    }
}
