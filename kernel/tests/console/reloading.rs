//! `reload`.

use holdall_kernel::fs::RamDisk;

use crate::rig::Handheld;

/// Runs `main` from the old text in task 2 for 250 ms, reloads the new text, and gives the next output.
fn mended(old: &str, new: &str) -> (String, String) {
    let handheld = Handheld::new();
    handheld
        .put("a.fs", old)
        .keys("include a.fs ' main spawn\n")
        .wait(250);
    handheld.put("a.fs", new).keys("page 2 reload a.fs\n");
    let text = handheld.screen.text();
    let said = text
        .lines()
        .find(|line| line.starts_with("task 2:"))
        .unwrap_or(&text)
        .to_owned();
    handheld.keys("page 300 ms 2 kill\n");
    let text = handheld.screen.text();
    (said, text.split("ok.").next().unwrap().trim().to_owned())
}

const MAIN: &str = ": main begin 100 ms tick again ;\n";

#[test]
fn callers_use_the_new_definitions_and_variables_keep_their_values() {
    for (old, new, printed) in [
        (": tick 1 . ;", ": tick 2 . ;", "2 2 2"),
        (
            ": a 1 ; : b a ; : tick b . ;",
            ": a 2 ; : b a ; : tick b . ;",
            "2 2 2",
        ),
        (
            "1 constant k : tick k . ;",
            "2 constant k : tick k . ;",
            "2 2 2",
        ),
        (
            "variable n 10 n ! : tick 1 n +! ;",
            "variable n 50 n ! : tick n ? 1 n +! ;",
            "12 13 14",
        ),
        (
            "10 value n : tick n 1+ to n ;",
            "0 value m 50 value n : tick n 2 + dup to n m + . ;",
            "14 16 18",
        ),
        (
            "create t 7 , : tick 1 t +! ;",
            "create t 0 , 5 , : tick t 2@ + . ;",
            "14 14 14",
        ),
        (
            "8 allocate throw constant p : tick 9 p ! ;",
            "8 allocate throw constant p : tick p ? ;",
            "9 9 9",
        ),
        (
            ": a 1 . ; defer tick ' a is tick",
            ": a 2 . ; defer tick ' a is tick",
            "2 2 2",
        ),
        (": tick 6 pad ! ;", "variable fresh : tick pad ? ;", "6 6 6"),
        (": tick 1 . ;", ": helper 3 ; : tick helper . ;", "3 3 3"),
        (
            ": k create , does> @ . ; 4 k tick",
            ": k create , does> @ 2* . ; 1 k tick",
            "8 8 8",
        ),
        (
            ": tick 1 . ; : tick tick 2 . ;",
            ": tick 3 . ; : tick tick 4 . ;",
            "3 4 3 4 3 4",
        ),
        (
            ": f dup if 1- recurse then ; : tick 3 f . ;",
            ": f dup if 1- recurse 2 + then ; : tick 3 f . ;",
            "6 6 6",
        ),
        (
            "marker m : tick 1 . ;",
            "m\nmarker m : tick s\" x\" type 1.5e f. ;",
            "x1.5 x1.5 x1.5",
        ),
    ] {
        let (said, output) = mended(&format!("{old}\n{MAIN}"), &format!("{new}\n{MAIN}"));
        assert!(said.starts_with("task 2: "), "{new}: {said}");
        assert_eq!(output, printed, "{new}");
    }
}

