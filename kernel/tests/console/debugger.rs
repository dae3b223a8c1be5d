//! The debugger, on the screen and on a serial terminal.

use crate::rig::{Handheld, LEFT, UP};

const SOURCE: &str = "variable total
: square ( n -- n*n ) dup * ;
: add ( n -- ) square total +! ;
: sum {: limit -- :}
  limit 0 do
    i add  total @ .
  loop ;
: count-up 0 begin 1+ dup total ! again ;
: tick begin 2 add 50 ms again ;
";

fn loaded() -> Handheld {
    let handheld = Handheld::new();
    handheld.put("a.fs", SOURCE).keys("include a.fs\n^L");
    handheld
}

#[test]
fn it_steps_over_into_and_out_of_words() {
    let handheld = loaded();
    handheld
        .keys("3 dbg sum\n")
        .shows(" sum at a.fs:4\n  4 : sum {: limit -- :}\n  5   limit 0 do\n")
        .shows("stack: <1> 3\n Space:over");
    handheld
        .keys("     ")
        .shows("limit=3 i=0 (to 3)\nstack: <1> 0");
    handheld
        .keys("     i")
        .shows("printed: 0")
        .shows("i=1 (to 3)");
    handheld.keys("i").shows(" add at a.fs:3 <- sum\n");
    handheld.keys("i ").shows(" square at a.fs:2 <- add <- sum");
    handheld
        .shows("stack: <2> 1 1")
        .keys("o")
        .shows(" add at a.fs:3");
    let text = handheld.keys("c").screen.text();
    assert_eq!(text, "> 3 dbg sum\n0 1 5 ok.\n>");
}

#[test]
fn it_stops_at_breakpoints_even_in_words_that_were_inlined() {
    let handheld = loaded();
    handheld
        .keys("4 dbg sum\nwnone\n")
        .shows("unknown word: none");
    handheld.keys("wsquare\n").shows("it will stop in square");
    handheld
        .keys("ccc")
        .shows(")»dup * ;")
        .shows("stack: <1> 2");
    handheld.keys("boo").shows(" sum at a.fs:6");
    handheld.keys(&format!("{UP}jll{LEFT}b")).shows("i»add");
    handheld
        .keys("c")
        .shows("i=3")
        .keys("c")
        .shows("0 1 5 14 ok.");
}

#[test]
fn quitting_or_a_fault_gives_the_prompt_back() {
    let handheld = loaded();
    handheld.keys(": safe ['] count-up catch ;  dbg safe\n iq");
    handheld.shows("interrupted").lacks("Space:over");
    handheld
        .keys("^Ldbg count-up\n ^C")
        .shows("in count-up")
        .lacks("Space");
    handheld
        .keys("^Ldbg add\n ")
        .shows("a.fs:2:23: stack underflow");
    handheld.keys("^L2 square .\n").shows("4 ok.");
    handheld
        .keys("dbg dup\n")
        .shows("a built-in word has no source");
}

#[test]
fn it_goes_through_execute_catch_and_does() {
    let handheld = loaded();
    handheld.keys(": adder create , does> @ + ;  5 adder five+\n");
    handheld.keys("defer hook  ' five+ is hook  : t 1 ['] hook catch ;\n");
    handheld
        .keys("dbg t\n  i")
        .shows(" adder <- five+ <- hook")
        .shows("does> @ +");
    handheld.keys("c. .\n").shows("0 6 ok.");
}

#[test]
fn break_stops_a_word_that_has_become_machine_code() {
    let handheld = loaded();
    handheld.keys(": t 90000 0 do i 80000 = if break: then loop 7 ;  t .\n");
    handheld
        .shows("i=80000 (to 90000)")
        .keys("c")
        .shows("7 ok.");
}

#[test]
fn a_picture_gives_way_to_it() {
    let handheld = loaded();
    handheld.keys(": t 0 0 400 240 gfx::fill_rect gfx::present 7 ;  dbg t\n      ");
    assert!(!handheld.frame().is_black(300, 120));
}

#[test]
fn it_attaches_to_one_task_while_the_others_carry_on() {
    let handheld = loaded();
    handheld.keys("16 chan::new constant c  : beat begin 1 c chan::send 100 ms again ;\n");
    handheld.start("' tick spawn  ' beat spawn  2 dbg::attach\n", 1000);
    handheld
        .shows(" tick at a.fs:9")
        .start("  ", 10)
        .shows("stack: <1> 2");
    handheld.start("i", 10).shows(" add at a.fs:3 <- tick");
    handheld.start("c", 300).shows("Task 2 is running");
    handheld.start("x", 100).shows(" tick at a.fs:9");
    handheld
        .start("q", 10)
        .start("^Lc chan::count 10 > .  2 inspect\n", 10);
    handheld.shows("-1").shows("task 2 (tick) is asleep");
}

#[test]
fn a_busy_task_is_as_fast_again_once_it_is_let_go() {
    let handheld = loaded();
    let fuel_per_turn =
        ": t task::fuel drop 0 begin 1+ dup 200000 = until drop task::fuel drop swap - ;\n";
    handheld
        .keys(fuel_per_turn)
        .keys(": child 300 ms t 200000 / ;\n");
    handheld.keys("0 ' child task::fork dup task::>id dbg::attach\n");
    handheld
        .wait(400)
        .keys("i")
        .start(&" ".repeat(12), 50)
        .shows(" t <- child");
    handheld.start("qtask::join 2drop .\n", 2000).shows("1 ok.");
}

