//! Slot code as it is stored and interpreted: eight bytes an instruction, with one flat opcode.
//!
//! A *pair* opcode runs its own instruction and the next in one dispatch. The second is left
//! intact, so a branch may still land on it and unpacking ignores the fusion. The pairs are those
//! that are commonest across the benchmarks. Only 64-bit processors and WebAssembly have them, as
//! microcontrollers need the flash.

use super::{Alu, Cond, Division, FloatAlu, FloatCond, FloatUnary, Instr, Kind, Slot, Width};

/// Passes the instruction set to the macro `$then`. A row names the interpreter's method for a
/// kind of instruction, then the opcodes of that kind.
macro_rules! opcode_table {
    ($then:ident) => {
        $then! {
            singles {
                halt: Halt = Halt;
                throw: Throw = Throw;
                need: Need = Need;
                pay: Burn = Burn;
                shift: Shift = Shift;
                copy: Move = Move;
                constant: Const = Const;
                pick: Pick = Pick;
                depth: Depth = Depth;
                here: Here = Here;
                binary: Add = Binary(Alu::Add), Sub = Binary(Alu::Sub),
                    SubFrom = Binary(Alu::SubFrom), Mul = Binary(Alu::Mul),
                    MulHigh = Binary(Alu::MulHigh), UMulHigh = Binary(Alu::UMulHigh),
                    Div = Binary(Alu::Div), Mod = Binary(Alu::Mod), And = Binary(Alu::And),
                    Or = Binary(Alu::Or), Xor = Binary(Alu::Xor), Shl = Binary(Alu::Shl),
                    Shr = Binary(Alu::Shr), Sar = Binary(Alu::Sar), Min = Binary(Alu::Min),
                    Max = Binary(Alu::Max), Eq = Binary(Alu::Flag(Cond::Eq)),
                    Ne = Binary(Alu::Flag(Cond::Ne)), Lt = Binary(Alu::Flag(Cond::Lt)),
                    Ge = Binary(Alu::Flag(Cond::Ge)), Gt = Binary(Alu::Flag(Cond::Gt)),
                    Le = Binary(Alu::Flag(Cond::Le)), ULt = Binary(Alu::Flag(Cond::ULt)),
                    UGe = Binary(Alu::Flag(Cond::UGe)), UGt = Binary(Alu::Flag(Cond::UGt)),
                    ULe = Binary(Alu::Flag(Cond::ULe));
                binary_imm: AddImm = BinaryImm(Alu::Add), SubImm = BinaryImm(Alu::Sub),
                    SubFromImm = BinaryImm(Alu::SubFrom), MulImm = BinaryImm(Alu::Mul),
                    MulHighImm = BinaryImm(Alu::MulHigh), UMulHighImm = BinaryImm(Alu::UMulHigh),
                    DivImm = BinaryImm(Alu::Div), ModImm = BinaryImm(Alu::Mod),
                    AndImm = BinaryImm(Alu::And), OrImm = BinaryImm(Alu::Or),
                    XorImm = BinaryImm(Alu::Xor), ShlImm = BinaryImm(Alu::Shl),
                    ShrImm = BinaryImm(Alu::Shr), SarImm = BinaryImm(Alu::Sar),
                    MinImm = BinaryImm(Alu::Min), MaxImm = BinaryImm(Alu::Max),
                    EqImm = BinaryImm(Alu::Flag(Cond::Eq)),
                    NeImm = BinaryImm(Alu::Flag(Cond::Ne)),
                    LtImm = BinaryImm(Alu::Flag(Cond::Lt)),
                    GeImm = BinaryImm(Alu::Flag(Cond::Ge)),
                    GtImm = BinaryImm(Alu::Flag(Cond::Gt)),
                    LeImm = BinaryImm(Alu::Flag(Cond::Le)),
                    ULtImm = BinaryImm(Alu::Flag(Cond::ULt)),
                    UGeImm = BinaryImm(Alu::Flag(Cond::UGe)),
                    UGtImm = BinaryImm(Alu::Flag(Cond::UGt)),
                    ULeImm = BinaryImm(Alu::Flag(Cond::ULe));
                divide: UmDiv = Divide(Division::Unsigned), SmDiv = Divide(Division::Symmetric);
                fetch: Fetch = Fetch(Width::Cell), ByteFetch = Fetch(Width::Byte);
                fetch_at: FetchAt = FetchAt(Width::Cell), ByteFetchAt = FetchAt(Width::Byte);
                store: Store = Store(Width::Cell), ByteStore = Store(Width::Byte);
                store_at: StoreAt = StoreAt(Width::Cell), ByteStoreAt = StoreAt(Width::Byte);
                jump: Jump = Jump;
                branch: IfEq = Branch(Cond::Eq), IfNe = Branch(Cond::Ne), IfLt = Branch(Cond::Lt),
                    IfGe = Branch(Cond::Ge), IfGt = Branch(Cond::Gt), IfLe = Branch(Cond::Le),
                    IfULt = Branch(Cond::ULt), IfUGe = Branch(Cond::UGe),
                    IfUGt = Branch(Cond::UGt), IfULe = Branch(Cond::ULe);
                branch_imm: IfEqImm = BranchImm(Cond::Eq), IfNeImm = BranchImm(Cond::Ne),
                    IfLtImm = BranchImm(Cond::Lt), IfGeImm = BranchImm(Cond::Ge),
                    IfGtImm = BranchImm(Cond::Gt), IfLeImm = BranchImm(Cond::Le),
                    IfULtImm = BranchImm(Cond::ULt), IfUGeImm = BranchImm(Cond::UGe),
                    IfUGtImm = BranchImm(Cond::UGt), IfULeImm = BranchImm(Cond::ULe);
                count: Loop = Loop;
                count_by: LoopBy = LoopBy;
                plus_count: PlusLoop = PlusLoop;
                kept_count: KeptLoop = KeptLoop;
                kept_plus_count: KeptPlusLoop = KeptPlusLoop;
                keep: Keep = Keep;
                kept_get: KeptGet = KeptGet;
                kept_set: KeptSet = KeptSet;
                kept_drop: KeptDrop = KeptDrop;
                call: Call = Call;
                execute: Execute = Execute;
                builtin: Builtin = Builtin;
                leaf: Leaf = Leaf;
                ret: Return = Return;
                float_need: FloatNeed = FloatNeed;
                float_shift: FloatShift = FloatShift;
                float_copy: FloatMove = FloatMove;
                float_constant: FloatConst = FloatConst;
                float_binary: FloatAdd = FloatBinary(FloatAlu::Add), FloatSub = FloatBinary(FloatAlu::Sub),
                    FloatMul = FloatBinary(FloatAlu::Mul), FloatDiv = FloatBinary(FloatAlu::Div);
                float_unary: FloatNegate = FloatUnary(FloatUnary::Negate),
                    FloatAbs = FloatUnary(FloatUnary::Abs),
                    FloatSqrt = FloatUnary(FloatUnary::Sqrt);
                float_compare: FloatEq = FloatCompare(FloatCond::Eq), FloatLt = FloatCompare(FloatCond::Lt),
                    FloatLe = FloatCompare(FloatCond::Le);
                float_from_cell: FloatFromCell = FloatFromCell;
                float_from_bits: FloatFromBits = FloatFromBits;
                float_bits: FloatBits = FloatBits;
                float_fetch_at: FloatFetchAt = FloatFetchAt;
                float_store_at: FloatStoreAt = FloatStoreAt;
                float_fetch: FloatFetch = FloatFetch;
                float_store: FloatStore = FloatStore;
            }
            pairs {
                // Shuffling, and the edges of calls.
                MoveMove = Move + Move;
                MoveAddImm = Move + AddImm;
                MoveAdd = Move + Add;
                MoveIfEqImm = Move + IfEqImm;
                AddImmMove = AddImm + Move;
                ConstMove = Const + Move;
                MoveCall = Move + Call;
                AddImmCall = AddImm + Call;
                ConstReturn = Const + Return;
                AddReturn = Add + Return;
                KeepKeep = Keep + Keep;
                KeptGetKeptDrop = KeptGet + KeptDrop;
                KeptGetFetch = KeptGet + Fetch;
                ShiftJump = Shift + Jump;
                ShiftKeptLoop = Shift + KeptLoop;
                // Arithmetic.
                AddImmAddImm = AddImm + AddImm;
                AddAddImm = Add + AddImm;
                MulAdd = Mul + Add;
                ShlImmAdd = ShlImm + Add;
                AndImmShlImm = AndImm + ShlImm;
                AddImmLoop = AddImm + Loop;
                // Variables.
                FetchAtFetchAt = FetchAt + FetchAt;
                FetchAtAddImm = FetchAt + AddImm;
                FetchAtShlImm = FetchAt + ShlImm;
                FetchAtFetch = FetchAt + Fetch;
                FetchAtByteFetch = FetchAt + ByteFetch;
                AddImmStoreAt = AddImm + StoreAt;
                AddStoreAt = Add + StoreAt;
                // Arrays and structures.
                ShlImmFetch = ShlImm + Fetch;
                ShlImmStore = ShlImm + Store;
                AddFetch = Add + Fetch;
                AddByteFetch = Add + ByteFetch;
                AddStore = Add + Store;
                FetchFetch = Fetch + Fetch;
                FetchAdd = Fetch + Add;
                FetchShlImm = Fetch + ShlImm;
                StoreStore = Store + Store;
                ConstStore = Const + Store;
                ConstByteStore = Const + ByteStore;
                // Tests.
                AndIfEqImm = And + IfEqImm;
                AndImmIfEqImm = AndImm + IfEqImm;
                FetchIfEqImm = Fetch + IfEqImm;
                FetchAtIfEqImm = FetchAt + IfEqImm;
                ByteFetchIfEqImm = ByteFetch + IfEqImm;
                NeedIfEqImm = Need + IfEqImm;
                // Floats.
                FloatFetchFloatMul = FloatFetch + FloatMul;
                FloatFetchFloatAdd = FloatFetch + FloatAdd;
                FloatMulFloatAdd = FloatMul + FloatAdd;
                FloatAddFloatStore = FloatAdd + FloatStore;
            }
        }
    };
}
pub(crate) use opcode_table;

