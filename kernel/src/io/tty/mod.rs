//! The byte stream between tasks and a screen, a terminal or a serial port.
//!
//! Input is what a terminal sends: UTF-8, CR or LF for Enter, ANSI sequences for
//! other keys. Output ends its lines with LF alone; a device that needs CR LF
//! adds the CR.
//!
//! Ctrl-C travels in the input as [`BREAK`]. At the prompt the line editor reads
//! it like any key. While a line runs, it stops that line and discards what was
//! typed before it.

mod device;
mod effects;
#[cfg(feature = "freeze")]
mod freeze;
mod held;
mod paste;
mod reading;
#[cfg(feature = "freeze")]
mod records;
mod writing;

use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::cell::{Cell, OnceCell, RefCell};

use super::Pipe;
use crate::rt::{Instant, Sizes};
pub use device::TtyDevice;
use effects::Effects;
#[cfg(feature = "freeze")]
pub(crate) use freeze::ThawedTty;
use held::Held;
#[cfg(feature = "screen")]
pub(crate) use paste::{PASTE_BEGINS, PASTE_ENDS};
pub(crate) use paste::{REPORT_PASTES, STOP_REPORTING_PASTES};
use writing::Writers;

/// The byte that Ctrl-C sends.
pub const BREAK: u8 = 0x03;

/// The size of a terminal, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Characters in a row.
    pub columns: u16,
    /// Rows on the screen.
    pub rows: u16,
}

impl Default for Size {
    fn default() -> Self {
        Self {
            columns: 80,
            rows: 24,
        }
    }
}

/// What is at the other end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// A person at an ANSI terminal: the shell echoes and edits lines.
    Terminal,
    /// A program, or a terminal that edits its own lines: no echo, no escapes.
    Plain,
}

struct Shared {
    input: Pipe,
    output: Pipe,
    mode: Cell<Mode>,
    size: Cell<Size>,
    /// What the terminal has said, if the device cannot tell.
    reported_size: Cell<Option<Size>>,
    /// Whether [`BREAK`] stops a line, or is just a byte.
    heeds_breaks: Cell<bool>,
    /// How many breaks are in `input`.
    breaks: Cell<usize>,
    /// How many CRs and LFs are in `input`.
    line_ends: Cell<usize>,
    /// A line has just ended in CR, so an LF that follows is part of it.
    lf_is_due: Cell<bool>,
    is_in_paste: Cell<bool>,
    /// The device cannot tell a terminal from a pipe.
    is_bare_line: Cell<bool>,
    /// The line editor has the cursor.
    is_editing: Cell<bool>,
    /// A wrapping count of calls of [`Tty::set_line_aside`].
    #[cfg(feature = "freeze")]
    asides: Cell<u32>,
    claims: Cell<usize>,
    blocked_readers: Cell<usize>,
    /// Whether any task has ever looked for input.
    input_sought: Cell<bool>,
    /// When the foreground first and last polled, since input last came.
    vain_polls: Cell<Option<(Instant, Instant)>>,
    effects: RefCell<Effects>,
    held: RefCell<Option<Box<Held>>>,
    bytes_written: Cell<usize>,
    background_writes: Cell<u32>,
    /// Sent ahead of the next background output.
    eraser: Cell<String>,
    /// Writers take turns, so that none starves: those in the foreground, and the others.
    writers: [Writers; 2],
    /// Set by the machine's own screen, if that is the device.
    restore_font: OnceCell<Box<dyn Fn()>>,
    /// Undoes what the running line has put up, if Ctrl-C stops it.
    on_interrupt: Cell<Option<Box<dyn FnOnce()>>>,
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

impl Shared {
    fn size(&self) -> Size {
        self.reported_size.get().unwrap_or(self.size.get())
    }
}

/// Makes both ends of a console. On a small heap, its queues shrink when a shell is put on it.
pub fn pair(mode: Mode, size: Size) -> (Tty, TtyDevice) {
    let shared = Rc::new(Shared {
        input: Pipe::new(Sizes::FULL.type_ahead),
        output: Pipe::new(Sizes::FULL.output),
        mode: Cell::new(mode),
        size: Cell::new(size),
        reported_size: Cell::new(None),
        heeds_breaks: Cell::new(true),
        breaks: Cell::new(0),
        line_ends: Cell::new(0),
        lf_is_due: Cell::new(false),
        is_in_paste: Cell::new(false),
        is_bare_line: Cell::new(false),
        is_editing: Cell::new(false),
        #[cfg(feature = "freeze")]
        asides: Cell::new(0),
        claims: Cell::new(0),
        blocked_readers: Cell::new(0),
        input_sought: Cell::new(false),
        vain_polls: Cell::new(None),
        effects: RefCell::new(Effects::of_used_terminal()),
        held: RefCell::default(),
        bytes_written: Cell::new(0),
        background_writes: Cell::new(0),
        eraser: Cell::default(),
        writers: Default::default(),
        restore_font: OnceCell::new(),
        on_interrupt: Cell::new(None),
    });
    let tty = Tty {
        shared: Rc::clone(&shared),
        role: Role::Foreground,
    };
    (tty, TtyDevice(shared))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The shell's own line.
    Foreground,
    /// Its descendants.
    Background,
    /// A line editor or a full-screen program, which gets every key.
    Exclusive,
}

/// How reading a line ended.
pub(crate) enum Entry {
    /// Without its line ending.
    Text(Vec<u8>),
    /// Thrown away, because it did not fit in the input queue.
    TooLong,
    Cancelled,
    End,
}

/// The tasks' end of a console.
///
/// ```
/// use holdall_kernel::tty::{self, Mode, Size};
///
/// let (console, terminal) = tty::pair(Mode::Plain, Size::default());
/// terminal.try_feed(b"y")?;
/// assert_eq!(console.try_read_byte(), Some(b'y'));
///
/// assert_eq!(console.try_write(b"yes"), 3);
/// assert_eq!(terminal.output().len(), 3);
/// # Ok::<(), holdall_kernel::Closed>(())
/// ```
pub struct Tty {
    shared: Rc<Shared>,
    role: Role,
}

impl Tty {
    fn with_role(&self, role: Role) -> Self {
        if role == Role::Exclusive {
            self.shared.claims.update(|claims| claims + 1);
        }
        Self {
            shared: Rc::clone(&self.shared),
            role,
        }
    }

