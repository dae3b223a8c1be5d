//! `task::freeze` and `task::thaw`. Mostly the thaw is on another machine, which has only the file.

use holdall_kernel::fs::RamDisk;

use crate::rig::Handheld;

/// Runs `before` for a while, freezes the task that it leaves on the stack, and moves the card.
fn frozen(before: &str, millis: u64) -> Handheld {
    let card = RamDisk::formatted(8 << 20);
    let first = Handheld::with_card(card.clone());
    first.keys(&format!("{before}\n")).wait(millis);
    first
        .keys("s\" t.img\" task::freeze page ps\n")
        .shows("shell")
        .lacks("sleep")
        .lacks("recv");
    Handheld::with_card(card)
}

const THAW: &str = "s\" t.img\" task::thaw";

#[test]
fn a_sleep_keeps_its_remaining_time_and_the_clock_has_no_gap() {
    let nap = ": nap time::ms 5000 ms time::ms swap - 100 / ; 0 ' nap task::fork";
    let second = frozen(nap, 3000);
    second
        .wait(60_000)
        .keys(&format!("{THAW} constant t\n"))
        .wait(1900);
    second.keys("t task::done? .\n").shows("0 ok").wait(200);
    second.keys("page t task::join . . .\n").shows("0 1 50 ok");
}

#[test]
fn a_family_comes_with_its_channels_and_waits_in_its_old_order() {
    let second = frozen(
        ": eat ( n chan -- ) chan::recv * . ;\n\
         : feed 1 chan::new 2 chan::new {: c notes :} s\" hi\" notes chan::send_bytes\n\
         4 1 do 4 i - 100 * c 2 [: over ms eat ;] task::fork drop loop\n\
         9000 ms pad 9 notes chan::recv_bytes pad swap type space 4 1 do i c chan::send 9 ms loop ;\n\
         0 ' feed task::fork",
        1000,
    );
    second
        .keys(&format!("{THAW} task::join . .\n"))
        .wait(9000)
        .shows("hi 100 400 900 0 0 ok");
}

#[test]
fn every_kind_of_wait_is_taken_up_again() {
    for (wait, then, printed) in [
        ("c chan::recv .", "7 c chan::send", "7 "),
        (
            "1 c chan::send 2 c chan::send .\" sent \"",
            "c chan::recv . c chan::recv .",
            "sent ",
        ),
        ("c 1 chan::recv_any drop .", "8 c chan::send", "8 "),
        ("c 1 chan::select c = .", "8 c chan::send", "-1 "),
        (
            "0 [: 6000 ms 9 ;] task::fork task::join . . .",
            "",
            "0 1 9 ",
        ),
        ("[: c chan::recv ;] 6000 task::timeout .", "", "-4001 "),
        ("0 3000000 0 do i + loop .", "", "-1127226208 "),
        ("[: 6000 ms 5 throw ;] catch .", "", "5 "),
        ("1e 6000 ms 2e f+ f.", "", "3. "),
        ("s\" 6000 ms 4 .\" evaluate", "", "4 "),
        (
            "0 [: 6000 ms key . ;] task::stdio {: t io :} s\" A\" io stdio::write pad 9 io stdio::read pad swap type",
            "",
            "65 ",
        ),
        (
            "0 [: 6000 ms 0 200000 0 do key + loop . ;] task::stdio {: t io :} 200000 allocate drop {: b :}\n\
             b 200000 1 fill b 200000 io stdio::write pad 9 io stdio::read pad swap type",
            "",
            "200000 ",
        ),
    ] {
        let program = format!(
            "0 value c\n: waiter {wait} ;\n: head 1 chan::new to c 0 ['] waiter task::fork 5000 ms {then} task::join 2drop ;\n\
             0 ' head task::fork task::yield task::yield"
        );
        let second = frozen(&program, 0);
        second
            .keys(&format!("{THAW} task::join . .\n"))
            .wait(9000)
            .shows(printed)
            .shows("0 0 ok");
    }
}

