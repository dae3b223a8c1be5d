//! Moves to and from the kept stack.

use super::{BROKEN_CODE, Cpu, Exit, Step};
use crate::instructions::packed::Packed;

impl Cpu<'_, '_> {
    #[inline(always)]
    pub(super) fn kept_item(&mut self, depth: i32) -> Result<&mut i32, Exit> {
        let at = self
            .rest
            .kept_top
            .wrapping_sub(1)
            .wrapping_sub(depth as u32 as usize);
        self.rest.kept.get_mut(at).ok_or(BROKEN_CODE)
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, i: &Packed) -> Step {
        *self
            .rest
            .kept
            .get_mut(self.rest.kept_top)
            .ok_or(Exit::KeptFull)? = self.get(i.a);
        self.rest.kept_top += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn kept_get(&mut self, i: &Packed) -> Step {
        let value = *self.kept_item(i.imm)?;
        self.set(i.d, value)
    }

    #[inline(always)]
    pub(super) fn kept_set(&mut self, i: &Packed) -> Step {
        *self.kept_item(i.imm)? = self.get(i.a);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn kept_drop(&mut self, i: &Packed) -> Step {
        self.rest.kept_top = self.rest.kept_top.wrapping_sub(i.imm as u32 as usize);
        Ok(())
    }
}
