//! Fails each allocation in turn: once alone, and once with all that follow it. A job must then do
//! what it always does or say that memory ran out, and the VM must work afterwards.

mod allocator;
#[path = "../words/disk.rs"]
mod disk;
#[cfg(feature = "freeze")]
mod freezing;
mod tenants;

use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Waker},
};

use allocator::{Plan, failing, spared};
use disk::Disk;
use forth3::{Config, Error, Forth, Fuel, Report, Stop, ThrowCode};

/// What a lack of memory may be thrown as.
const LACKS: [ThrowCode; 3] = [
    ThrowCode::OUT_OF_MEMORY,
    ThrowCode::ALLOCATE_FAILED,
    ThrowCode::RESIZE_FAILED,
];

const LIBRARY: &str = "
    variable total  7 total !  64 allocate throw constant room  11 room !
    : square dup * ;  s\" tea\" s\" drink\" replaces  1 loads +!";

const CHECK: &str =
    "decimal only forth definitions  : cube dup square * ;  total @ cube . room @ .";

/// Calls `attempt` with every plan, until it says that no allocation failed.
fn for_each_plan(mut attempt: impl FnMut(Plan) -> bool) {
    for plan in [Plan::Only, Plan::AllFrom] {
        let allocations = (0..).take_while(|&number| attempt(plan(number))).count();
        assert!(allocations > 0, "nothing was allocated");
    }
}

struct Host {
    forth: Forth<()>,
    disk: Disk,
}

impl Host {
    fn around(forth: Forth<()>) -> Self {
        let mut disk = Disk::default();
        for (path, text) in [
            ("lib/first.fs", "require second.fs\n: first\n  second 1+ ;"),
            ("lib/second.fs", "1 loads +!  : second 41 ;\n"),
            (
                "broken.fs",
                "include lib/first.fs\n: broken first 0 / ; broken",
            ),
        ] {
            disk.files.insert(path.into(), text.into());
        }
        Self { forth, disk }
    }

    /// Gives what the source printed.
    fn run(&mut self, source: &str) -> Result<String, Report> {
        let (mut printed, mut fault) = (String::new(), None);
        self.forth.begin_source("test.fs", source)?;
        loop {
            let stop = self.forth.run(&mut Fuel(1000));
            spared(|| printed += &String::from_utf8_lossy(&self.forth.output().take()));
            match stop {
                Stop::Finished => return fault.map_or(Ok(printed), Err),
                Stop::Threw(report) => fault = Some(report),
                Stop::File(request) => at_once(self.forth.serve_file(request, &mut self.disk)),
                Stop::Terminal(request) => {
                    at_once(self.forth.serve_terminal(request, &mut forth3::Absent))
                }
                _ => {}
            }
        }
    }

    #[track_caller]
    fn check_usable(&mut self, plan: Plan) {
        assert!(!self.forth.is_defining(), "{plan:?}");
        assert_eq!(self.disk.sources, [], "{plan:?}");
        let printed = self.run(CHECK).map_err(|report| report.to_string());
        assert_eq!(printed.as_deref(), Ok("343 11 "), "{plan:?}");
    }
}

/// An executor would allocate.
fn at_once(work: impl Future<Output = ()>) {
    let mut context = Context::from_waker(Waker::noop());
    assert!(pin!(work).poll(&mut context).is_ready());
}

fn prepared() -> Forth<()> {
    let mut forth = Forth::new((), Config::default()).unwrap();
    forth.eval("variable loads").unwrap();
    forth.eval(LIBRARY).unwrap();
    forth
}

/// Runs `source` in a new fork under every plan. With enough memory it gives `usual`.
#[track_caller]
fn check(source: &str, usual: Result<&str, ThrowCode>) {
    let parent = prepared();
    for_each_plan(|plan| {
        let mut host = Host::around(parent.fork(()).unwrap());
        let (result, has_failed) = failing(plan, || host.run(source));
        let outcome = result.as_deref().map_err(Report::code);
        if !(has_failed && outcome.is_err_and(|code| LACKS.contains(&code))) {
            assert_eq!(outcome, usual, "{plan:?} gave {result:?}");
        }
        host.check_usable(plan);
        has_failed
    });
    Host::around(parent).check_usable(Plan::Only(0));
}

#[test]
fn compiling() {
    check(
        r#": sum 0 swap 0 ?do i square + i 5 > if leave then loop ;
        : name case 1 of s" one" endof 2 of c" two" count endof s\" \x41" rot endcase ;
        : scaled {: n f: x | y :} n s>f x f* [: 2e f* ;] execute f>s ;
        : spill 0 begin 2dup > while dup >r 1+ repeat drop begin dup while 1- rdrop repeat ;
        10 sum .  2 name type  3 1.5e scaled .  3 spill ."#,
        Ok("91 two9 0 "),
    );
}

#[test]
fn defining_and_forgetting() {
    check(
        r#"marker clean  : row create cells allot does> swap cells + ;  100000 row table
        5 value five  2e fconstant two  defer act  :noname five 1+ ; is act  synonym sq square
        begin-structure point field: x field: y end-structure
        vocabulary mine  also mine definitions  : area formula" two×five" f>s ;
        act sq 9 table !  9 table @ . area . point .
        : long [ pad 5000 ] sliteral ;  clean"#,
        Ok("36 10 8 "),
    );
}

