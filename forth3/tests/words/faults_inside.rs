//! What a report says of a fault inside a definition.

use crate::rig::Rig;

fn report(source: &str) -> String {
    Rig::new().fail(source).to_string()
}

#[test]
fn a_report_has_the_line_the_address_the_stack_and_each_call() {
    let source = "variable v\n: keep\n  1 v !\n  5 7 ! ;\n\t: go keep ;\ngo";
    assert_eq!(
        report(source),
        "test.fs:4:7: invalid memory address 7\n    5 7 ! ;\n        ^\n  stack: <2> 5 7\n  \
         in keep at test.fs:4\n  from go at test.fs:5\n  from test.fs:6"
    );
    let failure = Rig::new().fail(source);
    assert_eq!(
        failure.compact().to_string(),
        "test.fs:4:7: invalid memory address 7\nstack: <2> 5 7\nin keep at test.fs:4 <- go at test.fs:5"
    );
    let go = failure.backtrace()[1].location.as_ref().unwrap();
    assert_eq!((go.line, go.column, go.word()), (5, 7, "keep"));
    assert_eq!(failure.location().unwrap().line, 6);
    let as_saved_on_windows = format!("\u{feff}{}\r\n", source.replace('\n', "\r\n"));
    assert_eq!(report(&as_saved_on_windows), report(source));
}

#[test]
fn every_kind_of_access_names_its_address() {
    for (body, headline) in [
        ("9 c@", "invalid memory address 9"),
        ("1 -4 +!", "invalid memory address -4"),
        ("16 2@", "invalid memory address 20"),
        ("1e 24 f!", "invalid memory address 24"),
        ("3 5 type", "invalid memory address 3"),
        ("pad 6 2 move", "invalid memory address 6"),
        ("8 2 0 fill", "invalid memory address 8"),
        ("11 count", "invalid memory address 11"),
        ("12 3 evaluate", "invalid memory address 12"),
        ("1 s\" abc\" drop c!", "write to read-only memory 1"),
    ] {
        let text = report(&format!(": t\n {body} ; t"));
        let first = text.lines().next().unwrap();
        assert!(
            first.starts_with("test.fs:2:") && first.contains(headline),
            "{text}"
        );
    }
}

#[test]
fn a_span_that_runs_off_the_end_names_the_first_address_outside() {
    let mut rig = Rig::new();
    let text = rig.fail("here . here 10000000 type").to_string();
    let here: u32 = rig.run("here .").trim().parse().unwrap();
    assert!(
        text.contains(&format!("address {}\n", here + 65536)),
        "{text}"
    );
}

#[test]
fn the_stack_is_as_the_failing_word_found_it() {
    for (source, word, stacks) in [
        (": t 1 2 + + + ; t", "+", "stack: <1> 3\n"),
        (": t swap 1+ 2* rot ; 3 4 t", "rot", "stack: <2> 4 8\n"),
        (": t drop ; t", "drop", "stack: <0>\n"),
        (": t 1+ 7 +! ; 4 t", "+!", "stack: <2> 5 7\n"),
        (": t 9 0 5 move ; 4 t", "move", "stack: <4> 4 9 0 5\n"),
        (": t 1+ 0 execute ; 3 t", "execute", "stack: <2> 4 0\n"),
        (
            ": t 2 true abort\" no\" ; 1 t",
            "abort\"",
            "stack: <2> 1 2\n",
        ),
        (
            ": t 6 0 do i 10 i 3 - / drop drop loop ; t",
            "/",
            "stack: <3> 3 10 0\n",
        ),
        (": t {: a b :} b a / ; 0 8 t", "/", "stack: <2> 8 0\n"),
        (
            ": t 1e 2e f+ 0 f@ ; t",
            "f@",
            "stack: <1> 0\n  floats: <1> 3e\n",
        ),
        (
            ": t 1e fnegate f* ; 2 t",
            "f*",
            "stack: <1> 2\n  floats: <1> -1e\n",
        ),
        (
            ": c create , does> @ 0 mod ; 4 c x : t x ; t",
            "mod",
            "stack: <2> 4 0\n",
        ),
        (
            ": t 12 0 do i loop 0 / ; t",
            "/",
            "stack: <13> ... 5 6 7 8 9 10 11 0\n",
        ),
    ] {
        let failure = Rig::new().fail(source);
        let blamed = failure
            .backtrace()
            .iter()
            .find_map(|it| it.location.as_ref());
        assert_eq!(blamed.unwrap().word(), word, "{failure}");
        assert!(failure.to_string().contains(stacks), "{failure}");
    }
}

