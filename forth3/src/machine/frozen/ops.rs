//! Plain operations in an image, and back.

use alloc::vec::Vec;

use super::placement::WordMap;
use crate::{
    compiler::{self, Control, OPERATION_LIMIT, Options},
    dictionary::{Body, COMMON, Dictionary, Label, Note, Notes, Op, Role, Shape, Shortcut, WordId},
    error::{Result, ThrowCode},
    image::{List, ListWriter, damaged, ensure, records},
    machine::{Implementation, lexicon::Lexicon},
    quota::Quota,
};

/// A definition's operations, with their marks and once its return stack has been resolved.
const MOST_OPERATIONS: usize = 8 * OPERATION_LIMIT;
/// How far below the top a float is ever reached for.
const FLOAT_REACH: u8 = 2;

impl From<Shape> for records::Shape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Cell => Self::Cell,
            Shape::Double => Self::Double,
            Shape::Float => Self::Float,
        }
    }
}

impl From<records::Shape> for Shape {
    fn from(shape: records::Shape) -> Self {
        match shape {
            records::Shape::Cell => Self::Cell,
            records::Shape::Double => Self::Double,
            records::Shape::Float => Self::Float,
        }
    }
}

/// A unit's operations, whose lines and tokens count from zero again.
pub(in crate::machine) fn of(notes: Notes<'_>) -> impl Iterator<Item = Op> {
    let (mut line, mut token) = (0_u32, 0_u32);
    notes.from(notes.start).filter_map(move |(note, _)| {
        let step = |last: &mut u32, by| {
            *last = last.wrapping_add(by);
            *last
        };
        match note {
            Note::Op(Op::Line(by)) => Some(Op::Line(step(&mut line, by))),
            Note::Op(Op::Token(by)) => Some(Op::Token(step(&mut token, by))),
            Note::Op(op) => Some(op),
            _ => None,
        }
    })
}

/// The word that an operation runs.
pub(super) fn callee(op: Op) -> Option<WordId> {
    match op {
        Op::Call(word) | Op::Builtin(word) | Op::Leaf(word) | Op::Fail(word) => Some(word),
        _ => None,
    }
}

/// Numbers labels as they first appear, so that there are no more than there are operations.
#[derive(Default)]
pub(super) struct Labels {
    numbers: Vec<Option<u32>>,
    count: u32,
}

impl Labels {
    pub(super) fn number(&mut self, label: Label) -> Result<u32> {
        Quota::unlimited().pad(&mut self.numbers, label.index() + 1, None)?;
        Ok(*self.numbers[label.index()].get_or_insert_with(|| {
            self.count += 1;
            self.count - 1
        }))
    }

    fn renumber(&mut self, mut op: Op) -> Result<Op> {
        if let Some(label) = op.label_mut() {
            label.0 = self.number(*label)?;
        }
        Ok(op)
    }

    pub(super) fn write(&mut self, ops: impl Iterator<Item = Op>) -> Result<ListWriter> {
        let mut list = ListWriter::default();
        for op in ops {
            list.push(&record_of(self.renumber(op)?)?)?;
        }
        Ok(list)
    }
}

/// Whether `ours` would have been read as `theirs`, but for where they came from.
pub(super) fn are_alike(ours: impl Iterator<Item = Option<Op>>, theirs: &[Op]) -> Result<bool> {
    let (mut labels, mut theirs) = (Labels::default(), theirs.iter().filter(|op| !op.is_mark()));
    for op in ours.filter(|op| !op.is_some_and(Op::is_mark)) {
        let op = op.map(|op| labels.renumber(op)).transpose()?;
        if op.is_none() || op.as_ref() != theirs.next() {
            return Ok(false);
        }
    }
    Ok(theirs.next().is_none())
}

fn record_of(op: Op) -> Result<records::Op> {
    use records::Op as Record;
    Ok(match op {
        Op::Literal(cell) => Record::Literal(cell),
        Op::Call(word) => Record::Call(word.number()),
        Op::Builtin(word) | Op::Leaf(word) | Op::Fail(word) => Record::Use(word.number()),
        Op::Label(label) => Record::Label(label.0),
        Op::Head(label) => Record::Head(label.0),
        Op::Jump(label) => Record::Jump(label.0),
        Op::JumpIfZero(label) => Record::JumpIfZero(label.0),
        Op::Loop(label) => Record::Loop(label.0),
        Op::PlusLoop(label) => Record::PlusLoop(label.0),
        Op::Pick(depth) => Record::Pick(depth),
        Op::Roll(depth) => Record::Roll(depth),
        Op::RPick(depth) => Record::RPick(depth),
        Op::RSet(depth) => Record::RSet(depth),
        Op::RDrop(count) => Record::RDrop(count),
        Op::FloatPick(depth) => Record::FloatPick(depth),
        Op::FloatRoll(depth) => Record::FloatRoll(depth),
        Op::FloatLiteral(offset) => Record::FloatLiteral(offset),
        Op::Throw(code) => Record::Throw(code.0),
        Op::Local(local) => Record::Local(local),
        Op::SetLocal(local) => Record::SetLocal(local),
        Op::VaryingR => Record::VaryingR,
        Op::File(offset) => Record::File(offset),
        Op::Line(line) => Record::Line(line),
        Op::Token(offset) => Record::Token(offset),
        _ => {
            let place = COMMON.iter().position(|&common| common == op);
            Record::Common(place.ok_or(ThrowCode::UNSUPPORTED)? as u8)
        }
    })
}

/// What has been seen of a label.
#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Never,
    BranchedTo,
    Placed,
    Head,
}

/// Reads one body, and checks that it is shaped as the compiler makes them.
pub(super) struct BodyReader<'a> {
    pub(super) dictionary: &'a Lexicon,
    pub(super) words: &'a WordMap,
    pub(super) optimise: bool,
    pub(super) quota: Quota,
}

