//! Runs a task under the debugger: word by word where it may have to stop, and else at full speed.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::any::Any;

use crate::{
    dictionary::{Dictionary, Op, PLAIN},
    error::Result,
    machine::{Machine, Next, TerminalCall, run::Lent},
    memory::PausedWork,
    pointer::try_box,
    quota::{Quota, footprint},
};

/// The debugger has the terminal's second screen, so what the program prints stays on the first.
pub(crate) const ENTER_SCREEN: &[u8] = b"\x1b[?1049h\x1b[m\x1b[2J";
pub(crate) const LEAVE_SCREEN: &[u8] = b"\x1b[2J\x1b[H\x1b[?25h\x1b[?1049l";
/// How many bytes of what the program printed last are kept, to be shown.
const PRINTED: usize = 120;

/// Where to stop next, other than at a breakpoint.
#[derive(Clone, Copy, Default)]
pub(crate) enum Goal {
    #[default]
    NextWord,
    /// The next word that is no more than so many calls deep.
    Within(usize),
    None,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    #[default]
    Running,
    /// It has been told to go on, and must not stop again where it is.
    Leaving,
    Drawing,
    Asking,
}

#[derive(Default)]
pub(crate) struct Watch {
    pub(crate) goal: Goal,
    pub(crate) stage: Stage,
    /// The watch ends when fewer calls than this are under way.
    pub(crate) floor: usize,
    /// Places in the side table.
    pub(crate) breakpoints: Vec<u32>,
    /// By the index of the unit: whether it is sure not to come to a breakpoint.
    clear: Vec<bool>,
    /// The terminal is another task's, which looks after its screens.
    pub(crate) is_remote: bool,
    pub(crate) is_on_screen: bool,
    pub(crate) printed: Vec<u8>,
    /// The places of the word that it has stopped at, and of the one that the cursor is on.
    stopped_at: u32,
    pub(crate) cursor: u32,
    /// The name that is being typed.
    pub(crate) name: Option<String>,
    pub(crate) message: Option<String>,
}

impl PausedWork for Watch {
    fn footprint(&self) -> usize {
        size_of::<Self>()
            + footprint(&self.breakpoints)
            + footprint(&self.clear)
            + footprint(&self.printed)
    }
}

impl Watch {
    fn is_goal(&self, depth: usize) -> bool {
        match self.goal {
            Goal::NextWord => true,
            Goal::Within(most) => depth <= most,
            Goal::None => false,
        }
    }

    /// Whether it may have to stop in the unit whose slot code holds `pc`, or in one that this calls.
    pub(super) fn may_stop(&self, depth: usize, pc: u32, dictionary: &Dictionary) -> bool {
        self.is_goal(depth) || !self.breakpoints.is_empty() && !self.is_clear(pc, dictionary)
    }

    fn is_clear(&self, pc: u32, dictionary: &Dictionary) -> bool {
        let unit = dictionary.unit_at(pc);
        unit.is_some_and(|(index, _)| self.clear.get(index as usize) == Some(&true))
    }

    /// Finds the units that can run at full speed despite the breakpoints. Gives the fuel for that.
    pub(crate) fn find_clear_units(&mut self, dictionary: &Dictionary) -> usize {
        self.clear.clear();
        let (mut work, units) = (0, dictionary.code.unit_count());
        if self.breakpoints.is_empty() || self.clear.try_reserve(units as usize).is_err() {
            return 0;
        }
        // Callees come first.
        for unit in 0..units {
            let is_clear = dictionary.notes(unit).is_some_and(|notes| {
                work += notes.len();
                notes.entries().all(|entry| match entry.op {
                    _ if self.breakpoints.contains(&entry.at) => false,
                    Op::Call(word) => {
                        word == notes.word || self.is_clear(dictionary.entry(word), dictionary)
                    }
                    // Either may run any word.
                    Op::Execute | Op::Builtin(_) => false,
                    _ => true,
                })
            });
            self.clear.push(is_clear);
        }
        work
    }

    /// Stops, if the word of the source at this place is one to stop at.
    pub(super) fn stops_at(&mut self, place: u32, depth: usize) -> bool {
        let is_leaving = core::mem::take(&mut self.stage) == Stage::Leaving;
        let stops = !is_leaving && (self.is_goal(depth) || self.breakpoints.contains(&place));
        if stops {
            (self.stage, self.stopped_at, self.cursor) = (Stage::Drawing, place, place);
        }
        stops
    }

