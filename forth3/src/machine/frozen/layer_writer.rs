//! Writes a dictionary, or what one layer adds to another.

use alloc::vec::Vec;

use super::{
    ops::{self, Labels},
    provided::{self, Mention, Mentions, is_provided},
};
use crate::{
    dictionary::{Dictionary, Name, Notes, PROGRAM_TEXT, Role, WordId},
    error::{Error, Result, ThrowCode},
    image::{Bytes, ListWriter, encode, records},
    quota::Quota,
};

pub(super) fn role_record(role: Role) -> Option<records::Role> {
    use records::Role as Record;
    Some(match role {
        Role::Builtin | Role::Host(_) | Role::Async(_) => return None,
        Role::Colon => Record::Colon,
        Role::Constant(cell) => Record::Constant(cell),
        Role::WideConstant { at, shape } => Record::WideConstant(at, shape.into()),
        Role::OpenStructure => Record::OpenStructure,
        Role::Field(offset) => Record::Field(offset),
        Role::Synonym(original) => Record::Synonym(original.number()),
        Role::Vocabulary(list) => Record::Vocabulary(list.0),
        Role::Created { body, shape } => Record::Created(body, shape.map(Into::into)),
        Role::Value { body, shape } => Record::Value(body, shape.into()),
        Role::Deferred { body } => Record::Deferred(body),
        Role::Marker => Record::Marker,
    })
}

/// The units of programs' words. One whose word was forgotten, and whose index a host's word then
/// took, is left out.
pub(super) fn program_units(dictionary: &Dictionary, from: u32) -> impl Iterator<Item = Notes<'_>> {
    let units = (from..dictionary.code.unit_count()).filter_map(|unit| dictionary.notes(unit));
    units.filter(|notes| {
        !dictionary
            .get(notes.word)
            .is_some_and(|it| is_provided(&it))
    })
}

pub(super) struct LayerWriter<'a> {
    pub(super) top: &'a Dictionary,
    /// The layer of the image that it lies on. With none, all the layers under it are written too.
    pub(super) below: Option<u32>,
    pub(super) mentions: &'a mut Mentions,
}

impl LayerWriter<'_> {
    /// Any layer over this one must have been written, so that its mentions are known.
    pub(super) fn write(mut self) -> Result<Vec<u8>> {
        let top = self.top;
        let layers = top
            .layers_upwards()
            .skip(self.below.map_or(1, |_| top.depth().into()));
        let (mut text, mut included) = (Vec::new(), ListWriter::default());
        for layer in layers.clone() {
            Quota::unlimited().extend(&mut text, &layer.text.items)?;
            for (name, words) in layer.own_included() {
                included.push(&((name.start, name.len), top.len().saturating_sub(words)))?;
            }
        }
        self.mentions.note_bytes(&text, top);
        let lowest = layers.clone().next();
        let [first_word, first_unit] = lowest
            .map_or([top.len(), top.code.unit_count()], |lowest| {
                lowest.own_ranges().map(|range| range.start)
            });
        let units = self.units(first_unit)?;
        let mut words = ListWriter::default();
        for id in (first_word.max(top.permanent_len())..top.len()).map(WordId::at) {
            let origin = top.frozen_origin(id).ok_or(ThrowCode::UNSUPPORTED)?;
            words.push(&(self.word(id)?, origin))?;
        }
        let [revoked, homonyms] = top.marked();
        let revoked = revoked.inspect(|&word| self.mentions.note(word, Mention::Known));
        let revoked = ListWriter::of(revoked.map(WordId::number))?;
        let homonyms = homonyms.filter(|&word| !is_provided(&top.word(word)));
        let homonyms = ListWriter::of(homonyms.map(WordId::number))?;
        let permanent = self
            .below
            .map_or_else(|| self.permanent(), |_| Ok(ListWriter::default()))?;
        encode(&records::Layer {
            below: self.below,
            permanent: permanent.list(),
            words: words.list(),
            units: units.list(),
            text: (
                lowest.map_or(PROGRAM_TEXT, |it| it.text.start),
                Bytes(&text),
            ),
            included: included.list(),
            next_token: top.next_token().0.cast_unsigned(),
            latest: top.facts.latest.map(WordId::number),
            highest_list: top.facts.lists,
            own_words: top.own_word_count(),
            last_file: top.last_file(),
            revoked: revoked.list(),
            homonyms: homonyms.list(),
        })
    }

    fn units(&mut self, first: u32) -> Result<ListWriter> {
        let (mut units, mut next) = (ListWriter::default(), 0);
        for notes in program_units(self.top, first) {
            let ops = ops::of(notes).inspect(|&op| self.mentions.note_op(op, self.top));
            let ops = Labels::default().write(ops)?;
            let locals = notes
                .locals()
                .map(|(shape, name)| (records::Shape::from(shape), Bytes(name)));
            let (locals, place) = (
                ListWriter::of(locals)?,
                notes.entries().next().map(|it| it.place),
            );
            units.push(&records::Unit {
                skipped: notes.unit - core::mem::replace(&mut next, notes.unit + 1),
                word: notes.word.number(),
                owner: place
                    .map(|it| it.owner)
                    .filter(|&it| it != notes.word)
                    .map(WordId::number),
                indent: place.map_or(0, |it| it.indent),
                locals: locals.list(),
                ops: ops.list(),
            })?;
        }
        Ok(units)
    }

    fn word(&mut self, id: WordId) -> Result<records::Word> {
        let (top, word) = (self.top, self.top.word(id));
        let (Name::Stored { start, len }, Some(role)) = (word.name, role_record(word.role)) else {
            return Err(Error::from(ThrowCode::UNSUPPORTED));
        };
        if let Role::Synonym(original) = word.role {
            self.mentions.note(original, Mention::Needed);
        }
        Ok(records::Word {
            name: (start, len),
            role,
            token: top.xt(id).0.cast_unsigned(),
            list: word.list.0,
            is_immediate: word.immediate,
            is_compile_only: word.compile_only,
            is_hidden: word.hidden,
            has_code: top.has_code(id),
            source: top.source(id).map(|text| (text.start, text.len)),
        })
    }

    fn permanent(&mut self) -> Result<ListWriter> {
        let (top, mut list, mut next_token) = (self.top, ListWriter::default(), 0);
        let topics = provided::topics(top)?;
        for family in provided::families(top, &topics) {
            let first = WordId::at(family.start);
            if !is_provided(&top.word(first)) {
                list.push(&records::Permanent::Defined(self.word(first)?))?;
                continue;
            }
            let (token, len) = (top.xt(first), family.end - family.start);
            let named = self.mentions.named(top, family.clone(), token)?;
            let token = token.0.cast_unsigned();
            let record = records::Family {
                len,
                fingerprint: provided::fingerprint(top, family),
                first_token: (token != next_token).then_some(token),
                named: named.list(),
            };
            next_token = token.wrapping_add(len);
            list.push(&match top.word(first).role {
                Role::Builtin => records::Permanent::BuiltIn(record),
                _ => records::Permanent::Host(record),
            })?;
        }
        Ok(list)
    }
}
