//! The Double-Number words. A double has 64 bits, with its high cell on top.

use super::{defining, environment::PRESENT};
use crate::{
    ThrowCode, WordSet,
    dictionary::{
        Op::{Fetch, Literal},
        Role, Shape,
    },
    error::Result,
    instructions::Width,
    machine::{Machine, compiling, forth, rust},
};

/// The standard's Double-Number words.
pub static DOUBLE: WordSet = WordSet {
    environment: &[("double", PRESENT), ("double-ext", PRESENT)],
    ..WordSet::new("double", &[&WORDS])
};

crate::words! { static WORDS: "doubles" {
    "d+" "( d1 d2 -- sum )" "Add." => forth("rot + >r over + tuck u> r> swap -"),
    "d-" "( d1 d2 -- d1-d2 )" "Subtract." => forth("rot swap - >r 2dup - rot rot u< r> +"),
    "m+" "( d n -- sum )" "Add a cell to a double." => forth("s>d d+"),
    "m*/" "( d n1 n2 -- d*n1/n2 )" "Scale, with no overflow in the product." => rust(scale),
    "dnegate" "( d -- -d )" "Change the sign." => forth("negate over 0<> + swap negate swap"),
    "dabs" "( d -- ud )" "The magnitude." => forth("dup 0< if dnegate then"),
    "d2*" "( d -- 2d )" "Shift left by one bit." => forth("2* over 31 rshift or swap 2* swap"),
    "d2/" "( d -- d/2 )" "Shift right by one bit, keeping the sign." => forth("swap 1 rshift over 31 lshift or swap 2/"),
    "d>s" "( d -- n )" "Narrow to a cell." => forth("drop"),
    "ud/mod" "( ud u -- remainder ud-quotient )" "Divide a double by a cell, unsigned." => forth(">r 0 r@ um/mod r> swap >r um/mod r>"),

    "d0=" "( d -- flag )" "Is it zero?" => forth("or 0="),
    "d0<>" "( d -- flag )" "Is it other than zero?" => forth("or 0<>"),
    "d0<" "( d -- flag )" "Is it negative?" => forth("nip 0<"),
    "d=" "( d1 d2 -- flag )" "Are they equal?" => forth("rot xor >r xor r> or 0="),
    "d<>" "( d1 d2 -- flag )" "Do they differ?" => forth("d= 0="),
    "d<" "( d1 d2 -- flag )" "Is d1 less?" => forth("rot 2dup > >r = >r u< r> and r> or"),
    "d>" "( d1 d2 -- flag )" "Is d1 greater?" => forth("2swap d<"),
    "d<=" "( d1 d2 -- flag )" "Is d1 less or equal?" => forth("d> 0="),
    "d>=" "( d1 d2 -- flag )" "Is d1 greater or equal?" => forth("d< 0="),
    "d0>" "( d -- flag )" "Is it positive?" => forth("0 0 d>"),
    "du<" "( ud1 ud2 -- flag )" "Is ud1 less, unsigned?" => forth("rot 2dup u> >r = >r u< r> and r> or"),
    "du>" "( ud1 ud2 -- flag )" "Is ud1 greater, unsigned?" => forth("2swap du<"),
    "dmax" "( d1 d2 -- d )" "The greater." => forth("2over 2over d< if 2swap then 2drop"),
    "dmin" "( d1 d2 -- d )" "The lesser." => forth("2over 2over d> if 2swap then 2drop"),
    "2rot" "( d1 d2 d3 -- d2 d3 d1 )" "Bring the third pair to the top." => forth("2>r 2swap 2r> 2swap"),

    "d.r" "( d width -- )" "Print a double at the right of a field." => forth("(d.r)"),
    "d." "( d -- )" "Print a double and a space." => forth("0 (d.r) space"),
    "ud.r" "( ud width -- )" "Print an unsigned double at the right of a field." => forth(">r <# #s #> r> over - spaces type"),
    "ud." "( ud -- )" "Print an unsigned double and a space." => forth("0 ud.r space"),

    "2constant" "( x1 x2 \"name\" -- )" "Define a word that gives the pair." => rust(constant),
    "2variable" "( \"name\" -- )" "Define a word that gives the address of two new cells." => rust(|machine| defining::create(machine, 8, Some(Shape::Double))),
    "2value" "( x1 x2 \"name\" -- )" "Define a word that gives the pair, until to changes it." => rust(value),
    "2literal" "( x1 x2 -- )" "Compile code that gives the pair." => compiling(|machine| machine.pop_cells::<2>().and_then(|pair| machine.compile(&pair.map(Literal)))),
}}

fn scale(machine: &mut Machine) -> Result {
    let [by, over] = machine.pop_cells()?.map(i128::from);
    let product = i128::from(machine.pop_double()?) * by;
    let quotient = product
        .checked_div(over)
        .ok_or(ThrowCode::DIVISION_BY_ZERO)?;
    machine.push_double(quotient.try_into().map_err(|_| ThrowCode::OUT_OF_RANGE)?)
}

/// A double as `2!` stores it: the high cell first.
fn stored(double: i64) -> [u8; 8] {
    double.rotate_left(32).to_le_bytes()
}

fn constant(machine: &mut Machine) -> Result {
    let double = machine.pop_double()?;
    machine.define(|machine, _| {
        let at = machine.store_text(&stored(double))?.start;
        let role = Role::WideConstant {
            at,
            shape: Shape::Double,
        };
        Ok((
            role,
            [Literal(double as i32), Literal((double >> 32) as i32)],
        ))
    })
}

fn value(machine: &mut Machine) -> Result {
    let (initial, fetch) = (stored(machine.pop_double()?), Fetch(Width::Cell));
    defining::define_value(machine, Shape::Double, &initial, |high| {
        [Literal(high + 4), fetch, Literal(high), fetch]
    })
}
