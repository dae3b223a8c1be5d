//! Stacks that start absent, grow to a limit, and shrink to their contents while a task sleeps.

#![cfg_attr(
    not(feature = "optimiser"),
    expect(unreachable_pub, reason = "engines see windows")
)]

use alloc::vec::Vec;

use crate::{
    ThrowCode,
    error::OutOfMemory,
    quota::{Quota, footprint},
};

/// The shape of the slots that an instruction can name.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    /// How many slots there are.
    pub len: usize,
    /// The slot at the base: the first free one when the stack is settled.
    pub base: u8,
    /// The top of the stack never passes this slot. Higher ones are scratch space.
    pub max_top: u8,
}

/// The window on the data stack.
pub const CELL_WINDOW: Window = Window {
    len: 256,
    base: 24,
    max_top: 72,
};
/// The window on the float stack.
pub const FLOAT_WINDOW: Window = Window {
    len: 32,
    base: 6,
    max_top: 14,
};

/// What a stack holds, which decides its faults and the margins that slot code needs around it.
pub(crate) trait Layout {
    type Item: Copy + Default;
    const OVERFLOW: ThrowCode;
    const UNDERFLOW: ThrowCode;
    /// Spare items under the bottom, so that a window may start below it.
    const BELOW: usize;
    /// Spare items over the top, so that a window may end above it.
    const ABOVE: usize;
}

