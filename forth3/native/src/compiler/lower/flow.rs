//! Branches, loops, calls and moves of a base.

use forth3::code::{Bank, Instr, Kind, Slot};

use super::{Landing, Lowering, Rare, Trust};
use crate::compiler::{
    Callee, Cpu, Label, Operand, Place,
    registers::{Cache, Movement, Set, top_after, window},
};

impl<C: Cpu> Lowering<'_, '_, C> {
    fn landing(&mut self, at: usize) -> Landing {
        let code = self.batch.cpu.code();
        *self.landings[at].get_or_insert_with(|| Landing {
            forward: code.label(),
            backward: code.label(),
        })
    }

    /// Brings the registers to what a target expects. This does no harm on a path that stays.
    pub(super) fn depart_for(&mut self, target: usize) -> Landing {
        let arrival = self.plan.arrivals[target];
        self.write_back((self.cache.dirty & self.plan.demands[target].live) - arrival.dirty);
        self.hold(arrival.held);
        self.landing(target)
    }

    /// Comes to the present step, which is a target.
    pub(super) fn arrive(&mut self, flows_in: bool) -> Landing {
        let landing = match flows_in {
            true => self.depart_for(self.at),
            false => self.landing(self.at),
        };
        (self.cache, self.kept_room) = (self.plan.arrivals[self.at], 0);
        self.trust = Trust::default();
        landing
    }

    /// Starts a loop, whose every turn but the first burns fuel.
    pub(super) fn begin_turn(&mut self, landing: Landing, flows_in: bool) {
        if flows_in {
            self.cpu().refund();
        }
        self.cpu().align();
        self.bind(landing.backward);
        let empty = self.fault();
        self.cpu().burn(1, empty);
    }

    pub(super) fn offer_entrance(&mut self) {
        let resume = self.rarely(Rare::Enter { at: self.at });
        self.add_entrance(self.at, resume, None);
    }

    pub(super) fn land(&mut self, flows_in: bool) {
        let (landing, step) = (self.arrive(flows_in), self.shape.steps[self.at]);
        if step.is_head {
            self.begin_turn(landing, flows_in);
        }
        if step.is_resumed {
            self.offer_entrance();
        }
        self.bind(landing.forward);
    }

    pub(super) fn burn(&mut self, fuel: i32) {
        let empty = self.rarely(Rare::Leave {
            at: self.at + 1,
            dirty: self.cache.dirty,
        });
        self.cpu().burn(fuel, empty);
    }

    /// Prepares for the present branch, and gives the label to go to.
    pub(super) fn destination(&mut self, instr: Instr) -> Label {
        let target = self.shape.target(instr).unwrap_or(self.at);
        let landing = self.depart_for(target);
        if target <= self.at {
            landing.backward
        } else {
            landing.forward
        }
    }

    pub(super) fn count(&mut self, instr: Instr) {
        let step = match instr.kind {
            Kind::Loop | Kind::KeptLoop => Operand::Number(1),
            Kind::LoopBy => Operand::Number(instr.d.0.into()),
            _ => self.cell(instr.d).into(),
        };
        if matches!(instr.kind, Kind::KeptLoop | Kind::KeptPlusLoop) {
            let target = self.destination(instr);
            return self
                .cpu()
                .count(Place::Kept(0), Place::Kept(1), step, target);
        }
        // The counter changes after the registers are made ready, so the head must expect that.
        let head = self.shape.target(instr).unwrap_or(self.at);
        let counter = self.plan.assignment.set_of(Bank::Cells, instr.a);
        let arrival = self.plan.arrivals[head];
        let index = if (counter & arrival.held).is_empty() {
            self.write_back(self.cache.dirty & counter);
            self.cache = self.cache.only(Set::ALL - counter);
            self.trust.forget(instr.a);
            self.place(Bank::Cells, instr.a)
        } else if (counter - arrival.dirty).is_empty() {
            self.update(instr.a)
        } else {
            return self.leave();
        };
        let limit = match instr.b == instr.a {
            true => index,
            false => self.cell(instr.b),
        };
        let target = self.destination(instr);
        match self.quick.is_some() {
            true => self.cpu().count_up(index, limit, step, target),
            false => self.cpu().count(index, limit, step, target),
        }
    }

    pub(super) fn check_shift(&mut self, bank: Bank, instr: Instr) {
        let (shift, window) = (i32::from(instr.shift()), window(bank));
        if shift > 0 {
            let fault = self.fault();
            self.cpu().check_room(bank, shift, fault);
        } else if shift < 0 {
            // A stack has a margin under its bottom, so the base may go a little below that.
            self.need(bank, -shift - i32::from(window.max_top - window.base));
        }
    }

