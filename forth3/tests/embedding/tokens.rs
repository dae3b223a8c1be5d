//! Execution tokens that outlive their words.

use forth3::{Config, Forth, ThrowCode, Xt};

use crate::{code_of, strict};

#[test]
fn a_token_fails_once_its_word_is_forgotten() {
    let mut forth = strict();
    forth.eval(": kept 1 ;  marker undo  : old 2 ;").unwrap();
    let (kept, old) = (forth.find("kept").unwrap(), forth.find("old").unwrap());
    for _ in 0..1000 {
        forth.eval("undo  marker undo  : new 3 ;").unwrap();
        assert_eq!(
            code_of(forth.call::<i32>(old, ())),
            ThrowCode::INVALID_ADDRESS
        );
        assert_eq!(
            code_of(forth.call::<i32>("execute", old)),
            ThrowCode::INVALID_ADDRESS
        );
        assert_eq!(forth.name_of(old), None);

        let new = forth.find("new").unwrap();
        forth.eval("' new").unwrap();
        assert_eq!(Xt(forth.pop().unwrap()), new);
        assert_eq!(forth.call::<i32>(new, ()).unwrap(), 3);
        assert_eq!(forth.call::<i32>("execute", kept).unwrap(), 1);
    }
}

#[test]
fn the_token_of_an_abandoned_definition_fails() {
    let mut forth = Forth::new(Xt(0), Config::strict()).unwrap();
    forth
        .register("remember", |kept: &mut Xt, xt: Xt| *kept = xt)
        .unwrap();
    forth.eval(":noname [ remember ] nonsense ;").unwrap_err();
    forth.eval(": other 3 ;").unwrap();
    assert_eq!(
        code_of(forth.call::<i32>(*forth.host(), ())),
        ThrowCode::INVALID_ADDRESS
    );
}

#[test]
fn tokens_stay_apart_in_a_large_dictionary_and_across_the_wrap() {
    let mut forth = Forth::new((), Config::default()).unwrap();
    let source = r#"
        : churn  70000 0 do s" marker m  5 constant five  ' five execute  m" evaluate  5 <> throw loop ;
        create tokens 70000 cells allot
        : fill-up  70000 0 do i s" constant c" evaluate  latestxt tokens i cells + ! loop ;
        : check  70000 0 do tokens i cells + @ execute i <> throw loop ;
        churn fill-up check"#;
    forth.eval(source).unwrap();
}