#[test]
fn a_task_that_waits_is_described_until_it_can_stop() {
    let handheld = loaded();
    handheld.keys("1 chan::new constant c  : t c chan::recv ;  ' t spawn\n");
    handheld
        .start("2 dbg::attach\n", 300)
        .shows("waits for a message");
    handheld.shows("will stop at its next word").keys("q");
    handheld.keys("^L5 c chan::send 9 ms ps\n").lacks(" t ");
    handheld
        .keys("task::id dbg::attach\n")
        .shows("debugs itself");
}

#[test]
fn a_background_task_waits_at_break_for_a_debugger() {
    let handheld = loaded();
    handheld.keys(": t 6 break: 7 * . ;  ' t spawn\n");
    handheld.shows("task 2 has stopped: 2 dbg::attach");
    handheld.keys("ps\n").shows("debug");
    handheld
        .start("^L2 dbg::attach\n", 50)
        .shows("stack: <1> 6");
    handheld
        .start("c", 300)
        .shows("42")
        .shows("task 2 has ended");
}

#[test]
fn a_timeout_ends_a_stop() {
    let handheld = loaded();
    handheld
        .keys(": t break: 1 ;  ' t 2000 task::timeout .\n")
        .shows("Space:over");
    handheld.wait(3000).keys("c").shows("-4001 ok.");
}

#[test]
fn it_works_on_a_serial_terminal() {
    let handheld = loaded();
    let mut serial = handheld.serial(80, 24);
    serial.keys("include a.fs\r2 dbg sum\r").keys("     i");
    serial.shows(" add at a.fs:3 <- sum").shows("stack: <1> 0");
    serial.keys("c").shows("> 2 dbg sum\n0 1 ok.");
}

#[test]
fn locate_leads_to_the_editor_from_any_folder() {
    let handheld = loaded();
    handheld
        .keys("mkdir d\ncd d\nlocate sum\n")
        .shows("a.fs:4\n  4 : sum");
    handheld
        .shows("^E edits it")
        .keys("1 .\n")
        .shows("> 1 .\n1 ok.");
    handheld
        .keys("locate sum\n^E")
        .shows("line 4")
        .keys("^Q")
        .shows("ok.");
}

#[test]
fn the_prompt_and_the_editor_warn_unless_told_not_to() {
    let handheld = Handheld::new();
    handheld.put("w.fs", "\n: g ( n -- ) ;");
    handheld.keys(": f ( n -- n )\ndup 1+ ;\n");
    handheld.shows("warning: f does ( x -- x x ), not ( n -- n )\nok.");
    handheld.keys("^Linclude w.fs\n").lacks("warning");
    handheld
        .keys("edit w.fs\n^R\n")
        .shows("Line 2: g does ( x -- x ), not ( n -- )");
    handheld
        .keys("^Qwarnings off  : h ( -- ) 1 ;\n")
        .lacks("warning:");
    handheld.keys("edit w.fs\n^R\n").lacks("Line 2");
}

#[test]
fn the_prompt_can_show_the_stack() {
    let handheld = Handheld::new();
    handheld.keys("show-stack on 1 2\n").shows("\n<2> 1 2 ok.");
    handheld.keys("show-stack off .\n").shows("\n2 ok.");
}

#[test]
fn another_console_can_take_a_stopped_task_over() {
    let handheld = loaded();
    handheld
        .start("' tick spawn  2 dbg::attach\n", 300)
        .shows("Q:quit");
    let mut serial = handheld.serial(80, 24);
    serial
        .keys("2 dbg::attach\r")
        .wait(50)
        .shows(" tick at a.fs:9");
    handheld.shows("task 2 is now attached to another console");
    serial.keys("q").keys("2 kill\r");

    handheld.keys("^L3 dbg square\n").shows("Q:quit");
    serial
        .keys("1 dbg::attach\r")
        .keys(" ")
        .wait(50)
        .shows("stack: <2> 3 3");
    assert!(serial.terminal.screen().alternate_screen());
    handheld.lacks("Q:quit");
    serial.keys("q");
    handheld.keys(".\n").shows("9 ok.");
}

#[test]
fn what_other_tasks_print_meanwhile_is_kept() {
    let handheld = loaded();
    handheld.keys(": chat 3 0 do 100 ms .\" tick\" i . loop ;  : w 1 drop 9999 ms ;\n^L");
    handheld.start("' chat spawn  dbg w\n", 1000).lacks("tick");
    handheld.start("c", 100).shows("tick0 tick1 tick2");
}

#[test]
fn a_word_that_cannot_come_to_a_breakpoint_runs_at_full_speed() {
    let handheld = loaded();
    handheld.keys(": work 100000 0 do i drop loop ;\n");
    handheld.keys(": t task::fuel drop work task::fuel drop swap - 100000 / square . ;\n");
    handheld
        .keys("dbg t\nwsquare\nc")
        .shows(" square at")
        .shows("stack: <1> 1\n");
}

#[test]
fn a_line_that_fails_still_gets_its_warning() {
    let handheld = Handheld::new();
    handheld
        .keys(": f ( n -- ) drop drop ; 1 f\n")
        .shows("stack underflow")
        .shows("warning: f");
}

#[test]
fn inspect_gives_the_line_that_is_being_read_and_fits_the_screen() {
    let handheld = loaded();
    handheld.put(
        "b.fs",
        format!(": long {} 9000 ms ;\n\nlong", "1 drop ".repeat(12)),
    );
    handheld.keys(": t s\" b.fs\" included ;  ' t spawn 9 ms\n^L2 inspect\n");
    handheld
        .shows(&format!(" 9000 ms\n{:47}^^", ""))
        .shows("while reading b.fs:3");
}
