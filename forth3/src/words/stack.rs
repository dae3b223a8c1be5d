//! Rearranging the data stack.

use crate::{
    ThrowCode,
    dictionary::Op::{self, Drop, Pick, Roll},
    error::Result,
    machine::{Behaviour, Implementation::Indexed, Machine, forth, ops, quick, rust},
};

crate::words! { static WORDS: "stack" {
    "dup" "( x -- x x )" "Copy the top item." => ops(&[Pick(0)]),
    "drop" "( x -- )" "Discard the top item." => ops(&[Drop]),
    "swap" "( x1 x2 -- x2 x1 )" "Exchange the top two items." => ops(&[Roll(1)]),
    "over" "( x1 x2 -- x1 x2 x1 )" "Copy the second item to the top." => ops(&[Pick(1)]),
    "rot" "( x1 x2 x3 -- x2 x3 x1 )" "Bring the third item to the top." => ops(&[Roll(2)]),
    "nip" "( x1 x2 -- x2 )" "Discard the second item." => ops(&[Roll(1), Drop]),
    "tuck" "( x1 x2 -- x2 x1 x2 )" "Copy the top item under the second." => ops(&[Roll(1), Pick(1)]),
    "2dup" "( x1 x2 -- x1 x2 x1 x2 )" "Copy the top pair." => ops(&[Pick(1), Pick(1)]),
    "2drop" "( x1 x2 -- )" "Discard the top pair." => ops(&[Drop, Drop]),
    "2swap" "( x1 x2 x3 x4 -- x3 x4 x1 x2 )" "Exchange the top two pairs." => ops(&[Roll(3), Roll(3)]),
    "2over" "( x1 x2 x3 x4 -- x1 x2 x3 x4 x1 x2 )" "Copy the second pair to the top." => ops(&[Pick(3), Pick(3)]),
    "?dup" "( x -- x x | 0 )" "Copy the top item unless it is zero." => forth("dup if dup then"),
    "pick" "( xu .. x0 u -- xu .. x0 xu )" "Copy the item u below the top." => quick!(Behaviour::of(Indexed(pick, Op::Pick)), ops PickAny),
    "roll" "( xu .. x0 u -- xu-1 .. x0 xu )" "Bring the item u below the top to the top." => Behaviour::of(Indexed(roll, Op::Roll)),
    "depth" "( -- n )" "How many items are on the stack." => quick!(rust(|machine| machine.push(machine.data.depth() as i32)), ops Depth),
}}

/// Pops an index, and gives the stack from that item up.
fn items_from_index(machine: &mut Machine) -> Result<&mut [i32]> {
    let index = machine.pop()? as u32 as usize;
    let items = machine.data.as_mut_slice();
    let first = items
        .len()
        .checked_sub(index)
        .and_then(|above| above.checked_sub(1));
    Ok(&mut items[first.ok_or(ThrowCode::STACK_UNDERFLOW)?..])
}

fn pick(machine: &mut Machine) -> Result {
    let item = items_from_index(machine)?[0];
    machine.push(item)
}

fn roll(machine: &mut Machine) -> Result {
    let items = items_from_index(machine)?;
    items.rotate_left(1);
    let moved = size_of_val(items);
    machine.burn_bytes(moved);
    Ok(())
}
