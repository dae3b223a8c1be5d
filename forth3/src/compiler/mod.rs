//! From a finished definition to slot code: resolve the return stack, inline, then translate.

mod definition;
mod inline;
mod returns;
mod translate;

use crate::{
    dictionary::{Body, Dictionary, WordId},
    error::Result,
    quota::Quota,
};
pub(crate) use definition::{Control, Definition, Local, Opened};

/// The most operations in one definition. Translating it cannot be paused, so it must be brief.
pub(crate) const OPERATION_LIMIT: usize = 1 << 18;

/// How to compile one body.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) locals: u16,
    pub(crate) optimise: bool,
    pub(crate) may_inline: bool,
}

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
        body = inline::expand(body, dictionary, &mut scratch)?;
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
