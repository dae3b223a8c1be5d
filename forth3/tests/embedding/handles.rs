//! Rust objects in a program's hands.

use std::sync::Arc;

use forth3::{Config, Forth, ThrowCode};

use crate::{code_of, strict};

struct Sword(i32);
struct Shield;

fn armoury() -> Forth<()> {
    let mut forth = strict();
    forth
        .register("sword", |length: i32| Arc::new(Sword(length)))
        .unwrap();
    forth.register("shield", || Arc::new(Shield)).unwrap();
    forth
        .register("length", |sword: Arc<Sword>| sword.0)
        .unwrap();
    forth.register("discard", Forth::release).unwrap();
    forth
}

#[test]
fn forged_stale_and_wrongly_typed_handles_throw() {
    let mut forth = armoury();
    for (source, code) in [
        ("0 length", ThrowCode::INVALID_HANDLE),
        ("3 sword 1+ length", ThrowCode::INVALID_HANDLE),
        ("3 sword negate length", ThrowCode::INVALID_HANDLE),
        (
            "3 sword dup discard 4 sword drop length",
            ThrowCode::INVALID_HANDLE,
        ),
        ("shield dup discard discard", ThrowCode::INVALID_HANDLE),
        ("shield length", ThrowCode::TYPE_MISMATCH),
    ] {
        assert_eq!(code_of(forth.eval(source)), code, "{source}");
    }
}

#[test]
fn an_object_lives_until_its_last_handle_goes() {
    let (mut parent, sword) = (armoury(), Arc::new(Sword(9)));
    let watcher = Arc::downgrade(&sword);
    let handle = parent.hold(sword).unwrap();
    let mut child = parent.fork(()).unwrap();
    parent.release(handle).unwrap();
    assert_eq!(child.call::<i32>("length", handle).unwrap(), 9);
    drop(child);
    assert!(watcher.upgrade().is_none());
}

#[test]
fn an_argument_is_lent_for_one_call_however_that_ends() {
    let (mut forth, sword) = (armoury(), Arc::new(Sword(9)));
    let own = forth.hold(Arc::new(Sword(1))).unwrap();
    forth
        .eval("0 value kept  : keep dup to kept length swap length / ;")
        .unwrap();
    for _ in 0..1000 {
        assert_eq!(forth.call::<i32>("keep", (own, sword.clone())).unwrap(), 9);
        assert_eq!(
            code_of(forth.call::<()>("abort", sword.clone())),
            ThrowCode::ABORT
        );
    }
    assert_eq!(Arc::strong_count(&sword), 1);
    assert_eq!(
        code_of(forth.eval("kept length")),
        ThrowCode::INVALID_HANDLE
    );
}

#[test]
fn the_number_of_handles_is_limited() {
    let mut forth = armoury();
    forth.eval(": hoard 0 do shield drop loop ;").unwrap();
    forth
        .call::<()>("hoard", Config::strict().handles - 1)
        .unwrap();
    forth.eval("shield discard shield").unwrap();
    let report = forth.eval("shield").unwrap_err();
    assert_eq!(
        report.error().to_string(),
        "a program may hold at most 256 handles"
    );
}

/// A VM whose `open` and `open-by-hand` give handles to the returned object.
fn lender() -> (Forth<Arc<Shield>>, Arc<Shield>) {
    let shield = Arc::new(Shield);
    let mut forth = Forth::new(Arc::clone(&shield), Config::strict()).unwrap();
    forth
        .register("open", |shield: &mut Arc<Shield>| Arc::clone(shield))
        .unwrap();
    let by_hand = |forth: &mut Forth<Arc<Shield>>| forth.hold(Arc::clone(forth.host()));
    forth.register("open-by-hand", by_hand).unwrap();
    forth.register("use", |_: Arc<Shield>| ()).unwrap();
    forth.register("close", Forth::release).unwrap();
    (forth, shield)
}

#[test]
fn a_job_that_fails_gives_back_its_handles() {
    let (mut forth, shield) = lender();
    forth
        .eval(": pair open open ;  : spin begin again ;  : churn 1000 0 do open close loop ;")
        .unwrap();
    let failures = [
        "open 1 0 /",
        "open-by-hand open abort",
        "open drop nonsense",
        "open churn open spin",
        ":noname open >r 1 throw ; execute",
        ":noname begin open again ; execute",
    ];
    for source in failures {
        forth.eval(source).unwrap_err();
        assert_eq!(Arc::strong_count(&shield), 2, "{source}");
    }

    forth.call::<i32>("pair", ()).unwrap_err();
    forth.eval(": untidy open drop 1 ;").unwrap();
    forth.call::<()>("untidy", ()).unwrap_err();
    assert_eq!(Arc::strong_count(&shield), 2);

    forth.push_value(Arc::clone(&shield)).unwrap();
    forth.eval("open").unwrap();
    forth.eval("abort").unwrap_err();
    assert_eq!(Arc::strong_count(&shield), 2);

    forth.begin_line("open spin").unwrap();
    forth.run(&mut forth3::Fuel(1000));
    forth.eval("").unwrap();
    assert_eq!(Arc::strong_count(&shield), 2);
}

#[test]
fn a_failure_leaves_a_handle_whose_number_the_host_has() {
    let (mut forth, shield) = lender();
    let returned: i32 = forth.call("open", ()).unwrap();
    forth.eval("typo").unwrap_err();
    forth.eval("open").unwrap();
    let popped = forth.pop().unwrap();
    let held = forth.hold(Arc::clone(&shield)).unwrap();
    for handle in [popped, returned, held] {
        forth.call::<i32>("/", (handle, 0)).unwrap_err();
    }
    for handle in [popped, returned, held] {
        forth.call::<()>("use", handle).unwrap();
    }
}

#[test]
fn a_failure_leaves_the_handles_that_were_stored_or_are_the_hosts() {
    let (mut forth, shield) = lender();
    let hosts = forth.hold(Arc::clone(&shield)).unwrap();
    forth.eval("open 1+ constant disguised").unwrap();
    let source = "open constant a  variable b open b !  open abort";
    forth.eval(source).unwrap_err();
    forth
        .eval("9 allocate throw constant c  open c 1+ !  : d [ open ] literal ;  abort")
        .unwrap_err();

    forth
        .eval("a use  b @ use  c 1+ @ use  d use  disguised 1- use")
        .unwrap();
    forth.object::<Shield>(hosts).unwrap();
    assert_eq!(Arc::strong_count(&shield), 2 + 6);
}