macro_rules! opcodes {
    (
        singles { $($method:ident: $($opcode:ident = $kind:ident $(($($arg:tt)*))?),+;)* }
        pairs { $($pair:ident = $first:ident + $second:ident;)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode {
            $($($opcode,)+)*
            $(#[cfg(any(target_pointer_width = "64", target_family = "wasm"))] $pair,)*
        }

        impl Opcode {
            fn of(kind: Kind) -> Self {
                match kind {
                    $($(Kind::$kind $(($($arg)*))? => Self::$opcode,)+)*
                }
            }

            fn kind(self) -> Kind {
                match self {
                    $($(Self::$opcode => Kind::$kind $(($($arg)*))?,)+)*
                    $(#[cfg(any(target_pointer_width = "64", target_family = "wasm"))] Self::$pair => Self::$first.kind(),)*
                }
            }

            fn followed_by(self, next: Self) -> Option<Self> {
                match (self, next) {
                    $(#[cfg(any(target_pointer_width = "64", target_family = "wasm"))] (Self::$first, Self::$second) => Some(Self::$pair),)*
                    _ => None,
                }
            }
        }
    };
}
opcode_table!(opcodes);

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Packed {
    pub(crate) opcode: Opcode,
    pub(crate) a: Slot,
    pub(crate) d: Slot,
    pub(crate) b: Slot,
    pub(crate) imm: i32,
}

impl Packed {
    pub(crate) fn new(Instr { kind, d, a, b, imm }: Instr) -> Self {
        Self {
            opcode: Opcode::of(kind),
            d,
            a,
            b,
            imm,
        }
    }

    /// For a [`Kind::Builtin`], its index among the host's plain words, if that is known.
    #[inline(always)]
    pub(crate) fn host_word(self) -> Option<u32> {
        u16::from_le_bytes([self.a.0, self.b.0])
            .checked_sub(1)
            .map(u32::from)
    }

    pub(crate) fn unpack(self) -> Instr {
        Instr {
            kind: self.opcode.kind(),
            d: self.d,
            a: self.a,
            b: self.b,
            imm: self.imm,
        }
    }
}

/// Gives each instruction of one word the opcode of the pair that it starts, if there is one.
pub(crate) fn fuse_pairs(code: &mut [Packed]) {
    for second in 1..code.len() {
        if let Some(pair) = code[second - 1].opcode.followed_by(code[second].opcode) {
            code[second - 1].opcode = pair;
        }
    }
}
