//! `hibernate`, and each way of running that resumes from it.

use crate::Folder;

#[test]
fn code_a_pipe_keys_and_a_terminal_each_carry_on_from_the_last() {
    let folder = Folder::with(&[]);
    let run = |flags: &[&str], input| {
        let arguments = [&["--disk", "card.img"], flags].concat();
        folder.piped(&arguments, input).success()
    };
    let start = "variable n  : next 1 n +! n ? ;  hibernate next";
    assert_eq!(run(&["-e", start], ""), "");
    assert_eq!(run(&["-e", "next hibernate"], ""), "1 2 ");
    assert_eq!(run(&[], "next hibernate\nnever\n"), "3 ");
    assert_eq!(run(&["--keys", "next\nhibernate\n"], ""), "4 ");
    #[cfg(unix)]
    {
        let mut pty = folder.in_terminal(&["--disk", "card.img"]);
        pty.press("next\r").see_somewhere("5 ok");
    }
}

#[test]
fn the_default_folder_is_not_resumed_from_and_says_how() {
    let folder = Folder::with(&[]);
    let run = folder.headless(&["-e", ": one 1 ; hibernate"]);
    run.assert_failure(0, "holdall --dir .");
    assert_eq!(folder.headless(&["-e", "[defined] one ."]).success(), "0 ");
    let resumed = folder.headless(&["--dir", ".", "-e", "one ."]);
    assert_eq!(resumed.success(), "1 ");
    assert!(!folder.path("hibernate.img").exists());
}
