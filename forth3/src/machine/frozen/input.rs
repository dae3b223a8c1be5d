//! Input sources and open definitions in an image, and back.

use alloc::vec::Vec;

use super::{
    layer_reader::Foundation,
    ops::{BodyReader, Labels},
    provided::Mentions,
};
use crate::{
    compiler::{Control, Definition, Local, Marks, OPERATION_LIMIT, Opened},
    dictionary::{Dictionary, Label, Op, Shape},
    error::{Position, Result},
    image::{
        Bytes, ListWriter, damaged, ensure,
        records::{self, Input, Unclosed},
    },
    machine::{
        FileId, Machine, Origin, compile,
        source::{self, COMMENT, SKIPPED_TEXT, STRING, Source},
    },
    memory::{BUFFER_LIMIT, Span},
};

const UNCLOSED: [(Unclosed, &str); 3] = [
    (Unclosed::String, STRING),
    (Unclosed::Comment, COMMENT),
    (Unclosed::SkippedText, SKIPPED_TEXT),
];
const MOST_LOCALS: usize = 256;

fn record_of(at: Position) -> records::Position {
    (at.line, at.column)
}

fn position((line, column): records::Position) -> Position {
    Position { line, column }
}

impl Source {
    pub(super) fn record(&self) -> records::Source<'_> {
        let unclosed = self.unclosed.and_then(|(inside, at)| {
            Some((UNCLOSED.iter().find(|it| it.1 == inside)?.0, record_of(at)))
        });
        records::Source {
            input: match &self.origin {
                Origin::Typed => Input::Typed,
                Origin::Pasted => Input::Pasted,
                Origin::Piped => Input::Piped,
                Origin::String => Input::String,
                Origin::Text(text) => Input::Text(Bytes(text)),
                Origin::File(file) => Input::File(file.0),
                Origin::Block => Input::Block,
            },
            name: Bytes(&self.name),
            identity: Bytes(&self.identity),
            serial: self.serial,
            line: (self.line.start, self.line.len),
            line_number: self.line_number,
            offsets: (self.line_offset, self.next_offset),
            token: (
                self.token.start.wrapping_sub(self.line.start),
                self.token.len,
            ),
            word_start: self.word_start,
            unclosed,
            buffer_start: self.buffer_start,
            outer: self.outer,
        }
    }
}

impl Definition {
    pub(super) fn write(
        &self,
        list: &mut ListWriter,
        mentions: &mut Mentions,
        dictionary: &Dictionary,
    ) -> Result {
        let (mut labels, mut control) = (Labels::default(), ListWriter::default());
        let ops = self.body.ops.iter().copied();
        let ops = labels.write(ops.inspect(|&op| mentions.note_op(op, dictionary)))?;
        for open in &self.control {
            let record = match open.control {
                Control::Orig(end) => records::Control::Orig(labels.number(end)?),
                Control::Dest(head) => records::Control::Dest(labels.number(head)?),
                Control::Do { head, leave } => {
                    records::Control::Do(labels.number(head)?, labels.number(leave)?)
                }
                Control::Case { end } => records::Control::Case(labels.number(end)?),
            };
            control.push(&(record, open.by, record_of(open.at)))?;
        }
        let locals = self
            .locals
            .iter()
            .map(|it| (records::Shape::from(it.shape), Bytes(&it.name)));
        list.push(&records::Definition {
            named: self.named.number(),
            word: self.word.number(),
            ops: ops.list(),
            control: control.list(),
            locals: ListWriter::of(locals)?.list(),
            began: record_of(self.began),
            unclosed_string: self.unclosed_string.map(record_of),
            text: Bytes(&self.text),
            source_depth: self.source_depth as u16,
            text_from: self.text_from,
        })
    }
}

