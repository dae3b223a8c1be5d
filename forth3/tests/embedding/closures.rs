//! Words that the host registers, and the errors that they give.

use std::{fmt, io, panic};

use forth3::{Config, Error, Forth, FromStack, ThrowCode, ToStack, Xt};

use crate::{code_of, printed, strict};

#[test]
fn arguments_and_results_follow_the_order_of_a_stack_comment() {
    let mut forth = strict();
    let mix = |a: i32, x: f64, d: i64, text: String, b: u8| (b, format!("{a} {x} {d} {text}"), -x);
    forth.register("mix", mix).unwrap();
    forth
        .eval(r#"1 2.5e -3. s" four" 5 mix type space . f."#)
        .unwrap();
    assert_eq!(printed(&mut forth), "1 2.5 -3 four 5 -2.5 ");
}

#[test]
fn every_type_survives_a_round_trip_at_its_extremes() {
    fn check<V: ToStack + FromStack + Clone + PartialEq + fmt::Debug + 'static>(values: [V; 2]) {
        let mut forth = strict();
        forth.register("same", |value: V| value).unwrap();
        for value in values {
            assert_eq!(forth.call::<V>("same", value.clone()).unwrap(), value);
        }
    }
    macro_rules! numbers {
        ($($type:ty),*) => { $(check([<$type>::MIN, <$type>::MAX]);)* };
    }
    numbers!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, char);
    check([0, i32::MAX as usize]);
    check([false, true]);
    check([String::new(), "naïve".into()]);
    check([vec![], vec![0u8, 255]]);
    check([None, Some((1, 2.0))]);
    check([(1, 2, 3, 4, 5, 6, 7, 8); 2]);
}

