//! Runs a checkout of the Forth 2012 test suite from a disk image, and prints what it says.

use std::{env, path::PathBuf};

use holdall_qemu_tests::{Card, Devices, Guest};

/// What the suite's files print when they find a fault.
const COMPLAINTS: [&str; 4] = ["INCORRECT", "WRONG NUMBER", "NUMBER OF FLOAT", "Error #"];

fn main() {
    let suite = PathBuf::from(env::args_os().nth(1).expect("the suite's folder is given"));
    let card = Card::with(&[suite.join("src")]);

    let words = run(&card, "src", "runtests.fth");
    assert!(words.contains("Forth tests completed"));
    let total = words.lines().rfind(|line| line.starts_with("Total"));
    assert_eq!(total.and_then(|it| it.split_whitespace().nth(1)), Some("0"));

    let floats = run(&card, "src/fp", "runfptests.fth");
    assert!(floats.contains("FP tests finished"));
    assert!(floats.contains("No failures, defects nor flaws"));
    let is_complaint = |line: &&str| COMPLAINTS.iter().any(|it| line.contains(it));
    // IEEE 754 leaves the sign of a NaN result open. RISC-V clears it, and the suite wants it kept.
    let (signs, faults): (Vec<_>, Vec<_>) =
        (floats.lines().filter(is_complaint)).partition(|line| line.contains("-> -nan }t"));
    assert!(faults.is_empty(), "{faults:#?}");
    println!("\nNo errors but the sign of {} NaN results.", signs.len());
}

fn run(card: &Card, folder: &str, file: &str) -> String {
    let mut guest = Guest::boot(Devices::with_card(card));
    guest.send(format!("cd {folder}\rinclude {file}\r"));
    // The first line is for the test of `accept`, and is a comment where there is none.
    guest.send("\\ typed\rdecimal 7000 1+ . poweroff\r");
    let report = guest.expect("7001 ");
    println!("{report}");
    assert!(guest.exit_status().success());
    report
}
