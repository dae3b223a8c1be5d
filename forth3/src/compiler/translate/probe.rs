//! Takes down what the translator knows as it goes, when a word is translated again to be looked at.

use alloc::vec::Vec;

use super::{Translator, Value, shadow::Shadow};
use crate::{
    error::Result,
    instructions::{Bank, Slot},
    quota::Quota,
};

/// Where each item is just before some operation. It is `None` if no slot has it any more.
#[derive(Default)]
pub(crate) struct Picture {
    /// How many instructions have been run by then.
    pub(crate) position: usize,
    /// For each bank, the item whose home is each slot under the top.
    pub(crate) items: [Vec<Option<Value>>; 2],
    /// The return-stack items that are in slots.
    pub(crate) returns: Vec<Option<Value>>,
    pub(crate) float_window_is_open: bool,
    /// For each bank, how many items the code from here on takes to be below the base.
    pub(crate) floors: [i32; 2],
}

/// An operation before which a block starts, so that a task can go on from there.
#[derive(Clone, Copy)]
pub(in crate::compiler) struct Point {
    pub(in crate::compiler) position: usize,
    pub(in crate::compiler) op: u32,
}

/// An operation that needs more items below the base than were known to be there.
#[derive(Clone, Copy)]
pub(in crate::compiler) struct Demand {
    pub(in crate::compiler) op: u32,
    pub(in crate::compiler) bank: Bank,
    pub(in crate::compiler) depth: i32,
}

#[derive(Default)]
pub(in crate::compiler) struct Probe {
    /// The operation to take a picture of.
    pub(in crate::compiler) subject: Option<u32>,
    pub(in crate::compiler) picture: Option<Picture>,
    pub(in crate::compiler) points: Vec<Point>,
    pub(in crate::compiler) demands: Vec<Demand>,
    /// The operation that each instruction came from.
    pub(in crate::compiler) ops: Vec<u32>,
}

/// What the translator may do to an instruction that it has emitted.
pub(super) enum Change {
    Inserted,
    /// It was a comparison into this slot.
    Removed(Slot),
    Inverted(Slot),
    Retargeted {
        bank: Bank,
        from: Slot,
        to: Slot,
    },
}

impl Picture {
    fn update(&mut self, bank: Bank, change: impl Fn(Slot) -> Option<Slot>) {
        let returns = self.returns.iter_mut().filter(|_| bank == Bank::Cells);
        for item in self.items[bank as usize].iter_mut().chain(returns) {
            if let Some(Value::In(slot, n)) = *item {
                *item = change(slot).map(|slot| Value::In(slot, n));
            }
        }
    }
}

fn items(shadow: &Shadow, quota: &mut Quota) -> Result<Vec<Option<Value>>> {
    let mut items = Vec::new();
    for home in (0..shadow.top).map(Slot) {
        let is_tracked = home.0 >= shadow.low;
        let value = is_tracked.then(|| shadow[home]).or(Some(Value::at(home)));
        quota.push(&mut items, value)?;
    }
    Ok(items)
}

impl Translator<'_> {
    pub(super) fn restart_probe(&mut self) {
        if let Some(probe) = &mut self.probe {
            probe.picture = None;
            probe.points.clear();
            probe.demands.clear();
        }
    }

    pub(super) fn probe_operation(&mut self) -> Result {
        let (Some(probe), true) = (&mut self.probe, self.reachable) else {
            return Ok(());
        };
        let (position, op, quota) = (self.out.len(), self.op, &mut self.quota);
        if position == self.block_start {
            quota.push(&mut probe.points, Point { position, op })?;
        }
        if probe.subject == Some(op) {
            let (cells, mut returns) = (&self.cells, Vec::new());
            for depth in (0..cells.returns).rev() {
                quota.push(&mut returns, Some(cells[cells.return_home(depth)]))?;
            }
            probe.picture = Some(Picture {
                position,
                items: [items(cells, quota)?, items(&self.floats, quota)?],
                returns,
                float_window_is_open: self.float_window_is_open,
                floors: [cells.floor, self.floats.floor],
            });
        }
        Ok(())
    }

    pub(super) fn probe_demand(&mut self, bank: Bank, depth: i32) -> Result {
        let (Some(probe), op) = (&mut self.probe, self.op) else {
            return Ok(());
        };
        let demand = Demand { op, bank, depth };
        Ok(self.quota.push(&mut probe.demands, demand)?)
    }

    /// Keeps the picture true, if the instruction with this index comes before it.
    pub(super) fn probe_change(&mut self, at: usize, change: Change) {
        let picture = self.probe.as_mut().and_then(|it| it.picture.as_mut());
        let Some(picture) = picture.filter(|picture| at < picture.position) else {
            return;
        };
        match change {
            Change::Inserted => picture.position += 1,
            Change::Removed(flag) | Change::Inverted(flag) => {
                picture.position -= usize::from(matches!(change, Change::Removed(_)));
                picture.update(Bank::Cells, |slot| (slot != flag).then_some(slot));
            }
            Change::Retargeted { bank, from, to } => picture.update(bank, |slot| match slot {
                _ if slot == from => Some(to),
                _ => (slot != to).then_some(slot),
            }),
        }
    }

    pub(super) fn finish_probe(&mut self) -> Result {
        if let Some(probe) = &mut self.probe {
            probe.ops.clear();
            self.quota.reserve(&mut probe.ops, self.out.len())?;
            probe.ops.extend(self.out.iter().map(|emitted| emitted.op));
        }
        Ok(())
    }
}
