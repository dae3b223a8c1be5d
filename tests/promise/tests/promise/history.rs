//! The `forth3` command recalls what was typed at the release's.

use holdall_pty::Pty;

use crate::commands::Build::{self, Release, Today};

const UP: &str = "\x1b[A";

#[test]
fn the_releases_history_comes_back() {
    let home = tempfile::tempdir().unwrap();
    let repl = |build: Build| {
        let mut command = build.command("forth3");
        command.env("HOME", home.path());
        command.env_remove("FORTH3_HISTORY");
        let mut pty = Pty::start(command);
        pty.see(">");
        pty
    };
    let mut old = repl(Release);
    old.press(": a \\ é\r").see("|");
    old.press("5 . ; a\r").see("ok.\n>");
    old.press("bye\r").ends_with_status(0);
    assert!(home.path().join(".forth3_history").exists());

    let mut new = repl(Today);
    new.press(UP).see("> bye").press(UP).press("\r");
    new.see("> : a \\ é\n5 . ; a\n5 ok.\n>");
}
