//! Splits a formula into tokens, and checks that each may follow the one before.

use alloc::vec::Vec;
use core::{f64::consts::PI, ops::Range};

use super::{
    Function,
    error::{Fault, Problem},
};
use crate::quota::Quota;

/// Encloses a Forth name that would not otherwise be read as one, such as `max-speed`.
pub(super) const QUOTE: char = '\'';
/// The high minus that marks a negative number, and its ASCII spelling.
const NEGATIVE: [char; 2] = ['¯', '_'];
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Number(f64),
    Name,
    Function(Function),
    Open,
    Close,
}

impl Kind {
    fn begins_value(self) -> bool {
        matches!(self, Self::Number(_) | Self::Name | Self::Open)
    }

    pub(super) fn ends_value(self) -> bool {
        matches!(self, Self::Number(_) | Self::Name | Self::Close)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    start: u32,
    end: u32,
}

impl Token {
    pub(super) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn fault(&self, problem: Problem) -> Fault {
        problem.at(self.span())
    }
}

/// The token that follows `previous`, or else the first.
pub(super) fn after(
    previous: Option<&Token>,
    text: &str,
    quota: &Quota,
) -> Result<Option<Token>, Fault> {
    let mut rest = &text[previous.map_or(0, |token| token.span().end)..];
    rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == BYTE_ORDER_MARK);
    let Some(first) = rest.chars().next() else {
        return Ok(None);
    };
    let (kind, len) = match first {
        '0'..='9' | '.' | 'π' | '∞' => number(rest, quota),
        _ if NEGATIVE.contains(&first) => number(rest, quota),
        'a'..='z' | 'A'..='Z' => word(rest),
        QUOTE => quoted_name(rest),
        '(' => (Ok(Kind::Open), 1),
        ')' => (Ok(Kind::Close), 1),
        _ => {
            let function = Function::spelt(&rest[..first.len_utf8()]).map(Kind::Function);
            let unknown = Problem::UnknownCharacter(first);
            (function.ok_or(unknown), first.len_utf8())
        }
    };
    let start = text.len() - rest.len();
    Ok(Some(Token {
        kind: kind.map_err(|problem| problem.at(start..start + len))?,
        start: start as u32,
        end: (start + len) as u32,
    }))
}

/// What a text begins with, and how many bytes of it that takes.
type Scanned = (Result<Kind, Problem>, usize);

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.len() - text.trim_start_matches(belongs).len()]
}

fn leading_ascii(text: &str, belongs: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().take_while(|&byte| belongs(byte)).count()]
}

fn leading_word(text: &str) -> &str {
    leading_ascii(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn word(text: &str) -> Scanned {
    let word = leading_word(text);
    let function = Function::spelt(word).map(Kind::Function);
    let kind = function.or(special_number(word).map(Kind::Number));
    (Ok(kind.unwrap_or(Kind::Name)), word.len())
}

fn quoted_name(text: &str) -> Scanned {
    let name = leading(&text[1..], |c| c != QUOTE && c > ' ' && !c.is_control());
    if name.is_empty() || !text[1 + name.len()..].starts_with(QUOTE) {
        return (Err(Problem::BadQuote), 1);
    }
    (Ok(Kind::Name), name.len() + 2)
}

fn special_number(spelling: &str) -> Option<f64> {
    let is = |glyph: &str, ascii: &str| spelling == glyph || spelling.eq_ignore_ascii_case(ascii);
    is("π", "pi")
        .then_some(PI)
        .or(is("∞", "inf").then_some(f64::INFINITY))
}

fn number(text: &str, quota: &Quota) -> Scanned {
    let unsigned = text.strip_prefix(NEGATIVE).unwrap_or(text);
    let sign = if unsigned.len() < text.len() {
        -1.0
    } else {
        1.0
    };
    let (spelling, magnitude) = match unsigned.chars().next() {
        Some('0'..='9' | '.') => {
            let spelling = leading_decimal(unsigned);
            (spelling, decimal(spelling, *quota))
        }
        first => {
            let spelling = match first {
                Some(glyph @ ('π' | '∞')) => &unsigned[..glyph.len_utf8()],
                _ => leading_word(unsigned),
            };
            (spelling, special_number(spelling).ok_or(Problem::BadNumber))
        }
    };
    let len = text.len() - unsigned.len() + spelling.len();
    (magnitude.map(|size| Kind::Number(sign * size)), len)
}

/// All that was meant as one number, even if it is not a good one.
fn leading_decimal(text: &str) -> &str {
    let digits = |text| leading_ascii(text, |byte| byte.is_ascii_digit() || byte == b'.').len();
    let mut rest = &text[digits(text)..];
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        let signs = |c| NEGATIVE.contains(&c) || c == '-' || c == '+';
        rest = exponent.strip_prefix(signs).unwrap_or(exponent);
        rest = &rest[digits(rest)..];
    }
    &text[..text.len() - rest.len()]
}

fn decimal(spelling: &str, mut scratch: Quota) -> Result<f64, Problem> {
    // BQN wants digits on both sides of a point.
    let mantissa = leading_ascii(spelling, |byte| !byte.eq_ignore_ascii_case(&b'e'));
    if mantissa.starts_with('.') || mantissa.ends_with('.') {
        return Err(Problem::BadNumber);
    }
    let mut plain = Vec::new();
    let reserved = scratch.reserve(&mut plain, spelling.len());
    reserved.map_err(|_| Problem::OutOfMemory)?;
    let ascii = |c| if NEGATIVE.contains(&c) { b'-' } else { c as u8 };
    plain.extend_from_slice(mantissa.as_bytes());
    plain.extend(spelling[mantissa.len()..].chars().map(ascii));
    let parsed = str::from_utf8(&plain)
        .ok()
        .and_then(|text| text.parse().ok());
    parsed.ok_or(Problem::BadNumber)
}

/// Given that the parentheses balance, each pair of neighbours can be checked by itself.
pub(super) fn check_arguments(tokens: &[Token]) -> Result<(), Fault> {
    if tokens.is_empty() {
        return Err(Problem::Empty.at(0..0));
    }
    for (index, token) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        let is_last = next.is_none_or(|next| next.kind == Kind::Close);
        match (token.kind, next) {
            (Kind::Function(_), _) if is_last => return Err(token.fault(Problem::MissingArgument)),
            (Kind::Open, _) if is_last => return Err(token.fault(Problem::EmptyParentheses)),
            (kind, Some(next)) if kind.ends_value() && next.kind.begins_value() => {
                return Err(next.fault(Problem::MissingFunction));
            }
            _ => {}
        }
    }
    Ok(())
}
