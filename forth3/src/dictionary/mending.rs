//! What reloading a file needs: giving many old words new code, and new text.

use alloc::vec::Vec;

use super::{Dictionary, WordId, WordList, forgetting::Origin};
use crate::{error::Result, memory::Span, quota::Quota};

/// The top layer's origins. Each word that got code would otherwise go through all the later ones'.
pub(crate) struct Shelved(Vec<Origin>);

impl Dictionary {
    /// Where data space had come to when a word was added, unless it cannot be forgotten.
    pub(crate) fn here_before(&self, word: WordId) -> Option<u32> {
        Some(self.item(word.0, |layer| &layer.origins)?.here)
    }

    /// The last list that was made between the word before and this one.
    pub(crate) fn list_made_before(&self, word: WordId) -> Option<WordList> {
        let lists = |index| Some(self.item(index, |layer| &layer.origins)?.lists);
        let earlier = word
            .0
            .checked_sub(1)
            .and_then(lists)
            .unwrap_or(WordList::FORTH.0);
        lists(word.0).filter(|&lists| lists > earlier).map(WordList)
    }

    /// For when data space has gone back to `here`, and the words from `first` on stay.
    pub(crate) fn drop_data_of(&mut self, first: WordId, here: u32) {
        let older = first.0.saturating_sub(self.origins.start) as usize;
        self.origins
            .items
            .iter_mut()
            .skip(older)
            .for_each(|origin| origin.here = here);
    }

    /// Moves each word from `first` on to the list that `other` gives for its own.
    pub(crate) fn move_words(
        &mut self,
        first: WordId,
        other: impl Fn(WordList) -> Option<WordList>,
        quota: &mut Quota,
    ) -> Result {
        let mut has_moved = false;
        for id in (first.0..self.len()).map(WordId) {
            if let Some(list) = other(self.word(id).list) {
                if let Some(place) = list.place_among_made() {
                    self.widen_list_range(place, id.0..id.0 + 1, quota)?;
                }
                (self.word_mut(id)?.list, has_moved) = (list, true);
            }
        }
        if has_moved {
            self.rechain(self.words.items.len(), quota)?;
        }
        Ok(())
    }

    /// The words from this index on are the VM's own.
    pub(crate) fn set_first_own_word(&mut self, index: u32) {
        self.facts.inherited = index;
    }

    /// No word may be added or forgotten until they are put back.
    pub(crate) fn shelve_origins(&mut self) -> Shelved {
        Shelved(core::mem::take(&mut self.origins.items))
    }

    /// `oldest` is the first word that has been given code meanwhile.
    pub(crate) fn unshelve_origins(&mut self, shelved: Shelved, oldest: WordId, quota: &mut Quota) {
        self.origins.items = shelved.0;
        self.protect_from_later_words(oldest, quota);
    }

    /// Gives a word of this layer a text that is stored already, or none.
    pub(crate) fn share_source(
        &mut self,
        word: WordId,
        text: Option<Span>,
        quota: &mut Quota,
    ) -> Result {
        quota.reserve(&mut self.sources, 1)?;
        match (self.sources.binary_search_by_key(&word, |it| it.0), text) {
            (Ok(at), Some(text)) => self.sources[at].1 = text,
            (Ok(at), None) => _ = self.sources.remove(at),
            (Err(at), Some(text)) => self.sources.insert(at, (word, text)),
            (Err(_), None) => {}
        }
        Ok(())
    }
}