    /// Suits its queues to a small heap. They take their memory now, as it may have gone by the
    /// time that they fill.
    pub(crate) fn fit(&self, sizes: &Sizes) {
        let Shared { input, output, .. } = &*self.shared;
        if sizes.is_small() {
            for (queue, capacity) in [(input, sizes.type_ahead), (output, sizes.output)] {
                queue.limit_to(capacity);
                queue.preallocate();
            }
        }
    }

    /// The handle that a child task gets. Its output gives way to the shell's.
    pub fn background(&self) -> Self {
        self.with_role(Role::Background)
    }

    /// A handle for a line editor or a full-screen program. While it lives, no
    /// other handle gets input, and it reads Ctrl-C as an ordinary byte.
    pub(crate) fn exclusive(&self) -> Self {
        self.with_role(Role::Exclusive)
    }

    pub(crate) fn is_background(&self) -> bool {
        self.role == Role::Background
    }

    /// What is at the other end.
    pub fn mode(&self) -> Mode {
        self.shared.mode.get()
    }

    /// The terminal's size now.
    pub fn size(&self) -> Size {
        self.shared.size()
    }

    /// A serial line cannot tell, and so has the default size.
    pub(super) fn knows_size(&self) -> bool {
        self.shared.size.get() != Size::default() || self.is_on_screen()
    }

    pub(super) fn note_reported_size(&self, size: Size) {
        let needed = (!self.knows_size()).then_some(size);
        self.shared.reported_size.set(needed);
    }

    /// Whether what is taken for a terminal may be a pipe.
    pub(crate) fn is_bare_line(&self) -> bool {
        self.shared.is_bare_line.get()
    }

    pub(crate) fn set_editing(&self, is_editing: bool) {
        self.shared.is_editing.set(is_editing);
    }

    /// Has each line that is being edited now leave the terminal as its reading is dropped, and
    /// come back at its editor's next reading. Later lines are not affected.
    #[cfg(feature = "freeze")]
    pub(crate) fn set_line_aside(&self) {
        self.shared.asides.update(|count| count.wrapping_add(1));
    }

    /// When this changes, a line editor knows that its line has been set aside.
    #[cfg(feature = "freeze")]
    pub(crate) fn asides(&self) -> u32 {
        self.shared.asides.get()
    }

    /// Whether keys are going to one of the editors, and not to a program.
    pub(crate) fn is_editing(&self) -> bool {
        self.shared.is_editing.get() || self.is_claimed()
    }

    /// Whether keys are going to a shell's prompt.
    pub(crate) fn is_at_prompt(&self) -> bool {
        self.shared.is_editing.get() && self.is_claimed()
    }

    /// Whether they are going to a program that takes even Ctrl-C, as `edit` does.
    pub(crate) fn is_taken_over(&self) -> bool {
        !self.shared.is_editing.get() && self.is_claimed()
    }

    /// Whether it is a terminal other than the machine's own screen.
    pub(crate) fn is_remote(&self) -> bool {
        self.mode() == Mode::Terminal && !self.is_on_screen()
    }

    /// Whether it is a console of the machine's own screen, and not a terminal far away.
    pub(crate) fn is_on_screen(&self) -> bool {
        self.shared.restore_font.get().is_some()
    }

    /// Has the screen undo a change of font that a program's layout brought about.
    pub(crate) fn restore_font(&self) {
        if let Some(restore) = self.shared.restore_font.get() {
            restore();
        }
    }

    pub(crate) fn put_on_screen(&self, restore_font: Box<dyn Fn()>) {
        self.shared.restore_font.get_or_init(|| restore_font);
        self.shared.effects.take();
    }

    /// Whether both handles belong to one console.
    pub(crate) fn same_console(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.shared, &other.shared)
    }

    /// Waits until the device changes the mode.
    pub(crate) async fn mode_changed(&self) {
        let mode = self.mode();
        self.shared.input.until(|| self.mode() != mode).await;
    }
}

impl Clone for Tty {
    fn clone(&self) -> Self {
        self.with_role(self.role)
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        if self.role == Role::Exclusive {
            self.shared.claims.update(|claims| claims - 1);
            self.shared.input.notify();
        }
    }
}
