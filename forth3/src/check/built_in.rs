//! The effects of built-in and host words, from their declarations.

use super::{
    comment::Clues,
    effect::{Depth, Effect, Summary, Unknown},
    names::is_among,
    source::read_comments,
};
use crate::dictionary::{Dictionary, Role, WordId};

/// The comment of a word that uses one of these may be about the code that it compiles.
const COMPILING: &str = ": :noname ] compile, (compile-known) (local) cs-pick cs-roll";
/// This starts a word whose return stack varies, and whose loops cannot be counted.
const LOOSE: &str = "(r-enter)";
const NEVER_RETURNING: &str = "bye quit";
const ON_PAIRS: &str = "2@ 2! s>d d>s d>f f>d m* um* m+ m*/ um/mod ud/mod d+ d- d2* d2/ dnegate dabs \
    dmin dmax d= d< d0= d0< d. ud. d.r";
/// Their declarations have alternatives, all of one length.
const CHOOSING: [(&str, i32, i32); 4] = [
    ("source-id", 0, 1),
    ("name>interpret", 1, 1),
    ("find", 1, 2),
    ("find-name", 2, 1),
];

/// Whether a word is a built-in one that no caller can be judged with.
pub(super) fn is_opaque(dictionary: &Dictionary, id: WordId) -> bool {
    dictionary.get(id).is_none_or(|word| {
        let name = dictionary.name(id);
        matches!(word.role, Role::Builtin)
            && (word.immediate
                || word.compile_only
                || is_among(name, COMPILING)
                || is_among(name, LOOSE))
    })
}

pub(super) fn works_on_pairs(dictionary: &Dictionary, id: WordId) -> bool {
    is_among(dictionary.name(id), ON_PAIRS)
}

pub(super) fn is_programs(dictionary: &Dictionary, id: WordId) -> bool {
    dictionary
        .get(id)
        .is_some_and(|word| word.name.doc().is_none())
}

pub(super) fn declared(dictionary: &Dictionary, id: WordId) -> Result<Summary, Unknown> {
    let word = dictionary.get(id).ok_or(Unknown)?;
    let doc = word.name.doc().ok_or(Unknown)?;
    let cells = |takes, leaves| Effect::new(Depth::new(takes, 0), Depth::new(leaves, 0));
    if is_among(doc.name.as_bytes(), NEVER_RETURNING) {
        return Ok(Summary::default());
    }
    if let Some(leaf) = dictionary.leaf(id.index() as u32) {
        let takes = Depth::new(leaf.cells.inputs.into(), leaf.floats.inputs.into());
        let leaves = Depth::new(leaf.cells.outputs.into(), leaf.floats.outputs.into());
        return Ok(Summary::of(Effect::new(takes, leaves)));
    }
    if let Role::Builtin = word.role
        && let Some(&(_, takes, leaves)) = CHOOSING.iter().find(|it| it.0 == doc.name)
    {
        return Ok(Summary::of(cells(takes, leaves)));
    }
    let (reading, _) = read_comments(doc.effect.as_bytes()).ok_or(Unknown)?;
    let parses = reading.has_text();
    let effect = reading
        .comment(Clues {
            parses,
            ..Clues::default()
        })
        .effect();
    let mut summary = Summary::of(effect.ok_or(Unknown)?);
    summary.parses = parses;
    Ok(summary)
}
