//! Words of the host's that call back into the script.

use std::{cmp::Ordering, panic, sync::Arc};

use forth3::{Config, Ending, Error, Forth, Fuel, Report, Stop, ThrowCode, Xt};

use crate::{code_of, printed, strict};

/// ( addr count xt -- ) It takes no notice of errors, as a comparator cannot return one.
fn sort(forth: &mut Forth<()>, address: i32, count: i32, less: Xt) -> Result<(), Error> {
    let (cells, _) = forth.bytes(address, count * 4)?.as_chunks();
    let mut cells = Vec::from_iter(cells.iter().map(|&cell| i32::from_le_bytes(cell)));
    cells.sort_by(|&a, &b| match forth.call(less, (a, b)) {
        Ok(true) => Ordering::Less,
        _ => Ordering::Equal,
    });
    let bytes = Vec::from_iter(cells.into_iter().flat_map(i32::to_le_bytes));
    forth.bytes_mut(address, count * 4)?.copy_from_slice(&bytes);
    Ok(())
}

fn with_callbacks() -> Forth<()> {
    let mut forth = strict();
    forth.register("sort", sort).unwrap();
    let apply = |forth: &mut Forth<()>, n: i32, xt: Xt| Ok::<i32, Error>(forth.call(xt, n)?);
    forth.register("apply", apply).unwrap();
    let attempt = |forth: &mut Forth<()>, xt: Xt| forth.call::<()>(xt, ()).is_ok();
    forth.register("attempt", attempt).unwrap();
    forth
        .eval("create items 3 , 1 , 2 ,  : .items 3 0 do items i cells + @ . loop ;")
        .unwrap();
    forth
}

#[test]
fn a_sort_uses_the_scripts_comparator_at_any_depth() {
    let mut forth = with_callbacks();
    let source = ": down  2 0 do 9 >r items 3 ['] > sort r> . loop ;  7 ' down catch . .items .";
    forth.eval(source).unwrap();
    assert_eq!(printed(&mut forth), "9 9 0 3 2 1 7 ");
    forth
        .eval(": twice ['] 2* apply ;  : nested ['] twice apply 1+ ;")
        .unwrap();
    assert_eq!(forth.call::<i32>("nested", 20).unwrap(), 41);
}

#[test]
fn a_throw_stops_at_the_word_which_may_pass_it_on() {
    let mut forth = with_callbacks();
    forth
        .eval(": junk 1 2 3e 5 >r 9 throw ;  8 ' junk attempt  4 ' junk ' apply catch")
        .unwrap();
    assert_eq!(
        (forth.stack().len(), forth.stack()[..2].to_vec()),
        (5, vec![8, 0])
    );
    assert_eq!((forth.stack()[4], forth.float_stack()), (9, &[][..]));
    forth
        .eval("clearstack  8 :noname 1 ; attempt  :noname : ; attempt oops  .  . .")
        .unwrap();
    assert_eq!(printed(&mut forth), "0 0 8 ");
}

#[cfg(feature = "optimiser")]
#[test]
fn an_error_that_is_passed_on_keeps_its_place() {
    let mut forth = with_callbacks();
    forth
        .begin_source("a.fs", ": bad\n 0 / ;\n: go\n ['] bad apply ;")
        .unwrap();
    forth.finish().unwrap();
    let report = forth.call::<i32>("go", 1).unwrap_err().to_string();
    assert_eq!(
        report,
        "a.fs:2: division by zero\n  stack: <2> 1 0\n  in bad at a.fs:2\n  from apply <- go at a.fs:4"
    );
}

#[test]
fn whatever_ends_the_job_ends_it_though_the_word_carries_on() {
    let run = |body: &str| -> (Result<Ending, Report>, String) {
        let mut forth = with_callbacks();
        forth
            .register("fail", || Err::<(), _>(Error::from(ThrowCode(7)).fatal()))
            .unwrap();
        let source = format!(": less {body} ;  :noname items 3 ['] less sort ; catch .( went on)");
        forth.begin_line(source).unwrap();
        let ending = forth.finish();
        let shown = printed(&mut forth);
        forth.eval("clearstack items 3 ' < sort .items").unwrap();
        assert_eq!(printed(&mut forth), "1 2 3 ");
        (ending, shown)
    };
    for (body, code) in [
        ("begin again", ThrowCode::OUT_OF_FUEL),
        ("fail", ThrowCode(7)),
        ("[: begin again ;] attempt", ThrowCode::OUT_OF_FUEL),
        ("begin 99 spaces again", ThrowCode::OUTPUT_LIMIT),
    ] {
        let (ending, shown) = run(body);
        assert_eq!((code_of(ending), shown.trim()), (code, ""), "{body}");
    }
    for (body, ending) in [("bye", Ending::Bye), ("quit", Ending::Finished)] {
        let (result, shown) = run(body);
        assert_eq!((result.unwrap(), &*shown), (ending, ""));
    }
}

