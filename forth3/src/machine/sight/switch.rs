//! Moves the running word between its slot code and its plain operations, which keep the same
//! things on the same stacks at every call.

use alloc::vec::Vec;

use super::{Part, Stacks};
use crate::{
    compiler::{Picture, Value},
    error::Result,
    instructions::{CELL_WINDOW, FIRST_RETURN_SLOT, FLOAT_WINDOW, Slot},
    machine::{Machine, Next},
    memory::stack::{Layout, Stack},
    quota::Quota,
};

fn settle<L: Layout>(stack: &mut Stack<L>, part: Part<L::Item>, quota: &mut Quota) -> Result {
    stack.set_depth(part.below, quota)?;
    let mut top = part.top.into_iter();
    Ok(top.try_for_each(|item| stack.push(item.unwrap_or_default(), quota))?)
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
            let retrace = tracer.retrace(machine.pc)?;
            let at = (machine.pc - retrace.start) as usize;
            let op = retrace.point_at(at, !machine.is_settled())?;
            let (mut sites, mut returns) = (retrace.sites_before(op), Vec::new());
            let pc = sites.next()?.entry.at;
            sites
                .try_for_each(|call| Quota::unlimited().push(&mut returns, call.entry.end).ok())?;
            Some((pc, returns, machine.stacks_at(&retrace.picture(op)?)?))
        });
        let Some((
            pc,
            calls,
            Stacks {
                cells,
                floats,
                returns,
            },
        )) = found
        else {
            return Ok(false);
        };
        (self.pc, self.next) = (pc, Next::Code);
        settle(&mut self.data, cells, &mut self.quota)?;
        settle(&mut self.floats, floats, &mut self.quota)?;
        settle(&mut self.kept, returns, &mut self.quota)?;
        // Each inlined word gets a call of its own.
        for &back in calls.iter().rev() {
            self.calls.push(back, &mut self.quota)?;
        }
        Ok(true)
    }

    /// Goes from the head of a loop to the same place in the slot code that starts at `entry`.
    pub(super) fn enter_slot_code(&mut self, entry: u32) -> Result {
        let picture = self.tracing(|machine, tracer| {
            let retrace = tracer.retrace(entry)?;
            retrace.picture(retrace.loop_at(machine.pc)?)
        });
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
