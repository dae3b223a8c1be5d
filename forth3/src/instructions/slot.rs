//! Slot code: three-address instructions on slots counted from a moving stack base.
//!
//! A *window* of slots lies over the top of the data stack, and another over the float stack. A
//! stack is *settled* when its base is at its top, as it is across every call.

use core::ops::Range;

use super::{Alu, Cond, Division, FloatAlu, FloatCond, FloatUnary, Width};
pub use crate::memory::stack::{CELL_WINDOW, FLOAT_WINDOW, Window};

/// From this slot up, the cell window holds return-stack items that no call outlives.
pub const FIRST_RETURN_SLOT: u8 = 224;

/// A place in a window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot(pub u8);

/// One of the two windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    /// The data stack's.
    Cells,
    /// The float stack's.
    Floats,
}

/// What an instruction does with its fields `d`, `a`, `b` and `imm`.
///
/// Calls and taken backward branches burn one unit of fuel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Return to the host.
    Halt,
    /// Throw `imm`.
    Throw,
    /// Throw unless there are `imm` cells below the base.
    Need,
    /// Burn `imm` units of fuel, for a long run of instructions before it.
    Burn,
    /// Move the base by [`Instr::shift`].
    Shift,
    /// `d = a`
    Move,
    /// `d = imm`
    Const,
    /// `d` = the cell `a` below the top, which is `imm` above the base. Those cells are at home.
    Pick,
    /// `d` = how many cells are below the base.
    Depth,
    /// `d` = the next free address of data space.
    Here,
    /// `d = a op b`
    Binary(Alu),
    /// `d = a op imm`
    BinaryImm(Alu),
    /// `d = b:a / d`
    Divide(Division),
    /// `d = [a + imm]`
    Fetch(Width),
    /// `d = [imm]`
    FetchAt(Width),
    /// `[a + imm] = b`
    Store(Width),
    /// `[imm] = b`
    StoreAt(Width),
    /// Go to `imm`.
    Jump,
    /// Go to `imm` if `a cond b`.
    Branch(Cond),
    /// Go to `imm` if `a cond` [`Instr::small`].
    BranchImm(Cond),
    /// Add one to `a`, and go to `imm` unless it equals `b`.
    Loop,
    /// As [`Kind::PlusLoop`], with the number in `d` as the step.
    LoopBy,
    /// Add `d` to `a`, and go to `imm` unless it crossed the boundary below `b`.
    PlusLoop,
    /// As [`Kind::Loop`], with the counter on top of the kept stack and the limit under it.
    KeptLoop,
    /// As [`Kind::PlusLoop`], likewise.
    KeptPlusLoop,
    /// Push `a` on the kept stack, where return-stack items wait during calls.
    Keep,
    /// `d` = the item `imm` below the top of the kept stack.
    KeptGet,
    /// The item `imm` below the top of the kept stack = `a`.
    KeptSet,
    /// Drop `imm` kept items.
    KeptDrop,
    /// Shift, and call `imm`.
    Call,
    /// Shift, and call the execution token that was in `a`.
    Execute,
    /// Shift, and run the Rust word number `imm`. Unless `a` and `b` are zero, they hold one more
    /// than its index among the host's plain words, which saves looking that up.
    Builtin,
    /// Run the leaf word number `imm` on the [`Instr::operands`], which are on top of their stacks,
    /// with all else at home. Its results take their place, and neither base moves.
    Leaf,
    /// Shift, and return.
    Return,
    /// Open the float window, and throw unless there are `imm` floats below its base.
    FloatNeed,
    /// Move the float base by [`Instr::shift`].
    FloatShift,
    /// `d = a`
    FloatMove,
    /// `d` = the float at offset `imm` of the literals.
    FloatConst,
    /// `d = a op b`
    FloatBinary(FloatAlu),
    /// `d = op a`
    FloatUnary(FloatUnary),
    /// Cell `d` = the flag `a cond b`.
    FloatCompare(FloatCond),
    /// `d` = cell `a`
    FloatFromCell,
    /// `d` = the float whose bits are the cells `a:b`.
    FloatFromBits,
    /// Cell `d` = 32 of the bits of `a`, from bit `imm` up.
    FloatBits,
    /// `d = [cell a + imm]`
    FloatFetch,
    /// `d = [imm]`
    FloatFetchAt,
    /// `[cell a + imm] = b`
    FloatStore,
    /// `[imm] = b`
    FloatStoreAt,
}

/// How an instruction uses the slot that one of its fields names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The slot's window.
    pub bank: Bank,
    /// Whether the old value matters.
    pub reads: bool,
    /// Whether it gets a new value.
    pub writes: bool,
}

