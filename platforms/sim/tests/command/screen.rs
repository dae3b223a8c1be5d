//! `--keys` and `--screenshot`, with the real program and a real disk image.

use std::{fmt::Write, fs::File, io::BufReader};

use holdall_kernel::console::{Frame, FrameWriter};

use crate::Folder;

const SHOT: [&str; 2] = ["--screenshot", "shot.png"];
const CARD: [&str; 2] = ["--disk", "card.img"];

/// Its pixels, a byte each.
#[derive(PartialEq)]
struct Screenshot(Vec<u8>);

impl Screenshot {
    fn read(folder: &Folder) -> Self {
        let file = File::open(folder.path(SHOT[1])).unwrap();
        let mut decoder = png::Decoder::new(BufReader::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().unwrap();
        assert_eq!(reader.info().size(), (400, 240));
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        Self(pixels)
    }

    /// The screen after a run that must go well, with nothing on standard error.
    fn of(folder: &Folder, arguments: &[&str]) -> Self {
        folder.headless(&[&SHOT, arguments].concat()).success();
        Self::read(folder)
    }

    /// Each run in one folder starts from the card that the last one left.
    fn after(folder: &Folder, keys: &str) -> Self {
        Self::of(folder, &[CARD, ["--keys", keys]].concat())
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
fn a_screenshot_shows_what_was_typed_or_printed() {
    let folder = Folder::with(&[]);
    let typed = |keys| Screenshot::of(&folder, &["--keys", keys]);
    assert!(typed("2 3 + .\n") == typed("2 3 + .\n"));
    assert!(typed("2 3 + .\n") != typed("2 4 + .\n"));
    let printed = |code| Screenshot::of(&folder, &["-e", code]);
    assert!(printed("2 3 + .") == printed("5 ."));
    assert!(printed("5 .") != printed("6 ."));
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
    let run = folder.headless(&[SHOT, CARD, ["--keys", "1 .\n"]].concat());
    run.assert_failure(0, "/boot.fs:1");
    let screen = Screenshot::read(&folder);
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
