//! The float instructions.

use super::{BROKEN_CODE, Cpu, Exit, Step};
use crate::{
    instructions::{FLOAT_WINDOW, FloatAlu, FloatCond, FloatUnary, Slot, packed::Packed},
    memory::{
        TEXT_START,
        stack::{Floats, Layout},
    },
};

impl Cpu<'_, '_> {
    #[inline(always)]
    fn float(&mut self, slot: Slot) -> Result<&mut f64, Exit> {
        let at = self.rest.float_start.wrapping_add(slot.0.into());
        self.rest.floats.get_mut(at).ok_or(BROKEN_CODE)
    }

    #[inline(always)]
    fn set_float(&mut self, slot: Slot, value: f64) -> Step {
        *self.float(slot)? = value;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn float_need(&mut self, i: &Packed) -> Step {
        let empty = (Floats::BELOW - usize::from(FLOAT_WINDOW.base)) as i32;
        if self.rest.floats.is_empty() {
            Err(Exit::FloatsFull)
        } else if self.rest.float_start as i32 - empty < i.imm {
            Err(Exit::Throw(Floats::UNDERFLOW))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn float_shift(&mut self, i: &Packed) -> Step {
        let start = self
            .rest
            .float_start
            .wrapping_add_signed((i.d.0 as i8).into());
        if start.wrapping_add(FLOAT_WINDOW.len) > self.rest.floats.len() {
            return Err(Exit::FloatsFull);
        }
        self.rest.float_start = start;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn float_copy(&mut self, i: &Packed) -> Step {
        let value = *self.float(i.a)?;
        self.set_float(i.d, value)
    }

    #[inline(always)]
    pub(super) fn float_constant(&mut self, i: &Packed) -> Step {
        let (literals, offset) = (self.rest.reach.literals, i.imm as u32);
        let near = literals
            .bytes
            .get(offset.wrapping_add(TEXT_START).wrapping_sub(literals.start) as usize..);
        let float = match near.and_then(<[u8]>::first_chunk) {
            Some(bytes) => f64::from_le_bytes(*bytes),
            None => self.rest.dictionary.float_at(offset).ok_or(BROKEN_CODE)?,
        };
        self.set_float(i.d, float)
    }

    #[inline(always)]
    pub(super) fn float_binary(&mut self, i: &Packed, op: FloatAlu) -> Step {
        let value = op.apply(*self.float(i.a)?, *self.float(i.b)?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    pub(super) fn float_unary(&mut self, i: &Packed, op: FloatUnary) -> Step {
        let value = op.apply(*self.float(i.a)?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    pub(super) fn float_compare(&mut self, i: &Packed, cond: FloatCond) -> Step {
        let holds = cond.holds(*self.float(i.a)?, *self.float(i.b)?);
        self.set(i.d, -i32::from(holds))
    }

    #[inline(always)]
    pub(super) fn float_from_cell(&mut self, i: &Packed) -> Step {
        self.set_float(i.d, self.get(i.a).into())
    }

    #[inline(always)]
    pub(super) fn float_from_bits(&mut self, i: &Packed) -> Step {
        let [high, low] = [i.a, i.b].map(|slot| u64::from(self.get(slot) as u32));
        self.set_float(i.d, f64::from_bits(high << 32 | low))
    }

    #[inline(always)]
    pub(super) fn float_bits(&mut self, i: &Packed) -> Step {
        let bits = self.float(i.a)?.to_bits();
        self.set(i.d, bits.wrapping_shr(i.imm as u32) as i32)
    }

    #[inline(always)]
    pub(super) fn float_fetch_at(&mut self, i: &Packed) -> Step {
        let value = f64::from_le_bytes(*self.bytes(i.imm)?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    pub(super) fn float_store_at(&mut self, i: &Packed) -> Step {
        *self.bytes(i.imm)? = self.float(i.b)?.to_le_bytes();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn float_fetch(&mut self, i: &Packed) -> Step {
        let value = f64::from_le_bytes(*self.bytes(self.address(i))?);
        self.set_float(i.d, value)
    }

    #[inline(always)]
    pub(super) fn float_store(&mut self, i: &Packed) -> Step {
        *self.bytes(self.address(i))? = self.float(i.b)?.to_le_bytes();
        Ok(())
    }
}
