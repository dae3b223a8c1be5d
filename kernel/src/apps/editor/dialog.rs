//! The questions that the editor asks on its bottom row.

use alloc::{format, string::String};

use super::commands::{Anchor, Editor, Request};
use crate::io::{Key, KeyEvent};

/// In bytes. It is more than any file name needs.
const LONGEST_ANSWER: usize = 1024;

pub(super) enum Dialog {
    Find { wanted: String, origin: usize },
    GoTo(String),
    SaveAs(String),
    Quit,
    AllKeys,
}

impl Dialog {
    pub(super) fn find_from(origin: usize) -> Self {
        let wanted = String::new();
        Self::Find { wanted, origin }
    }

    pub(super) fn prompt(&self) -> String {
        match self {
            Self::Find { wanted, .. } => format!("Find (^F next, Enter done): {wanted}"),
            Self::GoTo(line) => format!("Go to line: {line}"),
            Self::SaveAs(name) => format!("Save as new file: {name}"),
            Self::Quit => "Save changes? Y yes, N no, Esc go back ".into(),
            Self::AllKeys => "^ is Ctrl. Any key goes back ".into(),
        }
    }
}

impl Editor {
    /// Gives a key to `dialog`, which stays open if it wants more.
    pub(super) fn answer(&mut self, mut dialog: Dialog, event: KeyEvent) -> Option<Request> {
        let cancelled = event.key == Key::Escape || event.control_letter() == Some('c');
        match (&mut dialog, event.key) {
            (Dialog::Find { origin, .. }, _) if cancelled => {
                (self.cursor, self.anchor) = (*origin, None);
                return None;
            }
            (Dialog::AllKeys, _) => return None,
            _ if cancelled => return None,
            (Dialog::Find { wanted, origin }, _) => {
                if !self.search(wanted, *origin, event) {
                    self.anchor = None;
                    // A command such as save both ends the search and acts.
                    return event.control_letter().and_then(|_| self.press(event, 1));
                }
            }
            (Dialog::GoTo(line), Key::Enter) => {
                match line.trim().parse() {
                    Ok(line) => self.go_to(line, 1),
                    Err(_) => self.message = "That is not a line number".into(),
                }
                return None;
            }
            (Dialog::SaveAs(name), Key::Enter) => return Some(Request::SaveAs(name.clone())),
            (Dialog::GoTo(answer) | Dialog::SaveAs(answer), _) => _ = type_into(answer, event),
            (Dialog::Quit, _) => match event.text() {
                Some('y' | 'Y') => return Some(Request::SaveAndQuit),
                Some('n' | 'N') => return Some(Request::Quit),
                _ => {}
            },
        }
        self.dialog = Some(dialog);
        None
    }

    /// Selects the match that this key asks for. Returns false if the key ends the search.
    fn search(&mut self, wanted: &mut String, origin: usize, event: KeyEvent) -> bool {
        let forward = event.key == Key::Down || event.control_letter() == Some('f');
        let found = if type_into(wanted, event) {
            self.text.find(wanted.as_bytes(), origin)
        } else if forward || event.key == Key::Up {
            if wanted.is_empty() {
                wanted.clone_from(&self.last_search);
            }
            match forward {
                true => self
                    .text
                    .find(wanted.as_bytes(), self.text.next(self.cursor)),
                false => self.text.find_back(wanted.as_bytes(), self.cursor),
            }
        } else {
            return false;
        };
        if wanted.is_empty() {
            (self.cursor, self.anchor) = (origin, None);
            return true;
        }
        self.last_search.clone_from(wanted);
        self.cursor = found.unwrap_or(origin);
        self.anchor = found.map(|start| Anchor {
            at: start + wanted.len(),
            sticky: false,
        });
        if found.is_none() {
            self.message = "Not found".into();
        }
        true
    }
}

/// Returns whether the key was one that edits an answer.
fn type_into(answer: &mut String, event: KeyEvent) -> bool {
    match (event.text(), event.key) {
        (Some(_), _) if answer.len() >= LONGEST_ANSWER => {}
        (Some(c), _) => answer.push(c),
        (None, Key::Backspace) => _ = answer.pop(),
        (None, _) => return false,
    }
    true
}
