//! A program does the same, wherever it is frozen.

use std::sync::LazyLock;

use forth3::{Config, Error, Forth, Fuel, Stop, Terminal, ThrowCode, WordDoc};
use pollster::block_on;

use super::{
    rig::{PROGRAMS, drive, moved, relayed, unbroken},
    tree::Node,
};
use crate::{printed, strict};

fn vm(optimise: bool) -> Forth<()> {
    static PREPARED: LazyLock<[Forth<()>; 2]> = LazyLock::new(|| {
        [false, true].map(|optimise| {
            let mut config = Config::default();
            config.optimise = optimise;
            Forth::new((), config).unwrap()
        })
    });
    PREPARED[usize::from(optimise)].fork(()).unwrap()
}

#[test]
fn the_programs_run_to_their_ends() {
    for program in PROGRAMS {
        let printed = unbroken(vm(true), program);
        assert!(
            printed.ends_with('\n') && !printed.contains("program.fs"),
            "{printed}"
        );
    }
}

#[test]
fn at_every_unit_of_fuel() {
    for program in PROGRAMS {
        assert_eq!(
            relayed(program, 1, || vm(true)),
            unbroken(vm(true), program)
        );
    }
}

/// A thawed word runs its plain operations for a while, so only longer slices end in its slot code.
#[test]
fn at_the_ends_of_longer_slices() {
    for (program, fuel) in PROGRAMS.iter().flat_map(|it| [(it, 11), (it, 47)]) {
        assert_eq!(
            relayed(program, fuel, || vm(true)),
            unbroken(vm(true), program)
        );
    }
}

#[test]
fn the_frozen_vm_carries_on_too() {
    for (program, fuel) in PROGRAMS.map(|it| (it, 5)) {
        let mut forth = vm(true);
        forth.begin_source("program.fs", program).unwrap();
        let printed = drive(&mut forth, fuel, |forth, _| {
            forth.freeze().map(|_| false).unwrap()
        });
        assert_eq!(printed, unbroken(vm(true), program));
    }
}

/// Without the optimiser the built-in words have other operations, as they may in another release.
#[test]
fn a_built_in_word_that_has_changed_is_finished_as_it_was() {
    for (program, fuel) in PROGRAMS.map(|it| (it, 97)) {
        let (program, mut optimise) = (program.replace(":noname ; .", ""), false);
        let printed = relayed(&program, fuel, || {
            optimise = !optimise;
            vm(optimise)
        });
        assert_eq!(printed, unbroken(vm(true), &program));
    }
}

#[test]
fn an_error_after_a_thaw_has_its_whole_report() {
    for fault in [
        "0 /",
        "throw",
        "act",
        "abort\" no\"",
        "0 swap type",
        "0 0 */",
        "drop f.",
    ] {
        let program = format!(
            "defer act  : half {fault} ;\n: halves 9 0 do i 5 = if i half then loop ;\n1 2 halves"
        );
        let usual = unbroken(vm(true), &program);
        assert!(usual.contains("half at program.fs:1"), "{usual}");
        for fuel in [1, 20] {
            assert_eq!(relayed(&program, fuel, || vm(true)), usual);
        }
    }
}

#[test]
fn a_word_that_waits_for_a_file_asks_again() {
    let (mut forth, mut has_moved) = (vm(true), false);
    forth.begin_source("program.fs", PROGRAMS[3]).unwrap();
    let printed = drive(&mut forth, u64::MAX, |forth, stop| {
        // Closing a source file is no word's request, and so is not made again.
        has_moved = !has_moved && !format!("{stop:?}").contains("Discard");
        if has_moved {
            *forth = moved(forth, vm(true));
        }
        has_moved
    });
    assert_eq!(printed, unbroken(vm(true), PROGRAMS[3]));
}

#[test]
fn a_word_that_waits_for_the_terminal_asks_again() -> Result<(), Error> {
    struct Typist;
    impl Terminal for Typist {
        async fn read_line(&mut self) -> Result<Option<Vec<u8>>, Error> {
            Ok(Some(b"hello\n".into()))
        }
    }
    let mut forth = strict();
    forth.begin_line(": ask 2 0 do pad pad 3 accept type loop ; ask")?;
    for _ in 0..2 {
        assert!(matches!(forth.run(&mut Fuel(999)), Stop::Terminal(_)));
        forth = moved(&mut forth, strict());
        let Stop::Terminal(request) = forth.run(&mut Fuel(999)) else {
            panic!("it did not ask again");
        };
        block_on(forth.serve_terminal(request, &mut Typist));
        forth = moved(&mut forth, strict());
    }
    forth.finish()?;
    assert_eq!(printed(&mut forth), "helhel");
    Ok(())
}

