//! Dictionaries: words, their text and their plain operations.

use serde::{Deserialize, Serialize};

use super::Sparse;
use crate::image::{Bytes, List};

/// What the VMs of one image may have in common.
#[derive(Serialize, Deserialize)]
pub(crate) struct Common<'a> {
    /// Each is the bytes of a [`Layer`], after the one that it lies on.
    #[serde(borrow)]
    pub(crate) layers: List<'a, Bytes<'a>>,
    /// Sets of transient buffers, each in the order of their addresses.
    pub(crate) buffers: List<'a, List<'a, Sparse<'a>>>,
}

/// A dictionary, or what one adds to an earlier one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Layer<'a> {
    pub(crate) below: Option<u32>,
    /// The words that cannot be forgotten. Only a layer that lies on none has any.
    #[serde(borrow)]
    pub(crate) permanent: List<'a, Permanent<'a>>,
    pub(crate) words: List<'a, (Word, Origin)>,
    pub(crate) units: List<'a, Unit<'a>>,
    /// Its part of the read-only text, and the offset of that.
    pub(crate) text: (u32, Bytes<'a>),
    /// Where each included file's name is, and how many words have been added since its end.
    pub(crate) included: List<'a, (Span, u32)>,
    /// From here on, the fields are of the whole dictionary. This is what a new word's token would be.
    pub(crate) next_token: u32,
    pub(crate) latest: Option<u32>,
    pub(crate) highest_list: u16,
    /// How many of the newest words did not come from a parent.
    pub(crate) own_words: u32,
    /// The offset in the text of the name of the file that was last compiled from.
    pub(crate) last_file: u32,
    pub(crate) revoked: List<'a, u32>,
    pub(crate) homonyms: List<'a, u32>,
}

/// An address and a length.
pub(crate) type Span = (u32, u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Permanent<'a> {
    BuiltIn(#[serde(borrow)] Family<'a>),
    Host(Family<'a>),
    Defined(Word),
}

/// Words that whoever thaws must provide. If it has the very same family, all keep their tokens.
/// Otherwise those that are named do.
#[derive(Serialize, Deserialize)]
pub(crate) struct Family<'a> {
    pub(crate) len: u32,
    /// The CRC-32 of the names, each with a space after it.
    pub(crate) fingerprint: [u8; 4],
    /// Each word's token is one more than the one before. This is the first, unless it is too.
    pub(crate) first_token: Option<u32>,
    #[serde(borrow)]
    pub(crate) named: List<'a, Named<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Named<'a> {
    pub(crate) place: u32,
    #[serde(borrow)]
    pub(crate) name: Bytes<'a>,
    /// Whether it is an error to lack it.
    pub(crate) is_needed: bool,
    /// Its token, if that is not what its place gives.
    pub(crate) token: Option<u32>,
    /// Where the text has its name, if it does.
    pub(crate) address: Option<u32>,
}

/// A word that a program has defined. Its code is the last unit that names it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Word {
    pub(crate) name: (u32, u8),
    pub(crate) role: Role,
    pub(crate) token: u32,
    pub(crate) list: u16,
    pub(crate) is_immediate: bool,
    pub(crate) is_compile_only: bool,
    pub(crate) is_hidden: bool,
    pub(crate) has_code: bool,
    pub(crate) source: Option<Span>,
}

/// What forgetting a word goes back to.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) text_len: u32,
    pub(crate) here: u32,
    /// How many words back the latest definition was, or zero.
    pub(crate) latest: u16,
    pub(crate) highest_list: u16,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Cell,
    Double,
    Float,
}

/// The numbers are addresses, but for a constant's value, a field's offset, a synonym's word and a
/// vocabulary's list.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Role {
    Colon,
    Constant(i32),
    WideConstant(u32, Shape),
    OpenStructure,
    Field(i32),
    Synonym(u32),
    Vocabulary(u16),
    Created(u32, Option<Shape>),
    Value(u32, Shape),
    Deferred(u32),
    Marker,
}

/// Code that was given to a word, which may have been forgotten or given other code since. A call
/// goes to the last unit before this one that names the callee.
#[derive(Serialize, Deserialize)]
pub(crate) struct Unit<'a> {
    /// How many indices since the last unit are those of provided words' code.
    pub(crate) skipped: u32,
    pub(crate) word: u32,
    /// The word whose source it is part of, if that is another.
    pub(crate) owner: Option<u32>,
    /// How many characters come before that source in its first line.
    pub(crate) indent: u32,
    #[serde(borrow)]
    pub(crate) locals: List<'a, (Shape, Bytes<'a>)>,
    pub(crate) ops: List<'a, Op>,
}

/// A plain operation, as `dictionary/op.rs` describes them. Labels are numbered as they first appear.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Op {
    /// One that has no operand, by its place in `COMMON`.
    Common(u8),
    Literal(i32),
    Call(u32),
    /// Run a provided word, in whichever way it is written by now.
    Use(u32),
    Label(u32),
    Head(u32),
    Jump(u32),
    JumpIfZero(u32),
    Loop(u32),
    PlusLoop(u32),
    Pick(u8),
    Roll(u8),
    RPick(u16),
    RSet(u16),
    RDrop(u16),
    FloatPick(u8),
    FloatRoll(u8),
    FloatLiteral(u32),
    Throw(i32),
    /// These three are only in an open definition.
    Local(u16),
    SetLocal(u16),
    VaryingR,
    /// These three say where the next is from, and do not count as operations.
    File(u32),
    Line(u32),
    Token(u32),
}
