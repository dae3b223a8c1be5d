//! Builds a dictionary from an image's layer, by compiling its units again in their order.

use alloc::vec::Vec;

use embassy_futures::yield_now;

use super::{
    ops::{BodyReader, recompile},
    permanent::numbered,
    placement::{self, Lacking, Placement, WordMap},
    provided::is_provided,
    revocations::Revocations,
    twins::Twins,
};
use crate::{
    dictionary::{Dictionary, Layers, NAME_LIMIT, Name, Note, Role, Word, WordId, WordList, Xt},
    error::Result,
    image::{Bytes, List, damaged, ensure, records},
    machine::{Machine, lexicon::Lexicon},
    memory::{BUFFER_LIMIT, Span, TEXT_START},
    quota::Quota,
};

/// Far more layers than flattening lets pile up.
const DEEPEST: u8 = 128;
/// How much compiling is done, in fuel, before other tasks get a turn.
const WORK_PER_TURN: usize = 10_000;

/// What holds for a dictionary and for every layer over it.
pub(super) struct Foundation {
    pub(super) map: WordMap,
    pub(super) revocations: Revocations,
}

pub(super) struct ThawedLayer {
    pub(super) dictionary: Lexicon,
    /// The image's index for each of this layer's last units.
    pub(super) units: Vec<u32>,
}

pub(super) struct LayerReader<'a> {
    pub(super) template: &'a Machine,
    pub(super) record: &'a records::Layer<'a>,
    pub(super) dictionary: Lexicon,
    pub(super) quota: &'a mut Quota,
    twins: Twins,
}

impl<'a> LayerReader<'a> {
    /// Reads a layer that lies on none.
    pub(super) async fn found(
        record: &'a records::Layer<'a>,
        template: &'a Machine,
        lacking: Lacking,
        quota: &'a mut Quota,
    ) -> Result<(ThawedLayer, Foundation)> {
        let Placement {
            entries,
            tokens,
            map,
        } = placement::place(record.permanent, &template.dictionary, lacking, quota)?;
        let dictionary = numbered(template, &tokens, record, quota)?;
        let mut reader = Self {
            template,
            record,
            dictionary,
            quota,
            twins: Twins::default(),
        };
        reader.add_permanent_words(&entries, &tokens[tokens.len() - entries.len()..], &map)?;
        reader.add_words(&map)?;
        let (dictionary, quota) = reader.edit()?;
        let (twins, revocations) = Twins::find(&template.dictionary, &entries, dictionary, *quota)?;
        reader.twins = twins;
        let foundation = Foundation { map, revocations };
        Ok((reader.finish(&foundation).await?, foundation))
    }

    pub(super) async fn extend(
        record: &'a records::Layer<'a>,
        (below, foundation): (&Lexicon, &Foundation),
        template: &'a Machine,
        quota: &'a mut Quota,
    ) -> Result<ThawedLayer> {
        ensure(
            below.depth() < DEEPEST && record.permanent.is_empty(),
            "the dictionary",
        )?;
        let mut dictionary = below.with(Layers::fork);
        dictionary.add_layer(quota)?;
        let (start, Bytes(text)) = record.text;
        let text = quota.copy(text)?;
        dictionary.edit(quota)?.restore_text(start, text)?;
        let mut reader = Self {
            template,
            record,
            dictionary,
            quota,
            twins: Twins::default(),
        };
        reader.add_words(&foundation.map)?;
        reader.finish(foundation).await
    }

    pub(super) fn edit(&mut self) -> Result<(&mut Dictionary, &mut Quota)> {
        Ok((self.dictionary.edit(self.quota)?, self.quota))
    }

    pub(super) fn link(&mut self, word: Word, token: Xt) -> Result<WordId> {
        let (dictionary, quota) = self.edit()?;
        let id = dictionary.restore_word(word, token, quota)?;
        ensure(dictionary.xt(id) == token, "the tokens").map(|()| id)
    }

    fn add_words(&mut self, map: &WordMap) -> Result {
        self.record
            .words
            .iter()
            .try_for_each(|word| self.add_word(&word?.0, map))
    }

    pub(super) fn add_word(&mut self, record: &records::Word, map: &WordMap) -> Result {
        let is_text = |span: Span| self.dictionary.text_at(span).len() == span.len as usize;
        let name = Span::new(record.name.0, record.name.1.into());
        let source = record.source.map(|(start, len)| Span { start, len });
        let text =
            TEXT_START + self.dictionary.text.start..=TEXT_START + self.dictionary.text.end();
        ensure(
            text.contains(&name.start) && is_text(name) && source.is_none_or(is_text),
            "a word",
        )?;
        let role = self
            .role(record.role, map)
            .ok_or_else(|| damaged("a word"))?;
        let mut word = Word::new(Name::stored(name), role, WordList(record.list));
        (word.immediate, word.compile_only) = (record.is_immediate, record.is_compile_only);
        word.hidden = record.is_hidden;
        let id = self.link(word, Xt(record.token.cast_signed()))?;
        let (dictionary, quota) = self.edit()?;
        source.map_or(Ok(()), |text| dictionary.restore_source(id, text, quota))
    }

    fn role(&self, record: records::Role, map: &WordMap) -> Option<Role> {
        use records::Role as Record;
        Some(match record {
            Record::Colon => Role::Colon,
            Record::Constant(cell) => Role::Constant(cell),
            Record::WideConstant(at, shape) => Role::WideConstant {
                at,
                shape: shape.into(),
            },
            Record::OpenStructure => Role::OpenStructure,
            Record::Field(offset) => Role::Field(offset),
            Record::Synonym(original) => {
                let original = map.get(original)?;
                (self.dictionary.get(original)?.list != WordList::INTERNAL)
                    .then_some(Role::Synonym(original))?
            }
            Record::Vocabulary(list) => (list > 0).then_some(Role::Vocabulary(WordList(list)))?,
            Record::Created(body, shape) => Role::Created {
                body,
                shape: shape.map(Into::into),
            },
            Record::Value(body, shape) => Role::Value {
                body,
                shape: shape.into(),
            },
            Record::Deferred(body) => Role::Deferred { body },
            Record::Marker => Role::Marker,
        })
    }

