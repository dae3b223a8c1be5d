//! Going back to how things stood before a word was added.

use super::{Dictionary, WordId, code::CodeMark, table::truncate};
use crate::{ThrowCode, error::Result, quota::Quota};

/// How things stood just before a word was added.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) code: CodeMark,
    pub(super) text: u32,
    pub(super) here: u32,
    /// How many words back the latest definition was. Zero stands for none that near.
    pub(super) latest: u16,
    pub(super) lists: u16,
}

impl Dictionary {
    pub(super) fn origin_now(&self, here: u32) -> Origin {
        Origin {
            code: self.code.mark(),
            text: self.text.end(),
            here,
            latest: self
                .facts
                .latest
                .map_or(0, |word| (self.len() - word.0).try_into().unwrap_or(0)),
            lists: self.facts.lists,
        }
    }

    /// Words that were defined inside this one must not take its code with them when they go.
    pub(super) fn protect_from_later_words(&mut self, id: WordId, quota: &mut Quota) {
        let (code, text) = (self.code.mark(), self.text.end());
        let older = (id.0 + 1).saturating_sub(self.origins.start);
        for origin in self.origins.items.iter_mut().skip(older as usize) {
            (origin.code, origin.text) = (code, text);
        }
        quota.note_work((self.len() - id.0) as usize * size_of::<Origin>());
    }

    pub(crate) fn may_forget(&self, word: WordId) -> bool {
        word.0 >= self.facts.permanent
    }

    /// Removes a word of this layer and all later ones, and returns where `here` was before it.
    ///
    /// Their code stays if some of it is running: `running` is the highest address in use.
    pub(crate) fn forget(&mut self, first: WordId, running: u32) -> Result<u32> {
        let origin = *self.origins.get(first.0).ok_or(ThrowCode::INVALID_FORGET)?;
        if let Some(forget_marks) = self.facts.forget_marks {
            forget_marks(self, first)?;
        }
        for index in (first.0..self.len()).rev() {
            self.unchain(WordId(index));
        }
        self.words.truncate(first.0);
        self.origins.truncate(first.0);
        let sources = self.sources.partition_point(|&(word, _)| word < first);
        truncate(&mut self.sources, sources);
        self.included.forget_after(first.0);
        truncate(&mut self.list_ranges, origin.lists.into());
        let latest = Some(WordId(first.0 - u32::from(origin.latest)))
            .filter(|&word| word != first && !self.is_revoked(word));
        let facts = &mut self.facts;
        (facts.stamp, facts.inherited) = (facts.stamp.successor(), facts.inherited.min(first.0));
        (facts.latest, facts.lists) = (latest, origin.lists);
        if running < origin.code.instrs {
            self.code.truncate(origin.code);
            self.text.truncate(origin.text);
        }
        Ok(origin.here)
    }
}
