//! `inspect`, `faults` and `profile`.

use crate::{MS, boot, error, ok};

#[test]
fn a_sleeping_task_shows_its_words_locals_stacks_and_handles() {
    boot!(machine, shell);
    ok(
        &shell,
        ": inner {: a f: x d: big :} 5 >r 3 0 do 9 7 do 1000 ms loop loop r> drop ;",
    );
    ok(
        &shell,
        ": outer 2 chan::new drop 11 22 4 2.5e 1234567890123. inner ;",
    );
    let text = ok(&shell, "' outer spawn 1400 ms  2 inspect");
    let expected = [
        "task 2 (outer) is asleep for 600 ms more\nin ms\nfrom inner\n",
        "\n  a=4 x=2.5e big=1234567890123. r:5 j=0 (to 3) i=8 (to 9)\nfrom outer\nstack: <2> 11 22\n",
        " channel: 0 of 2",
    ];
    assert!(expected.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn inspecting_neither_wakes_a_task_nor_leaves_it_larger() {
    boot!(machine, shell);
    ok(
        &shell,
        ": t 1000 ms .\" awake\" ;  ' t spawn 10 ms 2 inspect",
    );
    let growth = ok(&shell, "mem::used 2 inspect 2 inspect mem::used - .");
    assert!(growth.ends_with("\n0"), "{growth}");
    assert_eq!(shell.wait(980 * MS), "");
    assert_eq!(shell.wait(20 * MS), "awake");
}

#[test]
fn each_kind_of_wait_is_named() {
    for (body, wait) in [
        (
            "c chan::recv",
            "waits for a message on 65537\nin chan::recv\nfrom t",
        ),
        ("1 c chan::send 2 c chan::send", "waits to send on 65537"),
        (
            "7 c 1 chan::select",
            "waits for a message\nin chan::select\nfrom t",
        ),
        (
            "0 ['] nap task::stdio nip pad 9 rot stdio::read",
            "waits for a message\nin stdio::read\nfrom t",
        ),
        (
            "99999 allocate throw 99999 0 ['] nap task::stdio nip stdio::write",
            "waits to send\nin stdio::write\nfrom t",
        ),
        ("['] nap go task::join", "waits for task 3 to end"),
        ("pad 9 accept", "waits for input\nin accept\nfrom t"),
        (
            "['] nap 9999 task::timeout",
            "is asleep for 3599990 ms more\nin sleep::s\nfrom nap",
        ),
    ] {
        boot!(machine, shell);
        let source = format!("1 chan::new constant c  : t {body} ;  ' t spawn 10 ms  2 inspect");
        let text = ok(&shell, &source);
        assert!(text.contains(&format!("task 2 (t) {wait}")), "{text}");
    }
}

#[test]
fn a_task_that_cannot_print_answers() {
    boot!(machine, shell);
    let text = ok(
        &shell,
        ": t begin 1 . again ;  0 ' t task::stdio 2drop 50 ms 2 inspect",
    );
    assert!(
        text.contains("waits for room to print") && text.contains("in t"),
        "{text}"
    );
}

#[test]
fn a_busy_task_shows_the_counter_that_is_in_a_register() {
    boot!(machine, shell);
    ok(
        &shell,
        "variable v  : count-to 0 do i v ! loop ;  : t 77 2000000000 count-to ;",
    );
    let text = ok(&shell, "' t spawn 50 ms  2 inspect");
    let counter = text
        .split_once("i=")
        .and_then(|(_, rest)| rest.split_once(" (to 2000000000)"));
    assert!(counter.unwrap().0.parse::<u32>().unwrap() > 1000, "{text}");
    assert!(
        text.contains("is running\nin count-to") && text.contains("> 77"),
        "{text}"
    );
}

#[test]
fn a_deep_recursion_is_cut_short() {
    boot!(machine, shell);
    let text = ok(
        &shell,
        ": d dup if 1- recurse 1+ else nap then ;  : t 5000 d ;  ' t spawn 9 ms 2 inspect",
    );
    assert!(
        text.contains("more calls") && text.lines().count() < 60,
        "{text}"
    );
}

#[test]
fn shells_can_be_inspected_too() {
    boot!(machine, shell);
    let other = machine.shell();
    assert_eq!(
        ok(&shell, "2 inspect"),
        "task 2 (shell) is at its prompt\nstack: <0>"
    );
    ok(&other, "4 5");
    assert!(ok(&shell, "2 inspect").ends_with("stack: <2> 4 5"));
    assert!(ok(&shell, ": me 3 task::id inspect ; me").contains("from me"));
    assert_eq!(error(&shell, "99 inspect"), "no task has that id");
}

#[test]
fn the_last_faults_are_kept_in_a_fixed_room() {
    boot!(machine, shell);
    assert_eq!(ok(&shell, "faults"), "no background task has failed");
    ok(&shell, ": poke 1 swap ! ;  : t task::id poke ;");
    shell.run(": many 200 0 do ['] t spawn 1 ms loop ;  many");
    let text = ok(&shell, "faults");
    assert!(
        text.starts_with("task ") && text.len() <= 4096 && !text.contains("task 2 "),
        "{text}"
    );
    let last = text.rsplit_once("task 201 (t)").unwrap().1;
    assert!(
        last.contains("invalid memory address 201") && last.ends_with("in poke <- t"),
        "{text}"
    );
}

const BUSY: &str = ": light 1000 0 do i drop loop ;  : heavy 9000 0 do i drop loop ;
: job 200 0 do light heavy 1 ms loop ;";

/// Each word with its own share, in the order of the table.
fn shares(table: &str) -> Vec<(&str, u32)> {
    let rows = table
        .lines()
        .map(|row| Vec::from_iter(row.split_whitespace()));
    let rows = rows.filter_map(|row| Some((*row.get(3)?, row[1].strip_suffix('%')?.parse().ok()?)));
    rows.collect()
}

#[test]
fn a_profile_ranks_the_words() {
    boot!(machine, shell);
    ok(&shell, BUSY);
    for line in ["5 profile job .", "5 profile::start job profile::stop ."] {
        let table = ok(&shell, line);
        let shares = shares(&table);
        assert!(matches!(shares[0], ("heavy", 70..)), "{table}");
        assert!(
            shares.iter().any(|it| matches!(it, ("light", 3..=20))),
            "{table}"
        );
        assert!(table.ends_with("in all\n5"), "{table}");
    }
    assert_eq!(
        error(&shell, "profile::stop"),
        "profile::start must come first"
    );
}

#[test]
fn a_profile_is_shown_after_ctrl_c_and_then_ends() {
    boot!(machine, shell);
    shell.press("profile spin\n");
    shell.wait(50 * MS);
    shell.press("\x03");
    let text = shell.settle();
    assert!(
        matches!(shares(&text)[0], ("spin", 90..)) && text.contains("interrupted"),
        "{text}"
    );
    assert!(!shell.run("profile none").contains("in all"));
    assert_eq!(ok(&shell, "1 ."), "1");
}
