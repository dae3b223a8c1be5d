//! Moves the running word between its slot code and its plain operations, which keep the same
//! things on the same stacks at every call.

use alloc::vec::Vec;

use super::{Part, Stacks};
use crate::{
    compiler::{Picture, Retrace, Value},
    error::Result,
    instructions::{CELL_WINDOW, FIRST_RETURN_SLOT, FLOAT_WINDOW, Slot},
    machine::{Machine, Next},
    memory::stack::{Layout, Stack},
    quota::Quota,
};

/// Gives a stack these contents, for which it must have room.
fn settle<L: Layout>(stack: &mut Stack<L>, part: Part<L::Item>, quota: &mut Quota) -> Result {
    stack.set_depth(part.depth(), quota)?;
    let places = stack.as_mut_slice().iter_mut().skip(part.below);
    (places.zip(part.top)).for_each(|(place, item)| *place = item.unwrap_or_default());
    Ok(())
}

/// Opens a window on a settled stack, whose top is then at slot `top`.
fn open<L: Layout>(stack: &mut Stack<L>, base: u8, top: usize, quota: &mut Quota) -> Result {
    if !stack.has_margins() {
        stack.grow(quota)?;
    }
    stack.top = stack.top + usize::from(base) - top;
    while !stack.has_margins() {
        stack.grow(quota)?;
    }
    Ok(())
}

impl Picture {
    fn is_all_at_home(&self) -> bool {
        let is_home = |(item, home): (&Option<Value>, u8)| *item == Some(Value::In(Slot(home), 0));
        let mut banks = self.items.iter();
        banks.all(|items| items.iter().zip(0..).all(is_home))
            && self
                .returns
                .iter()
                .zip(FIRST_RETURN_SLOT..=u8::MAX)
                .all(is_home)
    }
}

impl Machine {
    /// Goes over to the plain operations, if this is a place that they have too. Says if it is.
    /// If it fails, nothing has changed.
    pub(in crate::machine) fn leave_slot_code(&mut self) -> Result<bool> {
        let unit = self.dictionary.unit_at(self.pc);
        let Some(notes) = unit.and_then(|(index, _)| self.dictionary.notes(index)) else {
            return Ok(false);
        };
        if self.pc == notes.entry {
            (self.pc, self.next) = (notes.start, Next::Code);
            return Ok(true);
        }
        let found = self.tracing(|machine, tracer| {
            machine.retraced(machine.pc, tracer, |retrace| {
                let at = (machine.pc - retrace.start) as usize;
                let op = retrace.point_at(at, !machine.is_settled())?;
                let (mut sites, mut top) = (retrace.sites_before(op), Vec::new());
                let pc = sites.next()?.entry.at;
                // Each inlined word gets a call of its own.
                for call in sites {
                    Quota::unlimited()
                        .push(&mut top, Some(call.entry.end))
                        .ok()?;
                }
                top.reverse();
                let below = machine.calls.depth();
                Some((
                    pc,
                    Part { below, top },
                    machine.stacks_at(&retrace.picture(op)?)?,
                ))
            })
        });
        let Some((pc, calls, stacks)) = found else {
            return Ok(false);
        };
        let (
            Stacks {
                cells,
                floats,
                returns,
            },
            quota,
        ) = (stacks, &mut self.quota);
        self.data.reserve(cells.depth(), quota)?;
        self.floats.reserve(floats.depth(), quota)?;
        self.kept.reserve(returns.depth(), quota)?;
        self.calls.reserve(calls.depth(), quota)?;
        (self.pc, self.next) = (pc, Next::Code);
        settle(&mut self.data, cells, quota)?;
        settle(&mut self.floats, floats, quota)?;
        settle(&mut self.kept, returns, quota)?;
        settle(&mut self.calls, calls, quota).map(|()| true)
    }

    /// Goes from the head of a loop to the same place in the slot code that starts at `entry`.
    pub(super) fn enter_slot_code(&mut self, entry: u32) -> Result {
        // A replay costs about as much for each older word as one more turn of the loop does here.
        let first = self.dictionary.built_in_len();
        let older = self
            .dictionary
            .unit_at(entry)
            .map_or(0, |(unit, _)| unit.saturating_sub(first));
        let is_replay_due = u32::from(self.stale_turns) >= older.min(u16::MAX.into());
        let (is_stale, picture) = self.tracing(|machine, tracer| {
            let is_stale = tracer.retrace(entry).is_none();
            let look = |it: &Retrace| it.picture(it.loop_at(machine.pc)?);
            let picture =
                (!is_stale || is_replay_due).then(|| machine.retraced(entry, tracer, look));
            (is_stale, picture.flatten())
        });
        if is_stale {
            self.stale_turns = if is_replay_due {
                0
            } else {
                self.stale_turns + 1
            };
        }
        let Some(picture) = picture.filter(Picture::is_all_at_home) else {
            return Ok(());
        };
        let [cells, floats] = picture.items.each_ref().map(Vec::len);
        // The stacks of a thawed task may not be those that the code before the loop would leave.
        let holds = |depth: usize, top: usize, base: u8, floor: i32| {
            depth as i64 + i64::from(base) - top as i64 >= floor.into()
        };
        if !holds(
            self.data.depth(),
            cells,
            CELL_WINDOW.base,
            picture.floors[0],
        ) || picture.float_window_is_open
            && !holds(
                self.floats.depth(),
                floats,
                FLOAT_WINDOW.base,
                picture.floors[1],
            )
        {
            return Ok(());
        }
        open(&mut self.data, CELL_WINDOW.base, cells, &mut self.quota)?;
        if picture.float_window_is_open {
            open(&mut self.floats, FLOAT_WINDOW.base, floats, &mut self.quota)?;
        }
        let first = self.data.top + usize::from(FIRST_RETURN_SLOT - CELL_WINDOW.base);
        for slot in (first..first + picture.returns.len()).rev() {
            self.data.items[slot] = self.kept.pop()?;
        }
        (self.pc, self.next) = (entry + picture.position as u32, Next::Continue);
        Ok(())
    }
}
