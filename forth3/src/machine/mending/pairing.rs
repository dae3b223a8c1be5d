//! Which old word each new one stands for, and what of the old one is kept.

use alloc::vec::Vec;
use core::{
    mem::discriminant,
    ops::{Range, RangeInclusive},
};

use super::Mended;
use crate::{
    dictionary::{Dictionary, Op, Role, Word, WordId, WordList, Xt},
    error::Result,
    image::Memo,
    machine::{Machine, frozen::ops_of},
    memory::{ORIGIN, Span},
    quota::Quota,
};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) old: WordId,
    /// If not, the old word stays as it is.
    pub(super) replaces: bool,
}

pub(super) struct Pairs {
    pub(super) first_new: u32,
    /// For each new word.
    pairs: Vec<Option<Pair>>,
    /// The data of new words that is not used, in order, each with where the old word's is.
    relocations: Vec<(Range<u32>, u32)>,
    /// Whether any of the data space that the file took is used.
    pub(super) has_new_data: bool,
    pub(super) summary: Mended,
}

/// What follows `does>` is a hidden word with its definer's name. Copies of old code are hidden too, and
/// are marked as compile-only so as not to be taken for that.
fn is_alike(old: &Word, new: &Word) -> bool {
    let is_leftover = old.hidden && (old.compile_only || matches!(old.role, Role::Synonym(_)));
    old.hidden == new.hidden && !is_leftover
}

fn file_of(word: WordId, dictionary: &Dictionary) -> Option<&[u8]> {
    let place = dictionary.notes_of(word)?.origin();
    let [name, _] = dictionary.file_at(place.file).filter(|_| place.line > 0)?;
    name.rsplit(|&byte| byte == b'/').next()
}

/// Where each word's data may end, in order.
fn boundaries(old: &Machine, loaded: &Machine) -> Result<Vec<u32>> {
    let (dictionary, mut all) = (&loaded.dictionary, Vec::new());
    let ends = dictionary
        .ids()
        .filter_map(|word| dictionary.here_before(word));
    for end in ends.chain([old.memory.here(), loaded.memory.here()]) {
        Quota::unlimited().push(&mut all, end)?;
    }
    all.sort_unstable();
    Ok(all)
}

impl Pairs {
    /// Data that has grown is copied to its new place in `loaded`.
    pub(super) fn find(old: &mut Machine, loaded: &mut Machine) -> Result<Self> {
        let (first_new, summary) = (
            old.dictionary.len(),
            Mended {
                changed: 0,
                added: 0,
            },
        );
        let mut pairs = Self {
            first_new,
            pairs: Vec::new(),
            relocations: Vec::new(),
            has_new_data: false,
            summary,
        };
        let new_words = (first_new..loaded.dictionary.len()).map(WordId::at);
        Quota::unlimited().pad(&mut pairs.pairs, new_words.len(), None)?;
        let (boundaries, mut taken) = (boundaries(old, loaded)?, Memo::default());
        // Where a file defines a name twice, the last goes with the last.
        for new in new_words.rev() {
            let Some(partner) = partner(new, old, &loaded.dictionary, &taken) else {
                pairs.summary.added += usize::from(!loaded.dictionary.word(new).hidden);
                continue;
            };
            taken.get_or((partner.index(), 0), || Ok(()))?;
            let replaces = pairs.settle([partner, new], old, loaded, &boundaries)?;
            pairs.pairs[(new.number() - first_new) as usize] = Some(Pair {
                old: partner,
                replaces,
            });
        }
        pairs.relocations.sort_unstable_by_key(|(new, _)| new.start);
        pairs.has_new_data =
            pairs.uses(old.memory.here()..=loaded.memory.here(), &loaded.dictionary);
        if pairs.has_new_data {
            // `pad` moves up.
            let scratch = old.memory.scratch();
            loaded
                .edit(Span::new(loaded.memory.here(), scratch.len()))?
                .copy_from_slice(scratch);
        }
        Ok(pairs)
    }

    /// Whether the code that will be used has one of these addresses.
    fn uses(&self, addresses: RangeInclusive<u32>, dictionary: &Dictionary) -> bool {
        let words = (self.first_new..dictionary.len()).map(WordId::at);
        let used = words.filter(|&word| self.of(word).is_none_or(|pair| pair.replaces));
        let mut ops = used
            .filter_map(|word| dictionary.notes_of(word))
            .flat_map(ops_of);
        ops.any(|op| matches!(self.op(op, dictionary), Op::Literal(cell) if addresses.contains(&cell.cast_unsigned())))
    }

