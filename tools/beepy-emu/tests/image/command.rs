//! When the `beepy-emu` command ends, and with what status.

use crate::beepy::built;
use crate::common::emulate;

/// The status, the output and the errors.
fn piped(input: &str, flags: &[&str]) -> (i32, String, String) {
    let image = std::fs::read(built("BEEPY_IMAGE")).unwrap();
    let (_, status, output, errors) = emulate(&image, input.as_bytes(), flags);
    (status, output, errors)
}

#[test]
fn a_kernel_failure_is_status_1() {
    for share in ["core-trap", "core-trap=5"] {
        let (status, output, errors) = piped("1000 ms\n", &["--fault", share]);
        assert!(output.contains("kernel trap"), "{output}");
        assert!(status == 1 && errors.contains("kernel failed"), "{errors}");
    }
}

#[test]
fn stopping_on_purpose_or_speaking_of_a_panic_is_no_failure() {
    for (input, flags) in [
        ("poweroff\n", &[][..]),
        ("poweroff\n", &["--no-keyboard"]),
        ("reboot\n", &[]),
        (".( kernel panic)\n", &[]),
    ] {
        let (status, _, errors) = piped(input, flags);
        assert_eq!((status, &*errors), (0, ""), "{input}");
    }
}

#[test]
fn a_silent_line_is_waited_for_or_else_owned_up_to() {
    let (status, output, errors) = piped("3000 ms 6 7 * .\n", &[]);
    assert!(output.contains("42 ok."), "{output}");
    assert_eq!((status, &*errors), (0, ""));
    let (_, _, errors) = piped("9000 ms\n", &[]);
    assert!(errors.contains("still busy"), "{errors}");
}

#[test]
fn a_task_that_keeps_printing_does_not_keep_the_run_going() {
    let input = ":noname begin [char] ~ emit again ; spawn\n2000 ms 6 7 * .\n";
    let (status, output, _) = piped(input, &[]);
    assert!(output.replace('~', "").contains("42 ok."), "{output}");
    assert_eq!(status, 0);
}

#[test]
fn the_clock_is_unset_unless_a_flag_sets_it() {
    assert!(piped("date\n", &[]).1.contains("not set"));
    let (_, output, _) = piped("date\n", &["--clock", "2027-01-31T08:30:00"]);
    assert!(output.contains("Sun 2027-01-31 08:30:0"), "{output}");
    let today = || chrono::Local::now().date_naive().to_string();
    let (before, (_, output, _), after) = (today(), piped("date\n", &["--clock", "now"]), today());
    assert!(
        output.contains(&before) || output.contains(&after),
        "{output}"
    );
    for flags in [
        &["--clock", "noon"][..],
        &["--clock", "1899-12-31T00:00:00"],
        &["--clock", "now", "--firmware", "v1"],
    ] {
        assert_eq!(piped("", flags).0, 2, "{flags:?}");
    }
}

#[test]
fn a_wake_up_is_waited_for() {
    let (status, output, errors) = piped("3 power::off_for\n", &[]);
    assert_eq!(output.matches("for the Beepy").count(), 2, "{output}");
    assert_eq!((status, &*errors), (0, ""));
}
