//! Compiles a dictionary's units again, to see each word as an old unit's translator saw it.

use super::{Listing, Options, optimise::compile_noted};
use crate::{
    dictionary::{Body, Layers, Op, Role},
    error::{Result, ThrowCode},
    quota::Quota,
};

/// Nameless words, with the code and the notes of `real` up to its unit `last`, at the same places.
/// Adds what that cost to `work`, in fuel.
pub(crate) fn replay(
    real: &Layers,
    last: u32,
    optimise: bool,
    quota: &mut Quota,
    work: &mut usize,
) -> Result<Layers> {
    let mut layers = real.bottom();
    layers.add_layer(quota)?;
    let copy = layers.edit(quota)?;
    for index in copy.code.unit_count()..=last {
        let unit = *real.unit(index).ok_or(ThrowCode::UNSUPPORTED)?;
        let notes = real.notes(index);
        let body = match notes {
            Some(notes) => Listing::of(notes).ok_or(ThrowCode::OUT_OF_MEMORY)?.body,
            None => Body {
                ops: quota.clone().copy(&[Op::Builtin(unit.word), Op::Exit])?,
                labels: 0,
            },
        };
        // The word may have been forgotten, and its index may be another's by now.
        let role = match real.get(unit.word) {
            Some(word) if word.entry == unit.start => word.role,
            _ => Role::Colon,
        };
        let options = Options {
            locals: 0,
            optimise,
            may_inline: notes.is_some() && !copy.is_markers(&body.ops),
        };
        copy.pad_with_nameless(unit.word, quota)?;
        copy.unset_code(unit.word)?;
        copy.word_mut(unit.word)?.role = role;
        let notes = notes.map_or(&[][..], |notes| notes.bytes());
        *work += compile_noted(unit.word, body, options, notes, copy, *quota, quota)?;
        if copy.entry(unit.word) != unit.start {
            return Err(ThrowCode::UNSUPPORTED.into());
        }
    }
    Ok(layers)
}
