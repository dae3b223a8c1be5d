//! The prompt, and programs that use the terminal.

use std::process::Command;

use holdall_pty::Pty;

use crate::Folder;

const UP: &str = "\x1b[A";
pub(crate) const CTRL_C: &str = "\x03";
pub(crate) const CTRL_D: &str = "\x04";

pub(crate) fn repl(folder: &Folder) -> Pty {
    let mut pty = Pty::start(folder.command(&[]));
    pty.see("leaves.\n>");
    pty
}

#[test]
fn definitions_span_lines_and_outlive_errors() {
    let folder = Folder::new();
    let mut pty = repl(&folder);
    pty.press(": square\r").see("> : square\n|");
    pty.press("dup * ;\r").see("| dup * ;\nok.\n>");
    pty.press("sqare\r").see("did you mean square ?\n>");
    pty.press("7 square .\r").see("49 ok.\n>");
    pty.press(CTRL_D).ends_with_status(0);
}

#[test]
fn history_keeps_a_definition_whole_for_the_next_run() {
    let folder = Folder::new();
    let mut first = repl(&folder);
    first
        .press(": a\r")
        .see("|")
        .press("5 . ; a\r")
        .see("ok.\n>");
    first.press("bye\r").ends_with_status(0);
    assert!(folder.text_of(".forth3_history").contains("5 . ; a"));

    let mut second = repl(&folder);
    second.press(UP).press(UP).press("\r");
    second.see("> : a\n5 . ; a\n5 ok.\n>");
}

#[test]
fn tab_completes_words_and_files() {
    let folder = Folder::new().with("lib/shapes.fs", "");
    let mut pty = repl(&folder);
    pty.press(": Marmalade 3 . ;\r").see("ok.\n>");
    pty.press("1 drop marm\t\r")
        .see("1 drop Marmalade\n3 ok.\n>");
    pty.press("include lib/s\t").see("include lib/shapes.fs");
}

#[test]
fn ctrl_c_stops_a_word_or_abandons_a_definition() {
    let folder = Folder::new();
    let mut pty = repl(&folder);
    pty.press(": spin 1 . begin again ; spin\r").see("spin\n1");
    pty.press(CTRL_C).see("^^^^^\n  in spin\n>");
    pty.press(": half\r").see("|");
    pty.press(CTRL_C).see("abandoned\n>");
    pty.press("2 .\r").see("2 ok.\n>");
}

#[test]
fn lines_typed_ahead_are_not_lost() {
    let folder = Folder::new();
    repl(&folder).press("1\r2\r+ .\r").see("3 ok.\n>");
}

#[test]
fn key_is_unechoed_and_accept_is_a_line() {
    let code = ".( key?) key . pad .( line?) pad 9 accept type .( key?) key";
    let folder = Folder::new();
    let mut pty = Pty::start(folder.command(&["-e", code]));
    pty.see("key?").press("A").see("key?65 line?");
    pty.press("hi\r").see("line?hi\nhikey?");
    pty.press(CTRL_C).ends_with_status(130);
}

#[test]
fn dash_i_opens_the_prompt_after_a_script_that_failed() {
    let folder = Folder::new().with("a.fs", ": a 8 . ; frob");
    let mut pty = Pty::start(folder.command(&["-i", "a.fs"]));
    pty.see("leaves.\n>").press("a\r").see("8 ok.\n>");
    pty.press("bye\r").ends_with_status(0);
}

#[test]
fn a_prompt_undoes_what_a_program_left_odd() {
    let folder = Folder::new();
    let mut pty = repl(&folder);
    for (odd, undoing) in [
        ("^", "\x1b\\"),
        ("]0;", "\x1b\\"),
        ("[?25l", "\x1b[?25h"),
        ("[?1049h", "\x1b[?1049l"),
        ("[7m", "\x1b[m"),
        ("(0", "\x1b(B"),
        ("[?7l", "\x1b[?7h"),
        ("[1;40r", "\x1b7\x1b[r\x1b8"),
    ] {
        pty.press(format!("page 27 emit .\" {odd}\"\r"));
        let wanted = format!("\x1b{odd}{undoing}ok.");
        pty.until(&wanted, |pty| pty.output().contains(&wanted));
        pty.see("ok.\n>");
    }
    pty.press("27 emit .\" ^\" abort\r").see("^^^^\n>");
    assert!(!pty.screen().inverse());
    pty.press("bye\r").ends_with_status(0);
}

#[test]
fn an_error_after_at_xy_is_not_printed_over_other_text() {
    let code = ": fill-up 9 0 do 60 0 do '#' emit loop cr loop ;  page fill-up 3 1 at-xy 1 0 /";
    let folder = Folder::new().with("a.fs", code.replace("  ", "\n"));
    let mut pty = Pty::start(folder.command(&["a.fs"]));
    pty.ends_with_status(1);
    let screen = pty.screen().contents();
    let (above, error) = screen.split_once("a.fs:2").unwrap();
    assert_eq!(above.matches('#').count(), 9 * 60);
    assert!(!error.contains('#'), "{screen}");
}

#[test]
fn output_that_is_not_a_terminal_gets_only_what_the_program_prints() {
    let folder = Folder::new();
    let mut shell = Command::new("sh");
    shell.args(["-c", "exec \"$0\" >out", env!("CARGO_BIN_EXE_forth3")]);
    shell.current_dir(folder.0.path()).env("FORTH3_HISTORY", "");
    let mut pty = Pty::start(shell);
    pty.see("leaves.\n>").press("27 emit .\" [7m\" abort\r");
    pty.see("^^^^\n>").press("pad pad 9 accept type\rbc\x01a\r");
    pty.see("abc\nok.\n>").press("bye\r").ends_with_status(0);
    assert_eq!(folder.text_of("out"), "\x1b[7mabc");
}

#[test]
fn a_dumb_terminal_gets_no_sequences() {
    let folder = Folder::new();
    let mut command = folder.command(&[]);
    command.env("TERM", "dumb");
    let mut pty = Pty::start(command);
    pty.see("leaves.\n>").press("1 0 /\r").see("^\n>");
    pty.press("1 .\r").see("> 1 .\n1 ok.\n>");
    pty.press(CTRL_D).ends_with_status(0);
    assert!(!pty.output().contains('\x1b'));
}
