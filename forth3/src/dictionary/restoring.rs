//! What freezing reads of a layer, and how thawing puts one together again.

use alloc::vec::Vec;
use core::ops::Range;

use super::{
    Dictionary, Name, Op, Renumbering, Role, Word, WordId, WordList, Xt, code::NO_CODE,
    token::Stamp,
};
use crate::{
    error::{OutOfMemory, Result},
    image::{ensure, records},
    memory::{Memory, Span, TEXT_START},
    pointer::Arc,
    quota::Quota,
};

/// Where programs' text starts, so that its addresses hold however much the built-in words have.
pub(crate) const PROGRAM_TEXT: u32 = 1 << 16;

/// Longer than any host's.
const LONGEST_PATH: u32 = 32 << 10;

impl WordId {
    /// It need not be any word's.
    pub(crate) fn at(index: u32) -> Self {
        Self(index)
    }

    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

/// Reading.
impl Dictionary {
    /// This layer and those below it, from the bottom.
    pub(crate) fn layers_upwards(&self) -> impl Iterator<Item = &Self> + Clone {
        (0..=self.depth).filter_map(|depth| self.layer_at(depth))
    }

    pub(crate) fn layer_at(&self, depth: u8) -> Option<&Self> {
        self.layers().find(|layer| layer.depth == depth)
    }

    pub(crate) fn depth(&self) -> u8 {
        self.depth
    }

    /// The layer that has the last of the words that cannot be forgotten.
    pub(crate) fn base(&self) -> &Self {
        self.layer_of_word(WordId(self.facts.permanent.saturating_sub(1)))
    }

    pub(crate) fn permanent_len(&self) -> u32 {
        self.facts.permanent
    }

    /// The indices of this layer's words that are not built in, and of its units.
    pub(crate) fn own_ranges(&self) -> [Range<u32>; 2] {
        [self.words.start..self.len(), self.code.own_units()]
    }

    /// The files that this layer knows to have been included, and how many words there were then.
    pub(crate) fn own_included(&self) -> impl Iterator<Item = (Span, u32)> {
        self.included.files()
    }

    pub(crate) fn frozen_origin(&self, word: WordId) -> Option<records::Origin> {
        let origin = self.item(word.0, |layer| &layer.origins)?;
        Some(records::Origin {
            text_len: origin.text,
            here: origin.here,
            latest: origin.latest,
            highest_list: origin.lists,
        })
    }

    /// The token that the next word would have.
    pub(crate) fn next_token(&self) -> Xt {
        self.token_of(WordId(self.len()), self.facts.stamp)
    }

    /// How many words have been added since the VM that wrote this layer was forked.
    pub(crate) fn own_word_count(&self) -> u32 {
        self.len().saturating_sub(self.facts.inherited)
    }

    pub(crate) fn last_file(&self) -> u32 {
        self.facts.last_file
    }
}

/// Building. Words come first, then their code, and last their origins.
impl Dictionary {
    pub(crate) fn renumber(&mut self, renumbering: Option<Arc<Renumbering>>) {
        self.renumbering = renumbering;
    }

    /// Gives a layer that is still empty its text.
    pub(crate) fn restore_text(&mut self, start: u32, text: Vec<u8>) -> Result {
        let below = self.below.as_deref().ok_or(OutOfMemory)?;
        let follows = match below.is_sealed {
            true => start >= below.text.end(),
            false => start == below.text.end(),
        };
        ensure(
            follows && start as usize + text.len() <= crate::memory::TEXT_LIMIT,
            "the text",
        )?;
        (self.text.start, self.text.items) = (start, text);
        Ok(())
    }

    /// Adds a word with no code, whose token has the upper half of `token` if that is free.
    pub(crate) fn restore_word(
        &mut self,
        word: Word,
        token: Xt,
        quota: &mut Quota,
    ) -> Result<WordId> {
        self.facts.stamp = Stamp::of(token);
        Ok(self.link(word, quota)?)
    }

    pub(crate) fn restore_source(&mut self, word: WordId, text: Span, quota: &mut Quota) -> Result {
        Ok(quota.push(&mut self.sources, (word, text))?)
    }

