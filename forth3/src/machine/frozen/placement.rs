//! Finds the words that an image needs among a template's, and settles where each permanent word goes.
//!
//! The built-in words come first, then the host's that the image does not know, and then the image's.

use alloc::vec::Vec;
use core::ops::Range;

use super::provided::{self, TOP_BYTES, is_absent, is_provided};
use crate::{
    dictionary::{Dictionary, Role, WordId, WordList, Xt},
    error::{Error, Result, ThrowCode},
    image::{List, ensure, records},
    quota::Quota,
};

/// More words than a dictionary can have.
const INDEX_LIMIT: u32 = 1 << 24;

/// What to do about a word that the image needs and the template lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lacking {
    Refuse,
    /// It throws when it is run, and works again if it is thawed where it is known.
    StandIn,
}

/// Where the words of an image are in the dictionary that is thawed from it.
pub(super) struct WordMap {
    permanent: Vec<Option<WordId>>,
    first_other: u32,
}

impl WordMap {
    /// There need be no such word, since code may call one that has been forgotten.
    pub(super) fn get(&self, index: u32) -> Option<WordId> {
        match index.checked_sub(self.permanent.len() as u32) {
            None => self.permanent[index as usize],
            Some(past) => (past < INDEX_LIMIT).then(|| WordId::at(self.first_other + past)),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Template(WordId),
    Absent(&'a [u8]),
    Defined(records::Word),
}

/// A permanent word that is not built in.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) source: Source<'a>,
    /// Where the image's text is said to have its name.
    pub(super) address: Option<u32>,
}

pub(super) struct Placement<'a> {
    pub(super) entries: Vec<Entry<'a>>,
    /// Those of the built-in words, and then of the entries.
    pub(super) tokens: Vec<Xt>,
    pub(super) map: WordMap,
}

/// Where one of the image's words has gone.
#[derive(Clone, Copy)]
enum Target {
    Nowhere,
    BuiltIn(WordId),
    Entry(u32),
}

struct Placer<'a, 'b> {
    template: &'b Dictionary,
    lacking: Lacking,
    /// The template's families that no family of the image's has been found to be.
    families: Vec<(Range<u32>, [u8; 4])>,
    /// The token that the image has for each of the template's permanent words.
    claims: Vec<Option<Xt>>,
    entries: Vec<(Entry<'a>, Xt)>,
    targets: Vec<Target>,
    next_token: u32,
    quota: Quota,
}

/// The map is charged to `quota`, and the rest is soon dropped.
pub(super) fn place<'a>(
    permanent: List<'a, records::Permanent<'a>>,
    template: &Dictionary,
    lacking: Lacking,
    quota: &mut Quota,
) -> Result<Placement<'a>> {
    let mut placer = Placer {
        template,
        lacking,
        families: Vec::new(),
        claims: Vec::new(),
        entries: Vec::new(),
        targets: Vec::new(),
        next_token: 0,
        quota: *quota,
    };
    let topics = provided::topics(template)?;
    placer.quota.pad(&mut placer.claims, topics.len(), None)?;
    for family in provided::families(template, &topics) {
        if is_provided(&template.word(WordId::at(family.start))) {
            let fingerprint = provided::fingerprint(template, family.clone());
            placer
                .quota
                .push(&mut placer.families, (family, fingerprint))?;
        }
    }
    for record in permanent.iter() {
        match record? {
            records::Permanent::BuiltIn(family) => placer.family(&family, true)?,
            records::Permanent::Host(family) => placer.family(&family, false)?,
            records::Permanent::Defined(word) => {
                let target = placer.add(Source::Defined(word), None, word.token)?;
                placer.quota.push(&mut placer.targets, target)?;
            }
        }
    }
    placer.finish(quota)
}

