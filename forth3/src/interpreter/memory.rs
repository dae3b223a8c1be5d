//! Fetches and stores.

use super::{Cpu, Exit, Step};
use crate::instructions::{Slot, Width, packed::Packed};

impl Cpu<'_, '_> {
    #[inline(always)]
    pub(super) fn bytes<const N: usize>(&mut self, address: i32) -> Result<&mut [u8; N], Exit> {
        let at = (address as u32).wrapping_sub(self.memory_start) as usize;
        let bytes = self.memory.get_mut(at..at.wrapping_add(N));
        bytes
            .and_then(|bytes| bytes.try_into().ok())
            .ok_or(Exit::FarAccess)
    }

    /// Says if the instruction that has just stopped the loop could be finished after all.
    #[inline(always)]
    pub(super) fn fetch_far(&self) -> bool {
        let last = self.code.get(self.pc.wrapping_sub(1));
        last.is_some_and(|i| self.rest.fetch_far(self.window, i).is_some())
    }

    #[inline(always)]
    pub(super) fn address(&self, i: &Packed) -> i32 {
        self.get(i.a).wrapping_add(i.imm)
    }

    #[inline(always)]
    fn load(&mut self, to: Slot, address: i32, width: Width) -> Step {
        let value = match width {
            Width::Byte => self.bytes::<1>(address)?[0].into(),
            Width::Cell => i32::from_le_bytes(*self.bytes(address)?),
        };
        self.set(to, value)
    }

    #[inline(always)]
    fn save(&mut self, from: Slot, address: i32, width: Width) -> Step {
        let value = self.get(from);
        match width {
            Width::Byte => *self.bytes(address)? = [value as u8],
            Width::Cell => *self.bytes(address)? = value.to_le_bytes(),
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn fetch(&mut self, i: &Packed, width: Width) -> Step {
        self.load(i.d, self.address(i), width)
    }

    #[inline(always)]
    pub(super) fn fetch_at(&mut self, i: &Packed, width: Width) -> Step {
        self.load(i.d, i.imm, width)
    }

    #[inline(always)]
    pub(super) fn store(&mut self, i: &Packed, width: Width) -> Step {
        self.save(i.b, self.address(i), width)
    }

    #[inline(always)]
    pub(super) fn store_at(&mut self, i: &Packed, width: Width) -> Step {
        self.save(i.b, i.imm, width)
    }
}
