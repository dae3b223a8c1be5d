//! The dictionary: flat tables of words, names and code, which a fork shares until it writes.

mod code;
mod included;
mod names;
mod op;
mod token;
mod word;

use alloc::vec::Vec;
use core::ops::Range;

pub(crate) use code::{Code, Emitted, HALT, Site, Translation};
use code::{CodeMark, NO_CODE};
use included::Included;
pub(crate) use op::{Body, Label, Op};
use token::Stamp;
pub use token::Xt;
pub(crate) use token::find_token;
pub use word::WordDoc;
pub(crate) use word::{Effect, Name, Role, Shape, Word, WordId, WordList};

use crate::{
    Error, ThrowCode,
    error::{EXCERPT_LIMIT, OutOfMemory, Printable, Result},
    memory::{Span, TEXT_LIMIT, TEXT_START},
    quota::{Charged, Quota, footprint, shrink},
};

pub(crate) const NAME_LIMIT: usize = 255;
const WORD_LIMIT: usize = 1 << 24;
const CODE_LIMIT: usize = 1 << 28;

/// How things stood just before a word was added: what forgetting it goes back to.
#[derive(Clone, Copy)]
struct Origin {
    code: CodeMark,
    text: u32,
    here: u32,
    latest: Option<WordId>,
    lists: u16,
    /// The text of its definition.
    source: Span,
}

/// A run of built-in or host words that `help` lists together.
#[derive(Clone)]
pub(crate) struct TopicRange {
    pub(crate) name: &'static str,
    pub(crate) words: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Dictionary {
    words: Vec<Word>,
    /// One for each word that a program may forget, which are the last ones.
    origins: Vec<Origin>,
    /// The newest word of each hash chain, in two sets. The length of each is a power of two.
    chains: [Vec<u32>; 2],
    /// How many words are built in. They are the first.
    built_in: u32,
    /// What new words' tokens are made with.
    stamp: Stamp,
    pub(crate) topics: Vec<TopicRange>,
    /// Names, literals and source text. Programs can read it.
    pub(crate) text: Vec<u8>,
    pub(crate) code: Code,
    /// The newest definition, which `immediate` and `does>` change.
    pub(crate) latest: Option<WordId>,
    /// The highest word list so far.
    pub(crate) lists: u16,
    /// For each list that a program has made, a range of words that takes in all of that list's.
    list_ranges: Vec<Range<u32>>,
    /// The word that `catch` calls, kept here because it is too hot to look up by name.
    pub(crate) guarded: WordId,
    included: Included,
    /// What `help` prints when no name follows it, if the host has a text of its own.
    pub(crate) tour: Option<&'static str>,
}

impl Dictionary {
    pub(crate) fn new(expected_words: usize, spare: u16, quota: &mut Quota) -> Result<Self> {
        let mut dictionary = Self {
            code: Code::new(quota)?,
            lists: WordList::FORTH.0,
            ..Self::default()
        };
        quota.reserve(&mut dictionary.words, expected_words + usize::from(spare))?;
        if spare > 0 {
            dictionary.reserve_tables(expected_words, spare.into(), quota)?;
        }
        dictionary.make_chains(expected_words, quota)?;
        Ok(dictionary)
    }

    /// The factors are what a built-in word and a definition of one line take, on average.
    fn reserve_tables(&mut self, built_in: usize, spare: usize, quota: &mut Quota) -> Result {
        quota.reserve(&mut self.code.instrs, built_in * 13 / 4 + spare * 14)?;
        quota.reserve(&mut self.code.ops, (built_in + spare) * 2)?;
        quota.reserve(&mut self.code.entries, built_in + spare)?;
        quota.reserve(&mut self.code.units, built_in + spare)?;
        Ok(quota.reserve(&mut self.origins, spare)?)
    }

    pub(crate) fn len(&self) -> u32 {
        self.words.len() as u32
    }

    /// Every word, oldest first.
    pub(crate) fn ids(
        &self,
    ) -> impl DoubleEndedIterator<Item = WordId> + ExactSizeIterator + use<> {
        (0..self.len()).map(WordId)
    }

