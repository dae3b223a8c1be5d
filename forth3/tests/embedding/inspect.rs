//! What a host can learn of a script: its words, its variables, its fuel and where it failed.

use forth3::{Config, DefinitionKind, Error, Forth, Fuel, Stop, ThrowCode};

use crate::{printed, strict};

#[test]
fn a_script_has_only_its_own_words_listed() -> Result<(), Error> {
    let mut prepared = Forth::new((), Config::default())?;
    prepared.eval("marker undo  : shared ;")?;
    let mut tenant = prepared.fork(())?;
    let names =
        |forth: &Forth<()>| Vec::from_iter(forth.definitions().map(|it| it.name.to_owned()));
    assert_eq!((names(&tenant).len(), names(&prepared).len()), (0, 2));

    tenant.eval(": a ;  fvariable B  : a [: ;] create does> ;  1. 2constant c  defer d")?;
    tenant.register("hosts", || ())?;
    let _child = tenant.fork(())?;
    tenant.eval("1 value e  : broken oops ;").unwrap_err();
    assert_eq!(names(&tenant), ["B", "a", "c", "d", "e"]);
    use DefinitionKind::{Colon, Constant, Other, Value, Variable};
    let kinds = Vec::from_iter(tenant.definitions().map(|word| word.kind));
    assert_eq!(kinds, [Variable, Colon, Constant, Other, Value]);

    let mut tenant = prepared.fork(())?;
    tenant.eval("undo  : fresh ;")?;
    assert_eq!(names(&tenant), ["fresh"]);
    Ok(())
}

#[test]
fn variables_of_every_shape_are_read_and_set() -> Result<(), Error> {
    let mut forth = strict();
    forth.eval(
        "variable v  2variable dv  fvariable fv  1 value x  1. 2value dx  1e fvalue fx
         -5 constant k  -6. 2constant dk  2.5e fconstant fk  create made 7 ,
         create hollow  : between ;  variable neighbour  create empty",
    )?;
    for name in ["v", "X", "made"] {
        forth.set_variable(name, -9)?;
        assert_eq!((forth.variable(name)?, forth.variable(name)?), (-9, true));
    }
    for name in ["dv", "dx"] {
        forth.set_variable(name, 1_i64 << 40)?;
        assert_eq!(forth.variable::<u64>(name)?, 1 << 40);
    }
    ["fv", "fx"]
        .into_iter()
        .try_for_each(|name| forth.set_variable(name, 0.5))?;
    forth.eval("v @ . x . dv 2@ d. dx d. fv f@ fx f+ f>s .")?;
    assert_eq!(printed(&mut forth), "-9 -9 1099511627776 1099511627776 1 ");
    let constants = (
        forth.variable("k")?,
        forth.variable("dk")?,
        forth.variable("fk")?,
    );
    assert_eq!(constants, (-5, -6_i64, 2.5));

    assert!(forth.set_variable("made", 0.5).is_err());
    for (name, message) in [
        ("k", "a constant cannot change: k"),
        ("dv", "dv holds a double cell, not a cell"),
        ("dup", "not a variable: dup"),
        ("empty", "not a variable: empty"),
        ("hollow", "not a variable: hollow"),
        ("absent", "unknown word: absent"),
    ] {
        assert_eq!(
            forth.set_variable(name, 1).unwrap_err().to_string(),
            message
        );
    }
    Ok(())
}

#[test]
fn the_fuel_used_is_the_last_jobs_however_it_was_run() -> Result<(), Error> {
    let mut forth = strict();
    forth.register("slow", |forth: &mut Forth<()>| forth.burn(500))?;
    forth.eval(": work 30000 0 do loop slow ;")?;
    forth.call::<()>("work", ())?;
    let used = forth.fuel_used();
    assert!((30_500..30_520).contains(&used.0), "{used:?}");

    forth.begin_execute(forth.find("work").unwrap())?;
    assert_eq!(forth.fuel_used(), Fuel(0));
    while let Stop::OutOfFuel = forth.run(&mut Fuel(777)) {}
    assert!(forth.fuel_used().0.abs_diff(used.0) < 5);

    forth.set_fuel_limit(Some(used));
    forth.call::<()>("noop", ())?;
    assert!(forth.fuel_used() < Fuel(5));
    forth.set_fuel_limit(Some(Fuel(1000)));
    assert_eq!(
        forth.call::<()>("work", ()).unwrap_err().code(),
        ThrowCode::OUT_OF_FUEL
    );
    assert_eq!(forth.fuel_used(), Fuel(1000));
    Ok(())
}