impl Kind {
    /// How `d`, `a` and `b` are used, where they name slots.
    pub fn uses(self) -> [Option<Use>; 3] {
        const fn of(bank: Bank, reads: bool, writes: bool) -> Option<Use> {
            Some(Use {
                bank,
                reads,
                writes,
            })
        }
        let (read, write) = (of(Bank::Cells, true, false), of(Bank::Cells, false, true));
        let (float_read, float_write) =
            (of(Bank::Floats, true, false), of(Bank::Floats, false, true));
        let update = of(Bank::Cells, true, true);
        match self {
            Self::Const | Self::Depth | Self::Here | Self::FetchAt(_) | Self::KeptGet => {
                [write, None, None]
            }
            Self::Move | Self::Pick | Self::BinaryImm(_) | Self::Fetch(_) => [write, read, None],
            Self::Binary(_) => [write, read, read],
            Self::Divide(_) => [update, read, read],
            Self::Store(_) | Self::Branch(_) => [None, read, read],
            Self::StoreAt(_) => [None, None, read],
            Self::BranchImm(_) | Self::Keep | Self::KeptSet | Self::Execute => [None, read, None],
            Self::Loop | Self::LoopBy => [None, update, read],
            Self::PlusLoop => [read, update, read],
            Self::KeptPlusLoop => [read, None, None],
            Self::FloatConst | Self::FloatFetchAt => [float_write, None, None],
            Self::FloatMove | Self::FloatUnary(_) => [float_write, float_read, None],
            Self::FloatBinary(_) => [float_write, float_read, float_read],
            Self::FloatCompare(_) => [write, float_read, float_read],
            Self::FloatFromCell | Self::FloatFetch => [float_write, read, None],
            Self::FloatFromBits => [float_write, read, read],
            Self::FloatBits => [write, float_read, None],
            Self::FloatStore => [None, read, float_read],
            Self::FloatStoreAt => [None, None, float_read],
            Self::Halt
            | Self::Throw
            | Self::Need
            | Self::Burn
            | Self::Shift
            | Self::Jump
            | Self::KeptLoop
            | Self::KeptDrop
            | Self::Call
            | Self::Builtin
            | Self::Leaf
            | Self::Return
            | Self::FloatNeed
            | Self::FloatShift => [None; 3],
        }
    }

    /// Whether `imm` is a place in the same word that the instruction may go to.
    pub fn branches(self) -> bool {
        matches!(
            self,
            Self::Jump
                | Self::Branch(_)
                | Self::BranchImm(_)
                | Self::Loop
                | Self::LoopBy
                | Self::PlusLoop
                | Self::KeptLoop
                | Self::KeptPlusLoop
        )
    }

    /// Whether the instruction only computes: it cannot fault, branch, store or move a base.
    pub(crate) fn is_pure(self) -> bool {
        match self {
            Self::Binary(op) | Self::BinaryImm(op) => !matches!(op, Alu::Div | Alu::Mod),
            _ => matches!(
                self,
                Self::Move
                    | Self::Const
                    | Self::Depth
                    | Self::Here
                    | Self::KeptGet
                    | Self::KeptSet
                    | Self::KeptDrop
                    | Self::FloatMove
                    | Self::FloatConst
                    | Self::FloatBinary(_)
                    | Self::FloatUnary(_)
                    | Self::FloatCompare(_)
                    | Self::FloatFromCell
                    | Self::FloatFromBits
                    | Self::FloatBits
            ),
        }
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instr {
    /// What it does, and so what the other fields mean.
    pub kind: Kind,
    /// The destination.
    pub d: Slot,
    /// The first operand.
    pub a: Slot,
    /// The second operand.
    pub b: Slot,
    /// A number, an address or a place in the code.
    pub imm: i32,
}

impl Instr {
    pub(crate) const fn new(kind: Kind) -> Self {
        Self::with_imm(kind, 0)
    }

    pub(crate) const fn with_imm(kind: Kind, imm: i32) -> Self {
        let [d, a, b] = [Slot(0); 3];
        Self { kind, d, a, b, imm }
    }

    pub(crate) const fn with_d(self, d: Slot) -> Self {
        Self { d, ..self }
    }

    pub(crate) const fn with_a(self, a: Slot) -> Self {
        Self { a, ..self }
    }

    pub(crate) const fn with_b(self, b: Slot) -> Self {
        Self { b, ..self }
    }

    /// How many slots a base moves by. It is held in `d`.
    pub fn shift(self) -> i8 {
        self.d.0 as i8
    }

    pub(crate) fn shifting(self, shift: i32) -> Self {
        self.with_d(Slot(shift as u8))
    }

    /// The number that [`Kind::BranchImm`] compares with. It is held in `d` and `b`.
    pub fn small(self) -> i16 {
        i16::from_le_bytes([self.d.0, self.b.0])
    }

    pub(crate) fn with_small(self, small: i16) -> Self {
        let [d, b] = small.to_le_bytes().map(Slot);
        Self { d, b, ..self }
    }

    /// The slots of a [`Kind::Leaf`]'s operands. They start at `a` and `b`, and `d` has their numbers.
    pub fn operands(self, bank: Bank) -> Range<u32> {
        let (first, count) = match bank {
            Bank::Cells => (self.a.0, self.d.0 & 0xf),
            Bank::Floats => (self.b.0, self.d.0 >> 4),
        };
        first.into()..u32::from(first) + u32::from(count)
    }

    pub(crate) fn with_operands(self, cells: Range<u8>, floats: Range<u8>) -> Self {
        let d = Slot((cells.len() | floats.len() << 4) as u8);
        let (a, b) = (Slot(cells.start), Slot(floats.start));
        Self { d, a, b, ..self }
    }

    /// The slots that the instruction names, and what it does with each.
    pub fn slots(self) -> impl Iterator<Item = (Slot, Use)> {
        [self.d, self.a, self.b]
            .into_iter()
            .zip(self.kind.uses())
            .filter_map(|(slot, how)| Some((slot, how?)))
    }
}
