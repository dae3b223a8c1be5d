//! Draws the chain of calls, the source, the stacks and the keys.

use alloc::{string::String, vec::Vec};
use core::{cell::Cell, fmt};

use super::listing::{self, GUTTER, width_of};
use crate::{
    ThrowCode,
    error::{OutOfMemory, Printable, Result, try_string},
    machine::{
        Machine,
        sight::{ENTER_SCREEN, Stage, Watch, word_at},
    },
    quota::Quota,
};

const KEYS: &str = "Space:over I:in O:out C:go B:break W:word Q:quit";
/// The most rows of locals and loop counters.
const LOCAL_ROWS: usize = 4;
/// Wider rows are hard to read, and slow to send.
const MOST_COLUMNS: u16 = 120;

/// The start of a text, or its end, in so many columns.
fn clipped(text: &str, columns: usize) -> &str {
    &text[..text
        .char_indices()
        .nth(columns)
        .map_or(text.len(), |it| it.0)]
}

fn tail(text: &str, columns: usize) -> &str {
    let first = text.char_indices().rev().take(columns).last();
    &text[first.map_or(text.len(), |it| it.0)..]
}

/// A line that may be too long keeps its label, and the top of its stack.
fn fitted(line: &str, columns: usize) -> impl fmt::Display {
    fmt::from_fn(move |f| match line.split_once("> ") {
        Some((label, items)) if line.len() > columns => {
            let top = tail(items, columns.saturating_sub(label.len() + 5));
            write!(
                f,
                "{label}> ... {}",
                top.split_once(' ').map_or(top, |it| it.1)
            )
        }
        _ => f.write_str(clipped(line, columns)),
    })
}

/// The first row, and those between the source and the keys.
fn title_and_state(machine: &mut Machine, watch: &Watch, width: usize) -> Result<[String; 2]> {
    let (glimpse, work) = (machine.glimpse().ok_or(OutOfMemory)?, Cell::new(0));
    let calls = glimpse.calls(&work);
    machine.burn(work.get());
    let dictionary = &machine.dictionary;
    let title = try_string(&fmt::from_fn(|f| {
        for (call, depth) in calls.iter().zip(0..) {
            let name = dictionary.shown_name(call.place.word);
            match dictionary
                .counted_text(call.place.file)
                .filter(|_| call.place.line > 0)
            {
                _ if depth > 0 => write!(f, " <- {name}"),
                Some(path) => {
                    let file = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
                    write!(f, " {name} at {}:{}", Printable(file), call.place.line)
                }
                None => write!(f, " {name}"),
            }?;
        }
        Ok(())
    }))?;
    let stacks = try_string(&glimpse.stacks())?;
    let printed = try_string(&Printable(watch.printed.trim_ascii_end()))?;
    let state = try_string(&fmt::from_fn(|f| {
        let mut items = calls.first().map_or("", |call| call.items.trim_start());
        for rows_left in (0..LOCAL_ROWS).rev() {
            let fits = clipped(items, width - if rows_left == 0 { 4 } else { 0 });
            let end = fits.rfind(' ').filter(|_| fits.len() < items.len());
            let (row, rest) = items.split_at(end.unwrap_or(fits.len()));
            items = rest.trim_start();
            let is_cut = rows_left == 0 && !items.is_empty();
            if !row.is_empty() {
                writeln!(f, "{row}{}", if is_cut { " ..." } else { "" })?;
            }
        }
        if !printed.is_empty() {
            writeln!(f, "printed: {}", tail(&printed, width.saturating_sub(9)))?;
        }
        stacks
            .lines()
            .try_for_each(|line| writeln!(f, "{}", fitted(line, width)))
    }))?;
    Ok([title, state])
}

/// Adds the whole screen to the output.
pub(crate) fn draw(
    machine: &mut Machine,
    watch: &mut Watch,
    (columns, rows): (u16, u16),
) -> Result {
    // A character in the last column could scroll the screen.
    let (width, height) = (
        usize::from(columns.clamp(20, MOST_COLUMNS)) - 1,
        usize::from(rows.max(8)),
    );
    let [title, state] = title_and_state(machine, watch, width)?;
    let dictionary = &machine.dictionary;
    let notes = dictionary
        .notes_at(machine.pc)
        .ok_or(ThrowCode::INVALID_ADDRESS)?;
    let (mut breakpoints, mut next, mut cursor, mut place) = (Vec::new(), 0, 0, notes.origin());
    for entry in notes.entries().filter(|entry| entry.starts_token) {
        let token = entry.place.token.unwrap_or(0);
        if watch.breakpoints.contains(&entry.at) {
            Quota::unlimited().push(&mut breakpoints, token as usize)?;
        }
        if entry.at == machine.pc {
            (next, place) = (token, entry.place);
        }
        if entry.at == watch.cursor {
            cursor = token as usize;
        }
    }
    let text = dictionary.source_text(place.owner);
    let next = word_at(text, next).unwrap_or_default();
    let lines_before = memchr::memchr_iter(b'\n', &text[..next.start]).count() as u32;
    let first_line = place.line.saturating_sub(lines_before).max(1);
    let source = listing::rows(text, first_line, width - GUTTER)?;
    let room = (height - 2).saturating_sub(state.lines().count()).max(1);
    let at = source
        .partition_point(|row| row.bytes.start <= cursor)
        .saturating_sub(1);
    let first = at
        .saturating_sub(room / 2)
        .min(source.len().saturating_sub(room));
    let before_cursor = source
        .get(at)
        .and_then(|row| text.get(row.bytes.start..cursor));

    let screen = try_string(&fmt::from_fn(|f| {
        write!(
            f,
            "\x1b[H\x1b[7m{:width$}\x1b[m\x1b[K",
            clipped(&title, width)
        )?;
        for row in first..first + room {
            write!(f, "\x1b[{}H", row - first + 2)?;
            match source.get(row) {
                Some(row) => write!(f, "{}", row.shown(text, &next, &breakpoints))?,
                None if row == 0 => {
                    f.write_str(clipped(" This word has been forgotten.", width))?
                }
                None => {}
            }
            f.write_str("\x1b[K")?;
        }
        for (line, row) in state.lines().zip(room + 2..height) {
            write!(f, "\x1b[{row}H{line}\x1b[K")?;
        }
        write!(f, "\x1b[{height}H")?;
        if let Some(name) = &watch.name {
            return write!(f, "Stop in word: {}\x1b[K\x1b[?25h", tail(name, width - 14));
        }
        let keys = clipped(watch.message.as_deref().unwrap_or(KEYS), width - 1);
        let column = GUTTER + 1 + before_cursor.map_or(0, width_of);
        write!(f, "\x1b[7m {keys:0$}\x1b[m\x1b[K", width - 1)?;
        // A block would undo the inverse of the next word.
        let shown = if cursor == next.start { 'l' } else { 'h' };
        write!(f, "\x1b[{};{column}H\x1b[?25{shown}", at - first + 2)
    }))?;
    machine.burn((notes.len() + text.len() + screen.len()) / 4);
    if !watch.is_remote && !core::mem::replace(&mut watch.is_on_screen, true) {
        machine.print(ENTER_SCREEN)?;
    }
    watch.stage = Stage::Asking;
    machine.print(screen.as_bytes())
}
