//! Without the optimiser: writes a definition's operations down as steps, nearly one for one.
//!
//! Nothing is worked out beforehand, so the steps check the return stack as they run.

use alloc::vec::Vec;

use super::Options;
use crate::{
    dictionary::{Body, Dictionary, Label, Op, WordId},
    error::Result,
    instructions::step::{FloatStep, Step, Wide},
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
    let (mut scratch, mut steps, mut places) = (*quota, Vec::new(), Vec::new());
    let (start, locals) = (dictionary.code_len(), options.locals);
    let has_frame = locals > 0 || body.ops.iter().any(|op| op.uses_return_stack());
    scratch.pad(&mut places, body.labels as usize, 0)?;
    // A branch forward learns its place in the first pass, for the second.
    for _ in 0..2 {
        steps.clear();
        if has_frame {
            scratch.push(&mut steps, Step::Enter(locals))?;
        }
        let mut rest = &body.ops[..];
        while let [op, after @ ..] = rest {
            let to = |label: Label| Wide::of(places[label.index()]);
            let float = Step::Float;
            let whole = core::mem::replace(&mut rest, after);
            let step = match *op {
                Op::Label(label) | Op::Head(label) => {
                    places[label.index()] = start + steps.len() as u32;
                    continue;
                }
                Op::VaryingR => continue,
                _ if let Some((step, after)) = fused(whole) => {
                    rest = after;
                    step
                }
                Op::Literal(number) => literal(number, &mut steps, &mut scratch)?,
                Op::Pick(depth) => Step::Pick(depth),
                Op::Roll(depth) => Step::Roll(depth),
                Op::Drop => Step::Drop,
                Op::Binary(op) => Step::Binary(op),
                Op::Divide(division) => Step::Divide(division),
                Op::Fetch(width) => Step::Fetch(width),
                Op::Store(width) => Step::Store(width),
                Op::ToR => Step::ToR,
                Op::RPick(depth) => Step::RPick(depth),
                Op::RDrop(count) => Step::RDrop(count),
                // Their number is on top of them.
                Op::Local(local) => Step::Local(local + 1),
                Op::SetLocal(local) => Step::SetLocal(local + 1),
                Op::Jump(label) => Step::Jump(to(label)),
                Op::JumpIfZero(label) => Step::JumpIfZero(to(label)),
                Op::Loop(label) => Step::Loop(to(label)),
                Op::PlusLoop(label) => Step::PlusLoop(to(label)),
                Op::Exit if has_frame => Step::Leave(Wide::of(id.index() as u32)),
                Op::Exit => Step::Exit(Wide::of(id.index() as u32)),
                Op::Call(word) if word == id => Step::Call(Wide::of(start)),
                Op::Call(word) => Step::Call(Wide::of(dictionary.entry(word))),
                Op::Execute => Step::Execute,
                Op::Builtin(word) | Op::Fail(word) => Step::Builtin(Wide::of(word.index() as u32)),
                Op::FloatLiteral(offset) => {
                    let last = literal(offset as i32, &mut steps, &mut scratch)?;
                    scratch.push(&mut steps, last)?;
                    float(FloatStep::Literal)
                }
                Op::FloatPick(depth) => float(FloatStep::Pick(depth)),
                Op::FloatRoll(depth) => float(FloatStep::Roll(depth)),
                Op::FloatDrop => float(FloatStep::Drop),
                Op::FloatBinary(op) => float(FloatStep::Binary(op)),
                Op::FloatUnary(op) => float(FloatStep::Unary(op)),
                Op::FloatCompare(cond) => float(FloatStep::Compare(cond)),
                Op::FloatFromCell => float(FloatStep::FromCell),
                Op::FloatFetch => float(FloatStep::Fetch),
                Op::FloatStore => float(FloatStep::Store),
            };
            scratch.push(&mut steps, step)?;
        }
    }
    dictionary.set_code(id, &steps, quota)?;
    Ok(steps.len())
}

/// One step for the first few operations, if there is one, and the operations after those.
fn fused(ops: &[Op]) -> Option<(Step, &[Op])> {
    match ops {
        [Op::Literal(number), Op::Binary(op), after @ ..] => {
            Some((Step::BinaryWith(*op, i16::try_from(*number).ok()?), after))
        }
        [Op::Roll(1), Op::ToR, Op::ToR, after @ ..] => Some((Step::TwoToR, after)),
        _ => None,
    }
}

/// Gives the last step of a literal, once it has added any that comes before.
fn literal(number: i32, steps: &mut Vec<Step>, quota: &mut Quota) -> Result<Step> {
    let low = Wide::of(number as u32);
    if low.signed() == number {
        return Ok(Step::Literal(low));
    }
    quota.push(steps, Step::Literal(low))?;
    Ok(Step::TopByte((number >> 24) as u8))
}
