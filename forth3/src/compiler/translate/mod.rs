//! Translates stack operations to slot code.
//!
//! One forward pass runs the operations on a picture of the stacks, and emits an instruction only
//! when a value must exist. The pass is hopeful about what it has not seen yet: that a loop keeps
//! the stack steady and makes no call, and that a recursive call has the effect of the base case.
//! When a hope proves wrong it is noted, and the pass runs again.

mod calculate;
mod calls;
mod flow;
mod metering;
mod placement;
mod probe;
mod shadow;

use alloc::vec::Vec;

use crate::{
    dictionary::{Body, Dictionary, Label, Op, Translation, WordId},
    error::Result,
    instructions::{Bank, Instr, Kind},
    quota::Quota,
};
use calls::Recursion;
use flow::Target;
pub(crate) use probe::Picture;
pub(super) use probe::Probe;
use shadow::Shadow;
pub(crate) use shadow::Value;

/// After this many passes the translator gives up every hope at once, which bounds its time.
const HOPEFUL_PASSES: usize = 5;
/// About what one pass over one operation costs, in calls.
const FUEL_PER_OPERATION: usize = 4;

struct Emitted {
    instr: Instr,
    /// The index of the operation that it came from. For a depth check, that is the first it serves.
    op: u32,
    /// For a branch, how many cells are known to be below the base when it is taken.
    floor: i32,
}

struct Translator<'a> {
    dictionary: &'a Dictionary,
    body: &'a Body,
    word: WordId,
    optimise: bool,
    origin: u32,
    quota: Quota,
    probe: Option<&'a mut Probe>,

    out: Vec<Emitted>,
    /// The index of the operation that is being read.
    op: u32,
    /// Instructions from here on have no label, branch or move of a base among them.
    block_start: usize,
    /// See [`Self::run`].
    run_start: i32,
    work: usize,

    cells: Shadow,
    floats: Shadow,
    float_window_is_open: bool,
    /// How many of the word's return-stack items are on the kept stack, under those in slots.
    kept: u32,
    /// How far the base is from where it was on entry, if that is known.
    drift: Option<i32>,
    reachable: bool,

    targets: Vec<Target>,
    /// How many labels the translator has added to the body's own.
    detours: u32,
    return_depths: Option<Vec<Option<u32>>>,
    recursion: Recursion,
    exits: calls::Exits,
    hopes_held: bool,
}

/// What to translate. The same job always gives the same code.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) word: WordId,
    pub(super) body: &'a Body,
    pub(super) optimise: bool,
    /// Where its code starts.
    pub(super) origin: u32,
}

pub(super) fn translate(
    job: Job<'_>,
    dictionary: &Dictionary,
    mut quota: Quota,
    probe: Option<&mut Probe>,
) -> Result<Translation> {
    let Job { body, optimise, .. } = job;
    let mut targets = Vec::new();
    quota.pad(&mut targets, body.labels as usize, Target::default())?;
    let mut translator = Translator {
        cells: Shadow::new(Bank::Cells, &mut quota)?,
        floats: Shadow::new(Bank::Floats, &mut quota)?,
        dictionary,
        body,
        word: job.word,
        optimise,
        origin: job.origin,
        quota,
        probe,
        out: Vec::new(),
        op: 0,
        block_start: 0,
        run_start: 0,
        work: 0,
        float_window_is_open: false,
        kept: 0,
        drift: None,
        reachable: true,
        targets,
        detours: 0,
        return_depths: None,
        recursion: Recursion::Unseen,
        exits: calls::Exits::default(),
        hopes_held: false,
    };
    let mut passes = 0;
    while !translator.hopes_held {
        if passes == HOPEFUL_PASSES || !optimise {
            translator.targets.iter_mut().for_each(Target::give_up);
            translator.recursion = Recursion::Unknown;
        }
        translator.pass()?;
        passes += 1;
    }
    translator.link();
    let mut instrs = Vec::new();
    translator
        .quota
        .reserve_exactly(&mut instrs, translator.out.len())?;
    instrs.extend(translator.out.iter().map(|emitted| emitted.instr));
    translator.finish_probe()?;
    Ok(Translation {
        instrs,
        effect: translator.exits.effect(),
        work: translator.work,
    })
}

