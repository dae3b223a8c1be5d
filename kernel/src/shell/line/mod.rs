//! The line editor. It reads and writes bytes, so the panel and serial terminals share it.

mod complete;
mod echo;
mod history;
#[cfg(all(test, feature = "screen"))]
mod tests;

use alloc::{boxed::Box, string::String};

use embassy_futures::select::{Either, select};

use crate::{
    io::{
        Entry, Key, KeyEvent, KeyReader, Stroke, Tty,
        field::Field,
        input::{await_input, greet_terminal, is_hasty},
        tty::REPORT_PASTES,
    },
    rt::{Duration, Kernel},
    task::Reader,
};
use complete::Completion;
pub(super) use complete::{Offer, Spelling};
use echo::Echo;
use history::History;

/// How long a background task's output is left to go on before the line comes back below it.
const AFTER_A_LINE: Duration = Duration::from_millis(20);
/// The same, when it has stopped in the middle of a row and nothing has been typed.
const AFTER_A_FRAGMENT: Duration = Duration::from_millis(1500);

/// Reads a line for a program, with no prompt or completion. Programs have a history of their own.
pub(crate) async fn accept(kernel: &Kernel, tty: &Tty, reader: &mut Reader) -> Entry {
    // A child must not draw over the prompt while the keys are the shell's.
    tty.readable().await;
    let editor = reader.get_or_insert_with(|| Box::<LineEditor>::default());
    let Some(editor) = editor.downcast_mut::<LineEditor>() else {
        return Entry::End;
    };
    let no_names = async |_: &str| Offer::default();
    editor.read_line(kernel, tty, "", no_names).await
}

/// Reads lines with editing, history and completion.
#[derive(Default)]
pub(crate) struct LineEditor {
    keys: KeyReader,
    field: Field,
    history: History,
    has_edited: bool,
}

impl LineEditor {
    /// Whether the last line may have come from a person, and not from a pipe.
    pub(super) fn was_at_terminal(&self, tty: &Tty) -> bool {
        tty.is_remote() && !(tty.is_bare_line() && self.keys.was_line_feed)
    }

