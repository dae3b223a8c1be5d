//! The words that an image does not hold, as they are built in or the host's.

use alloc::vec::Vec;
use core::ops::Range;

use crate::{
    dictionary::{Dictionary, Role, Word, WordId, Xt},
    error::Result,
    image::{Bytes, CRC, ListWriter, records},
    machine::AsyncId,
    quota::Quota,
};

/// The top bytes of the tokens of provided words: those that a VM starts with, and those that a thaw
/// gives to words which the image did not know.
pub(super) const TOP_BYTES: [u8; 2] = [0x1f, 0x1e];

pub(super) fn is_provided(word: &Word) -> bool {
    matches!(word.role, Role::Builtin | Role::Host(_) | Role::Async(_))
}

pub(super) fn is_absent(word: &Word) -> bool {
    matches!(word.role, Role::Async(index) if AsyncId(index) == AsyncId::ABSENT)
}

/// The topic of each word that cannot be forgotten.
pub(super) fn topics(dictionary: &Dictionary) -> Result<Vec<Option<&'static str>>> {
    let mut topics = Vec::new();
    Quota::unlimited().pad(&mut topics, dictionary.permanent_len() as usize, None)?;
    for topic in dictionary.topics() {
        let words = topics.get_mut(topic.words.start as usize..topic.words.end as usize);
        words.unwrap_or_default().fill(Some(topic.name));
    }
    Ok(topics)
}

/// Those words in runs: each topic's together, and any other alone.
pub(super) fn families<'a>(
    dictionary: &Dictionary,
    topics: &'a [Option<&str>],
) -> impl Iterator<Item = Range<u32>> + use<'a> {
    let (built_in, hosts) = topics.split_at(dictionary.built_in_len() as usize);
    let runs = [built_in, hosts]
        .into_iter()
        .flat_map(|part| part.chunk_by(|a, b| a.is_some() && a == b));
    runs.scan(0, |next, run| {
        Some(core::mem::replace(next, *next + run.len() as u32)..*next)
    })
}

pub(super) fn fingerprint(dictionary: &Dictionary, family: Range<u32>) -> [u8; 4] {
    let mut digest = CRC.digest();
    for word in family.map(WordId::at) {
        digest.update(dictionary.name(word));
        digest.update(b" ");
    }
    digest.finalize().to_le_bytes()
}

/// Why a provided word is named. Naming them all would take several kilobytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mention {
    None,
    /// Something may be its token.
    Known,
    Needed,
}

/// The mentions of each word that cannot be forgotten.
pub(super) struct Mentions(Vec<Mention>);

impl Mentions {
    pub(super) fn of(dictionary: &Dictionary) -> Result<Self> {
        let mut mentions = Vec::new();
        Quota::unlimited().pad(
            &mut mentions,
            dictionary.permanent_len() as usize,
            Mention::None,
        )?;
        Ok(Self(mentions))
    }

    pub(super) fn note(&mut self, word: WordId, mention: Mention) {
        if let Some(old) = self.0.get_mut(word.index()) {
            *old = mention.max(*old);
        }
    }

    pub(super) fn note_cell(&mut self, cell: i32, dictionary: &Dictionary) {
        if TOP_BYTES.contains(&((cell >> 24) as u8))
            && let Some((word, _)) = dictionary.bearer(Xt(cell))
        {
            self.note(word, Mention::Known);
        }
    }

    pub(super) fn note_op(&mut self, op: crate::dictionary::Op, dictionary: &Dictionary) {
        if let crate::dictionary::Op::Literal(cell) = op {
            self.note_cell(cell, dictionary);
        } else if let Some(word) = super::ops::callee(op) {
            self.note(word, Mention::Needed);
        }
    }

    /// Looks for tokens at every offset.
    pub(super) fn note_bytes(&mut self, bytes: &[u8], dictionary: &Dictionary) {
        for top in memchr::memchr2_iter(TOP_BYTES[0], TOP_BYTES[1], bytes) {
            if let Some(&cell) = bytes[..=top].last_chunk() {
                self.note_cell(i32::from_le_bytes(cell), dictionary);
            }
        }
    }

    /// The words of a family that must be named, given the token of its first.
    pub(super) fn named(
        &self,
        dictionary: &Dictionary,
        family: Range<u32>,
        first: Xt,
    ) -> Result<ListWriter> {
        let is_alone = family.len() == 1;
        let named = family
            .map(WordId::at)
            .zip(0..)
            .filter_map(|(id, place): (_, u32)| {
                let (word, mention, token) =
                    (dictionary.word(id), self.0[id.index()], dictionary.xt(id).0);
                let token = (token != first.0.wrapping_add_unsigned(place))
                    .then_some(token.cast_unsigned());
                (mention > Mention::None || token.is_some() || is_alone).then(|| records::Named {
                    place,
                    name: Bytes(dictionary.name(id)),
                    is_needed: mention == Mention::Needed,
                    token,
                    address: match word.name {
                        crate::dictionary::Name::Stored { start, .. } => Some(start),
                        _ => None,
                    },
                })
            });
        ListWriter::of(named)
    }
}
