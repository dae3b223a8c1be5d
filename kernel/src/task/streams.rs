//! Where a task's input comes from, and where its output and errors go.

use alloc::{boxed::Box, rc::Rc};
use core::any::Any;

use maitake_sync::Mutex;

use crate::io::{Mode, Tty, TtyDevice};

/// What the line editor keeps from one line to the next. This layer cannot name its type.
pub(crate) type Reader = Option<Box<dyn Any>>;

pub(crate) struct Streams {
    pub(crate) console: Tty,
    pub(crate) errors: Tty,
    /// Held by the task that is waiting for input, so that the others get theirs in turn.
    pub(crate) reading: Mutex<Reader>,
    /// What children get, if not these same streams.
    for_children: Option<Rc<Self>>,
    /// Hung up when the last task that uses these streams ends.
    pub(super) owned_device: Option<TtyDevice>,
}

impl Streams {
    /// A shell's streams, which its children share as background tasks.
    pub(crate) fn foreground(console: Tty, errors: Tty) -> Rc<Self> {
        let for_children = Some(Rc::new(Self {
            console: console.background(),
            errors: errors.background(),
            reading: Mutex::new(None),
            for_children: None,
            owned_device: None,
        }));
        Rc::new(Self {
            console,
            errors,
            reading: Mutex::new(None),
            for_children,
            owned_device: None,
        })
    }

    /// Streams for a child whose parent holds the other end of its console. Its
    /// errors still go where any child's would.
    pub(crate) fn piped(self: &Rc<Self>, console: Tty, device: TtyDevice) -> Rc<Self> {
        Rc::new(Self {
            console,
            errors: self.inherited().errors.clone(),
            reading: Mutex::new(None),
            for_children: None,
            owned_device: Some(device),
        })
    }

    pub(crate) fn inherited(self: &Rc<Self>) -> Rc<Self> {
        Rc::clone(self.for_children.as_ref().unwrap_or(self))
    }

    /// Writes a message to the error stream, on lines of its own.
    pub(crate) async fn report(&self, message: &str) {
        let (console, message) = (&self.console, message.trim_end());
        let is_terminal = console.mode() == Mode::Terminal;
        let on_one_screen = self.errors.same_console(console) || is_terminal;
        if self.errors.try_hold_fault(message) || console.try_hold_fault(message) {
            return;
        }
        if is_terminal && !console.is_background() {
            console.restore_terminal().await;
            console.start_fresh_row().await;
        }
        let mid_line = on_one_screen && console.column() > 0;
        let start = if mid_line { "\n" } else { "" };
        let text = [start, message, "\n"].concat();
        self.errors.write(text.as_bytes()).await;
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        if let Some(device) = &self.owned_device {
            device.hang_up();
        }
    }
}
