//! Which old word each new one stands for, and what of the old one is kept.

use alloc::vec::Vec;
use core::mem::discriminant;

use super::{
    Mended,
    data::{Data, Fate},
    partners::Partners,
};
use crate::{
    dictionary::{Dictionary, Op, Role, WordId, Xt},
    error::Result,
    image::Memo,
    machine::{Machine, frozen::ops_of},
    memory::{HEAP_FLOOR, Span, TEXT_LIMIT, TEXT_START},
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
    /// For the token of each that has a partner.
    tokens: Memo<Xt>,
    data: Data,
    /// Whether any of the data space that the file took is used.
    pub(super) has_new_data: bool,
    pub(super) summary: Mended,
}

impl Pairs {
    /// Also gives `loaded` the memory that the mended program is to have.
    pub(super) fn find(old: &mut Machine, loaded: &mut Machine) -> Result<Self> {
        let partners = Partners::find(&old.dictionary, &loaded.dictionary)?;
        let mut this = Self {
            first_new: old.dictionary.len(),
            pairs: Vec::new(),
            tokens: Memo::default(),
            data: Data::of(old, loaded)?,
            has_new_data: false,
            summary: Mended::default(),
        };
        Quota::unlimited().reserve(&mut this.pairs, partners.words.len())?;
        for (new, &partner) in (this.first_new..).map(WordId::at).zip(&partners.words) {
            let pair = partner.map(|partner| -> Result<_> {
                let [token, old_token] = [new, partner].map(|word| loaded.dictionary.xt(word));
                this.tokens
                    .get_or((0, token.0.cast_unsigned()), || Ok(old_token))?;
                let replaces = !partners.is_list([partner, new], &loaded.dictionary)
                    && this.settle([partner, new], old, loaded)?;
                Ok(Pair {
                    old: partner,
                    replaces,
                })
            });
            this.pairs.push(pair.transpose()?);
            this.summary.added +=
                usize::from(partner.is_none() && !loaded.dictionary.word(new).hidden);
        }
        this.summary.changed += this.changed_constants(&loaded.dictionary);
        this.data.restore(old, loaded)?;
        let (dictionary, mut roots) = (&loaded.dictionary, Vec::new());
        for word in this.used(dictionary) {
            for op in dictionary.notes_of(word).into_iter().flat_map(ops_of) {
                if let Op::Literal(cell) = this.op(op, word) {
                    Quota::unlimited().push(&mut roots, cell.cast_unsigned())?;
                }
            }
        }

        this.has_new_data = this
            .data
            .keep_reached(roots, |cell| this.token(cell), old, loaded)?;

        partners.join_lists(loaded)?;
        Ok(this)
    }

    fn changed_constants(&self, dictionary: &Dictionary) -> usize {
        let replaced = self.iter().filter(|(_, pair)| pair.replaces);
        let roles = replaced
            .map(|(new, pair)| (dictionary.word(pair.old).role, self.role(new, dictionary)));
        roles
            .filter(
                |roles| matches!(roles, (Role::Constant(was), Role::Constant(now)) if was != now),
            )
            .count()
    }

    /// The new words whose code will be used.
    fn used(&self, dictionary: &Dictionary) -> impl Iterator<Item = WordId> {
        let words = (self.first_new..dictionary.len()).map(WordId::at);
        words.filter(|&word| self.of(word).is_none_or(|pair| pair.replaces))
    }

    /// Decides whether the new word replaces the old, and where its data is.
    fn settle(
        &mut self,
        words: [WordId; 2],
        old: &mut Machine,
        loaded: &mut Machine,
    ) -> Result<bool> {
        let [was, now] = words.map(|word| loaded.dictionary.word(word).role);
        let is_changed = match (was, now) {
            (Role::Marker, Role::Marker) => return Ok(false),
            (Role::Constant(was), Role::Constant(now)) => {
                let cells = [was, now].map(i32::cast_unsigned);
                if cells.iter().all(|&cell| is_transient(cell, loaded)) {
                    return Ok(false);
                }
                let regions = self.data.nameless_regions(cells, old, loaded);
                if let Some(regions) = regions.filter(|_| !self.data.is_end(words[1], cells[1])) {
                    // What `allocate` gives may hold anything.
                    let is_table = old.memory.capacity(cells[0]).is_none();
                    let fate = self.data.pair(regions, is_table, old, loaded)?;
                    self.summary.note(words[0], fate)?;
                }
                // It is counted once all the data has its place.
                false
            }
            (Role::Field(was), Role::Field(now)) => was != now,
            _ if discriminant(&was) != discriminant(&now) => true,
            (Role::Value { shape: was, .. }, Role::Value { shape: now, .. }) if was != now => true,
            _ if let (Some(from), Some(to)) = (was.body(), now.body()) => {
                let is_table = matches!(now, Role::Created { shape: None, .. });
                let fate =
                    self.data
                        .pair(self.data.regions_at([from, to]), is_table, old, loaded)?;
                self.summary.note(words[0], fate)?;
                matches!(fate, Fate::Moved | Fate::Replaced)
            }
            (Role::WideConstant { at: was, .. }, Role::WideConstant { at: now, .. }) => {
                let [was, now] = [loaded.load::<8>(was)?, loaded.load::<8>(now)?];
                let is_string = |bytes: [u8; 8]| {
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .any(|&cell| is_transient(u32::from_le_bytes(cell), loaded))
                };
                if is_string(was) && is_string(now) {
                    return Ok(false);
                }
                was != now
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

    fn token(&self, cell: u32) -> u32 {
        self.tokens
            .get((0, cell))
            .map_or(cell, |old| old.0.cast_unsigned())
    }

    /// A number in a new word, with an old token or address in place of a new.
    fn cell(&self, cell: i32, word: WordId) -> i32 {
        let relocate = if self.data.is_end(word, cell.cast_unsigned()) {
            Data::end_address
        } else {
            Data::address
        };
        relocate(&self.data, self.token(cell.cast_unsigned())).cast_signed()
    }

    /// Likewise for an operation.
    pub(super) fn op(&self, op: Op, word: WordId) -> Op {
        match op {
            Op::Call(callee) => Op::Call(self.word(callee)),
            Op::Literal(cell) => Op::Literal(self.cell(cell, word)),
            _ => op,
        }
    }

    /// Likewise for its role.
    pub(super) fn role(&self, word: WordId, dictionary: &Dictionary) -> Role {
        let mut role = dictionary.word(word).role;
        match &mut role {
            Role::Created { body, .. } | Role::Value { body, .. } | Role::Deferred { body } => {
                *body = self.data.address(*body)
            }
            Role::Synonym(original) => *original = self.word(*original),
            Role::Constant(cell) => *cell = self.cell(*cell, word),
            _ => {}
        }
        role
    }
}

/// Whether an address is in a buffer such as that of `s"`. What the file puts there does not last.
fn is_transient(address: u32, machine: &Machine) -> bool {
    (TEXT_START + TEXT_LIMIT as u32..HEAP_FLOOR).contains(&address)
        && machine.view(Span::new(address, 1)).is_ok()
}
