//! Steps: the plain operations in four bytes each, which run as they are when there is no optimiser.

use super::{Alu, Division, FloatAlu, FloatCond, FloatUnary, Width};

/// Three bytes: a number, a place in the code or a word's index.
#[derive(Clone, Copy)]
pub(crate) struct Wide([u8; 3]);

impl Wide {
    pub(crate) const LIMIT: usize = 1 << 24;

    /// The low bytes of `value`.
    pub(crate) fn of(value: u32) -> Self {
        let [a, b, c, _] = value.to_le_bytes();
        Self([a, b, c])
    }

    #[inline(always)]
    pub(crate) fn unsigned(self) -> u32 {
        let [a, b, c] = self.0;
        u32::from_le_bytes([a, b, c, 0])
    }

    #[inline(always)]
    pub(crate) fn signed(self) -> i32 {
        (self.unsigned() << 8) as i32 >> 8
    }
}

/// What is not described here does what the [operation](crate::dictionary::Op) of its name does.
#[derive(Clone, Copy)]
#[repr(u8, align(4))]
pub(crate) enum Step {
    /// Return to the host.
    Halt,
    Throw(i16),
    Literal(Wide),
    /// Finish a literal that three bytes do not hold.
    TopByte(u8),
    Pick(u8),
    Roll(u8),
    Drop,
    Binary(Alu),
    /// A literal, and an operator on that.
    BinaryWith(Alu, i16),
    Divide(Division),
    Fetch(Width),
    Store(Width),
    /// Start a word that uses the return stack, or has so many cells of locals.
    Enter(u16),
    /// Return from such a word, whose index this is.
    Leave(Wide),
    /// Return from any other word, whose index this is.
    Exit(Wide),
    ToR,
    /// As `2>r`, with which every counted loop starts.
    TwoToR,
    RPick(u16),
    RDrop(u16),
    /// Push the local that is this far below the top of the kept stack.
    Local(u16),
    SetLocal(u16),
    Jump(Wide),
    JumpIfZero(Wide),
    Loop(Wide),
    PlusLoop(Wide),
    Call(Wide),
    Execute,
    Builtin(Wide),
    Float(FloatStep),
}

impl Step {
    /// The number that a literal and its top byte make.
    pub(crate) fn join(low: i32, top: u8) -> i32 {
        low & 0xff_ffff | i32::from(top) << 24
    }
}

#[derive(Clone, Copy)]
pub(crate) enum FloatStep {
    /// Pop an offset of the dictionary's text, and push the float there.
    Literal,
    Pick(u8),
    Roll(u8),
    Drop,
    Binary(FloatAlu),
    Unary(FloatUnary),
    Compare(FloatCond),
    FromCell,
    Fetch,
    Store,
}
