//! Waiters are served in order, and no task takes more than its share of the time.

use holdall_kernel::testing::Shell;

use crate::{boot, ok};

fn numbers(shell: &Shell<'_>, line: &str) -> Vec<i64> {
    let printed = ok(shell, line);
    printed
        .split_whitespace()
        .map(|number| number.parse().expect(&printed))
        .collect()
}

/// Has four children run `turn` over and over beside `feeder`, and checks that they do so equally.
#[track_caller]
fn share_equally(set_up: &str, turn: &str, feeder: &str) {
    boot!(_machine, shell);
    ok(&shell, set_up);
    let program = format!(
        "variable turns  : work begin {turn} 1 turns +! again ;
         : worker ['] work 200 task::timeout drop turns @ ;
         : feeder {feeder} ;  ' feeder spawn
         : all 4 0 do ['] worker go loop 4 0 do task::join throw drop . loop ;"
    );
    ok(&shell, &program);
    let turns = numbers(&shell, "all");
    let (least, most) = (turns.iter().min().unwrap(), turns.iter().max().unwrap());
    assert!(*least > 10 && most - least <= 2, "{turn}: {turns:?}");
}

const LOCK: &str = "1 chan::new constant lock  1 chan::new constant other  0 lock chan::send";

#[test]
fn a_try_takes_what_those_in_line_have_left() {
    boot!(_machine, shell);
    ok(
        &shell,
        "4 chan::new constant c  : look c 1 chan::select drop ;  : watch begin look again ;",
    );
    for (waiters, expected) in [
        ("' look spawn", &[-1, 7][..]),
        (":noname c chan::recv drop ; spawn", &[0]),
        ("' watch spawn ' watch spawn", &[-1, 7]),
    ] {
        ok(&shell, &format!("{waiters}  5 ms"));
        let line = ":noname 7 c chan::send  c chan::try_recv dup . if . then ; execute";
        assert_eq!(numbers(&shell, line), expected, "{waiters}");
    }
}

#[test]
fn a_channel_is_a_fair_lock() {
    let takers = [
        "lock chan::recv",
        "lock chan::next drop",
        "other lock 2 chan::recv_any drop",
        "begin other lock 2 chan::select chan::try_recv until",
        "lock chan::try_recv 0= if lock chan::recv then",
    ];
    for take in takers {
        share_equally(LOCK, &format!("{take} 1 ms lock chan::send"), "");
    }
    let as_room = "0 other chan::send 1 ms other chan::recv drop";
    share_equally(LOCK, as_room, "");
    let as_text = "pad 4 other chan::send_bytes 1 ms pad 4 other chan::recv_bytes drop";
    share_equally(LOCK, as_text, "");
}

#[test]
fn a_newcomer_gets_the_lock_from_a_busy_worker() {
    boot!(_machine, shell);
    ok(&shell, LOCK);
    ok(
        &shell,
        ": worker begin lock chan::recv 1 ms lock chan::send again ;  ' worker spawn  10 ms",
    );
    assert_eq!(ok(&shell, "lock ' chan::recv 5 task::timeout . ."), "0 0");
}

#[test]
fn nobody_overtakes_those_who_are_waiting() {
    boot!(_machine, shell);
    ok(
        &shell,
        "4 chan::new constant c  : taker c chan::recv . ;  : line-up 2 0 do ['] taker spawn loop 1 ms ;",
    );
    ok(&shell, ": put 1+ 1 do i c chan::send loop ;");
    assert_eq!(ok(&shell, "line-up  3 put  c chan::recv  1 ms ."), "1 2 3");
    assert_eq!(
        ok(&shell, "line-up  3 put  c chan::try_recv  1 ms . ."),
        "1 2 -1 3"
    );
    assert_eq!(
        ok(&shell, "line-up  2 put  c chan::try_recv  1 ms ."),
        "1 2 0"
    );
    assert_eq!(
        ok(
            &shell,
            "line-up  3 put  c chan::close  c chan::recv  1 ms ."
        ),
        "1 2 3"
    );
}

#[test]
fn readers_and_writers_of_a_childs_streams_take_turns() {
    let ticker = ": tick begin 1 ms 'x' emit again ;  0 ' tick task::stdio constant io drop";
    share_equally(ticker, "pad 1 io stdio::read drop", "");
    let eater =
        ": eat begin 1 ms 2048 0 do key drop loop again ;  0 ' eat task::stdio constant io drop
                 : stuff 32 0 do pad 2048 io stdio::write loop ;  stuff";
    share_equally(eater, "pad 512 io stdio::write", "");
}

#[test]
fn readers_and_writers_of_a_console_take_turns() {
    boot!(_machine, shell);
    let program = "\
        20 chan::new constant seen  : reader begin key drop dup seen chan::send again ;
        : readers 3 0 do i 1 ['] reader task::fork drop loop nap ;
        0 ' readers task::stdio constant io drop
        : keys 9 0 do 1 ms s\" k\" io stdio::write seen chan::recv . loop ;
        : writer begin pad 500 2 pick fill pad 500 type task::yield again ;
        : writers 'd' 'a' do i 1 ['] writer task::fork drop loop nap ;
        0 ' writers task::stdio constant out drop
        : slowly 120 0 do 1 ms pad pad 500 out stdio::read type loop ;";
    ok(&shell, program);
    assert_eq!(ok(&shell, "keys"), "0 1 2 0 1 2 0 1 2");
    let printed = ok(&shell, "slowly");
    for letter in ['a', 'b', 'c'] {
        assert!(
            printed.matches(letter).count() > printed.len() / 4,
            "{letter}"
        );
    }
}

/// Virtual time passes with each turn that is taken, so it counts them.
#[test]
fn starting_spinners_takes_turns_in_proportion_to_their_number() {
    let [few, many] = [200, 2000].map(|count| {
        boot!(_machine, shell);
        ok(
            &shell,
            ": start time::ms swap 0 do ['] spin spawn loop task::yield time::ms swap - . ;",
        );
        numbers(&shell, &format!("{count} start"))[0]
    });
    assert!(many < 15 * few, "{few} and {many}");
}

#[test]
fn a_step_that_cannot_pause_is_paid_for_in_turns() {
    boot!(_machine, shell);
    let program = "\
        : burnt ( xt -- n ) 200 task::timeout drop task::fuel drop ;
        : copier 8000000 allot 1 , begin ['] noop spawn again ;
        : both ['] spin 1 ['] burnt task::fork  ['] copier 1 ['] burnt task::fork ;";
    ok(&shell, program);
    let burnt = numbers(
        &shell,
        "both  task::join throw drop .  task::join throw drop .",
    );
    assert!((burnt[0] - burnt[1]).abs() < burnt[1] / 10, "{burnt:?}");
}

#[test]
fn a_large_message_is_never_lost_to_a_deadline() {
    boot!(_machine, shell);
    let program = "\
        1 chan::new constant c  create text 1000000 allot
        : send text 1000000 c chan::send_bytes ;  : receive text 1000000 c chan::recv_bytes drop ;
        : moved? ( xt -- flag ) 0 task::timeout 0= ;";
    ok(&shell, program);
    ok(&shell, "text 1000000 erase");
    assert_eq!(ok(&shell, "' send moved? . c chan::count ."), "-1 1");
    assert_eq!(ok(&shell, "' receive moved? . c chan::count ."), "-1 0");
}

#[test]
fn a_long_listing_gives_way() {
    boot!(_machine, shell);
    ok(
        &shell,
        ": hoard 5000 0 do 1 chan::new drop loop ;  : lister hoard ['] bag 0 task::timeout ;",
    );
    let line = "0 ' lister task::stdio bag::drop task::join throw drop .";
    assert_eq!(ok(&shell, line), "-4001");
}

/// A sleep that is over before it begins must not renew the slice.
#[test]
fn a_child_that_sleeps_for_no_time_for_ever_holds_up_nobody() {
    boot!(_machine, shell);
    for sleep in ["0 ms", "0 sleep::us", "0 sleep::s", "1 sleep::us 0 ms"] {
        let line = format!(
            ":noname 0 3000000 0 do {sleep} 1+ loop ; go  task::yield 1 sleep::ms
             dup task::kill task::join 0<> ."
        );
        assert_eq!(ok(&shell, &line), "-1", "{sleep}");
    }
}
