//! Taking words away.

use forth3::{Config, Error, Forth, ThrowCode, Xt};

use crate::{code_of, printed};

const WRAPPERS: &str = r#"
    : direct  secret ;
    : by-token  ['] secret execute ;
    : caught  ['] secret catch throw ;
    : macro  postpone secret ; immediate
    : other-macro  ['] secret compile, ; immediate
    synonym alias-of secret
    : apply execute ;  defer hook  ' secret is hook  ' secret constant leaked"#;

/// The context counts the calls of `secret`.
fn sandbox() -> (Forth<u32>, Xt) {
    let mut forth = Forth::new(0, Config::default()).unwrap();
    forth.set_fuel_limit(Some(forth3::Fuel(100_000)));
    forth
        .register("secret", |calls: &mut u32| *calls += 100)
        .unwrap();
    forth
        .register("SECRET", |calls: &mut u32| *calls += 1)
        .unwrap();
    forth.eval(WRAPPERS).unwrap();
    let xt = forth.find("secret").unwrap();
    forth.revoke("Secret").unwrap();
    (forth, xt)
}

#[test]
fn wrappers_still_work() {
    for source in [
        "direct",
        "by-token",
        "caught",
        ": t macro ; t",
        ": t other-macro ; t",
        "alias-of",
        ": t alias-of ; t",
        "' alias-of execute",
    ] {
        let mut fork = sandbox().0.fork(0).unwrap();
        fork.eval(source).unwrap();
        assert_eq!((*fork.host(), fork.stack()), (1, &[][..]), "{source}");
    }
}

#[test]
fn no_name_or_token_reaches_it() {
    let (forth, xt) = sandbox();
    for (source, code) in [
        ("secret", ThrowCode::UNKNOWN_WORD),
        (": t secret ;", ThrowCode::UNKNOWN_WORD),
        ("' secret", ThrowCode::UNKNOWN_WORD),
        (r#"s" secret" evaluate"#, ThrowCode::UNKNOWN_WORD),
        (": t postpone secret ;", ThrowCode::UNKNOWN_WORD),
        ("synonym t secret", ThrowCode::UNKNOWN_WORD),
        ("help secret", ThrowCode::UNKNOWN_WORD),
        ("leaked execute", ThrowCode::INVALID_ADDRESS),
        ("leaked 1- execute", ThrowCode::INVALID_ADDRESS),
        ("leaked catch throw", ThrowCode::INVALID_ADDRESS),
        ("leaked apply", ThrowCode::INVALID_ADDRESS),
        ("hook", ThrowCode::INVALID_ADDRESS),
        ("leaked alias t", ThrowCode::INVALID_ADDRESS),
        ("leaked name>interpret", ThrowCode::INVALID_ADDRESS),
        (": t [ leaked compile, ] ;", ThrowCode::INVALID_ADDRESS),
        (
            ": t [ leaked ] literal execute ; t",
            ThrowCode::INVALID_ADDRESS,
        ),
        (
            ": t [ leaked ] literal catch throw ; t",
            ThrowCode::INVALID_ADDRESS,
        ),
        (
            ": m [ leaked ] literal compile, ; immediate  : t m ;",
            ThrowCode::INVALID_ADDRESS,
        ),
    ] {
        let mut fork = forth.fork(0).unwrap();
        assert_eq!(
            (code_of(fork.eval(source)), *fork.host()),
            (code, 0),
            "{source}"
        );
    }
    let mut fork = forth.fork(0).unwrap();
    assert_eq!(code_of(fork.call::<()>(xt, ())), ThrowCode::INVALID_ADDRESS);
    fork.eval("words builtins  :noname name>string type true ; forth-wordlist traverse-wordlist")
        .unwrap();
    assert!(!printed(&mut fork).to_lowercase().contains("secret"));
    assert!(fork.eval("secrat").unwrap_err().suggestion().is_none());
    assert!(!fork.names().any(|name| name.eq_ignore_ascii_case("secret")));
}

#[test]
fn every_token_that_a_script_can_run_has_a_name_that_it_can_see() {
    let mut forth = Forth::new((), Config::default()).unwrap();
    for name in ["evaluate", "included", "emit"] {
        forth.revoke(name).unwrap();
    }
    let first = forth.find("if").unwrap().0;
    let tokens = (first..first + 2000).map(Xt);
    let mut usable = Vec::from_iter(tokens.filter_map(|xt| forth.name_of(xt)));
    usable.reverse();
    assert_eq!(usable, Vec::from_iter(forth.names()));
    assert!(!usable.contains(&"(begin-string)") && !usable.contains(&"emit"));
    forth.eval("cr 5 .").unwrap();
    assert_eq!(printed(&mut forth), "\n5 ");
}

#[test]
fn it_reaches_later_forks_and_no_others() -> Result<(), Error> {
    let mut parent = Forth::new((), Config::strict())?;
    parent.eval(": six 6 ;")?;
    let (mut earlier, mut tenant) = (parent.fork(())?, parent.fork(())?);
    tenant.revoke("six")?;
    assert!(tenant.find("six").is_none() && tenant.fork(())?.find("six").is_none());
    assert!(tenant.memory_used() < 1024, "{}", tenant.memory_used());
    parent.revoke("swap")?;
    assert!(parent.find("six").is_some() && parent.fork(())?.find("swap").is_none());
    assert_eq!(earlier.call::<(i32, i32)>("swap", (1, 2))?, (2, 1));
    assert_eq!(
        parent.revoke("absent").unwrap_err().code(),
        ThrowCode::UNKNOWN_WORD
    );
    Ok(())
}

#[test]
fn a_name_and_a_place_can_be_used_again() -> Result<(), Error> {
    let mut forth = Forth::new((), Config::default())?;
    forth.eval("marker undo  : maker create does> drop 3 ;  : wrapper maker ;")?;
    forth.revoke("maker")?;
    forth.revoke("dup")?;
    forth.eval(
        "wrapper three  three .  : maker 4 ;  maker .  undo  : a 5 ;  : b 6 ;  ' b execute .",
    )?;
    assert_eq!(printed(&mut forth), "3 4 6 ");
    assert!(forth.find("dup").is_none());
    Ok(())
}
