//! The border between Rust and machine code.
//!
//! Machine code is safe to run because of what holds whenever it has control:
//!
//! - Both windows are inside their stacks. Every move of a base is checked.
//! - The next entry of the call stack exists, and each machine frame has an entry under it.
//! - The kept stack has the items that the running word has put there. The word's shape proves
//!   that it touches no others, and that it returns with none.
//! - The library is valid, so each address that was compiled without a check is in the task's memory.
//!
//! [`Context::load`] and [`run`] check these on the way in, and again after each Rust word.
//!
//! Nothing can unwind through machine frames, so a panic above them waits until they are gone.

#![expect(unsafe_code, reason = "this is where machine code is entered")]

use core::{ffi::c_void, ptr};

use forth3::code::{
    CELL_WINDOW, FLOAT_WINDOW, Window,
    engine::{Pause, Storage, Vm},
};

use super::library::{Callable, Library};
use crate::compiler::{Cpu, Size};

#[cfg(panic = "unwind")]
extern crate std;

/// The most frames on the machine's own stack. A deeper call drops them all, which loses nothing:
/// the VM's call stack says where each word goes back to.
const FRAME_LIMIT: usize = 4096;

/// An instruction set, with the routines between Rust and its code.
pub(crate) trait Isa: Cpu + 'static {
    const ROUTINES: Routines;

    /// Runs machine code from `address`, as the body of a word that was called from here.
    ///
    /// # Safety
    ///
    /// `address` must be an entrance of compiled code, and `context` fit for it.
    unsafe fn enter(context: *mut Context, address: usize) -> Ending;
}

/// The routines that compiled words call. They take their arguments in scratch registers.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Routines {
    /// Leaves an instruction to the interpreter.
    pub(crate) leave: *const (),
    /// Runs the Rust word before an instruction, through [`run_builtin`].
    pub(crate) builtin: *const (),
    /// Reads at least so many bytes at an offset from the task's memory, through [`peek`] unless
    /// they are a literal's. Every slot's register is kept.
    pub(crate) peek: *const (),
}

/// A window's base, and the range that machine code keeps it in.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Base<T> {
    pub(crate) at: *mut T,
    /// The stack's bottom item.
    pub(crate) floor: *mut T,
    /// The highest place where the window fits.
    pub(crate) ceiling: *mut T,
}

/// A stack's first free item, and the end of the room that machine code may use.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Top<T> {
    pub(crate) at: *mut T,
    pub(crate) end: *mut T,
}

/// The VM's state as machine code sees it. The back ends keep the busiest fields in registers.
#[repr(C)]
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) cells: Base<i32>,
    pub(crate) calls: Top<u32>,
    pub(crate) kept: Top<i32>,
    /// For each [`Size`], the first offset in `memory` where it does not fit.
    pub(crate) limits: [usize; Size::ALL.len()],
    pub(crate) floats: Base<f64>,
    pub(crate) words: *const Callable,
    pub(crate) word_count: usize,
    pub(crate) routines: Routines,
    pub(crate) memory: *mut u8,
    pub(crate) memory_start: u32,
    pub(crate) pc: u32,
    pub(crate) text_start: u32,
    pub(crate) text: *const u8,
    pub(crate) text_len: usize,
    pub(crate) fuel: i64,
    /// The stack pointer under the first machine frame.
    pub(crate) host_stack: usize,
    /// Room to put a register aside.
    pub(crate) spare: usize,
    /// The [`Visit`] that this is part of.
    visit: *mut c_void,
}

/// Why machine code gave up control.
pub(crate) enum Departure {
    /// The interpreter must do the next instruction.
    Interpret,
    /// It has gone to an instruction that may have machine code of its own.
    Elsewhere,
    /// The word that it began in has returned.
    Returned,
    Paused(Pause),
}

/// What the back end's `enter` returns.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It left the instruction at `pc` to the interpreter.
    Left = 0,
    /// The word that it began in has returned, to `pc`.
    Returned = 1,
    /// [`run_builtin`] told it to stop, and the VM is up to date.
    Abandoned = 2,
}

/// What [`run_builtin`] returns, unless it is the address of a word to go on to.
pub(crate) mod verdict {
    pub(crate) const ABANDON: usize = 0;
    pub(crate) const RETURN: usize = 1;
}

