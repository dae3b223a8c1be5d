//! The manual's chart of the Beepy's symbols, and a console keymap that gives them.

use std::{env, fmt::Write, fs};

use crate::{Cap, Code};

/// The key that comes before a symbol's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The symbols that are printed on the keys.
    Alt,
    /// The rest.
    Sym,
}

/// Every symbol in the tables of `docs/beepy.md`.
pub fn chart() -> Vec<(Layer, Cap, char)> {
    let mut symbols = Vec::new();
    let mut caps = Vec::new();
    for line in include_str!("../../../docs/beepy.md").lines() {
        let line = line.replace("\\|", "¦");
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        let (layer, cells) = match &cells[..] {
            ["", "Alt", cells @ .., ""] => (Layer::Alt, cells),
            ["", "Sym", cells @ .., ""] => (Layer::Sym, cells),
            ["", "Key", names @ .., ""] => {
                caps = Vec::from_iter(names.iter().filter_map(|name| cap(name)));
                continue;
            }
            _ => continue,
        };
        for (&cap, cell) in caps.iter().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            let middle = cell.chars().nth(cell.chars().count() / 2).unwrap();
            symbols.push((layer, cap, if middle == '¦' { '|' } else { middle }));
        }
    }
    symbols
}

fn cap(name: &str) -> Option<Cap> {
    match name {
        "Microphone" => Some(Cap::Microphone),
        "`$`" => Some(Cap::Dollar),
        _ => Some(Cap::Letter(name.to_lowercase().parse().ok()?)),
    }
}

/// A file for `loadkeys`: the driver's own if `BEEPY_KEYMAP` names it, and otherwise one of ours.
pub fn keymap() -> String {
    if let Some(file) = env::var_os("BEEPY_KEYMAP") {
        return fs::read_to_string(file).unwrap();
    }
    let mut keymap = String::new();
    let mut bind = |modifier: &str, Code(code), meaning: &str| {
        writeln!(keymap, "{modifier} keycode {code} = {meaning}").unwrap();
    };
    for (layer, cap, symbol) in chart() {
        let symbol = format!("U+{:04x}", u32::from(symbol));
        match layer {
            Layer::Alt => bind("", Code::from(cap).with_alt(), &symbol),
            Layer::Sym => bind("altgr", cap.into(), &symbol),
        }
    }
    bind("", Cap::Dollar.into(), "dollar");
    bind("", Code::ENTER.with_alt(), "Tab");
    bind("", Code::BACKSPACE.with_alt(), "Delete");
    bind("altgr", Cap::Letter('c').into(), "sterling");
    bind("altgr", Cap::Letter('x').into(), "euro");
    // For tmux: its prefix, and then the key of a menu.
    bind("control", Code::END_CALL, "Control_b");
    bind("control", Code::END_CALL_HELD, "e");
    bind("", Code::WORD_LEFT, "F100");
    bind("", Code::WORD_RIGHT, "F101");
    keymap + "string F100 = \"\\033[1;5D\"\nstring F101 = \"\\033[1;5C\"\n"
}