#[test]
fn files_come_back_by_name_and_position_and_other_handles_throw() {
    let second = frozen(
        ": work s\" log\" w/o create-file throw 99 16 sermux::open_port {: log port :}\n\
         s\" one \" log write-file throw 5000 ms s\" two\" log write-file throw log close-file throw\n\
         port sermux::close ;\n0 ' work task::fork",
        100,
    );
    second
        .keys(&format!("{THAW} drop\n"))
        .wait(5000)
        .shows("the port did not come along");
    assert_eq!(second.get("log").unwrap(), b"one two");
}

#[test]
fn a_task_that_is_including_a_file_reads_on() {
    let card = RamDisk::formatted(8 << 20);
    let first = Handheld::with_card(card.clone());
    first
        .keys("mkdir sub\n")
        .put("sub/a.fs", ": half 1\n[ 5000 ms ]\n2 + . ;\nhalf pwd");
    first
        .keys("cd sub : go s\" a.fs\" included ; ' go spawn\n")
        .wait(100)
        .keys("2 freeze /t.img\n");
    let second = Handheld::with_card(card);
    second
        .keys("thaw t.img\n")
        .shows("task 2 (go)")
        .wait(5000)
        .shows("3")
        .shows("/sub");
}

#[test]
fn in_the_same_boot_it_shares_what_its_parent_still_holds() {
    let handheld = Handheld::new();
    handheld
        .keys("1 chan::new constant c : echo c chan::recv . ; 0 ' echo task::fork\n")
        .wait(10);
    handheld
        .keys(&format!(
            "s\" t.img\" task::freeze {THAW} 42 c chan::send task::join . .\n"
        ))
        .shows("42 0 0 ok");
}

#[test]
fn a_task_can_freeze_itself_and_goes_on_from_there_each_time() {
    let handheld = Handheld::new();
    handheld.put("self.fs", "task::id freeze t.img .( after ) ");
    handheld
        .keys(": go s\" self.fs\" included ; ' go spawn\n")
        .wait(100)
        .lacks("after");
    handheld.keys("thaw t.img 9 ms thaw t.img 9 ms\n");
    assert_eq!(handheld.screen.text().matches("after").count(), 2);
}

#[test]
fn a_failed_freeze_lets_the_family_go_on() {
    let handheld = Handheld::new();
    handheld.keys(": nap 500 ms 7 ; 0 ' nap task::fork constant t\n");
    handheld
        .keys("t s\" no/t.img\" task::freeze\n")
        .shows("no/t.img");
    handheld.keys("t task::join . . .\n").shows("0 1 7 ok");
    handheld.keys("1 freeze t.img\n").shows("only hibernate");
    handheld
        .put("junk", "not an image")
        .keys("thaw junk\n")
        .shows("/junk: it is not a frozen image");
}

#[test]
fn a_thawed_task_has_no_more_memory_than_its_new_parent() {
    let second = frozen(": big 900000 allot 5000 ms ; 0 ' big task::fork", 10);
    second
        .keys(&format!("500000 mem::set_quota {THAW}\n"))
        .shows("out of memory")
        .keys("page ps\n")
        .lacks("big");
    let second = frozen(": ask 5000 ms mem::quota ; 0 ' ask task::fork", 10);
    second
        .keys(&format!(
            "500000 mem::set_quota {THAW} task::join 2drop .\n"
        ))
        .wait(5000)
        .shows("500000 ok");
}

#[test]
fn an_idle_childs_image_is_small_and_a_crowds_grows_with_it() {
    let size = |count: u32| {
        let program = format!(
            ": nap begin 1000 ms again ;\n: crowd {count} 0 ?do 0 ['] nap task::fork drop loop nap ;\n0 ' crowd task::fork"
        );
        frozen(&program, 2000).get("t.img").unwrap().len()
    };
    let [alone, hundred, thousand] = [0, 100, 1000].map(size);
    assert!(alone < 1024, "{alone}");
    assert!(
        thousand - alone < 11 * (hundred - alone),
        "{alone} {hundred} {thousand}"
    );
}

#[test]
fn the_manuals_example_prints_what_it_says() {
    let (_, example) = include_str!("../../../docs/freezing.md")
        .split_once("```forth\n")
        .unwrap();
    let (code, _) = example.split_once("```").unwrap();
    let (_, promised) = code.trim_end().split_once("\\ prints ").unwrap();
    Handheld::new()
        .put("a.fs", code)
        .keys("include a.fs\n")
        .shows(&format!("{promised} ok"));
}