    pub(super) fn shift(&mut self, bank: Bank, instr: Instr) {
        self.check_shift(bank, instr);
        self.write_back(self.cache.dirty & self.plan.demands[self.at].live & Set::whole(bank));
        self.cpu().shift(bank, instr.shift().into());
        if bank == Bank::Cells {
            self.trust = Trust::default();
        }
        self.cache = self.cache.only(Set::ALL - Set::whole(bank));
    }

    /// Settles the stacks as a call or a return does, with the top cell in its register.
    pub(super) fn hand_over(&mut self, instr: Instr) {
        let (assignment, top) = (&self.plan.assignment, top_after(instr));
        let stays_in_register = assignment.set_of(Bank::Cells, top);
        self.write_back((self.cache.dirty & assignment.settled(instr)) - stays_in_register);
        let top = self.place(Bank::Cells, top);
        self.cpu().copy(Place::TOP, top.into());
        self.cpu().shift(Bank::Cells, instr.shift().into());
        (self.cache, self.kept_room) = (Cache::CALLED, 0);
    }

    fn callee(&self, pc: u32) -> Option<Callee> {
        match self.batch.member_at(pc) {
            Some(member) => {
                let skipped = pc - member.unit.code.start;
                Some(Callee::Label(*member.starts?.get(skipped as usize)?))
            }
            None => self.earlier.call_address(pc).map(Callee::Address),
        }
    }

    pub(super) fn call(&mut self, instr: Instr) {
        let next = self.shape.start + self.at as u32 + 1;
        self.check_shift(Bank::Cells, instr);
        if instr.kind == Kind::Builtin {
            self.hand_over(instr);
            let known = self.vm.routine(instr.imm as u32);
            self.cpu().call_builtin(known, next);
        } else if instr.kind == Kind::Execute {
            let xt = self.place(Bank::Cells, instr.a);
            self.call_by_token(instr, xt.into(), next);
        } else if let Some(callee) = self.callee(instr.imm as u32) {
            self.hand_over(instr);
            self.cpu().call(callee, next);
        } else if let Some(word) = self.vm.unit_at(instr.imm as u32).and_then(|unit| unit.word)
            && let Some(token) = self.vm.token(word)
        {
            // It may be compiled later.
            self.batch.involve(word, self.vm);
            self.call_by_token(instr, Operand::Number(token), next);
        } else {
            self.leave();
            self.cache = Cache::CALLED;
        }
        let resume = self.label();
        self.bind(resume);
        self.add_entrance(self.at + 1, resume, None);
    }

    fn call_by_token(&mut self, instr: Instr, xt: Operand, next: u32) {
        let fault = self.fault();
        self.cpu().find_word(xt, fault);
        self.hand_over(instr);
        self.cpu().call_found_word(next);
    }

    pub(super) fn leaf(&mut self, instr: Instr) {
        let (at, back) = (self.at + 1, self.label());
        self.write_back(self.cache.dirty & self.plan.demands[self.at].live);
        (self.cache, self.kept_room) = (Cache::default(), 0);
        let next = self.shape.start + at as u32;
        let declined = self.rarely(Rare::Routine { next, back });
        let empty = self.rarely(Rare::Leave {
            at,
            dirty: Set::EMPTY,
        });
        let slots = [(Bank::Cells, instr.a), (Bank::Floats, instr.b)];
        let slots = slots.map(|(bank, first)| i32::from(first.0) - i32::from(window(bank).base));
        match self.vm.leaf(instr.imm as u32) {
            Some(leaf) => self.cpu().call_leaf(leaf, slots, declined, empty),
            None => self.leave(),
        }
        self.bind(back);
        self.add_entrance(at, back, None);
    }

    pub(super) fn keep(&mut self, a: Slot) {
        let a = self.cell(a);
        if self.kept_room == 0 {
            let later = self.shape.steps[self.at + 1..].iter().take(32);
            let run = later.take_while(|step| {
                let kind = step.instr.kind;
                !(step.is_target || kind.branches() || Movement::of(kind).is_some())
            });
            let items = 1 + run.filter(|step| step.instr.kind == Kind::Keep).count();
            let fault = self.fault();
            self.cpu().check_kept(items as i32, fault);
            self.kept_room = items;
        }
        self.kept_room -= 1;
        self.cpu().copy(Place::Kept(-1), a.into());
        self.cpu().shift_kept(1);
    }
}
