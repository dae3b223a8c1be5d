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
const MAX_OPS: usize = 160;

/// The operations to keep for inlining word `id`, which translated to `instrs` instructions.
pub(super) fn candidate(body: &Body, id: WordId, instrs: usize) -> Option<&[Op]> {
    let is_work = |op: &&Op| !matches!(op, Op::File(_) | Op::Line(_));
    let small = instrs <= MAX_INSTRS
        && body.ops.len() <= u8::MAX.into()
        && body.ops.iter().filter(is_work).count() <= MAX_OPS
        && body.labels as usize <= MAX_OPS;
    // A word that misuses the return stack must keep its own frame, or it would reach its caller's.
    let sound = |op: &Op| !matches!(op, Op::Throw(_)) && *op != Op::Call(id);
    (small && body.ops.iter().all(sound)).then_some(&body.ops)
}

pub(super) fn expand(body: Body, dictionary: &Dictionary, quota: &mut Quota) -> Result<Body> {
    if !body.ops.iter().any(|op| matches!(op, Op::Call(_))) {
        return Ok(body);
    }
    let mut expanded = Body {
        ops: Vec::new(),
        labels: body.labels,
    };
    quota.reserve(&mut expanded.ops, body.ops.len() * 2)?;
    for (done, &op) in body.ops.iter().enumerate() {
        let has_room = expanded.ops.len() + body.ops.len() - done < OPERATION_LIMIT;
        match op {
            Op::Call(id) if has_room && let Some(ops) = dictionary.inline_ops(id) => {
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