    /// Decides whether the new word replaces the old, and where its data is.
    fn settle(
        &mut self,
        words: [WordId; 2],
        old: &mut Machine,
        loaded: &mut Machine,
        boundaries: &[u32],
    ) -> Result<bool> {
        let [was, now] = words.map(|word| loaded.dictionary.word(word).role);
        let len = |body: u32| {
            boundaries
                .get(boundaries.partition_point(|&end| end <= body))
                .map_or(0, |end| end - body)
        };
        let is_changed = match (was, now) {
            (Role::Marker, Role::Marker) | (Role::Vocabulary(_), Role::Vocabulary(_)) => {
                return Ok(false);
            }
            (Role::Constant(was), Role::Constant(now))
                if holds_data([was, now].map(i32::cast_unsigned), old, loaded) =>
            {
                return Ok(false);
            }
            (Role::Constant(was), Role::Constant(now)) | (Role::Field(was), Role::Field(now)) => {
                was != now
            }
            _ if discriminant(&was) != discriminant(&now) => true,
            (Role::Value { shape: was, .. }, Role::Value { shape: now, .. }) if was != now => true,
            _ if let (Some(from), Some(to)) = (was.body(), now.body()) => {
                if len(to) <= len(from) {
                    Quota::unlimited()
                        .push(&mut self.relocations, (to..to + len(to).max(1), from))?;
                    return Ok(true);
                }
                let (from, to) = (
                    Span {
                        start: from,
                        len: len(from),
                    },
                    Span {
                        start: to,
                        len: len(from),
                    },
                );
                loaded.edit(to)?.copy_from_slice(old.read(from)?);
                true
            }
            (Role::WideConstant { at: was, .. }, Role::WideConstant { at: now, .. }) => {
                loaded.load::<8>(was)? != loaded.load::<8>(now)?
            }
            _ => loaded.dictionary.source_text(words[0]) != loaded.dictionary.source_text(words[1]),
        };
        self.summary.changed += usize::from(is_changed);
        Ok(true)
    }

    pub(super) fn of(&self, new: WordId) -> Option<Pair> {
        *self
            .pairs
            .get(new.number().checked_sub(self.first_new)? as usize)?
    }

    /// Each new word that has a partner.
    pub(super) fn iter(&self) -> impl Iterator<Item = (WordId, Pair)> {
        let words = (self.first_new..).map(WordId::at);
        words
            .zip(&self.pairs)
            .filter_map(|(new, pair)| Some((new, (*pair)?)))
    }

    /// The word that stands for this one from now on.
    pub(super) fn word(&self, word: WordId) -> WordId {
        self.of(word).map_or(word, |pair| pair.old)
    }

    fn address(&self, address: u32) -> u32 {
        let before = &self.relocations[..self
            .relocations
            .partition_point(|(new, _)| new.start <= address)];
        let within = before.last().filter(|(new, _)| new.contains(&address));
        within.map_or(address, |(new, old)| old + (address - new.start))
    }

    /// An operation of a new word's, with the old words and their data in place of the new.
    pub(super) fn op(&self, op: Op, dictionary: &Dictionary) -> Op {
        match op {
            Op::Call(word) => Op::Call(self.word(word)),
            Op::Literal(cell) => Op::Literal(match dictionary.bearer(Xt(cell)) {
                Some((word, _)) => dictionary.xt(self.word(word)).0,
                None => self.address(cell.cast_unsigned()).cast_signed(),
            }),
            _ => op,
        }
    }

    /// Likewise.
    pub(super) fn role(&self, mut role: Role) -> Role {
        match &mut role {
            Role::Created { body, .. } | Role::Value { body, .. } | Role::Deferred { body } => {
                *body = self.address(*body)
            }
            Role::Synonym(original) => *original = self.word(*original),
            Role::Constant(cell) => *cell = self.address(cell.cast_unsigned()).cast_signed(),
            _ => {}
        }
        role
    }
}

/// The newest old word of the name that came from the same file, or else the newest of all.
fn partner(
    new: WordId,
    old: &Machine,
    dictionary: &Dictionary,
    taken: &Memo<()>,
) -> Option<WordId> {
    let (word, name, file) = (
        dictionary.word(new),
        dictionary.name(new),
        file_of(new, dictionary),
    );
    let highest = old.dictionary.facts.lists;
    // The file makes its own lists anew.
    let lists = if word.list.0 > highest {
        WordList::FORTH.0 + 1..=highest
    } else {
        word.list.0..=word.list.0
    };
    let mut best = None;
    for list in lists.filter(|_| !name.is_empty()) {
        old.dictionary
            .search(name, WordList(list), &mut 0, &mut |id, candidate| {
                let is_free = dictionary.may_forget(id)
                    && !dictionary.is_revoked(id)
                    && taken.get((id.index(), 0)).is_none();
                let found = (is_free && is_alike(candidate, &word))
                    .then(|| (file_of(id, dictionary) == file, id));
                best = best.max(found);
                found.is_some_and(|(is_same_file, _)| is_same_file)
            });
    }
    best.map(|(_, id)| id)
}

/// Whether a constant is the address of data that the file has made again, and the old is large enough.
fn holds_data([was, now]: [u32; 2], old: &Machine, loaded: &Machine) -> bool {
    match (old.memory.capacity(was), loaded.memory.capacity(now)) {
        (Some(had), Some(needs)) => had >= needs,
        _ => {
            (ORIGIN..old.memory.here()).contains(&was)
                && (old.memory.here()..loaded.memory.here()).contains(&now)
        }
    }
}
