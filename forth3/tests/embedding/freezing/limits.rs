//! An image is held to the thawing VM's limits, and one that is refused changes nothing.

use std::sync::Arc;

use forth3::{Config, Error, Forth, Fuel, Stop, ThrowCode};

use super::rig::{drive, moved};
use crate::{code_of, strict};

fn paused_in(program: &str) -> Vec<u8> {
    let mut forth = Forth::new((), Config::default()).unwrap();
    forth
        .begin_line(format!(": spin begin again ; {program}"))
        .unwrap();
    assert!(matches!(forth.run(&mut Fuel(200_000)), Stop::OutOfFuel));
    forth.freeze().unwrap()
}

/// Gives the error, once it has seen that the VM can finish the job that it had.
#[track_caller]
fn refusal(image: &[u8]) -> Error {
    let mut forth = strict();
    forth
        .begin_line("variable v  : sum 500 0 do i v +! loop v @ ;  sum")
        .unwrap();
    assert!(matches!(forth.run(&mut Fuel(400)), Stop::OutOfFuel));
    let used = forth.memory_used();
    let error = forth.thaw(image).unwrap_err();
    assert_eq!(forth.memory_used(), used);
    forth.finish().unwrap();
    assert_eq!(forth.stack(), [124_750]);
    error
}

#[test]
fn an_image_must_fit_the_memory_and_the_stacks() {
    for program in [
        "2000000 allot  1 here 4 - !  spin",
        "2000000 allocate spin",
        r#": many 4000 0 do s" : w 1 2 3 . . . ;" evaluate loop ; here 900000 allot 1 here 4 - ! many spin"#,
        ": cells 2000 0 do i loop spin ;  cells",
        ": floats 2000 0 do 1e loop spin ;  floats",
        ": deep dup if 1- recurse else spin then drop ;  30000 deep",
        ": kept 2000 begin dup >r 1- dup 0= until spin ;  kept",
    ] {
        assert_eq!(
            refusal(&paused_in(program)).code(),
            ThrowCode::OUT_OF_MEMORY,
            "{program}"
        );
    }
}

#[test]
fn the_limits_hold_after_a_thaw() -> Result<(), Error> {
    let mut roomy = Forth::new((), Config::default())?;
    roomy.eval("500000 allot  1 here 4 - !  : deep recurse 1 ;")?;
    let mut forth = moved(&mut roomy, strict());
    assert!((500_000..1 << 20).contains(&forth.memory_used()));
    assert_eq!(
        code_of(forth.eval("600000 allot")),
        ThrowCode::OUT_OF_MEMORY
    );
    assert_eq!(
        code_of(forth.eval("deep")),
        ThrowCode::RETURN_STACK_OVERFLOW
    );
    Ok(())
}

#[test]
fn a_stack_that_runs_away_overflows_however_often_it_is_frozen() {
    for body in [
        "begin 1 again",
        "begin 1e again",
        "1 >r recurse rdrop",
        "begin 1 >r again",
    ] {
        for fuel in [1, 9] {
            let mut config = Config::strict();
            (config.data_stack, config.float_stack, config.return_stack) = (40, 40, 40);
            let vm = || Forth::new((), config.clone()).unwrap();
            let mut forth = vm();
            forth.begin_line(format!(": go {body} ; go")).unwrap();
            let report = drive(&mut forth, fuel, |forth, _| {
                *forth = moved(forth, vm());
                true
            });
            assert!(report.contains("overflow"), "{body}: {report}");
        }
    }
}

#[test]
fn an_image_may_not_have_too_many_handles() -> Result<(), Error> {
    let mut roomy = Forth::new((), Config::default())?;
    (0..300).try_for_each(|_| roomy.hold(Arc::new(0)).map(drop))?;
    let image = roomy.freeze_with(|_| Ok(Some(Vec::new())))?;
    let error = strict().thaw_with(&image, |_| Ok(Arc::new(0))).unwrap_err();
    assert_eq!(error.code(), ThrowCode::OUT_OF_MEMORY);
    Ok(())
}

#[test]
fn damage_anywhere_is_noticed() {
    let image = paused_in("spin");
    for at in 0..image.len() {
        let mut changed = image.clone();
        changed[at] ^= 4;
        for damaged in [&changed, &image[..at]] {
            assert_eq!(refusal(damaged).code(), ThrowCode::INVALID_IMAGE);
        }
    }
    let later = [&image[..8], &[2], &image[9..]].concat();
    assert!(refusal(&later).to_string().contains("a later release"));
}

#[test]
fn a_terse_vm_neither_freezes_nor_thaws() -> Result<(), Error> {
    let mut terse = Forth::new((), Config::strict().terse())?;
    assert_eq!(terse.freeze().unwrap_err().code(), ThrowCode::UNSUPPORTED);
    assert_eq!(
        terse.thaw(&strict().freeze()?).unwrap_err().code(),
        ThrowCode::UNSUPPORTED
    );
    Ok(())
}
