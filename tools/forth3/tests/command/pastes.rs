//! Several lines at once, from terminals that put them in brackets and from those that do not.

use std::{
    thread,
    time::{Duration, Instant},
};

use holdall_pty::Pty;

use crate::{
    Folder,
    repl::{CTRL_C, repl},
};

/// Pastes whole lines in each way, and has `check` look at the result.
fn paste_each_way(text: &str, check: impl Fn(&mut Pty)) {
    let folder = Folder::new();
    check(repl(&folder).paste(text).press("\r"));
    for ending in ["\r", "\r\n"] {
        check(repl(&folder).press(text.replace('\n', ending)));
    }
}

#[test]
fn a_paste_stops_at_its_first_error_and_says_so() {
    paste_each_way("variable v  1 v !\n1 0 /\n2 v !\n3 v !\n", |pty| {
        pty.see("^\nthe rest of the paste was not run\n>");
        pty.press("v ?\r").see("> v ?\n1 ok.\n>");
    });
}

/// Sends pieces with a pause after each, and says whether the host kept to the pace of a paste.
fn trickle<'a>(pty: &mut Pty, pieces: impl Iterator<Item = &'a [u8]>, pause: Duration) -> bool {
    let (mut before_last, mut limit, mut is_timely) = (Instant::now(), Duration::MAX, true);
    for piece in pieces {
        let before = Instant::now();
        pty.press(piece);
        is_timely &= before_last.elapsed() < limit;
        before_last = before;
        limit = Duration::from_millis(if piece.ends_with(b"\r") { 25 } else { 200 });
        thread::sleep(pause);
    }
    is_timely
}

#[test]
fn a_paste_that_arrives_in_pieces_stops_at_its_first_error() {
    let text = b"1 0 /\r2 v !\r3 v !\r";
    for (terminal, len, pause) in [("xterm", 6, 5), ("xterm", 1, 1), ("dumb", 6, 5)] {
        let folder = Folder::new();
        // What a busy host has sent too slowly is no paste, and is sent afresh.
        let mut pty = loop {
            let mut command = folder.command(&["-i", "-e", "variable v  1 v !"]);
            command.env("TERM", terminal);
            let mut pty = Pty::start(command);
            pty.see("leaves.\n>");
            if trickle(&mut pty, text.chunks(len), Duration::from_millis(pause)) {
                break pty;
            }
        };
        pty.see("^\nthe rest of the paste was not run\n>");
        pty.press("v ?\r").see("> v ?\n1 ok.\n>");
    }
}

#[test]
fn the_start_of_a_next_line_shows_a_paste() {
    let folder = Folder::new();
    repl(&folder).press("1 0 /\r2 .").see("was not run\n>");
}

#[test]
fn what_is_typed_while_a_line_runs_outlives_its_error() {
    let folder = Folder::new();
    let mut pty = repl(&folder);
    pty.press("key? . key abort\r").see("\n0");
    pty.press("a2 .\r").see("> 2 .\n2 ok.\n>");
}

#[test]
fn nothing_is_said_if_nothing_was_left() {
    paste_each_way("1 .\nabort\n\n", |pty| {
        pty.see_somewhere("^^^^\n>");
        assert!(!pty.output().contains("paste"));
    });
}

#[test]
fn ctrl_c_drops_the_rest_too() {
    paste_each_way(": spin 7 . begin again ; spin\n2 .\n", |pty| {
        pty.see("\n7").press(CTRL_C).see("was not run\n>");
    });
}

#[test]
fn a_line_that_reads_input_gets_the_lines_after_it() {
    let text = "pad 9 accept\nfrob\n( a comment\nfrob ) 20\n0 [if]\nfrob\n[then] 300\n\
        : skip refill drop postpone \\ ; skip\nfrob\n+ + .\n";
    paste_each_way(text, |pty| {
        pty.see("324 ok.\n>");
    });
}

#[test]
fn tabs_are_blanks() {
    paste_each_way("\t1\t2\t+\t.\t\n.\" a\tb\"\n", |pty| {
        pty.see("a bok.\n>");
        assert!(pty.screen().contents().contains("\n3 "));
    });
}

#[test]
fn a_long_paste_arrives_whole() {
    let text = format!("0\n{}.\n", "1 + \\ and a few words more\n".repeat(100));
    paste_each_way(&text, |pty| {
        pty.see("100 ok.\n>");
    });
}

#[test]
fn a_paste_answers_several_of_a_scripts_questions() {
    let folder = Folder::new();
    let mut pty = Pty::start(folder.command(&["-e", "pad 9 accept pad 9 accept . ."]));
    pty.until("editing", |pty| pty.screen().bracketed_paste());
    pty.paste("a\nbc").press("\r").see("2 1");
    pty.ends_with_status(0);
}
