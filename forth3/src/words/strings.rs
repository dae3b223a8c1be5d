//! The String words.

use alloc::vec::Vec;

use super::{environment::PRESENT, memory::CHUNK, search};
use crate::{
    Error, ThrowCode, WordSet,
    error::Result,
    machine::{Machine, compiling, forth, quick, rust},
    memory::{BUFFER_LIMIT, Span},
    quota::Quota,
};

/// The standard's String words, and the customary ones that go with them.
pub static STRING: WordSet = WordSet {
    environment: &[("string", PRESENT), ("string-ext", PRESENT)],
    ..WordSet::new("string", &[&WORDS])
};

const SUBSTITUTION_LIMIT: usize = 4096;

crate::words! { static WORDS: "strings" {
    "/string" "( addr len n -- addr+n len-n )" "Step over the first n characters." => forth("tuck - >r + r>"),
    "-trailing" "( addr len -- addr len' )" "Leave off the spaces at the end." => forth("begin dup while 2dup + 1- c@ bl = while 1- repeat then"),
    "blank" "( addr len -- )" "Fill a region with spaces." => forth("bl fill"),
    "cmove" "( from to len -- )" "Copy bytes one by one, from the lowest address up."
        => forth(">r 2dup swap - r@ u< if r> 0 do over i + c@ over i + c! loop 2drop else r> move then"),
    "cmove>" "( from to len -- )" "Copy bytes one by one, from the highest address down."
        => forth(">r 2dup - r@ u< if 0 r> 1- do over i + c@ over i + c! -1 +loop 2drop else r> move then"),
    "compare" "( addr1 len1 addr2 len2 -- -1 | 0 | 1 )" "Does the first string sort before, with or after the second?" => quick!(rust(compare), leaf super::leaves::compare),
    "(search)" "( addr1 len1 addr2 len2 -- addr3 len3 flag )" "" => rust(search::search).internal(),
    "(search-long)" "( state -- addr3 len3 flag )" "" => rust(search::search_long).internal(),
    "search" "( addr1 len1 addr2 len2 -- addr3 len3 flag )" "Find the second string in the first, and give the first from there on."
        => forth("2over 2>r (search) if 2r> 2drop true else 2drop 2r> false then"),
    "sliteral" "( addr len -- )" "Compile code that gives a copy of the string." => compiling(compile_copy),
    "replaces" "( text len name len -- )" "Set the text that substitute puts in place of %name%." => rust(replaces),
    "substitute" "( addr len buffer size -- buffer len' n )" "Copy a string, replacing each %name%. n counts them, or is negative if the buffer is too small." => rust(substitute),
    "unescape" "( addr len buffer -- buffer len' )" "Copy a string, doubling each % so that substitute keeps it." => rust(unescape),

    "str=" "( addr1 len1 addr2 len2 -- flag )" "Are the strings the same?" => forth("compare 0="),
    "str<" "( addr1 len1 addr2 len2 -- flag )" "Does the first sort before the second?" => forth("compare 0<"),
    "string-prefix?" "( addr1 len1 addr2 len2 -- flag )" "Does the first string start with the second?" => forth("tuck 2>r min 2r> str="),
    "scan" "( addr len char -- addr' len' )" "Step to the first such character, or to the end." => forth(">r begin dup while over c@ r@ <> while 1 /string repeat then r> drop"),
    "skip" "( addr len char -- addr' len' )" "Step over any such characters at the start." => forth(">r begin dup while over c@ r@ = while 1 /string repeat then r> drop"),
    "toupper" "( char -- char' )" "The capital of an ASCII letter." => forth("dup 'a' - 26 u< 32 and -"),
    "tolower" "( char -- char' )" "The small form of an ASCII letter." => forth("dup 'A' - 26 u< 32 and +"),
    "place" "( addr len counted -- )" "Store a string, with its length in the first byte." => forth("over 255 u> -18 and throw  2dup 2>r 1+ swap move 2r> c!"),
    "+place" "( addr len counted -- )" "Append to a string whose length is in its first byte." => forth("2dup c@ + dup 255 u> -18 and throw  over 2>r count + swap move 2r> c!"),
    "string," "( addr len -- )" "Append a string to data space, with its length in the first byte." => forth("here over 1+ allot place align"),
    ",\"" "( \"text\" -- )" "As string, with the text up to the next quote." => forth("'\"' parse string,"),
}}

fn compile_copy(machine: &mut Machine) -> Result {
    let text = machine.pop_span()?;
    machine.definition()?;
    machine.burn_bytes(text.len as usize);
    machine.compile_string(&machine.copy_of(text)?)
}

fn compare(machine: &mut Machine) -> Result {
    let (second, first) = (
        machine.pop_span()?.split(CHUNK),
        machine.pop_span()?.split(CHUNK),
    );
    let order = machine.view(first.0)?.cmp(machine.view(second.0)?);
    machine.burn_bytes(first.0.len.min(second.0.len) as usize);
    if order.is_ne() || first.0.len < CHUNK {
        return machine.push(order as i32);
    }
    machine.again();
    machine.push_span(first.1)?;
    machine.push_span(second.1)
}

