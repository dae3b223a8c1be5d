//! The questions that the editor asks on its bottom row.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use super::commands::{Anchor, Editor, Request};
use crate::io::{Key, KeyEvent};

pub(super) enum Dialog {
    Find {
        origin: usize,
    },
    GoTo,
    SaveAs,
    Quit,
    /// With the text that was found in a recovery file.
    Recover(Vec<u8>),
    AllKeys,
}

impl Dialog {
    pub(super) fn question(&self) -> &'static str {
        match self {
            Self::Find { .. } => "Find (^F next, Enter done): ",
            Self::GoTo => "Go to line: ",
            Self::SaveAs => "Save as new file: ",
            Self::Quit => "Save changes? Y yes, N no, Esc go back ",
            Self::Recover(_) => "Recover unsaved changes? Y yes, N no, Esc later ",
            Self::AllKeys => "^ is Ctrl. Any key goes back ",
        }
    }
}

impl Editor {
    /// Gives a key to `dialog`, which stays open if it wants more.
    pub(super) fn reply(&mut self, dialog: Dialog, event: KeyEvent) -> Option<Request> {
        let cancelled = event.key == Key::Escape || event.control_letter() == Some('c');
        let letter = event.text().map(|c| c.to_ascii_lowercase());
        let mut request = None;
        match (&dialog, event.key, letter) {
            (&Dialog::Find { origin }, ..) if cancelled => {
                (self.cursor, self.anchor) = (origin, None)
            }
            (Dialog::AllKeys, ..) => {}
            _ if cancelled => {}
            (&Dialog::Find { origin }, ..) if self.search(origin, event) => {
                return self.ask_again(dialog);
            }
            (Dialog::Find { .. }, ..) => {
                self.anchor = None;
                self.answer.replace(String::new());
                // A command such as save both ends the search and acts.
                return event.control_letter().and_then(|_| self.press(event, 1));
            }
            (Dialog::GoTo, Key::Enter, _) => match self.answer.text().trim().parse() {
                Ok(line) => self.go_to(line, 1),
                Err(_) => self.message = "That is not a line number".into(),
            },
            (Dialog::SaveAs, Key::Enter, _) => {
                request = Some(Request::SaveAs(self.answer.text().into()))
            }
            (Dialog::GoTo | Dialog::SaveAs, ..) => {
                self.answer.press(event);
                return self.ask_again(dialog);
            }
            (Dialog::Quit, _, Some('y')) => request = Some(Request::SaveAndQuit),
            (Dialog::Quit, _, Some('n')) => request = Some(Request::Quit),
            // Someone who has brushed Esc and gone on typing would soon come to an N.
            (Dialog::Quit, _, Some(_)) => return self.press(event, 1),
            (Dialog::Recover(text), _, Some(choice @ ('y' | 'n'))) => {
                request = self
                    .recover(text, choice == 'y')
                    .then_some(Request::TakeOverRecovery);
            }
            (Dialog::Recover(_), ..) if event.control_letter() == Some('q') => {
                request = Some(Request::Quit)
            }
            (Dialog::Quit | Dialog::Recover(_), ..) => return self.ask_again(dialog),
        }
        self.answer.replace(String::new());
        request
    }

    fn ask_again(&mut self, dialog: Dialog) -> Option<Request> {
        self.dialog = Some(dialog);
        None
    }

    /// A paste can fill in an answer, but it never gives one.
    pub(super) fn paste_into_dialog(&mut self, c: char) {
        if c != '\n'
            && matches!(
                self.dialog,
                Some(Dialog::Find { .. } | Dialog::GoTo | Dialog::SaveAs)
            )
        {
            self.answer.insert(c.encode_utf8(&mut [0; 4]));
        }
        if let Some(Dialog::Find { origin }) = self.dialog {
            self.select_match(origin, self.text.find(self.answer.text(), origin));
        }
    }

    /// Either way it is one step from the other text, so a slip costs nothing.
    fn recover(&mut self, text: &[u8], is_wanted: bool) -> bool {
        let is_done = self.replace_all(text);
        if is_done && is_wanted {
            self.message = "Recovered, but not saved. ^Z undoes it".into();
        } else if is_done {
            self.undo();
            self.cursor = self.text.start();
            self.message = "Dropped. ^Y brings the changes back".into();
        }
        is_done
    }

    /// Selects the match that this key asks for. Returns false if the key ends the search.
    fn search(&mut self, origin: usize, event: KeyEvent) -> bool {
        let forward = event.key == Key::Down || event.control_letter() == Some('f');
        let found = if forward || event.key == Key::Up {
            if self.answer.text().is_empty() {
                self.answer.replace(self.last_search.clone());
            }
            let (text, wanted) = (&self.text, self.answer.text());
            match forward {
                true => text.find(wanted, text.next(self.cursor)),
                false => text.find_back(wanted, self.cursor),
            }
        } else {
            let length = self.answer.text().len();
            let is_edit = self.answer.press(event);
            if self.answer.text().len() == length {
                return is_edit || event.key != Key::Enter && event.control_letter().is_none();
            }
            self.text.find(self.answer.text(), origin)
        };
        self.select_match(origin, found);
        true
    }

    fn select_match(&mut self, origin: usize, found: Option<Range<usize>>) {
        self.cursor = found.as_ref().map_or(origin, |found| found.start);
        self.anchor = found.map(|found| Anchor {
            at: found.end,
            sticky: false,
        });
        if !self.answer.text().is_empty() {
            self.last_search = self.answer.text().into();
            if self.anchor.is_none() {
                self.message = "Not found".into();
            }
        }
    }
}
