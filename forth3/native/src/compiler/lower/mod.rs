//! Emits one word: each instruction in turn, then the rare paths that they branch to.

mod cache;
mod flow;
mod instructions;
mod loops;
mod memory;

use alloc::vec::Vec;

use forth3::code::{Bank, Kind, engine::Vm};

use super::{
    Batch, Cpu, Earlier, Entrance, Label, Operand, Place, Result, Size, filled, push,
    registers::{Cache, Demand, Plan, Set},
    shape::Shape,
};
use loops::{Careful, Quick};
use memory::Trust;

/// A path that is kept out of the way, after the word.
#[derive(Clone, Copy)]
enum Rare {
    /// Has the interpreter go on from step `at`.
    Leave { at: usize, dirty: Set },
    /// A fetch from outside the task's own memory.
    FarLoad {
        d: Place,
        a: Operand,
        offset: i32,
        size: Size,
        fault: Label,
        back: Label,
    },
    /// Has the machine run the routine of a leaf that has declined.
    Routine { next: u32, back: Label },
    /// Comes in from the interpreter, to a step that is a target.
    Enter { at: usize },
}

/// Where branches to a step go.
#[derive(Clone, Copy)]
struct Landing {
    forward: Label,
    /// This burns fuel first.
    backward: Label,
}

struct Lowering<'a, 'vm, C> {
    batch: &'a mut Batch<C>,
    vm: &'a Vm<'vm>,
    earlier: &'a dyn Earlier,
    shape: &'a Shape,
    plan: &'a Plan,

    landings: Vec<Option<Landing>>,
    rare: Vec<(Label, Rare)>,
    at: usize,
    cache: Cache,
    after: Demand,
    /// How many more items the kept stack is known to have room for.
    kept_room: usize,
    trust: Trust,
    /// The loop whose quick copy is being emitted.
    quick: Option<Quick>,
    careful: Vec<Careful>,
}

/// Adds a word to `batch`, with `starts` bound to where its first two instructions are called.
pub(super) fn word<C: Cpu>(
    batch: &mut Batch<C>,
    vm: &Vm,
    earlier: &dyn Earlier,
    shape: &Shape,
    starts: [Label; 2],
) -> Result {
    let plan = Plan::new(shape, C::REGISTERS)?;
    let (mark, entrances) = (batch.cpu.code().len(), batch.entrances.len());
    for is_far in [false, true] {
        if is_far {
            batch.cpu.code().rewind(mark);
            batch.entrances.truncate(entrances);
        }
        batch.cpu.code().is_far = is_far;
        let lowering = Lowering {
            batch,
            vm,
            earlier,
            shape,
            plan: &plan,
            landings: filled(None, shape.steps.len())?,
            rare: Vec::new(),
            at: 0,
            cache: Cache::CALLED,
            after: Demand::default(),
            kept_room: 0,
            trust: Trust::default(),
            quick: None,
            careful: Vec::new(),
        };
        lowering.word(starts)?;
        if batch.cpu.code().len() - mark < C::NEAR {
            break;
        }
    }
    Ok(())
}

impl<C: Cpu> Lowering<'_, '_, C> {
    fn word(mut self, [checked, unchecked]: [Label; 2]) -> Result {
        self.make_room()?;
        let first = self.shape.steps[0];
        // Callers that know the stack to be deep enough call the instruction after the check.
        let check = (first.instr.kind == Kind::Need && !first.is_target).then_some(first.instr.imm);
        let (shallow, body, leave) = (self.label(), self.label(), self.fault());
        self.cpu().align();
        self.bind(checked);
        if let Some(items) = check {
            self.cpu().need(Bank::Cells, items, shallow);
        }
        self.bind(unchecked);
        self.cpu().begin_word(leave);
        self.bind(body);
        let resume = if check.is_some() { self.label() } else { body };
        self.add_entrance(0, resume, Some(checked));
        if check.is_some() {
            self.add_entrance(1, body, Some(unchecked));
        }

        let (mut flows_in, mut next) = (true, check.is_some().into());
        for (at, step) in self.shape.reachable() {
            if at < next {
                continue;
            }
            if let Some(quick) = Quick::at(self.shape, at) {
                self.make_room()?;
                next = quick.steps.end;
                self.quick_loop(quick, flows_in)?;
                flows_in = true;
            } else {
                self.step(at, flows_in)?;
                flows_in = step.falls_through();
            }
        }
        self.careful_loops()?;

        self.make_room()?;
        if let Some(items) = check {
            self.bind(shallow);
            self.cpu().begin_word(leave);
            self.bind(resume);
            self.cpu().need(Bank::Cells, items, leave);
            self.cpu().jump(body);
        }
        self.rare_paths()
    }

