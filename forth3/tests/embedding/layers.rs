//! Forks that define words of their own, over a dictionary that they share.

use forth3::{Config, Forth, ThrowCode};

use crate::{code_of, printed, strict};

fn everything() -> Forth<()> {
    Forth::new((), Config::default()).unwrap()
}

#[test]
fn code_text_and_tokens_work_across_any_number_of_layers() {
    let mut forth = everything();
    forth.eval(": w0 0 ;  : f0 0e ;").unwrap();
    let mut older = Vec::new();
    for n in 1..=100 {
        let (last, padding) = (n - 1, "1 drop depth drop ".repeat(n * 7 % 40));
        let source = format!(
            r#": w{n} {padding} 3 0 do i 1 = if w{last} 1+ then loop ;
               : f{n} f{last} 0.5e f+ ;  : s{n} s" text {n}" ;  ' w{n} constant x{n}"#
        );
        forth.eval(&source).unwrap();
        // By turns the parent goes on, and the fork does.
        let fork = forth.fork(()).unwrap();
        older.push(if n % 30 < 20 {
            std::mem::replace(&mut forth, fork)
        } else {
            fork
        });
    }
    for (mut forth, n) in older.into_iter().zip(1..) {
        let half = (n + 1) / 2;
        let check = format!("w{n} . x{half} execute . f{n} f2* f>s . s{half} type s1 type see s1");
        forth.eval(&check).unwrap();
        let shown = format!("{n} {half} {n} text {half}text 1: s1 s\" text 1\" ;\n");
        assert_eq!(printed(&mut forth), shown);
        assert!(forth.find(&format!("w{}", n + 1)).is_none());
    }
}

#[test]
fn a_fork_can_change_what_it_inherited_and_no_one_else_sees() {
    let makers = ": plus does> @ 1+ ;  marker undo  : kept 1 ;  create last 5 ,";
    for (change, check, changed, unchanged) in [
        ("plus", "last 6 = .", "-1 ", "0 "),
        (
            "immediate",
            ": t last [ depth ] literal ; t . clearstack",
            "1 ",
            "0 ",
        ),
        ("undo", "[defined] kept .", "0 ", "-1 "),
        (
            "forget last : new 2 ;",
            "[defined] last . kept .",
            "0 1 ",
            "-1 1 ",
        ),
    ] {
        let mut parent = everything();
        parent.eval(makers).unwrap();
        let (mut fork, mut sibling) = (parent.fork(()).unwrap(), parent.fork(()).unwrap());
        fork.eval(change).unwrap();
        for (forth, shown) in [
            (&mut fork, changed),
            (&mut sibling, unchanged),
            (&mut parent, unchanged),
        ] {
            forth.eval(check).unwrap();
            assert_eq!(printed(forth), shown, "{change}");
        }
    }
}

#[test]
fn a_definition_survives_a_fork_in_the_middle_of_it() {
    let mut parent = everything();
    let mut forks = Vec::new();
    for line in [
        r#": greet s" hello " type"#,
        r#"[: ." there" ;] execute"#,
        ";",
    ] {
        parent.begin_line(line).unwrap();
        parent.finish().unwrap();
        forks.push(parent.fork(()).unwrap());
    }
    parent.eval("greet").unwrap();
    assert_eq!(printed(&mut parent), "hello there");
    let known = Vec::from_iter(forks.iter().map(|fork| fork.find("greet").is_some()));
    assert_eq!(known, [false, false, true]);
    assert_eq!(
        code_of(forks[0].eval(": new 1 0 / ; new")),
        ThrowCode::DIVISION_BY_ZERO
    );
}

#[test]
fn a_parent_that_forks_after_each_definition_grows_no_faster_than_its_words() {
    let used_by = |words: u32| {
        let (mut parent, mut forks) = (everything(), Vec::new());
        let mut fuel = 0;
        for n in 0..words {
            parent.eval(&format!(": w{n} {n} . ;")).unwrap();
            fuel += parent.fuel_used().0;
            forks.push(parent.fork(()).unwrap());
        }
        (parent.memory_used() as u64, fuel)
    };
    let (few, many) = (used_by(300), used_by(3000));
    assert!(
        many.0 < 10 * few.0 && many.1 < 15 * few.1,
        "{few:?} {many:?}"
    );
}

#[test]
fn a_host_can_mark_a_built_in_word_in_one_vm_alone() {
    let (mut marked, mut other) = (everything(), everything());
    marked.eval(": square dup * ;").unwrap();
    marked.mark_homonym("dup").unwrap();
    for (forth, shown) in [(&mut marked, "0 "), (&mut other, "-1 ")] {
        forth.eval(": dup 7 ; forget dup [defined] dup .").unwrap();
        assert_eq!(printed(forth), shown);
    }
    assert_eq!(marked.call::<i32>("square", 3).unwrap(), 9);
    assert_eq!(strict().memory_used(), strict().memory_used());
}
