//! Damaged formulas. This tries a few seeds, or goes on for `FUZZ_SECONDS` from `FUZZ_SEED`.

use fastrand::Rng;
use forth3::{ThrowCode, formula::Formula};

use crate::{engines::Engines, reference};

const FRAGMENTS: [&str; 16] = [
    "'", "'a-b'", "x", "e", "E¯", ".", "_", "¯", "1e999", "0", "π", "inf", "\0", "\u{feff}",
    "\u{a0}", "𝕩",
];

#[test]
fn fuzz() {
    let engines = Engines::new();
    holdall_seeds::each_seed(500, |seed| {
        let rng = &mut Rng::with_seed(seed);
        damage_tokens(&engines, rng);
        damage_bytes(&engines, rng);
    });
}

/// The reference tells whether these are still formulas.
fn damage_tokens(engines: &Engines, rng: &mut Rng) {
    let mut pieces = reference::random(rng);
    for _ in 0..rng.usize(..3) {
        let at = rng.usize(..=pieces.len());
        let removed = at..pieces.len().min(at + rng.usize(..2));
        pieces.splice(removed, rng.bool().then(|| reference::any_piece(rng)));
    }
    let text = reference::spell(&pieces, rng);
    match reference::evaluate(&pieces) {
        Some(value) => engines.assert_give(&text, value),
        None => assert_refused(engines, text.as_bytes()),
    }
}

fn damage_bytes(engines: &Engines, rng: &mut Rng) {
    let mut bytes = reference::spell(&reference::random(rng), rng).into_bytes();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        let removed = at..bytes.len().min(at + rng.usize(..3));
        let added = match rng.u8(..3) {
            0 => vec![rng.u8(..)],
            1 => rng.choice(FRAGMENTS).unwrap().into(),
            _ => Vec::new(),
        };
        bytes.splice(removed, added);
    }
    // These would end the formula, and what followed would be Forth.
    bytes.retain(|byte| !b"\"\r\n".contains(byte));
    let text = String::from_utf8_lossy(&bytes);
    match Formula::parse(&text).and_then(|formula| formula.value()) {
        Ok(value) => engines.assert_give(&text, value),
        Err(_) => assert_refused(engines, &bytes),
    }
}

fn assert_refused(engines: &Engines, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let value = Formula::parse(&text).and_then(|formula| formula.value());
    let error = value.expect_err(&text);
    assert!(text.get(error.span()).is_some(), "{text:?}");
    assert!(!error.to_string().contains(char::is_control), "{text:?}");

    for start in ["", ": it"] {
        let mut forth = engines.forth();
        let line = [start.as_bytes(), b" formula\" ", bytes, b"\""].concat();
        forth.push_bytes(&line).unwrap();
        let code = forth.eval("evaluate").expect_err(&text).code();
        let expected = [
            ThrowCode::INVALID_FORMULA,
            ThrowCode::UNKNOWN_WORD,
            ThrowCode::INVALID_NAME,
        ];
        assert!(expected.contains(&code), "{text:?} threw {code:?}");
        forth.eval("formula\" 1+1\"").unwrap();
        assert_eq!(forth.float_stack(), [2.0], "{text:?}");
    }
}