#[test]
fn an_async_closure_is_called_again_with_its_arguments() -> Result<(), Error> {
    let prepare = || {
        let mut forth = strict();
        forth
            .register_async("minus", async |a: i32, b: i32| a - b)
            .map(|()| forth)
    };
    let mut forth = prepare()?;
    forth.begin_line(": go 50 8 minus 1+ ; go")?;
    assert!(matches!(forth.run(&mut Fuel(999)), Stop::Closure(_)));
    let mut forth = moved(&mut forth, prepare()?);
    let Stop::Closure(request) = forth.run(&mut Fuel(999)) else {
        panic!("it did not ask again");
    };
    block_on(forth.serve_closure(request));
    forth.finish()?;
    assert_eq!(forth.stack(), [43]);
    Ok(())
}

#[test]
fn an_async_word_is_run_again_even_if_the_host_has_popped() -> Result<(), Error> {
    const WORDS: [WordDoc; 2] = [WordDoc::new("nap", "", ""), WordDoc::new("fetch", "", "")];
    let prepare = |words: &'static [WordDoc]| {
        let mut forth = strict();
        forth.add_async_builtins("waiting", words).map(|_| forth)
    };
    let mut first = prepare(&WORDS)?;
    first.begin_line("7 ' fetch catch")?;
    assert!(matches!(first.run(&mut Fuel(999)), Stop::Async(id) if id.index() == 1));
    assert_eq!(first.pop()?, 7);
    let mut second = moved(&mut first, prepare(const { &[WORDS[1], WORDS[0]] })?);
    assert!(matches!(second.run(&mut Fuel(999)), Stop::Async(id) if id.index() == 0));
    assert_eq!(second.pop()?, 7);
    second.resume(Err(ThrowCode(5).into()));
    let mut third = moved(&mut second, prepare(&WORDS)?);
    third.finish()?;
    assert_eq!(third.stack(), [7, 5]);
    Ok(())
}

#[test]
fn a_word_of_the_hosts_can_freeze_its_own_vm() -> Result<(), Error> {
    let prepare = || {
        let mut forth = Forth::new(Vec::new(), Config::strict())?;
        forth.register("checkpoint", |forth: &mut Forth<Vec<u8>>| {
            forth.freeze().map(|image| *forth.host_mut() = image)
        })?;
        forth.register("rewind", |forth: &mut Forth<Vec<u8>>| {
            forth.thaw(&forth.host().clone())
        })?;
        forth.register("inside", |forth: &mut Forth<Vec<u8>>| {
            forth.call::<()>("checkpoint", ())
        })?;
        Ok::<_, Error>(forth)
    };
    let (mut first, mut second) = (prepare()?, prepare()?);
    first.eval(": go 5 0 do i i 2 = if checkpoint then loop ; go")?;
    second.thaw(first.host())?;
    second.finish()?;
    assert_eq!([first.stack(), second.stack()], [[0, 1, 2, 3, 4]; 2]);
    for (word, reason) in [
        ("rewind", "inside one of its words"),
        ("inside", "inside a callback"),
    ] {
        let report = first.eval(word).unwrap_err().to_string();
        assert!(report.contains(reason), "{report}");
    }
    Ok(())
}

#[test]
fn a_thawed_loop_soon_burns_no_more_fuel_than_it_did() -> Result<(), Error> {
    for prefix in ["", "undo"] {
        let program = format!(
            "marker undo  : step 3 + ;  : go {{: a f: x :}} {prefix} 0 100 0 do 0e 1000 0 do
            step a + x f+ loop fdrop loop ;  1 2e go"
        );
        let (mut whole, mut first) = (vm(true), vm(true));
        whole.eval(&program)?;
        first.begin_source("program.fs", &program)?;
        assert!(matches!(first.run(&mut Fuel(5000)), Stop::OutOfFuel));
        let mut second = moved(&mut first, vm(true));
        second.finish()?;
        assert_eq!(second.stack(), whole.stack());
        assert!(second.fuel_used().0 < whole.fuel_used().0, "{prefix}");
    }
    Ok(())
}

#[test]
fn the_documented_records_are_all_that_an_image_has() {
    for program in PROGRAMS {
        let mut forth = vm(true);
        forth.begin_source("program.fs", program).unwrap();
        drive(&mut forth, 500, |forth, _| {
            let image = forth.freeze().unwrap();
            assert_eq!(Node::of(&image).image(), image);
            false
        });
    }
}
