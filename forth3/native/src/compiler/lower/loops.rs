//! Takes checks out of counted loops.
//!
//! A short loop that calls nothing is emitted twice. The quick copy is entered only if the counter
//! goes up towards its limit, and if every address that follows from the counter, or that does not
//! change, is in the task's own memory for all its values. Otherwise the careful copy runs.

use core::ops::Range;

use forth3::code::{Alu, Bank, Cond, Instr, Kind, Slot};

use super::{Lowering, memory::Access};
use crate::compiler::{
    Cpu, Label, Operand, Result, Stride, push,
    registers::{Cache, Movement},
    shape::Shape,
};

/// The most instructions in such a loop.
const LONGEST: usize = u64::BITS as usize;
/// The most series of addresses that it may have checked beforehand.
const MOST_SERIES: usize = 4;
/// The furthest apart that the offsets from one series may be.
const SPREAD: i64 = 1024;

/// The values `base + (counter << scale)`, where either part may be absent.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Series {
    base: Option<Slot>,
    scale: Option<u8>,
}

/// A loop that gains from a quick copy.
pub(super) struct Quick {
    pub(super) steps: Range<usize>,
    /// The instruction that ends it.
    count: Instr,
    /// Each with the offsets from it that are used.
    series: [Option<(Series, Range<i32>)>; MOST_SERIES],
    /// A bit for each step whose access those cover.
    covered: u64,
}

/// Where the careful copy of a loop, which is kept out of the way, starts and goes on.
pub(super) struct Careful {
    steps: Range<usize>,
    start: Label,
    back: Label,
    /// What the quick copy leaves in the registers.
    cache: Cache,
}

fn written(instr: Instr) -> impl Iterator<Item = Slot> {
    let writes = instr
        .slots()
        .filter(|(_, how)| how.bank == Bank::Cells && how.writes);
    writes.map(|(slot, _)| slot)
}

impl Quick {
    /// The loop that starts at step `head`, if it is of this kind.
    pub(super) fn at(shape: &Shape, head: usize) -> Option<Self> {
        let steps = shape.steps.get(head..).filter(|steps| steps[0].is_head)?;
        let mut len = 0;
        let count = loop {
            let step = steps.get(len).filter(|_| len < LONGEST)?;
            let moves =
                Movement::of(step.instr.kind).is_some_and(|it| it != Movement::Shift(Bank::Floats));
            if moves || step.kept.is_none() || step.is_resumed && len > 0 {
                return None;
            }
            len += 1;
            if shape
                .target(step.instr)
                .is_some_and(|target| target < head + len)
            {
                break Some(step.instr).filter(|&instr| shape.target(instr) == Some(head))?;
            }
        };
        let body = &steps[..len - 1];
        let mut changes = [false; 256];
        for slot in body.iter().flat_map(|step| written(step.instr)) {
            changes[usize::from(slot.0)] = true;
        }
        let is_steady = count.slots().all(|(slot, _)| !changes[usize::from(slot.0)]);
        let is_apart = count.slots().filter(|&(slot, _)| slot == count.a).count() == 1;
        match count.kind {
            Kind::Loop | Kind::PlusLoop if is_steady && is_apart => {}
            Kind::LoopBy if is_steady && is_apart && count.d.0 > 0 => {}
            _ => return None,
        }

        let mut quick = Self {
            steps: head..head + len,
            count,
            series: Default::default(),
            covered: 0,
        };
        let mut derived = [None; 256];
        for (at, step) in body.iter().enumerate() {
            if step.is_target {
                derived = [None; _];
            }
            let value = |slot: Slot| {
                let (base, scale) = match slot {
                    _ if slot == count.a => (None, Some(0)),
                    _ if changes[usize::from(slot.0)] => return derived[usize::from(slot.0)],
                    _ => (Some(slot), None),
                };
                Some(Series { base, scale })
            };
            if let Some(access) = Access::of(step.instr)
                && let Some(series) = access.base.and_then(value)
                && quick.cover(series, access).is_some()
            {
                quick.covered |= 1 << at;
            }
            let result = Series::after(step.instr, value);
            for slot in written(step.instr) {
                derived[usize::from(slot.0)] = result;
            }
        }
        (quick.covered != 0).then_some(quick)
    }

    fn cover(&mut self, series: Series, access: Access) -> Option<()> {
        let offsets = access.offset..access.offset.checked_add(access.size.bytes() as i32)?;
        let joined =
            |known: &Range<i32>| known.start.min(offsets.start)..known.end.max(offsets.end);
        let is_close = |range: Range<i32>| i64::from(range.end) - i64::from(range.start) <= SPREAD;
        let place = self.series.iter_mut().find(|place| {
            place
                .as_ref()
                .is_none_or(|(known, range)| *known == series && is_close(joined(range)))
        })?;
        let range = place
            .as_ref()
            .map_or(offsets.clone(), |(_, known)| joined(known));
        *place = Some((series, range));
        Some(())
    }

