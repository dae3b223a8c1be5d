//! One VM's own state.

use serde::{Deserialize, Serialize};

use super::{Memory, Op, Shape, Span};
use crate::image::{Bytes, List};

/// What `Forth::freeze` writes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Whole<'a> {
    /// The bytes of a [`Common`](super::Common), and of a [`Vm`].
    #[serde(borrow)]
    pub(crate) common: Bytes<'a>,
    pub(crate) vm: Bytes<'a>,
    /// What the host has said of each object.
    pub(crate) objects: List<'a, Bytes<'a>>,
    /// Each handle, with its object's place in that list.
    pub(crate) handles: List<'a, (i32, u32)>,
    pub(crate) next_handle: Option<i32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Vm<'a> {
    /// Its dictionary, and how many of the layers from there down it pays for, unless that is all.
    pub(crate) layer: (u32, Option<u8>),
    #[serde(borrow)]
    pub(crate) memory: Memory<'a>,
    /// The list that gets definitions, and the search order, whose last is searched first.
    pub(crate) order: (u16, List<'a, u16>),
    pub(crate) cells: List<'a, i32>,
    pub(crate) floats: List<'a, f64>,
    /// The return-stack items and locals of the frames.
    pub(crate) kept: List<'a, i32>,
    /// Those of words whose use of that stack varies, and how many are not the newest such word's.
    pub(crate) loose: (List<'a, i32>, u32),
    /// The built-in words that are running, with the operations that they had.
    pub(crate) borrowed: List<'a, (u32, List<'a, Op>)>,
    /// Outermost first. An idle VM has none.
    pub(crate) frames: List<'a, Frame>,
    pub(crate) sources: List<'a, Source<'a>>,
    pub(crate) definitions: List<'a, Definition<'a>>,
    /// Source files that the host has yet to close.
    pub(crate) finished_files: List<'a, i32>,
    /// The number of the newest source or `catch`.
    pub(crate) serial: u32,
    pub(crate) last_error: Option<Fault<'a>>,
    /// How the job has ended, if the host has yet to hear.
    pub(crate) ending: Option<Ending<'a>>,
    pub(crate) has_quit: bool,
    pub(crate) picture_start: u16,
    pub(crate) next_string: u8,
    pub(crate) output: Bytes<'a>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Frame {
    /// This word is about to run, or to run again.
    Start(u32),
    /// A unit, and the index of its next operation.
    In(u32, u32),
    /// Likewise, for one of the borrowed words.
    Borrowed(u32, u32),
    Catch(Catch),
}

/// A call of `catch`, and how deep everything was then.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Catch {
    /// Whether it has taken its token from the stack.
    pub(crate) has_begun: bool,
    pub(crate) serial: u32,
    pub(crate) cells: u32,
    pub(crate) floats: u32,
    pub(crate) loose: (u32, u32),
    pub(crate) sources: u16,
    pub(crate) definitions: u16,
    pub(crate) was_compiling: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fault<'a> {
    pub(crate) code: i32,
    pub(crate) message: Option<&'a str>,
    pub(crate) is_thrown_by_program: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Ending<'a> {
    Bye,
    Threw(#[serde(borrow)] Fault<'a>),
}

/// A line and a column.
pub(crate) type Position = (u32, u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Input<'a> {
    Typed,
    Pasted,
    Piped,
    String,
    Text(#[serde(borrow)] Bytes<'a>),
    File(i32),
    Block,
}

/// An input source, as `machine/source.rs` describes one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Source<'a> {
    #[serde(borrow)]
    pub(crate) input: Input<'a>,
    pub(crate) name: Bytes<'a>,
    /// What `required` will know it by, once it has ended.
    pub(crate) identity: Bytes<'a>,
    pub(crate) serial: u32,
    pub(crate) line: Span,
    pub(crate) line_number: u32,
    /// Where this line and the next start.
    pub(crate) offsets: (u64, u64),
    /// The offset in the line of the name that was parsed last, and its length.
    pub(crate) token: (u32, u32),
    pub(crate) word_start: u32,
    pub(crate) unclosed: Option<(Unclosed, Position)>,
    pub(crate) buffer_start: u32,
    /// The outer source's `>in` and `blk`.
    pub(crate) outer: [i32; 2],
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Unclosed {
    String,
    Comment,
    SkippedText,
}

/// An open definition, as `compiler/definition.rs` describes one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Definition<'a> {
    pub(crate) named: u32,
    pub(crate) word: u32,
    #[serde(borrow)]
    pub(crate) ops: List<'a, Op>,
    /// Each with the name of the word that opened it.
    pub(crate) control: List<'a, (Control, &'a str, Position)>,
    pub(crate) locals: List<'a, (Shape, Bytes<'a>)>,
    pub(crate) began: Position,
    pub(crate) unclosed_string: Option<Position>,
    pub(crate) text: Bytes<'a>,
    pub(crate) source_depth: u16,
    pub(crate) text_from: u32,
}

/// The numbers are labels.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Control {
    Orig(u32),
    Dest(u32),
    /// Its head, and where `leave` goes.
    Do(u32, u32),
    Case(u32),
}