    fn note_printed(&mut self, bytes: &[u8]) {
        let bytes = &bytes[bytes.len().saturating_sub(PRINTED)..];
        let excess = (self.printed.len() + bytes.len()).saturating_sub(PRINTED);
        self.printed.drain(..excess);
        Quota::unlimited().extend(&mut self.printed, bytes).ok();
    }
}

impl Machine {
    #[inline(always)]
    pub(crate) fn is_watched(&self) -> bool {
        self.memory.annex().is_some_and(|it| it.watch.is_some())
    }

    /// Has the task stop at its next word. A new watch ends when under `floor` calls are under way.
    pub(crate) fn watch(&mut self, floor: usize) -> Result<&mut Watch> {
        let annex = self.annex()?;
        let watch: &mut dyn Any = match &mut annex.watch {
            Some(watch) => &mut **watch,
            none => {
                let watch = Watch {
                    floor,
                    ..Watch::default()
                };
                &mut **none.insert(try_box(watch)?)
            }
        };
        let watch = watch
            .downcast_mut::<Watch>()
            .expect("no other type is put there");
        watch.goal = Goal::NextWord;
        Ok(watch)
    }

    /// Lends the watch, if there is one. It is kept only if `work` leaves it there.
    pub(crate) fn with_watch<R>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Option<Box<Watch>>) -> R,
    ) -> R {
        let taken = self.memory.annex_mut().and_then(|it| it.watch.take());
        let mut watch = taken.and_then(|watch| <Box<dyn Any>>::downcast(watch).ok());
        let result = work(self, &mut watch);
        if let (Some(annex), Some(watch)) = (self.memory.annex_mut(), watch) {
            annex.watch = Some(watch);
        }
        result
    }

    /// The program goes on by itself, in slot code from its next call or turn of a loop.
    pub(crate) fn end_watch(&mut self) {
        let watch = self.with_watch(|_, watch| watch.take());
        if watch.is_some_and(|watch| watch.is_on_screen) {
            // The host puts the terminal right too, before its next prompt.
            self.print(LEAVE_SCREEN).ok();
        }
    }

    #[cold]
    pub(in crate::machine) fn run_watched(&mut self, host: Lent) -> Result<Option<u32>> {
        let depth = self.calls.depth();
        if self.with_watch(|_, watch| watch.as_ref().is_some_and(|it| depth < it.floor)) {
            self.end_watch();
        }
        let (stage, may_stop) = self.with_watch(|machine, watch| {
            // The host may have unwound it since it stopped.
            if let Some(watch) = watch.as_mut().filter(|it| it.stopped_at != machine.pc) {
                watch.stage = Stage::Running;
                if core::mem::take(&mut watch.is_on_screen) {
                    machine.print(LEAVE_SCREEN).ok();
                }
            }
            let seen = watch.as_ref().map(|it| {
                (
                    it.stage,
                    it.may_stop(depth, machine.pc, &machine.dictionary),
                )
            });
            seen.unwrap_or_default()
        });
        if let Stage::Drawing | Stage::Asking = stage {
            return self.ask_terminal(TerminalCall::Debug).map(|()| None);
        }
        if self.pc >= PLAIN || may_stop && self.leave_slot_code()? {
            self.next = Next::Code;
            return self.with_watch(|machine, watch| {
                machine.run_plain(watch.as_deref_mut())?;
                machine.stay_on_screen(watch.as_deref_mut());
                Ok(None)
            });
        }
        // With one unit of fuel, slot code stops at the next call or turn of a loop. It gets that
        // even if looking for a way out has overdrawn, as an engine must not be entered with none.
        let (held_back, printed) = ((self.fuel - 1) * i64::from(may_stop), self.output.len());
        self.fuel -= held_back;
        let result = self.run_slots(host);
        self.fuel += held_back;
        self.with_watch(|machine, watch| {
            let printed = machine.output.get(printed..).unwrap_or_default();
            watch.iter_mut().for_each(|it| it.note_printed(printed));
        });
        result
    }

    /// Spares a flicker, if the program has printed nothing since the last stop.
    fn stay_on_screen(&mut self, watch: Option<&mut Watch>) {
        if let Some(watch) = watch.filter(|watch| watch.stage == Stage::Drawing && !watch.is_remote)
            && let Some(before) = self.output.strip_suffix(LEAVE_SCREEN)
        {
            self.output.truncate(before.len());
            watch.is_on_screen = true;
        }
    }
}