#[test]
fn an_item_that_the_optimiser_has_dropped_is_not_guessed() {
    let text = report("variable v : t v @ if 1 v ! then 0 @ 2drop ; 5 t");
    assert!(text.contains("stack: <2> ? 0\n"), "{text}");
}

#[test]
fn a_mistake_in_a_file_that_a_word_includes_is_that_files() {
    let mut rig = Rig::new();
    rig.save("b.fs", "\n1 oops");
    let text = rig.fail(": load s\" b.fs\" included ;\nload").to_string();
    assert!(text.starts_with("b.fs:2:3: unknown word: oops"), "{text}");
    assert!(text.contains("in load at test.fs:1"), "{text}");
}

#[test]
fn a_definition_in_a_block_has_its_line() {
    let text = report("s\" : t 0 / ;\" 3 block 130 + swap move  3 load  1 t");
    assert!(text.contains("in t at block 3:3"), "{text}");
}

#[test]
fn with_no_source_kept_there_are_still_lines_and_a_stack() {
    let failure = Rig::with(|config| config.keep_source = false).fail(": t\n 0 / ;\n7 t");
    assert_eq!(
        failure.to_string(),
        "test.fs:2: division by zero\n  stack: <2> 7 0\n  in t at test.fs:2\n  from test.fs:3"
    );
}

#[test]
fn two_tildes_print_the_place_and_the_stacks() {
    assert_eq!(
        Rig::new().run(": t\n 2 ~~ drop ;\n1 t 3e ~~ drop fdrop"),
        "\ntest.fs:2: <2> 1 2\n\ntest.fs:3: <1> 1 F:<1> 3e\n"
    );
}

#[test]
fn locate_gives_the_place_of_any_kind_of_word() {
    let mut rig = Rig::new();
    rig.save("lib.fs", "\n7 constant seven\n: t ( -- )\n\tseven . ;");
    rig.run("include lib.fs");
    assert_eq!(
        rig.run("locate T"),
        "lib.fs:3\n  3 : t ( -- )\n  4  seven . ;\n"
    );
    assert_eq!(rig.run("locate seven"), "lib.fs:2\n7 constant seven\n");
    assert_eq!(rig.run("locate dup"), "dup ( x -- x x ) is built in\n");
}

/// For the benchmarks' larger programs.
fn bytes_for_an_operation(keep_source: bool) -> f64 {
    let bench = concat!(env!("CARGO_MANIFEST_DIR"), "/../tools/bench");
    let (mut bytes, mut operations) = (0, 0);
    for program in std::fs::read_dir(format!("{bench}/programs")).unwrap() {
        let mut rig = Rig::with(|config| config.keep_source = keep_source);
        for path in [
            format!("{bench}/support/common.fs").into(),
            program.unwrap().path(),
        ] {
            rig.run(&std::fs::read_to_string(path).unwrap());
        }
        let size = rig.forth.side_table_size();
        (bytes, operations) = (bytes + size.0, operations + size.1);
    }
    bytes as f64 / operations as f64
}

#[test]
fn the_side_table_takes_about_two_bytes_for_an_operation() {
    let [with_lines, with_words] = [false, true].map(bytes_for_an_operation);
    println!("{with_lines:.2} bytes, and {with_words:.2} with source kept");
    assert!(with_lines < 2.0 && with_words < 2.8);

    let mut terse = Rig::with(|config| *config = config.clone().terse());
    terse.run(": t 1 2 + ;");
    assert_eq!(terse.forth.side_table_size(), (0, 0));
}

#[test]
fn a_word_whose_callees_have_changed_is_still_named() {
    let source = "begin-structure size  : early size 0 / ;  field: a  end-structure  early";
    assert_eq!(Rig::new().fail(source).backtrace()[0].word, "early");

    let source = "marker m  : a 1 ;  : b a a ;
        : t b m s\" marker m : a recurse ; : b a ; : t b ;\" evaluate 0 / ;  t";
    assert!(
        report(source).contains("division by zero"),
        "{}",
        report(source)
    );
}
