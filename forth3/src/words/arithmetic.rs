//! Arithmetic, logic and comparison on cells.

use crate::{
    dictionary::Op::{Binary, Divide, Literal},
    instructions::{
        Alu::{self, Flag},
        Cond, Division,
    },
    machine::{forth, ops},
};

crate::words! { static WORDS: "arithmetic" {
    "+" "( n1 n2 -- sum )" "Add." => ops(&[Binary(Alu::Add)]),
    "-" "( n1 n2 -- n1-n2 )" "Subtract." => ops(&[Binary(Alu::Sub)]),
    "*" "( n1 n2 -- product )" "Multiply." => ops(&[Binary(Alu::Mul)]),
    "/" "( n1 n2 -- quotient )" "Divide, rounding towards zero." => ops(&[Binary(Alu::Div)]),
    "mod" "( n1 n2 -- remainder )" "The remainder of /, which has the sign of n1." => ops(&[Binary(Alu::Mod)]),
    "/mod" "( n1 n2 -- remainder quotient )" "Divide, and give the remainder too." => forth("2dup / dup >r * - r>"),
    "1+" "( n -- n+1 )" "Add one." => ops(&[Literal(1), Binary(Alu::Add)]),
    "1-" "( n -- n-1 )" "Subtract one." => ops(&[Literal(1), Binary(Alu::Sub)]),
    "2*" "( n -- 2n )" "Shift left by one bit." => ops(&[Literal(1), Binary(Alu::Shl)]),
    "2/" "( n -- n/2 )" "Shift right by one bit, keeping the sign." => ops(&[Literal(1), Binary(Alu::Sar)]),
    "negate" "( n -- -n )" "Change the sign." => ops(&[Literal(0), Binary(Alu::SubFrom)]),
    "min" "( n1 n2 -- n )" "The lesser." => ops(&[Binary(Alu::Min)]),
    "max" "( n1 n2 -- n )" "The greater." => ops(&[Binary(Alu::Max)]),
    "abs" "( n -- u )" "The magnitude." => forth("dup negate max"),

    "and" "( x1 x2 -- x )" "Bitwise and." => ops(&[Binary(Alu::And)]),
    "or" "( x1 x2 -- x )" "Bitwise or." => ops(&[Binary(Alu::Or)]),
    "xor" "( x1 x2 -- x )" "Bitwise exclusive or." => ops(&[Binary(Alu::Xor)]),
    "invert" "( x -- ~x )" "Flip every bit." => ops(&[Literal(-1), Binary(Alu::Xor)]),
    "lshift" "( x u -- x' )" "Shift left by u bits. From 32 up, the result is zero." => ops(&[Binary(Alu::Shl)]),
    "rshift" "( x u -- x' )" "Shift right by u bits, bringing in zeros." => ops(&[Binary(Alu::Shr)]),
    "true" "( -- -1 )" "A true flag: every bit set." => ops(&[Literal(-1)]),
    "false" "( -- 0 )" "A false flag." => ops(&[Literal(0)]),

    "=" "( x1 x2 -- flag )" "Are they equal?" => ops(&[Binary(Flag(Cond::Eq))]),
    "<>" "( x1 x2 -- flag )" "Do they differ?" => ops(&[Binary(Flag(Cond::Ne))]),
    "<" "( n1 n2 -- flag )" "Is n1 less?" => ops(&[Binary(Flag(Cond::Lt))]),
    ">" "( n1 n2 -- flag )" "Is n1 greater?" => ops(&[Binary(Flag(Cond::Gt))]),
    "u<" "( u1 u2 -- flag )" "Is u1 less, unsigned?" => ops(&[Binary(Flag(Cond::ULt))]),
    "u>" "( u1 u2 -- flag )" "Is u1 greater, unsigned?" => ops(&[Binary(Flag(Cond::UGt))]),
    "0=" "( x -- flag )" "Is it zero?" => ops(&[Literal(0), Binary(Flag(Cond::Eq))]),
    "0<>" "( x -- flag )" "Is it other than zero?" => ops(&[Literal(0), Binary(Flag(Cond::Ne))]),
    "0<" "( n -- flag )" "Is it negative?" => ops(&[Literal(0), Binary(Flag(Cond::Lt))]),
    "0>" "( n -- flag )" "Is it positive?" => ops(&[Literal(0), Binary(Flag(Cond::Gt))]),
    "within" "( n low high -- flag )" "Is n at least low, and less than high?" => forth("over - >r - r> u<"),

    "(m*-high)" "( n1 n2 -- n )" "" => ops(&[Binary(Alu::MulHigh)]).internal(),
    "(um*-high)" "( u1 u2 -- u )" "" => ops(&[Binary(Alu::UMulHigh)]).internal(),
    "(um/)" "( ud u -- u )" "" => ops(&[Divide(Division::Unsigned)]).internal(),
    "(sm/)" "( d n -- n )" "" => ops(&[Divide(Division::Symmetric)]).internal(),
    "s>d" "( n -- d )" "Widen to a double cell." => forth("dup 0<"),
    "m*" "( n1 n2 -- d )" "Multiply, giving a double cell." => forth("2dup * rot rot (m*-high)"),
    "um*" "( u1 u2 -- ud )" "Multiply unsigned, giving a double cell." => forth("2dup * rot rot (um*-high)"),
    "um/mod" "( ud u -- remainder quotient )" "Divide a double cell, unsigned." => forth(">r over swap r@ (um/) tuck r> * - swap"),
    "sm/rem" "( d n -- remainder quotient )" "Divide a double cell, rounding towards zero." => forth(">r over swap r@ (sm/) tuck r> * - swap"),
    "fm/mod" "( d n -- remainder quotient )" "Divide a double cell, rounding down."
        => forth("dup >r sm/rem  over 0<> 2 pick r@ xor 0< and if  dup $80000000 = -11 and throw  1- swap r@ + swap  then  r> drop"),
    "*/" "( n1 n2 n3 -- n1*n2/n3 )" "Scale, with no overflow in the product." => forth(">r m* r> (sm/)"),
    "*/mod" "( n1 n2 n3 -- remainder quotient )" "Scale, and give the remainder too." => forth(">r m* r> sm/rem"),
}}
