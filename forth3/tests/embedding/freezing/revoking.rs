//! No image gets round a revocation.

use forth3::{Config, Error, Forth, ThrowCode};

use super::{
    rig::moved,
    tree::{Node, zigzag},
};
use crate::code_of;

const PRELUDE: &str = ": heat ( degrees -- )  25 min (heat) ;";

/// The places of some variants of an operation, a frame and a role.
const LITERAL: u64 = 1;
const CALL: u64 = 2;
const USE: u64 = 3;
const START: u64 = 0;
const IN: u64 = 1;
const SYNONYM: u64 = 5;

fn heater(prelude: &str, revoked: &[&str]) -> Forth<i32> {
    let mut forth = Forth::new(0, Config::default()).unwrap();
    forth
        .register("(heat)", |heat: &mut i32, degrees: i32| *heat = degrees)
        .unwrap();
    forth.eval(prelude).unwrap();
    revoked.iter().for_each(|name| forth.revoke(name).unwrap());
    forth
}

fn guarded() -> Forth<i32> {
    heater(PRELUDE, &["(heat)", "delete-file"])
}

fn token(name: &str) -> i32 {
    heater(PRELUDE, &[]).find(name).unwrap().0
}

/// In a VM that has not been thawed, it is the lower half of the token.
fn index(name: &str) -> u64 {
    (token(name) as u16).into()
}

fn image_after(source: &str) -> Node {
    let mut forth = guarded();
    forth.eval(source).unwrap();
    Node::of(&forth.freeze().unwrap())
}

fn last_ops(image: &mut Node) -> &mut Node {
    image.field("units").parts.last_mut().unwrap().field("ops")
}

#[track_caller]
fn assert_refused(image: &[u8]) {
    let code = guarded().thaw(image).unwrap_err().code();
    assert!([ThrowCode::UNKNOWN_WORD, ThrowCode::INVALID_IMAGE].contains(&code));
}

#[test]
fn what_either_vm_has_revoked_stays_so_and_a_wrapper_works() -> Result<(), Error> {
    for (mut from, to) in [
        (guarded(), guarded()),
        (guarded(), heater("", &[])),
        (heater(PRELUDE, &[]), guarded()),
    ] {
        from.eval(": warm 900 heat ;")?;
        let mut forth = moved(&mut moved(&mut from, to), guarded());
        forth.eval("warm")?;
        assert_eq!(*forth.host(), 25);
        for name in ["(heat)", "delete-file"] {
            assert_eq!(code_of(forth.eval(name)), ThrowCode::UNKNOWN_WORD);
            let by_token = format!("900 900 {} execute", token(name));
            assert_eq!(code_of(forth.eval(&by_token)), ThrowCode::INVALID_ADDRESS);
        }
    }
    Ok(())
}

#[test]
fn code_from_a_vm_that_had_the_word_is_refused() -> Result<(), Error> {
    for source in [
        ": burn 900 (heat) ;",
        ": burn 900 ['] (heat) execute ;",
        ": burn 900 ['] (heat) catch ;",
        ": burn postpone (heat) ;",
        ": burn delete-file ;",
        "synonym burn (heat)",
        ": burn 900 (heat)",
        "forget heat  : heat 900 min (heat) ;",
        "forget heat  : min max ;  : heat 25 min (heat) ;",
    ] {
        let mut forth = heater(PRELUDE, &[]);
        forth.begin_line(source)?;
        forth.finish()?;
        assert_refused(&forth.freeze()?);
    }
    Ok(())
}

#[test]
fn an_image_cannot_lift_a_revocation() -> Result<(), Error> {
    let (mut image, mut forth) = (image_after(""), guarded());
    image.field("revoked").parts.clear();
    forth.thaw(&image.image())?;
    assert_eq!(code_of(forth.eval("900 (heat)")), ThrowCode::UNKNOWN_WORD);
    Ok(())
}

#[test]
fn operations_that_are_made_by_hand_are_refused() {
    let (heat, helper) = (index("(heat)"), index("write-file") - 1);
    let mut catching = image_after(": burn ['] dup catch ;");
    let mut ops = last_ops(&mut catching).parts.iter_mut();
    let literal = ops.find(|op| op.number == LITERAL).unwrap();
    literal.parts[0].number = zigzag(token("(heat)"));
    assert_refused(&catching.image());

    for op in [
        [USE, heat],
        [CALL, heat],
        [USE, index("delete-file")],
        [USE, helper],
    ] {
        for source in ["", ": burn ;"] {
            let mut image = image_after(source);
            last_ops(&mut image).insert(0, &op);
            assert_refused(&image.image());
        }
        let mut image = image_after("");
        image.field("borrowed").push(&[index("evaluate"), 0]);
        let ops = &mut image.field("borrowed").parts[0].parts[1];
        ops.push(&op);
        ops.push(&[0, 0]);
        assert_refused(&image.image());
    }
}

#[test]
fn frames_that_are_made_by_hand_are_refused() {
    let mut image = image_after("900");
    let wrapper = image.field("skipped").number;
    // The last two are past the wrapper's `25`, and past its `min`.
    for frame in [
        &[START, index("(heat)")][..],
        &[IN, wrapper, 1],
        &[IN, wrapper, 2],
    ] {
        let mut image = image.clone();
        image.field("frames").push(frame);
        assert_refused(&image.image());
    }
    let mut forth = guarded();
    image.field("frames").push(&[IN, wrapper, 0]);
    forth.thaw(&image.image()).unwrap();
    forth.finish().unwrap();
    assert_eq!(*forth.host(), 25);
}

#[test]
fn a_synonym_that_is_made_by_hand_is_refused() {
    let mut image = image_after("synonym burn dup");
    let role = image.field("words").parts.last_mut().unwrap().field("role");
    assert_eq!(role.number, SYNONYM);
    role.parts[0].number = index("(heat)");
    assert_refused(&image.image());
}
