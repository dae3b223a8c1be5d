//! The thawing VM need not have been prepared just as the frozen one was.

use std::sync::Arc;

use forth3::{Config, Error, Forth, ThrowCode, WordSet, word_sets::*};

use super::rig::{MOVING, moved, relayed, unbroken};
use crate::{code_of, printed, strict};

/// Each of its words pushes the length of its own name.
fn with_words(names: &[&str]) -> Forth<()> {
    let mut forth = strict();
    for name in names {
        let len = name.len() as i32;
        forth.register(name, move || len).unwrap();
    }
    forth
}

fn with_sets(sets: &'static [&'static WordSet]) -> Forth<()> {
    Forth::new((), Config::new(sets)).unwrap()
}

#[test]
fn the_hosts_words_are_found_by_name_and_keep_their_tokens() -> Result<(), Error> {
    let mut forth = with_words(&["a", "bb", "ccc"]);
    forth.eval("' a -1 xor constant hidden  : go bb hidden -1 xor execute ccc ;  ' go")?;
    let tokens = |forth: &Forth<()>| ["a", "ccc", "go"].map(|name| forth.find(name));
    let before = tokens(&forth);
    for names in [&["ccc", "bb", "a"][..], &["dddd", "bb", "a", "ccc"]] {
        forth = moved(&mut forth, with_words(names));
        assert_eq!(tokens(&forth), before);
        forth.eval("dup execute . . .")?;
        assert_eq!(printed(&mut forth), "3 1 2 ");
    }
    assert_eq!(forth.call::<i32>("dddd", ())?, 4);
    Ok(())
}

#[test]
fn a_missing_word_is_named() -> Result<(), Error> {
    let image = with_words(&["a", "bb"]).freeze()?;
    let error = with_words(&["a"]).thaw(&image).unwrap_err();
    assert_eq!(error.code(), ThrowCode::UNKNOWN_WORD);
    assert_eq!(
        error.to_string(),
        "the image needs a word that is missing: bb"
    );

    let mut forth = with_sets(const { &[&FLOAT] });
    with_sets(&[]).thaw(&forth.freeze()?)?;
    forth.eval(": wave fsin ;")?;
    let error = with_sets(&[]).thaw(&forth.freeze()?).unwrap_err();
    assert!(error.to_string().ends_with("missing: fsin"), "{error}");
    Ok(())
}

#[test]
fn words_may_have_been_added_between_definitions() -> Result<(), Error> {
    let mut first = with_words(&["a"]);
    first.eval("variable v  : old a 10 * ;")?;
    first.register("bb", || 2)?;
    first.eval(": a old bb + ;")?;
    first.register("bb", || 7)?;
    first.eval("marker undo  : new a bb ;")?;
    let mut second = with_words(&["bb", "a"]);
    second.register("bb", || 7)?;
    let mut second = moved(&mut first, second);
    second.register("later", || 9)?;
    let mut third = with_words(&["later", "a", "bb"]);
    third.register("bb", || 7)?;
    let mut third = moved(&mut second, third);
    third.eval("new later")?;
    assert_eq!(third.stack(), [12, 7, 5]);
    assert_eq!(code_of(third.eval("undo")), ThrowCode::INVALID_FORGET);
    Ok(())
}

#[test]
fn built_in_words_may_move() {
    let (program, sets) = MOVING;
    let usual = unbroken(with_sets(sets[0]), program);
    assert_eq!(usual, "text 1800 3 text ");
    for fuel in [150, 333] {
        let mut sets = sets.iter().cycle();
        assert_eq!(
            relayed(program, fuel, || with_sets(sets.next().unwrap())),
            usual
        );
    }
}

#[test]
fn a_fork_is_frozen_with_all_that_it_inherits() -> Result<(), Error> {
    let mut parent = with_words(&["a"]);
    parent.eval("5 value five  : sum five a + ;")?;
    let mut child = parent.fork(())?;
    child.eval("6 to five  : twice sum 2* ;")?;
    let thawed = moved(&mut child, parent.fork(())?);
    assert_eq!(thawed.fork(())?.call::<i32>("twice", ())?, 14);
    assert_eq!(parent.call::<i32>("sum", ())?, 6);
    Ok(())
}

#[test]
fn each_object_is_saved_once_or_stays_behind() -> Result<(), Error> {
    let (mut first, mut second, shared) = (strict(), strict(), Arc::new(7_u8));
    let handles = [first.hold(shared.clone())?, first.hold(shared)?];
    let left = first.hold(Arc::new("a socket"))?;
    assert_eq!(first.freeze().unwrap_err().code(), ThrowCode::UNSUPPORTED);
    let mut saves = 0;
    let image = first.freeze_with(|object| {
        saves += 1;
        Ok(object.downcast_ref().map(|&byte: &u8| vec![byte]))
    })?;
    assert_eq!(saves, 2);

    assert_eq!(
        second.thaw(&image).unwrap_err().code(),
        ThrowCode::UNSUPPORTED
    );
    second.thaw_with(&image, |bytes| Ok(Arc::new(bytes[0])))?;
    let [a, b] = handles.map(|it| second.object::<u8>(it).unwrap());
    assert!(Arc::ptr_eq(&a, &b) && *a == 7);
    assert_eq!(second.hold(Arc::new(0))?, first.hold(Arc::new(0))?);
    assert_eq!(
        second.object::<&str>(left).unwrap_err().code(),
        ThrowCode::INVALID_HANDLE
    );
    Ok(())
}
