//! Where a compiler to machine code plugs in.
//!
//! An engine may leave any instruction to the interpreter, so it needs no slow paths of its own:
//! whatever faults, grows a stack or is rare behaves the same on every engine by construction.

use alloc::boxed::Box;
use core::{fmt, ops::Range};

use super::{Machine, run::Lent};
use crate::{
    dictionary::Role,
    instructions::Instr,
    interpreter::{Exit, Task},
    memory::{
        Variable,
        stack::{Layout, Stack},
    },
};

pub use crate::{
    leaf::{LeafCells, LeafFloats, LeafFn},
    memory::Reach,
};

/// Where data space starts. The heap is below it, and this is in every task's own memory.
pub const ORIGIN: u32 = crate::memory::ORIGIN;

/// A faster way to run a VM's code than the interpreter. The `forth3-native` crate makes these.
pub struct Engine(pub(crate) Box<dyn Backend>);

impl Engine {
    #[doc(hidden)]
    pub fn new(backend: impl Backend + 'static) -> Self {
        Self(Box::new(backend))
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Engine")
    }
}

/// What an [`Engine`] does.
pub trait Backend: Send + Sync {
    /// Runs slot code until something needs the rest of the VM.
    fn run(&mut self, vm: &mut Vm<'_>) -> Pause;

    /// The engine for a fork of the VM, given its [`Vm::is_code_inherited`].
    fn fork(&self, is_code_inherited: bool) -> Engine;

    /// How much fuel the interpreter burns each time the VM resumes, before the engine is asked.
    /// Code that soon needs its host again is done sooner than machine code could be entered.
    fn head_start(&self) -> u8 {
        0
    }

    /// Frees all that it has compiled.
    fn discard(&mut self);

    /// Gives `each` the size of every block of the heap that it has for that.
    fn heap_blocks(&self, _each: &mut dyn FnMut(usize)) {}
}

/// Why slot code has stopped.
#[derive(Clone, Copy)]
pub struct Pause(pub(crate) Exit);

impl Pause {
    /// No fuel is left.
    pub const OUT_OF_FUEL: Self = Self(Exit::OutOfFuel);
}

/// One stack's storage, and the index of its base in that.
pub struct Storage<'a, T> {
    /// All of its room. It is empty while a window cannot be opened on it.
    pub items: &'a mut [T],
    /// The index above its top item or, in the middle of a word, of its moving base.
    pub top: &'a mut usize,
}

impl<'a, T> Storage<'a, T> {
    #[inline(always)]
    fn of<L: Layout<Item = T>>(stack: &'a mut Stack<L>) -> Self {
        Self {
            items: match L::ABOVE == 0 || stack.has_margins() {
                true => &mut stack.items,
                false => &mut [],
            },
            top: &mut stack.top,
        }
    }
}

/// Where slot code has got to. A stack with a window has its bottom item at the index
/// [`Window::max_top`](crate::code::Window::max_top).
pub struct State<'a> {
    /// The data stack.
    pub cells: Storage<'a, i32>,
    /// The float stack.
    pub floats: Storage<'a, f64>,
    /// Where each running word goes back to.
    pub calls: Storage<'a, u32>,
    /// The return-stack items that wait during calls.
    pub kept: Storage<'a, i32>,
    /// The next instruction.
    pub pc: &'a mut u32,
    /// Code runs while this is positive.
    pub fuel: &'a mut i64,
}

impl<'a> State<'a> {
    #[inline(always)]
    fn of(task: Task<'a>) -> (Self, Reach<'a>) {
        let state = Self {
            cells: Storage::of(task.data),
            floats: Storage::of(task.floats),
            calls: Storage::of(task.calls),
            kept: Storage::of(task.kept),
            pc: task.pc,
            fuel: task.fuel,
        };
        (state, task.reach)
    }
}

/// A built-in word that is written in Rust, and is not a leaf.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Routine(super::Routine);