    pub(crate) fn id_at(&self, index: usize) -> Option<WordId> {
        (index < self.words.len()).then_some(WordId(index as u32))
    }

    pub(crate) fn resolve(&self, xt: Xt) -> Result<WordId> {
        find_token(&self.words, xt).ok_or_else(Self::invalid_xt)
    }

    pub(crate) fn xt(&self, id: WordId) -> Xt {
        self[id].stamp.token_of(id)
    }

    pub(crate) fn words(&self) -> &[Word] {
        &self.words
    }

    /// The words that are older than a token's, newest first: all, if it is no word's token.
    pub(crate) fn older_than(&self, xt: Xt) -> impl Iterator<Item = WordId> + use<> {
        let end = find_token(&self.words, xt).map_or(self.len(), |word| word.0);
        (0..end).rev().map(WordId)
    }

    /// As [`Self::older_than`], leaving out what is known to be in other lists.
    pub(crate) fn older_near(
        &self,
        list: WordList,
        xt: Xt,
    ) -> impl Iterator<Item = WordId> + use<> {
        let end = find_token(&self.words, xt).map_or(self.len(), |word| word.0);
        let range = match list.place_among_made() {
            Some(place) => self.list_ranges.get(place).cloned().unwrap_or_default(),
            None => 0..end,
        };
        (range.start..range.end.min(end)).rev().map(WordId)
    }

    pub(crate) fn invalid_xt() -> Error {
        Error::new(ThrowCode::INVALID_ADDRESS, "invalid execution token")
    }

    /// A word that code refers to, unless it has been forgotten since.
    pub(crate) fn get(&self, id: WordId) -> Option<&Word> {
        self.words.get(id.index())
    }

    pub(crate) fn name(&self, id: WordId) -> &[u8] {
        self.get(id).map_or(&[], |word| self.name_of(word))
    }

    /// A word's name as a message gives it.
    pub(crate) fn shown_name(&self, id: WordId) -> Printable<'_> {
        Printable(match self.name(id) {
            b"" => b":noname",
            name => name,
        })
    }

    fn name_of(&self, word: &Word) -> &[u8] {
        match word.name {
            Name::Declared(doc) => doc.name.as_bytes(),
            #[cfg(not(feature = "help-text"))]
            Name::Bare(name) => name.as_bytes(),
            Name::Stored { start, len } => {
                let place = Span::new(start, len.into()).within(TEXT_START);
                self.text.get(place).unwrap_or_default()
            }
        }
    }

    /// The word that a synonym stands for, or else the word itself.
    pub(crate) fn meaning(&self, id: WordId) -> WordId {
        match self[id].role {
            Role::Synonym(original) => original,
            _ => id,
        }
    }

    pub(crate) fn has_included(&self, path: &[u8]) -> bool {
        self.included.contains(path, &self.text)
    }

    pub(crate) fn note_included(&mut self, path: &[u8], quota: &mut Quota) -> Result {
        let name = self.store(path, quota)?;
        Ok(self.included.add(name, self.len(), &self.text, quota)?)
    }

    pub(crate) fn unknown(name: &[u8]) -> Error {
        let name = &name[..name.len().min(EXCERPT_LIMIT)];
        // Text that is pasted from a page or a log has characters that the eye does not notice.
        let opening = match name {
            _ if name.windows(2).any(|pair| pair == "\u{a0}".as_bytes()) => {
                "unknown word, with a no-break space in it: "
            }
            _ if name
                .windows(3)
                .any(|three| matches!(three, [0xe2, 0x80, 0x98..=0x9d])) =>
            {
                "unknown word, with a curly quote in it: "
            }
            _ => "unknown word: ",
        };
        Error::naming(ThrowCode::UNKNOWN_WORD, opening, name)
    }

