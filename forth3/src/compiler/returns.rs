//! Checks at compile time that a word takes from the return stack only what it put there.
//!
//! Nearly always the depth at each operation is fixed, and a misuse becomes a `Throw` on the path
//! that commits it. A word whose depth varies uses the *loose* stack instead, through built-in
//! words that check as they run.

use alloc::vec::Vec;

use crate::{
    ThrowCode,
    dictionary::{Body, Dictionary, Op},
    error::Result,
    quota::Quota,
};

/// The return-stack depth at which an operation leaves, or why it cannot run.
fn depth_after(op: Op, depth: u32) -> Result<u32, ThrowCode> {
    let (needs, after) = match op {
        Op::ToR => (0, depth + 1),
        Op::RPick(n) | Op::RSet(n) => (u32::from(n) + 1, depth),
        Op::RDrop(n) => (n.into(), depth.wrapping_sub(n.into())),
        Op::Loop(_) | Op::PlusLoop(_) => (2, depth),
        Op::Exit if depth > 0 => return Err(ThrowCode::RETURN_STACK_IMBALANCE),
        _ => (0, depth),
    };
    if depth < needs {
        Err(ThrowCode::RETURN_STACK_UNDERFLOW)
    } else {
        Ok(after)
    }
}

/// The return-stack depth before each operation that can be reached, unless it varies.
pub(crate) fn depths(body: &Body, quota: &mut Quota) -> Result<Option<Vec<Option<u32>>>> {
    let (mut places, mut depths, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    quota.pad(&mut places, body.labels as usize, 0)?;
    quota.pad(&mut depths, body.ops.len(), None)?;
    for (at, op) in body.ops.iter().enumerate() {
        if let Op::Label(label) | Op::Head(label) = op {
            places[label.index()] = at;
        }
    }
    let mut next = Some((0, 0));
    while let Some((at, depth)) = next.take().or_else(|| pending.pop()) {
        let op = body.ops[at];
        match depths[at].replace(depth) {
            Some(earlier) if earlier == depth => continue,
            None if op != Op::VaryingR && depth < u32::from(u16::MAX / 2) => {}
            _ => return Ok(None),
        }
        let Ok(depth) = depth_after(op, depth) else {
            continue;
        };
        if let Op::Jump(label) | Op::JumpIfZero(label) | Op::Loop(label) | Op::PlusLoop(label) = op
        {
            quota.push(&mut pending, (places[label.index()], depth))?;
        }
        if !matches!(op, Op::Jump(_) | Op::Exit | Op::Fail(_) | Op::Throw(_)) {
            next = Some((at + 1, depth));
        }
    }
    Ok(Some(depths))
}

/// Whether [`resolve`] could have made a body, each of whose labels has its place.
#[cfg(feature = "freeze")]
pub(crate) fn is_resolved(body: &Body, quota: &mut Quota) -> Result<bool> {
    // A path that runs off the end comes to this.
    let mut ended = Body {
        ops: quota.copy(&body.ops)?,
        labels: body.labels,
    };
    quota.push(&mut ended.ops, Op::Exit)?;
    let Some(depths) = depths(&ended, quota)? else {
        return Ok(false);
    };
    let is_sound = |(&op, depth): (&Op, &Option<u32>)| {
        !matches!(op, Op::Local(_) | Op::SetLocal(_) | Op::VaryingR)
            && depth.is_none_or(|depth| depth_after(op, depth).is_ok())
    };
    Ok(depths.last() == Some(&None) && body.ops.iter().zip(&depths).all(is_sound))
}

/// Rewrites `body` so that its return-stack depth is fixed and never misused, with its `locals`
/// at the bottom of its part of that stack. Unreachable operations are dropped.
pub(super) fn resolve(
    mut body: Body,
    locals: u16,
    force_loose: bool,
    dictionary: &Dictionary,
    quota: &mut Quota,
) -> Result<Body> {
    if !body.ops.iter().any(|op| op.uses_return_stack()) {
        if locals == 0 {
            return Ok(body);
        }
    } else if force_loose {
        body = loosen(&body, dictionary, quota)?;
    }
    let Some(depths) = depths(&body, quota)? else {
        return resolve(body, locals, true, dictionary, quota);
    };

    let mut ops = Vec::new();
    for _ in 0..locals {
        quota.extend(&mut ops, &[Op::Literal(0), Op::ToR])?;
    }
    for (&op, depth) in body.ops.iter().zip(depths) {
        // A line may start where nothing can reach, and go on to a label.
        let Some(depth) = depth.or(op.is_mark().then_some(0)) else {
            continue;
        };
        let below_top = |local: u16| depth as u16 + locals - 1 - local;
        let op = match (depth_after(op, depth), op) {
            (Err(code), _) => Op::Throw(code),
            (_, Op::Local(local)) => Op::RPick(below_top(local)),
            (_, Op::SetLocal(local)) => Op::RSet(below_top(local)),
            (_, Op::Exit) if locals > 0 => {
                quota.push(&mut ops, Op::RDrop(locals))?;
                op
            }
            _ => op,
        };
        quota.push(&mut ops, op)?;
    }
    Ok(Body {
        ops,
        labels: body.labels,
    })
}

fn loosen(body: &Body, dictionary: &Dictionary, quota: &mut Quota) -> Result<Body> {
    let builtin = |name| dictionary.builtin(name).map(Op::Builtin);
    let mut ops = Vec::new();
    quota.push(&mut ops, builtin("(r-enter)")?)?;
    for &op in &body.ops {
        let loose: &[Op] = match op {
            Op::VaryingR => &[],
            Op::ToR => &[builtin("(>r)")?],
            Op::RPick(n) => &[Op::Literal(n.into()), builtin("(r-pick)")?],
            Op::RDrop(n) => &[Op::Literal(n.into()), builtin("(r-drop)")?],
            Op::Loop(head) => &[Op::Literal(1), builtin("(r-step)")?, Op::JumpIfZero(head)],
            Op::PlusLoop(head) => &[builtin("(r-step)")?, Op::JumpIfZero(head)],
            Op::Exit => &[builtin("(r-leave)")?, op],
            _ => &[op],
        };
        quota.extend(&mut ops, loose)?;
    }
    Ok(Body {
        ops,
        labels: body.labels,
    })
}