/// Where a name is in the table of substitutions, or where it belongs.
fn place_of(table: &[[Vec<u8>; 2]], name: &[u8]) -> Result<usize, usize> {
    table.binary_search_by(|[known, _]| {
        known
            .iter()
            .copied()
            .cmp(name.iter().map(u8::to_ascii_lowercase))
    })
}

fn replaces(machine: &mut Machine) -> Result {
    let (name, text) = (pop_text(machine)?, pop_text(machine)?);
    let (mut name, text) = (machine.copy_of(name)?, machine.copy_of(text)?);
    if name.is_empty() || name.contains(&b'%') {
        return Err(Error::new(
            ThrowCode::REPLACES_FAILED,
            "the name must not be empty or have a %",
        ));
    }
    name.make_ascii_lowercase();
    let annex = machine.memory.edit_annex(&mut machine.quota)?;
    let (table, added) = (&mut annex.substitutions, name.len() + text.len());
    match place_of(table, &name) {
        Ok(at) => {
            let [name, text] = core::mem::replace(&mut table[at], [name, text]);
            annex.substitution_bytes -= name.len() + text.len();
        }
        Err(_) if table.len() == SUBSTITUTION_LIMIT => {
            return Err(Error::new(
                ThrowCode::REPLACES_FAILED,
                "there may be at most 4,096 substitutions",
            ));
        }
        Err(at) => {
            machine.quota.reserve(table, 1)?;
            table.insert(at, [name, text]);
        }
    }
    annex.substitution_bytes += added;
    let work = 8 + table.len() / 4;
    machine.burn(work);
    machine.recount();
    Ok(())
}

/// Pops a string that is handled all at once, and so must not be huge.
fn pop_text(machine: &mut Machine) -> Result<Span> {
    let text = machine.pop_span()?;
    if text.len > BUFFER_LIMIT {
        return Err(ThrowCode::STRING_OVERFLOW.into());
    }
    machine.burn(text.len as usize / 4);
    Ok(text)
}

/// The text with its substitutions, and their number, unless it is longer than `room`.
fn substituted(
    machine: &Machine,
    text: Span,
    room: usize,
    quota: &mut Quota,
) -> Result<Option<(Vec<u8>, i32)>> {
    let table = machine
        .memory
        .annex()
        .map_or(&[][..], |annex| &annex.substitutions);
    let (mut rest, mut result, mut count) = (machine.view(text)?, Vec::new(), 0);
    while let [first, after @ ..] = rest {
        let next = memchr::memchr(b'%', after);
        let (piece, used) = match (first, next) {
            (b'%', Some(0)) => (&rest[..1], 2),
            (b'%', Some(len)) if let Ok(at) = place_of(table, &after[..len]) => {
                count += 1;
                (&table[at][1][..], len + 2)
            }
            (b'%', Some(len)) => (&rest[..len + 2], len + 2),
            (_, Some(len)) => (&rest[..=len], len + 1),
            (_, None) => (rest, rest.len()),
        };
        if result.len() + piece.len() > room {
            return Ok(None);
        }
        quota.extend(&mut result, piece)?;
        rest = &rest[used..];
    }
    Ok(Some((result, count)))
}

fn substitute(machine: &mut Machine) -> Result {
    let (buffer, text) = (machine.pop_span()?, pop_text(machine)?);
    let mut scratch = machine.quota;
    let result = substituted(
        machine,
        text,
        buffer.len.min(BUFFER_LIMIT) as usize,
        &mut scratch,
    );
    machine.quota.work = scratch.work;
    let result = result?;
    // The standard asks for an error when a string is to be its own buffer.
    let (result, count) = result
        .filter(|_| text.start != buffer.start)
        .unwrap_or((Vec::new(), ThrowCode::SUBSTITUTE_FAILED.0));
    push_stored(machine, buffer.start, &result)?;
    machine.push(count)
}

fn unescape(machine: &mut Machine) -> Result {
    let (buffer, text) = (machine.pop()?, pop_text(machine)?);
    machine.touch(Span::new(buffer as u32, text.len as usize))?;
    let (mut result, mut quota) = (Vec::new(), machine.quota);
    for piece in machine.view(text)?.split_inclusive(|&byte| byte == b'%') {
        quota.extend(&mut result, piece)?;
        if piece.ends_with(b"%") {
            quota.push(&mut result, b'%')?;
        }
    }
    push_stored(machine, buffer as u32, &result)
}

fn push_stored(machine: &mut Machine, address: u32, text: &[u8]) -> Result {
    machine.burn_bytes(text.len());
    machine.store(address, text)?;
    machine.push_span(Span::new(address, text.len()))
}
