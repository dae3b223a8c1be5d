//! Builds a dictionary from an image's layer, by compiling its units again in their order.

use alloc::vec::Vec;

use embassy_futures::yield_now;

use super::{
    layer_writer::{program_units, role_record},
    ops::{self, BodyReader},
    placement::{self, Entry, Lacking, Placement, Source, WordMap},
    provided::{self, is_provided},
    revocations::{Revocations, is_markers},
};
use crate::{
    compiler::{self, Options},
    dictionary::{
        Body, Dictionary, Layers, NAME_LIMIT, Name, Note, Op, Renumbering, Role, Word, WordId,
        WordList, Xt,
    },
    error::Result,
    image::{Bytes, List, damaged, ensure, records},
    machine::{AsyncId, Machine, lexicon::Lexicon},
    memory::{BUFFER_LIMIT, Span, TEXT_START},
    pointer::try_arc,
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

/// What tells if code is the template's own. It is empty unless that has revoked a word.
#[derive(Default)]
struct Twins {
    /// Where each of the template's words is in the new dictionary.
    words: Vec<Option<WordId>>,
    /// The template's units that are still to come, the next last.
    units: Vec<u32>,
    /// The newest word whose code has been found to be the template's.
    newest: Option<WordId>,
}

pub(super) struct LayerReader<'a> {
    template: &'a Machine,
    record: &'a records::Layer<'a>,
    dictionary: Lexicon,
    quota: &'a mut Quota,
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
        let revocations = reader.take_marks(&entries)?;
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

    fn edit(&mut self) -> Result<(&mut Dictionary, &mut Quota)> {
        Ok((self.dictionary.edit(self.quota)?, self.quota))
    }

    /// Names that the image's text lacks go just under it, where they move nothing.
    fn restore_text_and_names(&mut self, entries: &[Entry]) -> Result<Vec<Name>> {
        let (template, (start, Bytes(text))) = (&self.template.dictionary, self.record.text);
        let (mut names, mut added) = (Vec::new(), Vec::new());
        for entry in entries {
            let name = match entry.source {
                Source::Template(id) if let name @ Name::Declared(_) = template.word(id).name => {
                    Err(name)
                }
                Source::Template(id) => Ok(template.name(id)),
                Source::Absent(name) => Ok(name),
                Source::Defined(word) => Err(Name::Stored {
                    start: word.name.0,
                    len: word.name.1,
                }),
            };
            let stored = |name: &[u8]| -> Result<Name> {
                ensure(name.len() <= NAME_LIMIT, "a name")?;
                let offset = |address: u32| address.checked_sub(TEXT_START)?.checked_sub(start);
                let is_there = |&at: &u32| {
                    offset(at)
                        .and_then(|it| text.get(it as usize..))
                        .is_some_and(|it| it.starts_with(name))
                };
                if let Some(address) = entry.address.filter(is_there) {
                    return Ok(Name::stored(Span::new(address, name.len())));
                }
                self.quota.clone().reserve(&mut added, name.len())?;
                added.extend(name.iter().rev());
                let address = TEXT_START
                    .wrapping_add(start)
                    .wrapping_sub(added.len() as u32);
                Ok(Name::stored(Span::new(address, name.len())))
            };
            let name = name.map_or_else(Ok, stored)?;
            self.quota.clone().push(&mut names, name)?;
        }
        let start = start
            .checked_sub(added.len() as u32)
            .ok_or_else(|| damaged("the text"))?;
        let mut whole = Vec::new();
        self.quota
            .reserve_exactly(&mut whole, added.len() + text.len())?;
        whole.extend(added.iter().rev().chain(text));
        self.edit()?.0.restore_text(start, whole)?;
        Ok(names)
    }

    fn add_permanent_words(&mut self, entries: &[Entry], tokens: &[Xt], map: &WordMap) -> Result {
        let (template, names) = (
            &self.template.dictionary,
            self.restore_text_and_names(entries)?,
        );
        let topics = provided::topics(template)?;
        let topic_of = |entry: &Entry| match entry.source {
            Source::Template(id) => topics[id.index()],
            _ => None,
        };
        let mut details = names.into_iter().zip(tokens);
        for family in entries.chunk_by(|a, b| topic_of(a) == topic_of(b)) {
            let first = self.dictionary.len();
            for (entry, (name, &token)) in family.iter().zip(&mut details) {
                let word = |role| Word::new(name, role, WordList::FORTH);
                match entry.source {
                    Source::Template(id) => {
                        self.add_provided(word(template.word(id).role), token)?
                    }
                    Source::Absent(_) => {
                        let mut word = word(Role::Async(AsyncId::ABSENT.0));
                        word.hidden = true;
                        self.add_provided(word, token)?;
                    }
                    Source::Defined(record) => self.add_word(&record, map)?,
                }
            }
            if let Some(topic) = topic_of(&family[0]) {
                let (dictionary, quota) = self.edit()?;
                dictionary.add_topic(topic, first, quota)?;
            }
        }
        self.edit()?.0.make_permanent();
        Ok(())
    }

    fn link(&mut self, word: Word, token: Xt) -> Result<WordId> {
        let (dictionary, quota) = self.edit()?;
        let id = dictionary.restore_word(word, token, quota)?;
        ensure(dictionary.xt(id) == token, "the tokens").map(|()| id)
    }

    fn add_provided(&mut self, word: Word, token: Xt) -> Result {
        let id = self.link(word, token)?;
        let ops = self.quota.clone().copy(&[Op::Builtin(id), Op::Exit])?;
        let options = Options {
            locals: 0,
            optimise: self.template.settings.optimise,
            may_inline: false,
        };
        let (dictionary, quota) = self.edit()?;
        let no_notes = None::<core::iter::Empty<Note>>;
        compiler::compile(
            id,
            Body { ops, labels: 0 },
            options,
            no_notes,
            dictionary,
            quota,
        )
        .map(drop)
    }

    fn add_words(&mut self, map: &WordMap) -> Result {
        self.record
            .words
            .iter()
            .try_for_each(|word| self.add_word(&word?.0, map))
    }

    fn add_word(&mut self, record: &records::Word, map: &WordMap) -> Result {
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

    /// Carries over the template's homonyms, revocations and tour.
    fn take_marks(&mut self, entries: &[Entry]) -> Result<Revocations> {
        let template = &self.template.dictionary;
        let (mut twins, mut revoked, mut scratch) = (Vec::new(), Vec::new(), *self.quota);
        scratch.reserve_exactly(&mut twins, template.len() as usize)?;
        twins.extend(
            template
                .ids()
                .map(|id| (id.number() < template.built_in_len()).then_some(id)),
        );
        let dictionary = self.dictionary.edit(self.quota)?;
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
                .try_for_each(|it| scratch.push(&mut self.twins.units, it.unit))?;
            self.twins.units.reverse();
            self.twins.words = twins;
        }
        Ok(Revocations::new(revoked, dictionary))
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
        let words = |list: List<u32>| {
            let indices = list.to_vec(&mut quota.clone())?;
            let mut words = Vec::new();
            quota.clone().reserve_exactly(&mut words, indices.len())?;
            words.extend(
                indices
                    .into_iter()
                    .filter_map(|it| map.get(it))
                    .filter(|it| it.number() < len),
            );
            Ok::<_, crate::Error>(words)
        };
        for revoked in [&words(record.revoked)?, &foundation.revocations.words] {
            if !revoked.iter().all(|&word| dictionary.is_revoked(word)) {
                dictionary.revoke(revoked)?;
            }
        }
        words(record.homonyms)?
            .into_iter()
            .try_for_each(|word| dictionary.mark_homonym(word))?;
        Ok(ThawedLayer {
            dictionary: self.dictionary,
            units,
        })
    }

    /// Compiling a synonym compiles its original, whatever code the synonym has.
    fn check_synonyms(&self, revocations: &Revocations) -> Result {
        let [mut words, _] = self.dictionary.own_ranges();
        words.try_for_each(|index| match self.dictionary.word(WordId::at(index)).role {
            Role::Synonym(original) if Some(WordId::at(index)) > self.twins.newest => {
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
        if !self.is_templates(word, &body.ops)? {
            // The template's code must go on calling what it called.
            ensure(Some(word) > self.twins.newest, "a definition")?;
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
        while dictionary.len() <= word.number() {
            let nameless = Name::stored(Span::new(TEXT_START, 0));
            dictionary.restore_word(
                Word::new(nameless, Role::Colon, WordList::FORTH),
                dictionary.next_token(),
                quota,
            )?;
        }
        recompile(
            word,
            body,
            owner.into_iter().chain(indent).chain(locals),
            optimise,
            dictionary,
            quota,
        )
    }

    /// Whether this is the next of the template's own units, as all before it have been.
    fn is_templates(&mut self, word: WordId, ops: &[Op]) -> Result<bool> {
        let Twins {
            words,
            units,
            newest,
        } = &mut self.twins;
        let Some(notes) = units
            .pop()
            .and_then(|unit| self.template.dictionary.notes(unit))
        else {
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
        may_inline: !is_markers(&body.ops, dictionary),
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

/// An empty layer over the template's built-in words, in which the first words will have `tokens`.
fn numbered(
    template: &Machine,
    tokens: &[Xt],
    record: &records::Layer,
    quota: &mut Quota,
) -> Result<Lexicon> {
    let (lexicon, len) = (
        &template.dictionary,
        tokens.len() + record.words.iter().count(),
    );
    let shift = (record.next_token as u16).wrapping_sub(len as u16);
    let keeps_bottom = (0..lexicon.built_in_len())
        .map(WordId::at)
        .all(|id| lexicon.xt(id) == tokens[id.index()]);
    let is_in_place = |(token, index): (&Xt, u32)| match index < lexicon.built_in_len() {
        true => *token == Xt::at_first(WordId::at(index)),
        false => token.0 as u16 == index as u16,
    };
    let renumbering = match shift == 0 && tokens.iter().zip(0..).all(is_in_place) {
        true => None,
        false => Some(try_arc(Renumbering::new(
            quota.copy(tokens)?,
            shift,
            quota,
        )?)?),
    };
    let mut dictionary = lexicon.with(Layers::bottom);
    if !keeps_bottom {
        // Some built-in words have others' tokens in their code.
        let (bottom, declarations) = (&dictionary, lexicon.declarations());
        let words = |range: &core::ops::Range<u32>| {
            declarations[range.start as usize..range.end as usize]
                .iter()
                .copied()
        };
        let topics = || {
            bottom
                .topics()
                .map(|topic| (topic.name, words(&topic.words)))
        };
        let prepare = |it: &mut Dictionary| it.renumber(renumbering.clone());
        let afresh = Machine::compile_built_in_words(
            lexicon.word_sets(),
            topics,
            prepare,
            template.settings,
        )?;
        quota.charge(afresh.footprint())?;
        dictionary = afresh.with(Layers::bottom);
    }
    dictionary.add_layer(quota)?;
    dictionary.edit(quota)?.renumber(renumbering);
    Ok(dictionary)
}
