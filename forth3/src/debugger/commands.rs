//! What each key does.

use alloc::{boxed::Box, string::String};

use crate::{
    Error, ThrowCode,
    dictionary::{Entry, NAME_LIMIT},
    ekey,
    error::{Printable, Result, try_string},
    line::Key,
    machine::{
        Machine,
        sight::{Goal, LEAVE_SCREEN, Stage, Watch},
    },
};

/// The most breakpoints. Each word that is run is compared with them all.
const BREAKPOINT_LIMIT: usize = 32;

/// Acts on a key, or on the end of the input. The watch may end.
pub(crate) fn obey(
    machine: &mut Machine,
    slot: &mut Option<Box<Watch>>,
    key: Option<Key>,
) -> Result {
    let Some(watch) = slot else {
        return Ok(());
    };
    (watch.stage, watch.message) = (Stage::Drawing, None);
    if let (Some(key), Some(name)) = (key, watch.name.take()) {
        return type_name(machine, watch, name, key);
    }
    let depth = machine.calls.depth();
    let letter = key.map(|key| {
        key.text()
            .map_or(key.code(), |it| it.to_ascii_lowercase() as i32)
    });
    watch.goal = match letter.map(|code| char::from_u32(code as u32).unwrap_or_default()) {
        Some(' ' | '\r' | 'n') => Goal::Within(depth),
        Some('i' | 's') => Goal::NextWord,
        Some('o') => Goal::Within(depth.saturating_sub(1)),
        Some('c' | 'q') | None => Goal::None,
        Some('b') => return toggle(watch, watch.cursor),
        Some('w') => {
            watch.name = Some(String::new());
            return Ok(());
        }
        Some(_) => {
            move_cursor(machine, watch, letter.unwrap_or(0));
            return Ok(());
        }
    };
    watch.stage = Stage::Leaving;
    let work = watch.find_clear_units(&machine.dictionary);
    machine.burn(work);
    if core::mem::take(&mut watch.is_on_screen) {
        machine.print(LEAVE_SCREEN)?;
    }
    let (quits, is_remote) = (letter == Some('q' as i32), watch.is_remote);
    let is_pointless = matches!(watch.goal, Goal::None) && watch.breakpoints.is_empty();
    if quits || key.is_none() || is_pointless && !is_remote {
        *slot = None;
    }
    match quits && !is_remote {
        true => Err(Error::from(ThrowCode::INTERRUPTED).fatal()),
        false => Ok(()),
    }
}

fn toggle(watch: &mut Watch, place: u32) -> Result {
    let breakpoints = &mut watch.breakpoints;
    match breakpoints.iter().position(|&it| it == place) {
        Some(at) => _ = breakpoints.swap_remove(at),
        None if breakpoints.len() < BREAKPOINT_LIMIT && breakpoints.try_reserve(1).is_ok() => {
            breakpoints.push(place)
        }
        None => watch.message = Some(try_string(&"there are too many breakpoints")?),
    }
    Ok(())
}

fn type_name(machine: &mut Machine, watch: &mut Watch, mut name: String, key: Key) -> Result {
    match (key.text(), u8::try_from(key.code())) {
        (Some(' '), _) | (_, Ok(b'\r')) if name.is_empty() => return Ok(()),
        (Some(' '), _) | (_, Ok(b'\r')) => return break_at(machine, watch, &name),
        (Some(letter), _) if name.len() < NAME_LIMIT && name.try_reserve(4).is_ok() => {
            name.push(letter)
        }
        (_, Ok(0x7f)) if name.pop().is_none() => return Ok(()),
        _ => {}
    }
    watch.name = Some(name);
    Ok(())
}

fn break_at(machine: &Machine, watch: &mut Watch, name: &str) -> Result {
    let word = machine.find(name.as_bytes());
    let notes = word.and_then(|word| {
        machine
            .dictionary
            .notes_of(machine.dictionary.meaning(word))
    });
    let first = notes.and_then(|notes| notes.entries().find(|entry| entry.starts_token));
    let outcome = match (word, first) {
        (None, _) => "unknown word:",
        (_, None) => "there is no source for",
        (_, Some(first)) if watch.breakpoints.contains(&first.at) => "it no longer stops in",
        _ => "it will stop in",
    };
    let message = format_args!("{outcome} {}", Printable(name.as_bytes()));
    watch.message = Some(try_string(&message)?);
    first.map_or(Ok(()), |first| toggle(watch, first.at))
}

/// Left and Right go by words, and Up and Down by lines. So do `h`, `l`, `k` and `j`.
fn move_cursor(machine: &Machine, watch: &mut Watch, key: i32) -> Option<()> {
    let notes = machine.dictionary.notes_at(watch.cursor)?;
    let words = || notes.entries().filter(|entry| entry.starts_token);
    let now = words().find(|entry| entry.at == watch.cursor)?;
    let text = machine.dictionary.source_text(now.place.owner);
    let (before, after) = text.split_at_checked(now.place.token? as usize)?;
    let line_start = |text: &[u8]| memchr::memrchr(b'\n', text).map_or(0, |at| at + 1);
    let offset = |entry: &Entry| entry.place.token.unwrap_or(0) as usize;
    let from = |start: usize| words().find(|entry| offset(entry) >= start);
    let last_before = |end: usize| words().take_while(|entry| offset(entry) < end).last();
    let is = |arrow: i32, letter: u8| key == arrow || key == letter.into();
    let target = match () {
        () if is(ekey::RIGHT, b'l') => from(before.len() + 1),
        () if is(ekey::LEFT, b'h') => last_before(before.len()),
        () if is(ekey::DOWN, b'j') => from(before.len() + memchr::memchr(b'\n', after)?),
        () if is(ekey::UP, b'k') => from(line_start(
            &text[..offset(&last_before(line_start(before))?)],
        )),
        () => None,
    };
    watch.cursor = target?.at;
    Some(())
}
