//! Freezing and thawing with too little memory.

use std::sync::Arc;

use forth3::{Config, Error, Forth, Fuel, Stop, ThrowCode, WordSet, word_sets::*};

use crate::{allocator::failing, for_each_plan};

/// It spins inside inlined words, a `catch` and an open definition.
const PROGRAM: &str = r#"
    24 allocate throw constant room  marker undo  : step 1+ ;
    : spin 0 3000 0 do step loop ;  : inner {: n :} spin n + ;
    : outer s" 4 ' inner catch" evaluate ;  : late 1 if [ outer drop ] literal then ;  late answer"#;
const STALE: &str = ": spin 0 3004 0 do 1+ loop ;  marker undo  : one 1 ;
    : late undo 2 0 do i if spin one * then loop ;  late answer";

fn vm(sets: &'static [&'static WordSet]) -> Forth<()> {
    let mut forth = Forth::new((), Config::new(sets)).unwrap();
    forth.register("answer", || 42).unwrap();
    forth.register("secret", || 0).unwrap();
    forth.revoke("secret").unwrap();
    forth
}

fn paused(program: &str) -> Forth<()> {
    let mut forth = vm(const { &[&LOCALS, &MEMORY] });
    forth.begin_source("test.fs", program).unwrap();
    assert!(matches!(forth.run(&mut Fuel(2500)), Stop::OutOfFuel));
    forth
}

fn freeze(forth: &mut Forth<()>) -> Result<Vec<u8>, Error> {
    forth.freeze_with(|_| Ok(Some(Vec::new())))
}

#[track_caller]
fn finish(mut forth: Forth<()>) {
    forth.finish().unwrap();
    assert_eq!(forth.stack(), [3004, 42]);
}

#[test]
fn freezing_fails_and_the_job_carries_on() {
    for program in [PROGRAM, STALE] {
        for_each_plan(|plan| {
            let mut forth = paused(program);
            forth.hold(Arc::new(0)).unwrap();
            let (image, has_failed) = failing(plan, || freeze(&mut forth));
            match image {
                Ok(image) => forth.thaw_with(&image, |_| Ok(Arc::new(0))).unwrap(),
                Err(error) => assert_eq!(error.code(), ThrowCode::OUT_OF_MEMORY, "{plan:?}"),
            }
            finish(forth);
            has_failed
        });
    }
}

#[test]
fn thawing_fails_and_changes_nothing() {
    let image = freeze(&mut paused(PROGRAM)).unwrap();
    let template = vm(const { &[&LOCALS, &MEMORY, &STRING] });
    for_each_plan(|plan| {
        let mut forth = template.fork(()).unwrap();
        let (result, has_failed) = failing(plan, || forth.thaw(&image));
        if let Err(error) = result {
            assert_eq!(error.code(), ThrowCode::OUT_OF_MEMORY, "{plan:?}");
            forth.begin_line("3004 answer").unwrap();
        }
        finish(forth);
        has_failed
    });
}