impl BodyReader<'_> {
    /// `open` are the control structures of a definition that is not finished.
    pub(super) fn read(
        mut self,
        records: List<records::Op>,
        open: impl Iterator<Item = Control>,
    ) -> Result<Body> {
        let (mut ops, mut seen) = (Vec::new(), Vec::new());
        for record in records.iter() {
            ensure(ops.len() < MOST_OPERATIONS, "a definition")?;
            let op = self.op(record?).ok_or_else(|| damaged("an operation"))?;
            self.note(op, &mut seen)?;
            self.quota.push(&mut ops, op)?;
        }
        // Each as the word that closes it will use its labels.
        for control in open {
            match control {
                Control::Orig(end) | Control::Case { end } => {
                    self.note(Op::Label(end), &mut seen)?
                }
                Control::Dest(head) => self.note(Op::Loop(head), &mut seen)?,
                Control::Do { head, leave } => {
                    self.note(Op::Loop(head), &mut seen)?;
                    self.note(Op::Label(leave), &mut seen)?;
                }
            }
        }
        ensure(!seen.contains(&Seen::BranchedTo), "a branch")?;
        Ok(Body {
            ops,
            labels: seen.len() as u32,
        })
    }

    fn note(&mut self, mut op: Op, seen: &mut Vec<Seen>) -> Result {
        let Some(&mut label) = op.label_mut() else {
            return Ok(());
        };
        if label.index() == seen.len() {
            self.quota.push(seen, Seen::Never)?;
        }
        let seen = seen
            .get_mut(label.index())
            .ok_or_else(|| damaged("a branch"))?;
        *seen = match (op, *seen) {
            (Op::Label(_), Seen::Never | Seen::BranchedTo) => Seen::Placed,
            (Op::Head(_), Seen::Never) => Seen::Head,
            (Op::Jump(_) | Op::JumpIfZero(_), Seen::Never | Seen::BranchedTo) => Seen::BranchedTo,
            (Op::Jump(_) | Op::JumpIfZero(_) | Op::Loop(_) | Op::PlusLoop(_), Seen::Head) => {
                Seen::Head
            }
            _ => return Err(damaged("a branch")),
        };
        Ok(())
    }

    fn op(&self, record: records::Op) -> Option<Op> {
        use records::Op as Record;
        Some(match record {
            Record::Common(place) => *COMMON.get(usize::from(place))?,
            Record::Literal(cell) => Op::Literal(cell),
            Record::Call(word) => Op::Call(self.words.get(word)?),
            Record::Use(word) => self.use_of(self.words.get(word)?)?,
            Record::Label(label) => Op::Label(Label(label)),
            Record::Head(label) => Op::Head(Label(label)),
            Record::Jump(label) => Op::Jump(Label(label)),
            Record::JumpIfZero(label) => Op::JumpIfZero(Label(label)),
            Record::Loop(label) => Op::Loop(Label(label)),
            Record::PlusLoop(label) => Op::PlusLoop(Label(label)),
            Record::Pick(depth @ ..=Op::MAX_REACH) => Op::Pick(depth),
            Record::Roll(depth @ ..=Op::MAX_REACH) => Op::Roll(depth),
            Record::RPick(depth) => Op::RPick(depth),
            Record::RSet(depth) => Op::RSet(depth),
            Record::RDrop(count @ 1..) => Op::RDrop(count),
            Record::FloatPick(depth @ ..=FLOAT_REACH) => Op::FloatPick(depth),
            Record::FloatRoll(depth @ ..=FLOAT_REACH) => Op::FloatRoll(depth),
            Record::FloatLiteral(at) => {
                self.dictionary.float_at(at).map(|_| Op::FloatLiteral(at))?
            }
            Record::Throw(code) if code != 0 => Op::Throw(ThrowCode(code)),
            Record::Local(local) => Op::Local(local),
            Record::SetLocal(local) => Op::SetLocal(local),
            Record::VaryingR => Op::VaryingR,
            Record::File(offset) => Op::File(offset),
            Record::Line(line) => Op::Line(line),
            Record::Token(offset) => Op::Token(offset),
            _ => return None,
        })
    }

    fn use_of(&self, word: WordId) -> Option<Op> {
        let Some(declaration) = self.dictionary.declaration(word) else {
            let is_hosts = matches!(
                self.dictionary.get(word)?.role,
                Role::Host(_) | Role::Async(_)
            );
            return is_hosts.then_some(Op::Builtin(word));
        };
        let shortcut = declaration
            .heading
            .manner
            .shortcut
            .filter(|_| self.optimise);
        Some(match (declaration.implementation, shortcut) {
            (_, Some(Shortcut::Leaf(_))) => Op::Leaf(word),
            (Implementation::Ops(_) | Implementation::Forth(_), _) => Op::Call(word),
            (Implementation::Failing(_), _) => Op::Fail(word),
            _ => Op::Builtin(word),
        })
    }
}

/// Gives a word of the top layer a body from an image, and gives the fuel that this took.
pub(super) fn recompile<'a>(
    word: WordId,
    body: Body,
    preface: impl Iterator<Item = Note<'a>>,
    optimise: bool,
    dictionary: &mut Dictionary,
    quota: &mut Quota,
) -> Result<usize> {
    ensure(
        compiler::is_resolved(&body, &mut quota.clone())?,
        "a definition",
    )?;
    let options = Options {
        locals: 0,
        optimise,
        may_inline: !dictionary.is_markers(&body.ops),
    };
    dictionary.unset_code(word)?;
    compiler::compile_resolved(
        word,
        body,
        options,
        Some(preface),
        dictionary,
        *quota,
        quota,
    )
}
