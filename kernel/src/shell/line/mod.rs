//! The line editor. It reads and writes bytes, so the panel and serial terminals share it.

mod complete;
mod echo;
mod history;
#[cfg(all(test, feature = "screen"))]
mod tests;

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use embassy_futures::select::{Either, select};

use crate::{
    io::Entry,
    io::{Input, Key, KeyEvent, KeyReader, Tty},
    rt::{Duration, Kernel},
};
use complete::Completion;
pub(super) use complete::begins;
use echo::Echo;
use history::History;

/// The most characters in a line.
const LONGEST_LINE: usize = 65_536;
/// How long a background task's output is left to go on before the line comes back below it.
const AFTER_A_LINE: Duration = Duration::from_millis(20);
/// The same, when it has stopped in the middle of a row and nothing has been typed.
const AFTER_A_FRAGMENT: Duration = Duration::from_millis(1500);

/// Reads a line for a program, with no prompt, history or completion.
pub(crate) async fn accept(kernel: &Kernel, tty: &Tty) -> Entry {
    // A child must not draw over the prompt while the keys are the shell's.
    tty.readable().await;
    let (mut editor, no_names) = (LineEditor::default(), async |_: &str| Vec::new());
    match editor.read_line(kernel, tty, "", no_names).await {
        // Ctrl-C never reaches the editor on this handle.
        Entry::Cancelled => Entry::TooLong,
        entry => entry,
    }
}

/// Reads lines with editing, history and completion.
#[derive(Default)]
pub(crate) struct LineEditor {
    keys: KeyReader,
    history: History,
    /// What Ctrl-Y puts back.
    cut: Vec<char>,
    has_edited: bool,
}

impl LineEditor {
    /// Prints `prompt`, lets the user edit a line, and prints a newline after it.
    ///
    /// `tty` should be [exclusive](Tty::exclusive). `suggest` is given the line up to the cursor,
    /// and offers names for its last word. A line that is too long is cancelled, with a message.
    pub(crate) async fn read_line(
        &mut self,
        kernel: &Kernel,
        tty: &Tty,
        prompt: &str,
        suggest: impl AsyncFn(&str) -> Vec<String>,
    ) -> Entry {
        let mut edit = Edit::new(self, kernel, tty, prompt);
        edit.show();
        let entry = loop {
            edit.await_input().await;
            let event = match edit.editor.keys.read(kernel, tty).await {
                Some(Input::Key(event)) => event,
                Some(Input::Size(_)) => continue,
                None if edit.text.is_empty() => break Entry::End,
                None => break edit.submit(),
            };
            edit.restore_font();
            if event.key == Key::Tab {
                edit.tab(&suggest).await;
            } else if let Some(entry) = edit.press(event) {
                break entry;
            }
            // Typing needs no width, so the terminal is asked only once a person edits.
            let is_first_edit = event.text().is_none()
                && tty.peek().is_none()
                && !core::mem::replace(&mut edit.editor.has_edited, true);
            if is_first_edit || event.control_letter() == Some('l') {
                edit.editor.keys.ask_size(tty).await;
            }
        };
        edit.flush().await;
        entry
    }
}

/// One line, while it is being edited.
struct Edit<'a> {
    editor: &'a mut LineEditor,
    kernel: &'a Kernel,
    tty: &'a Tty,
    prompt: &'a str,
    text: Vec<char>,
    cursor: usize,
    has_begun: bool,
    overflowed: bool,
    echo: Echo,
    background_writes: u32,
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        self.tty.set_eraser(String::new());
    }
}

impl<'a> Edit<'a> {
    fn new(editor: &'a mut LineEditor, kernel: &'a Kernel, tty: &'a Tty, prompt: &'a str) -> Self {
        editor.history.rewind();
        Self {
            editor,
            kernel,
            tty,
            prompt,
            text: Vec::new(),
            cursor: 0,
            has_begun: false,
            overflowed: false,
            echo: Echo::starting_at(tty.column()),
            background_writes: tty.background_writes(),
        }
    }

    /// Keeps the line on show until there is a key. A paste is drawn when it pauses.
    async fn await_input(&mut self) {
        self.flush().await;
        while self.tty.peek().is_none() {
            self.show();
            self.flush().await;
            self.tty.set_eraser(self.echo.eraser(self.columns()));
            let woken = select(self.tty.readable(), self.displaced()).await;
            self.tty.set_eraser(String::new());
            if let Either::First(()) = woken {
                return;
            }
        }
    }

    /// Waits for background output to take the line's place, and then for a pause in it.
    async fn displaced(&self) {
        self.tty.background_wrote(self.background_writes).await;
        loop {
            let writes = self.tty.background_writes();
            let may_go_on = self.tty.column() > 0 && self.text.is_empty();
            let pause = if may_go_on {
                AFTER_A_FRAGMENT
            } else {
                AFTER_A_LINE
            };
            let more = self
                .kernel
                .timeout(pause, self.tty.background_wrote(writes));
            if more.await.is_err() {
                return;
            }
        }
    }

    /// A program's last screen stays in its font until the user goes on at the shell's prompt.
    fn restore_font(&mut self) {
        if self.tty.is_on_screen()
            && !self.prompt.is_empty()
            && !core::mem::replace(&mut self.has_begun, true)
        {
            let size = self.tty.size();
            self.tty.restore_font();
            if self.tty.size() != size {
                self.echo.restart_after("");
            }
        }
    }

