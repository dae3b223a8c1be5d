//! The input source, parsing, comments and the keyboard.

use crate::{
    ThrowCode,
    dictionary::Op::Literal,
    error::Result,
    machine::{BLOCK_LINE, FileCall, Machine, Origin, TerminalCall, forth, ops, rust},
    memory::{Buffer, Variable},
};

/// The `source-id` of text that has lines but is not an open file. No host gives out this id.
const UNOPENED_FILE: i32 = i32::MIN;
const SAVED_CELLS: i32 = 5;

crate::words! { static WORDS: "input" {
    "source" "( -- addr len )" "The line that is being interpreted." => rust(|machine| machine.push_span(machine.line())),
    ">in" "( -- addr )" "A variable: how much of the line has been parsed." => ops(&[Literal(Variable::ToIn.address() as i32)]),
    "source-id" "( -- 0 | -1 | file )" "Where input comes from: the user, a string or a file." => rust(source_id),
    "refill" "( -- flag )" "Read the next line of input, and tell whether there was one." => rust(Machine::refill),
    "(seek-input)" "( x1 .. xn n -- >in ok? )" "" => rust(seek_input).internal(),
    "(reread)" "( -- flag )" "" => rust(reread).internal(),
    "save-input" "( -- x1 .. xn n )" "Describe the present place in the input." => rust(save_input),
    "restore-input" "( x1 .. xn n -- failed? )" "Go back to a place that save-input described." => forth("(seek-input) if >in ! false else drop true then"),

    "parse" "( char \"text\" -- addr len )" "Parse up to a delimiter." => rust(parse),
    "parse-name" "( \"name\" -- addr len )" "Parse the next name, which is empty at the end of the line." => rust(|machine| machine.parse_name().and_then(|name| machine.push_span(name))),
    "word" "( char \"text\" -- counted )" "Skip delimiters, and parse up to the next one." => rust(word),
    "(end-comment)" "( -- done? )" "" => rust(end_comment).internal(),
    "(" "( \"text)\" -- )" "A comment, up to ). In a file or a paste it may span lines." => forth("begin (end-comment) 0= while refill 0= until then").immediate(),
    "\\" "( \"text\" -- )" "A comment, to the end of the line." => rust(skip_line).immediate(),
    "#!" "( \"text\" -- )" "A comment, so that a script can name its interpreter." => rust(skip_line).immediate(),

    "(size)" "( -- rows columns )" "" => rust(|machine| machine.ask_terminal(TerminalCall::Size)).internal(),
    "key" "( -- char )" "Wait for a key, without showing it." => rust(|machine| machine.ask_terminal(TerminalCall::Key)),
    "accept" "( addr size -- len )" "Read a line from the user into a buffer." => rust(|machine| machine.ask_terminal(TerminalCall::Accept)),
}}

fn source_id(machine: &mut Machine) -> Result {
    machine.push(match machine.sources.last().map(|source| &source.origin) {
        None | Some(Origin::Typed | Origin::Pasted | Origin::Piped | Origin::Block) => 0,
        Some(Origin::String) => -1,
        Some(Origin::Text(_)) => UNOPENED_FILE,
        Some(Origin::File(file)) => file.0,
    })
}

fn save_input(machine: &mut Machine) -> Result {
    let source = machine.source()?;
    let (serial, line_number, offset) = (source.serial, source.line_number, source.line_offset);
    machine.push_double(offset as i64)?;
    machine.push_cells(&[
        line_number as i32,
        serial as i32,
        machine.memory.get(Variable::ToIn),
        SAVED_CELLS,
    ])
}

fn seek_input(machine: &mut Machine) -> Result {
    let count = machine.pop()?;
    if count != SAVED_CELLS {
        machine.burn(machine.data.depth().min(count.max(0) as usize) / 4);
        (0..count).try_for_each(|_| machine.pop().map(drop))?;
        return machine.push_cells(&[0, 0]);
    }
    let [line_number, serial, to_in] = machine.pop_cells()?;
    let offset = machine.pop_double()? as u64;
    machine.push(to_in)?;
    let source = machine.source()?;
    let (same_source, same_line) = (
        source.serial == serial as u32,
        source.line_number == line_number as u32,
    );
    if !same_source
        || same_line
        || !matches!(
            source.origin,
            Origin::Text(_) | Origin::File(_) | Origin::Block
        )
    {
        return machine.push_flag(same_source && same_line);
    }
    (source.next_offset, source.line_number) = (offset, (line_number as u32).saturating_sub(1));
    match source.origin {
        Origin::File(_) => machine.call_builtin("(reread)"),
        _ => machine.refill(),
    }
}

/// A word of its own, so that it can be run again until the host has answered.
fn reread(machine: &mut Machine) -> Result {
    match machine.source()?.origin {
        Origin::File(file) => machine.ask_files(FileCall::Reread(file)),
        _ => machine.push_flag(false),
    }
}

fn parse(machine: &mut Machine) -> Result {
    let delimiter = machine.pop()? as u8;
    let (text, _) = machine.parse(delimiter)?;
    machine.push_span(text)
}

fn word(machine: &mut Machine) -> Result {
    let delimiter = machine.pop()? as u8;
    let text = machine.parse_word(delimiter)?;
    let len = u8::try_from(text.len).map_err(|_| ThrowCode::STRING_OVERFLOW)?;
    // Old programs expect a space after the text, and room to append to it.
    let mut counted = [b' '; 257];
    counted[0] = len;
    counted[1..=len.into()].copy_from_slice(machine.view(text)?);
    let buffer = machine.fill(Buffer::Word, &counted)?;
    machine.push(buffer.start as i32)
}

fn end_comment(machine: &mut Machine) -> Result {
    let ((_, closed), at) = (machine.parse(b')')?, machine.position());
    let source = machine
        .sources
        .last_mut()
        .filter(|source| source.is_file_like() || matches!(source.origin, Origin::Pasted));
    let done = closed || source.is_none();
    if let Some(source) = source {
        source.unclosed = if done {
            None
        } else {
            source.unclosed.or(Some((crate::machine::COMMENT, at)))
        };
    }
    machine.push_flag(done)
}

fn skip_line(machine: &mut Machine) -> Result {
    // A string may hold several lines. The break may be the blank that ended this word's name.
    let parsed = machine.parsed();
    if machine.memory.get(Variable::Blk) != 0 {
        // The blank after the backslash may be the first character of the next line.
        let end = parsed.len.saturating_sub(1).next_multiple_of(BLOCK_LINE);
        machine.advance(end.saturating_sub(parsed.len));
        return Ok(());
    }
    let is_break = |byte| byte == b'\n' || byte == b'\r';
    if !machine
        .view(parsed)?
        .last()
        .is_some_and(|&byte| is_break(byte))
    {
        machine.parse_until(is_break)?;
    }
    Ok(())
}
