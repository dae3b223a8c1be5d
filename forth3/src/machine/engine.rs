//! Where a compiler to machine code plugs in.
//!
//! An engine may leave any instruction to the interpreter, so it needs no slow paths of its own:
//! whatever faults, grows a stack or is rare behaves the same on every engine by construction.

use alloc::boxed::Box;
use core::{fmt, ops::Range};

use super::Machine;
use crate::{
    dictionary::Role,
    instructions::Instr,
    interpreter::Exit,
    memory::{
        Span, TEXT_START, Variable,
        stack::{Layout, Stack},
    },
};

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

    /// Frees all that it has compiled.
    fn discard(&mut self);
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
    #[inline]
    fn of<L: Layout<Item = T>>(stack: &'a mut Stack<L>) -> Self {
        Self {
            items: match stack.has_margins() {
                true => &mut stack.items,
                false => &mut [],
            },
            top: &mut stack.top,
        }
    }
}

/// All that slot code works on. A stack with a window has its bottom item at the index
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
    /// The task's own memory, from [`Vm::memory`]'s start.
    pub memory: &'a mut [u8],
    /// The next instruction.
    pub pc: &'a mut u32,
    /// Code runs while this is positive.
    pub fuel: &'a mut i64,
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
pub struct Vm<'a>(pub(crate) &'a mut Machine);

/// Running.
impl Vm<'_> {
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
    /// word or a loop, or after a [`Kind::Burn`](crate::code::Kind::Burn).
    pub fn interpret(&mut self, fuel: u32) -> Option<Pause> {
        let held_back = (self.0.fuel - i64::from(fuel)).max(0);
        self.0.fuel -= held_back;
        let exit = self.0.interpret();
        self.0.fuel += held_back;
        match exit {
            Exit::OutOfFuel if self.0.fuel > 0 => None,
            exit => Some(Pause(exit)),
        }
    }

    /// Runs the Rust word of the instruction before the next. Afterwards slot code can carry on,
    /// perhaps somewhere else, unless this gives a reason to stop.
    #[inline]
    pub fn run_builtin(&mut self) -> Option<Pause> {
        self.0.run_builtin_in_passing().map(Pause)
    }

    /// The stacks and memory.
    #[inline]
    pub fn state(&mut self) -> State<'_> {
        let machine = &mut *self.0;
        State {
            cells: Storage::of(&mut machine.data),
            floats: Storage::of(&mut machine.floats),
            calls: Storage::of(&mut machine.calls),
            kept: Storage::of(&mut machine.kept),
            memory: &mut machine.memory.bytes,
            pc: &mut machine.pc,
            fuel: &mut machine.fuel,
        }
    }

    /// The literals that the running code is likeliest to read, and the address of the first.
    #[inline]
    pub fn text(&self) -> (u32, &[u8]) {
        let dictionary = &**self.0.dictionary;
        // The built-in words have hardly any, and go back to those that called them.
        let layer =
            Some(dictionary.layer_of_code(self.0.pc)).filter(|layer| layer.code.instrs.start > 0);
        let text = &layer.unwrap_or(dictionary).text;
        (TEXT_START + text.start, &text.items)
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

    /// Bytes at any address that a program can read without changing anything.
    pub fn peek(&self, address: u32, len: usize) -> Option<&[u8]> {
        let text = &**self.0.dictionary;
        self.0.memory.view(Span::new(address, len), text).ok()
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

    /// The execution token of the word with this index, if programs may use that. Its lower half is
    /// the index's.
    pub fn token(&self, word: u32) -> Option<i32> {
        let dictionary = &self.0.dictionary;
        let xt = dictionary.xt(dictionary.id_at(word as usize)?);
        dictionary.callable(xt).map(|_| xt.0)
    }

    /// The float of a [`Kind::FloatConst`](crate::code::Kind::FloatConst).
    pub fn float_literal(&self, offset: i32) -> Option<f64> {
        self.0.dictionary.float_at(offset as u32)
    }
}
