//! The operators of slot code, defined once for the interpreter and for constant folding.

use crate::ThrowCode;

/// A comparison of two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    /// `=`
    Eq,
    /// `<>`
    Ne,
    /// `<`
    Lt,
    /// `>=`
    Ge,
    /// `>`
    Gt,
    /// `<=`
    Le,
    /// `u<`
    ULt,
    /// `u>=`
    UGe,
    /// `u>`
    UGt,
    /// `u<=`
    ULe,
}

impl Cond {
    #[inline(always)]
    pub(crate) fn holds(self, a: i32, b: i32) -> bool {
        let (ua, ub) = (a as u32, b as u32);
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Ge => a >= b,
            Self::Gt => a > b,
            Self::Le => a <= b,
            Self::ULt => ua < ub,
            Self::UGe => ua >= ub,
            Self::UGt => ua > ub,
            Self::ULe => ua <= ub,
        }
    }

    /// The condition that holds exactly when this one does not.
    #[cfg(feature = "optimiser")]
    pub fn inverse(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
            Self::ULt => Self::UGe,
            Self::UGe => Self::ULt,
            Self::UGt => Self::ULe,
            Self::ULe => Self::UGt,
        }
    }

    /// The same test with its operands exchanged.
    #[cfg(feature = "optimiser")]
    pub fn mirrored(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::Le => Self::Ge,
            Self::ULt => Self::UGt,
            Self::UGt => Self::ULt,
            Self::UGe => Self::ULe,
            Self::ULe => Self::UGe,
        }
    }
}

/// An operator on two cells. Results wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `b - a`
    SubFrom,
    /// The low cell of the product.
    Mul,
    /// The high cell of the signed product.
    MulHigh,
    /// The high cell of the unsigned product.
    UMulHigh,
    /// The quotient, rounded towards zero.
    Div,
    /// The remainder that goes with [`Alu::Div`].
    Mod,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shift left. An unsigned count of 32 or more gives zero.
    Shl,
    /// Shift right, likewise.
    Shr,
    /// Shift right, copying the sign. An unsigned count above 31 acts as 31.
    Sar,
    /// The signed minimum.
    Min,
    /// The signed maximum.
    Max,
    /// -1 if the condition holds, or else 0.
    Flag(Cond),
}

impl Alu {
    #[inline(always)]
    pub(crate) fn apply(self, a: i32, b: i32) -> Result<i32, ThrowCode> {
        Ok(match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::SubFrom => b.wrapping_sub(a),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((i64::from(a) * i64::from(b)) >> 32) as i32,
            Self::UMulHigh => ((u64::from(a as u32) * u64::from(b as u32)) >> 32) as i32,
            Self::Div | Self::Mod if b == 0 => return Err(ThrowCode::DIVISION_BY_ZERO),
            Self::Div => a.checked_div(b).ok_or(ThrowCode::OUT_OF_RANGE)?,
            Self::Mod => a.wrapping_rem(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.unbounded_shl(b as u32),
            Self::Shr => (a as u32).unbounded_shr(b as u32) as i32,
            Self::Sar => a.unbounded_shr(b as u32),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Flag(cond) => -i32::from(cond.holds(a, b)),
        })
    }

    /// The operator that gives the same result with its operands exchanged, if there is one.
    #[cfg(feature = "optimiser")]
    pub fn mirrored(self) -> Option<Self> {
        match self {
            Self::Sub => Some(Self::SubFrom),
            Self::SubFrom => Some(Self::Sub),
            Self::Flag(cond) => Some(Self::Flag(cond.mirrored())),
            Self::Div | Self::Mod | Self::Shl | Self::Shr | Self::Sar => None,
            _ => Some(self),
        }
    }
}

/// A division of a double cell by a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// `um/mod`
    Unsigned,
    /// `sm/rem`
    Symmetric,
}

impl Division {
    #[inline(always)]
    pub(crate) fn quotient(self, low: i32, high: i32, divisor: i32) -> Result<i32, ThrowCode> {
        if divisor == 0 {
            return Err(ThrowCode::DIVISION_BY_ZERO);
        }
        let dividend = i64::from(high) << 32 | i64::from(low as u32);
        let quotient = match self {
            Self::Unsigned => {
                let quotient = divide_double(dividend as u64, divisor as u32).0;
                u32::try_from(quotient).ok().map(u32::cast_signed)
            }
            Self::Symmetric => {
                let size = divide_double(dividend.unsigned_abs(), divisor.unsigned_abs()).0 as i64;
                let quotient = if (high ^ divisor) < 0 {
                    size.wrapping_neg()
                } else {
                    size
                };
                quotient.try_into().ok()
            }
        };
        quotient.ok_or(ThrowCode::OUT_OF_RANGE)
    }
}

/// An IEEE 754 operator on two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatAlu {
    /// `f+`
    Add,
    /// `f-`
    Sub,
    /// `f*`
    Mul,
    /// `f/`
    Div,
}

impl FloatAlu {
    #[inline(always)]
    pub(crate) fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
        }
    }
}

/// An IEEE 754 operator on one float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatUnary {
    /// `fnegate`
    Negate,
    /// `fabs`
    Abs,
    /// `fsqrt`
    Sqrt,
}

impl FloatUnary {
    #[inline(always)]
    pub(crate) fn apply(self, a: f64) -> f64 {
        match self {
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => libm::sqrt(a),
        }
    }
}

/// A comparison of two floats, which is false if either is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatCond {
    /// `f=`
    Eq,
    /// `f<`
    Lt,
    /// `f<=`
    Le,
}

impl FloatCond {
    #[inline(always)]
    pub(crate) fn holds(self, a: f64, b: f64) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Lt => a < b,
            Self::Le => a <= b,
        }
    }
}

/// Whether a `+loop` ends: the counter crosses between `limit - 1` and `limit`.
#[inline(always)]
pub(crate) fn crosses(index: i32, limit: i32, step: i32) -> bool {
    (index.wrapping_sub(limit) ^ i32::MIN)
        .checked_add(step)
        .is_none()
}

/// The quotient and the remainder. The divisor must not be zero.
#[inline]
pub(crate) fn divide_double(mut dividend: u64, divisor: u32) -> (u64, u32) {
    if cfg!(feature = "optimiser") {
        return (
            dividend / u64::from(divisor),
            (dividend % u64::from(divisor)) as u32,
        );
    }
    // A bit at a time, as the library's division takes a kilobyte of a microcontroller's flash.
    let (skipped, mut remainder) = (dividend.leading_zeros(), 0);
    dividend = dividend.unbounded_shl(skipped);
    for _ in skipped..u64::BITS {
        (remainder, dividend) = (remainder << 1 | dividend >> 63, dividend << 1);
        if remainder >= u64::from(divisor) {
            (remainder, dividend) = (remainder - u64::from(divisor), dividend | 1);
        }
    }
    (dividend, remainder as u32)
}
