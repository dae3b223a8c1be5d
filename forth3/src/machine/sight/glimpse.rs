//! A copy of the top of a task's stacks, from which it can be described while it is out of reach.

use alloc::{string::String, vec::Vec};
use core::{
    cell::Cell,
    fmt::{self, Display},
};

use super::{
    Part, Stacks, Tracer,
    recovery::SHOWN,
    tracer::{Spot, named},
};
use crate::{
    compiler::Listing,
    dictionary::{Dictionary, Layers, Op, PLAIN, Place, Shape},
    error::{Printable, Shortest, try_string},
    machine::Machine,
    quota::Quota,
};

/// How many calls it has, and items of the return stack for those.
const CALLS: usize = 16;
const KEPT: usize = 64;

/// See [`Forth::glimpse`](crate::Forth::glimpse).
pub struct Glimpse {
    dictionary: Layers,
    optimise: bool,
    pc: u32,
    calls: Part<u32>,
    /// Its `returns` has the top of the whole return stack.
    stacks: Stacks,
    /// The file and the line that are being read.
    reading: Option<String>,
}

/// A word that is running.
pub(crate) struct Call {
    pub(crate) place: Place,
    /// Its locals, loop counters and other items of the return stack, each after a blank.
    pub(crate) items: String,
}

impl Machine {
    /// Gives `None` if there is no memory for it.
    pub(crate) fn glimpse(&mut self) -> Option<Glimpse> {
        let pc = self.paused_at();
        let recovered = (!self.is_settled() && pc < PLAIN).then(|| {
            self.tracing(|machine, tracer| {
                let retrace = tracer.retrace(pc)?;
                let at = (pc - retrace.start) as usize;
                machine.stacks_before(retrace, retrace.op_of(at, None)?, at)
            })
        });
        let mut stacks = recovered.flatten().or_else(|| self.settled_stacks(SHOWN))?;
        let kept = self.kept.as_slice().get(..stacks.returns.below)?;
        let mut returns = Part::of(kept, KEPT)?;
        let in_slots = &stacks.returns.top;
        Quota::unlimited().extend(&mut returns.top, in_slots).ok()?;
        stacks.returns = returns;
        let reading = self.sources.iter().rev().find_map(|source| {
            let (name, line) = (Printable(source.name()?), source.line_number);
            try_string(&format_args!("{name}:{line}")).ok()
        });
        Some(Glimpse {
            reading,
            dictionary: self.dictionary.fork(),
            optimise: self.settings.optimise,
            pc,
            calls: Part::of(self.calls.as_slice(), CALLS)?,
            stacks,
        })
    }
}

fn shown(item: Option<&Option<i32>>) -> impl fmt::Display {
    fmt::from_fn(move |f| match item {
        Some(Some(cell)) => write!(f, "{cell}"),
        _ => f.write_str("?"),
    })
}

/// Names a word's own items, which it takes off the end of `returns`.
fn own_items(spot: Spot, dictionary: &Dictionary, returns: &mut &[Option<i32>]) -> Option<String> {
    let Some(at) = spot.at else {
        // A Rust word has none, and of any other nothing is known.
        return dictionary
            .notes_of(spot.place.word)
            .is_none()
            .then(String::new);
    };
    let notes = dictionary.notes_at(at)?;
    let listing = Listing::of(notes)?;
    let (depths, entries) = (listing.return_depths()?, &listing.entries);
    let now = entries.partition_point(|entry| entry.at < at);
    let own = returns.split_off(returns.len().checked_sub((*depths.get(now)?)? as usize)?..)?;

    // Where the counter of each loop around it is, innermost first.
    let (mut counters, mut first_unbegun) = (Vec::new(), None);
    for (entry, depth) in entries.iter().zip(depths).skip(now) {
        match entry.op {
            // Labels are numbered in the order that their structures begin.
            Op::Head(label) => _ = first_unbegun.get_or_insert(label.0),
            Op::Loop(head) | Op::PlusLoop(head) if first_unbegun.is_none_or(|it| head.0 < it) => {
                Quota::unlimited()
                    .push(&mut counters, depth? as usize - 1)
                    .ok()?;
            }
            _ => {}
        }
    }
    let items = fmt::from_fn(|f| {
        let (mut locals, mut index) = (notes.locals(), 0);
        while index < own.len() {
            let bits = own.get(index..index + 2).and_then(|pair| {
                let (first, second) = (pair[0]?, pair[1]?);
                Some(u64::from(second as u32) << 32 | u64::from(first as u32))
            });
            let nesting = counters.iter().position(|&counter| counter == index + 1);
            let local = locals.next().map(|(shape, name)| (shape, Printable(name)));
            let (item, next) = (shown(own.get(index)), shown(own.get(index + 1)));
            index += match (local, nesting.and_then(|it| ["i", "j", "k"].get(it)), bits) {
                (Some((Shape::Cell, name)), ..) => write!(f, " {name}={item}").map(|()| 1),
                (Some((shape, name)), _, bits) => {
                    locals.next();
                    write!(f, " {name}=")?;
                    match (shape, bits) {
                        (_, None) => f.write_str("?"),
                        (Shape::Double, Some(bits)) => write!(f, "{}.", bits as i64),
                        (_, Some(bits)) => Shortest(f64::from_bits(bits.rotate_left(32))).fmt(f),
                    }
                    .map(|()| 2)
                }
                (None, Some(name), _) => write!(f, " {name}={next} (to {item})").map(|()| 2),
                (None, None, _) => write!(f, " r:{item}").map(|()| 1),
            }?;
        }
        Ok(())
    });
    try_string(&items).ok()
}

