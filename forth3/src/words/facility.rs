//! The Facility words: the terminal, time and structures.

use super::{control::none_open, ekey, environment::PRESENT};
use crate::{
    WordSet,
    dictionary::{
        Op::{Binary, Literal},
        Role,
    },
    error::Result,
    instructions::Alu,
    machine::{Machine, TerminalCall, forth, ops, rust},
};

/// The standard's Facility words, which use the host's [`Terminal`](crate::Terminal).
pub static FACILITY: WordSet = WordSet {
    environment: &[("facility", PRESENT), ("facility-ext", PRESENT)],
    ..WordSet::new("facility", &[&TERMINAL, &STRUCTURES])
};

crate::words! { static TERMINAL: "terminal" {
    "page" "( -- )" "Clear the screen, and move to its top left." => rust(|machine| machine.print(b"\x1b[2J\x1b[H")),
    "at-xy" "( column row -- )" "Move the cursor. The top left is 0 0." => rust(at_xy),
    "form" "( -- rows columns )" "The size of the terminal." => forth("(size)"),
    "emit?" "( -- true )" "Can a character be printed? Printing waits if it must, so always." => ops(&[Literal(-1)]),
    "key?" "( -- flag )" "Is a key waiting?" => rust(|machine| machine.ask_terminal(TerminalCall::KeyReady)),
    "ms" "( u -- )" "Wait for u milliseconds." => rust(|machine| machine.ask_terminal(TerminalCall::Sleep)),
    "utime" "( -- ud )" "The microseconds since the start of 1970, in UTC." => rust(|machine| machine.ask_terminal(TerminalCall::UnixTime)),
    "(local-time)" "( -- ud )" "" => rust(|machine| machine.ask_terminal(TerminalCall::LocalTime)).internal(),
    "(calendar)" "( ud -- second minute hour day month year )" "" => rust(calendar).internal(),
    "time&date" "( -- second minute hour day month year )" "The local time and date." => forth("(local-time) (calendar)"),

    "(unread)" "( char -- )" "" => rust(unread).internal(),
    "(escape)" "( state char -- state' false | event true )" "" => rust(escape).internal(),
    "(key-soon?)" "( -- flag )" "" => forth("key? 0= if 25 ms then key?").internal(),
    "ekey" "( -- event )" "Wait for a key, which may be an arrow or a function key."
        => forth("key dup 27 <> if exit then  (key-soon?) 0= if exit then
                  key dup '[' <> over 'O' <> and if (unread) exit then
                  nip 0 swap begin (escape) 0= while (key-soon?) if key else 0 then repeat"),
    "ekey?" "( -- flag )" "Is a key waiting for ekey?" => rust(|machine| machine.ask_terminal(TerminalCall::KeyReady)),
    "ekey>char" "( event -- event false | char true )" "Is the event a character?" => forth("dup 256 u<"),
    "ekey>fkey" "( event -- event flag )" "Is it a special key, to compare with k-up and the like?" => forth("dup 255 u>"),
    "k-up" "( -- event )" "The up arrow." => ops(&[Literal(ekey::UP)]),
    "k-down" "( -- event )" "The down arrow." => ops(&[Literal(ekey::DOWN)]),
    "k-right" "( -- event )" "The right arrow." => ops(&[Literal(ekey::RIGHT)]),
    "k-left" "( -- event )" "The left arrow." => ops(&[Literal(ekey::LEFT)]),
    "k-home" "( -- event )" "The Home key." => ops(&[Literal(ekey::HOME)]),
    "k-end" "( -- event )" "The End key." => ops(&[Literal(ekey::END)]),
    "k-insert" "( -- event )" "The Insert key." => ops(&[Literal(ekey::INSERT)]),
    "k-delete" "( -- event )" "The Delete key." => ops(&[Literal(ekey::DELETE)]),
    "k-prior" "( -- event )" "The Page Up key." => ops(&[Literal(ekey::PAGE_UP)]),
    "k-next" "( -- event )" "The Page Down key." => ops(&[Literal(ekey::PAGE_DOWN)]),
    "k-f1" "( -- event )" "The F1 key." => ops(&[Literal(ekey::FUNCTION[0])]),
    "k-f2" "( -- event )" "The F2 key." => ops(&[Literal(ekey::FUNCTION[1])]),
    "k-f3" "( -- event )" "The F3 key." => ops(&[Literal(ekey::FUNCTION[2])]),
    "k-f4" "( -- event )" "The F4 key." => ops(&[Literal(ekey::FUNCTION[3])]),
    "k-f5" "( -- event )" "The F5 key." => ops(&[Literal(ekey::FUNCTION[4])]),
    "k-f6" "( -- event )" "The F6 key." => ops(&[Literal(ekey::FUNCTION[5])]),
    "k-f7" "( -- event )" "The F7 key." => ops(&[Literal(ekey::FUNCTION[6])]),
    "k-f8" "( -- event )" "The F8 key." => ops(&[Literal(ekey::FUNCTION[7])]),
    "k-f9" "( -- event )" "The F9 key." => ops(&[Literal(ekey::FUNCTION[8])]),
    "k-f10" "( -- event )" "The F10 key." => ops(&[Literal(ekey::FUNCTION[9])]),
    "k-f11" "( -- event )" "The F11 key." => ops(&[Literal(ekey::FUNCTION[10])]),
    "k-f12" "( -- event )" "The F12 key." => ops(&[Literal(ekey::FUNCTION[11])]),
    "k-shift-mask" "( -- bit )" "Set in a special key's event if Shift was held." => ops(&[Literal(ekey::SHIFT)]),
    "k-alt-mask" "( -- bit )" "Set in a special key's event if Alt was held." => ops(&[Literal(ekey::ALT)]),
    "k-ctrl-mask" "( -- bit )" "Set in a special key's event if Ctrl was held." => ops(&[Literal(ekey::CTRL)]),
}}

crate::words! { static STRUCTURES: "structures" {
    "begin-structure" "( \"name\" -- structure 0 )" "Start a structure. Its name will give its size." => rust(begin_structure),
    "end-structure" "( structure size -- )" "End a structure." => rust(end_structure),
    "+field" "( offset size \"name\" -- offset' )" "Define a field of any size: a word that adds its offset to an address." => rust(|machine| machine.pop_cells().and_then(|[offset, size]| add_field(machine, offset, size))),
    "field:" "( offset \"name\" -- offset' )" "Define an aligned field of one cell." => rust(|machine| field(machine, 4)),
    "cfield:" "( offset \"name\" -- offset' )" "Define a field of one byte." => rust(|machine| field(machine, 1)),
    "2field:" "( offset \"name\" -- offset' )" "Define an aligned field of two cells." => forth("aligned 8 +field"),
}}

fn at_xy(machine: &mut Machine) -> Result {
    let [column, row] = machine.pop_cells()?.map(|n| n.max(0) as u32 + 1);
    write!(machine, "\x1b[{row};{column}H")
}

fn unread(machine: &mut Machine) -> Result {
    let key = machine.pop()? as u8;
    machine.memory.unread(&[key], &mut machine.quota)
}

fn escape(machine: &mut Machine) -> Result {
    let [state, byte] = machine.pop_cells()?;
    let mut sequence = ekey::Sequence::from_cell(state);
    match sequence.push(byte as u8) {
        Some(event) => machine.push_cells(&[ekey::Sequence::for_ekey(event), -1]),
        None => machine.push_cells(&[sequence.to_cell(), 0]),
    }
}

fn calendar(machine: &mut Machine) -> Result {
    let seconds = machine.pop_double()? as u64 / 1_000_000;
    let (mut days, time) = ((seconds / 86_400) as i32, (seconds % 86_400) as i32);
    let leap_days = |year: i32| i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
    let (mut year, mut month) = (1970, 1);
    while days >= 365 + leap_days(year) {
        (days, year) = (days - 365 - leap_days(year), year + 1);
    }
    for len in [31, 28 + leap_days(year), 31, 30, 31, 30, 31, 31, 30, 31, 30] {
        if days < len {
            break;
        }
        (days, month) = (days - len, month + 1);
    }
    machine.burn((year - 1970) as usize / 2);
    machine.push_cells(&[
        time % 60,
        time / 60 % 60,
        time / 3600,
        days + 1,
        month,
        year,
    ])
}

fn begin_structure(machine: &mut Machine) -> Result {
    machine.define(|machine, word| {
        machine.push_cells(&[machine.token(word), 0])?;
        Ok((Role::OpenStructure, [Literal(0)]))
    })
}

fn end_structure(machine: &mut Machine) -> Result {
    let size = machine.pop()?;
    match machine.pop_word() {
        Ok(word) if matches!(machine.dictionary.word(word).role, Role::OpenStructure) => {
            machine.set_ops(word, &[Literal(size)])?;
            machine.edit_word(word)?.role = Role::Constant(size);
            Ok(())
        }
        _ => Err(none_open("begin-structure")),
    }
}

/// ( offset "name" -- offset' ) Defines a field that is aligned to its size, a power of two.
pub(super) fn field(machine: &mut Machine, size: i32) -> Result {
    let offset = machine.pop()?.wrapping_add(size - 1) & -size;
    add_field(machine, offset, size)
}

fn add_field(machine: &mut Machine, offset: i32, size: i32) -> Result {
    machine.define(|_, _| Ok((Role::Field(offset), [Literal(offset), Binary(Alu::Add)])))?;
    machine.push(offset.wrapping_add(size))
}
