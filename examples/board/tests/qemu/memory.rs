//! Every way of running out of memory gives an error, and leaves a shell that works.

use crate::rig::Board;

const NAP: &str = ": nap 3600 sleep::s ;";
const BOMB: &str = ": bomb begin ['] nap spawn again ;";
const DEFINE: &str = r#"s" : w 9 0 do i 3 mod if i . then loop ;" evaluate"#;

/// Fills the machine with sleepers, ends them, and says how many there were.
fn room_for_tasks(board: &mut Board) -> usize {
    board.fails("bomb", "out of memory");
    let tasks = board.ok("ps").matches(" nap ").count();
    board.ok("task::kill_all");
    tasks
}

/// Does what a user would at a prompt, while memory is short.
fn look_around(board: &mut Board) {
    board.prints("ps", "shell");
    board.prints("mem", "in reserve");
    board.prints("help dup", "Copy the top item");
    board.prints("6 7 * .", "42 ");
}

#[test]
fn there_is_room_for_twenty_tasks_or_a_hundred_definitions() {
    let mut board = Board::boot();
    let (free, unused) = (board.free_heap(), board.number("unused"));
    board.ok(&format!("{NAP} {BOMB}"));
    let tasks = room_for_tasks(&mut board);

    let mut board = Board::boot();
    board.ok(&format!("variable n  : grab begin {DEFINE} 1 n +! again ;"));
    board.fails("grab", "out of memory");
    let definitions = board.number("n @");

    println!("heap at the first prompt: {free} bytes free, and `unused` gives {unused}");
    println!("that holds {tasks} sleeping tasks, or {definitions} one-line definitions");
    assert!(tasks >= 20 && definitions >= 100);
}

#[test]
fn the_shell_can_fill_the_heap_and_have_it_back() {
    let mut board = Board::boot();
    board.ok(&format!("{NAP} {BOMB}"));

    board.fails("100000 allot", "out of memory");
    assert_eq!(board.number("100000 allocate nip"), -59);
    board.fails("100000 chan::new", "quota");
    board.ok("30000 allot");
    board.ok("-30000 allot");
    board.ok("30000 allocate throw free throw");

    for greed in ["1 ,", "100 allot", DEFINE] {
        board.ok(&format!("marker undo  : grab begin {greed} again ;"));
        for _ in 0..5 {
            board.fails("grab", "out of memory");
        }
        look_around(&mut board);
        board.ok("undo");
        assert!(room_for_tasks(&mut board) >= 10, "after {greed}");
    }

    for greed in ["40 allocate throw", "1 chan::new"] {
        board.ok(&format!(": grab begin {greed} drop again ;"));
        for _ in 0..5 {
            board.fails("grab", "out of memory");
        }
        look_around(&mut board);
        board.press("bye\r");
        board.await_banner();
    }
    board.finish();
}

#[test]
fn recursion_ends_in_an_error() {
    let mut board = Board::boot();
    for (body, error) in [
        ("recurse 1", "return stack overflow"),
        ("begin 1 again", "stack overflow"),
        ("begin 1 >r again", "return stack"),
        ("s\" deep\" evaluate", "evaluate <- deep"),
        ("me @ catch throw", "return stack overflow"),
        ("me @ 9999 task::timeout throw", "return stack overflow"),
    ] {
        board.ok(&format!("variable me  : deep {body} ;  ' deep me !"));
        board.fails("deep", error);
        board.prints("0 ' deep task::fork task::join 0<> . drop", "-1 ");
        board.read_to("> ");
    }
    board.finish();
}

/// What children do once they have slept, when the heap is full of their kin.
const CHILDREN: &[&str] = &[
    "begin ['] k spawn again",
    "begin 1 , again",
    "begin 40 allocate drop drop again",
    "begin 1 chan::new drop again",
    "begin pad 50 roomy chan::send_bytes again",
    "begin c c 2 chan::select again",
    "begin s\" : w 1 2 + ;\" evaluate again",
    "s\" nonsense\" evaluate",
    "s\" ls cp a b\" evaluate",
    "s\" k\" evaluate",
    "['] wait 50 task::timeout throw",
    "0 ['] wait task::stdio begin pad 900 2 pick stdio::write again",
    "pad 80 accept",
    "key",
    "ticker::ticks chan::close ticker::ticks",
];

#[test]
fn the_shell_works_while_children_take_all_that_they_can() {
    let mut board = Board::boot();
    board.ok("1 chan::new constant c  : wait c chan::recv ;");
    board.ok("defer k  : try catch drop ;  : child 100 ms begin ['] k try 10 ms again ;");
    board.ok(": bomb begin ['] child ['] spawn catch if drop 10 ms then again ;");
    for child in CHILDREN {
        board.prints("marker undo  300 chan::new constant roomy", "");
        board.prints(&format!(":noname {child} ; is k"), "");
        board.prints("' bomb spawn 400 ms", "");
        look_around(&mut board);
        // Some of the children read keys, but not those of a line that has been entered.
        board.prints("task::kill_all roomy bag::drop undo mem", "tasks: 1\n");
    }
    println!("stack at its deepest: {} bytes", board.finish());
}

#[test]
fn long_lines_a_long_history_and_many_names_fit_a_full_machine() {
    let mut board = Board::boot();
    board.ok(&format!("{NAP} {BOMB}"));
    for hundred in 0..2 {
        let names = (0..100).map(|n| format!("{n} constant name-{hundred}-{n}\r"));
        board.press(&(names.collect::<String>() + "6 7 * .\r"));
        board.read_to("\n42 ok.\n> ");
    }
    board.fails("bomb", "out of memory");
    board.ok(": grab begin 1 , again ;");
    board.fails("grab", "out of memory");

    for paste in [
        "1 ".repeat(20_000),
        format!("\x1b[200~{}\x1b[201~", "é".repeat(5000)),
    ] {
        board.press(&format!("{paste}\r"));
        board.read_to("line of input");
        board.read_to("\n> ");
    }
    board.fails(&"x".repeat(250), "unknown word");
    for n in 0..100 {
        assert_eq!(
            board.number(&format!("{n} {}", " ".repeat(2 * n))),
            n as i32
        );
    }
    board.prints("\x1b[A\x1b[A", "98 ");
    board.press("name-\t");
    board.read_to("name-");
    board.press("\x03");
    board.read_to("^C\n> ");
    look_around(&mut board);
    board.finish();
}
