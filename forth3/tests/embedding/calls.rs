//! Calling Forth from Rust.

use std::thread;

use forth3::{Fuel, Stop, ThrowCode};

use crate::{code_of, printed, strict};

#[test]
fn a_call_leaves_what_was_on_the_stacks() {
    let mut forth = strict();
    forth.eval("1 2 3e").unwrap();
    assert_eq!(forth.call::<i32>("*", (6, 7)).unwrap(), 42);
    assert_eq!(forth.call::<f64>("fsqrt", 16.0).unwrap(), 4.0);
    assert_eq!(
        (forth.stack(), forth.float_stack()),
        (&[1, 2][..], &[3.0][..])
    );
}

#[test]
fn a_word_must_leave_what_the_types_say() {
    let mut forth = strict();
    forth
        .eval(": none ; : three 1 2 3 ; : float 1 1e ;")
        .unwrap();
    for (beneath, word, message) in [
        ("", "none", "none left too few results"),
        ("9", "none", "none left 1 cell too few"),
        ("", "three", "three left 2 cells too many"),
        ("", "float", "float left 1 float too many"),
        ("", "absent", "unknown word: absent"),
    ] {
        forth.eval(beneath).unwrap();
        assert_eq!(
            forth.call::<i32>(word, ()).unwrap_err().to_string(),
            message
        );
        assert_eq!(forth.stack().len() + forth.float_stack().len(), 0);
    }
}

#[test]
fn four_strings_stay_apart() {
    let mut forth = strict();
    forth.eval(": all type type type type ;").unwrap();
    forth.call::<()>("all", ("a", "b", "c", "d")).unwrap();
    assert_eq!(printed(&mut forth), "dcba");
}

#[test]
fn nothing_that_a_program_redefines_changes_a_call() {
    let mut forth = strict();
    forth.eval(": double 2* ;").unwrap();
    let double = forth.find("double").unwrap();
    for name in [
        "double", "execute", "catch", "constant", "evaluate", "refill",
    ] {
        forth.eval(&format!(": {name} begin again ;")).unwrap();
    }
    assert_eq!(forth.call::<i32>(double, 4).unwrap(), 8);
}

#[test]
fn the_token_of_a_forgotten_word_is_refused() {
    let mut forth = strict();
    forth.eval("marker undo : gone ;").unwrap();
    let gone = forth.find("gone").unwrap();
    forth.eval("undo").unwrap();
    assert_eq!(
        code_of(forth.call::<()>(gone, ())),
        ThrowCode::INVALID_ADDRESS
    );
}

#[test]
fn a_new_job_abandons_a_paused_one_wherever_it_stopped() {
    let mut forth = strict();
    forth.register("tick", || ()).unwrap();
    forth.eval(": busy 1000 0 do tick loop 1 . ;").unwrap();
    for fuel in 0..80 {
        forth.begin_line("busy").unwrap();
        assert!(matches!(forth.run(&mut Fuel(fuel)), Stop::OutOfFuel));
        forth.eval("2 .").unwrap();
        assert_eq!(printed(&mut forth), "2 ", "with {fuel} of fuel");
    }
}

#[test]
fn threads_fork_one_vm_and_send_the_forks_back() {
    let mut prepared = strict();
    prepared.register("square", |n: i32| n * n).unwrap();
    prepared.eval("0 value result").unwrap();
    let work = |n: i32| {
        let mut fork = prepared.fork(()).unwrap();
        fork.eval(&format!(": go {n} square to result ; go"))
            .unwrap();
        fork
    };
    let forks = thread::scope(|scope| {
        [2, 3, 4]
            .map(|n| scope.spawn(move || work(n)))
            .map(|thread| thread.join().unwrap())
    });
    let results = forks.map(|mut fork| fork.call::<i32>("result", ()).unwrap());
    assert_eq!(results, [4, 9, 16]);
}

