//! How the side table packs a word's plain operations and their places into bytes.
//!
//! Each kind of note has a range of first bytes, which also hold its number if that is small.

use alloc::vec::Vec;

use crate::{
    ThrowCode,
    dictionary::{Label, Op, Shape, WordId},
    error::OutOfMemory,
    instructions::{Alu, Cond, Division, FloatAlu, FloatCond, FloatUnary, Width},
    memory::{ORIGIN, TEXT_START},
    quota::Quota,
};

#[derive(Clone, Copy)]
pub(crate) enum Note<'a> {
    /// A line or a token counts from the one before it.
    Op(Op),
    /// The word whose text it is part of, if that is another.
    Owner(WordId),
    /// How many characters come before that text in its first line.
    Indent(u32),
    Local(Shape, &'a [u8]),
}

#[derive(Clone, Copy)]
enum Tag {
    Token,
    Common,
    Literal,
    /// A literal that is in data space, or in the text.
    Data,
    Text,
    Call,
    Builtin,
    Leaf,
    Line,
    Label,
    Head,
    Jump,
    JumpIfZero,
    Loop,
    PlusLoop,
    Pick,
    Roll,
    RPick,
    RSet,
    RDrop,
    FloatPick,
    FloatRoll,
    FloatLiteral,
    Fail,
    Throw,
    File,
    Owner,
    Indent,
    Local,
}

/// How a kind of note uses its first bytes.
#[derive(Clone, Copy)]
enum Room {
    /// One for each number under this, and one more that any other follows.
    Small(u8),
    /// So many for the number's remainder. The quotient follows.
    Wide(u8),
}

impl Room {
    const fn len(self) -> u8 {
        match self {
            Self::Small(numbers) => numbers + 1,
            Self::Wide(remainders) => remainders,
        }
    }
}

/// In the order of [`Tag`].
const KINDS: [(Tag, Room); 29] = {
    use {Room::*, Tag::*};
    [
        (Token, Small(24)),
        (Common, Small(COMMON.len() as u8)),
        (Literal, Small(21)),
        (Data, Small(0)),
        (Text, Small(0)),
        (Call, Wide(22)),
        (Builtin, Wide(8)),
        (Leaf, Wide(4)),
        (Line, Small(4)),
        (Label, Small(8)),
        (Head, Small(6)),
        (Jump, Small(8)),
        (JumpIfZero, Small(8)),
        (Loop, Small(6)),
        (PlusLoop, Small(0)),
        (Pick, Small(4)),
        (Roll, Small(4)),
        (RPick, Small(10)),
        (RSet, Small(6)),
        (RDrop, Small(4)),
        (FloatPick, Small(2)),
        (FloatRoll, Small(3)),
        (FloatLiteral, Small(0)),
        (Fail, Small(0)),
        (Throw, Small(0)),
        (File, Small(0)),
        (Owner, Small(0)),
        (Indent, Small(0)),
        (Local, Small(0)),
    ]
};

/// The first byte of each kind. The build fails if they do not fit.
const FIRST_BYTES: [u8; KINDS.len()] = {
    let (mut first, mut at) = ([0; KINDS.len()], 1);
    while at < KINDS.len() {
        assert!(KINDS[at].0 as usize == at);
        first[at] = first[at - 1] + KINDS[at - 1].1.len();
        at += 1;
    }
    first
};