    fn step(&mut self, at: usize, flows_in: bool) -> Result {
        self.make_room()?;
        self.at = at;
        if self.shape.steps[at].is_target {
            self.land(flows_in);
        }
        self.instr_at(at);
        Ok(())
    }

    fn instr_at(&mut self, at: usize) {
        self.after = self.plan.demand_after(self.shape, at);
        self.instr(self.shape.steps[at].instr);
    }

    fn rare_paths(&mut self) -> Result {
        // Paths that have the same registers to write back share the code for it.
        let mut tails: Vec<(Set, Label)> = Vec::new();
        for (label, path) in core::mem::take(&mut self.rare) {
            self.cpu().code().make_room()?;
            self.bind(label);
            match path {
                Rare::Leave { at, dirty } => {
                    let pc = self.shape.start + at as u32;
                    self.cpu().set_pc(pc);
                    let recent = &tails[tails.len().saturating_sub(32)..];
                    if let Some(&(_, tail)) = recent.iter().find(|tail| tail.0 == dirty) {
                        self.cpu().jump(tail);
                    } else {
                        let tail = self.label();
                        push(&mut tails, (dirty, tail))?;
                        self.bind(tail);
                        self.write_back(dirty);
                        self.cpu().leave();
                    }
                }
                Rare::FarLoad {
                    d,
                    a,
                    offset,
                    size,
                    fault,
                    back,
                } => {
                    self.cpu().load_far(d, a, offset, size, fault);
                    self.cpu().jump(back);
                }
                Rare::Routine { next, back } => {
                    self.cpu().copy(Place::TOP, Place::Slot(-1).into());
                    self.cpu().call_builtin(None, next);
                    self.cpu().jump(back);
                }
                Rare::Enter { at } => {
                    self.cache = Cache::CALLED;
                    let landing = self.depart_for(at);
                    self.cpu().jump(landing.forward);
                }
            }
        }
        Ok(())
    }

    fn make_room(&mut self) -> Result {
        self.rare.try_reserve(8)?;
        self.batch.entrances.try_reserve(4)?;
        self.cpu().code().make_room()
    }

    fn cpu(&mut self) -> &mut C {
        &mut self.batch.cpu
    }

    fn label(&mut self) -> Label {
        self.cpu().code().label()
    }

    fn bind(&mut self, label: Label) {
        self.cpu().code().bind(label);
    }

    fn rarely(&mut self, path: Rare) -> Label {
        let label = self.label();
        self.rare.push((label, path));
        label
    }

    /// Where to go to have the interpreter do the present instruction.
    fn fault(&mut self) -> Label {
        self.rarely(Rare::Leave {
            at: self.at,
            dirty: self.cache.dirty,
        })
    }

    fn leave(&mut self) {
        let fault = self.fault();
        self.cpu().jump(fault);
    }

    fn add_entrance(&mut self, at: usize, resume: Label, call: Option<Label>) {
        self.trust = Trust::default();
        self.batch.entrances.push(Entrance {
            pc: self.shape.start + at as u32,
            kept: self.shape.steps[at].kept.unwrap_or(0),
            resume,
            call,
        });
    }
}
