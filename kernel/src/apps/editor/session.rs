//! The `edit` word: the editor between a terminal and a disk.

use alloc::{format, rc::Rc};

use embassy_futures::select::{Either, select};
use forth3::{Error, Report, ThrowCode};

use super::{
    commands::{Clipboard, Editor, Request},
    document::{Document, NotSaved},
    full_screen::FullScreen,
    view::View,
};
use crate::{
    fs,
    io::{Input, Key, KeyEvent, KeyReader, Mode, Tty},
    rt::{Duration, Kernel},
    task::{Charge, Guest, TaskLocal, Vm},
};

/// How long a background task's output stays on top of the text.
const OVERWRITTEN_FOR: Duration = Duration::from_secs(1);

/// Where the user left off, for `edit` with no name.
struct Bookmark {
    file: Document,
    line: usize,
}

impl TaskLocal for Bookmark {}

pub(crate) async fn edit(vm: &mut Vm) -> Result<(), Error> {
    let name = fs::parse_file_name(vm)?;
    let task = vm.host();
    if task.tty().mode() != Mode::Terminal || task.tty().is_background() {
        let message = "edit needs a shell on the screen or a terminal";
        return Err(Error::new(ThrowCode::UNSUPPORTED, message));
    }
    let bookmark = task.local::<Bookmark>();
    let mut file = match (name, bookmark) {
        (Some(name), _) => Document::named(task, &name)?,
        (None, Some(bookmark)) => bookmark.file.clone(),
        (None, None) => {
            return Err(Error::new(
                ThrowCode::MISSING_NAME,
                "edit needs a file name",
            ));
        }
    };
    let bookmark = bookmark.filter(|bookmark| bookmark.file.path == file.path);
    let line = bookmark.map_or(1, |bookmark| bookmark.line);

    let kernel = task.kernel().clone();
    let mut editor = Editor::new(file.load(task).await?);
    editor.clipboard = clipboard(&kernel);
    editor.go_to(line, 1);
    let mut session = Session {
        vm,
        kernel,
        file,
        editor,
        view: View::default(),
        keys: KeyReader::default(),
        memory: None,
    };
    session.run().await;
    Ok(())
}

/// The machine has one, so text can be carried between files and consoles.
fn clipboard(kernel: &Kernel) -> Rc<Clipboard> {
    let clipboard = kernel.service().unwrap_or_default();
    kernel.provide(Rc::clone(&clipboard));
    clipboard
}

struct Session<'a> {
    vm: &'a mut Vm,
    kernel: Kernel,
    file: Document,
    editor: Editor,
    view: View,
    keys: KeyReader,
    memory: Option<Charge>,
}

