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
mod held;
mod paste;

use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::cell::{Cell, OnceCell, RefCell};

use maitake_sync::Mutex;

use super::Pipe;
use crate::rt::Instant;
pub use device::TtyDevice;
use effects::Effects;
use held::Held;
#[cfg(feature = "screen")]
pub(crate) use paste::{PASTE_BEGINS, PASTE_ENDS};
pub(crate) use paste::{REPORT_PASTES, STOP_REPORTING_PASTES};

/// The byte that Ctrl-C sends.
pub const BREAK: u8 = 0x03;

/// Type-ahead that is held before the device has to wait.
const INPUT_CAPACITY: usize = 64 * 1024;
const OUTPUT_CAPACITY: usize = 4096;
/// The most memory that one console's queues take.
pub(crate) const MOST_QUEUED: usize = INPUT_CAPACITY + OUTPUT_CAPACITY;
/// Background tasks stop writing at this level, which leaves room for the shell.
const BACKGROUND_OUTPUT_LEVEL: usize = 1024;

/// Background output that begins so leaves the cursor where it was: it saves the
/// cursor first, or sets a window's title.
const UNOBTRUSIVE: [&[u8]; 3] = [b"\x1b7", b"\x1b[s", b"\x1b]"];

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

#[derive(Default)]
struct Writers {
    /// Held by the first of those who are waiting for room.
    turn: Mutex<()>,
    /// The next write is by one who has just had that turn.
    is_granted: Cell<bool>,
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

impl Shared {
    fn is_break(&self, byte: u8) -> bool {
        byte == BREAK && self.heeds_breaks.get()
    }

    /// The count, if any, that this byte is part of while it is in `input`.
    fn tally(&self, byte: u8) -> Option<&Cell<usize>> {
        if self.is_break(byte) {
            Some(&self.breaks)
        } else {
            is_line_end(byte).then_some(&self.line_ends)
        }
    }

    fn take_byte(&self) -> Option<u8> {
        let byte = self.input.peek()?;
        if let Some(count) = self.tally(byte) {
            count.update(|count| count - 1);
        }
        if self.is_break(byte) {
            self.is_in_paste.set(false);
        }
        self.input.discard(1);
        self.vain_polls.set(None);
        Some(byte)
    }

    fn count_output(&self, bytes: &[u8]) {
        self.bytes_written.update(|n| n.wrapping_add(bytes.len()));
        self.follow_output(bytes);
    }

    fn follow_output(&self, bytes: &[u8]) {
        let mut effects = self.effects.borrow_mut();
        match self.mode.get() {
            Mode::Terminal => effects.follow(bytes, self.size().columns.into()),
            Mode::Plain => effects.follow_plain(bytes),
        }
    }

    fn make_way(&self) {
        self.background_writes.update(|n| n.wrapping_add(1));
        let eraser = self.eraser.take();
        if !eraser.is_empty() && self.output.try_write(eraser.as_bytes()).is_ok() {
            self.count_output(eraser.as_bytes());
        }
    }

    fn redraw(&self) {
        self.make_way();
        self.output.notify();
    }

    fn size(&self) -> Size {
        self.reported_size.get().unwrap_or(self.size.get())
    }

