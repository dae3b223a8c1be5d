//! `shell` on a terminal.

use holdall_pty::{ENDINGS, Pty, STOPS};

use crate::Bench;

#[test]
fn a_stop_or_a_signal_gives_the_terminal_back() {
    for signal in ENDINGS {
        let bench = Bench::start();
        let mut pty = Pty::start(bench.command(&["shell"]));
        pty.see("\n>");
        pty.press("27 emit .( [?1049h) 27 emit .( [?25l) 6 7 * . key\r");
        pty.see("42");
        for stop in STOPS {
            pty.stop_and_continue(stop);
            pty.until("its screen", |pty| pty.screen().alternate_screen());
        }
        pty.signal(signal).ends_with_status(130);
    }
}

#[test]
fn the_editor_is_drawn_again_after_a_stop_and_for_the_next_terminal() {
    let bench = Bench::start();
    let mut pty = Pty::start(bench.command(&["shell"]));
    pty.see("\n>").press("edit a\rmine").see_somewhere("mine");
    for stop in STOPS {
        pty.stop_and_continue(stop).see_somewhere("mine");
    }
    pty.press("\x1d").ends_with_status(0);

    let mut pty = Pty::start(bench.command(&["shell"]));
    let screen = pty.see_somewhere("mine").screen();
    assert!(screen.alternate_screen() && screen.bracketed_paste());
}
