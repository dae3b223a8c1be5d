//! A plain terminal on the UART, at the line's real speed.

use beepy_emu::Fault;

use crate::beepy::{Beepy, millis};

#[test]
fn text_pasted_at_full_speed_loses_nothing() {
    let mut beepy = Beepy::boot(|_| ());
    // The echo and the replies are longer than the input, so the shell falls behind.
    let lines = String::from_iter((1..=1500).map(|n| format!("{n} +\r")));
    beepy.tell(&format!("0\r{lines}.")).says("1125750 ok.");
    assert_eq!(beepy.machine.counters().serial_overruns, 0);
}

#[test]
fn the_uart_overflows_only_once_its_backlog_and_the_type_ahead_are_full() {
    const QUEUES: usize = (64 + 16) << 10;
    for (sent, overflows) in [(QUEUES, false), (QUEUES + 2000, true)] {
        let mut beepy = Beepy::boot(|_| ());
        beepy
            .tell(&format!(": drain 9000 ms {sent} 0 do key drop loop ;"))
            .says("ok.")
            .tell("drain 6 7 * .")
            .run(millis(100));
        beepy.machine.send_serial(&vec![b'a'; sent]);
        beepy.says("42 ok.");
        assert_eq!(beepy.machine.counters().serial_overruns > 0, overflows);
    }
}

/// A Beepy whose UART loses what it has no room for.
fn without_flow_control() -> Beepy {
    let mut beepy = Beepy::boot(|_| ());
    beepy.machine.set_fault(Fault::UartOverrun, 100);
    beepy
}

#[test]
fn a_paste_of_100_kb_arrives_whole() {
    let mut beepy = without_flow_control();
    let lines = (1..=2500).map(|n| format!("{n:4} + \\ as long as a line of source is\r"));
    beepy.tell(&format!("0\r{}.", String::from_iter(lines)));
    beepy.says("3126250 ok.");
}

#[test]
fn a_paste_that_overflows_runs_up_to_the_hole_and_says_so() {
    let mut beepy = without_flow_control();
    // Each line checks that the one before it was the last to run.
    beepy.tell(
        "0 value last  0 value holes  : n ( n -- ) dup last - 1 <> holes - to holes to last ;",
    );
    let lines = String::from_iter((1..=2000).map(|n| format!("{n:57} n\r")));
    beepy.says("ok.").tell(&format!("8000 ms\r{lines}"));
    let answers = beepy.up_to("serial: input came too fast");
    assert!(!answers.contains("unknown"), "{answers}");
    beepy.run(millis(1000));
    beepy.tell("\x03holes . last 1300 1400 within .");
    beepy.says("0 -1 ok.");
}

#[test]
fn zeros_cost_nothing() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.machine.send_serial(&[0]);
    beepy.run(millis(2000));
    beepy.tell("6 7 * .").says("\n42 ok.\r\n");
    beepy.tell("1\0\0\x001 3 *\0 .").says("\n33 ok.\r\n");
    let lines = String::from_iter((1..=200).map(|n| format!("{n:n$} +\r\0")));
    beepy.tell(&format!("0\r\0{lines}.")).says("20100 ok.\r\n");
}

#[test]
fn a_terminal_takes_over_from_a_program_that_said_no_goodbye() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.machine.send_serial(b"\0\x01\x01\x05ping\0");
    beepy.says("\x05ping\0").tell("6 7 * .").says("42 ok.\r\n");
}

#[test]
fn pasted_tabs_are_blanks() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.tell("1\t2\t+\t.").says("\n3 ok.");
    beepy.tell(": cube\t( n -- n )\r\tdup\tdup\r\t\t*\t*\t;\r12\tcube\t.");
    beepy.says("\n1728 ok.");
}

#[test]
fn a_zero_does_not_let_a_paste_go_on_after_an_error() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.tell("0 value ran").says("ok.");
    beepy.tell(&format!("nonsense\r\0{}", "1 to ran\r".repeat(1000)));
    beepy.settle();
    beepy.tell("ran 7 + .").says("\n7 ok.");
}

#[test]
fn a_paste_stops_at_its_first_error() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.tell("variable ran\roops\r1 ran !\r2 ran !");
    beepy.says("the rest of the paste was not run");
    beepy.tell("ran @ 100 + .").says("100 ok.");
}
