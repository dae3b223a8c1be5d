//! The words for a console's font, status line and keys.

use alloc::{format, rc::Rc, string::String};

use forth3::Error;

use super::{Screen, events, font::Font};
use crate::{
    io::Tty,
    task::Task,
    task::{TaskLocal, Vm},
};

crate::words! {
    pub(crate) static WORDS: "console" {
        "console::set_status" "( addr len -- )" "Show text in the status line until this task ends." => set_status,
    } async {
        "console::small_font" "( -- )" "Give this console 24 rows of 80 characters." => |vm| choose_font(vm, Font::Small),
        "console::large_font" "( -- )" "Give this console its usual 16 rows of 50 characters." => |vm| choose_font(vm, Font::Large),
        "key::event" "( -- key flag )" "Wait for a key to go down (true) or up (false). Keys are numbered as by ekey." => events::event,
        "key::event?" "( -- flag )" "Is an event ready for key::event?" => events::is_ready,
    }
}

/// As many characters as the status line has room for.
const LONGEST_NOTE: usize = 30;

/// A task's text in the status line, and in the title of a serial terminal's window.
struct Note {
    text: Rc<str>,
    screen: Option<Rc<Screen>>,
    terminal: Option<Tty>,
}

impl Note {
    fn set_title(&self, title: &str) {
        if let Some(tty) = &self.terminal {
            tty.try_write(format!("\x1b]2;{title}\x07").as_bytes());
        }
    }
}

impl TaskLocal for Note {}

impl Drop for Note {
    fn drop(&mut self) {
        self.set_title("");
        if let Some(screen) = &self.screen {
            screen.touch();
        }
    }
}

fn set_status(vm: &mut Vm) -> Result<(), Error> {
    let bytes = vm.pop_bytes()?;
    let note = bytes[..bytes.len().min(4 * LONGEST_NOTE)].to_vec();
    set_note(vm.host_mut(), &note);
    Ok(())
}

#[cfg(feature = "freeze")]
pub(crate) fn note_of(task: &Task) -> Option<&str> {
    Some(&task.local::<Note>()?.text)
}

pub(crate) fn set_note(task: &mut Task, bytes: &[u8]) {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LONGEST_NOTE)]);
    let printable = text.chars().filter(|c| !c.is_control());
    let text: Rc<str> = String::from_iter(printable.take(LONGEST_NOTE)).into();
    let note = task.local_or(|task| {
        let tty = task.tty();
        Note {
            text: "".into(),
            screen: task.kernel().service(),
            terminal: tty.is_remote().then(|| tty.background()),
        }
    });
    if note.text != text {
        note.set_title(&text);
        if let Some(screen) = &note.screen {
            screen.show_note(&text);
        }
        note.text = text;
    }
}

/// It is async so that what was printed before it is on the screen first.
async fn choose_font(vm: &mut Vm, font: Font) -> Result<(), Error> {
    if let Some((screen, index)) = Screen::place_of(vm.host().kernel(), vm.host().tty()) {
        screen.set_font(index, Some(font));
    }
    Ok(())
}
