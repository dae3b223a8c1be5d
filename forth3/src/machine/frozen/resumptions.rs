//! Where an image may have a unit taken up, and what that asks of the machine.

use alloc::vec::Vec;

use super::{
    ops::callee,
    revocations::{Revocations, is_trusting},
};
use crate::{
    compiler::Listing,
    dictionary::{Dictionary, Entry, Notes, Op, WordId, Xt},
    error::{OutOfMemory, Result},
    quota::Quota,
};

/// The place before one of a unit's operations.
#[derive(Clone, Copy)]
pub(super) struct Resumption {
    pub(super) place: u32,
    /// How many items the unit has on the kept stack there, if a task can pause there.
    pub(super) kept: Option<u32>,
    /// A word that the template has revoked, which the unit could go on to run.
    pub(super) revoked: Option<WordId>,
}

/// One for each operation.
pub(super) fn resumptions(
    notes: Notes,
    revocations: &Revocations,
    dictionary: &Dictionary,
    quota: &mut Quota,
) -> Result<Vec<Resumption>> {
    let listing = Listing::of(notes).ok_or(OutOfMemory)?;
    let (depths, entries) = (
        listing.return_depths().ok_or(OutOfMemory)?,
        &listing.entries,
    );
    let trusts = |entry: &Entry| callee(entry.op).is_some_and(|it| is_trusting(it, dictionary));
    let is_built_in = notes.word.number() < dictionary.built_in_len();
    let revoked_at = |at: usize| {
        let word = match entries[at].op {
            Op::Literal(token) if entries.get(at + 1).is_some_and(trusts) => {
                dictionary.bearer(Xt(token))?.0
            }
            op => callee(op)?,
        };
        (!is_built_in && revocations.has(word)).then_some(word)
    };
    let loops = entries.iter().any(|entry| matches!(entry.op, Op::Head(_)));
    let mut ahead = (0..entries.len()).find_map(revoked_at).filter(|_| loops);
    let mut all = Vec::new();
    quota.reserve_exactly(&mut all, entries.len())?;
    for (at, (entry, kept)) in entries.iter().zip(depths).enumerate().rev() {
        ahead = revoked_at(at).or(ahead);
        all.push(match at {
            // From its start it is as good as called, and so runs at full speed.
            0 => Resumption {
                place: notes.entry,
                kept: Some(0),
                revoked: None,
            },
            _ => Resumption {
                place: entry.at,
                kept: kept.filter(|_| !trusts(entry)),
                revoked: ahead,
            },
        });
    }
    all.reverse();
    Ok(all)
}
