//! `forth3 --formula`, run as a user runs it.

use crate::run;

#[track_caller]
fn refusal(arguments: &[&str], input: &str) -> String {
    let run = run(arguments, input);
    assert_eq!((run.status, &*run.out), (Some(1), ""));
    run.errors
}

#[test]
fn it_prints_the_value() {
    let cases = [
        ("((-3)+√(3×3)-4×2×1)÷2×2", "-0.5"),
        ("-3+1", "-4"),
        ("--3", "3"),
        ("0.1+0.2", "0.30000000000000004"),
        ("2^100", "1.2676506002282294e30"),
        ("⌈¯0.5", "0"),
        ("-÷0", "-inf"),
        ("0÷0", "NaN"),
    ];
    for (formula, value) in cases {
        run(&["--formula", formula], "").printed(&format!("{value}\n"));
    }
}

#[test]
fn it_prints_reverse_polish_and_forth() {
    let emit = |form| run(&["--formula", "3+√2×8", "--emit", form], "");
    emit("value").printed("7\n");
    emit("rpn").printed("3 2 8 × √ +\n");
    let source = "3e 2e 8e f* fsqrt f+\n";
    emit("forth").printed(source);
    run(&["-e", source, "-e", "f."], "").printed("7. ");
}

#[test]
fn a_dash_reads_standard_input() {
    let arguments = ["--formula", "-"];
    run(&arguments, "\u{feff}1 +\r\n\t2\r\n").printed("3\n");
    assert_eq!(
        refusal(&arguments, &"×".repeat(1 << 20)),
        "forth3: the formula is over 1048576 bytes long\n"
    );
}

#[test]
fn a_mistake_is_underlined() {
    assert_eq!(
        refusal(&["--formula", "2×(3 max)", "--emit", "wasm"], ""),
        "forth3: the max at character 6 has no right argument\n  2×(3 max)\n       ^^^\n"
    );
    let long = format!("{0}){0}1", "1+".repeat(500));
    let message = refusal(&["--formula", &long], "");
    assert!(message.contains("character 1001") && message.len() < 200);
}

#[test]
fn a_formula_does_not_mix_with_programs() {
    run(&["--emit", "rpn"], "").failed(2, "", "--formula");
    run(&["--formula", "1", "-e", "bye"], "").failed(2, "", "cannot be used with");
    run(&["--formula", "1", "file.fs"], "").failed(2, "", "cannot be used with");
    run(&["--formula", "1", "--emit", "c"], "").failed(2, "", "invalid value");
}