    /// Whether the access of step `at` has been checked before the loop.
    pub(super) fn covers(&self, at: usize) -> bool {
        self.covered >> (at - self.steps.start) & 1 == 1
    }
}

impl Series {
    /// What an instruction gives, if that is a series too.
    fn after(instr: Instr, value: impl Fn(Slot) -> Option<Self>) -> Option<Self> {
        match (instr.kind, instr.imm) {
            (Kind::Move, _) => value(instr.a),
            (Kind::BinaryImm(Alu::Shl), more @ 0..=3) => {
                let series = value(instr.a).filter(|series| series.base.is_none())?;
                let scale = Some(series.scale? + more as u8).filter(|&scale| scale <= 3)?;
                Some(Self {
                    scale: Some(scale),
                    ..series
                })
            }
            (Kind::Binary(Alu::Add), _) => {
                let (a, b) = (value(instr.a)?, value(instr.b)?);
                let is_simple = a.base.and(b.base).is_none() && a.scale.and(b.scale).is_none();
                is_simple.then_some(Self {
                    base: a.base.or(b.base),
                    scale: a.scale.or(b.scale),
                })
            }
            _ => None,
        }
    }
}

impl<C: Cpu> Lowering<'_, '_, C> {
    /// Emits the tests before a loop and its quick copy. Other ways in lead to the careful one.
    pub(super) fn quick_loop(&mut self, quick: Quick, flows_in: bool) -> Result {
        let (steps, head) = (quick.steps.clone(), quick.steps.start);
        self.at = head;
        let landing = self.arrive(flows_in);
        self.offer_entrance();
        self.bind(landing.forward);
        let (start, back) = (self.label(), self.label());
        self.check_before(&quick, start)?;

        let mut others = [None; LONGEST];
        let others = &mut others[..steps.len()];
        others.swap_with_slice(&mut self.landings[steps.clone()]);
        self.quick = Some(quick);
        self.loop_copy(steps.clone())?;
        self.quick = None;
        others.swap_with_slice(&mut self.landings[steps.clone()]);

        self.bind(back);
        self.trust = Default::default();
        let cache = self.cache;
        push(
            &mut self.careful,
            Careful {
                steps,
                start,
                back,
                cache,
            },
        )
    }

    fn check_before(&mut self, quick: &Quick, careful: Label) -> Result {
        let Instr { kind, d, a, b, .. } = quick.count;
        let [counter, limit, step] = [a, b, d].map(|slot| self.place(Bank::Cells, slot));
        self.cpu()
            .branch(Cond::Lt, limit, Operand::Number(0), careful);
        self.cpu().branch(Cond::UGe, counter, limit.into(), careful);
        if kind == Kind::PlusLoop {
            self.cpu()
                .branch(Cond::Le, step, Operand::Number(0), careful);
        }
        for (Series { base, scale }, offsets) in quick.series.iter().flatten().cloned() {
            self.make_room()?;
            let base = base.map(|base| self.place(Bank::Cells, base));
            match (base, scale) {
                (_, Some(scale)) => {
                    let stride = Stride {
                        base,
                        counts: [counter, limit],
                        scale,
                        offsets,
                    };
                    self.cpu().check_stride(stride, careful);
                }
                (base, None) => {
                    let base = base.map_or(Operand::Number(0), Operand::At);
                    self.cpu()
                        .check_address(base, offsets.start, offsets.len() as u32, careful);
                }
            }
        }
        Ok(())
    }

    /// Emits a loop that code flows into, with the registers as its head expects.
    fn loop_copy(&mut self, steps: Range<usize>) -> Result {
        self.make_room()?;
        self.at = steps.start;
        let landing = self.arrive(false);
        self.begin_turn(landing, true);
        self.instr_at(steps.start);
        for at in steps.start + 1..steps.end {
            self.step(at, self.shape.steps[at - 1].falls_through())?;
        }
        Ok(())
    }

    pub(super) fn careful_loops(&mut self) -> Result {
        for Careful {
            steps,
            start,
            back,
            cache,
        } in core::mem::take(&mut self.careful)
        {
            self.bind(start);
            self.loop_copy(steps)?;
            self.write_back(self.cache.dirty - cache.dirty);
            self.hold(cache.held);
            self.cpu().jump(back);
        }
        Ok(())
    }
}
