//! Which slots live in registers, and when.
//!
//! Each word gives its busiest slots a register apiece. The register is a cache of the slot: it is
//! loaded when it is first read, and written back when a call, or the interpreter, needs it.

use alloc::vec::Vec;
use core::{
    cmp::Reverse,
    ops::{BitAnd, BitOr, Sub},
};

use forth3::code::{Bank, CELL_WINDOW, FIRST_RETURN_SLOT, FLOAT_WINDOW, Instr, Kind, Slot, Window};

use super::{
    Place, Result, filled,
    shape::{Shape, Step},
};

/// The most registers of one bank.
const BANK_SIZE: u8 = 32;
const BANKS: [Bank; 2] = [Bank::Cells, Bank::Floats];
/// After this many passes over a tangled word, every register counts as live everywhere.
const LIVENESS_PASSES: usize = 12;

pub(super) fn window(bank: Bank) -> Window {
    match bank {
        Bank::Cells => CELL_WINDOW,
        Bank::Floats => FLOAT_WINDOW,
    }
}

/// A set of registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Set(u64);

impl Set {
    pub(super) const EMPTY: Self = Self(0);
    pub(super) const ALL: Self = Self(u64::MAX);
    /// Only [`Place::TOP`].
    pub(super) const TOP: Self = Self(1);

    fn only(bank: Bank, register: u8) -> Self {
        Self(1 << (bank as u8 * BANK_SIZE + register))
    }

    pub(super) fn whole(bank: Bank) -> Self {
        Self(u64::from(u32::MAX) << (bank as u8 * BANK_SIZE))
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    pub(super) fn iter(mut self) -> impl Iterator<Item = (Bank, u8)> {
        core::iter::from_fn(move || {
            let bit = self.0.trailing_zeros() as u8;
            self.0 &= self.0.checked_sub(1)?;
            Some((BANKS[usize::from(bit / BANK_SIZE)], bit % BANK_SIZE))
        })
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Set {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// What the registers hold at some point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Cache {
    /// These have the value of their slot.
    pub(super) held: Set,
    /// Of those, these have a newer one than memory does.
    pub(super) dirty: Set,
}

impl Cache {
    /// At the start of a word, and after a call.
    pub(super) const CALLED: Self = Self {
        held: Set::TOP,
        dirty: Set::TOP,
    };

    pub(super) fn only(self, set: Set) -> Self {
        Self {
            held: self.held & set,
            dirty: self.dirty & set,
        }
    }

    pub(super) fn write(&mut self, set: Set) {
        (self.held, self.dirty) = (self.held | set, self.dirty | set);
    }
}

/// What the rest of the word needs of the registers' slots.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Demand {
    /// Their values may matter.
    pub(super) live: Set,
    /// They may be read before the next call.
    pub(super) wanted: Set,
}

/// How an instruction moves a window, if it does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Movement {
    /// It settles both stacks, and goes elsewhere.
    HandOver,
    Shift(Bank),
    /// No base moves, but a function uses the slots in memory, and the registers.
    Leaf,
}

impl Movement {
    pub(super) fn of(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Call | Kind::Execute | Kind::Builtin | Kind::Return | Kind::Throw => {
                Some(Self::HandOver)
            }
            Kind::Leaf => Some(Self::Leaf),
            Kind::Shift => Some(Self::Shift(Bank::Cells)),
            Kind::FloatShift => Some(Self::Shift(Bank::Floats)),
            _ => None,
        }
    }
}

/// The slot that is on top once `instr` has settled the stack.
pub(super) fn top_after(instr: Instr) -> Slot {
    Slot((CELL_WINDOW.base - 1).wrapping_add_signed(instr.shift()))
}

/// The slot of each register.
pub(super) struct Assignment {
    slots: [[Slot; BANK_SIZE as usize]; 2],
    /// How many of each bank are in use.
    counts: [usize; 2],
    /// The same, the other way round.
    registers: [[Option<u8>; CELL_WINDOW.len]; 2],
}