#[test]
fn a_file_that_has_not_changed_changes_nothing() {
    for (text, printed) in [
        (
            "create t 1 , 2 , here constant t-end : tick t-end t - . ;",
            "8 8 8",
        ),
        (
            "here 5 , here constant end constant t variable v : tick 1 t +! end t - t @ + . ;",
            "12 13 14",
        ),
        (
            "wordlist constant w w set-current : x 7 ; definitions : tick s\" x\" w search-wordlist drop execute . ;",
            "7 7 7",
        ),
        ("s\" hi\" 2constant s : tick s nip . ;", "2 2 2"),
        (
            "variable p 4 allocate throw p ! 0 p @ ! : tick 1 p @ +! p @ ? ;",
            "3 4 5",
        ),
        (
            "4 allocate throw constant p 0 p ! : tick 1 p +! p ? ;",
            "3 4 5",
        ),
        (": a 4 ; create t ' a , : tick t @ execute . ;", "4 4 4"),
    ] {
        let text = format!("{text}\n{MAIN}");
        let (said, output) = mended(&text, &text);
        assert!(
            said.starts_with("task 2: 0 changed, 0 added"),
            "{text}: {said}"
        );
        assert!(output.ends_with(printed), "{text}: {output}");
    }
}

#[test]
fn pointers_tokens_and_lists_follow_what_they_stand_for() {
    const COUNT: &str = ": tick 1 t +! t ? ;";
    let counting = |text: &str| format!("{text} {COUNT}");
    for (old, new, said, printed) in [
        (counting("variable t"), "variable t create u t , : tick 1 u @ +! t ? ;".into(), "1 added", "3 4 5"),
        (counting("variable t"), "variable t t constant u : tick 1 u +! t ? ;".into(), "1 added", "3 4 5"),
        (counting("variable t"), "variable t : a 1 t +! ; create u ' a , : tick u @ execute t ? ;".into(), "2 added", "3 4 5"),
        (counting("8 allocate throw constant t 0 t !"), counting("999 allocate throw constant t 0 t !"), "moved t", "3 4 5"),
        (counting("here 8 allot constant t 0 t !"), counting("here 99 allot constant t"), "moved t", "3 4 5"),
        (counting("create t 10 ,"), counting("create t 20 ,"), "kept the data of t", "13 14 15"),
        (counting("create t 10 ,"), counting("create t 20 , 30 ,"), "moved t", "21 22 23"),
        (counting("create t 8 allot 0 t ! t value p"), "create t 80 allot t value p : tick 1 p +! t ? ;".into(), "moved t", "3 4 5"),
        ("create t 1 , here constant e variable v : tick 0 . ;".into(), "create t 1 , 2 , here constant e variable v : tick e t - . ;".into(), "moved t", "8 8 8"),
        ("defer tick :noname 1 . ; is tick".into(), "defer tick :noname 2 . ; is tick".into(), "1 changed, 0 added", "2 2 2"),
        ("vocabulary v : tick 0 . ;".into(), "vocabulary v also v definitions : x 6 ; previous definitions : tick also v s\" x .\" evaluate previous ;".into(), "1 added", "6 6 6"),
        (counting("8 allocate throw constant t 0 t !"), "t free throw".into(), "the program has", "3 4 5"),
    ] {
        let (report, output) = mended(&format!("{old}\n{MAIN}"), &format!("{new}\n{MAIN}"));
        assert!(report.contains(said), "{new}: {report}");
        assert!(output.ends_with(printed), "{new}: {output}");
    }
}

#[test]
fn reloading_again_and_again_keeps_code_but_no_copies_of_data() {
    let handheld = Handheld::new();
    let words = (0..40)
        .map(|n| format!(": w{n} {n} p +! ;\n"))
        .collect::<String>();
    handheld.put(
        "a.fs",
        format!("50000 allocate throw constant p create t 50000 allot\n{words}"),
    );
    handheld
        .keys("include a.fs : many unused 60 0 do s\" 1 reload a.fs\" evaluate loop unused - ;\n");
    handheld
        .keys("many page 60 / dup . 40000 < .\n")
        .shows("-1 ok");
}

