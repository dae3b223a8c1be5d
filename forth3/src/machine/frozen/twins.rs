//! Finds the template's own definitions in an image, since only they may use what it has revoked.

use alloc::vec::Vec;

use super::{
    layer_writer::{program_units, role_record},
    ops,
    placement::{Entry, Source},
    provided::is_provided,
    revocations::Revocations,
};
use crate::{
    dictionary::{Dictionary, Op, Role, WordId},
    error::Result,
    memory::{Span, TEXT_START},
    quota::Quota,
};

/// What tells if code is the template's own. It is empty unless that has revoked a word.
#[derive(Default)]
pub(super) struct Twins {
    /// Where each of the template's words is in the new dictionary.
    words: Vec<Option<WordId>>,
    /// The template's units that are still to come, the next last.
    units: Vec<u32>,
    /// The newest word whose code has been found to be the template's.
    newest: Option<WordId>,
}

impl Twins {
    /// Carries the template's homonyms and tour over to a `dictionary` that has all its words, and finds
    /// which of those the template has revoked.
    pub(super) fn find(
        template: &Dictionary,
        entries: &[Entry],
        dictionary: &mut Dictionary,
        mut scratch: Quota,
    ) -> Result<(Self, Revocations)> {
        let (mut twins, mut revoked, mut found) = (Vec::new(), Vec::new(), Self::default());
        scratch.reserve_exactly(&mut twins, template.len() as usize)?;
        twins.extend(
            template
                .ids()
                .map(|id| (id.number() < template.built_in_len()).then_some(id)),
        );
        for (entry, id) in entries
            .iter()
            .zip((template.built_in_len()..).map(WordId::at))
        {
            if let Source::Template(theirs) = entry.source {
                twins[theirs.index()] = Some(id);
                if template.is_homonym(theirs) {
                    dictionary.mark_homonym(id)?;
                }
                // The image may have one of the host's words twice.
                if template.is_revoked(theirs) {
                    scratch.push(&mut revoked, id)?;
                }
            }
        }
        dictionary.facts.tour = template.facts.tour;
        // No machine code that was made for the template must seem to fit.
        dictionary.facts.revocations = template.facts.revocations.wrapping_add(1);
        let defined = |it: &'_ Dictionary, id: &WordId| !is_provided(&it.word(*id));
        let ours = dictionary.ids().filter(|id| defined(dictionary, id));
        for (theirs, ours) in template.ids().filter(|id| defined(template, id)).zip(ours) {
            let role = match template.word(theirs).role {
                Role::Synonym(original) => twins[original.index()].map(Role::Synonym),
                role => Some(role),
            };
            let is_same = role.and_then(role_record) == role_record(dictionary.word(ours).role);
            twins[theirs.index()] =
                (is_same && template.name(theirs) == dictionary.name(ours)).then_some(ours);
        }
        let [marked, _] = template.marked();
        for word in marked.filter_map(|id| twins[id.index()]) {
            scratch.push(&mut revoked, word)?;
        }
        let mut texts = template.layers_upwards().skip(1).map(|layer| &layer.text);
        let span = |start, len| Span::new(TEXT_START + start, len);
        if !revoked.is_empty()
            && texts.all(|it| dictionary.text_at(span(it.start, it.items.len())) == it.items)
        {
            program_units(template, 0)
                .try_for_each(|it| scratch.push(&mut found.units, it.unit))?;
            found.units.reverse();
            found.words = twins;
        }
        Ok((found, Revocations::new(revoked, dictionary)))
    }

    /// Whether a word is no newer than one whose code has been found to be the template's.
    pub(super) fn covers(&self, word: WordId) -> bool {
        Some(word) <= self.newest
    }

    /// Whether this is the next of the template's own units, as all before it have been.
    pub(super) fn is_next_unit(
        &mut self,
        word: WordId,
        ops: &[Op],
        template: &Dictionary,
    ) -> Result<bool> {
        let Self {
            words,
            units,
            newest,
        } = self;
        let Some(notes) = units.pop().and_then(|unit| template.notes(unit)) else {
            return Ok(false);
        };
        let twin = |word: WordId| *words.get(word.index())?;
        let theirs = ops::of(notes).map(|op| match op {
            Op::Call(word) => twin(word).map(Op::Call),
            Op::Builtin(word) => twin(word).map(Op::Builtin),
            _ => Some(op),
        });
        let is_same = twin(notes.word) == Some(word) && ops::are_alike(theirs, ops)?;
        match is_same {
            true => *newest = Some(word).max(*newest),
            false => units.clear(),
        }
        Ok(is_same)
    }
}
