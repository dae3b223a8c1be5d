//! The bag of holding.

use std::sync::Arc;

use crate::{boot, error, ok};

/// Each word that takes a handle, with what goes under and over the handle.
const USES: &[(&str, &str, &str)] = &[
    ("task", "", "task::join"),
    ("task", "", "task::kill"),
    ("task", "", "task::>id"),
    ("task", "", "task::done?"),
    ("channel", "", "chan::close"),
    ("channel", "", "chan::closed?"),
    ("channel", "", "chan::count"),
    ("channel", "1", "chan::send"),
    ("channel", "1", "chan::try_send"),
    ("channel", "", "chan::recv"),
    ("channel", "", "chan::try_recv"),
    ("channel", "", "chan::next"),
    ("channel", "here 0", "chan::send_bytes"),
    ("channel", "here 0", "chan::try_send_bytes"),
    ("channel", "here 0", "chan::recv_bytes"),
    ("channel", "here 0", "chan::try_recv_bytes"),
    ("channel", "", "1 chan::select"),
    ("channel", "", "1 chan::recv_any"),
    ("stdio", "", "stdio::close"),
    ("stdio", "here 0", "stdio::write"),
    ("stdio", "here 0", "stdio::read"),
];

holdall_kernel::words! {
    static BOXES: "boxes" {
        "box" "( n -- box )" "" => |vm| vm.pop().and_then(|n| vm.hold(Arc::new(n))).and_then(|it| vm.push(it)),
        "discard" "( box -- )" "" => |vm| vm.pop().and_then(|it| vm.release(it)),
        "unbox" "( box -- n )" "" => |vm| vm.pop().and_then(|it| vm.object::<i32>(it)).and_then(|n| vm.push(*n)),
    }
}

#[test]
fn what_the_vm_holds_is_in_the_tasks_bag() {
    boot!(machine, _first);
    machine.kernel().add_words(&BOXES);
    let shell = machine.shell();
    ok(&shell, "1 chan::new constant c  7 box constant b");
    error(&shell, "8 box 1 0 /");
    assert!(error(&shell, "c discard").contains("not a channel"));
    assert_eq!(ok(&shell, "bag").lines().count(), 2);
    assert_eq!(
        ok(&shell, "b 1 ' unbox task::fork task::join throw drop ."),
        "7"
    );
    assert!(error(&shell, "c unbox").contains("not a channel"));
    assert!(error(&shell, "b chan::recv").contains("not a value"));
    assert!(error(&shell, "b bag::drop b unbox").contains("not a handle"));
}

#[test]
fn every_word_refuses_stale_forged_and_wrong_typed_handles() {
    boot!(_machine, shell);
    let handles = "\
1 chan::new constant channel  0 ' nap task::stdio constant stdio constant task
1 chan::new dup bag::drop constant dropped
' depth go dup task::join throw 2drop constant joined
: make 1 chan::new ;  ' make go task::join throw drop constant childs";
    ok(&shell, handles);
    for (kind, under, word) in USES {
        let forged = ["0", "1", "-1", "channel negate", "childs 1+", "2147483647"];
        for handle in ["dropped", "joined", "childs"].iter().chain(&forged) {
            let message = error(&shell, &format!("{under} {handle} {word}"));
            assert!(
                message.contains("is not a handle"),
                "{handle} {word}: {message}"
            );
        }
        for other in ["task", "channel", "stdio"]
            .iter()
            .filter(|&other| other != kind)
        {
            let message = error(&shell, &format!("{under} {other} {word}"));
            assert_eq!(message, format!("expected a {kind} handle, not a {other}"));
        }
    }
    assert_eq!(ok(&shell, "dropped ' bag::drop catch . drop"), "-258");
    assert_eq!(ok(&shell, "bag").lines().count(), 3);
}

#[test]
fn bag_lists_each_handle_with_its_state() {
    boot!(_machine, shell);
    let numbers = ok(
        &shell,
        "3 chan::new dup . 7 swap chan::send  ' nap go . task::yield",
    );
    let (channel, task) = numbers.split_once(' ').unwrap();
    let expected = format!("{channel} channel: 1 of 3\n{task} task: 2 nap, sleep");
    assert_eq!(ok(&shell, "bag"), expected);
    assert_eq!(
        ok(&shell, &format!("{numbers} bag::drop bag::drop bag")),
        ""
    );
}

#[test]
fn a_child_has_the_handles_that_its_parent_had_at_the_fork() {
    boot!(_machine, shell);
    ok(&shell, "2 chan::new constant c");
    ok(
        &shell,
        ": child c chan::recv ['] chan::count fails? nip  c bag::drop ;",
    );
    let line = "' child go  1 chan::new c chan::send  task::join throw drop .  c chan::count .";
    assert_eq!(ok(&shell, line), "-258 0");
}

#[test]
fn an_object_lives_until_its_last_handle_goes() {
    boot!(_machine, shell);
    ok(
        &shell,
        "1 chan::new constant c  7 c chan::send  : child 5 sleep::ms c chan::recv ;",
    );
    assert_eq!(
        ok(&shell, "' child go  c bag::drop  task::join . . ."),
        "0 1 7"
    );
}

#[test]
fn dropping_a_tasks_handle_leaves_it_running() {
    boot!(_machine, shell);
    ok(&shell, ": child 5 sleep::ms .\" done\" ;");
    assert_eq!(ok(&shell, "' child go bag::drop 10 sleep::ms"), "done");
}

#[test]
fn handles_stay_positive_and_distinct_as_their_count_wraps() {
    let machine = holdall_kernel::testing::Machine::new();
    machine.number_handles_from(i32::MAX - 2);
    let shell = machine.shell();
    let program = "\
1 chan::new constant kept  1 chan::new constant stale  stale bag::drop
: rounds 6 0 do i 1 ['] 1+ task::fork dup 0> . task::join throw drop . loop ;";
    ok(&shell, program);
    assert_eq!(ok(&shell, "rounds"), "-1 1 -1 2 -1 3 -1 4 -1 5 -1 6");
    assert_eq!(
        ok(
            &shell,
            "1 chan::new kept < .  7 kept chan::send kept chan::recv ."
        ),
        "-1 7"
    );
    assert!(error(&shell, "stale chan::count").contains("is not a handle"));
}
