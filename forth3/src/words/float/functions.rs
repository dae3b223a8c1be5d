//! Rounding and the elementary functions.

use crate::{
    ThrowCode,
    error::Result,
    machine::{Machine, forth, quick, rust},
    words::math,
};

/// About what one of these functions costs, in calls.
const FUEL: usize = 10;

macro_rules! unary {
    ($function:path) => {
        quick! {
            rust(|machine| unary(machine, $function)),
            leaf |_, [], [x]| crate::leaf::Done::floats([$function(x)], FUEL)
        }
    };
}

macro_rules! binary {
    ($function:path) => {
        quick! {
            rust(|machine| binary(machine, $function)),
            leaf |_, [], [x, y]| crate::leaf::Done::floats([$function(x, y)], FUEL)
        }
    };
}

crate::words! { static WORDS: "float-functions" {
    "pi" "( F: -- r )" "The ratio of a circle's circumference to its diameter." => forth("3.141592653589793e"),
    "(fmin)" "( F: r1 r2 -- r )" "" => binary!(libm::fminimum).internal(),
    "(fmax)" "( F: r1 r2 -- r )" "" => binary!(libm::fmaximum).internal(),
    "fmin" "( F: r1 r2 -- r )" "The lesser, or a NaN if either is one." => forth("f2dup f< if fdrop else f2dup f> if fnip else (fmin) then then"),
    "fmax" "( F: r1 r2 -- r )" "The greater, or a NaN if either is one." => forth("f2dup f> if fdrop else f2dup f< if fnip else (fmax) then then"),
    "fmod" "( F: r1 r2 -- remainder )" "The remainder of dividing, which has the sign of r1." => binary!(libm::fmod),
    "f**" "( F: r1 r2 -- r )" "r1 to the power r2." => binary!(math::pow),
    "floor" "( F: r -- r' )" "Round down." => unary!(libm::floor),
    "fround" "( F: r -- r' )" "Round to the nearest whole number, or the even one of two." => unary!(libm::rint),
    "ftrunc" "( F: r -- r' )" "Round towards zero." => unary!(libm::trunc),
    "fexp" "( F: r -- r' )" "e to the power r." => unary!(math::exp),
    "fexpm1" "( F: r -- r' )" "e to the power r, less one." => unary!(libm::expm1),
    "falog" "( F: r -- r' )" "Ten to the power r." => unary!(libm::exp10),
    "fln" "( F: r -- r' )" "The natural logarithm." => unary!(math::log),
    "flnp1" "( F: r -- r' )" "The natural logarithm of r plus one." => unary!(libm::log1p),
    "flog" "( F: r -- r' )" "The logarithm to base ten." => unary!(math::log10),
    "fsin" "( F: r -- r' )" "The sine of an angle in radians." => unary!(math::sin),
    "fcos" "( F: r -- r' )" "The cosine." => unary!(math::cos),
    "ftan" "( F: r -- r' )" "The tangent." => unary!(math::tan),
    "fasin" "( F: r -- r' )" "The angle whose sine is r." => unary!(math::asin),
    "facos" "( F: r -- r' )" "The angle whose cosine is r." => unary!(math::acos),
    "fatan" "( F: r -- r' )" "The angle whose tangent is r." => unary!(math::atan),
    "fsinh" "( F: r -- r' )" "The hyperbolic sine." => unary!(math::sinh),
    "fcosh" "( F: r -- r' )" "The hyperbolic cosine." => unary!(math::cosh),
    "ftanh" "( F: r -- r' )" "The hyperbolic tangent." => unary!(math::tanh),
    "fasinh" "( F: r -- r' )" "The inverse of fsinh." => unary!(libm::asinh),
    "facosh" "( F: r -- r' )" "The inverse of fcosh." => unary!(libm::acosh),
    "fatanh" "( F: r -- r' )" "The inverse of ftanh." => unary!(libm::atanh),
    "fatan2" "( F: y x -- r )" "The angle of the point (x, y), from -pi to pi." => binary!(math::atan2),
    "fsincos" "( F: r -- sine cosine )" "Both the sine and the cosine." => forth("fdup fsin fswap fcos"),
}}

fn unary(machine: &mut Machine, function: impl Fn(f64) -> f64) -> Result {
    let top = machine
        .floats
        .as_mut_slice()
        .last_mut()
        .ok_or(ThrowCode::FLOAT_STACK_UNDERFLOW)?;
    *top = function(*top);
    machine.burn(FUEL);
    Ok(())
}

fn binary(machine: &mut Machine, function: impl Fn(f64, f64) -> f64) -> Result {
    let second = machine.pop_float()?;
    unary(machine, |first| function(first, second))
}
