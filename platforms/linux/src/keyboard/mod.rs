//! From a terminal's key codes to key events, by way of the user's keymap.
//!
//! The terminal's characters would be simpler, but have no releases for games, no Shift with the
//! arrows, and nothing that tells End Call from Ctrl-B. The Beepy's driver makes its modifiers
//! sticky, so here they are not.

mod keymap;
#[cfg(test)]
mod tests;

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
    rc::Rc,
};

use holdall_kernel::{
    console::{Key, KeyEvent, KeyRepeat, Modifiers},
    time::Instant,
};
use unicode_normalization::char::compose;

use keymap::{ALT, ALT_GR, CTRL, Code, SHIFT, Symbol, Table};
pub(crate) use keymap::{Keymap, TerminalNumber};

/// The Beepy's driver sends this with Ctrl, and its keymap makes that tmux's prefix.
const END_CALL: Code = Code(171);
/// End Call, held for five seconds.
const POWER: Code = Code(116);
/// Q and A after the Berry key.
const WORD_BACK: Code = Code(172);
const WORD_FORWARD: Code = Code(173);

/// The keyboard's lock lights, as `KDGKBLED` has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Locks(pub(crate) u8);

impl Locks {
    const NUM: u8 = 2;
    const CAPS: u8 = 4;
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Key(KeyEvent),
    /// Show another of Linux's terminals.
    Visit(TerminalNumber),
    ShowLocks(Locks),
    PowerKey,
}

/// What a key that is down stands for.
enum Held {
    Key(KeyEvent),
    Modifier(Table),
    Nothing,
}

pub(crate) struct Typist {
    keymap: Rc<Keymap>,
    /// The start of a key's bytes, whose rest is yet to be read.
    partial: Vec<u8>,
    held: BTreeMap<Code, Held>,
    latched: Table,
    locks: Locks,
    accent: Option<(char, char)>,
    repeat: KeyRepeat,
    actions: VecDeque<Action>,
}

impl Typist {
    pub(crate) fn new(keymap: Rc<Keymap>, locks: Locks) -> Self {
        Self {
            keymap,
            partial: Vec::new(),
            held: BTreeMap::new(),
            latched: 0,
            locks,
            accent: None,
            repeat: KeyRepeat::default(),
            actions: VecDeque::new(),
        }
    }

    pub(crate) fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    /// Takes the bytes of `K_MEDIUMRAW`. The top bit of the first is set for a release, and a
    /// code of 0 there is followed by the real one, in two bytes of seven bits.
    pub(crate) fn read(&mut self, bytes: &[u8], now: Instant) {
        let seven = |byte: u8| u16::from(byte & 0x7f);
        for &byte in bytes {
            self.partial.push(byte);
            let code = match self.partial[..] {
                [first] if seven(first) != 0 => Code(seven(first)),
                [_, high, low] => Code(seven(high) << 7 | seven(low)),
                _ => continue,
            };
            if mem::take(&mut self.partial)[0] & 0x80 == 0 {
                self.press(code, now);
            } else if let Some(Held::Key(event)) = self.held.remove(&code) {
                self.send(event.released(), now);
            }
        }
    }

    pub(crate) fn repeat_due(&self) -> Instant {
        self.repeat.due()
    }

    pub(crate) fn repeat(&mut self, now: Instant) {
        self.actions.extend(self.repeat.poll(now).map(Action::Key));
    }

    /// For when the releases will go to another terminal.
    pub(crate) fn let_go(&mut self) {
        self.repeat = KeyRepeat::default();
        for held in mem::take(&mut self.held).into_values() {
            if let Held::Key(event) = held {
                self.actions.push_back(Action::Key(event.released()));
            }
        }
    }

    fn send(&mut self, event: KeyEvent, now: Instant) {
        self.repeat.note(event, now);
        self.actions.push_back(Action::Key(event));
    }

    fn table(&self) -> Table {
        let modifiers = self.held.values().map(|held| match held {
            Held::Modifier(modifier) => *modifier,
            _ => 0,
        });
        modifiers.fold(0, |all, one| all | one) ^ self.latched
    }