    /// Adds to the read-only text.
    pub(crate) fn store(&mut self, bytes: &[u8], quota: &mut Quota) -> Result<Span> {
        if self.text.len() + bytes.len() > TEXT_LIMIT {
            return Err(OutOfMemory.into());
        }
        let span = Span::new(TEXT_START + self.text.len() as u32, bytes.len());
        quota.extend(&mut self.text, bytes)?;
        Ok(span)
    }

    /// Adds a word that cannot be forgotten, and so neither can any older one.
    pub(crate) fn add_permanent(&mut self, word: Word, quota: &mut Quota) -> Result<WordId> {
        let id = self.link(word, quota)?;
        self.origins.clear();
        self.latest = None;
        Ok(id)
    }

    /// Adds a program's word, which has no code yet.
    pub(crate) fn add(
        &mut self,
        name: &[u8],
        role: Role,
        list: WordList,
        here: u32,
        quota: &mut Quota,
    ) -> Result<WordId> {
        if name.len() > NAME_LIMIT {
            return Err(Error::new(
                ThrowCode::NAME_TOO_LONG,
                "a name may have at most 255 characters",
            ));
        }
        let (code, text) = (self.code.mark(), self.text.len() as u32);
        let origin = Origin {
            code,
            text,
            here,
            latest: self.latest,
            lists: self.lists,
            source: Span::default(),
        };
        quota.reserve(&mut self.origins, 1)?;
        let mut word = Word::new(Name::stored(self.store(name, quota)?), role, list);
        word.hidden = true;
        let id = self.link(word, quota)?;
        self.origins.push(origin);
        Ok(id)
    }

    fn link(&mut self, word: Word, quota: &mut Quota) -> Result<WordId> {
        if self.words.len() == WORD_LIMIT {
            return Err(OutOfMemory.into());
        }
        quota.reserve(&mut self.words, 1)?;
        quota.reserve(&mut self.code.entries, 1)?;
        self.spread_chains(quota)?;
        let id = WordId(self.len());
        if let Some(place) = word.list.place_among_made() {
            quota.pad(&mut self.list_ranges, place + 1, 0..0)?;
            let range = &mut self.list_ranges[place];
            let start = if range.end == 0 {
                id.0
            } else {
                range.start.min(id.0)
            };
            *range = start..id.0 + 1;
        }
        while find_token(&self.words, self.stamp.token_of(id)).is_some() {
            self.stamp = self.stamp.successor();
        }
        self.built_in += u32::from(matches!(word.role, Role::Builtin));
        self.words.push(Word {
            stamp: self.stamp,
            ..word
        });
        self.code.entries.push(NO_CODE);
        self.chain(id);
        Ok(id)
    }

    /// Gives a word its code, and the operations to inline in place of a call, if any.
    pub(crate) fn set_code(
        &mut self,
        id: WordId,
        code: &Translation,
        inline: Option<&[Op]>,
        quota: &mut Quota,
    ) -> Result {
        if self.code.instrs.len() + code.instrs.len() > CODE_LIMIT {
            return Err(OutOfMemory.into());
        }
        // Both of the steps that follow go through what is newer than the word.
        quota.note_work((self.words.len() - id.index()) * size_of::<Origin>());
        self.code.append(id, code, quota)?;
        // Where memory is short, the word is called instead.
        let inline = inline
            .filter(|ops| quota.reserve(&mut self.code.ops, ops.len()).is_ok())
            .unwrap_or_default();
        let inline_start = self.code.ops.len() as u32;
        let word = &mut self[id];
        (word.effect, word.inline_start, word.inline_len) =
            (code.effect, inline_start, inline.len() as u8);
        self.code.ops.extend_from_slice(inline);
        self.protect_from_later_words(id);
        Ok(())
    }

    /// Words that were defined inside this one must not take its code with them when they go.
    fn protect_from_later_words(&mut self, id: WordId) {
        let (code, text) = (self.code.mark(), self.text.len() as u32);
        let later = self.words.len() - 1 - id.index();
        for origin in self.origins.iter_mut().rev().take(later) {
            (origin.code, origin.text) = (code, text);
        }
    }

