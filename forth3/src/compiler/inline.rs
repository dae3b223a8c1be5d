//! Replaces calls to short words with their operations.

use alloc::vec::Vec;

use super::OPERATION_LIMIT;
use crate::{
    dictionary::{Body, Dictionary, Op, WordId},
    error::Result,
    quota::Quota,
};

/// A word is inlined if it became no more instructions than this...
const MAX_INSTRS: usize = 24;
/// ...from no more operations than this.
pub(super) const MAX_OPS: usize = 160;

/// A word that calls itself is inlined in itself, for as long as it stays within `MAX_OPS`, but no
/// more often than this.
const MAX_UNROLLINGS: usize = 2;

/// A word that misuses the return stack must keep its own frame, or it would reach its caller's.
fn needs_frame(body: &Body) -> bool {
    body.ops.iter().any(|op| matches!(op, Op::Throw(_)))
}

/// The operations to keep for inlining word `id`, which translated to `instrs` instructions.
pub(super) fn candidate(body: &Body, id: WordId, instrs: usize) -> Option<&[Op]> {
    let small =
        instrs <= MAX_INSTRS && body.ops.len() <= MAX_OPS && body.labels as usize <= MAX_OPS;
    (small && !needs_frame(body) && !body.ops.contains(&Op::Call(id))).then_some(&body.ops)
}

/// Inlines the short words that word `id` calls, itself included.
pub(super) fn expand(
    id: WordId,
    mut body: Body,
    dictionary: &Dictionary,
    quota: &mut Quota,
) -> Result<Body> {
    if !body.ops.iter().any(|op| matches!(op, Op::Call(_))) {
        return Ok(body);
    }
    body = replace_calls(&body, |id| dictionary.inline_ops(id), dictionary, quota)?;
    let mut unrolled = None;
    for _ in 0..MAX_UNROLLINGS {
        let last = unrolled.as_ref().unwrap_or(&body);
        let calls = last.ops.iter().filter(|&&op| op == Op::Call(id)).count();
        if calls == 0 || needs_frame(&body) || last.ops.len() + calls * body.ops.len() > MAX_OPS {
            break;
        }
        let itself = |callee| (callee == id).then_some(&body.ops[..]);
        unrolled = Some(replace_calls(last, itself, dictionary, quota)?);
    }
    Ok(unrolled.unwrap_or(body))
}

fn replace_calls<'a>(
    body: &Body,
    ops_of: impl Fn(WordId) -> Option<&'a [Op]>,
    dictionary: &Dictionary,
    quota: &mut Quota,
) -> Result<Body> {
    let mut expanded = Body {
        ops: Vec::new(),
        labels: body.labels,
    };
    quota.reserve(&mut expanded.ops, body.ops.len() * 2)?;
    for (done, &op) in body.ops.iter().enumerate() {
        let has_room = expanded.ops.len() + body.ops.len() - done < OPERATION_LIMIT;
        match op {
            Op::Call(id) if has_room && let Some(ops) = ops_of(id) => {
                let named = dictionary.shows_in_backtraces(id);
                append(&mut expanded, named.then_some(id), ops, quota)?;
            }
            _ => quota.push(&mut expanded.ops, op)?,
        }
    }
    Ok(expanded)
}

fn append(body: &mut Body, name: Option<WordId>, ops: &[Op], quota: &mut Quota) -> Result {
    let ops = ops.strip_suffix(&[Op::Exit]).unwrap_or(ops);
    quota.reserve(&mut body.ops, ops.len() + 3)?;
    let end = ops.contains(&Op::Exit).then(|| body.new_label());
    let first_label = body.labels;
    body.ops.extend(name.map(Op::Inlined));
    for mut op in ops.iter().copied() {
        if let Some(label) = op.label_mut() {
            label.0 += first_label;
            body.labels = body.labels.max(label.0 + 1);
        }
        body.ops.push(match end {
            Some(end) if op == Op::Exit => Op::Jump(end),
            _ => op,
        });
    }
    body.ops.extend(end.map(Op::Label));
    body.ops.extend(name.map(|_| Op::EndInlined));
    Ok(())
}
