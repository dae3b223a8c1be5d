//! Starts a thawed dictionary with the words that cannot be forgotten, each with the token that it had.

use alloc::vec::Vec;
use core::ops::Range;

use super::{
    layer_reader::LayerReader,
    placement::{Entry, Source, WordMap},
    provided,
};
use crate::{
    compiler::{self, Options},
    dictionary::{
        Body, Dictionary, Layers, NAME_LIMIT, Name, Note, Op, Renumbering, Role, Word, WordId,
        WordList, Xt,
    },
    error::Result,
    image::{Bytes, damaged, ensure, records},
    machine::{AsyncId, Machine, lexicon::Lexicon},
    memory::{Span, TEXT_START},
    pointer::try_arc,
    quota::Quota,
};

/// An empty layer over the template's built-in words, in which the first words will have `tokens`.
pub(super) fn numbered(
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
        let words = |range: &Range<u32>| {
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

impl LayerReader<'_> {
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

    pub(super) fn add_permanent_words(
        &mut self,
        entries: &[Entry],
        tokens: &[Xt],
        map: &WordMap,
    ) -> Result {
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
}