#[test]
fn a_running_word_takes_new_numbers_but_otherwise_keeps_its_shape() {
    let old = ": x 1 ; : main 9 0 do 100 ms i x 2 {: a b c :} a b c + + . loop ;";
    let numbers = ": x 1 ; : main 9 0 do 100 ms i x 20 {: a b c :} a b c + + . loop ;";
    assert_eq!(
        mended(old, numbers),
        ("task 2: 1 changed, 0 added".into(), "23 24 25".into())
    );
    assert_eq!(mended(old, ": x 100 ; : main ;").1, "104 105 106");
    let caught =
        ": x 1 ; : inner 9 0 do 100 ms i 4 = throw loop ; : main ['] inner catch x . . 999 ms ;";
    assert_eq!(mended(caught, &caught.replace("x 1", "x 2")).1, "2 -1");
}

#[test]
fn a_patch_can_extend_a_word_and_what_would_act_is_not_run() {
    let old = format!(": tick 1 . ;\n{MAIN}");
    assert_eq!(mended(&old, ": tick tick 2 . ;").1, "1 2 1 2 1 2");
    let busy = format!(
        ": tick 2 . ;\n{MAIN}.( loud) main\n' main spawn\n: spin begin again ; spin\n: extra ;"
    );
    assert_eq!(
        mended(&old, &busy),
        (
            "task 2: 1 changed, 2 added, lines 3, 4, 5 not run".into(),
            "2 2 2".into()
        )
    );
}

#[test]
fn a_file_with_a_mistake_changes_nothing() {
    let (said, output) = mended(
        &format!(": tick 1 . ;\n{MAIN}"),
        ": tick 2 . ;\n: main nonsense ;",
    );
    assert!(said.contains("a.fs:2"), "{said}");
    assert_eq!(output, "1 1 1");
}

#[test]
fn a_task_is_reloaded_in_any_wait_and_can_be_frozen_afterwards() {
    for (wait, wake) in [
        ("key drop", "s\" k\" io stdio::write"),
        ("c chan::recv drop", "0 c chan::send"),
        ("c 1 chan::select drop", "0 c chan::send"),
    ] {
        let card = RamDisk::formatted(8 << 20);
        let handheld = Handheld::booted(&card);
        handheld.put("a.fs", ": x 2 ;").put("b.fs", ": x 3 ;");
        handheld.keys(&format!("1 chan::new constant c : x 1 ; : main x {wait} x ;\n0 ' main task::stdio constant io constant t\n"));
        handheld
            .keys("2 reload a.fs 2 reload b.fs\n")
            .start("hibernate\n", 100);
        let resumed = Handheld::booted(&card);
        resumed
            .wait(500)
            .keys(&format!("page {wake} t task::join 2drop . . x .\n"))
            .shows("3 1 1 ok");
    }
}

#[test]
fn a_shell_reloads_itself_or_another_that_is_at_its_prompt() {
    let handheld = Handheld::new();
    handheld
        .put("a.fs", ": x 2 ; : z 5 ;")
        .keys(": x 1 ; : y x x + ; ' x constant old\n");
    handheld
        .keys("task::id reload a.fs y . old execute . z .\n")
        .shows("4 2 5 ok");
    handheld
        .put("a.fs", ": x 3 ;")
        .keys("y^O1 reload a.fs\n^O^O^O .\n")
        .shows("6 ok");
    handheld
        .keys(": sneak s\" 1 reload a.fs\" evaluate ; ' sneak spawn 9 ms\n")
        .shows("only a shell may");
}

#[test]
fn a_game_is_slowed_from_another_console() {
    let handheld = Handheld::new();
    handheld.keys("demo::copy snake\n");
    let source = String::from_utf8(handheld.get("snake.fs").unwrap()).unwrap();
    handheld.put("snake.fs", source.replace("150 score", "5000 score"));
    handheld
        .start("demo snake\n", 500)
        .start("^O1 reload snake.fs\n", 500);
    handheld.shows("task 2: 1 changed, 0 added, line");
    // It would have met the wall long since.
    handheld
        .start("^O^O^O", 20_000)
        .lacks("Score")
        .wait(200_000)
        .shows("Score");
}