#[cfg(feature = "optimiser")]
mod places {
    use super::*;

    fn load(forth: &mut Forth<()>, name: &str, text: &str) {
        forth.begin_source(name, text).unwrap();
        forth.finish().unwrap();
    }

    /// In each, the line that fails when `go` is called with one cell has a `\ !`.
    const FAULTS: &[&str] = &[
        ": go\n 1+\n 0 / \\ !\n 2 + ;",
        "variable v\n: keep\n 1 v !\n v 7 ! \\ !\n;\n: go keep ;",
        ": go\n drop\n drop \\ !\n drop\n drop ;",
        ": two drop drop ; \\ !\n: go\n two\n drop ;",
        ": go\n 1e fdrop\n fdrop \\ !\n fdrop ;",
        ": go dup 0= if\n exit\n then 5 throw \\ !\n ;",
        ": go {: n :} 3 0 do\n i 2 = if leave\n then n i / drop \\ !\n loop ;",
        ": go\n 1+\n begin again \\ !\n ;",
        ": go\n 1 abort\" no\" \\ !\n 2 ;",
        ": go\n 0 5 type \\ !\n ;",
        ": go\n refuse \\ !\n ;",
        ": maker create does>\n drop\n 0 mod ; \\ !\n maker made\n: go made ;",
        "defer hook\n:noname\n 0 @ ; \\ !\n is hook\n: go\n hook ;",
        ": go [:\n 0 c@ \\ !\n ;] dup drop\n execute ;",
        ": go dup if\n 1- recurse\n else 0 / \\ !\n then ;",
        ": go\n s\" nonsense\" evaluate \\ !\n ;",
        ": /0 postpone / ; immediate\n: go\n 0 /0 \\ !\n ;",
        ": go\n >r \n ; \\ !",
        "\u{feff}: go\r\n\t0 / \\ !\r\n;",
    ];

    #[test]
    fn an_error_from_a_call_gives_the_line_that_failed() {
        for (source, optimise) in FAULTS.iter().flat_map(|it| [(it, true), (it, false)]) {
            let mut config = Config::strict();
            config.optimise = optimise;
            let mut prepared = Forth::new((), config).unwrap();
            prepared.register("refuse", || Err::<(), _>("no")).unwrap();
            load(&mut prepared, "prelude.fs", ": unused 1 ;");
            let mut forth = prepared.fork(()).unwrap();
            load(&mut forth, "rules.fs", source);

            let report = forth.fork(()).unwrap().call::<()>("go", 1).unwrap_err();
            let line = source
                .lines()
                .position(|line| line.contains("\\ !"))
                .unwrap()
                + 1;
            let expected = format!("rules.fs:{line}: ");
            assert!(
                report.to_string().starts_with(&expected),
                "{source}\n{report}"
            );
            assert_eq!(report.location().unwrap().line as usize, line);
        }
    }

    #[test]
    fn each_frame_has_its_own_file_and_line_inlined_or_not() {
        for filler in ["", &"here drop ".repeat(30)] {
            let mut prepared = strict();
            load(
                &mut prepared,
                "prelude.fs",
                &format!("\n: share {filler}\n / ;"),
            );
            let mut forth = prepared.fork(()).unwrap();
            load(
                &mut forth,
                "rules.fs",
                "marker gone : a ; gone\n: split\n 0\n share\n;\n: go split ;",
            );
            assert_eq!(
                forth.call::<i32>("go", 1).unwrap_err().to_string(),
                "prelude.fs:3: division by zero\n  stack: <2> 1 0\n  in share at prelude.fs:3\n  from split at rules.fs:4\n  from go at rules.fs:6"
            );
        }
    }
}
