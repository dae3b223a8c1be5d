//! Quotas, the reserve, and giving memory back. The heap here really ends.

use holdall_kernel::{Vm, forth3::Error, testing::Shell};

use crate::{MS, boot, error, heap, ok, ps};

const SMALL: usize = 4 << 20;

fn number(shell: &Shell<'_>, line: &str) -> i64 {
    ok(shell, &format!("{line} .")).parse().unwrap()
}

#[test]
fn mem_used_is_the_allocators_count() {
    boot!(_machine, shell);
    let taken = number(&shell, "mem::used 100000 chan::new mem::used nip swap -");
    assert!((400_000..2_000_000).contains(&taken), "{taken}");
    assert!(number(&shell, "mem::used").abs_diff(heap::used() as i64) < 1000);
    let report = ok(&shell, "mem");
    assert!(
        report.contains(" of 512M used") && report.ends_with("tasks: 1"),
        "{report}"
    );
}

#[test]
fn a_sleeping_child_costs_at_most_1024_bytes() {
    boot!(_machine, shell);
    ok(&shell, ": sleepers 0 do ['] nap spawn loop task::yield ;");
    let each = number(&shell, "mem::used 5000 sleepers mem::used swap - 5000 /");
    assert!((100..=1024).contains(&each), "{each}");
}

