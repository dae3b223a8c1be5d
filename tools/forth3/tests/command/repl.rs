//! The prompt, and programs that use the terminal.

use holdall_pty::Pty;

use crate::Folder;

const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";

fn repl(folder: &Folder) -> Pty {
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
    pty.press(CTRL_C).see("^^^^\n>");
    pty.press(": half\r").see("|");
    pty.press(CTRL_C).see("abandoned\n>");
    pty.press("2 .\r").see("2 ok.\n>");
}

#[test]
fn a_paste_runs_up_to_its_first_error() {
    let folder = Folder::new();
    let mut pty = repl(&folder);
    pty.press("\x1b[200~1 .\r1 0 /\r2 .\x1b[201~\r").see("^\n>");
    pty.press("3 .\r").see("> 3 .\n3 ok.\n>");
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
