//! Random formulas, and what they mean by plain recursive descent.

use std::f64::consts::PI;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece {
    Number(f64),
    Function(char),
    Open,
    Close,
}

pub(crate) const FUNCTIONS: [(char, &[&str]); 9] = [
    ('+', &["+"]),
    ('-', &["-"]),
    ('×', &["×", "*"]),
    ('÷', &["÷", "/"]),
    ('√', &["√", " sqrt ", " Root "]),
    ('⋆', &["⋆", "^"]),
    ('⌊', &["⌊", " floor ", " min "]),
    ('⌈', &["⌈", " CEIL ", " max "]),
    ('|', &["|"]),
];

pub(crate) const AWKWARD: [f64; 8] = [0.0, 5e-324, 0.1, 1.0, 3.0, PI, f64::MAX, f64::INFINITY];

/// The value, or `None` if the pieces are not a formula.
pub(crate) fn evaluate(mut pieces: &[Piece]) -> Option<f64> {
    expression(&mut pieces).filter(|_| pieces.is_empty())
}

fn expression(rest: &mut &[Piece]) -> Option<f64> {
    let left = match *rest.split_off_first()? {
        Piece::Function(glyph) => return Some(monad(glyph, expression(rest)?)),
        Piece::Number(number) => number,
        Piece::Open => {
            expression(rest).filter(|_| rest.split_off_first() == Some(&Piece::Close))?
        }
        Piece::Close => return None,
    };
    let [Piece::Function(glyph), after @ ..] = *rest else {
        return Some(left);
    };
    *rest = after;
    Some(dyad(*glyph, left, expression(rest)?))
}

fn monad(glyph: char, x: f64) -> f64 {
    match glyph {
        '+' => x,
        '-' => dyad('-', 0.0, x),
        '×' if x == 0.0 || x.is_nan() => 0.0,
        '×' => x.signum(),
        '÷' => x.recip(),
        '√' => x.sqrt(),
        '⋆' => x.exp(),
        '⌊' => x.floor(),
        '⌈' => x.ceil(),
        _ => x.abs(),
    }
}

fn dyad(glyph: char, w: f64, x: f64) -> f64 {
    match glyph {
        '+' => w + x,
        '-' => w - x,
        '×' => w * x,
        '÷' => w / x,
        '√' => dyad('⋆', x, w.recip()),
        '⋆' => w.powf(x),
        _ if w.is_nan() || x.is_nan() => f64::NAN,
        '⌊' => std::cmp::min_by(w, x, f64::total_cmp),
        '⌈' => std::cmp::max_by(w, x, f64::total_cmp),
        _ if w < 0.0 => 0.0 - (-x).rem_euclid(-w),
        _ => 0.0 + x.rem_euclid(w),
    }
}

pub(crate) fn any_float(rng: &mut Rng) -> f64 {
    let float = f64::from_bits(rng.u64(..));
    if float.is_nan() { 0.0 } else { float }
}

fn number(rng: &mut Rng) -> Piece {
    Piece::Number(match rng.u8(..40) {
        0 => rng.choice(AWKWARD).unwrap(),
        1 => any_float(rng),
        2..20 => rng.i32(-3..10).into(),
        _ => f64::from(rng.i32(-100..1000)) / 100.0,
    })
}

fn function(rng: &mut Rng) -> Piece {
    Piece::Function(rng.choice(FUNCTIONS).unwrap().0)
}

pub(crate) fn any_piece(rng: &mut Rng) -> Piece {
    let pieces = [number(rng), function(rng), Piece::Open, Piece::Close];
    rng.choice(pieces).unwrap()
}

pub(crate) fn random(rng: &mut Rng) -> Vec<Piece> {
    let (mut pieces, mut depth) = (Vec::new(), 0);
    let most = rng.usize(1..12);
    for term in 0..rng.usize(1..=most) {
        if term > 0 {
            pieces.push(function(rng));
        }
        while rng.u8(..5) < 2 {
            let opens = rng.u8(..3) > 0;
            depth += usize::from(opens);
            pieces.push(if opens { Piece::Open } else { function(rng) });
        }
        pieces.push(number(rng));
        while depth > 0 && rng.u8(..3) == 0 {
            depth -= 1;
            pieces.push(Piece::Close);
        }
    }
    pieces.extend(vec![Piece::Close; depth]);
    pieces
}

/// Writes the pieces with a random choice of spellings and blanks.
pub(crate) fn spell(pieces: &[Piece], rng: &mut Rng) -> String {
    let mut text = String::new();
    for piece in pieces {
        let mut either = |choices: &[&'static str]| *rng.choice(choices).unwrap();
        text += either(&["", "", " ", "\t"]);
        match *piece {
            Piece::Number(number) => {
                text += &format!("{number:?} ")
                    .replace('-', either(&["¯", "_"]))
                    .replace(".0 ", either(&[".0 ", " "]))
                    .replace("inf", either(&["inf", "∞"]))
                    .replace(&PI.to_string(), either(&["pi", "π"]));
            }
            Piece::Function(glyph) => {
                text += either(FUNCTIONS.iter().find(|it| it.0 == glyph).unwrap().1);
            }
            Piece::Open => text += "(",
            Piece::Close => text += ")",
        }
    }
    text
}