#[test]
fn joins_and_kills_give_back_every_byte() {
    boot!(_machine, shell);
    let program = "\
1 chan::new constant c  : take c chan::recv ;
: joins 0 do i 1 ['] 1+ task::fork task::join throw 2drop loop ;
: kills 0 do ['] take go task::yield dup task::kill task::join 2drop loop ;
: crowd 0 do ['] nap spawn ['] take spawn loop task::yield task::kill_all ;
: lost mem::used >r 2000 swap execute mem::used r> - ;";
    ok(&shell, program);
    let line = "' joins lost ' kills lost ' crowd lost . . .";
    // The shell's own stacks grow a little the first time.
    ok(&shell, line);
    assert_eq!(ok(&shell, line), "0 0 0");
}

#[test]
fn a_quota_is_inherited_and_only_a_shell_may_raise_it() {
    boot!(_machine, shell);
    assert_eq!(number(&shell, "mem::quota"), 128 << 20);
    ok(&shell, ": result go task::join throw drop ;");
    ok(
        &shell,
        ": raise 50000 mem::set_quota 50001 ['] mem::set_quota fails? nip ;",
    );
    assert_eq!(
        ok(
            &shell,
            "1000000 mem::set_quota ' mem::quota result . ' raise result ."
        ),
        "1000000 -24"
    );
    assert_eq!(error(&shell, "1000001 allot"), "out of memory");
    ok(&shell, "2000000 mem::set_quota 1000001 allot");
}

#[test]
fn a_shell_over_its_quota_can_still_raise_it() {
    boot!(_machine, shell);
    shell.run("0 mem::set_quota");
    assert_eq!(ps(&shell).len(), 1);
    ok(&shell, "10000000 mem::set_quota 1000000 allot");
}

#[test]
fn a_queued_string_counts_against_its_sender_until_it_is_received() {
    boot!(_machine, shell);
    let program = "\
100 chan::new constant c  create text 10000 allot
: send text 10000 c chan::send_bytes ;
: stuff 100000 mem::set_quota begin ['] send catch until c chan::count
  text 10000 c chan::recv_bytes drop send ;";
    ok(&shell, program);
    let sent = number(&shell, "' stuff go task::join throw drop");
    assert!((5..10).contains(&sent), "{sent}");
}

/// Ways to take memory without end.
const HOGS: &[&str] = &[
    "begin 1000 allot 1 here 4 - ! again",
    "begin 1000 allocate throw drop again",
    "begin 1 again",
    "recurse 1",
    "begin 1 chan::new drop again",
    "begin 100 chan::new 100 0 do pad 500 2 pick chan::send_bytes loop drop again",
    "begin s\" : word 1 2 + ;\" evaluate again",
    "begin ['] depth go drop again",
    "begin 0 ['] nap task::stdio 2drop again",
    "begin ['] nap spawn again",
    "self 1000000 task::timeout throw",
];

fn define_hog(shell: &Shell<'_>, code: &str) {
    ok(
        shell,
        &format!("0 value self  : hog {code} ;  ' hog to self"),
    );
}

#[test]
fn a_hog_gets_an_error_and_its_memory_comes_back() {
    for code in HOGS {
        boot!(_machine, shell, SMALL);
        define_hog(&shell, code);
        ok(
            &shell,
            ": round ['] hog go dup task::join nip . drop task::kill_all ;",
        );
        let before = heap::used();
        let printed = ok(&shell, "round");
        let codes = ["-8", "-59", "-3", "-5"];
        assert!(
            codes.iter().any(|code| printed.ends_with(code)),
            "{code}: {printed}"
        );
        assert!(
            heap::used() < before + 2000,
            "{code}: {before} to {}",
            heap::used()
        );
    }
}

#[test]
fn a_shell_that_hogs_can_still_look_around() {
    for code in HOGS {
        boot!(_machine, shell, SMALL);
        define_hog(&shell, code);
        error(&shell, "hog");
        // The test shares the heap, and has no room to split every row.
        assert!(shell.run("ps").contains(" shell "), "{code}");
        assert_eq!(ok(&shell, "task::kill_all 6 7 * ."), "42", "{code}");
    }
}

/// Lets a family fill the machine, then does what its user would.
fn survive(program: &str) {
    boot!(machine, shell, SMALL);
    let bystander = machine.shell();
    ok(&shell, "defer bomb");
    ok(&shell, &format!(":noname {program} ; is bomb"));
    let before = heap::used();
    ok(&shell, "' bomb spawn");
    machine.run_until(|| heap::used() > SMALL * 3 / 4);
    let complaints = shell.wait(200 * MS);
    assert!(complaints.lines().count() < 20, "{program}: {complaints}");
    assert!(
        bystander.run(": fresh 6 7 * . ; fresh").contains("42 ok."),
        "{program}"
    );
    assert!(shell.run("ps").contains("bomb"), "{program}");
    assert!(shell.run("3 kill").ends_with("ok.\n"), "{program}");
    assert_eq!(ps(&shell).len(), 2, "{program}");
    drop(complaints);
    assert!(
        heap::used() < before + 50_000,
        "{program}: {before} to {}",
        heap::used()
    );
    assert_eq!(ok(&shell, "' depth go task::join . . ."), "0 1 0");
}

#[test]
fn the_shell_outlives_a_fork_bomb() {
    survive("begin ['] bomb spawn again");
    survive("['] bomb spawn ['] bomb spawn nap");
    survive("begin ['] bomb ['] spawn catch if drop then again");
    survive("['] bomb go task::join nap");
}

#[test]
fn the_shell_outlives_a_family_of_hogs() {
    for hog in HOGS
        .iter()
        .filter(|hog| !hog.contains("self") && !hog.contains("recurse"))
    {
        survive(&format!(
            "2 0 do ['] bomb ['] spawn catch if drop then loop \
             s\\\" :noname {} ;\" ['] evaluate catch 0= if catch then nap",
            hog.replace('"', "\\\"")
        ));
    }
}

holdall_kernel::words! {
    static WORDS: "test" {
        "squeeze" "( bytes -- )" "Let only so much more be allocated." => squeeze,
        "restore" "( -- )" "Undo squeeze." => restore,
    }
}

fn squeeze(vm: &mut Vm) -> Result<(), Error> {
    vm.pop().map(|room| heap::squeeze(room as usize))
}

fn restore(_: &mut Vm) -> Result<(), Error> {
    heap::restore();
    Ok(())
}

#[test]
fn a_child_with_no_memory_to_wake_in_sleeps_on_and_loses_nothing() {
    let machine = heap::machine(SMALL);
    machine.kernel().add_words(&WORDS);
    let shell = machine.shell();
    let program = "\
: child 7 50 sleep::ms time::ms ;
: starved 0 ['] child task::fork 1 sleep::ms 0 squeeze 200 sleep::ms restore ;
time::ms starved task::join throw drop rot - 200 > . .";
    assert_eq!(ok(&shell, program), "-1 7");
}

/// With a little more room each time, each allocation in turn is the one that does not fit.
#[test]
fn a_fork_survives_the_failure_of_each_allocation() {
    let machine = heap::machine(SMALL);
    machine.kernel().add_words(&WORDS);
    let shell = machine.shell();
    let program = "\
create data 9000 allot  1 data 8996 + !  1 chan::new constant c
: sum 0 300 0 do + loop ;  : arguments 300 0 do i loop 300 ['] sum ;
: check task::join throw drop 44850 <> throw ;
: forked arguments task::fork restore check ;
: piped arguments task::stdio restore bag::drop check ;
: made 100 chan::new restore bag::drop ;
: sent data 9000 c chan::send_bytes restore data 9000 c chan::recv_bytes drop ;
: squeezed squeeze execute ;
: exhausted? dup -8 = over -3 = or swap -5 = or ;
: attempt task::yield ['] squeezed catch restore dup if nip nip dup exhausted? 0= throw then ;
: sweep 0 begin 2dup attempt while 8 + repeat nip ;";
    ok(&shell, program);
    for word in ["forked", "piped", "made", "sent"] {
        ok(&shell, word);
        let before = heap::used();
        let needed = number(&shell, &format!("' {word} sweep"));
        assert!(needed > 1000, "{word} never failed");
        assert!(heap::used() < before + 1000, "{word}");
        assert_eq!(
            (ps(&shell).len(), ok(&shell, "bag").lines().count()),
            (1, 1)
        );
    }
}

#[test]
fn a_small_heap_has_short_lines_and_gets_back_what_a_line_frees() {
    boot!(_machine, shell, 768 << 10);
    assert_eq!(ok(&shell, &format!("{:4093} .", 7)), "7");
    let refusal = error(&shell, &format!("{:4094} .", 7));
    assert_eq!(refusal, "a line of input must be shorter than 4 KiB");

    ok(&shell, "500000 mem::set_quota");
    let before = heap::used();
    for (take, give) in [
        ("40000 allot", "-40000 allot"),
        ("40000 allocate throw", "free throw"),
        ("marker undo 40000 allot", "undo"),
    ] {
        ok(&shell, take);
        assert!(heap::used() > before + 30_000, "{take}");
        ok(&shell, give);
        assert!(heap::used() < before + 10_000, "{give}");
    }
}