impl Assignment {
    fn choose(shape: &Shape, registers: [usize; 2]) -> Self {
        let mut weights = [[0u32; CELL_WINDOW.len]; 2];
        for (_, Step { instr, loops, .. }) in shape.reachable() {
            let weight = 1 << (3 * loops.min(&5));
            for (slot, how) in instr.slots() {
                let uses = u32::from(how.reads) + u32::from(how.writes);
                weights[how.bank as usize][usize::from(slot.0)] += weight * uses;
            }
        }
        weights[Bank::Cells as usize][usize::from(CELL_WINDOW.base - 1)] = u32::MAX;
        let mut assignment = Self {
            slots: [[Slot(0); _]; _],
            counts: [0; _],
            registers: [[None; _]; _],
        };
        for (bank, weights) in weights.iter().enumerate() {
            let (mut slots, mut used) = ([0; CELL_WINDOW.len], 0);
            for slot in (0..=u8::MAX).filter(|&slot| weights[usize::from(slot)] > 0) {
                slots[used] = slot;
                used += 1;
            }
            let slots = &mut slots[..used];
            slots.sort_unstable_by_key(|&slot| Reverse(weights[usize::from(slot)]));
            for (register, &slot) in slots.iter().take(registers[bank]).enumerate() {
                assignment.slots[bank][register] = Slot(slot);
                assignment.counts[bank] += 1;
                assignment.registers[bank][usize::from(slot)] = Some(register as u8);
            }
        }
        assignment
    }

    pub(super) fn register(&self, bank: Bank, slot: Slot) -> Option<u8> {
        self.registers[bank as usize][usize::from(slot.0)]
    }

    /// The register of a slot, if it has one.
    pub(super) fn set_of(&self, bank: Bank, slot: Slot) -> Set {
        self.register(bank, slot)
            .map_or(Set::EMPTY, |register| Set::only(bank, register))
    }

    /// Where a register's slot is in memory.
    pub(super) fn home(&self, bank: Bank, register: u8) -> Place {
        in_memory(bank, self.slots[bank as usize][usize::from(register)])
    }

    fn those(&self, bank: Bank, test: impl Fn(Slot) -> bool) -> Set {
        let slots = self.slots[bank as usize].iter().zip(0..);
        let slots = slots.take(self.counts[bank as usize]);
        slots
            .filter(|&(&slot, _)| test(slot))
            .fold(Set::EMPTY, |set, (_, register)| {
                set | Set::only(bank, register)
            })
    }

    /// The registers whose slots are on the stacks once `instr` has settled them.
    pub(super) fn settled(&self, instr: Instr) -> Set {
        let top = i32::from(CELL_WINDOW.base) + i32::from(instr.shift());
        self.those(Bank::Cells, |slot| i32::from(slot.0) < top)
            | self.those(Bank::Floats, |slot| slot.0 < FLOAT_WINDOW.base)
    }

    /// The registers whose slots a [`Kind::Pick`] may read.
    pub(super) fn picked(&self, instr: Instr) -> Set {
        let top = i32::from(CELL_WINDOW.base) + instr.imm;
        self.those(Bank::Cells, |slot| i32::from(slot.0) < top)
    }

    /// The registers that `instr` reads, and those that it writes.
    fn used_by(&self, instr: Instr) -> (Set, Set) {
        let (mut reads, mut writes) = (Set::EMPTY, Set::EMPTY);
        for (slot, how) in instr.slots() {
            let set = self.set_of(how.bank, slot);
            reads = if how.reads { reads | set } else { reads };
            writes = if how.writes { writes | set } else { writes };
        }
        (reads, writes)
    }

    fn demand_before(&self, instr: Instr, after: Demand) -> Demand {
        let (reads, writes) = self.used_by(instr);
        let (live, wanted) = match Movement::of(instr.kind) {
            None if instr.kind == Kind::Pick => (
                (after.live - writes) | self.picked(instr),
                after.wanted - writes,
            ),
            None => (after.live - writes, after.wanted - writes),
            Some(Movement::Leaf) => {
                let on_stack =
                    |bank| self.those(bank, |slot| u32::from(slot.0) < instr.operands(bank).end);
                let returns = self.those(Bank::Cells, |slot| slot.0 >= FIRST_RETURN_SLOT);
                let live = on_stack(Bank::Cells) | on_stack(Bank::Floats) | after.live & returns;
                (live, Set::EMPTY)
            }
            Some(Movement::HandOver) => (
                self.settled(instr),
                self.set_of(Bank::Cells, top_after(instr)),
            ),
            Some(Movement::Shift(bank)) => {
                let survives = |slot: Slot| {
                    let moved = slot.0.checked_add_signed(instr.shift().wrapping_neg());
                    let set = moved.map_or(Set::EMPTY, |moved| self.set_of(bank, Slot(moved)));
                    slot.0 < FIRST_RETURN_SLOT && (set - after.live).is_empty()
                };
                let others = Set::ALL - Set::whole(bank);
                (
                    self.those(bank, survives) | after.live & others,
                    after.wanted & others,
                )
            }
        };
        Demand {
            live: live | reads,
            wanted: wanted | reads,
        }
    }

