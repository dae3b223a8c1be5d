//! Typing, pasting and editing in the simulator, on a terminal.

use std::fs;

use crate::Folder;

#[test]
fn a_paste_stops_at_its_first_error() {
    let folder = Folder::with(&[("keep", "")]);
    let mut pty = folder.in_terminal(&[]);
    pty.paste("1\t2\t+\t.\ncd nowhere\nrm keep\n");
    pty.see("the rest of the paste was not run\n>")
        .see_somewhere("3 ok.");
    pty.press("page\r")
        .see("ok.\n>")
        .press("cd nowhere\rrm keep\r");
    pty.see("the rest of the paste was not run\n>");
    assert!(folder.path("keep").exists());
}

#[test]
fn chords_and_unknown_keys_neither_type_nor_discard() {
    let folder = Folder::with(&[]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("edit a\r").see("all keys");
    pty.press("e\u{301}\x1bn\x1b[[A\x1b[Dx\x13").see("Saved");
    assert_eq!(fs::read_to_string(folder.path("a")).unwrap(), "xe\u{301}");
}

#[test]
fn tab_completes_a_name_with_blanks_which_then_loads() {
    let folder = Folder::with(&[("my notes.fs", "6 7 * .")]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("include my\t").see("\"my notes.fs\"");
    pty.press("\r").see("42 ok.\n>");
}

#[test]
fn the_prompt_comes_back_after_a_file_that_hides_all() {
    let folder = Folder::with(&[("a", "\x1b[?25l\x1b[?1049h\x1b^")]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("cat a\r").see("ok.\n>");
    assert!(!pty.screen().hide_cursor() && !pty.screen().alternate_screen());
}

#[test]
fn what_a_task_printed_follows_the_editor() {
    let folder = Folder::with(&[]);
    let mut pty = folder.in_terminal(&[]);
    pty.press(":noname begin 9 ms s\" a\" file-status nip 0= until 1 0 / ; spawn edit a\r");
    pty.see("all keys")
        .press("\x13")
        .see_somewhere("output waits");
    pty.press("\x11").see_somewhere("division by zero");
}

#[test]
fn the_banner_after_a_reboot_has_a_row_of_its_own() {
    let folder = Folder::with(&[]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("7 . reboot\r").see_somewhere("7 \nHoldall");
}
