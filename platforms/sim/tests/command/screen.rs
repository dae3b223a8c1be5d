//! `--keys` and `--screenshot`, with the real program and a real disk image.

use std::fmt::Write;

use holdall_kernel::console::{Frame, FrameWriter};

use crate::Folder;

struct Screenshot(Vec<u8>);

impl Screenshot {
    /// Each run in one folder starts from the card that the last one left.
    fn after(folder: &Folder, keys: &str) -> Self {
        Self(folder.screen_after(&["--disk", "card.img", "--keys", keys]))
    }

    fn is_black(&self, x: usize, y: usize) -> bool {
        self.0[y * 400 + x] == 0
    }

    /// Whether a row of the console begins with `text`.
    fn shows(&self, text: &str) -> bool {
        self.row_of(text).is_some()
    }

    /// The first row that begins with `text`.
    fn row_of(&self, text: &str) -> Option<usize> {
        let mut wanted = Frame::new();
        write!(FrameWriter::new(&mut wanted), "{text}").unwrap();
        let pixels = || (0..14).flat_map(|y| (0..8 * text.len()).map(move |x| (x, y)));
        let is_at = |top| pixels().all(|(x, y)| self.is_black(x, top + y) == wanted.is_black(x, y));
        (16..240).step_by(14).position(is_at)
    }
}

#[test]
fn the_run_ends_when_the_keys_have_been_dealt_with() {
    let screen = Screenshot::after(
        &Folder::with(&[]),
        ": spin begin again ;\nspin\n\x03200 ms 6 7 * .\n1 2",
    );
    assert!(screen.shows("interrupted") && screen.shows("42 ok.") && screen.shows("> 1 2"));
}

#[test]
fn an_error_in_boot_fs_is_drawn_before_the_shell_starts() {
    let folder = Folder::with(&[]);
    Screenshot::after(&folder, "edit boot.fs\nnonsense\x13\x11");
    let screen = Screenshot::after(&folder, "1 .\n");
    let rows = ["Running", "/boot.fs:1", "Holdall", "1 ok."].map(|text| screen.row_of(text));
    assert!(rows[0].is_some() && rows.is_sorted(), "{rows:?}");
}

#[test]
fn a_game_written_on_the_screen_is_there_after_a_restart() {
    const GAME: &str = "\
        : ball ( x -- )  gfx::clear 99 9 gfx::fill_circle gfx::present ;\n\
        : play 50 begin dup ball ekey k-right = if 100 plus then again ;\n\
        play\n";
    let folder = Folder::with(&[]);
    let failed = Screenshot::after(&folder, &format!("edit game.fs\n{GAME}\x12"));
    assert!(failed.shows("unknown word: plus"));

    let mend = "\x1b[3~".repeat(4) + "+";
    let stopped = Screenshot::after(&folder, &format!("edit game.fs\n\x12{mend}\x12\x1b[C\x03"));
    assert!(stopped.shows("Stopped") && stopped.shows("play"));

    let playing = Screenshot::after(&folder, "include game.fs\n\x1b[C\x1b[C");
    assert!(playing.is_black(250, 99) && !playing.is_black(50, 99));
}