    /// No program can forget the words so far.
    pub(crate) fn make_permanent(&mut self) {
        (self.facts.permanent, self.origins.start) = (self.len(), self.len());
    }

    /// Takes a word's code from it, and leaves that where it is for those that call it.
    pub(crate) fn unset_code(&mut self, id: WordId) -> Result {
        let word = self.word_mut(id)?;
        (word.entry, word.inlining) = (NO_CODE, Default::default());
        Ok(())
    }

    /// Adds words with no name and no code, until it has `word`.
    pub(crate) fn pad_with_nameless(&mut self, word: WordId, quota: &mut Quota) -> Result {
        let name = Name::stored(Span::new(TEXT_START, 0));
        while self.len() <= word.number() {
            let nameless = Word::new(name, Role::Colon, WordList::FORTH);
            self.restore_word(nameless, self.next_token(), quota)?;
        }
        Ok(())
    }

    /// Whether some code is a marker's, and so must have a frame of its own.
    pub(crate) fn is_markers(&self, ops: &[Op]) -> bool {
        let helper = self.builtin("(marker)");
        helper.is_ok_and(|it| ops.contains(&Op::Builtin(it)))
    }

    /// Drops the nameless words that stood in for forgotten ones.
    pub(crate) fn drop_words_from(&mut self, len: u32) {
        self.words.truncate(len);
    }

    /// One for each of this layer's words that may be forgotten. None takes an older word's code or
    /// name with it.
    pub(crate) fn restore_origins(
        &mut self,
        records: impl Iterator<Item = Result<records::Origin>>,
        quota: &mut Quota,
    ) -> Result {
        let (first, mut marks) = (self.origins.start, Vec::new());
        let count = (self.len() - first) as usize;
        quota
            .clone()
            .pad(&mut marks, count, self.code.own_units().start)?;
        for (index, unit) in self
            .code
            .own_units()
            .filter_map(|it| Some((it, self.unit(it)?)))
        {
            if let Some(mark) = marks.get_mut((unit.word.0 + 1).saturating_sub(first) as usize) {
                *mark = index + 1;
            }
        }
        let name_end = |this: &Self, index: u32| match this.word(WordId(index)).name {
            Name::Stored { start, len } => (start + u32::from(len)).saturating_sub(TEXT_START),
            _ => 0,
        };
        let older = (self.words.start..first).map(|index| name_end(self, index));
        let (mut units, mut text) = (0, older.fold(self.text.start, u32::max));
        quota.reserve_exactly(&mut self.origins.items, count)?;
        for ((record, mark), index) in records.zip(marks).zip(first..) {
            let record = record?;
            let back = u32::from(record.latest);
            let is_sound = Memory::is_in_data_space(record.here)
                && back <= index - self.facts.permanent
                && record.highest_list > 0;
            ensure(is_sound, "a word")?;
            units = mark.max(units);
            let origin = super::forgetting::Origin {
                code: self.code.mark_before(units),
                text: record.text_len.max(text),
                here: record.here,
                latest: record.latest,
                lists: record.highest_list,
            };
            quota.push(&mut self.origins.items, origin)?;
            text = text.max(name_end(self, index));
        }
        Ok(())
    }

    pub(crate) fn restore_included(&mut self, name: Span, words: u32, quota: &mut Quota) -> Result {
        ensure(name.len <= LONGEST_PATH, "the included files")?;
        let text = quota.clone().copy(self.text_at(name))?;
        ensure(
            text.len() == name.len as usize && !self.has_included(&text),
            "the included files",
        )?;
        Ok(self.included.add(name, &text, words, quota)?)
    }

    pub(crate) fn restore_facts(
        &mut self,
        layer: &records::Layer,
        latest: Option<WordId>,
    ) -> Result {
        let next = Xt(layer.next_token.cast_signed());
        let inherited = self.len().saturating_sub(layer.own_words);
        let facts = &mut self.facts;
        (facts.stamp, facts.latest, facts.lists) = (Stamp::of(next), latest, layer.highest_list);
        (facts.inherited, facts.last_file) = (inherited, layer.last_file);
        ensure(
            self.next_token() == next && layer.highest_list > 0,
            "the dictionary",
        )
    }
}