impl Glimpse {
    /// The words that a backtrace would name, innermost first.
    pub(crate) fn calls(&self, work: &Cell<usize>) -> Vec<Call> {
        let dictionary: &Dictionary = &self.dictionary;
        let mut tracer = Tracer::new(dictionary, self.optimise, work);
        let (mut calls, mut returns) = (Vec::<Call>::new(), Some(&self.stacks.returns.top[..]));
        let callers = self.calls.top.iter().rev().flatten();
        for pc in [self.pc]
            .into_iter()
            .chain(callers.filter_map(|&back| dictionary.call_before(back)))
        {
            let builtin = dictionary.builtin_at(pc);
            let mut add = |place: Place, items| {
                if dictionary.is_worth_naming(place.word) {
                    Quota::unlimited()
                        .push(&mut calls, Call { place, items })
                        .ok();
                }
            };
            builtin.inspect(|&word| add(Place::somewhere_in(word), String::new()));
            let spots = tracer.spots(pc, None);
            let mut places = named(spots, dictionary).peekable();
            for (index, &spot) in spots.iter().enumerate() {
                work.update(|work| {
                    work + dictionary
                        .notes_of(spot.place.word)
                        .map_or(0, |it| it.len())
                });
                let items = returns
                    .as_mut()
                    .and_then(|it| own_items(spot, dictionary, it));
                returns = returns.filter(|_| items.is_some());
                let place = places.next_if(|it| it.0 == index).map(|it| it.1);
                if let Some(place) = place.filter(|place| Some(place.word) != builtin) {
                    let is_colon = dictionary.shows_in_backtraces(place.word);
                    add(place, items.filter(|_| is_colon).unwrap_or_default());
                }
            }
        }
        calls
    }

    /// A line for each stack.
    pub(crate) fn stacks(&self) -> impl fmt::Display {
        self.stacks.shown(SHOWN)
    }

    /// Lines that give its words, with their places and locals, and its stacks. Also the fuel that
    /// they took to make.
    pub fn describe(&self, columns: u16) -> (Option<String>, usize) {
        let (dictionary, work) = (&*self.dictionary, Cell::new(0));
        let calls = self.calls(&work);
        let text = fmt::from_fn(|f| {
            let mut is_marked = false;
            for (Call { place, items }, depth) in calls.iter().zip(0..) {
                let opening = if depth == 0 { "in" } else { "from" };
                write!(f, "{opening} {}", dictionary.shown_name(place.word))?;
                let location = place.location(dictionary).map_err(|_| fmt::Error)?;
                if let Some(at) = location.as_ref().and_then(|it| it.file_and_line()) {
                    write!(f, " at {at}")?;
                }
                if let Some(at) = location.filter(|_| !core::mem::replace(&mut is_marked, true)) {
                    at.show(f, usize::from(columns).saturating_sub(3))?;
                }
                if !items.is_empty() {
                    write!(f, "\n {items}")?;
                }
                f.write_str("\n")?;
            }
            if self.calls.below > 0 {
                writeln!(f, "from {} more calls", self.calls.below)?;
            }
            if let Some(place) = &self.reading {
                writeln!(f, "while reading {place}")?;
            }
            writeln!(f, "{}", self.stacks())
        });
        (try_string(&text).ok(), work.get())
    }
}