macro_rules! layout {
    ($(#[$doc:meta])* $name:ident of $item:ty, $overflow:ident, $underflow:ident, $window:expr) => {
        $(#[$doc])*
        pub(crate) struct $name;

        impl Layout for $name {
            type Item = $item;
            const OVERFLOW: ThrowCode = ThrowCode::$overflow;
            const UNDERFLOW: ThrowCode = ThrowCode::$underflow;
            const BELOW: usize = $window.max_top as usize;
            const ABOVE: usize = $window.len - $window.base as usize;
        }
    };
}

/// Deeper than this, a stack is more likely running away than at work.
const DEEP: usize = 256;

const NO_WINDOW: Window = Window {
    len: 0,
    base: 0,
    max_top: 0,
};

/// Only slot code has windows.
const fn if_optimised(window: Window) -> Window {
    if cfg!(feature = "optimiser") {
        window
    } else {
        NO_WINDOW
    }
}

layout!(Cells of i32, STACK_OVERFLOW, STACK_UNDERFLOW, if_optimised(CELL_WINDOW));
layout!(Floats of f64, FLOAT_STACK_OVERFLOW, FLOAT_STACK_UNDERFLOW, if_optimised(FLOAT_WINDOW));
layout!(
    /// Return addresses, which no program can read.
    Calls of u32, RETURN_STACK_OVERFLOW, RETURN_STACK_UNDERFLOW, NO_WINDOW
);
layout!(
    /// What programs put on the return stack: `>r` items, loop counters and locals.
    Kept of i32, RETURN_STACK_OVERFLOW, RETURN_STACK_UNDERFLOW, NO_WINDOW
);

pub(crate) struct Stack<L: Layout> {
    /// Storage. Its whole length is usable, whatever the depth.
    pub(crate) items: Vec<L::Item>,
    /// The index above the top item. While slot code runs, this is the moving base.
    pub(crate) top: usize,
    /// The index of the bottom item: `L::BELOW`, or zero until slot code needs the margin.
    bottom: u32,
    limit: u32,
}

impl<L: Layout> Stack<L> {
    pub(crate) const fn new(limit: u32) -> Self {
        Self {
            items: Vec::new(),
            top: 0,
            bottom: 0,
            limit,
        }
    }

    pub(crate) fn holding(items: impl Into<Vec<L::Item>>, limit: u32) -> Self {
        let items = items.into();
        Self {
            top: items.len(),
            items,
            ..Self::new(limit)
        }
    }

    pub(crate) fn limit(&self) -> u32 {
        self.limit
    }

    /// Whether a running program could have made it so deep. Slots hold a few items beyond the limit.
    #[cfg(feature = "freeze")]
    pub(crate) fn could_hold(&self, depth: usize) -> bool {
        depth <= self.limit as usize + L::ABOVE.min(L::BELOW)
    }

    pub(crate) fn depth(&self) -> usize {
        self.top.saturating_sub(self.bottom as usize)
    }

    /// The base of slot code may be below the bottom.
    #[cfg(feature = "optimiser")]
    pub(crate) fn signed_depth(&self) -> i32 {
        self.top as i32 - self.bottom as i32
    }

    /// What is stored so far from the bottom, whether or not the stack reaches there.
    #[cfg(feature = "optimiser")]
    pub(crate) fn stored(&self, index: i32) -> Option<L::Item> {
        let index = self.bottom.checked_add_signed(index)?;
        self.items.get(index as usize).copied()
    }

    /// Goes back to a `top` from before some items were popped, if they are still stored.
    #[cfg(feature = "optimiser")]
    pub(crate) fn unpop(&mut self, top: usize) {
        if (self.top..=self.items.len()).contains(&top) {
            self.top = top;
        }
    }

    pub(crate) fn as_slice(&self) -> &[L::Item] {
        self.items
            .get(self.bottom as usize..self.top)
            .unwrap_or_default()
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [L::Item] {
        self.items
            .get_mut(self.bottom as usize..self.top)
            .unwrap_or_default()
    }

    #[inline]
    pub(crate) fn push(&mut self, item: L::Item, quota: &mut Quota) -> Result<(), ThrowCode> {
        if self.top + L::ABOVE >= self.items.len() {
            self.make_room(quota)?;
        }
        self.items[self.top] = item;
        self.top += 1;
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, quota: &mut Quota) -> Result<(), ThrowCode> {
        if self.depth() >= self.limit as usize {
            return Err(L::OVERFLOW);
        }
        // Slot code will soon want its margins, and one allocation is cheaper than two.
        if L::ABOVE > 0 && self.items.is_empty() && self.grow(quota).is_ok() {
            return Ok(());
        }
        let margin = if self.bottom == 0 { 0 } else { L::ABOVE };
        self.lengthen(self.top + 1 + margin, quota)
            .map_err(|_| self.starved())
    }

    /// The pushes that fill the room pay for this. When a stack grows depends on the engine.
    fn lengthen(&mut self, len: usize, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let work = quota.work;
        let result = quota.pad(&mut self.items, len, L::Item::default());
        quota.work = work;
        result
    }

    /// What to throw when there is no memory to grow. Only a deep stack is to blame for that.
    pub(crate) fn starved(&self) -> ThrowCode {
        match self.depth() {
            ..DEEP => ThrowCode::OUT_OF_MEMORY,
            _ => L::OVERFLOW,
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Result<L::Item, ThrowCode> {
        let item = *self.as_slice().last().ok_or(L::UNDERFLOW)?;
        self.top -= 1;
        Ok(item)
    }

    pub(crate) fn clear(&mut self) {
        self.top = self.bottom as usize;
    }

    /// Returns to an earlier depth, which may be above the present one.
    pub(crate) fn set_depth(&mut self, depth: usize, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let top = self.bottom as usize + depth;
        if top > self.items.len() {
            self.lengthen(top, quota)?;
        }
        self.top = top;
        Ok(())
    }

    /// Makes sure that [`Self::set_depth`] can reach a depth.
    #[cfg(feature = "optimiser")]
    pub(crate) fn reserve(&mut self, depth: usize, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let top = self.top;
        self.set_depth(depth, quota).map(|()| self.top = top)
    }

    /// Whether slot code can open its window on this stack.
    #[inline]
    pub(crate) fn has_margins(&self) -> bool {
        self.bottom as usize == L::BELOW && self.top + L::ABOVE <= self.items.len()
    }

    /// Gives slot code its margins, or more room if it has them.
    #[cold]
    pub(crate) fn grow(&mut self, quota: &mut Quota) -> Result<(), ThrowCode> {
        let most = L::BELOW + self.limit as usize + L::ABOVE;
        let missing = L::BELOW - self.bottom as usize;
        let wanted = most.min(L::BELOW + self.depth() * 3 / 2 + 16 + L::ABOVE);
        let len = if self.has_margins() {
            most.min(wanted.max(self.items.len() + 16))
        } else {
            wanted
        };
        if self.has_margins() && len <= self.items.len() {
            return Err(L::OVERFLOW);
        }
        self.lengthen(len, quota).map_err(|_| self.starved())?;
        if missing > 0 {
            self.items.copy_within(..self.top, missing);
            self.top += missing;
            self.bottom = L::BELOW as u32;
        }
        if self.has_margins() {
            Ok(())
        } else {
            Err(L::OVERFLOW)
        }
    }

    /// Frees all but the contents. Slot code must not have a window open.
    pub(crate) fn shrink(&mut self) {
        // A deep stack would be copied at every sleep, and again at every wake.
        let spare = if self.depth() > DEEP {
            2 * self.depth()
        } else {
            16
        };
        if self.items.capacity() > self.depth() + spare
            && let Ok(items) = Quota::unlimited().copy(self.as_slice())
        {
            *self = Self {
                top: items.len(),
                items,
                bottom: 0,
                limit: self.limit,
            };
        }
    }

    pub(crate) fn footprint(&self) -> usize {
        footprint(&self.items)
    }
}
