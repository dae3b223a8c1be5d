//! Finds the old word, and the old word list, that each of a file's is a new version of.

use alloc::vec::Vec;

use crate::{
    dictionary::{Dictionary, Role, Word, WordId, WordList},
    error::Result,
    image::Memo,
    machine::Machine,
    quota::Quota,
};

pub(super) struct Partners {
    first_new: u32,
    /// For each new word.
    pub(super) words: Vec<Option<WordId>>,
    /// The old list for a new one's number.
    lists: Memo<WordList>,
    taken: Memo<()>,
}

/// Whether a word is what an earlier reload left of a new one, or a copy of old code. Such copies are marked as
/// compile-only, so as not to be taken for what follows `does>`, which is a hidden word with its definer's name.
pub(super) fn is_leftover(word: &Word) -> bool {
    word.hidden && (word.compile_only || matches!(word.role, Role::Synonym(_)))
}

fn file_of(word: WordId, dictionary: &Dictionary) -> Option<&[u8]> {
    let place = dictionary.notes_of(word)?.origin();
    let [name, _] = dictionary.file_at(place.file).filter(|_| place.line > 0)?;
    name.rsplit(|&byte| byte == b'/').next()
}

/// The list that a vocabulary has, or that a constant was given as soon as it was made.
fn list_of(word: WordId, dictionary: &Dictionary) -> Option<WordList> {
    let made = dictionary.list_made_before(word);
    match dictionary.word(word).role {
        Role::Vocabulary(list) => Some(list),
        Role::Constant(cell) => made.filter(|list| i32::from(list.0) == cell),
        _ => None,
    }
}

impl Partners {
    pub(super) fn find(old: &Dictionary, loaded: &Dictionary) -> Result<Self> {
        let mut this = Self {
            first_new: old.len(),
            words: Vec::new(),
            lists: Memo::default(),
            taken: Memo::default(),
        };
        let new_words = (old.len()..loaded.len()).map(WordId::at);
        Quota::unlimited().pad(&mut this.words, new_words.len(), None)?;
        // A list's name is older than its words.
        for new in new_words.clone() {
            if let Some(list) = list_of(new, loaded)
                && let Some(partner) = this.by_name(new, old, loaded)
                && let Some(old_list) = list_of(partner, loaded)
            {
                this.lists.get_or((0, list.0.into()), || Ok(old_list))?;
            }
        }
        // Where a file defines a name twice, the last goes with the last.
        for new in new_words.clone().rev() {
            this.take(new, this.by_name(new, old, loaded))?;
        }
        new_words
            .filter(|&new| !loaded.name(new).is_empty())
            .try_for_each(|new| this.pair_nameless_beside(new, old, loaded))?;
        Ok(this)
    }

    fn take(&mut self, new: WordId, partner: Option<WordId>) -> Result {
        self.words[(new.number() - self.first_new) as usize] = partner;
        partner.map_or(Ok(()), |it| {
            self.taken.get_or((it.index(), 0), || Ok(())).map(drop)
        })
    }

    fn is_free(&self, old: WordId, dictionary: &Dictionary) -> bool {
        dictionary.may_forget(old)
            && !dictionary.is_revoked(old)
            && self.taken.get((old.index(), 0)).is_none()
            && !is_leftover(&dictionary.word(old))
    }

    fn old_list(&self, list: WordList) -> Option<WordList> {
        self.lists.get((0, list.0.into())).copied()
    }

    /// The newest old word of the name that came from the same file, or else the newest of all.
    fn by_name(&self, new: WordId, old: &Dictionary, loaded: &Dictionary) -> Option<WordId> {
        let (word, name, file) = (loaded.word(new), loaded.name(new), file_of(new, loaded));
        let list = self.old_list(word.list).unwrap_or(word.list).0;
        // A list that has no name may be a new version of any.
        let lists = if list > old.facts.lists {
            WordList::FORTH.0 + 1..=old.facts.lists
        } else {
            list..=list
        };
        let mut best = None;
        for list in lists.filter(|_| !name.is_empty()) {
            old.search(name, WordList(list), &mut 0, &mut |id, candidate| {
                let found = (candidate.hidden == word.hidden && self.is_free(id, loaded))
                    .then(|| (file_of(id, loaded) == file, id));
                best = best.max(found);
                found.is_some_and(|(is_same_file, _)| is_same_file)
            });
        }
        best.map(|(_, id)| id)
    }

    /// Quotations and `:noname`s go by their order, if as many follow or precede a word as its partner.
    fn pair_nameless_beside(
        &mut self,
        new: WordId,
        old: &Dictionary,
        loaded: &Dictionary,
    ) -> Result {
        let Some(partner) = self.words[(new.number() - self.first_new) as usize] else {
            return Ok(());
        };
        for step in [1, -1] {
            let run = |from: WordId, words: core::ops::Range<u32>| {
                let numbers = core::iter::successors(Some(from.number()), move |it| {
                    it.checked_add_signed(step)
                });
                let beside = numbers
                    .skip(1)
                    .take_while(move |it| words.contains(it))
                    .map(WordId::at);
                beside.take_while(move |&it| {
                    loaded.name(it).is_empty() && file_of(it, loaded) == file_of(from, loaded)
                })
            };
            let (had, has) = (
                run(partner, 0..old.len()),
                run(new, old.len()..loaded.len()),
            );
            if had.clone().count() == has.clone().count() {
                for (old, new) in had.zip(has) {
                    if self.is_free(old, loaded)
                        && self.words[(new.number() - self.first_new) as usize].is_none()
                    {
                        self.take(new, Some(old))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether an old word and a new one both name a list.
    pub(super) fn is_list(&self, [old, new]: [WordId; 2], dictionary: &Dictionary) -> bool {
        list_of(old, dictionary).is_some()
            && list_of(new, dictionary).is_some_and(|it| self.old_list(it).is_some())
    }

    /// Puts the words that the file has added to its lists in the old ones.
    pub(super) fn join_lists(&self, loaded: &mut Machine) -> Result {
        let (first, quota) = (WordId::at(self.first_new), &mut loaded.quota);
        loaded
            .dictionary
            .edit(quota)?
            .move_words(first, |list| self.old_list(list), quota)
    }
}
