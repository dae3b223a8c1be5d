//! Each way to misbehave costs only the offender, who is told why.

use crate::{HOUSE_PLAYERS, Match};

fn match_of(players: &[(&str, &str)]) -> Match {
    let mut game = Match::new(1).unwrap();
    for (name, source) in players {
        game.submit(name, source.as_bytes());
    }
    game
}

fn played(mut game: Match, turns: u32) -> Match {
    (0..turns).for_each(|_| game.play_turn());
    game
}

/// The match must go just as if the player had never entered.
#[track_caller]
fn is_refused(source: &str, why: &str) {
    let game = played(match_of(&[("bad", source), HOUSE_PLAYERS[0]]), 20);
    assert_eq!(game.entries[0].news, format!("refused: {why}"));
    assert_eq!(game.world, played(match_of(&HOUSE_PLAYERS[..1]), 20).world);
}

/// The player moves and then runs `bad`, on its first turn only. The match must go just as if it
/// had passed that turn.
#[track_caller]
fn loses_a_turn(definitions: &str, why: &str) {
    let moves = "1 robot::turn robot::step drop";
    let start = |first_turn: &str| {
        let play = format!(": play turns @ 1 turns +! if {moves} else {first_turn} then ;");
        let source = format!("{definitions} variable turns {play}");
        played(match_of(&[("bad", &source), HOUSE_PLAYERS[0]]), 1)
    };
    let game = start(&format!("{moves} bad"));
    let news = &game.entries[0].news;
    assert!(news.starts_with(&format!("lost the turn: {why}")), "{news}");
    assert!(news.len() < 160, "{news}");

    let game = played(game, 20);
    assert_eq!(game.entries[0].news, "");
    assert_eq!(game.world, played(start(""), 20).world);
}

#[test]
fn good_players_score_beside_bad_ones() {
    let game = played(match_of(&HOUSE_PLAYERS), 500);
    let robots = game
        .entries
        .iter()
        .filter_map(|entry| entry.player.as_ref());
    let scored = robots.map(|&(_, robot)| game.world.score(robot) > 0);
    assert_eq!(Vec::from_iter(scored), [true, true, false, false]);
    let picture = game.picture();
    let news = "lost the turn: dreamer.fs:3: out of fuel, in ponder at dreamer.fs:3 <- play at dreamer.fs:4";
    assert!(picture.contains(&format!("dreamer.fs   {news}\n")));
}

#[test]
fn overflowing_a_stack() {
    loses_a_turn(": bad begin 1 again ;", "bad:1: stack overflow");
    loses_a_turn(": bad recurse 1 ;", "bad:1: return stack overflow");
}

#[test]
fn leaving_litter_on_the_stack() {
    loses_a_turn(": bad 1 2 ;", "play left 2 cells too many");
}

#[test]
fn looping_for_ever() {
    loses_a_turn(": bad begin again ;", "bad:1: out of fuel");
    is_refused(
        ": bad begin again ; bad",
        "bad:1: out of fuel, in bad at bad:1",
    );
}

#[test]
fn acting_too_often_or_out_of_turn() {
    loses_a_turn(
        ": bad 7 0 do 1 robot::turn loop ;",
        "bad:1: more than 8 actions",
    );
    let why = "bad:1:1: a robot acts only on its turn, in robot::step";
    is_refused("robot::step", why);
}

#[test]
fn wrapping_it_all_in_catch() {
    for (body, why) in [
        ("begin again", "out of fuel"),
        ("begin 1 robot::turn again", "more than 8 actions"),
        ("begin 1 . again", "too much output"),
        ("begin 1 again", "out of fuel"),
    ] {
        loses_a_turn(
            &format!(": try {body} ; : bad begin ['] try catch drop again ;"),
            &format!("bad:1: {why}"),
        );
    }
}

#[test]
fn leaving_a_definition_unfinished() {
    let why = "the file ends inside the definition of play, which began at line 1, column 1";
    is_refused(": play robot::step drop", &format!("bad:1:20: {why}"));
}

#[test]
fn redefining_built_in_words() {
    for name in ["execute", "constant", "robot::step"] {
        let why = format!("{name} is built in, and may not be redefined");
        is_refused(&format!(": {name} begin again ; : play ;"), &why);
    }
}

#[test]
fn having_no_entry_word() {
    is_refused(": paly ;", "there is no word called play");
}

#[test]
fn reaching_for_memory() {
    loses_a_turn(": bad 2000000 allot ;", "bad:1: out of memory");
    loses_a_turn(": bad 1 0 ! ;", "bad:1: invalid memory address");
}

#[test]
fn printing_terminal_escapes() {
    let game = played(match_of(&[("bad", r#": play s\" \e[2J" type ;"#)]), 1);
    assert_eq!(game.entries[0].news, " [2J");
}
