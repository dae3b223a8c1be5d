//! Editing, history and completion.

use forth3::Ending;

use crate::rig::{User, small};

/// The rows of the screen after these keys.
fn screen(keys: &str) -> String {
    let mut user = User::at(small());
    // The terminal says that it is narrow.
    user.press(&format!("\x1b[24;20R{keys}"));
    let rows = Vec::from_iter(user.terminal.screen().rows(0, 20));
    rows.join("\n").trim_end().into()
}

#[test]
fn keys_edit_the_line_across_rows() {
    for (keys, shown) in [
        ("1 3 +\x1b[D\x1b[D\x7f2\x05 .\r", "> 1 2 + .\n3 ok.\n>"),
        ("one two\x17\x01\x19 \x0b", "> two"),
        ("é€x\x1b[D\x7f\x1bOH\x1b[3~", "> x"),
        (
            "aaaa bbbb cccc dddd eeee\x1bb\x1bb\x1bb\x15",
            "> cccc dddd eeee",
        ),
        ("aaaa bbbb cccc dddd\x01> ", "> > aaaa bbbb cccc d\nddd"),
        ("junk\x03", "> junk^C\n>"),
        ("\x1b[<0;1;1M\x1b[15~\x00a", "> a"),
    ] {
        assert_eq!(screen(keys), shown, "{keys:?}");
    }
}

#[test]
fn history_goes_both_ways_and_is_searched() {
    for (keys, last) in [
        ("\x1b[A", "> 33"),
        ("\x1b[A\x1b[A\x1b[A\x1b[A\x1b[B", "> 22"),
        ("draft\x10\x10\x0e\x0e\x0e", "> draft"),
        ("1\x12", "> 11"),
    ] {
        let shown = screen(&format!("11\r22\r22\r\r33\r{keys}"));
        assert_eq!(shown.lines().last(), Some(last), "{keys:?}");
    }
    let mut user = User::at(small());
    (0..500).for_each(|n| drop(user.enter(&format!("{n} drop"))));
    user.send("\x10".repeat(500));
    let oldest: u32 = user
        .terminal
        .screen()
        .contents()
        .rsplit("> ")
        .next()
        .unwrap()[..3]
        .parse()
        .unwrap();
    assert!((350..450).contains(&oldest), "{oldest}");
}

#[test]
fn tab_completes_names_and_is_a_blank_in_source() {
    for (keys, shown) in [
        ("1 NEGA\t.", "> 1 negate ."),
        ("2r\t", "> 2r\n2r> 2r@\n> 2r"),
        ("\t1\tdup\ti\tzzz\tx", ">  1 dup i zzz x"),
        (": ne\t.\" ne\tb\" tuc\t", "> : ne .\" ne b\" tuck"),
        ("( ne\t) tuc\t\\ ne\tb", "> ( ne ) tuck \\ ne b"),
        (": long-name ;\rlon\t", "> : long-name ;\nok.\n> long-name"),
    ] {
        assert_eq!(screen(keys), shown, "{keys:?}");
    }
}

#[test]
fn a_paste_runs_whole_however_its_lines_end() {
    let source = "\u{feff}( a comment\nof two lines )\n: sq\tdup *\n\t;\n".to_owned()
        + &"1 sq +\n".repeat(300);
    for ending in ["\n", "\r", "\r\n"] {
        let mut user = User::at(small());
        user.enter("0");
        let shown = user.send(format!(
            "\x1b[200~{}\x1b[201~",
            source.replace('\n', ending)
        ));
        assert_eq!(shown.matches("ok.").count(), 302, "{shown}");
        assert_eq!(user.enter("."), "300 ok.");
    }
}

#[test]
fn a_line_that_is_too_long_is_refused_whole() {
    let mut user = User::at(small());
    assert!(
        user.enter(&"1 ".repeat(300))
            .starts_with("a line has at most 488")
    );
    assert_eq!(user.enter("depth ."), "0 ok.");
    user.send("\x04");
    assert_eq!(user.outcome, Some(Ok(Ending::Finished)));
}

#[test]
fn no_input_upsets_it() {
    for seed in 0..40 {
        let (mut random, mut user) = (fastrand::Rng::with_seed(seed), User::at(small()));
        for _ in 0..100 {
            let keys = [
                "\x1b[A", "\x1b[D", "\x1b[3~", "\x1bb", "é", "e\u{301}", "漢", "\t", " ", "d", "2r",
            ];
            let burst = std::iter::repeat_with(|| match random.u8(..3) {
                0 => vec![random.u8(5..)],
                _ => random.choice(keys).unwrap().into(),
            });
            user.send(burst.take(4).collect::<Vec<_>>().concat());
        }
        user.send("\x03");
        assert_eq!(user.enter("decimal 6 7 * ."), "42 ok.", "seed {seed}");
    }
}