impl<'a> Placer<'a, '_> {
    fn family(&mut self, family: &records::Family<'a>, is_built_in: bool) -> Result {
        ensure(
            family.len < INDEX_LIMIT - self.targets.len().min(INDEX_LIMIT as usize) as u32,
            "a family of words",
        )?;
        let first_token = family.first_token.unwrap_or(self.next_token);
        self.next_token = first_token.wrapping_add(family.len);
        let is_same = |(words, fingerprint): &(Range<u32>, _)| {
            words.len() == family.len as usize
                && *fingerprint == family.fingerprint
                && (words.start < self.template.built_in_len()) == is_built_in
        };
        let same = self.families.iter().position(is_same);
        let same = same.map(|at| self.families.remove(at).0.start);
        let mut names = family.named.iter().peekable();
        for place in 0..family.len {
            let is_here =
                |named: &Result<records::Named>| !named.as_ref().is_ok_and(|it| it.place != place);
            let named = names.next_if(is_here).transpose()?;
            let source = match (same, &named) {
                (Some(first), _) => Some(Source::Template(WordId::at(first + place))),
                (None, Some(named)) => self.by_name(named, is_built_in)?,
                (None, None) => None,
            };
            let (token, address) = named.map_or((None, None), |it| (it.token, it.address));
            let token = token.unwrap_or(first_token.wrapping_add(place));
            let target = source.map_or(Ok(Target::Nowhere), |it| self.add(it, address, token))?;
            self.quota.push(&mut self.targets, target)?;
        }
        ensure(names.next().is_none(), "a family of words")
    }

    /// Prefers a word of the same kind, and then the oldest that has not been taken, or else the newest.
    fn by_name(&self, named: &records::Named<'a>, is_built_in: bool) -> Result<Option<Source<'a>>> {
        let (name, mut best) = (named.name.0, None);
        for list in [WordList::INTERNAL, WordList::FORTH] {
            self.template.search(name, list, &mut 0, &mut |id, word| {
                if is_provided(word) && !is_absent(word) {
                    let is_other_kind = matches!(word.role, Role::Builtin) != is_built_in;
                    let is_taken = self.claims[id.index()].is_some();
                    let age = if is_taken { !id.number() } else { id.number() };
                    let rank = (is_other_kind, is_taken, age, id);
                    best = Some(best.map_or(rank, |best| rank.min(best)));
                }
                false
            });
        }
        Ok(match (best, self.lacking) {
            (Some((.., id)), _) => Some(Source::Template(id)),
            (None, Lacking::StandIn) => Some(Source::Absent(name)),
            (None, Lacking::Refuse) if named.is_needed => {
                let lack = "the image needs a word that is missing: ";
                return Err(Error::naming(ThrowCode::UNKNOWN_WORD, lack, name));
            }
            (None, Lacking::Refuse) => None,
        })
    }

    fn add(&mut self, source: Source<'a>, address: Option<u32>, token: u32) -> Result<Target> {
        let token = Xt(token.cast_signed());
        if let Source::Template(id) = source {
            self.claims[id.index()].get_or_insert(token);
            if id.number() < self.template.built_in_len() {
                return Ok(Target::BuiltIn(id));
            }
        }
        self.quota
            .push(&mut self.entries, (Entry { source, address }, token))?;
        Ok(Target::Entry(self.entries.len() as u32 - 1))
    }

    fn finish(mut self, lasting: &mut Quota) -> Result<Placement<'a>> {
        let (template, quota) = (self.template, &mut self.quota);
        let (mut taken, mut tokens, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for token in self
            .claims
            .iter()
            .flatten()
            .chain(self.entries.iter().map(|it| &it.1))
        {
            quota.push(&mut taken, token.0)?;
        }
        taken.sort_unstable();
        for (&claim, id) in self.claims.iter().zip((0..).map(WordId::at)) {
            let word = template.word(id);
            let is_built_in = matches!(word.role, Role::Builtin);
            if !is_built_in && (claim.is_some() || !is_provided(&word) || is_absent(&word)) {
                continue;
            }
            let lower = i32::from(tokens.len() as u16);
            let mut fresh = (0..=u8::MAX)
                .rev()
                .map(|it| i32::from_be_bytes([TOP_BYTES[1], it, 0, 0]) | lower);
            let token = claim.or_else(|| fresh.find(|it| taken.binary_search(it).is_err()).map(Xt));
            quota.push(
                &mut tokens,
                token.ok_or_else(|| crate::image::damaged("the tokens"))?,
            )?;
            if !is_built_in {
                quota.push(
                    &mut entries,
                    Entry {
                        source: Source::Template(id),
                        address: None,
                    },
                )?;
            }
        }
        let first_entry = tokens.len() as u32;
        for &(entry, token) in &self.entries {
            quota.push(&mut entries, entry)?;
            quota.push(&mut tokens, token)?;
        }
        let mut permanent = Vec::new();
        lasting.reserve_exactly(&mut permanent, self.targets.len())?;
        permanent.extend(self.targets.iter().map(|target| match *target {
            Target::Nowhere => None,
            Target::BuiltIn(id) => Some(id),
            Target::Entry(index) => Some(WordId::at(first_entry + index)),
        }));
        let map = WordMap {
            permanent,
            first_other: tokens.len() as u32,
        };
        Ok(Placement {
            entries,
            tokens,
            map,
        })
    }
}