    pub(crate) fn inline_ops(&self, id: WordId) -> Option<&[Op]> {
        let word = self.get(id)?;
        let start = word.inline_start as usize;
        self.code
            .ops
            .get(start..start + usize::from(word.inline_len))
            .filter(|ops| !ops.is_empty())
    }

    pub(crate) fn effect(&self, id: WordId) -> Effect {
        self.get(id).map(|word| word.effect).unwrap_or_default()
    }

    /// Whether a backtrace names the word even where it was inlined.
    pub(crate) fn shows_in_backtraces(&self, id: WordId) -> bool {
        self.get(id)
            .is_some_and(|word| matches!(word.role, Role::Colon))
    }

    fn origin_index(&self, id: WordId) -> Option<usize> {
        (id.index() + self.origins.len())
            .checked_sub(self.words.len())
            .filter(|&at| at < self.origins.len())
    }

    pub(crate) fn set_source(&mut self, id: WordId, text: &[u8], quota: &mut Quota) -> Result {
        if let Some(at) = self.origin_index(id) {
            self.origins[at].source = self.store(text, quota)?;
            self.protect_from_later_words(id);
        }
        Ok(())
    }

    /// The text that defined a colon word, if it was kept.
    pub(crate) fn source(&self, id: WordId) -> Option<Span> {
        Some(self.origins[self.origin_index(id)?].source)
    }

    /// Removes a word and all later ones, and returns where `here` was before it.
    ///
    /// Their code stays if some of it is running: `running` is the highest address in use.
    pub(crate) fn forget(&mut self, first: WordId, running: u32) -> Result<u32> {
        let at = self.origin_index(first).ok_or(ThrowCode::INVALID_FORGET)?;
        let origin = self.origins[at];
        for id in self.ids().rev().take(self.origins.len() - at) {
            self.unchain(id);
        }
        self.stamp = self.stamp.successor();
        self.words.truncate(first.index());
        self.code.entries.truncate(first.index());
        self.origins.truncate(at);
        self.included.forget_after(first.0);
        self.list_ranges.truncate(origin.lists.into());
        trim(&mut self.list_ranges);
        (self.latest, self.lists) = (origin.latest, origin.lists);
        if running < origin.code.instrs {
            self.code.truncate(origin.code);
            self.text.truncate(origin.text as usize);
        }
        trim(&mut self.words);
        trim(&mut self.origins);
        trim(&mut self.text);
        self.code.trim();
        Ok(origin.here)
    }
}

/// Frees a table's spare room, if that is most of it.
fn trim<T>(table: &mut Vec<T>) {
    if table.capacity() > 2 * table.len() + 256 {
        shrink(table, table.len() + table.len() / 4);
    }
}

impl core::ops::Index<WordId> for Dictionary {
    type Output = Word;

    fn index(&self, id: WordId) -> &Word {
        &self.words[id.index()]
    }
}

impl core::ops::IndexMut<WordId> for Dictionary {
    fn index_mut(&mut self, id: WordId) -> &mut Word {
        &mut self.words[id.index()]
    }
}

impl Charged for Dictionary {
    fn try_clone(&self, quota: &mut Quota) -> Result<Self, OutOfMemory> {
        Ok(Self {
            words: quota.copy(&self.words)?,
            origins: quota.copy(&self.origins)?,
            chains: [quota.copy(&self.chains[0])?, quota.copy(&self.chains[1])?],
            topics: quota.copy(&self.topics)?,
            list_ranges: quota.copy(&self.list_ranges)?,
            included: self.included.try_clone(quota)?,
            text: quota.copy(&self.text)?,
            code: self.code.try_clone(quota)?,
            ..*self
        })
    }

    fn footprint(&self) -> usize {
        footprint(&self.words)
            + footprint(&self.origins)
            + self.chains.iter().map(footprint).sum::<usize>()
            + footprint(&self.topics)
            + footprint(&self.list_ranges)
            + self.included.footprint()
            + footprint(&self.text)
            + self.code.footprint()
    }
}
