//! Sleeps, the clock, and `task::timeout`.

use holdall_kernel::time::Duration;

use crate::{boot, error, ok};

#[test]
fn each_sleep_lasts_its_own_unit() {
    boot!(_machine, shell);
    ok(
        &shell,
        ": timed time::us drop >r execute time::us drop r> - . ;",
    );
    let line = "7 ' sleep::us timed  7 ' sleep::ms timed  7 ' sleep::s timed  7 ' ms timed  0 ' sleep::s timed";
    assert_eq!(ok(&shell, line), "7 7000 7000000 7000 0");
}

#[test]
fn a_negative_time_is_an_error() {
    boot!(_machine, shell);
    for word in [
        "sleep::us",
        "sleep::ms",
        "sleep::s",
        "' nap swap task::timeout",
    ] {
        assert_eq!(
            error(&shell, &format!("-1 {word}")),
            "a time cannot be negative"
        );
    }
}

#[test]
fn milliseconds_wrap_and_nothing_else_notices() {
    boot!(machine, shell);
    let until_wrap = (1 << 32) - machine.kernel().now().as_millis();
    shell.wait(Duration::from_millis(until_wrap - 30));
    ok(&shell, ": slow 50 sleep::ms time::ms ;  ' slow go");
    let line = "time::ms dup 0< .  ' nap 100 task::timeout task::timed_out = .  time::ms dup 0< . swap - .";
    assert_eq!(ok(&shell, line), "-1 -1 0 100");
    assert_eq!(ok(&shell, "task::join throw drop 20 22 within ."), "-1");
    assert_eq!(ok(&shell, "time::us nip ."), "1000");
}

#[test]
fn a_call_that_is_in_time_behaves_as_under_catch() {
    boot!(_machine, shell);
    assert_eq!(ok(&shell, "1 2 ' + 10 task::timeout . ."), "0 3");
    assert_eq!(
        ok(&shell, "1 0 ' / 10 task::timeout . depth . 2drop"),
        "-10 2"
    );
    assert_eq!(ok(&shell, "50 sleep::ms 7 ."), "7");
}

#[test]
fn a_deadline_stops_computing_and_restores_the_depth() {
    boot!(_machine, shell);
    ok(&shell, ": messy 1 2 3 spin ;");
    let line =
        "time::ms ' messy 20 task::timeout task::timed_out = . time::ms swap - 20 22 within .";
    assert_eq!(ok(&shell, line), "-1 -1");
}

#[test]
fn a_catch_inside_cannot_swallow_the_deadline() {
    boot!(_machine, shell);
    ok(
        &shell,
        ": stubborn begin ['] nap catch drop .\" caught\" again ;",
    );
    assert_eq!(ok(&shell, "' stubborn 5 task::timeout ."), "-4001");
}

#[test]
fn nested_deadlines_each_end_their_own_call() {
    boot!(_machine, shell);
    ok(&shell, ": inner ['] nap swap task::timeout . ;");
    assert_eq!(ok(&shell, "5 ' inner 50 task::timeout ."), "-4001 0");
    assert_eq!(ok(&shell, "50 ' inner 5 task::timeout . drop"), "-4001");
    ok(
        &shell,
        ": again-and-again begin ['] spin 2 task::timeout drop again ;",
    );
    assert_eq!(ok(&shell, "' again-and-again 9 task::timeout ."), "-4001");
}

#[test]
fn a_deadline_reaches_into_evaluate_and_leaves_no_half_definition() {
    boot!(_machine, shell);
    ok(
        &shell,
        ": stall nap ; immediate  : build s\" : half stall ;\" evaluate ;",
    );
    assert_eq!(ok(&shell, "' build 5 task::timeout . state @ ."), "-4001 0");
    assert!(error(&shell, "half").contains("unknown word"));
}

#[test]
fn a_deadline_does_not_outlive_an_interrupted_line() {
    boot!(_machine, shell);
    shell.press("' nap 50 task::timeout\n");
    shell.wait(5 * crate::MS);
    shell.press("\x03");
    assert!(shell.settle().starts_with("interrupted"));
    assert_eq!(ok(&shell, "100 ' sleep::ms catch ."), "0");
}

#[test]
fn no_time_at_all_still_takes_a_message_that_is_there() {
    boot!(_machine, shell);
    ok(
        &shell,
        "1 chan::new constant c  : poll c chan::recv ;  7 c chan::send",
    );
    assert_eq!(
        ok(
            &shell,
            "' poll 0 task::timeout . .  ' poll 0 task::timeout ."
        ),
        "0 7 -4001"
    );
}

/// A child is packed away while it sleeps, unless it has something that the packed form lacks.
#[test]
fn a_child_wakes_with_all_that_it_had() {
    boot!(_machine, shell);
    let program = "\
variable v  wordlist constant own
: results go task::join throw 0 ?do . loop ;";
    ok(&shell, program);
    for (body, expected) in [
        ("1 2 3 z", "3 2 1"),
        ("4 >r 5 >r z r> r>", "4 5"),
        ("6 7 {: a b :} z a b", "7 6"),
        ("3 0 do 2 0 do z j 10 * i + loop loop", "21 20 11 10 1 0"),
        (
            "8 v ! 9 pad ! 4 allocate throw 10 over ! z @ pad @ v @",
            "8 9 10",
        ),
        ("1 [: 2 z 5 throw ;] catch", "5 1"),
        ("hex z base @ decimal", "16"),
        (
            "get-order own swap 1+ set-order z get-order over own = >r 0 do drop loop r>",
            "-1",
        ),
        ("own set-current z get-current own =", "-1"),
        ("12. <# # z # #> drop c@", "49"),
        ("2.5e z 2e f* f>s", "5"),
        ("s\" 1 z 2\" evaluate", "2 1"),
        ("[: z 3 ;] 9000000 task::timeout", "0 3"),
        ("90000 mem::set_quota z mem::quota", "90000"),
        ("z [: begin 0 again ;] catch", "-3"),
    ] {
        for sleep in ["", "1 sleep::us", "60 sleep::s", "60000 ms"] {
            let line = format!("marker undo  : z {sleep} ;  :noname {body} ; results undo");
            assert_eq!(ok(&shell, &line), expected, "{line}");
        }
    }
}
