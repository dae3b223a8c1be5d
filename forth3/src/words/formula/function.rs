//! The nine functions: how each is spelt, what it computes, and the Forth that does the same.

use crate::words::math;

/// A function, named after its meaning with two arguments.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Root,
    Power,
    Minimum,
    Maximum,
    Modulus,
}

/// The glyph comes first, and then the ASCII spellings.
static SPELLINGS: [(Function, &[&str]); 9] = [
    (Function::Add, &["+"]),
    (Function::Subtract, &["-"]),
    (Function::Multiply, &["×", "*"]),
    (Function::Divide, &["÷", "/"]),
    (Function::Root, &["√", "sqrt", "root"]),
    (Function::Power, &["⋆", "^"]),
    (Function::Minimum, &["⌊", "floor", "min"]),
    (Function::Maximum, &["⌈", "ceil", "max"]),
    (Function::Modulus, &["|"]),
];

impl Function {
    pub(super) fn spelt(text: &str) -> Option<Self> {
        let matches = |spelling: &&str| spelling.eq_ignore_ascii_case(text);
        let found = SPELLINGS.iter().find(|(_, all)| all.iter().any(matches));
        found.map(|&(function, _)| function)
    }

    pub(super) fn glyph(self) -> &'static str {
        SPELLINGS[self as usize].1[0]
    }

    pub(super) fn unary(self, x: f64) -> f64 {
        match self {
            Self::Add => x,
            // BQN defines it so. Unlike `-x`, it makes no negative zero.
            Self::Subtract => 0.0 - x,
            Self::Multiply => (i8::from(x > 0.0) - i8::from(x < 0.0)).into(),
            Self::Divide => 1.0 / x,
            Self::Root => libm::sqrt(x),
            Self::Power => math::exp(x),
            Self::Minimum => libm::floor(x),
            Self::Maximum => libm::ceil(x),
            Self::Modulus => x.abs(),
        }
    }

    /// As in BQN, `w` is the left argument and `x` the right.
    pub(super) fn binary(self, w: f64, x: f64) -> f64 {
        match self {
            Self::Add => w + x,
            Self::Subtract => w - x,
            Self::Multiply => w * x,
            Self::Divide => w / x,
            Self::Root => math::pow(x, 1.0 / w),
            Self::Power => math::pow(w, x),
            Self::Minimum => libm::fminimum(w, x),
            Self::Maximum => libm::fmaximum(w, x),
            Self::Modulus => modulus(w, x),
        }
    }

    pub(super) fn unary_forth(self) -> &'static str {
        match self {
            Self::Add => "",
            Self::Subtract => "0e fswap f-",
            Self::Multiply => "fdup f0< fnegate f0< - s>f",
            Self::Divide => "1e fswap f/",
            Self::Root => "fsqrt",
            Self::Power => "fexp",
            Self::Minimum => "floor",
            Self::Maximum => "fnegate floor fnegate",
            Self::Modulus => "fabs",
        }
    }

    pub(super) fn binary_forth(self) -> &'static str {
        match self {
            Self::Add => "f+",
            Self::Subtract => "f-",
            Self::Multiply => "f*",
            Self::Divide => "f/",
            Self::Root => "1e frot f/ f**",
            Self::Power => "f**",
            Self::Minimum => "fmin",
            Self::Maximum => "fmax",
            Self::Modulus => "fmodulus",
        }
    }
}

/// `x - w × floor(x ÷ w)`, rounded only once, as BQN's specification recommends.
fn modulus(w: f64, x: f64) -> f64 {
    let remainder = libm::fmod(x, w);
    if remainder == 0.0 {
        0.0
    } else if (remainder < 0.0) == (w < 0.0) {
        remainder
    } else {
        remainder + w
    }
}