/// The operations that have no number. Frozen images know each by its place, so add only at the end.
pub(crate) const COMMON: &[Op] = {
    use {Alu::*, Op::*};
    &[
        Exit,
        Binary(Add),
        Drop,
        Fetch(Width::Cell),
        Store(Width::Cell),
        ToR,
        Binary(Sub),
        Binary(Flag(Cond::Eq)),
        Binary(Mul),
        Binary(And),
        Binary(Shl),
        Binary(Flag(Cond::Lt)),
        Binary(Flag(Cond::Gt)),
        Binary(Flag(Cond::Ne)),
        Fetch(Width::Byte),
        Store(Width::Byte),
        Execute,
        Binary(Div),
        Binary(Mod),
        Binary(Or),
        Binary(Xor),
        Binary(Shr),
        Binary(Sar),
        Binary(Min),
        Binary(Max),
        Binary(SubFrom),
        Binary(MulHigh),
        Binary(UMulHigh),
        Binary(Flag(Cond::Ge)),
        Binary(Flag(Cond::Le)),
        Binary(Flag(Cond::ULt)),
        Binary(Flag(Cond::UGe)),
        Binary(Flag(Cond::UGt)),
        Binary(Flag(Cond::ULe)),
        Divide(Division::Unsigned),
        Divide(Division::Symmetric),
        PickAny,
        Depth,
        Here,
        FloatFetch,
        FloatStore,
        FloatDrop,
        FloatBinary(FloatAlu::Add),
        FloatBinary(FloatAlu::Sub),
        FloatBinary(FloatAlu::Mul),
        FloatBinary(FloatAlu::Div),
        FloatUnary(self::FloatUnary::Negate),
        FloatUnary(self::FloatUnary::Abs),
        FloatUnary(self::FloatUnary::Sqrt),
        FloatCompare(FloatCond::Eq),
        FloatCompare(FloatCond::Lt),
        FloatCompare(FloatCond::Le),
        FloatFromCell,
        FloatFromBits,
        FloatBits(0),
        FloatBits(32),
    ]
};

/// An address that is so near the start of its area takes at most three bytes.
const NEAR: u32 = 1 << 21;

/// Makes the offsets of programs' text small, wherever that starts, and is its own inverse.
fn folded(offset: u32) -> u32 {
    cfg_select! {
        feature = "freeze" => offset ^ crate::dictionary::PROGRAM_TEXT,
        _ => offset,
    }
}

const SHAPES: [Shape; 3] = [Shape::Cell, Shape::Double, Shape::Float];

impl<'a> Note<'a> {
    fn parts(self) -> Option<(Tag, u32)> {
        let op = match self {
            Self::Op(op) => op,
            Self::Owner(word) => return Some((Tag::Owner, word.0)),
            Self::Indent(characters) => return Some((Tag::Indent, characters)),
            Self::Local(shape, name) => {
                return Some((Tag::Local, (name.len() as u32) << 2 | shape as u32));
            }
        };
        Some(match op {
            Op::Token(step) => (Tag::Token, step),
            Op::Literal(n) if (ORIGIN..ORIGIN + NEAR).contains(&(n as u32)) => {
                (Tag::Data, n as u32 - ORIGIN)
            }
            Op::Literal(n) if (TEXT_START..TEXT_START + NEAR).contains(&(n as u32)) => {
                (Tag::Text, folded(n as u32 - TEXT_START))
            }
            // Small numbers of either sign become small.
            Op::Literal(n) => (Tag::Literal, (n << 1 ^ n >> 31) as u32),
            Op::Call(word) => (Tag::Call, word.0),
            Op::Builtin(word) => (Tag::Builtin, word.0),
            Op::Leaf(word) => (Tag::Leaf, word.0),
            Op::Fail(word) => (Tag::Fail, word.0),
            Op::Line(step) => (Tag::Line, step),
            Op::Label(label) => (Tag::Label, label.0),
            Op::Head(label) => (Tag::Head, label.0),
            Op::Jump(label) => (Tag::Jump, label.0),
            Op::JumpIfZero(label) => (Tag::JumpIfZero, label.0),
            Op::Loop(label) => (Tag::Loop, label.0),
            Op::PlusLoop(label) => (Tag::PlusLoop, label.0),
            Op::Pick(depth) => (Tag::Pick, depth.into()),
            Op::Roll(depth) => (Tag::Roll, depth.into()),
            Op::RPick(depth) => (Tag::RPick, depth.into()),
            Op::RSet(depth) => (Tag::RSet, depth.into()),
            Op::RDrop(count) => (Tag::RDrop, count.into()),
            Op::FloatPick(depth) => (Tag::FloatPick, depth.into()),
            Op::FloatRoll(depth) => (Tag::FloatRoll, depth.into()),
            Op::FloatLiteral(offset) => (Tag::FloatLiteral, folded(offset)),
            Op::Throw(code) => (Tag::Throw, code.0 as u32),
            Op::File(offset) => (Tag::File, folded(offset)),
            _ => (Tag::Common, COMMON.iter().position(|&it| it == op)? as u32),
        })
    }