#[test]
fn callbacks_share_the_jobs_fuel() {
    let mut forth = with_callbacks();
    forth
        .eval(": work 1000 0 do loop ;  : times 0 do ['] work attempt drop loop ;")
        .unwrap();
    forth.call::<()>("times", 100).unwrap();
    assert!((100_000..110_000).contains(&forth.fuel_used().0));
    assert_eq!(
        code_of(forth.call::<()>("times", 2000)),
        ThrowCode::OUT_OF_FUEL
    );
    assert!((1_000_000..1_000_100).contains(&forth.fuel_used().0));
}

#[test]
fn in_the_hosts_own_loop_a_word_may_overdraw_by_the_limit() {
    let mut forth = with_callbacks();
    forth
        .begin_line(": work 1000 0 do loop ;  : go 3000 0 do ['] work attempt drop loop ; go")
        .unwrap();
    let stop = std::iter::repeat_with(|| forth.run(&mut Fuel(500)));
    assert!(matches!(
        { stop }.find(|stop| !matches!(stop, Stop::OutOfFuel)),
        Some(Stop::Finished)
    ));

    forth.begin_line(":noname begin again ; attempt").unwrap();
    let Stop::Threw(report) = forth.run(&mut Fuel(500)) else {
        panic!("the callback was not stopped");
    };
    assert_eq!(report.code(), ThrowCode::OUT_OF_FUEL);
}

#[test]
fn they_nest_only_so_deep() {
    let mut forth = with_callbacks();
    let source = "defer again'  :noname 1 items +! action-of again' apply ; is again'  0 again'";
    let report = forth.eval(source).unwrap_err();
    assert_eq!(
        report.error().to_string(),
        "callbacks are nested too deeply"
    );
    assert_eq!(forth.variable::<i32>("items").unwrap(), 3 + 17);
}

#[test]
fn the_outer_calls_strings_and_handles_outlast_any_number_of_them() -> Result<(), Error> {
    let mut forth = strict();
    forth.register("each", |forth: &mut Forth<()>, xt: Xt| {
        let text = "x".repeat(1000);
        (0..5000)
            .try_for_each(|_| forth.call::<()>(xt, (&*text, Arc::new(1))))
            .map_err(Error::from)
    })?;
    forth.register("unwrap", |number: Arc<i32>| *number)?;
    forth.eval(": go ( addr len handle -- )  [: drop 2drop ;] each  unwrap . type ;")?;
    forth.call::<()>("go", ("outer", Arc::new(5)))?;
    assert_eq!(printed(&mut forth), "5 outer");
    Ok(())
}

#[test]
fn a_panic_inside_one_leaves_the_vm_usable() {
    let mut forth = with_callbacks();
    forth
        .register("bug", || -> i32 { panic::resume_unwind(Box::new(())) })
        .unwrap();
    let run = panic::AssertUnwindSafe(|| forth.eval("1 ' bug apply"));
    assert!(panic::catch_unwind(run).is_err());
    forth.eval("depth . 2 ' negate apply .").unwrap();
    assert_eq!(printed(&mut forth), "0 -2 ");
}

#[test]
fn a_closure_that_changes_itself_cannot_be_entered_twice() {
    let (mut forth, mut calls) = (Forth::new((), Config::strict()).unwrap(), 0);
    let counted = move |forth: &mut Forth<()>, xt: Xt| {
        calls += 1;
        forth
            .call::<()>(xt, ())
            .map(|()| calls)
            .map_err(Error::from)
    };
    forth.register_mut("counted", counted).unwrap();
    let again = forth.eval(":noname ['] noop counted drop ; counted");
    assert_eq!(code_of(again), ThrowCode::UNSUPPORTED);
    assert_eq!(
        forth
            .call::<i32>("counted", forth.find("noop").unwrap())
            .unwrap(),
        2
    );
}
