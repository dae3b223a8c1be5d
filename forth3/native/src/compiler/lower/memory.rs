//! Fetches and stores. One check serves all that are near the same base.

use core::ops::Range;

use forth3::code::{Bank, Instr, Kind, Slot};

use super::{Lowering, Rare};
use crate::compiler::{Address, Cpu, Label, Operand, Size, registers::Movement};

/// How many instructions ahead a check looks for other accesses to serve.
const FORESIGHT: usize = 24;
/// The furthest that one of those may be from the first.
const SPREAD: u32 = 256;

/// The bytes that an instruction fetches or stores.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) base: Option<Slot>,
    pub(super) offset: i32,
    pub(super) size: Size,
}

impl Access {
    pub(super) fn of(instr: Instr) -> Option<Self> {
        let (base, size) = match instr.kind {
            Kind::Fetch(width) | Kind::Store(width) => (Some(instr.a), width.into()),
            Kind::FetchAt(width) | Kind::StoreAt(width) => (None, width.into()),
            Kind::FloatFetch | Kind::FloatStore => (Some(instr.a), Size::Float),
            Kind::FloatFetchAt | Kind::FloatStoreAt => (None, Size::Float),
            _ => return None,
        };
        let offset = instr.imm;
        Some(Self { base, offset, size })
    }

    /// Its base and its offsets from that, if they are small.
    fn near(self) -> Option<(Slot, Range<i32>)> {
        let base = self.base.filter(|_| Address::NEAR.contains(&self.offset))?;
        Some((base, self.offset..self.offset + self.size.bytes() as i32))
    }
}

/// Offsets from what some slots hold that have been checked on every path to here, and that are
/// therefore in the task's own memory. That changes only in a Rust word.
#[derive(Default)]
pub(super) struct Trust([Option<(Slot, Range<i32>)>; 4]);

impl Trust {
    /// Call this whenever a slot changes.
    pub(super) fn forget(&mut self, slot: Slot) {
        for known in &mut self.0 {
            known.take_if(|(base, _)| *base == slot);
        }
    }

    fn covers(&self, slot: Slot, wanted: &Range<i32>) -> bool {
        let mut known = self.0.iter().flatten();
        known.any(|(base, range)| {
            *base == slot && range.start <= wanted.start && wanted.end <= range.end
        })
    }

    fn add(&mut self, slot: Slot, range: Range<i32>) {
        let free = self.0.iter().position(Option::is_none);
        let replaced = free.unwrap_or(self.0.len() - 1);
        self.0[..=replaced].rotate_right(1);
        self.0[0] = Some((slot, range));
    }
}

impl<C: Cpu> Lowering<'_, '_, C> {
    /// The offsets from `base` to check for the present access, if later ones could use that too.
    /// Those after a branch do not widen it, as they may not be meant to be valid.
    fn shared_check(&self, base: Slot, mut range: Range<i32>) -> Option<Range<i32>> {
        let (first, mut is_shared, mut has_branched) = (range.start, false, false);
        let steps = self.shape.steps[self.at..].iter().take(FORESIGHT);
        for (step, next) in steps.clone().zip(steps.skip(1)) {
            let mut slots = step.instr.slots();
            if slots.any(|(slot, how)| slot == base && how.bank == Bank::Cells && how.writes)
                || Movement::of(step.instr.kind)
                    .is_some_and(|it| it != Movement::Shift(Bank::Floats))
                || !step.falls_through()
                || next.is_target
            {
                break;
            }
            has_branched |= step.instr.kind.branches();
            let other = Access::of(next.instr).and_then(Access::near);
            match other
                .filter(|(slot, other)| *slot == base && other.start.abs_diff(first) <= SPREAD)
            {
                Some((_, other)) if has_branched => {
                    is_shared |= range.start <= other.start && other.end <= range.end;
                }
                Some((_, other)) => {
                    (range, is_shared) =
                        (range.start.min(other.start)..range.end.max(other.end), true);
                }
                None => {}
            }
        }
        is_shared.then_some(range)
    }

    /// The address of an access, if it needs no check of its own.
    fn known_address(&mut self, access: Access, may_share: bool) -> Option<Address> {
        let Access { base, offset, size } = access;
        if base.is_none() {
            // It stays valid as long as data space does not shrink past it.
            let fixed = Address::fixed(offset as u32, size, self.vm.memory().end)?;
            self.batch.memory_end = self.batch.memory_end.max(offset as u32 + size.bytes());
            return Some(fixed);
        }
        if self
            .quick
            .as_ref()
            .is_some_and(|quick| quick.covers(self.at))
        {
            let a = self.cell(base?);
            return Some(
                access
                    .near()
                    .map_or(Address::Sum(a, offset), |_| Address::Near(a, offset)),
            );
        }
        let (base, range) = access.near()?;
        let a = self.cell(base);
        if !self.trust.covers(base, &range) {
            let range = self.shared_check(base, range).filter(|_| may_share)?;
            let fault = self.fault();
            self.cpu()
                .check_address(a.into(), range.start, range.len() as u32, fault);
            self.trust.add(base, range);
        }
        Some(Address::Near(a, offset))
    }

    fn base(&mut self, access: Access) -> Operand {
        access
            .base
            .map_or(Operand::Number(0), |a| self.cell(a).into())
    }

    fn check(&mut self, a: Operand, access: Access, far: Label) -> Address {
        self.cpu()
            .check_address(a, access.offset, access.size.bytes(), far)
    }

    pub(super) fn fetch(&mut self, instr: Instr) {
        let Some(access @ Access { offset, size, .. }) = Access::of(instr) else {
            return self.leave();
        };
        // Bytes are often a literal's or a buffer's, which only a check of their own can allow.
        if let Some(address) = self.known_address(access, size != Size::Byte) {
            let d = self.write(size.bank(), instr.d);
            return self.cpu().load(d, address, size);
        }
        let a = self.base(access);
        let (fault, d, back) = (self.fault(), self.write(size.bank(), instr.d), self.label());
        let far = match size {
            Size::Float => fault,
            _ => self.rarely(Rare::FarLoad {
                d,
                a,
                offset,
                size,
                fault,
                back,
            }),
        };
        let address = self.check(a, access, far);
        self.cpu().load(d, address, size);
        self.bind(back);
    }

    pub(super) fn store(&mut self, instr: Instr) {
        let Some(access) = Access::of(instr) else {
            return self.leave();
        };
        let b = self.read(access.size.bank(), instr.b);
        let address = self.known_address(access, true).unwrap_or_else(|| {
            let (a, fault) = (self.base(access), self.fault());
            self.check(a, access, fault)
        });
        self.cpu().store(b, address, access.size);
    }
}