    /// Linux's own repeats come as further presses, which are ignored.
    fn press(&mut self, code: Code, now: Instant) {
        if self.held.contains_key(&code) {
            return;
        }
        let table = self.table();
        let mut held = Held::Nothing;
        match self.meaning(table, code) {
            _ if code == POWER => self.actions.push_back(Action::PowerKey),
            Some(Symbol::Modifier(modifier)) => held = Held::Modifier(modifier),
            Some(Symbol::Latch(modifier)) => self.latched ^= modifier,
            Some(Symbol::CapsLock) => self.toggle(Locks::CAPS),
            Some(Symbol::NumLock) => self.toggle(Locks::NUM),
            Some(Symbol::Terminal(number)) => self.actions.push_back(Action::Visit(number)),
            Some(Symbol::Dead(alone, mark)) if self.accent != Some((alone, mark)) => {
                self.give_up_accent(now);
                self.accent = Some((alone, mark));
            }
            symbol => {
                if let Some(event) = self.event(table, code, symbol) {
                    let event = self.accented(event, now);
                    self.send(event, now);
                    held = Held::Key(event);
                }
            }
        }
        self.held.insert(code, held);
    }

    /// Ctrl and Alt go with a key rather than change it.
    fn meaning(&self, table: Table, code: Code) -> Option<Symbol> {
        let plain = self.keymap.get(0, code);
        if let visit @ Some(Symbol::Terminal(_)) = self.keymap.get(table, code)
            && plain == Some(Symbol::Function)
        {
            return visit;
        }
        let table = table & !(CTRL | ALT);
        let found = match self.keymap.get(table, code) {
            Some(Symbol::Letter(_)) if self.locks.0 & Locks::CAPS != 0 => {
                self.keymap.get(table ^ SHIFT, code)
            }
            found => found,
        };
        // Linux keeps such keys as Shift and Page Up for itself.
        let is_text = |it: &Symbol| matches!(it, Symbol::Letter(_) | Symbol::Key(Key::Char(_)));
        found.or(plain.filter(|plain| table & ALT_GR == 0 || !is_text(plain)))
    }

    fn event(&self, table: Table, code: Code, symbol: Option<Symbol>) -> Option<KeyEvent> {
        let modifiers = Modifiers {
            shift: table & SHIFT != 0,
            alt: table & ALT != 0,
            ctrl: table & CTRL != 0,
        };
        let control = |key| Some(KeyEvent::press(key, Modifiers::CTRL));
        let key = match (code, symbol) {
            (END_CALL, _) if modifiers.ctrl => return control(Key::Char('c')),
            (WORD_BACK, Some(Symbol::Function)) => return control(Key::Left),
            (WORD_FORWARD, Some(Symbol::Function)) => return control(Key::Right),
            (_, Some(Symbol::Letter(letter) | Symbol::Dead(letter, _))) => Key::Char(letter),
            (_, Some(Symbol::Key(key))) if table & ALT_GR != 0 => with_sym(key),
            (_, Some(Symbol::Key(key))) => key,
            (_, Some(Symbol::Keypad(key, _))) if self.locks.0 & Locks::NUM != 0 => key,
            (_, Some(Symbol::Keypad(_, key))) => key,
            _ => return None,
        };
        Some(KeyEvent::press(key, modifiers))
    }

    /// Puts a waiting accent on the key, or else before it.
    fn accented(&mut self, event: KeyEvent, now: Instant) -> KeyEvent {
        let (Some((alone, mark)), Key::Char(base)) = (self.accent, event.key) else {
            self.give_up_accent(now);
            return event;
        };
        let wanted_alone = [' ', alone].contains(&base).then_some(alone);
        let Some(both) = wanted_alone.or_else(|| compose(base, mark)) else {
            self.give_up_accent(now);
            return event;
        };
        self.accent = None;
        KeyEvent::press(Key::Char(both), event.modifiers)
    }

    fn give_up_accent(&mut self, now: Instant) {
        if let Some((alone, _)) = self.accent.take() {
            let event = KeyEvent::press(Key::Char(alone), Modifiers::NONE);
            self.send(event, now);
            self.send(event.released(), now);
        }
    }

    fn toggle(&mut self, lock: u8) {
        self.locks.0 ^= lock;
        self.actions.push_back(Action::ShowLocks(self.locks));
    }
}

/// The Beepy's Sym key is AltGr, and does what it does on the D1.
fn with_sym(key: Key) -> Key {
    match key {
        Key::Backspace => Key::Delete,
        Key::Up => Key::PageUp,
        Key::Down => Key::PageDown,
        Key::Left => Key::Home,
        Key::Right => Key::End,
        other => other,
    }
}
