//! Channels.

use crate::{MS, boot, error, ok};

const CLOSED: &str = "the channel is closed";

#[test]
fn a_sender_waits_for_room_and_messages_keep_their_order() {
    boot!(_machine, shell);
    ok(
        &shell,
        "2 chan::new constant c  : source 5 0 do i c chan::send loop c chan::close ;",
    );
    assert_eq!(
        ok(&shell, "' source spawn  5 sleep::ms  c chan::count ."),
        "2"
    );
    let line = ": sink begin c chan::next while . repeat ;  sink c chan::closed? .";
    assert_eq!(ok(&shell, line), "0 1 2 3 4 -1");
}

#[test]
fn waiting_receivers_and_senders_are_served_in_order() {
    boot!(_machine, shell);
    ok(&shell, "1 chan::new constant c  : taker c chan::recv . . ;");
    ok(
        &shell,
        ": takers 3 0 do i 1 ['] taker task::fork drop loop task::yield ;  takers",
    );
    let line = "10 c chan::send 11 c chan::send 12 c chan::send 1 sleep::ms";
    assert_eq!(ok(&shell, line), "10 0 11 1 12 2");
    ok(
        &shell,
        ": givers 4 0 do i c 2 ['] chan::send task::fork drop loop task::yield ;",
    );
    assert_eq!(
        ok(&shell, ": all 4 0 do c chan::recv . loop ;  givers all"),
        "0 1 2 3"
    );
}

#[test]
fn the_non_blocking_forms_say_whether_they_worked() {
    boot!(_machine, shell);
    ok(&shell, "1 chan::new constant c  create buffer 8 allot");
    let cells =
        "c chan::try_recv .  7 c chan::try_send .  8 c chan::try_send .  c chan::try_recv . .";
    assert_eq!(ok(&shell, cells), "0 -1 0 -1 7");
    ok(
        &shell,
        ": put c chan::try_send_bytes . ;  : get buffer 8 c chan::try_recv_bytes . ;",
    );
    let strings = "get  s\" one\" put  s\" two\" put  get buffer swap type  depth .";
    assert_eq!(ok(&shell, strings), "0 -1 0 -1 one0");
}

#[test]
fn a_closed_channel_gives_up_what_it_holds_and_then_throws() {
    boot!(_machine, shell);
    ok(
        &shell,
        "2 chan::new constant c  7 c chan::send  c chan::close c chan::close",
    );
    assert_eq!(error(&shell, "8 c chan::send"), CLOSED);
    assert_eq!(error(&shell, "8 c chan::try_send"), CLOSED);
    assert_eq!(
        ok(&shell, "c chan::recv .  c chan::next .  c chan::try_recv ."),
        "7 0 0"
    );
    assert_eq!(error(&shell, "c chan::recv"), CLOSED);
    assert_eq!(error(&shell, "here 8 c chan::recv_bytes"), CLOSED);
}

#[test]
fn closing_wakes_everyone_who_waits() {
    boot!(_machine, shell);
    ok(
        &shell,
        "1 chan::new constant empty  1 chan::new constant full  0 full chan::send",
    );
    ok(
        &shell,
        ": take empty chan::recv ;  : give 1 full chan::send ;",
    );
    ok(
        &shell,
        ": tries 1 ['] catch task::fork ;  : code task::join throw drop . ;",
    );
    ok(
        &shell,
        "' take tries ' take tries ' give tries ' give tries  task::yield",
    );
    let line = "empty chan::close full chan::close  code code code code";
    assert_eq!(ok(&shell, line), "-4004 -4004 -4004 -4004");
}

#[test]
fn a_string_is_copied_when_it_is_sent() {
    boot!(_machine, shell);
    ok(
        &shell,
        "2 chan::new constant c  create text 3 allot  create buffer 8 allot",
    );
    ok(
        &shell,
        "text 3 char a fill  text 3 c chan::send_bytes  text 3 erase  0 0 c chan::send_bytes",
    );
    ok(
        &shell,
        ": show buffer dup 8 c chan::recv_bytes dup . type ;",
    );
    assert_eq!(ok(&shell, "show show"), "3 aaa0");
}