    fn press(&mut self, event: KeyEvent) -> Option<Entry> {
        if let Some(c) = event.text() {
            self.insert(&[c]);
            return None;
        }
        let (cursor, end) = (self.cursor, self.text.len());
        let (previous, next) = (cursor.saturating_sub(1), end.min(cursor + 1));
        let by_word = event.modifiers.ctrl || event.modifiers.alt;
        match (event.key, event.control_letter()) {
            (Key::Enter, _) => return Some(self.submit()),
            (_, Some('c')) => {
                self.leave("^C\n");
                return Some(Entry::Cancelled);
            }
            // On the panel there is nowhere to leave to, and a slip would cost every definition.
            (_, Some('d')) if end == 0 && !self.tty.is_on_screen() => {
                self.leave("\n");
                return Some(Entry::End);
            }
            (Key::Left, _) if by_word => self.cursor = self.word_start(),
            (Key::Right, _) if by_word => self.cursor = self.word_end(),
            (Key::Left, _) | (_, Some('b')) => self.cursor = previous,
            (Key::Right, _) | (_, Some('f')) => self.cursor = next,
            (Key::Home, _) | (_, Some('a')) => self.cursor = 0,
            (Key::End, _) | (_, Some('e')) => self.cursor = end,
            (Key::Backspace, _) => drop(self.remove(previous..cursor)),
            (Key::Delete, _) | (_, Some('d')) => drop(self.remove(cursor..next)),
            (_, Some('w')) => self.cut(self.word_start()..cursor),
            (_, Some('u')) => self.cut(0..cursor),
            (_, Some('k')) => self.cut(cursor..end),
            (_, Some('y')) => self.insert(&self.editor.cut.clone()),
            (Key::Up, _) | (_, Some('p')) => self.recall(History::older),
            (Key::Down, _) | (_, Some('n')) => self.recall(History::newer),
            (_, Some('r')) => self.recall(History::search),
            (_, Some('l')) => self.echo.restart_after("\x1b[2J\x1b[H"),
            _ => {}
        }
        None
    }

    fn insert(&mut self, chars: &[char]) {
        if self.text.len() + chars.len() > LONGEST_LINE {
            self.overflowed = true;
            return;
        }
        let at = self.cursor;
        self.text.splice(at..at, chars.iter().copied());
        self.cursor += chars.len();
    }

    fn remove(&mut self, range: Range<usize>) -> Vec<char> {
        self.cursor = range.start;
        self.text.drain(range).collect()
    }

    fn cut(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.editor.cut = self.remove(range);
        }
    }

    fn word_start(&self) -> usize {
        let before = &self.text[..self.cursor];
        let starts = |pair: &[char]| pair[0] == ' ' && pair[1] != ' ';
        before.windows(2).rposition(starts).map_or(0, |at| at + 1)
    }

    fn word_end(&self) -> usize {
        let ends = |pair: &[char]| pair[0] != ' ' && pair[1] == ' ';
        let found = self.text[self.cursor..].windows(2).position(ends);
        found.map_or(self.text.len(), |at| self.cursor + at + 1)
    }

    fn recall(&mut self, step: for<'h> fn(&'h mut History, &str) -> Option<&'h str>) {
        if let Some(line) = step(&mut self.editor.history, &String::from_iter(&self.text)) {
            self.text = line.chars().collect();
            self.cursor = self.text.len();
        }
    }

    async fn tab(&mut self, suggest: impl AsyncFn(&str) -> Vec<String>) {
        let line = String::from_iter(&self.text[..self.cursor]);
        let word = line.rsplit(' ').next().unwrap_or_default();
        // Nobody types this fast, so the tab is a blank in pasted source. But the screen's keys
        // also come from scripts, which press Tab after part of a name.
        let is_hasty = self.tty.peek().is_some();
        if is_hasty && (!self.tty.is_on_screen() || word.parse::<i64>().is_ok()) {
            return self.insert(&[' ']);
        }
        let names = suggest(&line).await;
        if is_hasty && names.iter().any(|name| name.eq_ignore_ascii_case(word)) {
            return self.insert(&[' ']);
        }
        match Completion::of(word, names) {
            Completion::Replace(name) => {
                self.remove(self.cursor - word.chars().count()..self.cursor);
                self.insert(&Vec::from_iter(name.chars()));
            }
            Completion::Choices(names) => {
                let cursor = self.cursor;
                self.leave(&complete::list(&names, self.columns()));
                self.cursor = cursor;
            }
        }
    }

    fn submit(&mut self) -> Entry {
        if self.overflowed {
            self.leave("\nline not run: it is longer than 65,536 characters\n");
            return Entry::Cancelled;
        }
        self.leave("\n");
        let line = String::from_iter(&self.text);
        self.editor.history.add(&line);
        Entry::Text(line.into_bytes())
    }

    /// Prints `text` after the end of the line.
    fn leave(&mut self, text: &str) {
        self.cursor = self.text.len();
        self.show();
        self.echo.restart_after(text);
    }

    fn show(&mut self) {
        let writes = self.tty.background_writes();
        if core::mem::replace(&mut self.background_writes, writes) != writes {
            let midway = self.tty.column() > 0;
            self.echo.restart_after(if midway { "\n" } else { "" });
        }
        let line = self.prompt.chars().chain(self.text.iter().copied());
        let cursor = self.prompt.chars().count() + self.cursor;
        self.echo.update(line.collect(), cursor, self.columns());
    }

    fn columns(&self) -> usize {
        self.editor.keys.size(self.tty).columns.max(2).into()
    }

    async fn flush(&mut self) {
        let output = core::mem::take(&mut self.echo.output);
        self.tty.write(output.as_bytes()).await;
    }
}
