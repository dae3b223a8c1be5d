//! The return stack. The optimiser turns nearly all use of it into slots; the internal words here
//! serve the definitions where it cannot.

use crate::{
    dictionary::Op::{RDrop, RPick, Roll, ToR},
    machine::ops,
};
#[cfg(feature = "optimiser")]
use crate::{
    error::Result,
    machine::{Machine, rust},
};

#[cfg(feature = "optimiser")]
crate::words! { static LOOSE_WORDS: "return-stack" {
    "(r-enter)" "( -- )" "" => rust(Machine::enter_loose_frame).internal(),
    "(r-leave)" "( -- )" "" => rust(Machine::leave_loose_frame).internal(),
    "(>r)" "( x -- )" "" => rust(Machine::move_to_loose).internal(),
    "(r-pick)" "( depth -- x )" "" => rust(pick).internal(),
    "(r-drop)" "( count -- )" "" => rust(|machine| machine.pop().and_then(|count| machine.drop_loose(count as usize))).internal(),
    "(r-step)" "( step -- done? )" "" => rust(step).internal(),
}}

crate::words! { static WORDS: "return-stack" {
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

#[cfg(feature = "optimiser")]
fn pick(machine: &mut Machine) -> Result {
    let depth = machine.pop()? as u16;
    let cell = machine.own_loose_items(usize::from(depth) + 1)?[0];
    machine.push(cell)
}

#[cfg(feature = "optimiser")]
fn step(machine: &mut Machine) -> Result {
    let step = machine.pop()?;
    let is_done = machine.step_loose_loop(step)?;
    machine.push_flag(is_done)
}