impl Translator<'_> {
    fn pass(&mut self) -> Result {
        self.out.clear();
        self.set_run(0);
        self.quota.reserve(&mut self.out, self.body.ops.len() / 2)?;
        self.restart_probe();
        self.targets.iter_mut().for_each(Target::forget_arrivals);
        self.cells.restart(self.cells.window.base, 0, 0);
        self.close_float_window();
        (self.block_start, self.detours, self.kept, self.drift) = (0, 0, 0, Some(0));
        (self.reachable, self.hopes_held, self.exits) = (true, true, calls::Exits::default());

        for (at, &op) in self.body.ops.iter().enumerate() {
            self.op = at as u32;
            self.probe_operation()?;
            match op {
                Op::Label(label) => self.label(label)?,
                Op::Head(label) => self.head(label, at)?,
                // A jump to the end of the word returns from where it is.
                Op::Jump(label) if self.reachable && self.optimise && self.is_the_end(label) => {
                    self.exit()?
                }
                _ if self.reachable => self.operation(op)?,
                _ => {}
            }
            if !self.optimise && self.reachable {
                self.settle()?;
                self.settle_floats()?;
                (self.cells.floor, self.block_start) = (0, self.out.len());
            }
            // A burn would part a comparison from its branch.
            if !matches!(self.body.ops.get(at + 1), Some(Op::JumpIfZero(_))) {
                self.burn_if_due()?;
            }
            // Placing a value compares each tracked item with the others.
            let tracked = self.cells.tracked() + self.floats.tracked();
            self.work += FUEL_PER_OPERATION + tracked * tracked / 16;
        }
        self.review_recursion();
        Ok(())
    }

    fn operation(&mut self, op: Op) -> Result {
        match op {
            Op::Literal(n) => self.push(Bank::Cells, Value::Const(n)),
            Op::Pick(depth) => self.pick(Bank::Cells, depth),
            Op::Roll(depth) => self.roll(Bank::Cells, depth),
            Op::PickAny => self.pick_any(),
            Op::Depth => self.depth(),
            Op::Here => self.inquire(Kind::Here),
            Op::Drop => self.discard(Bank::Cells),
            Op::Binary(op) => self.binary(op),
            Op::Divide(division) => self.divide(division),
            Op::Fetch(width) => self.fetch(width),
            Op::Store(width) => self.store(width),
            Op::ToR => self.push_return(),
            Op::RPick(depth) => self.pick_return(depth),
            Op::RSet(depth) => self.set_return(depth),
            Op::RDrop(count) => self.drop_returns(count),
            Op::Jump(label) => self.jump(label),
            Op::JumpIfZero(label) => self.jump_if_zero(label),
            Op::Loop(head) => {
                self.push(Bank::Cells, Value::Const(1))?;
                self.plus_loop(head)
            }
            Op::PlusLoop(head) => self.plus_loop(head),
            Op::Exit => self.exit(),
            Op::Call(word) => self.call(word),
            Op::Execute => self.execute(),
            Op::Builtin(word) => self.builtin(word),
            Op::Leaf(word) => self.leaf(word),
            Op::Fail(word) => self.fail(Instr::with_imm(Kind::Builtin, word.index() as i32)),
            Op::Throw(code) => self.fail(Instr::with_imm(Kind::Throw, code.0)),
            Op::FloatLiteral(offset) => self.push(Bank::Floats, Value::Const(offset as i32)),
            Op::FloatPick(depth) => self.pick(Bank::Floats, depth),
            Op::FloatRoll(depth) => self.roll(Bank::Floats, depth),
            Op::FloatDrop => self.discard(Bank::Floats),
            Op::FloatBinary(op) => {
                self.calculate(Kind::FloatBinary(op), Bank::Floats, 2, Bank::Floats)
            }
            Op::FloatUnary(op) => {
                self.calculate(Kind::FloatUnary(op), Bank::Floats, 1, Bank::Floats)
            }
            Op::FloatCompare(cond) => {
                self.calculate(Kind::FloatCompare(cond), Bank::Floats, 2, Bank::Cells)
            }
            Op::FloatFromCell => self.calculate(Kind::FloatFromCell, Bank::Cells, 1, Bank::Floats),
            Op::FloatFromBits => self.calculate(Kind::FloatFromBits, Bank::Cells, 2, Bank::Floats),
            Op::FloatBits(first) => self.float_bits(first),
            Op::FloatFetch => self.float_fetch(),
            Op::FloatStore => self.float_store(),
            // The pass itself handles labels, and the rest do nothing or are gone by now.
            Op::Label(_)
            | Op::Head(_)
            | Op::Inlined(_)
            | Op::EndInlined
            | Op::File(_)
            | Op::Line(_)
            | Op::Token(_)
            | Op::VaryingR
            | Op::Local(_)
            | Op::SetLocal(_) => Ok(()),
        }
    }

    fn is_the_end(&self, label: Label) -> bool {
        let Some((Op::Exit, before)) = self.body.ops.split_last() else {
            return false;
        };
        let tail = before
            .iter()
            .rev()
            .take(32)
            .take_while(|op| matches!(op, Op::Label(_) | Op::EndInlined));
        tail.copied().any(|op| op == Op::Label(label))
    }

    fn shadow(&mut self, bank: Bank) -> &mut Shadow {
        match bank {
            Bank::Cells => &mut self.cells,
            Bank::Floats => &mut self.floats,
        }
    }

    fn emit(&mut self, instr: Instr) -> Result {
        let emitted = Emitted {
            instr,
            op: self.op,
            floor: self.cells.floor,
        };
        Ok(self.quota.push(&mut self.out, emitted)?)
    }

    /// Emits an instruction that nothing may be moved across.
    fn end_block(&mut self, instr: Instr) -> Result {
        self.emit(instr)?;
        self.block_start = self.out.len();
        Ok(())
    }

    /// The last instruction, if it is in this block.
    fn last(&mut self) -> Option<&mut Instr> {
        self.out[self.block_start..]
            .last_mut()
            .map(|emitted| &mut emitted.instr)
    }
}
