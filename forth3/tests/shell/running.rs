//! Running lines: their input, their limits, and stopping them.

use std::{future::pending, time::Duration};

use embassy_futures::yield_now;
use embedded_io_async::ErrorKind;
use forth3::{AsyncForth, Config, Ending, Error, Forth, Shell, Terminal};

use crate::rig::{User, small};

#[test]
fn ctrl_c_stops_whatever_is_running_and_no_catch_holds_it() {
    for body in ["begin again", "key", "pad 9 accept", "hang", "1 . hang"] {
        let mut forth = small();
        forth
            .register_async("hang", async || pending::<()>().await)
            .unwrap();
        let mut user = User::at(forth);
        user.enter(&format!(": a {body} ;  : b begin ['] a catch drop again ;"));
        user.send("b\r");
        let shown = user.send("\x03");
        assert!(
            shown.contains("interrupted\n") && shown.contains("\nin ") && shown.ends_with("\n> "),
            "{body}: {shown}"
        );
        assert_eq!(user.enter("depth ."), "0 ok.");
    }
}

#[test]
fn ctrl_c_gets_past_any_amount_of_typing_and_out_of_a_definition() {
    let mut user = User::at(small());
    user.send(": spin begin again ; spin\r");
    assert!(
        user.send("1 .\r".repeat(2000) + "\x03")
            .starts_with("interrupted")
    );
    assert_eq!(user.send(": open\r"), ": open\n| ");
    assert!(user.send("\x03").ends_with("\n> "));
    assert!(user.enter("open").starts_with("unknown word"));
}

#[test]
fn typing_that_could_not_be_kept_is_not_run_in_part() {
    let mut user = User::at(small());
    let shown = user.send(": wait 50000000 0 do loop ; wait\r".to_owned() + &"1 .\r".repeat(2000));
    assert!(shown.ends_with("none of it was run\n> "), "{shown}");
}

#[test]
fn programs_read_keys_and_lines() {
    let mut user = User::at(small());
    let shown = user.send("key . key . pad pad 9 accept type\r\nAB\x1b[Dho\x7fi\r\n");
    assert!(shown.ends_with("\n65 66 hi\nhiok.\n> "), "{shown}");
}

struct Clock;

impl Terminal for Clock {
    async fn sleep(&mut self, duration: Duration) -> Result<(), Error> {
        assert_eq!(duration.as_millis(), 5);
        Ok(())
    }
}

#[test]
fn an_async_forth_brings_its_clock_and_its_local_words() {
    let mut flashes = 0;
    let mut user = User::of(async |mut shell| {
        let forth = Forth::new((), Config::default()).unwrap();
        let mut forth = AsyncForth::local(forth).unwrap().with_terminal(Clock);
        forth
            .register_local("flash", async |times: i32| flashes += times)
            .unwrap();
        shell.run(&mut forth).await
    });
    assert_eq!(user.enter("2 flash 5 ms 1 flash key? ."), "0 ok.");
    assert_eq!(user.enter("include x"), "this program has no files");
    user.enter("bye");
    assert_eq!(user.outcome, Some(Ok(Ending::Bye)));
    drop(user);
    assert_eq!(flashes, 3);
}

#[test]
fn each_line_has_its_limits_of_fuel_output_and_time() {
    let mut user = User::of(async |shell| {
        let mut forth = Forth::new((), Config::strict()).unwrap();
        forth
            .register_async("hang", async || pending::<()>().await)
            .unwrap();
        let timer = || async {
            for _ in 0..200 {
                yield_now().await;
            }
        };
        shell.plain().run_with_timeout(&mut forth, timer).await
    });
    assert_eq!(
        user.send(": spin begin again ; spin\n"),
        "out of fuel\nin spin\n"
    );
    assert_eq!(user.send("hang\r\n"), "timed out\nin hang\n");
    let shown = user.send("70000 spaces\n");
    assert_eq!(shown.find("too much output"), Some(64 << 10));
    assert!(
        user.send("1 ".repeat(5000) + "\n")
            .starts_with("a line has at most 8192")
    );
    assert_eq!(user.send(": a\n3 . ;\na"), "ok.\n");
    user.port.0.borrow_mut().has_ended = true;
    assert_eq!(
        (&*user.send(""), user.outcome),
        ("3 ok.\n", Some(Ok(Ending::Finished)))
    );
}

#[test]
fn a_broken_or_dropped_shell_leaves_the_vm_idle() {
    for is_broken in [true, false] {
        let mut forth = small();
        forth
            .register_async("nap", async || yield_now().await)
            .unwrap();
        let mut user = User::of(async |mut shell| shell.run(&mut forth).await);
        user.send(": noise begin 1 . nap again ; 5 noise\r");
        user.port.0.borrow_mut().is_broken = is_broken;
        user.send("");
        assert_eq!(
            user.outcome,
            is_broken.then_some(Err(ErrorKind::BrokenPipe))
        );
        drop(user);
        forth.eval("' noise drop depth").unwrap();
        assert_eq!(forth.stack(), [0]);
    }
}

#[test]
fn it_can_move_between_threads() {
    let (mut forth, mut sent) = (small(), [0; 16]);
    let mut shell = Shell::new(&b"1 .\n"[..], &mut sent[..]).plain();
    let running = shell.run(&mut forth);
    std::thread::scope(|scope| scope.spawn(|| pollster::block_on(running)).join().unwrap())
        .unwrap();
    assert!(sent.starts_with(b"1 ok.\n\0"));
}
