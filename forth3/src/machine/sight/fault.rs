//! What a report shows of the moment of a fault.

use alloc::string::String;
use core::fmt;

use super::{Stacks, Tracer};
use crate::{
    dictionary::{Op, PLAIN, WordList},
    error::{Frame, OutOfMemory, Scene, try_string},
    machine::Machine,
};

/// How many items of each stack a report shows.
const SHOWN: usize = 8;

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
        let source = self.sources.iter().rfind(|source| source.has_lines());
        let outer = source.map_or(0, |source| source.calls as usize);
        let calls = self.calls.as_slice().get(outer..).unwrap_or_default();
        let inner_frames = self.backtrace(pc, depth, calls, tracer)?.len();
        let callers = calls.iter().rev().filter_map(|&back| self.dictionary.call_before(back));
        let mut near = [pc].into_iter().chain(callers).take(SHOWN);
        let place = near.find_map(|pc| tracer.places(pc, depth).find(|it| it.token.is_some()));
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
            inner_frames,
            stacks: stacks.transpose()?,
        })
    }

    /// How many cells the compiler has pushed for one of its helpers, such as the text of `abort"`.
    fn hidden_operands(&self, pc: u32, tracer: &mut Tracer) -> Option<usize> {
        let helper = self.dictionary.get(self.dictionary.builtin_at(pc)?)?;
        let caller = self.dictionary.call_before(*self.calls.as_slice().last()?).unwrap_or(0);
        // Plain operations call a helper as a word of its own.
        let mut spots = [pc, caller].into_iter().take(1 + usize::from(caller >= PLAIN));
        let at = spots.find_map(|pc| tracer.spots(pc, None).first()?.at)?;
        let entries = self.dictionary.notes_at(at)?.entries();
        let literals = entries.take_while(|it| it.at <= at).fold(0, |before, entry| {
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