impl Routine {
    /// What machine code passes, to stand for it.
    pub fn address(self) -> usize {
        self.0 as usize
    }
}

/// The code of one word.
#[derive(Clone, Debug)]
pub struct Unit {
    /// Its instructions.
    pub code: Range<u32>,
    /// The index of the word, if executing that runs this code.
    pub word: Option<u32>,
    /// Whether it is a built-in word's.
    pub is_built_in: bool,
    /// Tells whether it and all older code still stand.
    pub seal: Seal,
}

/// See [`Vm::is_intact`]. Newer code has a greater seal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seal {
    unit: u32,
    serial: u32,
    revocations: u32,
}

/// How far the text interpreter has read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress(u32);

/// A VM, as its engine sees it.
pub struct Vm<'a>(pub(crate) &'a mut Machine, pub(crate) Lent<'a>);

/// Running.
impl Vm<'_> {
    /// The same VM, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Vm<'_> {
        Vm(self.0, self.1)
    }

    /// The next instruction.
    #[inline]
    pub fn pc(&self) -> u32 {
        self.0.pc
    }

    /// The fuel that is left.
    #[inline]
    pub fn fuel(&self) -> i64 {
        self.0.fuel
    }

    /// Interprets until `fuel` is burnt, unless something stops it first. That is at the start of a
    /// word or a loop, or after a [`Kind::Burn`](crate::code::Kind::Burn) or a Rust word.
    #[inline]
    pub fn interpret(&mut self, fuel: u32) -> Option<Pause> {
        let held_back = (self.0.fuel - i64::from(fuel)).max(0);
        while self.0.fuel > held_back {
            match self.0.interpret(held_back, self.1) {
                Exit::Builtin if let Err(pause) = self.run_due_builtin() => return Some(pause),
                Exit::Builtin => {}
                Exit::OutOfFuel if self.0.fuel > 0 => break,
                exit => return Some(Pause(exit)),
            }
        }
        None
    }

    /// Runs the Rust word of the instruction before the next, which may be `known` already.
    /// Afterwards slot code can carry on, perhaps somewhere else, unless this gives a reason to stop.
    ///
    /// Says whether it threw. The stacks are then as deep as when the `catch` that is next began.
    #[inline(always)]
    pub fn run_builtin(&mut self, known: Option<Routine>) -> Result<bool, Pause> {
        self.0
            .run_builtin_in_passing(known.map(|it| it.0), self.1)
            .map_err(Pause)
    }

    #[inline(never)]
    fn run_due_builtin(&mut self) -> Result<bool, Pause> {
        self.run_builtin(None)
    }

    /// The stacks, and what runs next.
    #[inline(always)]
    pub fn state(&mut self) -> State<'_> {
        State::of(self.0.task()).0
    }

    /// The same, with the task's memory and all else that a leaf word may use.
    #[inline(always)]
    pub fn state_and_reach(&mut self) -> (State<'_>, Reach<'_>) {
        let mut task = self.0.task();
        if *task.pc < task.dictionary.code.instrs.start {
            // The built-in words have hardly any literals, and go back to those that called them.
            let layer = task.dictionary.layer_of_code(*task.pc);
            if layer.code.instrs.start > 0 {
                task.reach.literals = layer.literals();
            }
        }
        State::of(task)
    }

    /// The next free address of data space.
    #[inline]
    pub fn here(&self) -> u32 {
        self.0.memory.here()
    }

    /// Makes room for a few more calls, if the limits allow.
    #[inline]
    pub fn reserve_calls(&mut self) {
        let Machine { calls, quota, .. } = self.0;
        if calls.top + 2 > calls.items.len() {
            // The interpreter reports the overflow, if the program goes on to cause one.
            calls.grow(quota).ok();
        }
    }

    /// The addresses of the task's own memory, as far as that is filled in.
    #[inline]
    pub fn memory(&self) -> Range<u32> {
        let memory = &self.0.memory;
        memory.start..memory.start + memory.bytes.len() as u32
    }

    /// A value that changes as source is read.
    pub fn progress(&self) -> Progress {
        let line = self.0.sources.last().map_or(0, |source| source.line_number);
        Progress(line.rotate_left(16) ^ self.0.memory.get(Variable::ToIn) as u32)
    }

    /// How many more bytes the VM may allocate.
    pub fn room(&self) -> usize {
        self.0.quota.room()
    }

    /// Sets how many bytes the engine holds for this VM.
    pub fn charge(&mut self, bytes: usize) {
        self.0.engine_footprint = bytes.try_into().unwrap_or(u32::MAX);
        self.0.recount();
    }
}