    /// Appends its bytes. What only the compiler's middle uses has none.
    pub(super) fn pack(self, bytes: &mut Vec<u8>, quota: &mut Quota) -> Result<(), OutOfMemory> {
        let Some((tag, number)) = self.parts() else {
            return Ok(());
        };
        let (code, mut rest) = match KINDS[tag as usize].1 {
            Room::Small(small) if number < small.into() => (number, None),
            Room::Small(small) => (small.into(), Some(number)),
            Room::Wide(wide) => (number % u32::from(wide), Some(number / u32::from(wide))),
        };
        quota.push(bytes, FIRST_BYTES[tag as usize] + code as u8)?;
        while let Some(number) = rest {
            rest = Some(number >> 7).filter(|&more| more > 0);
            quota.push(bytes, number as u8 & 0x7f | u8::from(rest.is_some()) << 7)?;
        }
        match self {
            Self::Local(_, name) => quota.extend(bytes, name),
            _ => Ok(()),
        }
    }

    /// Takes the first note off `bytes`.
    pub(crate) fn unpack(bytes: &mut &'a [u8]) -> Option<Self> {
        let first = *bytes.split_off_first()?;
        let kind = FIRST_BYTES.partition_point(|&start| start <= first) - 1;
        let ((tag, room), code) = (KINDS[kind], first - FIRST_BYTES[kind]);
        let mut rest = || {
            let len = bytes.iter().position(|&byte| byte < 0x80)? + 1;
            let digits = bytes.split_off(..len)?.iter();
            Some(digits.rfold(0, |high, &byte| high << 7 | u32::from(byte & 0x7f)))
        };
        let number = match room {
            Room::Small(small) if code < small => code.into(),
            Room::Small(_) => rest()?,
            Room::Wide(wide) => rest()? * u32::from(wide) + u32::from(code),
        };
        let (word, label) = (WordId(number), Label(number));
        Some(Self::Op(match tag {
            Tag::Token => Op::Token(number),
            Tag::Common => *COMMON.get(number as usize)?,
            Tag::Literal => Op::Literal((number >> 1) as i32 ^ -((number & 1) as i32)),
            Tag::Data => Op::Literal((ORIGIN + number) as i32),
            Tag::Text => Op::Literal((TEXT_START + folded(number)) as i32),
            Tag::Call => Op::Call(word),
            Tag::Builtin => Op::Builtin(word),
            Tag::Leaf => Op::Leaf(word),
            Tag::Fail => Op::Fail(word),
            Tag::Line => Op::Line(number),
            Tag::Label => Op::Label(label),
            Tag::Head => Op::Head(label),
            Tag::Jump => Op::Jump(label),
            Tag::JumpIfZero => Op::JumpIfZero(label),
            Tag::Loop => Op::Loop(label),
            Tag::PlusLoop => Op::PlusLoop(label),
            Tag::Pick => Op::Pick(number as u8),
            Tag::Roll => Op::Roll(number as u8),
            Tag::RPick => Op::RPick(number as u16),
            Tag::RSet => Op::RSet(number as u16),
            Tag::RDrop => Op::RDrop(number as u16),
            Tag::FloatPick => Op::FloatPick(number as u8),
            Tag::FloatRoll => Op::FloatRoll(number as u8),
            Tag::FloatLiteral => Op::FloatLiteral(folded(number)),
            Tag::Throw => Op::Throw(ThrowCode(number as i32)),
            Tag::File => Op::File(folded(number)),
            Tag::Owner => return Some(Self::Owner(word)),
            Tag::Indent => return Some(Self::Indent(number)),
            Tag::Local => {
                let name = bytes.split_off(..number as usize >> 2)?;
                return Some(Self::Local(*SHAPES.get(number as usize & 3)?, name));
            }
        }))
    }
}