    fn cache_after(&self, instr: Instr, mut cache: Cache) -> Cache {
        match Movement::of(instr.kind) {
            Some(Movement::HandOver) => Cache::CALLED,
            Some(Movement::Leaf) => Cache::default(),
            Some(Movement::Shift(bank)) => cache.only(Set::ALL - Set::whole(bank)),
            None => {
                let (reads, writes) = self.used_by(instr);
                cache.held = cache.held | reads;
                cache.write(writes);
                cache
            }
        }
    }
}

pub(super) fn in_memory(bank: Bank, slot: Slot) -> Place {
    Place::Slot(i32::from(slot.0) - i32::from(window(bank).base))
}

/// One word's use of registers.
pub(super) struct Plan {
    pub(super) assignment: Assignment,
    /// Before each step.
    pub(super) demands: Vec<Demand>,
    /// What every path to a step that is a target must bring the registers to.
    pub(super) arrivals: Vec<Cache>,
}

impl Plan {
    pub(super) fn new(shape: &Shape, registers: [usize; 2]) -> Result<Self> {
        let mut plan = Self {
            assignment: Assignment::choose(shape, registers),
            demands: filled(Demand::default(), shape.steps.len())?,
            arrivals: filled(Cache::default(), shape.steps.len())?,
        };
        if (0..LIVENESS_PASSES).all(|_| plan.spread_demands(shape)) {
            plan.demands
                .iter_mut()
                .for_each(|demand| demand.live = Set::ALL);
        }
        // Any choice is correct. The second pass adds what each loop leaves at its end.
        let mut held_by_all = filled(Set::ALL, shape.steps.len())?;
        plan.choose_arrivals(shape, &mut held_by_all);
        if shape.steps.iter().any(|step| step.is_head) {
            held_by_all.fill(Set::ALL);
            plan.choose_arrivals(shape, &mut held_by_all);
        }
        Ok(plan)
    }

    pub(super) fn demand_after(&self, shape: &Shape, at: usize) -> Demand {
        let step = &shape.steps[at];
        let next = step.falls_through().then_some(at + 1);
        let successors = next.into_iter().chain(shape.target(step.instr));
        successors.fold(Demand::default(), |all, next| Demand {
            live: all.live | self.demands[next].live,
            wanted: all.wanted | self.demands[next].wanted,
        })
    }

    /// Makes one backward pass, and says whether another could change anything.
    fn spread_demands(&mut self, shape: &Shape) -> bool {
        let mut loop_changed = false;
        for (at, step) in shape.reachable().rev() {
            let after = self.demand_after(shape, at);
            let before = self.assignment.demand_before(step.instr, after);
            loop_changed |= step.is_head && before != self.demands[at];
            self.demands[at] = before;
        }
        loop_changed
    }

    fn choose_arrivals(&mut self, shape: &Shape, held_by_all: &mut [Set]) {
        let mut flowing = Some(Cache::CALLED);
        for (at, step) in shape.reachable() {
            if step.is_target {
                if let Some(cache) = flowing {
                    self.arrive(at, cache, held_by_all);
                }
                // What every path holds anyway need not be stored, unless a loop would carry it.
                let Demand { live, wanted } = self.demands[at];
                let spared = match step.is_head {
                    true => Set::EMPTY,
                    false => live & held_by_all[at],
                };
                self.arrivals[at] = self.arrivals[at].only(wanted | spared);
                flowing = Some(self.arrivals[at]);
            }
            let cache = self
                .assignment
                .cache_after(step.instr, flowing.unwrap_or_default());
            match shape.target(step.instr) {
                Some(head) if head <= at => {
                    self.arrive(head, cache.only(self.demands[head].wanted), held_by_all)
                }
                Some(target) => self.arrive(target, cache, held_by_all),
                None => {}
            }
            flowing = step.falls_through().then_some(cache);
        }
    }

    fn arrive(&mut self, at: usize, cache: Cache, held_by_all: &mut [Set]) {
        self.arrivals[at].held = self.arrivals[at].held | cache.held;
        self.arrivals[at].dirty = self.arrivals[at].dirty | cache.dirty;
        held_by_all[at] = held_by_all[at] & cache.held;
    }
}
