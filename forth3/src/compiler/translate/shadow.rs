//! The translator's picture of one window: where the value of each stack item really is.

use alloc::vec::Vec;

use crate::{
    error::Result,
    instructions::{Bank, CELL_WINDOW, FIRST_RETURN_SLOT, FLOAT_WINDOW, Slot, Window},
    quota::Quota,
};

/// A value that may not have been computed into its item's own slot yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    /// A number or, for a float, where its literal is.
    Const(i32),
    /// What is in a slot, plus a number (zero for a float).
    In(Slot, i32),
}

impl Value {
    pub(super) fn at(slot: Slot) -> Self {
        Self::In(slot, 0)
    }

    pub(super) fn slot(self) -> Option<Slot> {
        match self {
            Self::In(slot, _) => Some(slot),
            Self::Const(_) => None,
        }
    }
}

/// The most return-stack items that can wait in slots.
pub(super) const RETURN_SLOTS: u8 = (CELL_WINDOW.len - FIRST_RETURN_SLOT as usize) as u8;

/// Each item has a *home*: the slot that it must be in at the edge of a block.
pub(super) struct Shadow {
    pub(super) window: Window,
    /// The value of each item from `low` up, indexed by its home.
    values: Vec<Value>,
    /// Items below this slot are untouched and at home.
    pub(super) low: u8,
    /// The home of the next item to be pushed.
    pub(super) top: u8,
    /// How many return-stack items are in this window.
    pub(super) returns: u8,
    /// How many items are known to be below the base. It is negative if the base may be below
    /// the bottom of the stack.
    pub(super) floor: i32,
}

impl Shadow {
    pub(super) fn new(bank: Bank, quota: &mut Quota) -> Result<Self> {
        let window = match bank {
            Bank::Cells => CELL_WINDOW,
            Bank::Floats => FLOAT_WINDOW,
        };
        let mut values = Vec::new();
        quota.pad(&mut values, window.len, Value::Const(0))?;
        Ok(Self {
            window,
            values,
            low: window.base,
            top: window.base,
            returns: 0,
            floor: 0,
        })
    }

    /// Starts a block with every item at home.
    pub(super) fn restart(&mut self, top: u8, returns: u8, floor: i32) {
        (self.low, self.top, self.returns, self.floor) = (top, top, returns, floor);
        for home in self.homes() {
            self[home] = Value::at(home);
        }
    }

    /// How far the top is above the base.
    pub(super) fn offset(&self) -> i32 {
        i32::from(self.top) - i32::from(self.window.base)
    }

    /// The homes of the items whose values are tracked.
    pub(super) fn homes(&self) -> impl Iterator<Item = Slot> + use<> {
        (self.low..self.top)
            .chain((0..self.returns).map(|n| FIRST_RETURN_SLOT + n))
            .map(Slot)
    }

    /// How many there are of those.
    pub(super) fn tracked(&self) -> usize {
        usize::from(self.top.saturating_sub(self.low) + self.returns)
    }

    /// The home of the item `depth` below the top.
    pub(super) fn home(&self, depth: u8) -> Slot {
        Slot(self.top - 1 - depth)
    }

    pub(super) fn return_home(&self, depth: u8) -> Slot {
        Slot(FIRST_RETURN_SLOT + (self.returns - 1 - depth))
    }

    /// Starts tracking the top `count` items.
    pub(super) fn track(&mut self, count: u8) {
        while self.top - self.low < count {
            self.low -= 1;
            self.values[usize::from(self.low)] = Value::at(Slot(self.low));
        }
    }

    pub(super) fn peek(&self, depth: u8) -> Value {
        self[self.home(depth)]
    }

    pub(super) fn push(&mut self, value: Value) {
        self.values[usize::from(self.top)] = value;
        self.top += 1;
    }

    pub(super) fn pop(&mut self) -> Value {
        self.top -= 1;
        self[Slot(self.top)]
    }

    pub(super) fn roll(&mut self, depth: u8) {
        self.values[usize::from(self.top - 1 - depth)..usize::from(self.top)].rotate_left(1);
    }

    /// How many items take their value from `slot`.
    pub(super) fn readers(&self, slot: Slot) -> usize {
        usize::from(slot.0 < self.low)
            + self
                .homes()
                .filter(|&home| self[home].slot() == Some(slot))
                .count()
    }

    pub(super) fn is_free(&self, slot: Slot) -> bool {
        self.readers(slot) == 0
    }

    /// The first free slot among `preferred`, or else one that is no item's home.
    pub(super) fn free_slot(&self, preferred: impl IntoIterator<Item = Slot>) -> Slot {
        let mut candidates = preferred
            .into_iter()
            .chain((self.top..FIRST_RETURN_SLOT).map(Slot));
        // A window has more scratch slots than it can have items, so the search succeeds.
        candidates
            .find(|&slot| self.is_free(slot))
            .unwrap_or(Slot(self.top))
    }

    /// Changes the value of every tracked item.
    pub(super) fn update(&mut self, change: impl Fn(Value) -> Value) {
        for home in self.homes() {
            self[home] = change(self[home]);
        }
    }
}

impl core::ops::Index<Slot> for Shadow {
    type Output = Value;

    fn index(&self, home: Slot) -> &Value {
        &self.values[usize::from(home.0)]
    }
}

impl core::ops::IndexMut<Slot> for Shadow {
    fn index_mut(&mut self, home: Slot) -> &mut Value {
        &mut self.values[usize::from(home.0)]
    }
}
