//! Running the text from the editor, and coming back.

use alloc::format;

use forth3::Report;

use super::session::Session;
use crate::{
    io::{Key, KeyEvent, Tty},
    task::Guest,
};

impl Session<'_> {
    /// Returns the keyboard, and any command with which the user came back.
    pub(super) async fn run_program(&mut self) -> (Tty, Option<KeyEvent>) {
        // The whole path, so that `included` looks beside the file wherever the shell is.
        let name = format!("{}", self.file.path);
        let mut guest = match Guest::fork(self.vm) {
            Ok(guest) => guest,
            Err(error) => {
                self.editor.blame(&Report::from(error), &name);
                return (self.vm.host().tty().exclusive(), None);
            }
        };
        #[cfg(feature = "optimiser")]
        let mut warnings = crate::task::Warnings::default();
        #[cfg(feature = "optimiser")]
        warnings.start(guest.vm());
        let outcome = guest.run(&name, self.editor.text.bytes()).await;
        self.vm.host().set_state(crate::task::State::Input);
        let tty = self.vm.host().tty().exclusive();
        tty.restore_terminal().await;
        tty.start_fresh_row().await;
        self.editor.message.clear();
        let mut command = None;
        match outcome {
            Ok(()) => command = self.linger(&tty).await,
            Err(report) if crate::task::is_break(&report) => {
                self.editor.message = "Stopped".into();
            }
            Err(report) => self.editor.blame(&report, &name),
        }
        #[cfg(feature = "optimiser")]
        self.editor.warn(&warnings.take(guest.vm()), &name);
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
