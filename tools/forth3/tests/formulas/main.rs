//! Formulas agree between a reference evaluator, the library, Forth, and a WebAssembly engine.

mod engines;
mod fuzz;
mod reference;
#[path = "../../src/formula/wasm.rs"]
mod wasm;

use std::process::Command;

use engines::{Engines, run_module};
use fastrand::Rng;
use reference::Piece;

/// Checks every engine against the reference, and gives the value.
fn agreed_value(engines: &Engines, pieces: &[Piece], rng: &mut Rng) -> f64 {
    let value = reference::evaluate(pieces).unwrap();
    engines.assert_give(&reference::spell(pieces, rng), value);
    value
}

#[test]
fn random_formulas_agree() {
    let (engines, mut rng) = (Engines::new(), Rng::with_seed(1));
    let mut finite = 0;
    for _ in 0..1000 {
        let pieces = reference::random(&mut rng);
        finite += usize::from(agreed_value(&engines, &pieces, &mut rng).is_finite());
    }
    assert!(
        finite > 500,
        "too many were lost in a NaN: {finite} were finite"
    );
}

#[test]
fn each_function_agrees_on_awkward_numbers() {
    let (engines, mut rng) = (Engines::new(), Rng::with_seed(2));
    let not_a_number = [Piece::Function('√'), Piece::Number(-1.0)];
    let signed = reference::AWKWARD
        .into_iter()
        .flat_map(|size| [size, -size]);
    let mut values = Vec::from_iter(signed.map(|number| vec![Piece::Number(number)]));
    values.push([&[Piece::Open][..], &not_a_number, &[Piece::Close]].concat());
    for (glyph, _) in reference::FUNCTIONS {
        for left in values.iter().chain([&Vec::new()]) {
            for right in &values {
                let pieces = [left, &[Piece::Function(glyph)][..], right].concat();
                agreed_value(&engines, &pieces, &mut rng);
            }
        }
    }
}

#[test]
fn the_commands_module_imports_only_what_it_needs() {
    let cases: [(_, _, &[&str]); 5] = [
        ("5|⌈√(×2)+99", 0.0, &[]),
        ("2⋆3", 8.0, &["math.pow"]),
        ("4√81", 3.0, &["math.pow"]),
        ("⋆0", 1.0, &["math.exp"]),
        ("5|2⋆3×⋆0", 3.0, &["math.pow", "math.exp"]),
    ];
    for (formula, value, imports) in cases {
        let mut command = Command::new(env!("CARGO_BIN_EXE_forth3"));
        command.args(["--formula", formula, "--emit", "wasm"]);
        let (returned, imported) = run_module(&command.output().unwrap().stdout);
        assert_eq!(returned, value);
        assert_eq!(imported, imports);
    }
}

#[test]
fn the_modulus_in_webassembly_is_exact_for_any_floats() {
    let (engines, mut rng) = (Engines::new(), Rng::with_seed(3));
    for _ in 0..500 {
        let [w, x] = [(); 2].map(|()| Piece::Number(reference::any_float(&mut rng)));
        let pieces = [w, Piece::Function('|'), x];
        agreed_value(&engines, &pieces, &mut rng);
    }
}
