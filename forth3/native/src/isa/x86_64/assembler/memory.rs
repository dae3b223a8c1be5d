//! Addresses in the task's own memory, and their checks.

use forth3::code::{Cond, engine::ORIGIN};

use super::{Assembler, CONTEXT, MEMORY, register};
use crate::{
    compiler::{Address, Label, Operand, Size, Stride},
    isa::x86_64::encode::*,
    runtime::Context,
};

impl Assembler {
    /// This may use `rax`, and leaves `rcx` alone.
    pub(super) fn in_memory(&mut self, address: Address) -> Rm {
        let (index, offset) = match address {
            Address::Checked(offset) => (RAX, offset),
            Address::Near(base, offset) => (self.in_register(base, RAX), offset),
            Address::Sum(base, offset) => {
                self.sum_in_rax(base.into(), offset);
                (RAX, 0)
            }
            Address::Fixed(offset) => return Rm::At(MEMORY, ORIGIN as i32 + offset),
        };
        Rm::Indexed {
            base: Some(MEMORY),
            index,
            scale: 0,
            offset,
        }
    }

    pub(super) fn sum_in_rax(&mut self, a: Operand, offset: i32) {
        match a {
            Operand::Number(n) => self.0.set(RAX, n.wrapping_add(offset)),
            Operand::At(a) => {
                let a = self.in_register(a, RAX);
                if (a, offset) != (RAX, 0) {
                    self.0.op(LEA, RAX, Rm::At(a, offset));
                }
            }
        }
    }

    fn check_bound(&mut self, address: Reg, bad: Cond, bound: i32, far: Label) {
        self.0.op(Arith::Cmp.op(), address, Rm::At(CONTEXT, bound));
        self.0.jump_if(bad, far);
    }

    pub(super) fn check_ends(&mut self, stride: &Stride, far: Label) {
        let bounds = [
            (Cond::Lt, field_offset!(memory_start)),
            (Cond::Ge, Context::end_offset(Size::Byte)),
        ];
        for ((count, offset), (bad, bound)) in
            stride.counts.into_iter().zip(stride.ends()).zip(bounds)
        {
            let address = Rm::Indexed {
                base: stride.base.map(|base| self.in_register(base, RCX)),
                index: self.in_register(count, RAX),
                scale: stride.scale,
                offset,
            };
            self.0.op(LEA.wide(), RAX, address);
            self.0.op(LOAD, RCX, Rm::At(CONTEXT, bound));
            self.check_pointer(RAX, 0, bad, RCX.into(), far);
        }
    }

    pub(super) fn check_bytes(&mut self, a: Operand, offset: i32, len: u32, far: Label) -> Address {
        let size = Size::of(len);
        // An index into a table in data space needs only one comparison, as that never starts
        // anywhere else.
        if let Some(size) = size.filter(|_| offset >= ORIGIN as i32) {
            self.sum_in_rax(a, offset - ORIGIN as i32);
            self.check_bound(RAX, Cond::UGe, Context::data_end_offset(size), far);
            return Address::Checked(ORIGIN as i32);
        }
        let near = match a {
            Operand::At(a) if Address::NEAR.contains(&offset) => register(a).map(|reg| (a, reg)),
            _ => None,
        };
        let mut first = RAX;
        match near {
            Some((_, reg)) if offset == 0 => first = reg,
            _ => self.sum_in_rax(a, offset),
        }
        // Signed, so that the sum below cannot wrap.
        self.check_bound(first, Cond::Lt, field_offset!(memory_start), far);
        let last = size.map_or(RCX, |_| first);
        if size.is_none() {
            self.0.op(LEA, RCX, Rm::At(first, len as i32 - 1));
        }
        let end = Context::end_offset(size.unwrap_or(Size::Byte));
        self.check_bound(last, Cond::UGe, end, far);
        near.map_or(Address::Checked(0), |(a, _)| Address::Near(a, offset))
    }
}
