//! What a processor's back end provides.

use core::ops::Range;

use forth3::code::{
    Alu, Bank, Cond, Division, FloatAlu, FloatCond, FloatUnary, Width,
    engine::{LeafFn, ORIGIN, Routine},
};

use super::{Buffer, Label};

/// Where a cell or a float is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// One of the registers that hold slots, counted from zero in each bank.
    Register(u8),
    /// In memory, this many items above its stack's base.
    Slot(i32),
    /// On the kept stack, this far below the top.
    Kept(i32),
}

impl Place {
    /// Across calls, and in and out of machine code, this holds the cell below the base.
    pub(crate) const TOP: Self = Self::Register(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    At(Place),
    Number(i32),
}

impl From<Place> for Operand {
    fn from(place: Place) -> Self {
        Self::At(place)
    }
}

/// What a memory access moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Byte,
    Cell,
    Float,
}

impl Size {
    pub(crate) const ALL: [Self; 3] = [Self::Byte, Self::Cell, Self::Float];

    pub(crate) fn bank(self) -> Bank {
        match self {
            Self::Byte | Self::Cell => Bank::Cells,
            Self::Float => Bank::Floats,
        }
    }

    pub(crate) fn of(bytes: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|size| size.bytes() == bytes)
    }

    pub(crate) fn bytes(self) -> u32 {
        match self {
            Self::Byte => 1,
            Self::Cell => 4,
            Self::Float => 8,
        }
    }
}

impl From<Width> for Size {
    fn from(width: Width) -> Self {
        match width {
            Width::Byte => Self::Byte,
            Width::Cell => Self::Cell,
        }
    }
}

/// A place in the task's own memory that is known to exist.
#[derive(Clone, Copy)]
pub(crate) enum Address {
    /// One that is far from its base, and that [`Cpu::check_address`] has just passed. A scratch
    /// register holds what is left of it without this number.
    Checked(i32),
    /// One that is no further than [`Address::NEAR`] from what a place holds.
    Near(Place, i32),
    /// Likewise, but at any distance, so the sum may wrap.
    Sum(Place, i32),
    /// This many bytes into data space.
    Fixed(i32),
}

impl Address {
    /// Memory keeps this far from the ends of the range of a signed cell, so such a sum cannot wrap.
    pub(crate) const NEAR: Range<i32> = -2048..2048;

    /// A constant address in data space, if that is filled in as far as `end`.
    pub(crate) fn fixed(address: u32, size: Size, end: u32) -> Option<Self> {
        let offset = address.checked_sub(ORIGIN)?;
        (address.checked_add(size.bytes())? <= end.min(i32::MAX as u32))
            .then_some(Self::Fixed(offset as i32))
    }
}

/// The bytes at `offsets` from `base + (n << scale)`, for each `n` from the first of `counts` up to
/// the second. Those are in order, and not negative.
pub(crate) struct Stride {
    pub(crate) base: Option<Place>,
    pub(crate) counts: [Place; 2],
    pub(crate) scale: u8,
    pub(crate) offsets: Range<i32>,
}

impl Stride {
    /// What to add to `base + (count << scale)` for the first of the bytes, and for the last.
    pub(crate) fn ends(&self) -> [i32; 2] {
        let last = self.offsets.end.saturating_sub(1 + (1 << self.scale));
        [self.offsets.start, last]
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Label(Label),
    Address(usize),
}

impl From<Label> for Callee {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

/// Divides by multiplying. The quotient of a signed `n` is `n * factor >> shift`, in 64 bits, plus
/// one if `n` is negative (Granlund and Montgomery, 1994).
#[derive(Clone, Copy)]
pub(crate) struct Reciprocal {
    pub(crate) factor: u32,
    pub(crate) shift: u8,
}

impl Reciprocal {
    pub(crate) fn of(divisor: i32) -> Option<Self> {
        let divisor = u64::try_from(divisor).ok().filter(|&n| n >= 2)?;
        let shift = 31 + divisor.next_power_of_two().ilog2();
        Some(Self {
            factor: u32::try_from((1 << shift) / divisor + 1).ok()?,
            shift: shift as u8,
        })
    }
}

/// Emits one processor's instructions.
///
/// An operation that goes to `fault` has changed no place. Only what is said to survives from one
/// operation to the next in the back end's scratch registers.
pub(crate) trait Cpu: Default {
    /// How many registers hold cells, and how many hold floats.
    const REGISTERS: [usize; 2];
    /// The length in bytes of a word that needs [`Buffer::is_far`].
    const NEAR: usize;
    /// The bytes that a call takes of the machine's own stack.
    const FRAME: i32;

    fn code(&mut self) -> &mut Buffer;
    /// Fills in the distance of the reference that `code` starts with, if it can go so far.
    fn patch(code: &mut [u8], distance: i64) -> Option<()>;
    /// Pads to where a word or a loop runs best.
    fn align(&mut self);

