//! What a report shows of the moment of a fault.

use alloc::string::String;
use core::fmt;

use super::{Stacks, Tracer, recovery::SHOWN, tracer::Spot};
use crate::{
    dictionary::{Op, PLAIN, Place, WordList},
    error::{Frame, OutOfMemory, Scene, try_string},
    machine::Machine,
};

/// How many calls are searched for one to blame.
const SEARCHED: usize = 16;

impl Stacks {
    /// The data stack, and any floats on a line of their own.
    pub(crate) fn shown(&self, most: usize) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            write!(f, "stack: {}", self.cells.shown(most))?;
            match self.floats.depth() {
                0 => Ok(()),
                _ => write!(f, "\nfloats: {}", self.floats.shown(most / 2)),
            }
        })
    }
}

impl Machine {
    /// The tops of the settled stacks on one line, as `.s` shows them.
    pub(crate) fn shown_stacks(&self) -> Option<String> {
        let Stacks { cells, floats, .. } = self.settled_stacks(SHOWN)?;
        let line = fmt::from_fn(|f| match floats.depth() {
            0 => write!(f, "{}", cells.shown(SHOWN)),
            _ => write!(f, "{} F:{}", cells.shown(SHOWN), floats.shown(SHOWN / 2)),
        });
        try_string(&line).ok()
    }

    /// The arguments are those of [`Self::backtrace`], and its result.
    pub(in crate::machine) fn scene_of_fault(
        &self,
        pc: u32,
        depth: Option<i32>,
        backtrace: &[Frame],
        tracer: &mut Tracer,
    ) -> Result<Scene, OutOfMemory> {
        // The text interpreter's own errors are in no word.
        if backtrace.is_empty() {
            return Ok(Scene::default());
        }
        let place = self.failing_place(pc, depth, tracer);
        let excerpt = place.map(|place| place.location(&self.dictionary));
        let excerpt = excerpt.transpose()?.flatten();
        let is_telling = |stacks: &Stacks| {
            let lacks_items = depth.is_some() && place.is_some();
            lacks_items || stacks.cells.depth() + stacks.floats.depth() > 0
        };
        let stacks = self.stacks_at_fault(pc, depth, tracer);
        let stacks = stacks.filter(|stacks| is_telling(stacks) && !self.is_compiling());
        let stacks = stacks.map(|stacks| try_string(&stacks.shown(SHOWN)));
        Ok(Scene {
            excerpt,
            stacks: stacks.transpose()?,
        })
    }

    /// The innermost place in a definition, with a file if any has one. A definition that is only
    /// having a file or a block read is not to blame for what is in that.
    fn failing_place(&self, pc: u32, depth: Option<i32>, tracer: &mut Tracer) -> Option<Place> {
        let dictionary = &self.dictionary;
        let [line, lines] =
            ["(interpret)", "(interpret-lines)"].map(|it| dictionary.builtin(it).ok());
        let sources = self.sources.iter().rev();
        let (mut strings, mut typed) = (sources.take_while(|it| !it.has_lines()).count(), None);
        let calls = self.calls.as_slice().iter().rev().take(SEARCHED);
        for pc in [pc]
            .into_iter()
            .chain(calls.filter_map(|&back| dictionary.call_before(back)))
        {
            for &Spot { place, .. } in tracer.spots(pc, depth) {
                match Some(place.word) {
                    word if word == line && strings > 0 => strings -= 1,
                    word if word == line || word == lines => return typed,
                    _ if !dictionary.shows_in_backtraces(place.word) => {}
                    _ if place.line > 0 => return Some(place),
                    _ => typed = typed.or(place.token.map(|_| place)),
                }
            }
        }
        typed
    }

    /// How many cells the compiler has pushed for one of its helpers, such as the text of `abort"`.
    fn hidden_operands(&self, pc: u32, tracer: &mut Tracer) -> Option<usize> {
        let helper = self.dictionary.get(self.dictionary.builtin_at(pc)?)?;
        let caller = self
            .dictionary
            .call_before(*self.calls.as_slice().last()?)
            .unwrap_or(0);
        // Plain operations call a helper as a word of its own.
        let mut spots = [pc, caller]
            .into_iter()
            .take(1 + usize::from(caller >= PLAIN));
        let at = spots.find_map(|pc| tracer.spots(pc, None).first()?.at)?;
        let entries = self.dictionary.notes_at(at)?.entries();
        let literals = entries
            .take_while(|it| it.at <= at)
            .fold(0, |before, entry| {
                let before = if entry.starts_token { 0 } else { before };
                match entry.op {
                    Op::Literal(_) => before + 1,
                    _ if entry.at == at => before,
                    _ => 0,
                }
            });
        (helper.list == WordList::INTERNAL).then_some(literals)
    }

    /// The stacks as the failing word of the source found them or, if they are lost, as the failing
    /// part of it did.
    fn stacks_at_fault(&self, pc: u32, depth: Option<i32>, tracer: &mut Tracer) -> Option<Stacks> {
        if self.is_settled() || pc >= PLAIN {
            let mut stacks = self.settled_stacks(SHOWN + 2)?;
            let (top, hidden) = (&mut stacks.cells.top, self.hidden_operands(pc, tracer));
            top.truncate(top.len().saturating_sub(hidden.unwrap_or(0)));
            return Some(stacks);
        }
        let retrace = tracer.retrace(pc)?;
        let at = (pc - retrace.start) as usize;
        let op = retrace.op_of(at, depth)?;
        self.stacks_before(retrace, retrace.start_of_token(op), at)
            .or_else(|| self.stacks_before(retrace, op, at))
    }
}