/// One stay in machine code.
struct Visit<'a, 'vm> {
    vm: &'a mut Vm<'vm>,
    library: &'a Library,
    /// How deep the call stack may get.
    call_limit: usize,
    pause: Option<Pause>,
    #[cfg(panic = "unwind")]
    panic: Option<alloc::boxed::Box<dyn core::any::Any + Send>>,
    /// Stands for the float stack while that is closed. Every check on it fails.
    no_floats: [f64; FLOAT_WINDOW.len],
}

impl Visit<'_, '_> {
    /// Does some work for machine code, unless that panics.
    #[inline]
    fn shielded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        cfg_select! {
            panic = "unwind" => {
                let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(self)));
                result.map_err(|panic| self.panic = Some(panic)).ok()
            }
            _ => Some(work(self)),
        }
    }
}

impl<T> Base<T> {
    #[inline]
    fn new(stack: &mut Storage<T>, window: Window) -> Option<Self> {
        let (base, start) = (usize::from(window.base), stack.items.as_mut_ptr());
        let highest = (stack.items.len() + base).checked_sub(window.len)?;
        (base..=highest).contains(stack.top).then(|| Self {
            at: start.wrapping_add(*stack.top),
            floor: start.wrapping_add(window.max_top.into()),
            ceiling: start.wrapping_add(highest),
        })
    }
}

impl<T> Top<T> {
    #[inline]
    fn new(stack: &mut Storage<T>, end: usize) -> Self {
        let start = stack.items.as_mut_ptr();
        Self {
            at: start.wrapping_add(*stack.top),
            end: start.wrapping_add(end),
        }
    }
}

/// Sets the top of a stack that has not moved since `at` was taken from it.
#[inline]
fn set_top<T>(stack: Storage<T>, at: *mut T) {
    *stack.top = (at.addr() - stack.items.as_ptr().addr()) / size_of::<T>();
}

impl Context {
    /// The offset of one of the `limits`.
    pub(crate) const fn limit_offset(size: Size) -> i32 {
        (core::mem::offset_of!(Self, limits) + size as usize * size_of::<usize>()) as i32
    }

    fn load_text(&mut self, vm: &Vm) {
        let (text_start, text) = vm.text();
        (self.text_start, self.text, self.text_len) = (text_start, text.as_ptr(), text.len());
    }

    /// Takes the rest of the VM's state, unless machine code cannot run in it.
    #[inline]
    fn load(&mut self, visit: &mut Visit) -> Option<()> {
        self.memory_start = visit.vm.memory().start;
        let mut state = visit.vm.state();
        self.cells = Base::new(&mut state.cells, CELL_WINDOW)?;
        self.floats = Base::new(&mut state.floats, FLOAT_WINDOW).unwrap_or(Base {
            at: (visit.no_floats.as_mut_ptr()).wrapping_add(FLOAT_WINDOW.base.into()),
            floor: ptr::without_provenance_mut(isize::MAX as usize),
            ceiling: ptr::null_mut(),
        });
        let (calls, kept) = (state.calls.items.len(), state.kept.items.len());
        let calls = calls.min(visit.call_limit);
        self.calls = Top::new(&mut state.calls, calls);
        self.kept = Top::new(&mut state.kept, kept);
        self.limits =
            Size::ALL.map(|size| (state.memory.len() + 1).saturating_sub(size.bytes() as usize));
        self.memory = state.memory.as_mut_ptr();
        self.fuel = *state.fuel;
        ((1..calls).contains(state.calls.top) && *state.kept.top <= kept).then_some(())
    }

    /// Gives back what machine code has changed.
    #[inline]
    fn store(&self, vm: &mut Vm) {
        let state = vm.state();
        set_top(state.cells, self.cells.at);
        if !self.floats.ceiling.is_null() {
            set_top(state.floats, self.floats.at);
        }
        set_top(state.calls, self.calls.at);
        set_top(state.kept, self.kept.at);
        (*state.pc, *state.fuel) = (self.pc, self.fuel);
    }
}