#[test]
fn a_message_stays_queued_when_it_cannot_be_delivered() {
    boot!(_machine, shell);
    ok(&shell, "2 chan::new constant c  create buffer 8 allot");
    ok(&shell, "s\" hello\" c chan::send_bytes  7 c chan::send");
    assert_eq!(
        error(&shell, "c chan::recv"),
        "the next message is a string"
    );
    let too_small = error(&shell, "buffer 4 c chan::recv_bytes");
    assert_eq!(too_small, "the next message needs a buffer of 5 bytes");
    assert_eq!(
        error(&shell, "0 8 c chan::recv_bytes"),
        "invalid memory address 0"
    );
    assert_eq!(ok(&shell, "buffer dup 8 c chan::recv_bytes type"), "hello");
    assert_eq!(
        error(&shell, "buffer 8 c chan::recv_bytes"),
        "the next message is a cell"
    );
    assert_eq!(ok(&shell, "c chan::recv ."), "7");
}

#[test]
fn select_waits_for_the_first_channel_that_is_ready() {
    boot!(_machine, shell);
    ok(&shell, "1 chan::new constant a  1 chan::new constant b");
    ok(
        &shell,
        ": later 5 sleep::ms 7 b chan::send ;  ' later spawn",
    );
    assert_eq!(
        ok(&shell, "a b 2 chan::select b = .  b chan::count ."),
        "-1 1"
    );
    assert_eq!(ok(&shell, "a chan::close  a b 2 chan::select a = ."), "-1");
}

#[test]
fn recv_any_skips_closed_channels_until_all_are() {
    boot!(_machine, shell);
    ok(
        &shell,
        "1 chan::new constant a  1 chan::new constant b  a chan::close",
    );
    ok(
        &shell,
        ": later 5 sleep::ms 7 b chan::send 5 sleep::ms b chan::close ;  ' later spawn",
    );
    assert_eq!(ok(&shell, "a b b 3 chan::recv_any b = . ."), "-1 7");
    assert_eq!(error(&shell, "a b 2 chan::recv_any"), CLOSED);
}

#[test]
fn a_selector_that_takes_nothing_does_not_use_up_anothers_wake() {
    boot!(_machine, shell);
    ok(
        &shell,
        "1 chan::new constant c  : look c 1 chan::select drop ;  : take c chan::recv . ;",
    );
    ok(&shell, "' look spawn ' take spawn task::yield");
    assert_eq!(ok(&shell, "7 c chan::send") + &shell.wait(MS), "7");
}

#[test]
fn bad_arguments_are_refused_before_any_wait() {
    boot!(_machine, shell);
    for line in ["0 chan::new", "-1 chan::new"] {
        assert_eq!(
            error(&shell, line),
            "a channel must hold at least one message"
        );
    }
    assert_eq!(
        error(&shell, "2147483647 chan::new"),
        "over this task's memory quota"
    );
    ok(
        &shell,
        "1 chan::new constant c  c chan::close  : many dup >r 0 ?do c loop r> chan::select ;",
    );
    assert_eq!(ok(&shell, "4096 many c = ."), "-1");
    for line in ["0 many", "4097 many"] {
        assert_eq!(error(&shell, line), "a task can wait on 1 to 4096 channels");
    }
    ok(
        &shell,
        "1 chan::new constant full  0 full chan::send  1 chan::new constant empty",
    );
    for line in [
        "full chan::send",
        "1 full chan::send_bytes",
        "empty chan::recv_bytes",
        "full 2 chan::select",
    ] {
        assert_eq!(error(&shell, line), "stack underflow", "{line}");
    }
    for line in ["0 5 full chan::send_bytes", "0 5 empty chan::recv_bytes"] {
        assert_eq!(error(&shell, line), "invalid memory address 0", "{line}");
    }
}

/// A cell that needs no wait takes a short cut, which must leave every other case to the word.
#[test]
fn sending_and_receiving_in_a_definition_check_as_much_as_at_the_prompt() {
    boot!(_machine, shell);
    let program = "\
2 chan::new constant c  1 chan::new constant shut  shut chan::close
: send chan::send 0 drop ;  : recv chan::recv 0 drop ;
: many 0 50000 0 do i c chan::send c chan::recv + loop ;";
    ok(&shell, program);
    assert_eq!(
        ok(&shell, "1 c send 2 c send c recv . c recv . many ."),
        "1 2 1249975000"
    );
    for (arguments, word) in [
        ("c", "send"),
        ("", "recv"),
        ("1 0", "send"),
        ("12345", "recv"),
        ("1 shut", "send"),
        ("shut", "recv"),
        ("s\" text\" c chan::send_bytes c", "recv"),
    ] {
        let code = |word: &str| {
            let line = format!(":noname {word} ; constant xt {arguments} xt catch . clearstack");
            ok(&shell, &line)
        };
        let direct = ok(
            &shell,
            &format!("{arguments} ' chan::{word} catch . clearstack"),
        );
        assert_ne!(direct, "0", "{arguments} {word}");
        assert_eq!(code(word), direct, "{arguments} {word}");
    }
}