#[test]
fn the_heap_and_strings() {
    check(
        r#"600000 allocate throw  700000 resize throw  free throw
        s" green %drink%" pad 80 substitute dup 0 min throw drop type space
        12345. <# #s #> type space  1e 8e f/ f.  see square"#,
        Ok("green tea 12345 0.125 : square dup * ;\n"),
    );
}

#[test]
fn inspecting() {
    let source = "vocabulary mine  also mine definitions  : one 1 ;  defer act  ' one is act
        words  order  see act  see dup  help dup  help heap  room 4 dump  1 2 .s  dict  panic";
    let usual = Host::around(prepared()).run(source).unwrap();
    assert!(usual.starts_with("act one\nsearch: mine forth"), "{usual}");
    check(source, Ok(&usual));
}

#[test]
fn files() {
    check(
        r#"s" notes" r/w create-file throw value notes
        s" one" notes write-line throw  s" two" notes write-file throw
        0. notes reposition-file throw  pad 80 notes read-line throw drop pad swap type
        notes file-size throw d.  notes flush-file throw  notes close-file throw
        s" notes" s" kept" rename-file throw  s" kept" slurp-file type
        s" kept" delete-file throw"#,
        Ok("one7 one\ntwo"),
    );
}

#[test]
fn including() {
    let source = "require lib/first.fs  require lib/second.fs  first . loads ?";
    check(source, Ok("42 2 "));
}

#[test]
fn blocks() {
    check(
        r#"1 buffer dup 1024 blank s" 6 square ." rot swap move update flush  1 load"#,
        Ok("36 "),
    );
}

#[test]
fn errors_and_their_reports() {
    for (source, code) in [
        ("include broken.fs", ThrowCode::DIVISION_BY_ZERO),
        ("include missing.fs", ThrowCode::NO_SUCH_FILE),
        (": fourth sqaure square ;", ThrowCode::UNKNOWN_WORD),
        (": open 1 if", ThrowCode::UNEXPECTED_END),
        (": crossed begin then ;", ThrowCode::CONTROL_MISMATCH),
        ("1.5 f.", ThrowCode::FLOAT_STACK_UNDERFLOW),
        ("formula\" 2×(3+\"", ThrowCode::INVALID_FORMULA),
        (
            ": no 1 abort\" no\" ;  ' no catch throw",
            ThrowCode::ABORT_MESSAGE,
        ),
    ] {
        check(source, Err(code));
    }
}

#[test]
fn a_failed_definition_leaves_nothing() {
    let parent = prepared();
    for source in [
        ": thing s\" text\" [: 1 ;] ;",
        "variable thing",
        "1e fvalue thing",
        "marker thing",
    ] {
        for_each_plan(|plan| {
            let mut forth = parent.fork(()).unwrap();
            let before: i32 = forth.call("here", ()).unwrap();
            let (result, has_failed) = failing(plan, || forth.eval(source));
            if forth.find("thing").is_none() {
                assert_eq!(result.unwrap_err().code(), ThrowCode::OUT_OF_MEMORY);
                let after: i32 = forth.call("here", ()).unwrap();
                assert_eq!(after, before, "{source} {plan:?}");
            } else {
                forth.eval("thing").unwrap();
            }
            has_failed
        });
    }
}

#[test]
fn forking() {
    let mut parent = prepared();
    let handle = parent.hold(Arc::new("sword")).unwrap();
    for_each_plan(|plan| {
        let (child, has_failed) = failing(plan, || parent.fork(()));
        match child {
            Ok(child) => {
                assert_eq!(*child.object::<&str>(handle).unwrap(), "sword");
                Host::around(child).check_usable(plan);
            }
            Err(error) => assert!(
                has_failed && error.code() == ThrowCode::OUT_OF_MEMORY,
                "{plan:?} gave {error}"
            ),
        }
        has_failed
    });
    Host::around(parent).check_usable(Plan::Only(0));
}

#[test]
fn starting() {
    for_each_plan(|plan| {
        let (forth, has_failed) = failing(plan, || Forth::new((), Config::new(&[])));
        match forth {
            Ok(mut forth) => assert_eq!(forth.call::<i32>("*/", (6, 14, 2)).unwrap(), 42),
            Err(error) => assert!(
                has_failed && error.code() == ThrowCode::OUT_OF_MEMORY,
                "{plan:?} gave {error}"
            ),
        }
        has_failed
    });
}

#[test]
fn a_fatal_error_stays_fatal() {
    let mut parent = prepared();
    let stop = |_: &mut Forth<()>| Err(Error::new(ThrowCode(1), "enough").fatal());
    parent.add_builtin("stop", stop).unwrap();
    parent
        .eval(": sly ['] stop catch dup 1 = if 1+ then throw ;")
        .unwrap();
    for_each_plan(|plan| {
        let mut forth = parent.fork(()).unwrap();
        let (result, has_failed) = failing(plan, || forth.call::<()>("sly", ()));
        let code = result.unwrap_err().code();
        assert!(
            code == ThrowCode(1) || has_failed && code == ThrowCode::OUT_OF_MEMORY,
            "{plan:?} gave {code}"
        );
        has_failed
    });
}
