//! Words whose names mean something else in other Forths.

use crate::rig::Rig;

const HOMONYMS: &str = "not b@ b! w+ array d>r 2d>2r r>d f/mod dict builtins panic";

/// What each way of asking says of a name.
fn answers(rig: &mut Rig, name: &str) -> [bool; 7] {
    [
        "[defined] NAME",
        "[undefined] NAME 0=",
        "[ifdef] NAME true [else] false [then]",
        "[ifundef] NAME false [else] true [then]",
        "bl word NAME find nip",
        "parse-name NAME find-name",
        "parse-name NAME forth-wordlist search-wordlist dup [if] nip [then]",
    ]
    .map(|test| rig.run(&format!("{} .", test.replace("NAME", name))) != "0 ")
}

#[test]
fn no_test_for_presence_reports_one_until_the_program_defines_its_own() {
    let mut rig = Rig::new();
    for name in HOMONYMS.split(' ') {
        assert_eq!(answers(&mut rig, name), [false; _], "{name}");
        rig.run(&format!("' {name} drop  marker undo  : {name} ;"));
        assert_eq!(answers(&mut rig, name), [true; _], "{name}");
        rig.run("undo");
        assert_eq!(answers(&mut rig, name), [false; _], "{name}");
    }
    rig.run("synonym table array");
    for name in ["i'", "0", "-rot", "place", "table"] {
        assert_eq!(answers(&mut rig, name), [true; _], "{name}");
    }
}

#[test]
fn a_portable_program_gets_its_own_array() {
    let program = "
        [undefined] array [if] : array create cells allot does> swap cells + ; [then]
        120 array board  7 119 board !  119 board ?";
    assert_eq!(Rig::new().run(program), "7 ");
    let behind_forth = format!("vocabulary chess  also chess definitions  also forth {program}");
    assert_eq!(Rig::new().run(&behind_forth), "7 ");
}

#[test]
fn a_host_marks_its_own_and_forks_inherit_that() {
    let mut rig = Rig::new();
    rig.forth.register("kill", || 3).unwrap();
    assert_eq!(answers(&mut rig, "kill"), [true; _]);
    rig.forth.mark_homonym("KILL").unwrap();
    assert!(rig.forth.mark_homonym("absent").is_err());
    let mut fork = Rig::around(rig.forth.fork(()).unwrap());
    assert_eq!(answers(&mut fork, "kill"), [false; _]);
    assert_eq!(fork.run("kill ."), "3 ");
    assert!(fork.run("words").starts_with("kill "));
}
