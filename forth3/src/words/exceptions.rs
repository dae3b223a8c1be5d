//! Raising and catching errors, and leaving the program.

use crate::{
    Error, Stop, ThrowCode,
    dictionary::Op,
    error::Result,
    machine::{Behaviour, Implementation::Failing, Machine, TokenUse, dual, forth, quick, rust},
    memory::Span,
};

crate::words! { static WORDS: "exceptions" {
    "(throw)" "( n -- )" "" => Behaviour::of(Failing(throw)).internal(),
    "(abort\")" "( addr len -- )" "" => Behaviour::of(Failing(abort_with_message)).internal(),
    "(end-catch)" "( -- )" "" => quick!(rust(Machine::end_catch).internal(), leaf super::leaves::end_catch),
    "(guarded)" "( i*x xt -- j*x 0 )" "" => forth("execute (end-catch) 0").internal(),
    "(catch-known)" "( i*x xt -- j*x 0 | i*x n )" "" => rust(Machine::catch_known).internal(),

    "catch" "( i*x xt -- j*x 0 | i*x n )" "Run a word. If it throws, restore the stack's depth and give the code." => rust(|machine| machine.catch().map(drop)).uses_token(TokenUse::Catch),
    "throw" "( n -- )" "Unless n is zero, go back to the newest catch with it." => forth("dup if (throw) then drop"),
    "abort" "( -- )" "Throw -1." => forth("-1 (throw)"),
    "abort\"" "( flag \"text\" -- )" "Unless the flag is zero, throw -2 with the text as its message." => dual(abort_quote),
    "quit" "( -- )" "Stop the program, keeping the data stack, and go on to the user's next line." => rust(Machine::quit),
    "bye" "( -- )" "End the program." => rust(bye),
}}

fn throw(machine: &mut Machine) -> Result {
    let code = ThrowCode(machine.pop()?);
    Err(machine.recall_error(code))
}

fn abort_with_message(machine: &mut Machine) -> Result {
    machine
        .pop_span()
        .and_then(|text| abort_with(machine, text))
}

fn abort_with(machine: &Machine, message: Span) -> Result {
    Err(Error::naming(ThrowCode::ABORT_MESSAGE, "", machine.view(message)?).into_thrown())
}

fn abort_quote(machine: &mut Machine) -> Result {
    let message = machine.parse_string(b'"')?;
    if !machine.is_compiling() {
        return match machine.pop()? {
            0 => Ok(()),
            _ => abort_with(machine, message),
        };
    }
    let skip = machine.new_label()?;
    machine.compile(&[Op::JumpIfZero(skip)])?;
    machine.compile_string(&machine.copy_of(message)?)?;
    machine.compile_builtin("(abort\")")?;
    machine.compile(&[Op::Label(skip)])
}

fn bye(machine: &mut Machine) -> Result {
    machine.halt();
    machine.suspend(Stop::Bye);
    Ok(())
}