impl Session<'_> {
    async fn run(&mut self) {
        let (mut tty, mut first_key) = (self.vm.host().tty().exclusive(), None);
        loop {
            let mut screen = FullScreen::enter(tty).await;
            let wants_run = self.interact(&mut screen, first_key).await;
            screen.leave().await;
            let bookmark = Bookmark {
                file: self.file.clone(),
                line: self.editor.text.line_number(self.editor.cursor),
            };
            self.vm.host_mut().set_local(bookmark);
            if !wants_run {
                return;
            }
            (tty, first_key) = self.run_program().await;
        }
    }

    /// Edits until the user quits, which gives false, or has saved the text to run it.
    async fn interact(&mut self, screen: &mut FullScreen, mut first_key: Option<KeyEvent>) -> bool {
        self.view.invalidate();
        self.keys.ask_size(&screen.tty).await;
        loop {
            self.view.resize(self.keys.size(&screen.tty));
            let key = match first_key.take() {
                Some(key) => key,
                None => match self.next_input(screen).await {
                    Some(Input::Key(key)) => key,
                    Some(Input::Size(_)) => continue,
                    None => return false,
                },
            };
            self.reserve_memory();
            match self.editor.press(key, self.view.page()) {
                Some(Request::Quit) => return false,
                Some(Request::SaveAndQuit) if self.save().await => return false,
                Some(Request::Run) if self.needs_no_save().await || self.save().await => {
                    return true;
                }
                Some(Request::Save) => _ = self.save().await,
                Some(Request::SaveAs(name)) => self.save_as(&name).await,
                Some(Request::Redraw) => {
                    self.view.invalidate();
                    self.keys.ask_size(&screen.tty).await;
                }
                Some(Request::SaveAndQuit | Request::Run) | None => {}
            }
        }
    }

    /// Draws only when it would otherwise wait, so a paste is not slowed.
    async fn next_input(&mut self, screen: &mut FullScreen) -> Option<Input> {
        while screen.tty.peek().is_none() && !screen.tty.has_ended() {
            if screen.was_overwritten() {
                self.view.invalidate();
            }
            let output = self.view.draw(&self.editor, &self.file.name);
            screen.tty.write(output.as_bytes()).await;
            let overwritten = async {
                screen.tty.background_wrote(screen.background_writes).await;
                self.kernel.sleep(OVERWRITTEN_FOR).await;
            };
            if let Either::First(()) = select(screen.tty.readable(), overwritten).await {
                break;
            }
        }
        self.keys.read(&self.kernel, &screen.tty).await
    }

    /// Charges the task for the text, and for all that one more key could add to it.
    fn reserve_memory(&mut self) {
        self.memory = None;
        let needed = self.editor.memory_needed();
        self.memory = self.vm.host().charge(needed).ok();
        self.editor.is_short_of_memory = self.memory.is_none();
    }

    /// So a file on a read-only disk can still be run.
    async fn needs_no_save(&self) -> bool {
        let text = &self.editor.text;
        !text.is_modified() && self.file.holds(text.bytes()).await
    }

    /// Says whether it worked.
    async fn save(&mut self) -> bool {
        let outcome = self.file.save(self.editor.text.bytes()).await;
        self.report_save(outcome)
    }

    async fn save_as(&mut self, name: &str) {
        let name = name.trim().trim_matches('"').as_bytes();
        let outcome = async {
            let mut file = Document::named(self.vm.host(), name)?;
            file.save_new(self.editor.text.bytes()).await?;
            self.file = file;
            Ok(())
        };
        let outcome = outcome.await;
        self.report_save(outcome);
    }

    fn report_save(&mut self, outcome: Result<(), NotSaved>) -> bool {
        self.editor.message = match outcome {
            Ok(()) => {
                self.editor.text.mark_saved();
                "Saved".into()
            }
            Err(NotSaved::ChangedMeanwhile) => {
                "NOT SAVED: something else has changed the file. Saving again replaces it".into()
            }
            Err(NotSaved::Failed(error)) => format!("NOT SAVED: {error}. ^N tries another name"),
        };
        outcome.is_ok()
    }

    /// Returns the keyboard, and any command with which the user came back.
    async fn run_program(&mut self) -> (Tty, Option<KeyEvent>) {
        // The whole path, so that `included` looks beside the file wherever the shell is.
        let name = format!("{}", self.file.path);
        let mut guest = match Guest::fork(self.vm) {
            Ok(guest) => guest,
            Err(error) => {
                self.editor.blame(&Report::from(error), &name);
                return (self.vm.host().tty().exclusive(), None);
            }
        };
        let outcome = guest.run(&name, self.editor.text.bytes()).await;
        self.vm.host().set_state(crate::task::State::Input);
        let tty = self.vm.host().tty().exclusive();
        if tty.column() > 0 {
            tty.write(b"\n").await;
        }
        self.editor.message.clear();
        let mut command = None;
        match outcome {
            Ok(()) => command = self.linger(&tty).await,
            Err(report) if crate::task::is_break(&report) => {
                self.editor.message = "Stopped".into();
            }
            Err(report) => self.editor.blame(&report, &name),
        }
        guest.dismiss().await;
        tty.restore_font();
        (tty, command)
    }

    /// Leaves the program's output up. Keys that were meant for a game do not end this.
    async fn linger(&mut self, tty: &Tty) -> Option<KeyEvent> {
        tty.write(b"\x1b[7m Enter edits, ^R runs again, ^Q quits \x1b[m")
            .await;
        let command = loop {
            let key = self.keys.read_key(&self.kernel, tty).await?;
            match (key.key, key.control_letter()) {
                (Key::Enter | Key::Escape, _) | (_, Some('c')) => break None,
                (_, Some('r' | 'q')) => break Some(key),
                _ => {}
            }
        };
        tty.write(b"\r\x1b[K\r").await;
        command
    }
}
