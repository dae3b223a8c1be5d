//! `help` and the glossary, both made from the words' declarations.

use core::fmt;

use super::family;
use crate::{
    WordDoc, WordSet,
    dictionary::{Dictionary, Layers, Role, TopicRange, Word, WordId, WordList},
    error::Result,
    machine::{Machine, forth, rust},
};

/// The word `help`.
pub static HELP: WordSet = WordSet::new("help", &[&WORDS]);

crate::words! { static WORDS: "inspecting" {
    "(family)" "( listing -- )" "" => rust(family::list).internal(),
    "(help)" "( columns \"name\" -- )" "" => rust(help).internal(),
    "help" "( \"name\" -- )" "Explain a word, or list the words of a topic or those that start so. Alone, it gives a tour; help topics lists the topics." => forth("(size) nip (help)"),
}}

const TOUR: &str = "\
Forth keeps numbers on a stack, and each word works on it.
  2 3 + .          adds, and prints 5
  : sq dup * ;     defines a word
  7 sq .s          runs it, and shows the stack
  see sq           shows its definition
  help dup         explains a word
  help stack       lists the words of a topic
  help file-       lists the words that start so
  help topics      lists the topics";

/// Prints words with spaces between them, on indented lines that fit the terminal.
fn print_wrapped<'a>(
    machine: &mut Machine,
    columns: usize,
    words: impl IntoIterator<Item = &'a str>,
) -> Result {
    let mut column = 0;
    for word in words {
        column = family::print_next(machine, word, column, columns)?;
    }
    machine.print(b"\n")
}

fn doc_of(dictionary: &Dictionary, word: WordId) -> Option<WordDoc> {
    let Word { name, list, .. } = dictionary.word(word);
    name.doc()
        .filter(|_| list != WordList::INTERNAL && !dictionary.is_revoked(word))
}

fn docs<'a>(
    dictionary: &'a Dictionary,
    topic: &TopicRange,
) -> impl Iterator<Item = WordDoc> + use<'a> {
    topic
        .words
        .clone()
        .filter_map(|index| doc_of(dictionary, dictionary.id_at(index as usize)?))
}

/// The names of some topics, each once, though a topic may have been added in several parts.
fn names<'a>(
    topics: impl Iterator<Item = &'a TopicRange> + Clone,
) -> impl Iterator<Item = &'static str> {
    let all = topics
        .filter(|topic| !topic.words.is_empty())
        .map(|topic| topic.name);
    let earlier = all.clone();
    let is_first = move |&(at, name): &_| !earlier.clone().take(at).any(|earlier| earlier == name);
    all.enumerate().filter(is_first).map(|(_, name)| name)
}

fn help(machine: &mut Machine) -> Result {
    let (columns, typed) = (machine.pop()? as usize, machine.parse_name()?);
    // A second handle on the dictionary, to read while the machine prints.
    let dictionary = machine.dictionary.with(Layers::fork);
    let word = machine.look_up_name(typed)?;
    let name = machine.copy_of(typed)?;
    machine.burn(dictionary.topics().count().pow(2) / 8);
    if name.is_empty() {
        return writeln!(
            machine,
            "{}",
            dictionary.facts.tour.unwrap_or(TOUR).trim_end()
        );
    }
    if name.eq_ignore_ascii_case(b"topics") {
        return print_wrapped(machine, columns, names(dictionary.topics()));
    }

    let topic =
        names(dictionary.topics()).find(|topic| topic.as_bytes().eq_ignore_ascii_case(&name));
    if let Some(word) = word {
        explain(machine, columns, word)?;
    }
    if let Some(name) = topic {
        writeln!(machine, "Words of the topic {name}:")?;
        let parts = dictionary.topics().filter(|topic| topic.name == name);
        print_wrapped(
            machine,
            columns,
            parts
                .flat_map(|part| docs(&dictionary, part))
                .map(|doc| doc.name),
        )?;
    }
    family::begin(machine, typed, word.is_some() || topic.is_some(), columns)
}

fn explain(machine: &mut Machine, columns: usize, word: WordId) -> Result {
    let Some(doc) = doc_of(&machine.dictionary, word) else {
        return super::inspect::see(machine, word);
    };
    writeln!(machine, "{} {}", doc.name, doc.effect)?;
    let note = if machine.dictionary.word(word).compile_only {
        "Use it inside a definition."
    } else {
        ""
    };
    print_wrapped(
        machine,
        columns,
        doc.help.split_whitespace().chain(note.split_whitespace()),
    )
}

/// Writes text for a cell of a Markdown table, with a backslash before each of `special`.
fn escaped(text: &str, special: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars()
            .try_for_each(|c| write!(f, "{}{c}", if special.contains(c) { "\\" } else { "" }))
    })
}

impl Dictionary {
    /// The built-in words, or else the host's, as Markdown: a heading and a table for each topic.
    pub(crate) fn glossary(&self, of_host: bool) -> impl fmt::Display {
        let is_hosts = |topic: &TopicRange| {
            self.id_at(topic.words.start as usize)
                .is_some_and(|first| !matches!(self.word(first).role, Role::Builtin))
        };
        fmt::from_fn(move |f| {
            let topics = self.topics().filter(|topic| is_hosts(topic) == of_host);
            for name in names(topics.clone()) {
                writeln!(
                    f,
                    "\n## {name}\n\n| Word | Stack | Meaning |\n|---|---|---|"
                )?;
                for doc in topics
                    .clone()
                    .filter(|topic| topic.name == name)
                    .flat_map(|topic| docs(self, topic))
                {
                    let (name, effect) = (escaped(doc.name, "|"), escaped(doc.effect, "|"));
                    writeln!(
                        f,
                        "| `{name}` | `{effect}` | {} |",
                        escaped(doc.help, "|\\*<[_`")
                    )?;
                }
            }
            Ok(())
        })
    }
}
