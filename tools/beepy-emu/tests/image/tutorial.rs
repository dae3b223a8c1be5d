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

#[test]
fn the_planted_stack_mistake_is_found() {
    let (game, disk) = (blocks("forth").concat(), Disk::new());
    disk.put(
        "catch.fs",
        &game.replace("score + to height", "score to height"),
    );
    let mut beepy = Beepy::boot(|config| config.card = disk.card(CardKind::Sdhc));
    beepy.keys("edit catch.fs\n");
    play(&mut beepy, "\x12");
    await_game(&mut beepy);
    beepy
        .keys("\x03")
        .shows("Line 21: fall does ( -- x ), not ( -- )");
    beepy.keys("\x11");
    play(&mut beepy, &quoted("include catch.fs"));
    await_game(&mut beepy);
    beepy
        .keys("\x03")
        .shows(" 4 4 4")
        .shows("rally at catch.fs:25");
    beepy.keys(&quoted("dbg fall")).shows("fall at catch.fs:21");
    beepy.keys("     ").shows("stack: <1> 4").keys("c");
    beepy.keys(&quoted("locate fall")).shows("^E edits it");
    beepy.keys("\x05").shows("line 21");
    beepy
        .keys("\x06score to\n+ \x13")
        .shows("Saved")
        .keys("\x11");

    play(&mut beepy, &quoted("profile play"));
    await_game(&mut beepy);
    beepy.keys("\x03").shows("%  gfx::clear").shows("in all");
}

#[test]
fn a_task_is_inspected_and_debugged_from_the_keys() {
    let mut beepy = Beepy::boot(|_| ());
    beepy.keys(": t 99 0 do 500 ms i ~~ drop loop ;\n: bad 7 @ ;\n");
    beepy
        .keys("' bad spawn 9 ms\n\x0cfaults\n")
        .shows("invalid memory address 7");
    beepy.keys("\x0c0 ' t task::fork task::>id constant id\n");
    beepy
        .keys("9 ms id inspect\n")
        .shows("is asleep")
        .shows("(to 99)");
    beepy.keys("id dbg::attach\n").shows("Space:over");
    beepy.keys("→b").shows("i\u{fffd}~~").keys("q").shows("ok.");
}