#[test]
fn a_value_that_does_not_fit_its_type_throws() {
    let mut forth = strict();
    forth.register("byte", |_: u8| ()).unwrap();
    forth.register("size", |_: usize| usize::MAX).unwrap();
    forth.register("letter", |_: char| ()).unwrap();
    forth.register("text", |_: String| ()).unwrap();
    forth.register("token", |_: Xt| ()).unwrap();
    for (source, message) in [
        ("256 byte", "256 is out of range for u8"),
        ("-1 size", "-1 is out of range for usize"),
        ("1 size", "is out of range for i32"),
        ("$d800 letter", "55296 is out of range for char"),
        (r#"s\" \xff" text"#, "the string is not UTF-8"),
        ("pad -1 text", "invalid memory address"),
        ("5 token", "invalid execution token"),
        ("byte", "stack underflow"),
    ] {
        let error = Error::from(forth.eval(source).unwrap_err()).to_string();
        assert!(error.ends_with(message), "{source}: {error}");
    }
}

#[test]
fn a_closure_may_take_the_context_or_the_vm() {
    // The context may borrow.
    let mut total = 0;
    let mut forth = Forth::new(&mut total, Config::strict()).unwrap();
    forth
        .register("add", |total: &mut &mut i32, n: i32| **total += n)
        .unwrap();
    let show = |forth: &mut Forth<&mut i32>, width: u8| {
        let (total, width) = (**forth.host(), usize::from(width));
        write!(forth.output(), "{total:width$}")
    };
    forth.register("show", show).unwrap();
    forth.eval("3 add 4 add 3 show").unwrap();
    assert_eq!(printed(&mut forth), "  7");
}

#[test]
fn a_name_that_no_program_could_type_is_refused() {
    let mut forth = strict();
    for name in ["", "two words", "line\n", &"x".repeat(256)] {
        let error = forth.register(name, || ()).unwrap_err();
        assert_eq!(error.code(), ThrowCode::INVALID_ARGUMENT);
    }
    forth.register(&"x".repeat(255), || 1).unwrap();
    assert_eq!(forth.call::<i32>(&*"X".repeat(255), ()).unwrap(), 1);
}

#[test]
fn no_word_is_added_in_the_middle_of_a_definition() {
    let mut forth = strict();
    forth.begin_line(": open").unwrap();
    forth.finish().unwrap();
    let error = forth.register("late", || ()).unwrap_err();
    assert_eq!(error.code(), ThrowCode::COMPILER_NESTING);
}

#[test]
fn a_fork_and_its_parent_add_words_apart() {
    let mut parent = strict();
    parent.register("shared", || 1).unwrap();
    let mut child = parent.fork(()).unwrap();
    parent.register("own", || 2).unwrap();
    child.register("own", || 3).unwrap();
    for forth in [&mut parent, &mut child] {
        forth.eval("shared own").unwrap();
    }
    assert_eq!([parent.stack(), child.stack()], [[1, 2], [1, 3]]);
}

fn failing() -> Forth<()> {
    let mut forth = strict();
    let denied = || io::Error::from(io::ErrorKind::PermissionDenied);
    forth
        .register("own", move || Err::<(), _>(denied()))
        .unwrap();
    forth.register("text", || Err::<(), _>("no luck")).unwrap();
    forth
        .register("code", || Err::<(), _>(ThrowCode(7)))
        .unwrap();
    let coded = move || Err::<(), _>(Error::host(denied()).with_code(ThrowCode(13)));
    forth.register("coded", coded).unwrap();
    let fatal = move || Err::<(), _>(Error::host(denied()).fatal());
    forth.register("fatal", fatal).unwrap();
    forth
}

#[test]
fn a_program_sees_the_code_of_a_host_error() {
    let mut forth = failing();
    forth
        .eval("' own catch ' text catch ' code catch ' coded catch")
        .unwrap();
    assert_eq!(forth.stack(), [-259, -259, 7, 13]);
}

#[test]
fn the_host_gets_its_own_error_back() {
    let mut forth = failing();
    for source in ["own", "coded", "' own catch throw", "' fatal catch drop"] {
        let report = forth.eval(source).unwrap_err();
        let kind = report.error().downcast_ref().map(io::Error::kind);
        assert_eq!(kind, Some(io::ErrorKind::PermissionDenied), "{source}");
    }
    let report = forth.eval(": try text ; try").unwrap_err();
    assert!(report.error().downcast_ref::<io::Error>().is_none());
    let compact = report.compact().to_string();
    assert!(compact.contains(": no luck\nin text <- try"), "{compact}");
}

#[test]
fn a_word_runs_forth_code_after_itself_and_never_inside() {
    let mut forth = strict();
    forth
        .register("inside", |forth: &mut Forth<()>| forth.eval("1"))
        .unwrap();
    forth.register("after", Forth::begin_execute).unwrap();
    let report = forth.eval("inside").unwrap_err();
    assert!(report.to_string().contains("use begin_execute"));
    forth.eval(": a 5 ['] negate after 1+ ; a").unwrap();
    assert_eq!(forth.stack(), [-4]);
}

#[test]
fn a_closure_that_panics_leaves_the_vm_usable() {
    let mut forth = strict();
    forth
        .register("bug", || -> i32 { panic::resume_unwind(Box::new(())) })
        .unwrap();
    let run = panic::AssertUnwindSafe(|| forth.eval(": a bug 1 . ; a"));
    assert!(panic::catch_unwind(run).is_err());
    assert_eq!(code_of(forth.eval("2 . drop")), ThrowCode::STACK_UNDERFLOW);
    assert_eq!(printed(&mut forth), "2 ");
}

#[test]
fn strings_are_lent_from_wherever_they_are() {
    let mut forth = Forth::new(Vec::new(), Config::strict()).unwrap();
    let address = |text: &[u8]| text.as_ptr() as u64;
    forth.register("address", address).unwrap();
    let note =
        |notes: &mut Vec<String>, a: &str, n: i32, b: &[u8]| notes.push(format!("{a}{n}{b:?}"));
    forth.register("note", note).unwrap();
    forth
        .eval(r#": a s" literal" ;  create b 1 c, 255 c,  a 5 b 2 note  s" " 6 0 0 note"#)
        .unwrap();
    assert_eq!(forth.host(), &["literal5[1, 255]", "6[]"]);

    let b = forth.call("b", ()).unwrap();
    let own = address(forth.bytes(b, 2).unwrap());
    assert_eq!(forth.call::<u64>("address", (b, 2)).unwrap(), own);
    assert_eq!(
        code_of(forth.eval("b 2 0 a note")),
        ThrowCode::TYPE_MISMATCH
    );
    assert_eq!(
        code_of(forth.eval("a 0 7 1 note")),
        ThrowCode::INVALID_ADDRESS
    );
}

#[test]
fn forks_on_many_threads_take_turns_at_a_closure_that_changes() {
    let (mut forth, mut total) = (strict(), 0);
    let add = move |text: &str| {
        total += text.len();
        total
    };
    forth.register_mut("add", add).unwrap();
    forth
        .eval(r#": many 1000 0 do s" ab" add drop loop ;"#)
        .unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| forth.fork(()).unwrap().eval("many").unwrap());
        }
    });
    assert_eq!(forth.call::<usize>("add", "").unwrap(), 8000);
}
