//! The words that start with what follows `help`, listed a few at a time.

use crate::{
    Error, ThrowCode,
    dictionary::{Dictionary, TopicRange, WordId},
    error::{Result, printable},
    machine::Machine,
    memory::Span,
};

/// How many words are looked at in one step.
const BATCH: usize = 64;

/// Prints a word on an indented line that fits the terminal, and gives the column after it.
pub(super) fn print_next(
    machine: &mut Machine,
    word: &str,
    column: usize,
    columns: usize,
) -> Result<usize> {
    machine.burn(1 + word.len() / 8);
    if column > 0 && column + 1 + word.len() < columns {
        write!(machine, " {word}")?;
        return Ok(column + 1 + word.len());
    }
    write!(machine, "{}  {word}", if column > 0 { "\n" } else { "" })?;
    Ok(2 + word.len())
}

/// What is kept on the stack between steps.
struct Listing {
    prefix: Span,
    /// The prefix is itself a word or a topic, so only names with `::` after it are of its family.
    is_name: bool,
    next_word: usize,
    /// Zero until a word has been printed.
    column: usize,
    columns: usize,
}

impl Listing {
    fn push(&self, machine: &mut Machine) -> Result {
        machine.push_span(self.prefix)?;
        machine.push_flag(self.is_name)?;
        machine.push_cells(&[self.next_word, self.column, self.columns].map(|n| n as i32))
    }

    fn pop(machine: &mut Machine) -> Result<Self> {
        let [is_name, next_word, column, columns] = machine.pop_cells()?;
        Ok(Self {
            prefix: machine.pop_span()?,
            is_name: is_name != 0,
            next_word: next_word as usize,
            column: column.max(0) as usize,
            columns: columns.max(0) as usize,
        })
    }

    fn separator(&self) -> &'static str {
        if self.is_name { "::" } else { "" }
    }

    fn includes(&self, machine: &mut Machine, word: WordId) -> Result<bool> {
        let (dictionary, prefix) = (&machine.dictionary, machine.view(self.prefix)?);
        let Some((start, rest)) = dictionary.name(word).split_at_checked(prefix.len()) else {
            return Ok(false);
        };
        Ok(start.eq_ignore_ascii_case(prefix)
            && rest.starts_with(self.separator().as_bytes())
            && !is_in_topic(dictionary, word, prefix)
            && machine.is_meant(word))
    }

    fn print(&mut self, machine: &mut Machine, word: WordId) -> Result {
        if self.column == 0 {
            let prefix = machine.view(self.prefix)?;
            let is_topic = |it: &TopicRange| it.name.as_bytes().eq_ignore_ascii_case(prefix);
            let follows_topic = machine.dictionary.topics().any(is_topic);
            let words = if follows_topic { "Others" } else { "Words" };
            let (prefix, separator) = (printable(prefix)?, self.separator());
            writeln!(machine, "{words} that start with {prefix}{separator}")?;
        }
        let name = printable(machine.dictionary.name(word))?;
        self.column = print_next(machine, &name, self.column, self.columns)?;
        Ok(())
    }
}

/// If so, `help` has listed the word already.
fn is_in_topic(dictionary: &Dictionary, word: WordId, name: &[u8]) -> bool {
    dictionary.topics().any(|topic| {
        topic.words.contains(&(word.index() as u32))
            && topic.name.as_bytes().eq_ignore_ascii_case(name)
    })
}

pub(super) fn begin(machine: &mut Machine, prefix: Span, is_name: bool, columns: usize) -> Result {
    let listing = Listing {
        prefix,
        is_name,
        next_word: 0,
        column: 0,
        columns,
    };
    listing.push(machine)?;
    machine.call_builtin("(family)")
}

/// ( listing -- )
pub(super) fn list(machine: &mut Machine) -> Result {
    let mut listing = Listing::pop(machine)?;
    for _ in 0..BATCH {
        let Some(word) = machine.dictionary.id_at(listing.next_word) else {
            return finish(machine, &listing);
        };
        listing.next_word += 1;
        machine.burn(1);
        if listing.includes(machine, word)? {
            listing.print(machine, word)?;
            break;
        }
    }
    machine.again();
    listing.push(machine)
}

fn finish(machine: &mut Machine, listing: &Listing) -> Result {
    match listing.column {
        1.. => machine.print(b"\n"),
        0 if listing.is_name => Ok(()),
        0 => Err(Error::naming(
            ThrowCode::UNKNOWN_WORD,
            "no such word or topic: ",
            machine.view(listing.prefix)?,
        )),
    }
}
