//! The tutorial, from its first line to its last, on the Beepy's own keys.

use beepy_emu::{CardKind, Gesture};

use crate::beepy::{Beepy, millis};
use crate::disk::Disk;

fn page() -> String {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/tutorial.md");
    std::fs::read_to_string(path).unwrap()
}

/// The text of each block of one language.
fn blocks(language: &str) -> Vec<String> {
    let page = page();
    let blocks = page.split("```");
    let blocks = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    let blocks = Vec::from_iter(blocks.map(String::from));
    assert!(!blocks.is_empty());
    blocks
}

/// A line that the tutorial's prose asks for, with its Enter.
#[track_caller]
fn quoted(line: &str) -> String {
    assert!(page().contains(&format!("`{line}`")), "{line}");
    format!("{line}\n")
}

/// Types while a game keeps the machine from settling.
fn play(beepy: &mut Beepy, keys: &str) {
    beepy.machine.perform(Gesture::typing(keys).unwrap());
    beepy.until("the fingers", millis(10), |it| !it.machine.is_typing());
    beepy.run(millis(200));
}

/// Where the middle of the game's bat is, if the game is on show.
fn bat(beepy: &Beepy) -> Option<usize> {
    let black = Vec::from_iter((0..400).filter(|&x| beepy.machine.screen().is_black(x, 234)));
    (black.len() == 80 && black[79] - black[0] == 79).then(|| black[0] + 40)
}

fn await_game(beepy: &mut Beepy) {
    beepy.until("the game", millis(20), |beepy| bat(beepy) == Some(200));
}

fn miss(beepy: &mut Beepy) {
    play(beepy, &"←".repeat(8));
    assert_eq!(bat(beepy), Some(40));
    beepy.shows("You caught ");
}

#[test]
fn the_sessions_go_as_printed() {
    let mut beepy = Beepy::boot(|_| ());
    for session in blocks("console") {
        beepy.keys("\x0c");
        let typed = session.lines();
        for line in typed.filter_map(|line| line.strip_prefix("> ").or(line.strip_prefix("| "))) {
            beepy.keys(line).keys("\n");
        }
        if session.contains("gfx::present") {
            let is_on_a_ring = |beepy: &Beepy| beepy.machine.screen().is_black(200 + 97, 99);
            assert!(is_on_a_ring(&beepy));
            assert!(!is_on_a_ring(beepy.keys("\x03")));
        }
        let rows = beepy.rows()[1..].join("\n");
        assert!(rows.starts_with(&format!("{session}>")), "{rows}");
        if session.contains("spawn") {
            beepy.run(millis(3000));
            assert!(beepy.rows().contains(&"Tea is ready".into()));
        }
    }

    beepy.keys("\x0c").keys(&quoted("12 sqare"));
    beepy.shows("unknown word: sqare");
    beepy.keys("↑\x08\x08\x08ua\t .\n").shows("144 ok.");
    beepy.keys(&quoted("help dup")).shows("( x -- x x )");
    beepy.keys(": spin begin again ;\n");
    play(&mut beepy, "spin\n\x03");
    beepy.shows("interrupted");
    beepy.keys("\x0c").keys(&quoted("demo")).shows("snake");
}

#[test]
fn the_game_is_written_mended_played_and_found_again() {
    let (game, disk) = (blocks("forth").concat(), Disk::new());
    let mut beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
    beepy.keys(&quoted("edit catch.fs"));
    for line in game.replace("360 min", "360 mni").split_inclusive('\n') {
        beepy.keys(line);
    }
    beepy.keys("\x12").shows("unknown word: mni");
    beepy.keys("→→→\x08\x08in");
    play(&mut beepy, "\x12");
    await_game(&mut beepy);
    miss(&mut beepy);
    play(&mut beepy, "\x12");
    await_game(&mut beepy);
    miss(&mut beepy);
    beepy.keys("\n").shows(": nudge");

    play(&mut beepy, "\x12");
    await_game(&mut beepy);
    beepy.keys("\x03\x06").keys(&quoted("40 ms"));
    beepy.keys("→→\x08\x0825").shows("draw 25 ms");
    beepy.keys("9\x1a").shows("draw  ms").keys("25");
    beepy.keys("\x11").shows("Save changes?");
    beepy.keys("y").keys(&quoted("poweroff"));
    beepy.shows("safe to switch off");
    let saved = String::from_utf8(disk.get("catch.fs")).unwrap();
    assert_eq!(saved, game.replace("40 ms", "25 ms"));

    let mut beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
    beepy.keys(&quoted("ls")).shows("catch.fs");
    play(&mut beepy, &quoted("include catch.fs"));
    await_game(&mut beepy);
    miss(&mut beepy);
    beepy.keys(&quoted("demo::copy snake"));
    assert!(!disk.get("snake.fs").is_empty());
}
