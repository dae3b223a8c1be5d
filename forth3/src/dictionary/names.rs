//! Finding a word by its name, through hash chains that start at their newest word.
//!
//! Built-in words have chains of their own, so that no number of definitions slows the compiler's
//! search for one.

use super::{Dictionary, NAME_LIMIT, Role, WordId, WordList, word::END_OF_CHAIN};
use crate::{error::Result, quota::Quota};

/// The chains of other words are rebuilt when there are this many more words than chains.
const SPARE_WORDS: usize = 64;
const FIRST_CHAINS: usize = 8;
/// About what passing one word in a chain costs, in bytes copied, beside reading its name.
const LINK_WORK: usize = 8;

/// FNV-1a, blind to the bit that tells upper case from lower.
fn hash(name: &[u8], list: WordList) -> usize {
    let hash = name
        .iter()
        .fold(0x811c_9dc5 ^ u32::from(list.0), |hash, &byte| {
            (hash ^ u32::from(byte | 0x20)).wrapping_mul(0x0100_0193)
        });
    (hash ^ hash >> 15) as usize
}

/// Which of the two sets of chains.
#[derive(Clone, Copy)]
enum Chains {
    BuiltIn,
    Others,
}

impl Dictionary {
    pub(super) fn make_chains(&mut self, built_in: usize, quota: &mut Quota) -> Result {
        let counts = [(built_in / 2).next_power_of_two(), FIRST_CHAINS];
        for (chains, count) in self.chains.iter_mut().zip(counts) {
            quota.pad(chains, count, END_OF_CHAIN)?;
        }
        Ok(())
    }

    /// The newest word of that name, which may be a synonym. Adds what the search cost to `work`,
    /// as so many bytes copied.
    pub(crate) fn find(&self, name: &[u8], list: WordList, work: &mut usize) -> Option<WordId> {
        self.find_among(&[Chains::Others, Chains::BuiltIn], name, list, work)
    }

    /// A built-in word, whatever programs have defined since.
    pub(crate) fn builtin(&self, name: &str) -> Result<WordId> {
        [WordList::INTERNAL, WordList::FORTH]
            .into_iter()
            .find_map(|list| self.find_among(&[Chains::BuiltIn], name.as_bytes(), list, &mut 0))
            .ok_or_else(|| Self::unknown(name.as_bytes()))
    }

    fn find_among(
        &self,
        among: &[Chains],
        name: &[u8],
        list: WordList,
        work: &mut usize,
    ) -> Option<WordId> {
        if name.len() > NAME_LIMIT {
            return None;
        }
        let hash = hash(name, list);
        for &chains in among {
            let chains = &self.chains[chains as usize];
            let mut index = chains[hash & (chains.len() - 1)];
            *work += name.len();
            while let Some(word) = self.words.get(index as usize) {
                if word.list == list
                    && !word.hidden
                    && self.name_of(word).eq_ignore_ascii_case(name)
                {
                    return Some(WordId(index));
                }
                *work = work.saturating_add(LINK_WORK + name.len());
                index = word.older;
            }
        }
        None
    }

    /// Where the chain that a word belongs in starts, if it has a name.
    fn chain_of(&mut self, id: WordId) -> Option<&mut u32> {
        let (word, name) = (&self[id], self.name(id));
        let hash = (!name.is_empty()).then(|| hash(name, word.list))?;
        let chains = match word.role {
            Role::Builtin => &mut self.chains[Chains::BuiltIn as usize],
            _ => &mut self.chains[Chains::Others as usize],
        };
        let mask = chains.len() - 1;
        Some(&mut chains[hash & mask])
    }

    pub(super) fn chain(&mut self, id: WordId) {
        if let Some(chain) = self.chain_of(id) {
            self[id].older = core::mem::replace(chain, id.0);
        }
    }

    /// Takes out the newest word.
    pub(super) fn unchain(&mut self, id: WordId) {
        let older = self[id].older;
        if let Some(chain) = self.chain_of(id) {
            *chain = older;
        }
    }

    /// Keeps the chains short, before a word is added.
    pub(super) fn spread_chains(&mut self, quota: &mut Quota) -> Result {
        let chains = &mut self.chains[Chains::Others as usize];
        if self.words.len() - self.built_in as usize > chains.len() + SPARE_WORDS {
            let more = (2 * self.words.len()).next_power_of_two();
            quota.pad(chains, more, END_OF_CHAIN)?;
            chains.fill(END_OF_CHAIN);
            quota.note_work(self.text.len() + self.words.len() * LINK_WORK);
            (self.built_in..self.len()).for_each(|index| self.chain(WordId(index)));
        }
        Ok(())
    }
}
