//! The plain stack operations that compiling words append to the open definition.

use super::WordId;
use crate::instructions::{Alu, Division, FloatAlu, FloatCond, FloatUnary, Width};

/// A place in one definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label(pub(crate) u32);

impl Label {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Literal(i32),
    /// Copy the item this far below the top, which is at most [`Op::MAX_REACH`].
    Pick(u8),
    /// Bring the item this far below the top to the top.
    Roll(u8),
    /// Copy the item that is as far below the top as the top says.
    #[cfg(feature = "optimiser")]
    PickAny,
    #[cfg(feature = "optimiser")]
    Depth,
    #[cfg(feature = "optimiser")]
    Here,
    Drop,
    Binary(Alu),
    /// ( d n -- quotient )
    Divide(Division),
    Fetch(Width),
    Store(Width),

    ToR,
    /// Copy the return-stack item this far below the top to the data stack.
    RPick(u16),
    /// Replace the return-stack item this far below the top.
    #[cfg(feature = "optimiser")]
    RSet(u16),
    RDrop(u16),
    /// Marks a word that moves a varying number of items to or from the return stack.
    VaryingR,
    Local(u16),
    SetLocal(u16),

    /// Where forward branches land.
    Label(Label),
    /// Where backward branches land.
    Head(Label),
    Jump(Label),
    JumpIfZero(Label),
    Loop(Label),
    PlusLoop(Label),
    Exit,
    Call(WordId),
    Execute,
    /// Run a word that is written in Rust.
    Builtin(WordId),
    /// Likewise, for one that always throws.
    Fail(WordId),
    /// Likewise, for a [leaf](crate::leaf).
    #[cfg(feature = "optimiser")]
    Leaf(WordId),
    #[cfg(feature = "optimiser")]
    Throw(crate::ThrowCode),
    /// The operations up to the matching [`Op::EndInlined`] came from this word.
    #[cfg(feature = "optimiser")]
    Inlined(WordId),
    #[cfg(feature = "optimiser")]
    EndInlined,
    /// What follows is from the file whose counted name is at this offset of the dictionary's text.
    #[cfg(feature = "optimiser")]
    File(u32),
    /// What follows is from this line.
    #[cfg(feature = "optimiser")]
    Line(u32),
    /// What follows is from the word at this offset of the definition's text.
    #[cfg(feature = "optimiser")]
    Token(u32),

    /// Push the float at this offset of the dictionary's text.
    FloatLiteral(u32),
    FloatPick(u8),
    FloatRoll(u8),
    FloatDrop,
    FloatBinary(FloatAlu),
    FloatUnary(FloatUnary),
    FloatCompare(FloatCond),
    FloatFromCell,
    /// ( high low -- ) ( F: -- r )
    #[cfg(feature = "optimiser")]
    FloatFromBits,
    /// ( -- x ) ( F: r -- ) Takes 32 of its bits, from this one up.
    #[cfg(feature = "optimiser")]
    FloatBits(u8),
    FloatFetch,
    FloatStore,
}

impl Op {
    pub(crate) const MAX_REACH: u8 = 15;

    pub(crate) fn uses_return_stack(self) -> bool {
        use Op::{Loop, PlusLoop, RDrop, RPick, ToR, VaryingR};
        matches!(
            self,
            ToR | RPick(_) | RDrop(_) | VaryingR | Loop(_) | PlusLoop(_)
        )
    }

    /// Whether it only says where others came from. These go once the side table has them.
    #[cfg(feature = "optimiser")]
    pub(crate) fn is_mark(self) -> bool {
        matches!(self, Self::File(_) | Self::Line(_) | Self::Token(_))
    }

    #[cfg(feature = "optimiser")]
    pub(crate) fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::Label(label)
            | Self::Head(label)
            | Self::Jump(label)
            | Self::JumpIfZero(label)
            | Self::Loop(label)
            | Self::PlusLoop(label) => Some(label),
            _ => None,
        }
    }
}

/// A definition's operations, and how many labels they may use.
#[derive(Default)]
pub(crate) struct Body {
    pub(crate) ops: alloc::vec::Vec<Op>,
    pub(crate) labels: u32,
}

impl Body {
    pub(crate) fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }
}