    /// Between a register and a slot, this keeps a found word and the program counter.
    fn copy(&mut self, d: Place, a: Operand);
    /// Any operator but division. A constant shift is by less than 32.
    fn binary(&mut self, op: Alu, d: Place, a: Place, b: Operand);
    /// `Div` or `Mod`. It faults if `b` is 0 or -1.
    fn divide(&mut self, op: Alu, d: Place, a: Place, b: Operand, fault: Label);
    /// `Div` or `Mod`, by a constant and its reciprocal.
    fn divide_by(&mut self, op: Alu, d: Place, a: Place, divisor: i32, reciprocal: Reciprocal);
    /// Divides the low and high cells of `dividend` by `d`, into `d`.
    fn divide_double(&mut self, division: Division, d: Place, dividend: [Place; 2], fault: Label);

    /// Gives the address `a + offset`, and goes to `far` unless `len` bytes from there are in the
    /// task's own memory. If `offset` is itself in data space, it may go there for the heap too.
    fn check_address(&mut self, a: Operand, offset: i32, len: u32, far: Label) -> Address;
    /// Goes to `far` unless all of it is in the task's own memory, with no sum that wraps.
    fn check_stride(&mut self, stride: Stride, far: Label);
    fn load(&mut self, d: Place, address: Address, size: Size);
    fn store(&mut self, b: Place, address: Address, size: Size);
    /// Loads a byte or a cell from the text or a buffer.
    fn load_far(&mut self, d: Place, a: Operand, offset: i32, size: Size, fault: Label);
    /// Loads the cell that is `a` below a top, `top` above the base, or faults if there is none.
    fn pick(&mut self, d: Place, a: Place, top: i32, fault: Label);
    /// Gives the number of cells below the base.
    fn depth(&mut self, d: Place);
    fn here(&mut self, d: Place);

    fn jump(&mut self, target: Label);
    fn branch(&mut self, cond: Cond, a: Place, b: Operand, target: Label);
    /// Adds `step` to `index`, and goes to `target` unless it crossed the boundary below `limit`.
    fn count(&mut self, index: Place, limit: Place, step: Operand, target: Label);
    /// Likewise, where the step is positive and the index is from zero up to the limit.
    fn count_up(&mut self, index: Place, limit: Place, step: Operand, target: Label);
    /// Burns a little fuel, and goes to `empty` if none is left.
    fn burn(&mut self, fuel: i32, empty: Label);
    /// Adds a unit of fuel.
    fn refund(&mut self);

    /// Faults unless there are `items` below the base.
    fn need(&mut self, bank: Bank, items: i32, fault: Label);
    /// Faults unless the window can move up by `items`.
    fn check_room(&mut self, bank: Bank, items: i32, fault: Label);
    /// This keeps a found word.
    fn shift(&mut self, bank: Bank, shift: i32);
    /// Faults unless the kept stack has room for `items` more.
    fn check_kept(&mut self, items: i32, fault: Label);
    fn shift_kept(&mut self, items: i32);

    /// Opens a called word's frame, burns its fuel, and goes to `leave` if either has run out.
    fn begin_word(&mut self, leave: Label);
    fn end_word(&mut self);
    /// Calls a word that goes back to the instruction `next`.
    fn call(&mut self, callee: Callee, next: u32);
    /// Looks up the machine code of an execution token, into a scratch register.
    fn find_word(&mut self, xt: Operand, fault: Label);
    fn call_found_word(&mut self, next: u32);
    /// Runs the Rust word of the instruction before `next`, which may be known already.
    fn call_builtin(&mut self, known: Option<Routine>, next: u32);
    /// Calls a leaf on the slots that start so far above each base, which changes every slot's
    /// register. It goes to `declined`, or else burns the fuel and goes to `empty` if none is left.
    fn call_leaf(&mut self, leaf: LeafFn, slots: [i32; 2], declined: Label, empty: Label);
    /// Sets a scratch register to the instruction where [`Self::leave`] has the VM go on.
    fn set_pc(&mut self, pc: u32);
    /// Leaves machine code, with every slot in memory.
    fn leave(&mut self);

    /// Between a register and a slot, this keeps a found word and the program counter.
    fn float_copy(&mut self, d: Place, a: Place);
    fn float_constant(&mut self, d: Place, value: f64);
    fn float_binary(&mut self, op: FloatAlu, d: Place, a: Place, b: Place);
    fn float_unary(&mut self, op: FloatUnary, d: Place, a: Place);
    fn float_compare(&mut self, cond: FloatCond, d: Place, a: Place, b: Place);
    fn float_from_cell(&mut self, d: Place, a: Place);
    fn float_from_bits(&mut self, d: Place, high: Place, low: Place);
    /// Takes 32 of the bits, from the bit `first` up.
    fn float_bits(&mut self, d: Place, a: Place, first: u8);
}
