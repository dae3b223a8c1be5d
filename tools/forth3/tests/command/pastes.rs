//! Several lines at once, from terminals that put them in brackets and from those that do not.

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
