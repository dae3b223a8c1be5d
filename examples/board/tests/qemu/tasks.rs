//! Tasks, and the driver's channels.

use crate::rig::Board;

#[test]
fn ten_tasks_sleep_spin_and_talk_while_the_shell_answers() {
    let mut board = Board::boot();
    for line in [
        "4 chan::new constant beats",
        ": spin begin again ;",
        ": nap 3600 sleep::s ;",
        ": beat begin 5 ms task::id beats chan::send again ;",
        ": add-one {: from to :} begin from chan::recv 1+ to chan::send again ;",
        ": stage ( from -- to ) 1 chan::new tuck 2 ['] add-one task::fork bag::drop ;",
        "1 chan::new dup constant first  stage stage stage stage constant last",
        "' spin spawn ' spin spawn ' nap spawn ' nap spawn ' beat spawn ' beat spawn",
        ": heard ( -- ids ) 0 20 0 do 1 beats chan::recv lshift or loop ;",
    ] {
        board.ok(line);
    }
    assert_eq!(board.number("38 first chan::send  last chan::recv"), 42);
    assert_eq!(board.number("heard"), 1 << 10 | 1 << 11);

    let listing = board.ok("ps");
    let rows: Vec<Vec<_>> = (listing
        .lines()
        .skip(1)
        .map(|row| row.split_whitespace().collect()))
    .collect();
    let count = |name, state| rows.iter().filter(|row| row[2..4] == [name, state]).count();
    assert_eq!(rows.len(), 11, "{listing}");
    let counts = [
        count("add-one", "recv"),
        count("spin", "run"),
        count("nap", "sleep"),
    ];
    assert_eq!(counts, [4, 2, 2], "{listing}");
    println!("heap with ten tasks: {} bytes free", board.free_heap());

    // There is still room for more, whose faults are reported as usual.
    board.prints(
        "0 :noname 1 0 / ; task::fork task::join 2drop",
        "(:noname): division by zero",
    );
    board.read_to("> ");

    board.press("6 7 * . spin\r");
    board.read_to("42 ");
    board.press("\x03");
    board.read_to("\n> ");
    assert!(board.ok("6 kill mem").contains("tasks: 10"));
    assert!(board.ok("task::kill_all mem").contains("tasks: 1"));
    board.finish();
}

#[test]
fn a_task_starts_the_ticker_and_hears_its_ticks() {
    let mut board = Board::boot();
    board.ok(": period ticker::periods chan::send ;  : tick ticker::ticks chan::recv ;");
    board.ok(": quiet? ['] tick 100 task::timeout task::timed_out = ;");
    assert_eq!(board.number("quiet?"), -1);

    board.ok(": span time::ms 20 period  4 0 do tick drop loop  tick swap - ;");
    assert!(board.number("0 ' span task::fork task::join throw drop") >= 100);

    // With no reader the channel fills, and the driver still takes commands.
    board.ok(": await-full begin 5 ms ticker::ticks chan::count 8 = until ;  await-full");
    board.ok(": drain 50 ms begin ticker::ticks chan::try_recv while drop repeat ;");
    assert_eq!(board.number("0 period drain quiet?"), -1);
    assert_eq!(board.ok("bag").lines().count(), 2);
    board.finish();
}

#[test]
fn no_program_can_break_the_ticker() {
    let mut board = Board::boot();
    board.ok("-1 ticker::periods chan::send  s\" fast\" ticker::periods chan::send_bytes");
    board.ok("ticker::periods chan::close  ticker::ticks chan::close");
    assert!(board.number("1 ticker::periods chan::send  ticker::ticks chan::recv") > 0);
    board.finish();
}