/// Runs machine code from the VM's next instruction, if `library`, which is valid, has some for it.
#[inline]
pub(super) fn run<I: Isa>(vm: &mut Vm, library: &Library) -> Option<Departure> {
    // The stack that the crate's documentation asks for.
    const { assert!(FRAME_LIMIT * I::FRAME as usize <= 64 << 10) };
    let entrance = library.entrance(vm.pc())?;
    vm.reserve_calls();
    let state = vm.state();
    if *state.kept.top < entrance.kept as usize {
        return None;
    }
    let mut visit = Visit {
        call_limit: *state.calls.top + FRAME_LIMIT,
        vm,
        library,
        pause: None,
        #[cfg(panic = "unwind")]
        panic: None,
        no_floats: [0.0; _],
    };
    let mut context = Context {
        words: library.words.as_ptr(),
        word_count: library.words.len(),
        routines: I::ROUTINES,
        ..Context::default()
    };
    context.load_text(visit.vm);
    context.load(&mut visit)?;
    context.visit = (&raw mut visit).cast();
    // SAFETY: the address is an entrance of `library`, which keeps its code mapped, and what the
    // top of this file lists has just been checked. Until this returns, `visit` is used only
    // through the context.
    let ending = unsafe { I::enter(&raw mut context, entrance.resume) };
    if ending != Ending::Abandoned {
        context.store(visit.vm);
    }
    #[cfg(panic = "unwind")]
    if let Some(panic) = visit.panic {
        std::panic::resume_unwind(panic);
    }
    Some(match (ending, visit.pause) {
        (_, Some(pause)) => Departure::Paused(pause),
        (Ending::Left, None) => Departure::Interpret,
        (Ending::Returned, None) => Departure::Returned,
        (Ending::Abandoned, None) => Departure::Elsewhere,
    })
}

/// Runs the Rust word before `context.pc`, and tells machine code how to go on.
///
/// # Safety
///
/// `context` must be the one that [`run`] entered with, with its registers saved in it.
#[inline]
pub(crate) unsafe fn run_builtin(context: &mut Context) -> usize {
    // SAFETY: `run` is waiting further up the stack, and does not use the visit meanwhile.
    let visit = unsafe { &mut *context.visit.cast::<Visit>() };
    let verdict = visit.shielded(|visit| run_builtin_in(context, visit));
    verdict.unwrap_or(verdict::ABANDON)
}

#[inline]
fn run_builtin_in(context: &mut Context, visit: &mut Visit) -> usize {
    context.store(visit.vm);
    let state = visit.vm.state();
    let (calls, kept) = (*state.calls.top, *state.kept.top);
    let edits = visit.vm.edits();
    visit.pause = visit.vm.run_builtin();
    let is_valid = if visit.vm.edits() == edits {
        visit.library.suits_memory(visit.vm)
    } else {
        context.load_text(visit.vm);
        visit.library.is_valid(visit.vm)
    };
    if visit.pause.is_some() || !is_valid || context.load(visit).is_none() {
        return verdict::ABANDON;
    }
    let state = visit.vm.state();
    match state.calls.top.wrapping_sub(calls) {
        _ if *state.kept.top != kept => verdict::ABANDON,
        0 if *state.pc == context.pc => verdict::RETURN,
        // It has called a word, as `catch` does. That can return straight to machine code.
        1 if state.calls.items[calls] == context.pc => match visit.library.entrance(*state.pc) {
            Some(entrance) if entrance.call.is_some() => entrance.resume,
            _ => verdict::ABANDON,
        },
        _ => verdict::ABANDON,
    }
}

/// Reads up to four bytes from outside the task's own memory. Gives a negative number if it cannot.
///
/// # Safety
///
/// `context` must be the one that [`run`] entered with.
#[inline]
pub(crate) unsafe fn peek(context: &Context, address: u32, len: u32) -> i64 {
    // SAFETY: as in `run_builtin`.
    let visit = unsafe { &mut *context.visit.cast::<Visit>() };
    let value = visit.shielded(|visit| {
        let bytes = visit.vm.peek(address, len as usize)?.iter().rev();
        Some(bytes.fold(0, |value, &byte| value << 8 | i64::from(byte)))
    });
    value.flatten().unwrap_or(-1)
}
