//! What a report shows of the moment of a fault.

use core::fmt;

use super::{Stacks, Tracer};
use crate::{
    dictionary::PLAIN,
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
        let callers = calls.iter().rev().map(|back| back.wrapping_sub(1));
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

    /// The stacks as the failing word of the source found them or, if they are lost, as the failing
    /// part of it did.
    fn stacks_at_fault(&self, pc: u32, depth: Option<i32>, tracer: &mut Tracer) -> Option<Stacks> {
        if self.is_settled() || pc >= PLAIN {
            let mut stacks = self.settled_stacks()?;
            // The message is the compiler's, and no part of the program's stack.
            if self.dictionary.builtin_at(pc) == self.dictionary.builtin("(abort\")").ok() {
                let top = &mut stacks.cells.top;
                top.truncate(top.len().saturating_sub(2));
            }
            return Some(stacks);
        }
        let retrace = tracer.retrace(pc)?;
        let at = (pc - retrace.start) as usize;
        let op = retrace.op_of(at, depth)?;
        self.stacks_before(retrace, retrace.start_of_token(op), at)
            .or_else(|| self.stacks_before(retrace, op, at))
    }
}