impl Machine {
    pub(super) fn thaw_source(&mut self, record: &records::Source) -> Result {
        let ((start, len), (token, token_len)) = (record.line, record.token);
        let is_sound = self.sources.len() < source::NESTING_LIMIT
            && start.checked_add(len).is_some()
            && token.saturating_add(token_len).max(record.word_start) <= len
            && record.buffer_start <= BUFFER_LIMIT
            && record.offsets.1 <= i64::MAX as u64;
        ensure(is_sound, "an input source")?;
        self.reserve_source()?;
        let (quota, identity) = (&mut self.quota, record.identity.0);
        let source = Source {
            origin: match record.input {
                Input::Typed => Origin::Typed,
                Input::Pasted => Origin::Pasted,
                Input::Piped => Origin::Piped,
                Input::String => Origin::String,
                Input::Text(Bytes(text)) => Origin::Text(quota.copy(text)?),
                Input::File(file) => Origin::File(FileId(file)),
                Input::Block => Origin::Block,
            },
            name: quota.copy(record.name.0)?,
            identity: quota.copy(identity)?,
            at_end: (!identity.is_empty()).then_some(Self::note_included),
            serial: record.serial,
            line: Span { start, len },
            line_number: record.line_number,
            line_offset: record.offsets.0,
            next_offset: record.offsets.1,
            token: Span {
                start: start + token,
                len: token_len,
            },
            word_start: record.word_start,
            known_column: (0, 1),
            unclosed: record
                .unclosed
                .map(|(inside, at)| (UNCLOSED[inside as usize].1, position(at))),
            buffer_start: record.buffer_start,
            outer: record.outer,
        };
        self.sources.push(source);
        Ok(())
    }

    pub(super) fn thaw_definition(
        &mut self,
        record: &records::Definition,
        foundation: &Foundation,
    ) -> Result {
        let (dictionary, quota) = (&self.dictionary, &mut self.quota);
        let is_open = |&word: &_| {
            dictionary.get(word).is_some()
                && dictionary.may_forget(word)
                && !foundation.revocations.has(word)
        };
        let word = |index| {
            foundation
                .map
                .get(index)
                .filter(is_open)
                .ok_or_else(|| damaged("the open definition"))
        };
        let (named, word) = (word(record.named)?, word(record.word)?);
        let (mut control, mut locals) = (Vec::new(), Vec::new());
        for open in record.control.iter() {
            let (open, by, at) = open?;
            let by = dictionary
                .builtin(by)
                .ok()
                .and_then(|it| dictionary.word(it).name.doc());
            let open = match open {
                records::Control::Orig(end) => Control::Orig(Label(end)),
                records::Control::Dest(head) => Control::Dest(Label(head)),
                records::Control::Do(head, leave) => Control::Do {
                    head: Label(head),
                    leave: Label(leave),
                },
                records::Control::Case(end) => Control::Case { end: Label(end) },
            };
            quota.push(
                &mut control,
                Opened {
                    control: open,
                    by: by.map_or("?", |it| it.name),
                    at: position(at),
                },
            )?;
        }
        for local in record.locals.iter() {
            let (shape, Bytes(name)) = local?;
            let local = Local {
                name: quota.copy(name)?,
                shape: shape.into(),
            };
            quota.push(&mut locals, local)?;
        }
        let reader = BodyReader {
            dictionary,
            words: &foundation.map,
            optimise: self.settings.optimise,
            quota: *quota,
        };
        let body = reader.read(record.ops, control.iter().map(|open| open.control))?;
        foundation.revocations.check_ops(&body.ops, dictionary)?;
        let is_unresolved = |op: &Op| match *op {
            Op::Local(local) | Op::SetLocal(local) => usize::from(local) < locals.len(),
            Op::RSet(_) | Op::Throw(_) => false,
            _ => true,
        };
        let marks = Marks {
            count: body.ops.iter().filter(|op| op.is_mark()).count(),
            ..Marks::default()
        };
        let is_sound = self.definitions.len() < compile::NESTING_LIMIT
            && self
                .definitions
                .last()
                .is_none_or(|outer| outer.word < named)
            && named <= word
            && !dictionary.has_code(word)
            && locals.len() <= MOST_LOCALS
            && locals.last().is_none_or(|last| last.shape == Shape::Cell)
            && body.ops.len() - marks.count < 2 * OPERATION_LIMIT
            && body.ops.iter().all(is_unresolved)
            && !dictionary.is_markers(&body.ops);
        ensure(is_sound, "the open definition")?;
        let definition = Definition {
            named,
            word,
            body,
            control,
            locals,
            began: position((record.began.0, record.began.1.min(BUFFER_LIMIT))),
            unclosed_string: record.unclosed_string.map(position),
            text: quota.copy(record.text.0)?,
            source_depth: record.source_depth.into(),
            text_from: record.text_from,
            marks,
        };
        Ok(quota.push(&mut self.definitions, definition)?)
    }
}
