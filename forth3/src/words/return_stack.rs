//! The return stack. The compiler turns nearly all use of it into slots; the internal words here
//! serve the definitions where it cannot.

use crate::{
    ThrowCode,
    dictionary::Op::{RDrop, RPick, Roll, ToR},
    error::Result,
    interpreter::crosses,
    machine::{Machine, ops, rust},
};

crate::words! { static WORDS: "return-stack" {
    "(r-enter)" "( -- )" "" => rust(enter).internal(),
    "(r-leave)" "( -- )" "" => rust(leave).internal(),
    "(>r)" "( x -- )" "" => rust(push).internal(),
    "(r-pick)" "( depth -- x )" "" => rust(pick).internal(),
    "(r-drop)" "( count -- )" "" => rust(discard).internal(),
    "(r-step)" "( step -- done? )" "" => rust(step).internal(),

    ">r" "( x -- ) ( R: -- x )" "Move a cell to the return stack." => ops(&[ToR]).compile_only(),
    "r>" "( -- x ) ( R: x -- )" "Take a cell back from the return stack." => ops(&[RPick(0), RDrop(1)]).compile_only(),
    "r@" "( -- x ) ( R: x -- x )" "Copy the top of the return stack." => ops(&[RPick(0)]).compile_only(),
    "2>r" "( x1 x2 -- ) ( R: -- x1 x2 )" "Move a pair to the return stack." => ops(&[Roll(1), ToR, ToR]).compile_only(),
    "2r>" "( -- x1 x2 ) ( R: x1 x2 -- )" "Take a pair back from the return stack." => ops(&[RPick(1), RPick(0), RDrop(2)]).compile_only(),
    "2r@" "( -- x1 x2 ) ( R: x1 x2 -- x1 x2 )" "Copy the top pair of the return stack." => ops(&[RPick(1), RPick(0)]).compile_only(),
    "i" "( -- n )" "The index of the innermost counted loop." => ops(&[RPick(0)]).compile_only(),
    "j" "( -- n )" "The index of the loop around that." => ops(&[RPick(2)]).compile_only(),
    "unloop" "( -- )" "Discard a counted loop, as is needed before exit." => ops(&[RDrop(2)]).compile_only(),
}}

/// The top `count` loose items, which must be the running word's own.
pub(super) fn own_items(machine: &mut Machine, count: usize) -> Result<&mut [i32]> {
    let own = machine
        .loose
        .as_mut_slice()
        .get_mut(machine.loose_floor as usize..)
        .unwrap_or_default();
    let first = own
        .len()
        .checked_sub(count)
        .ok_or(ThrowCode::RETURN_STACK_UNDERFLOW)?;
    Ok(&mut own[first..])
}

fn enter(machine: &mut Machine) -> Result {
    machine
        .loose
        .push(machine.loose_floor as i32, &mut machine.quota)?;
    machine.loose_floor = machine.loose.depth() as u32;
    Ok(())
}

fn leave(machine: &mut Machine) -> Result {
    if machine.loose.depth() != machine.loose_floor as usize {
        return Err(ThrowCode::RETURN_STACK_IMBALANCE.into());
    }
    machine.loose_floor = machine.loose.pop()? as u32;
    Ok(())
}

fn push(machine: &mut Machine) -> Result {
    let cell = machine.pop()?;
    Ok(machine.loose.push(cell, &mut machine.quota)?)
}

fn pick(machine: &mut Machine) -> Result {
    let depth = machine.pop()? as u16;
    let cell = own_items(machine, usize::from(depth) + 1)?[0];
    machine.push(cell)
}

fn discard(machine: &mut Machine) -> Result {
    let count = machine.pop()? as usize;
    own_items(machine, count)?;
    machine.loose.top -= count;
    Ok(())
}

fn step(machine: &mut Machine) -> Result {
    let step = machine.pop()?;
    let items = own_items(machine, 2)?;
    let (limit, index) = (items[0], items[1]);
    items[1] = index.wrapping_add(step);
    machine.push_flag(crosses(index, limit, step))
}
