//! From slot code to machine code. Nothing here depends on the processor, or is unsafe.
//!
//! Machine code does the common case of each instruction. For anything else it puts the VM's
//! state back in memory and leaves, and the interpreter does that instruction.

mod buffer;
mod cpu;
mod lower;
mod registers;
mod shape;
#[cfg(test)]
mod tests;

use alloc::{collections::TryReserveError, vec::Vec};

use forth3::code::{
    Kind,
    engine::{Unit, Vm},
};

pub(crate) use buffer::{Buffer, Label};
pub(crate) use cpu::{Address, Callee, Cpu, Operand, Place, Reciprocal, Size, Stride};
use shape::{Shape, Step};

/// A batch takes no more words once it has this many instructions. Compiling cannot be paused,
/// so it must be brief.
const BATCH_INSTRS: usize = 1000;

/// There was no memory to compile with.
#[derive(Debug)]
pub(crate) struct NoMemory;

impl From<TryReserveError> for NoMemory {
    fn from(_: TryReserveError) -> Self {
        Self
    }
}

pub(crate) type Result<T = ()> = core::result::Result<T, NoMemory>;

fn push<T>(items: &mut Vec<T>, item: T) -> Result {
    items.try_reserve(1)?;
    items.push(item);
    Ok(())
}

fn filled<T: Clone>(item: T, len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len)?;
    items.resize(len, item);
    Ok(items)
}

/// A place where machine code can take over from the interpreter.
#[derive(Clone, Copy)]
pub(crate) struct Entrance<At> {
    pub(crate) pc: u32,
    /// How many items the word has on the kept stack there.
    pub(crate) kept: u32,
    /// Where to jump, once the word's frame exists.
    pub(crate) resume: At,
    /// Where to call, if a word can start here.
    pub(crate) call: Option<At>,
}

/// What has been compiled before.
pub(crate) trait Earlier {
    /// The address to call for the code at `pc`.
    fn call_address(&self, pc: u32) -> Option<usize>;
    /// Whether the word at `start` has been compiled, or found unfit to be.
    fn has_tried(&self, start: u32) -> bool;
}

/// A word of a batch.
pub(crate) struct Member {
    pub(crate) unit: Unit,
    /// Where to call its first instruction and its second, unless it is unfit to compile.
    pub(crate) starts: Option<[Label; 2]>,
}

/// Words that are compiled together, into one block of machine code.
pub(crate) struct Batch<C> {
    pub(crate) cpu: C,
    pub(crate) members: Vec<Member>,
    pub(crate) entrances: Vec<Entrance<Label>>,
    /// The code takes data space to be filled in up to this address.
    pub(crate) memory_end: u32,
    /// The highest index of a word that the code defines, or calls by its token.
    pub(crate) newest_word: Option<u32>,
    /// The highest lower half of those words' tokens.
    highest_token: Option<u16>,
}

impl<C: Cpu> Batch<C> {
    fn involve(&mut self, word: u32, vm: &Vm) {
        self.newest_word = self.newest_word.max(Some(word));
        self.highest_token = self
            .highest_token
            .max(vm.token(word).map(|token| token as u16));
    }

    /// How long the table of words must be, for this code.
    pub(crate) fn table_len(&self) -> usize {
        self.highest_token.map_or(0, |half| usize::from(half) + 1)
    }

    /// Compiles the words that hold the instructions at `busy`, and some of the words they call.
    pub(crate) fn compile(vm: &Vm, busy: &[u32], earlier: &dyn Earlier) -> Result<Self> {
        let mut batch = Self {
            cpu: C::default(),
            members: Vec::new(),
            entrances: Vec::new(),
            memory_end: 0,
            newest_word: None,
            highest_token: None,
        };
        let mut wanted = Vec::new();
        wanted.try_reserve(busy.len())?;
        wanted.extend_from_slice(busy);

        let (mut shapes, mut size, mut next) = (Vec::new(), 0, 0);
        while let Some(&pc) = wanted.get(next).filter(|_| size < BATCH_INSTRS) {
            next += 1;
            let Some(unit) = vm.unit_at(pc).filter(|unit| {
                batch.member_at(pc).is_none() && !earlier.has_tried(unit.code.start)
            }) else {
                continue;
            };
            let mut starts = None;
            if let Some(shape) = Shape::of(unit.code.clone(), |pc| vm.instr(pc))? {
                size += shape.steps.len();
                for Step { instr, .. } in &shape.steps {
                    if instr.kind == Kind::Call {
                        push(&mut wanted, instr.imm as u32)?;
                    }
                }
                let code = batch.cpu.code();
                code.make_room()?;
                let labels = [code.label(), code.label()];
                starts = Some(labels);
                push(&mut shapes, (shape, labels))?;
            }
            unit.word.inspect(|&word| batch.involve(word, vm));
            push(&mut batch.members, Member { unit, starts })?;
        }
        for (shape, starts) in &shapes {
            lower::word(&mut batch, vm, earlier, shape, *starts)?;
        }
        Ok(batch)
    }

    fn member_at(&self, pc: u32) -> Option<&Member> {
        self.members
            .iter()
            .find(|member| member.unit.code.contains(&pc))
    }
}