    /// Prints `prompt`, lets the user edit a line, and prints a newline after it.
    ///
    /// `tty` should be [exclusive](Tty::exclusive). `suggest` is given the line up to the cursor.
    pub(super) async fn read_line(
        &mut self,
        kernel: &Kernel,
        tty: &Tty,
        prompt: &str,
        suggest: impl AsyncFn(&str) -> Offer,
    ) -> Entry {
        let mut edit = Edit::new(self, kernel, tty, prompt);
        edit.show();
        let entry = loop {
            edit.await_input().await;
            let Some(stroke) = edit.editor.keys.read(kernel, tty).await else {
                break match edit.editor.field.text() {
                    "" => Entry::End,
                    _ => edit.submit(),
                };
            };
            if stroke != Stroke::Resized {
                edit.restore_font();
            }
            match stroke {
                Stroke::Resized => {}
                Stroke::Pasted('\n') => break edit.submit(),
                Stroke::Pasted('\t' | '\x0c') => edit.editor.field.insert(" "),
                Stroke::Pasted(c) => edit.editor.field.insert(c.encode_utf8(&mut [0; 4])),
                Stroke::Key(event) => {
                    if event.key == Key::Tab {
                        edit.tab(&suggest).await;
                    } else if let Some(entry) = edit.press(event) {
                        break entry;
                    }
                    edit.ask_width_after(event).await;
                }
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
    has_begun: bool,
    echo: Echo,
    background_writes: u32,
}

impl Drop for Edit<'_> {
    fn drop(&mut self) {
        self.tty.set_eraser(String::new());
        self.tty.set_editing(false);
        self.editor.field.replace(String::new());
    }
}

impl<'a> Edit<'a> {
    fn new(editor: &'a mut LineEditor, kernel: &'a Kernel, tty: &'a Tty, prompt: &'a str) -> Self {
        editor.history.rewind();
        tty.set_editing(true);
        let mut echo = Echo::starting_at(tty.column());
        if !prompt.is_empty() && tty.is_over_text() {
            echo.restart_after("\x1b[K");
        }
        Self {
            editor,
            kernel,
            tty,
            prompt,
            has_begun: false,
            echo,
            background_writes: tty.background_writes(),
        }
    }

    /// Keeps the line on show until there is a key. A paste is drawn when it pauses.
    async fn await_input(&mut self) {
        self.flush().await;
        while self.tty.peek().is_none() {
            if !self.prompt.is_empty() {
                self.tty.restore_terminal().await;
            }
            self.show();
            self.flush().await;
            self.tty.set_eraser(self.echo.eraser(self.columns()));
            let woken = select(await_input(self.kernel, self.tty), self.displaced()).await;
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
            let may_go_on = self.tty.column() > 0 && self.editor.field.text().is_empty();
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

    /// Typing needs no width, so the terminal is asked only once a person edits.
    async fn ask_width_after(&mut self, event: KeyEvent) {
        let is_first_edit = event.text().is_none()
            && self.tty.peek().is_none()
            && !core::mem::replace(&mut self.editor.has_edited, true);
        if is_first_edit || event.control_letter() == Some('l') {
            greet_terminal(self.tty).await;
        }
    }

    fn press(&mut self, event: KeyEvent) -> Option<Entry> {
        let is_empty = self.editor.field.text().is_empty();
        match (event.key, event.control_letter()) {
            (Key::Enter, _) => {
                // It is what people press on plugging a terminal in, which has missed the banner.
                if is_empty && self.tty.is_remote() && self.tty.peek().is_none() {
                    self.echo.output += REPORT_PASTES;
                }
                return Some(self.submit());
            }
            (_, Some('c')) => {
                self.leave("^C\n");
                return Some(Entry::Cancelled);
            }
            // On the panel there is nowhere to leave to, and a slip would cost every definition.
            (_, Some('d')) if is_empty && !self.tty.is_on_screen() => {
                self.leave("\n");
                return Some(Entry::End);
            }
            (Key::Up, _) | (_, Some('p')) => self.recall(History::older),
            (Key::Down, _) | (_, Some('n')) => self.recall(History::newer),
            (_, Some('r')) => self.recall(History::search),
            (_, Some('l')) => self.echo.restart_after("\x1b[2J\x1b[H"),
            _ => _ = self.editor.field.press(event),
        }
        None
    }

    fn recall(&mut self, step: for<'h> fn(&'h mut History, &str) -> Option<&'h str>) {
        let LineEditor { history, field, .. } = &mut *self.editor;
        if let Some(line) = step(history, field.text()) {
            field.replace(line.into());
        }
    }

    async fn tab(&mut self, suggest: impl AsyncFn(&str) -> Offer) {
        // Nobody types this fast, so the tab is a blank in pasted source. But the screen's keys
        // also come from scripts, which press Tab after part of a name.
        if self.tty.is_remote() && is_hasty(self.kernel, self.tty).await {
            return self.editor.field.insert(" ");
        }
        let is_scripted = self.tty.peek().is_some();
        let offer = suggest(self.editor.field.before_cursor()).await;
        let start = offer.start;
        match offer.complete(is_scripted) {
            Completion::Blank => self.editor.field.insert(" "),
            Completion::Replace(text) => {
                let field = &mut self.editor.field;
                let is_closed = field.text()[field.before_cursor().len()..].starts_with('"');
                let inside = text.strip_suffix("\" ").filter(|_| is_closed);
                field.rewrite_from(start, inside.unwrap_or(&text));
            }
            Completion::Choices(names) => self.leave(&complete::list(&names, self.columns())),
        }
    }

    fn submit(&mut self) -> Entry {
        self.leave("\n");
        if self.editor.field.has_overflowed() {
            return Entry::TooLong;
        }
        let line = self.editor.field.replace(String::new());
        self.editor.history.add(&line);
        Entry::Text(line.into_bytes())
    }

    /// Prints `text` after the end of the line.
    fn leave(&mut self, text: &str) {
        self.draw(self.editor.field.text().chars().count());
        self.echo.restart_after(text);
    }

    fn show(&mut self) {
        self.draw(self.editor.field.before_cursor().chars().count());
    }

    fn draw(&mut self, cursor: usize) {
        let writes = self.tty.background_writes();
        if core::mem::replace(&mut self.background_writes, writes) != writes {
            let midway = self.tty.column() > 0;
            self.echo.restart_after(if midway { "\n" } else { "" });
        }
        let line = self.prompt.chars().chain(self.editor.field.text().chars());
        let cursor = self.prompt.chars().count() + cursor;
        self.echo.update(line.collect(), cursor, self.columns());
    }

    fn columns(&self) -> usize {
        self.tty.size().columns.max(2).into()
    }

    async fn flush(&mut self) {
        let output = core::mem::take(&mut self.echo.output);
        self.tty.write(output.as_bytes()).await;
    }
}
