//! The simulator on a terminal, and the signals that come with one.

use crate::Folder;

#[test]
fn the_terminal_is_raw_until_bye() {
    let folder = Folder::with(&[]);
    let mut pty = folder.in_terminal(&[]);
    pty.press("6 7 * .\r").see("42 ok.\n>");
    assert!(pty.is_raw());
    pty.press("bye\r").ends_with_status(0);
}
