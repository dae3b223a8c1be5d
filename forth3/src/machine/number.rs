//! The integers that the text interpreter reads.

use super::Machine;
use crate::{Error, ThrowCode, error::Result};

pub(crate) enum Number {
    Single(i32),
    Double(i64),
}

impl Machine {
    /// Converts an integer. A dot anywhere among its digits makes it a double.
    pub(crate) fn number(&self, token: &[u8]) -> Result<Option<Number>> {
        let (negated, unsigned) = strip_sign(token);
        let (base, rest) = match unsigned {
            [b'\'', character, b'\''] if negated.is_none() => {
                return Ok(Some(Number::Single((*character).into())));
            }
            [b'#', rest @ ..] => (10, rest),
            [b'$', rest @ ..] => (16, rest),
            [b'%', rest @ ..] => (2, rest),
            [b'0', b'x' | b'X', rest @ ..] if self.base()? <= 16 => (16, rest),
            _ => (self.base()?, unsigned),
        };
        let (negated, digits) = if negated.is_some() {
            (negated, rest)
        } else {
            strip_sign(rest)
        };

        let values = || {
            digits
                .iter()
                .filter(|&&byte| byte != b'.')
                .map(|&byte| char::from(byte).to_digit(base))
        };
        if values().any(|digit| digit.is_none()) {
            return Ok(None);
        }
        let dots = digits.iter().filter(|&&byte| byte == b'.').count();
        if dots > 1 || dots == digits.len() {
            return Ok(None);
        }
        let magnitude = values().flatten().try_fold(0u64, |n, digit| {
            n.checked_mul(base.into())?.checked_add(digit.into())
        });
        let unsigned_max = if dots == 1 { u64::MAX } else { u32::MAX.into() };
        let most = match negated {
            Some(true) => unsigned_max / 2 + 1,
            _ => unsigned_max,
        };
        let Some(magnitude) = magnitude.filter(|&n| n <= most) else {
            let size = if dots == 1 {
                "too large for two cells: "
            } else {
                "too large for a 32-bit cell: "
            };
            return Err(Error::naming(ThrowCode::OUT_OF_RANGE, size, token));
        };
        let value = if negated == Some(true) {
            magnitude.wrapping_neg()
        } else {
            magnitude
        } as i64;
        Ok(Some(if dots == 1 {
            Number::Double(value)
        } else {
            Number::Single(value as i32)
        }))
    }
}

/// Splits off a leading sign, and tells whether it was a minus.
fn strip_sign(text: &[u8]) -> (Option<bool>, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (Some(*sign == b'-'), rest),
        _ => (None, text),
    }
}
