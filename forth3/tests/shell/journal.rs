//! Definitions that outlast a reset.

use forth3::{Config, Ending, FlashJournal, Forth};

use crate::{
    flash::{Flash, SIZE},
    rig::User,
};

/// The first block is the firmware's, and must stay as it is.
fn boot<const WORD: usize>(flash: &Flash<WORD>) -> (User<'static>, String) {
    let journal = FlashJournal::new(flash.clone(), 256..SIZE);
    let mut user = User::of(async |shell| {
        let mut forth = Forth::new((), Config::default()).unwrap();
        shell.with_journal(journal).run(&mut forth).await
    });
    let greeting = user.send("");
    (user, greeting)
}

#[test]
fn what_defines_or_stores_comes_back_and_nothing_else_runs_again() {
    for (typed, check, shown) in [
        (".( a) 1 . : sq dup * ; 5 sq . : b ;", "3 sq .", "9"),
        (": a\r  1 \\ one\r+ ; .( noise)", "1 a .", "2"),
        (
            ": a 1 ;  : b oops ;\r: c\rnonsense",
            "a . [defined] b . [defined] c .",
            "1 0 0",
        ),
        (": spin begin again ; spin\r\x03", "[defined] spin .", "-1"),
        (": k key drop ; k 7 constant seven\rx", "seven .", "7"),
        (
            "variable v 5 v !\r2 v +!\r0 value x\r9 TO x",
            "v @ . x .",
            "7 9",
        ),
        (
            "2\r3 * constant a  1.5e fconstant b",
            "a . b f2* f>s .",
            "6 3",
        ),
        ("1 2 3 4 5\rcreate t , , , , ,", "t 4 cells + @ .", "1"),
        ("here 1e\r2\rconstant n", "n .", "2"),
        (
            "create b 2 allot\rs\" hi\" b swap cmove",
            "b 2 type space",
            "hi",
        ),
        ("variable v\rv on", "v @ .", "-1"),
        ("create t\r1 , 2 ,", "t cell+ @ .", "2"),
        ("1 2 3 4 5\r+ constant n", "n . depth .", "9 0"),
        (
            "hex\r1A\rconstant a 10 constant b\rdecimal",
            "a . b .",
            "26 16",
        ),
        (
            "defer d\r' negate is d\r: i 4 ;\rimmediate",
            "bl word i find nip . i d .",
            "1 -4",
        ),
        (": a 1 ; marker m : a 2 ;\rm", "a .", "1"),
        ("0 [if] : a 1 ;\r[else] : a 2 ;\r[then]", "a .", "2"),
        (
            "vocabulary v\ralso v definitions\r: w 3 ;\rprevious",
            "[defined] w . also v w . previous",
            "0 3",
        ),
    ] {
        let flash = Flash::<4>::holding(&[], 0);
        let mut user = boot(&flash).0;
        typed
            .split_inclusive('\r')
            .for_each(|line| drop(user.send(line)));
        user.send("\r");
        for _ in 0..2 {
            let (mut user, greeting) = boot(&flash);
            let reply = user.enter(check);
            assert_eq!(
                (&*greeting, reply),
                ("> ", format!("{shown} ok.")),
                "{typed}"
            );
        }
    }
}

#[test]
fn what_would_not_load_as_it_ran_is_refused() {
    for (first, second, reason) in [
        ("' dup", "constant x", "it takes what an earlier line left"),
        (
            ":noname ; 1",
            "drop constant x",
            "it takes what an earlier line left",
        ),
        (
            "s\" text\"",
            "2constant x",
            "it takes what an earlier line left",
        ),
        ("1.5e", "fconstant x", "it takes what an earlier line left"),
        (
            "1 2 3 4 5 6 7 8 9",
            "+ + + + + + + + drop create x",
            "it takes what an earlier line left",
        ),
        ("", "key constant x\rk", "it reads the keyboard"),
        ("", "create x pad 9 accept ,\rk", "it reads the keyboard"),
    ] {
        let flash = Flash::<4>::holding(&[], 0);
        let mut user = boot(&flash).0;
        user.enter(first);
        let reply = user.send(format!(": kept 5 ; {second}\r"));
        assert!(
            reply.contains(&format!("this was not saved: {reason}")),
            "{second}: {reply}"
        );

        let (mut user, greeting) = boot(&flash);
        assert_eq!(
            (&*greeting, &*user.enter("kept .")),
            ("> ", "5 ok."),
            "{second}"
        );
    }
}

