//! The words of mnemOS's Forth that the standard lacks.

use super::{defining, float::FLOAT};
use crate::{
    Error, ThrowCode, WordSet,
    dictionary::{
        Op::{Literal, RPick},
        Role, WordList,
    },
    error::{Result, printable},
    machine::{Machine, dual, forth, ops, rust},
    memory::Span,
};

/// The words that mnemOS programs use. This set brings [`FLOAT`] with it.
pub static MNEMOS: WordSet = WordSet {
    needs: &[&FLOAT],
    ..WordSet::new("mnemos", &[&WORDS])
};

crate::words! { static WORDS: "mnemos" {
    "0" "( -- 0 )" "Zero, as a word that can be ticked." => ops(&[Literal(0)]),
    "1" "( -- 1 )" "One, as a word that can be ticked." => ops(&[Literal(1)]),
    "not" "( x -- flag )" "Is it zero? This is 0=, and not invert." => forth("0=").homonym(),
    "b@" "( addr -- u )" "Fetch a byte, as c@ does." => forth("c@").homonym(),
    "b!" "( x addr -- )" "Store a byte, as c! does." => forth("c!").homonym(),
    "w+" "( addr n -- addr' )" "Step on by n cells." => forth("cells +").homonym(),
    "array" "( \"name\" \"count\" -- )" "Define a word that gives the address of so many cells, set to zero." => rust(array).homonym(),
    "d>r" "( x -- ) ( R: -- x )" "As >r, and it works at the prompt too." => dual(|machine| to_return_stack::<1>(machine, ">r")).homonym(),
    "2d>2r" "( x1 x2 -- ) ( R: -- x1 x2 )" "As 2>r, and it works at the prompt too." => dual(|machine| to_return_stack::<2>(machine, "2>r")).homonym(),
    "r>d" "( -- x ) ( R: x -- )" "As r>, and it works at the prompt too." => dual(from_return_stack).homonym(),
    "i'" "( -- n )" "The limit of the innermost counted loop." => ops(&[RPick(1)]).compile_only(),
    "f/mod" "( F: r1 r2 -- remainder r1/r2 )" "Divide, keeping the fraction, and give the remainder too." => forth("f2dup fmod frot frot f/").homonym(),
    "(list-words)" "( passed built-in? -- )" "" => rust(list).internal(),
    "dict" "( -- )" "List the words that programs have defined, newest first." => forth(".\" dictionary: \" 0 false (list-words) cr").homonym(),
    "builtins" "( -- )" "List the built-in words." => forth(".\" builtins: \" 0 true (list-words) cr").homonym(),
    "(panic-stacks)" "( i*x -- )" "" => rust(empty_stacks).internal(),
    "(panic-rest)" "( -- )" "" => rust(empty_return_stack).internal(),
    "panic" "( i*x -- )" "Show the running words and the stacks, empty the stacks, and carry on." => rust(panic).homonym(),
}}

fn array(machine: &mut Machine) -> Result {
    machine.define_data(|machine, _| {
        let count = defining::trailing_number(machine)?.and_then(|count| u16::try_from(count).ok());
        let misplaced = || {
            Error::new(
                ThrowCode::INVALID_ARGUMENT,
                "a count from 1 to 65535 must follow the array's name",
            )
        };
        let len = 4 * u32::from(count.filter(|&count| count > 0).ok_or_else(misplaced)?);
        let body = defining::reserve(machine, len)?;
        machine.edit(Span { start: body, len })?.fill(0);
        machine.burn_bytes(len as usize);
        Ok((Role::Created { body, shape: None }, [Literal(body as i32)]))
    })
}

fn to_return_stack<const N: usize>(machine: &mut Machine, compiled: &str) -> Result {
    if machine.is_compiling() {
        return machine.compile_builtin(compiled);
    }
    for cell in machine.pop_cells::<N>()? {
        machine.loose.push(cell, &mut machine.quota)?;
    }
    Ok(())
}

fn from_return_stack(machine: &mut Machine) -> Result {
    if machine.is_compiling() {
        return machine.compile_builtin("r>");
    }
    machine.own_loose_items(1)?;
    let cell = machine.loose.pop()?;
    machine.push(cell)
}

/// Lists one word, and leaves the rest for later.
fn list(machine: &mut Machine) -> Result {
    let [passed, built_in] = machine.pop_cells()?;
    let index = match built_in {
        0 => (machine.dictionary.len() as usize)
            .wrapping_sub(passed as usize)
            .wrapping_sub(1),
        _ => passed as usize,
    };
    let Some(id) = machine.dictionary.id_at(index) else {
        return Ok(());
    };
    let word = machine.dictionary.word(id);
    let is_built_in = matches!(word.role, Role::Builtin | Role::Host(_) | Role::Async(_));
    if is_built_in == (built_in != 0)
        && machine.dictionary.is_listed(id)
        && word.list != WordList::INTERNAL
    {
        let name = printable(machine.dictionary.name(id))?;
        machine.burn(name.len() / 2);
        write!(machine, "{name}, ")?;
    }
    machine.again();
    machine.push_cells(&[passed + 1, built_in])
}

fn panic(machine: &mut Machine) -> Result {
    machine.print(b"cstack\n")?;
    machine.burn(16 + machine.calls.depth() / 16);
    let pc = machine.pc.saturating_sub(1);
    let frames = machine.tracing(|it, tracer| it.backtrace(pc, None, tracer));
    for frame in frames? {
        writeln!(machine, "{frame}")?;
    }
    machine.print(b"\ndstack\n")?;
    machine.floats.clear();
    machine.call_builtin("(panic-stacks)")
}

fn empty_stacks(machine: &mut Machine) -> Result {
    let Ok(cell) = machine.pop() else {
        machine.print(b"\nrstack\n")?;
        return machine.call_builtin("(panic-rest)");
    };
    machine.again();
    write!(machine, "{cell} ")
}

fn empty_return_stack(machine: &mut Machine) -> Result {
    // A running word's own items must stay, so these are the ones put there at the prompt.
    if machine.loose_floor == 0
        && let Ok(cell) = machine.loose.pop()
    {
        machine.again();
        write!(machine, "{cell} ")?;
    }
    Ok(())
}