/// Reading code.
impl Vm<'_> {
    /// The instruction at `pc`.
    pub fn instr(&self, pc: u32) -> Option<Instr> {
        self.0.dictionary.instr(pc)
    }

    /// The code that holds the instruction at `pc`.
    pub fn unit_at(&self, pc: u32) -> Option<Unit> {
        let dictionary = &self.0.dictionary;
        let (index, unit) = dictionary.unit_at(pc)?;
        let next = dictionary.unit(index + 1);
        Some(Unit {
            code: unit.start..next.map_or(dictionary.code_len(), |next| next.start),
            word: (dictionary.entry(unit.word) == unit.start).then_some(unit.word.index() as u32),
            is_built_in: dictionary
                .get(unit.word)
                .is_some_and(|word| matches!(word.role, Role::Builtin)),
            seal: Seal {
                unit: index,
                serial: unit.serial,
                revocations: dictionary.facts.revocations,
            },
        })
    }

    /// Whether this is a fork that has not changed its dictionary. Until it does, its seals mean
    /// the same as its parent's.
    #[inline]
    pub fn is_code_inherited(&self) -> bool {
        self.0.dictionary.is_inherited()
    }

    /// While this is the same, so are the code and the text, and they have not moved.
    #[inline]
    pub fn edits(&self) -> u32 {
        self.0.dictionary.edits
    }

    /// Whether the code up to `seal` is unchanged, none of it has been replaced as a word's, and no
    /// word has been revoked since.
    #[inline]
    pub fn is_intact(&self, seal: Seal) -> bool {
        let dictionary = &self.0.dictionary;
        let unit = dictionary.unit(seal.unit);
        unit.is_some_and(|unit| unit.serial == seal.serial)
            && dictionary.facts.revocations == seal.revocations
    }

    /// Where the word with this index starts.
    #[inline]
    pub fn entry(&self, word: u32) -> Option<u32> {
        let dictionary = &self.0.dictionary;
        Some(dictionary.entry(dictionary.id_at(word as usize)?))
    }

    /// The plain operations of the word with this index, if it is short enough to be inlined.
    pub fn operations(&self, word: u32) -> Option<&[impl fmt::Debug]> {
        let dictionary = &self.0.dictionary;
        dictionary.inline_ops(dictionary.id_at(word as usize)?)
    }

    /// The execution token of the word with this index, if programs may use that.
    pub fn token(&self, word: u32) -> Option<i32> {
        let dictionary = &self.0.dictionary;
        let xt = dictionary.xt(dictionary.id_at(word as usize)?);
        dictionary.callable(xt).map(|_| xt.0)
    }

    /// The routine of the word with this index, unless that is the host's.
    pub fn routine(&self, word: u32) -> Option<Routine> {
        self.0.dictionary.routine(word as usize).map(Routine)
    }

    /// The function of the leaf word with this index.
    pub fn leaf(&self, word: u32) -> Option<LeafFn> {
        Some(self.0.dictionary.leaf(word)?.run)
    }

    /// The float of a [`Kind::FloatConst`](crate::code::Kind::FloatConst).
    pub fn float_literal(&self, offset: i32) -> Option<f64> {
        self.0.dictionary.float_at(offset as u32)
    }
}