#[test]
fn the_listing_can_be_pasted_whatever_the_base_was() {
    let flash = Flash::<4>::holding(&[], 0);
    boot(&flash)
        .0
        .send("hex\r: a 10 ;\r-20\rconstant b\rdecimal\r: c 10 ;\rhex : d 10 ;\r");
    let mut user = boot(&flash).0;
    user.enter(": e 10 ;");
    let listing = user.enter("saved");

    let mut user = boot(&Flash::<4>::holding(&[], 0)).0;
    user.send(listing.trim_end_matches("ok."));
    assert_eq!(
        user.enter("decimal a . b . c . d . e ."),
        "16 -32 10 16 10 ok."
    );
}

#[test]
fn a_byte_order_mark_is_not_saved() {
    let flash = Flash::<4>::holding(&[], 0);
    let journal = FlashJournal::new(flash.clone(), 256..SIZE);
    let mut user = User::of(async |shell| {
        let mut forth = Forth::new((), Config::default()).unwrap();
        shell.plain().with_journal(journal).run(&mut forth).await
    });
    user.send("\u{feff}: a 1 ;\r\n");
    assert_eq!(boot(&flash).0.enter("saved"), ": a 1 ;\nok.");
}

#[test]
fn it_is_listed_as_source_fills_up_with_a_message_and_is_wiped() {
    let flash = Flash::<8>::holding(&[7; 256], 0xff);
    let mut user = boot(&flash).0;
    user.send("  : a\r 1 ; a .\r2 constant b\r");
    assert_eq!(user.enter("saved"), ": a\n 1 ;\n2 constant b\nok.");

    let mut replies = (0..).map(|n| user.enter(&format!(": w{n} {n} ;")));
    let kept = replies.position(|reply| reply.starts_with("this was not saved: the flash is full"));
    let (mut user, last) = (boot(&flash).0, kept.unwrap() - 1);
    assert_eq!(user.enter(&format!("w{last} .")), format!("{last} ok."));

    user.enter("wipe");
    assert_eq!(user.outcome, Some(Ok(Ending::Bye)));
    assert_eq!(boot(&flash).0.enter("saved [defined] a ."), "0 ok.");
    assert_eq!(flash.0.borrow().bytes[..256], [7; 256]);
}

fn cut_the_power_at_every_byte<const WORD: usize>() {
    const LINES: [&str; 3] = [
        ": one 1 ;",
        ": two  1 1 +  ( a text of over one piece ) ;",
        "wipe",
    ];
    for power in (1..).step_by(3) {
        let flash = Flash::<WORD>::holding(&[], 0xa5);
        flash.0.borrow_mut().power = power;
        let mut user = boot(&flash).0;
        let saved = LINES.map(|line| user.enter(line) == "ok.");
        let has_finished = flash.0.borrow().power > 0;

        flash.0.borrow_mut().power = usize::MAX;
        let (mut user, greeting) = boot(&flash);
        let known = user.enter("[defined] one . [defined] two .  : three 3 ;");
        let possible: &[_] = match saved {
            _ if has_finished => &["0 0 ok."],
            [true, true, _] => &["-1 -1 ok.", "0 0 ok."],
            [true, ..] => &["-1 0 ok.", "-1 -1 ok."],
            _ => &["0 0 ok.", "-1 0 ok."],
        };
        assert!(
            greeting == "> " && possible.contains(&&*known),
            "{power}: {greeting}{known}"
        );
        assert_eq!(boot(&flash).0.enter("three ."), "3 ok.", "{power}");
        if has_finished {
            break;
        }
    }
}

#[test]
fn a_power_cut_loses_at_most_what_was_being_saved() {
    cut_the_power_at_every_byte::<1>();
    cut_the_power_at_every_byte::<32>();
}

#[test]
fn version_1_loads_and_a_later_one_is_left_alone() {
    let stored = |version: &str| {
        let header = format!("forth3 saved definitions,  v{version}\n");
        let texts = b"\x02: a 1 ;\0\xff\xff\xff\x02: b gone ;\xff\0\xff\xff\xff\x02: cu\xff\xff\xff\x025 constant c\xff\xff\xff\0";
        Flash::<4>::holding(&[&[0; 256], header.as_bytes(), texts].concat(), 0xff)
    };
    let (mut user, greeting) = boot(&stored("001"));
    assert!(
        greeting.starts_with("saved:1:5: unknown word: gone\n"),
        "{greeting}"
    );
    assert_eq!(user.enter("a c + ."), "6 ok.");

    let flash = stored("002");
    let before = flash.0.borrow().bytes.clone();
    let (mut user, greeting) = boot(&flash);
    assert!(greeting.starts_with("a later firmware"));
    assert!(user.enter(": a ;").starts_with("this was not saved"));
    assert_eq!(flash.0.borrow().bytes, before);
}