    async fn finish(mut self, foundation: &Foundation) -> Result<ThawedLayer> {
        let (record, map) = (self.record, &foundation.map);
        let (len, mut units, mut work) = (self.dictionary.len(), Vec::<u32>::new(), 0);
        for unit in record.units.iter() {
            let unit = unit?;
            let index = units.last().map_or(Some(0), |last| last.checked_add(1));
            let index = index.and_then(|next| next.checked_add(unit.skipped));
            self.quota
                .push(&mut units, index.ok_or_else(|| damaged("a definition"))?)?;
            work += self.compile(&unit, foundation)?;
            if work > WORK_PER_TURN {
                work = 0;
                yield_now().await;
            }
        }
        self.edit()?.0.drop_words_from(len);
        self.check_synonyms(&foundation.revocations)?;
        let (dictionary, quota) = self.edit()?;
        let first = dictionary.own_ranges()[0]
            .start
            .max(dictionary.permanent_len());
        for (word, id) in record.words.iter().zip((first..).map(WordId::at)) {
            if !word?.0.has_code {
                dictionary.unset_code(id)?;
            }
        }
        dictionary.restore_origins(record.words.iter().map(|word| Ok(word?.1)), quota)?;
        for file in record.included.iter() {
            let ((start, name_len), since) = file?;
            dictionary.restore_included(
                Span {
                    start,
                    len: name_len,
                },
                len.saturating_sub(since),
                quota,
            )?;
        }
        let latest = record.latest.map(|index| {
            let word = map
                .get(index)
                .filter(|&it| it.number() < len && dictionary.may_forget(it));
            word.ok_or_else(|| damaged("the dictionary"))
        });
        dictionary.restore_facts(record, latest.transpose()?)?;
        self.restore_marks(foundation)?;
        Ok(ThawedLayer {
            dictionary: self.dictionary,
            units,
        })
    }

    /// Revokes what the image or the template has, and marks the homonyms.
    fn restore_marks(&mut self, foundation: &Foundation) -> Result {
        let record = self.record;
        let (dictionary, quota) = self.edit()?;
        let words = |list: List<u32>| -> Result<_> {
            let (mut words, mut scratch) = (Vec::new(), *quota);
            for index in list.iter() {
                let word = foundation.map.get(index?);
                let word = word.filter(|it| it.number() < dictionary.len());
                scratch.extend(&mut words, word.as_slice())?;
            }
            Ok(words)
        };
        let (revoked, homonyms) = (words(record.revoked)?, words(record.homonyms)?);
        for revoked in [&revoked, &foundation.revocations.words] {
            if !revoked.iter().all(|&word| dictionary.is_revoked(word)) {
                dictionary.revoke(revoked)?;
            }
        }
        Ok(homonyms
            .into_iter()
            .try_for_each(|word| dictionary.mark_homonym(word))?)
    }

    /// Compiling a synonym compiles its original, whatever code the synonym has.
    fn check_synonyms(&self, revocations: &Revocations) -> Result {
        let [mut words, _] = self.dictionary.own_ranges();
        words.try_for_each(|index| match self.dictionary.word(WordId::at(index)).role {
            Role::Synonym(original) if !self.twins.covers(WordId::at(index)) => {
                revocations.check_word(original, &self.dictionary)
            }
            _ => Ok(()),
        })
    }

    /// Gives the fuel that it took.
    fn compile(&mut self, unit: &records::Unit, foundation: &Foundation) -> Result<usize> {
        let (map, optimise) = (&foundation.map, self.template.settings.optimise);
        let is_programs =
            |id: &WordId| !self.dictionary.get(*id).is_some_and(|it| is_provided(&it));
        let word = map
            .get(unit.word)
            .filter(|it| it.number() >= self.dictionary.own_ranges()[0].start);
        let word = word
            .filter(is_programs)
            .ok_or_else(|| damaged("a definition"))?;
        let reader = BodyReader {
            dictionary: &self.dictionary,
            words: map,
            optimise,
            quota: *self.quota,
        };
        let body = reader.read(unit.ops, core::iter::empty())?;
        if !self
            .twins
            .is_next_unit(word, &body.ops, &self.template.dictionary)?
        {
            // The template's code must go on calling what it called.
            ensure(!self.twins.covers(word), "a definition")?;
            foundation
                .revocations
                .check_ops(&body.ops, &self.dictionary)?;
        }
        let locals = unit.locals.to_vec(&mut self.quota.clone())?;
        ensure(
            locals.iter().all(|(_, name)| name.0.len() <= NAME_LIMIT),
            "a local",
        )?;
        let locals = locals
            .into_iter()
            .map(|(shape, Bytes(name))| Note::Local(shape.into(), name));
        let owner = unit.owner.and_then(|it| map.get(it)).map(Note::Owner);
        let indent = (unit.indent > 0).then_some(Note::Indent(unit.indent.min(BUFFER_LIMIT)));
        let (dictionary, quota) = self.edit()?;
        dictionary.pad_with_nameless(word, quota)?;
        recompile(
            word,
            body,
            owner.into_iter().chain(indent).chain(locals),
            optimise,
            dictionary,
            quota,
        )
    }
}
