//! From a finished definition to slot code: resolve the return stack, inline, then translate.

use super::{
    Options, inline, returns,
    translate::{Job, translate},
};
use crate::{
    dictionary::{Body, Dictionary, Note, WordId, pack_notes},
    error::Result,
    quota::Quota,
};

/// Makes `body`, which ends in `Exit`, the code of word `id`. Returns the fuel that cost. It gets
/// notes in the side table if they have a `preface`.
pub(crate) fn compile<'a>(
    id: WordId,
    body: Body,
    options: Options,
    preface: Option<impl Iterator<Item = Note<'a>>>,
    dictionary: &mut Dictionary,
    quota: &mut Quota,
) -> Result<usize> {
    // The compiler's own tables are gone when it returns, so they are charged to a copy.
    let mut scratch = *quota;
    let body = returns::resolve(
        body,
        options.locals,
        !options.optimise,
        dictionary,
        &mut scratch,
    )?;
    compile_resolved(id, body, options, preface, dictionary, scratch, quota)
}

/// The same, for a body that [`returns::resolve`] has made. `scratch` pays for the compiler's tables.
pub(crate) fn compile_resolved<'a>(
    id: WordId,
    mut body: Body,
    options: Options,
    preface: Option<impl Iterator<Item = Note<'a>>>,
    dictionary: &mut Dictionary,
    mut scratch: Quota,
    quota: &mut Quota,
) -> Result<usize> {
    let notes = preface.map(|preface| pack_notes(preface, &body.ops, &mut scratch));
    let notes = notes.transpose()?.unwrap_or_default();
    body.ops.retain(|op| !op.is_mark());
    compile_noted(id, body, options, &notes, dictionary, scratch, quota)
}

/// The same, once the body's marks have gone into its packed `notes`.
pub(super) fn compile_noted(
    id: WordId,
    mut body: Body,
    options: Options,
    notes: &[u8],
    dictionary: &mut Dictionary,
    mut scratch: Quota,
    quota: &mut Quota,
) -> Result<usize> {
    // Calls of words that do nothing vanish, but would be traced wherever this one was inlined.
    let may_inline = options.may_inline && body.ops.len() <= inline::MAX_OPS;
    if options.optimise {
        body = inline::expand(id, body, dictionary, &mut scratch)?;
    }
    let job = Job {
        word: id,
        body: &body,
        optimise: options.optimise,
        origin: dictionary.code_len(),
    };
    let translation = translate(job, dictionary, scratch, None)?;
    let inline_ops = inline::candidate(&body, id, translation.instrs.len());
    dictionary.set_code(
        id,
        &translation,
        notes,
        inline_ops.filter(|_| may_inline),
        quota,
    )?;
    Ok(translation.work)
}