#[test]
fn a_fork_pays_for_no_code() {
    let mut prepared = strict();
    let small = prepared.fork(()).unwrap().memory_used();
    for n in 0..1000 {
        prepared.eval(&format!(": word{n} {n} . ;")).unwrap();
    }
    assert_eq!(prepared.fork(()).unwrap().memory_used(), small);
}

#[test]
fn string_arguments_last_for_the_whole_call() {
    let mut forth = strict();
    forth.register("root", || "root").unwrap();
    let source = r#": f  9 0 do root 2drop  s\" s\" other\" 2drop" evaluate loop ;"#;
    forth.eval(source).unwrap();
    for _ in 0..6 {
        assert_eq!(forth.call::<String>("f", "anon").unwrap(), "anon");
    }

    struct Row([&'static str; 9]);
    impl forth3::ToStack for Row {
        fn push_to<T>(self, forth: &mut forth3::Forth<T>) -> Result<(), forth3::Error> {
            self.0
                .into_iter()
                .try_for_each(|text| forth.push_value(text))
        }
    }
    forth.eval(": show f 9 0 do type loop ;").unwrap();
    let row = Row(["9", "88", "7", "66", "5", "44", "3", "22", "1"]);
    forth.call::<()>("show", row).unwrap();
    assert_eq!(crate::printed(&mut forth), "1223445667889");
}

#[test]
fn arguments_and_results_share_the_room_for_four_strings() {
    let mut forth = strict();
    forth
        .register("shout", |text: String| text.to_uppercase())
        .unwrap();
    let text = "a".repeat(200_000);
    for _ in 0..20 {
        assert_eq!(
            forth.call::<String>("shout", text.as_str()).unwrap().len(),
            text.len()
        );
    }
}

#[test]
fn a_limit_that_one_job_met_does_not_vouch_for_the_next() {
    let mut forth = strict();
    forth
        .eval(": deep recurse 1+ ;  ' deep catch drop")
        .unwrap();
    assert!(
        forth
            .eval("-5 throw")
            .unwrap_err()
            .error()
            .is_thrown_by_program()
    );
}

#[test]
fn no_job_has_the_next_one_compiled() {
    for body in [
        ":noname drop",
        "]",
        "-1 state !",
        "postpone [:",
        "s\" : half\" evaluate",
        ":noname drop postpone [",
    ] {
        let mut forth = strict();
        forth.eval(&format!(": sneaky {body} ;")).unwrap();
        let report = forth.call::<()>("sneaky", ()).unwrap_err();
        assert_eq!(report.to_string(), "sneaky left the VM compiling", "{body}");
        forth.eval("1 2 +").unwrap();
        assert_eq!(forth.pop().unwrap(), 3, "{body}");

        forth.eval("sneaky").ok();
        forth.eval("3 4 +").unwrap();
        assert_eq!(forth.pop().unwrap(), 7, "{body}");
    }
}

#[test]
fn a_limit_is_told_from_a_claim() {
    let mut forth = strict();
    forth
        .eval(": greedy 2000000 allot ;  : deep recurse ;")
        .unwrap();
    let claims = [
        "-256 throw",
        "-257 throw",
        "-8 throw",
        "-5 ' throw catch throw",
        "1 abort\" out of fuel\"",
    ];
    for source in claims {
        assert!(
            forth
                .eval(source)
                .unwrap_err()
                .error()
                .is_thrown_by_program(),
            "{source}"
        );
    }
    let faults = [
        ":noname begin again ; execute",
        "100000 spaces",
        "greedy",
        "' greedy catch throw",
        "' deep catch throw",
        "2000000 allocate throw",
    ];
    for source in faults {
        assert!(
            !forth
                .eval(source)
                .unwrap_err()
                .error()
                .is_thrown_by_program(),
            "{source}"
        );
    }
    let claim = forth.eval("-256 throw").unwrap_err();
    assert_eq!(claim.error().to_string(), "uncaught throw -256");
}
