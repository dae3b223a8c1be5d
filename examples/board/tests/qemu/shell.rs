//! The serial line, the shell and the clock.

use crate::rig::Board;

#[test]
fn lines_are_edited_recalled_and_completed() {
    let mut board = Board::boot();
    board.prints("6 8\x7f7 * .", "42 ");
    board.prints("\x1b[A\x1b[D\x1b[D\x1b[D\x1b[D0", "420 ");
    board.prints("0 + .\x1b[H50 5", "100 ");
    board.press("ticker::pe\t");
    board.read_to("riods ");
    board.prints("chan::count 77 + .", "77 ");
    board.press("task::k\t");
    board.read_to("ill");
    board.press("\t");
    board.read_to("task::kill_all");
    board.press("\x03");
    board.read_to("^C\n> ");

    board.press(": fib dup 1 > if\r\n");
    board.read_to("\n| ");
    board.ok("1- dup recurse swap 1- recurse + then ;");
    assert_eq!(board.number("20 fib"), 6765);
    board.fails("fbi", "did you mean fib ?");
    assert!(board.ok("help chan::send").contains("waiting for room"));
    board.finish();
}

#[test]
fn a_paste_that_is_longer_than_every_queue_loses_nothing() {
    let mut board = Board::boot();
    let lines: String = (1..=1000).map(|n| format!("{n} +\r")).collect();
    board.press(&format!("\x1b[200~0\r{lines}.\r\x1b[201~"));
    board.read_to("\n500500 ok.");
    board.finish();
}

#[test]
fn ctrl_c_stops_a_loop_a_sleep_and_a_wait() {
    let mut board = Board::boot();
    for body in [
        "begin again",
        "9999 sleep::s",
        "key",
        "1 chan::new chan::recv",
        "begin 1 . again",
    ] {
        board.press(&format!(
            ": a {body} ; : b 6 7 * . begin ['] a catch drop again ; b\r"
        ));
        board.read_to("42 ");
        board.press("\x03");
        board.read_to("interrupted");
        board.read_to("\n> ");
    }
    board.finish();
}

#[test]
fn ctrl_c_gets_past_type_ahead_that_nothing_reads() {
    let mut board = Board::boot();
    board.press(": spin 6 7 * . begin again ; spin\r");
    board.read_to("42 ");
    board.press(&"1 drop\r".repeat(1000));
    board.press("\x03");
    board.read_to("(some input was lost)");
    board.read_to("interrupted");
    board.read_to("\n> ");
    assert_eq!(board.number("2 3 +"), 5);
    board.finish();
}

#[test]
fn a_sleep_is_never_short_and_needs_no_periodic_tick() {
    let mut board = Board::boot();
    // The counter wraps in the first of these.
    board.ok(": nap time::ms 300 ms time::ms swap - ;");
    assert!(board.number("nap") >= 300);
    // The UART ends a sleep for each byte that it sends, but has none to send in the second nap.
    let sleeps = board.number("nap drop board::sleeps nap drop board::sleeps swap -");
    assert!((1..10).contains(&sleeps), "{sleeps}");
    board.finish();
}

#[test]
fn bye_and_reboot_start_afresh_and_poweroff_halts() {
    let mut board = Board::boot();
    for word in ["bye", "reboot"] {
        board.press(&format!(": mine ; {word}\r"));
        board.await_banner();
        board.fails("mine", "unknown word");
    }
    board.press("6 7 * . poweroff\r");
    assert!(board.read_to("Halted.").contains("42 "));
    board.finish();
}
