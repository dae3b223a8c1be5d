//! From a finished definition to slot code: resolve the return stack, inline, then translate.

use super::{Options, inline, returns, translate};
use crate::{
    dictionary::{Body, Dictionary, WordId},
    error::Result,
    quota::Quota,
};

/// Makes `body`, which ends in `Exit`, the code of word `id`. Returns the fuel that cost.
pub(crate) fn compile(
    id: WordId,
    body: Body,
    options: Options,
    dictionary: &mut Dictionary,
    quota: &mut Quota,
) -> Result<usize> {
    // The compiler's own tables are gone when it returns, so they are charged to a copy.
    let mut scratch = *quota;
    let mut body = returns::resolve(
        body,
        options.locals,
        !options.optimise,
        dictionary,
        &mut scratch,
    )?;
    if options.optimise {
        body = inline::expand(id, body, dictionary, &mut scratch)?;
    }
    let translation = translate::translate(id, &body, options.optimise, dictionary, scratch)?;
    let inline_ops = inline::candidate(&body, id, translation.instrs.len());
    dictionary.set_code(
        id,
        &translation,
        inline_ops.filter(|_| options.may_inline),
        quota,
    )?;
    Ok(translation.work)
}