    fn skip(&self, count: usize) {
        for _ in 0..count {
            self.take_byte();
        }
    }
}

/// Makes both ends of a console.
pub fn pair(mode: Mode, size: Size) -> (Tty, TtyDevice) {
    let shared = Rc::new(Shared {
        input: Pipe::new(INPUT_CAPACITY),
        output: Pipe::new(OUTPUT_CAPACITY),
        mode: Cell::new(mode),
        size: Cell::new(size),
        reported_size: Cell::new(None),
        heeds_breaks: Cell::new(true),
        breaks: Cell::new(0),
        line_ends: Cell::new(0),
        lf_is_due: Cell::new(false),
        is_in_paste: Cell::new(false),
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

    /// The next byte of input, left in the queue.
    pub fn peek(&self) -> Option<u8> {
        if !self.shared.input_sought.replace(true) {
            self.shared.input.notify();
        }
        let byte = self.shared.peek_past_brackets()?;
        let withheld = self.shared.is_break(byte) || self.is_claimed();
        (self.role == Role::Exclusive || !withheld).then_some(byte)
    }

    /// Whether a byte is waiting, for a program that polls instead of blocking.
    pub(crate) fn poll_input(&self, now: Instant) -> bool {
        let ready = self.peek().is_some();
        if !ready && self.role != Role::Background {
            let polls = &self.shared.vain_polls;
            polls.set(Some((polls.get().map_or(now, |(first, _)| first), now)));
        }
        ready
    }

    /// The next byte of input, if one is waiting.
    pub fn try_read_byte(&self) -> Option<u8> {
        self.peek().and_then(|_| self.shared.take_byte())
    }

    /// Waits for a byte; `None` is the end of input. Cancelling loses nothing.
    pub async fn read_byte(&self) -> Option<u8> {
        self.readable().await;
        self.try_read_byte()
    }

    /// Whether the input has ended, and all of it has been read.
    pub fn has_ended(&self) -> bool {
        self.shared.input.is_closed() && self.shared.input.is_empty()
    }

    /// Waits until there is a byte to read, or the input has ended.
    pub async fn readable(&self) {
        self.await_input(|| self.peek().is_some()).await;
    }

    async fn await_input(&self, enough: impl Fn() -> bool) {
        let input = &self.shared.input;
        let ready = || enough() || self.has_ended();
        if !ready() {
            let _blocked = (self.role != Role::Background).then(|| Blocked::new(&self.shared));
            input.until(ready).await;
        }
    }

    /// Waits for a condition on the input, without counting as a reader that is waiting for more.
    pub(super) async fn watch_input(&self, condition: impl FnMut() -> bool) {
        self.shared.input.until(condition).await;
    }

    /// After a CR, drops the LF that is part of it, however late that comes.
    pub(super) fn skip_line_feed(&self) {
        match self.shared.input.peek() {
            Some(b'\n') => self.shared.skip(1),
            next => self.shared.lf_is_due.set(next.is_none()),
        }
    }

    /// Reads a line that ends in CR, LF or both, with no echo. It stays in the
    /// queue until it is whole, so cancelling loses nothing.
    pub(crate) async fn read_plain_line(&self) -> Entry {
        let shared = &*self.shared;
        let mut too_long = false;
        loop {
            let ended = || shared.line_ends.get() + shared.breaks.get() > 0;
            let stuck = || shared.input.room() == 0 || shared.input.is_closed();
            self.await_input(|| self.peek().is_some() && (ended() || stuck()))
                .await;
            if !ended() && shared.input.room() == 0 {
                shared.skip(INPUT_CAPACITY);
                too_long = true;
                continue;
            }
            let mut text = Vec::new();
            let end = loop {
                match self.try_read_byte() {
                    Some(byte) if shared.tally(byte).is_none() => text.push(byte),
                    end => break end,
                }
            };
            if end == Some(b'\r') {
                self.skip_line_feed();
            }
            return match end {
                Some(BREAK) => Entry::Cancelled,
                // Only an exclusive handle may take the break that ends this line.
                None if !shared.input.is_empty() => continue,
                _ if too_long => Entry::TooLong,
                None if text.is_empty() => Entry::End,
                _ => Entry::Text(text),
            };
        }
    }

    /// Waits until the device changes the mode.
    pub(crate) async fn mode_changed(&self) {
        let mode = self.mode();
        self.shared.input.until(|| self.mode() != mode).await;
    }

    /// Queues as much as fits, unless others are waiting to write, and says how much
    /// that was. After a hang-up, output is accepted and thrown away.
    pub fn try_write(&self, bytes: &[u8]) -> usize {
        if self.try_hold_output(bytes) {
            return bytes.len();
        }
        let is_in_turn = |line: &Writers| line.is_granted.take() || line.turn.try_lock().is_some();
        if !self.writers().is_none_or(is_in_turn) || !self.can_write() {
            return 0;
        }
        let fitting = if self.is_background() {
            &bytes[..bytes.len().min(BACKGROUND_OUTPUT_LEVEL)]
        } else {
            &bytes[..bytes.len().min(self.shared.output.room())]
        };
        if self.is_background() && UNOBTRUSIVE.iter().any(|start| bytes.starts_with(start)) {
            self.shared.follow_output(fitting);
        } else {
            if self.is_background() {
                self.shared.make_way();
            }
            self.shared.count_output(fitting);
        }
        self.shared.output.try_write(fitting).unwrap_or(bytes.len())
    }

    /// How far the cursor is from the start of its line, which may have wrapped.
    pub(crate) fn column(&self) -> usize {
        self.shared.effects.borrow().column()
    }

    /// Whether the cursor is at the start of a row that may hold text, as after `at-xy`.
    pub(crate) fn is_over_text(&self) -> bool {
        self.shared.effects.borrow().is_over_text()
    }

    /// Moves a terminal's cursor to the start of a row below all its text, unless it is there.
    pub(crate) async fn start_fresh_row(&self) {
        if self.mode() == Mode::Terminal {
            let columns = self.size().columns.into();
            let way = self.shared.effects.borrow().way_below_text(columns);
            self.write(way.as_bytes()).await;
        }
    }

    /// Undoes whatever output has done to a terminal's modes. Mostly there is nothing to send.
    pub(crate) async fn restore_terminal(&self) {
        let remedy = self.shared.effects.borrow().remedy();
        if self.mode() == Mode::Terminal && !remedy.is_empty() {
            self.write(remedy.as_bytes()).await;
            self.shared.effects.borrow_mut().note_remedied();
        }
    }

    /// A wrapping count of all bytes written.
    pub(crate) fn bytes_written(&self) -> usize {
        self.shared.bytes_written.get()
    }

    /// Waits until [`try_write`](Self::try_write) would take something.
    pub async fn writable(&self) {
        let _turn = match self.writers() {
            Some(line) => Some(line.turn.lock().await),
            None => None,
        };
        self.shared.output.until(|| self.can_write()).await;
        if let Some(line) = self.writers() {
            line.is_granted.set(true);
        }
    }

    fn writers(&self) -> Option<&Writers> {
        match self.role {
            Role::Foreground => Some(&self.shared.writers[0]),
            Role::Background => Some(&self.shared.writers[1]),
            Role::Exclusive => None,
        }
    }

    /// Writes all of `bytes`, waiting while the device is behind.
    pub async fn write(&self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            self.writable().await;
            bytes = &bytes[self.try_write(bytes)..];
        }
    }

    /// Waits until the device has taken all output.
    pub async fn flush(&self) {
        let output = &self.shared.output;
        output
            .until(|| output.is_empty() || output.is_closed())
            .await;
    }

    /// A wrapping count of writes by background tasks. When it changes, a line
    /// editor knows that its line has been written over.
    pub(crate) fn background_writes(&self) -> u32 {
        self.shared.background_writes.get()
    }

    /// Waits until that count is no longer `known`.
    pub(crate) async fn background_wrote(&self, known: u32) {
        let changed = || self.background_writes() != known;
        self.shared.output.until(changed).await;
    }

    /// Sets what takes a half-typed line out of the way of background output. It
    /// must leave the cursor at the start of a row.
    pub(crate) fn set_eraser(&self, eraser: String) {
        self.shared.eraser.set(eraser);
    }

    /// Waits for a Ctrl-C that no exclusive handle is there to read, and
    /// discards the input up to and including it.
    pub async fn interrupted(&self) {
        let shared = &self.shared;
        let pending = || shared.breaks.get() > 0 && !self.is_claimed();
        shared.input.until(pending).await;
        if let Some(position) = shared.input.position(|byte| byte == BREAK) {
            shared.skip(position + 1);
        }
        if let Some(undo) = shared.on_interrupt.take() {
            undo();
        }
    }

    /// Sets what is done if [`Self::interrupted`] comes to pass.
    pub(crate) fn on_interrupt(&self, undo: Option<Box<dyn FnOnce()>>) {
        self.shared.on_interrupt.set(undo);
    }

    fn is_claimed(&self) -> bool {
        self.shared.claims.get() > 0
    }

    fn can_write(&self) -> bool {
        let level = match self.role {
            Role::Background => BACKGROUND_OUTPUT_LEVEL,
            Role::Foreground | Role::Exclusive => OUTPUT_CAPACITY,
        };
        self.shared.output.len() < level || self.shared.output.is_closed()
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

/// Counts a reader as blocked for as long as it lives.
struct Blocked<'a>(&'a Shared);

impl<'a> Blocked<'a> {
    fn new(shared: &'a Shared) -> Self {
        shared.blocked_readers.update(|readers| readers + 1);
        Self(shared)
    }
}

impl Drop for Blocked<'_> {
    fn drop(&mut self) {
        self.0.blocked_readers.update(|readers| readers - 1);
    }
}
