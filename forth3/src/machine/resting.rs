//! A machine that waits, without the many parts that are empty meanwhile.

use alloc::boxed::Box;

use super::{Handler, Lexicon, Machine, Next, SearchOrder, Settings};
use crate::{
    Error,
    memory::{Memory, stack::Stack},
    pointer::try_box,
    quota::Quota,
};

pub(crate) struct Resting {
    dictionary: Lexicon,
    memory: Memory,
    contents: Contents,
    /// Those of the data, float and return stacks.
    limits: [u32; 3],
    serial: u32,
    pc: u32,
    last_error: Option<Error>,
    picture_start: u16,
    next_string: u8,
    lent_places: u8,
    #[cfg(feature = "optimiser")]
    engine: Option<super::Engine>,
    engine_footprint: u32,
    memory_limit: usize,
    settings: Settings,
}

/// Copies, with no spare room. Making them is the half of resting that can fail.
pub(crate) struct Contents {
    /// Absent if it is the usual one.
    order: Option<Box<SearchOrder>>,
    data: Box<[i32]>,
    calls: Box<[u32]>,
    kept: Box<[i32]>,
    handlers: Box<[Handler]>,
}

fn boxed<T: Clone>(items: &[T]) -> Option<Box<[T]>> {
    Some(Quota::unlimited().copy(items).ok()?.into_boxed_slice())
}

impl Machine {
    /// Gives `None` unless it is just after a Rust word, with nothing in the parts that are dropped.
    pub(crate) fn contents(&self) -> Option<Contents> {
        let items = self.floats.depth() + self.loose.depth() + self.output.len();
        let nesting = self.sources.len() + self.finished_files.len() + self.definitions.len();
        if !matches!(self.next, Next::Code) || items + nesting > 0 || self.callbacks > 0 {
            return None;
        }
        let order = Some(self.order).filter(|&order| order != SearchOrder::default());
        Some(Contents {
            order: order.map(try_box).transpose().ok()?,
            data: boxed(self.data.as_slice())?,
            calls: boxed(self.calls.as_slice())?,
            kept: boxed(self.kept.as_slice())?,
            handlers: boxed(&self.handlers)?,
        })
    }

    #[inline(always)]
    pub(crate) fn rest(self, contents: Contents) -> Resting {
        // Every field is named, so that a new one cannot be lost.
        let Self {
            dictionary,
            memory,
            data,
            floats,
            calls,
            serial,
            pc,
            last_error,
            picture_start,
            next_string,
            lent_places,
            #[cfg(feature = "optimiser")]
            engine,
            engine_footprint,
            quota,
            settings,
            order: _,
            kept: _,
            loose: _,
            loose_floor: _,
            handlers: _,
            fuel: _,
            next: _,
            stop: _,
            retry: _,
            sources: _,
            finished_files: _,
            definitions: _,
            callbacks: _,
            has_quit: _,
            #[cfg(feature = "optimiser")]
                stale_turns: _,
            output: _,
        } = self;
        Resting {
            dictionary,
            memory,
            contents,
            limits: [data.limit(), floats.limit(), calls.limit()],
            serial,
            pc,
            last_error,
            picture_start,
            next_string,
            lent_places,
            #[cfg(feature = "optimiser")]
            engine,
            engine_footprint,
            memory_limit: quota.limit,
            settings,
        }
    }
}

impl Resting {
    /// The machine as it was, with no fuel.
    #[inline(always)]
    pub(crate) fn wake(self) -> Machine {
        let (contents, [cells, _, calls]) = (self.contents, self.limits);
        let quota = Quota::new(self.memory_limit);
        let mut machine = Machine {
            order: contents
                .order
                .map_or_else(SearchOrder::default, |order| *order),
            data: Stack::holding(contents.data, cells),
            calls: Stack::holding(contents.calls, calls),
            kept: Stack::holding(contents.kept, calls),
            handlers: contents.handlers.into(),
            serial: self.serial,
            pc: self.pc,
            next: Next::Code,
            last_error: self.last_error,
            picture_start: self.picture_start,
            next_string: self.next_string,
            lent_places: self.lent_places,
            #[cfg(feature = "optimiser")]
            engine: self.engine,
            engine_footprint: self.engine_footprint,
            ..Machine::assemble(
                self.dictionary,
                self.memory,
                quota,
                self.settings,
                self.limits,
            )
        };
        machine.recount();
        machine
    }
}
