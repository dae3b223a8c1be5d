//! Connects the process's standard streams to consoles.
//!
//! Threads do the reading and writing, so a stream that blocks holds up only the
//! tasks that use it.

use std::{
    cell::Cell,
    io::{self, IsTerminal, Write},
    rc::Rc,
    thread::{self, JoinHandle},
};

use crossterm::terminal;
use embassy_futures::select::select;
use holdall_kernel::{
    IrqQueue, Kernel,
    tty::{self, Mode, Size, Tty, TtyDevice},
};
use holdall_terminal::{Mode as KeyboardMode, Tracked};

use crate::signals;

const CHUNK: usize = 1024;

/// Bytes on their way between threads. An empty chunk ends the stream.
struct Chunk {
    bytes: [u8; CHUNK],
    len: usize,
}

impl Chunk {
    const EMPTY: Self = Self {
        bytes: [0; CHUNK],
        len: 0,
    };

    fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Output,
    Errors,
}

static INPUT: IrqQueue<Chunk, 8> = IrqQueue::new();
/// One queue for both streams keeps them in order.
static OUTPUT: IrqQueue<(Stream, Chunk), 32> = IrqQueue::new();
static OUTPUT_FAILURE: IrqQueue<io::ErrorKind, 1> = IrqQueue::new();

/// Both ends of the standard streams.
pub(crate) struct Stdio {
    pub(crate) console: Tty,
    pub(crate) errors: Tty,
    outputs: [(Stream, TtyDevice); 2],
    /// While errors wait, how much of the output that came before them is still to go.
    ahead_of_errors: Cell<Option<usize>>,
}

impl Stdio {
    /// Starts the jobs that carry the streams. Output is also copied to `echo`.
    pub(crate) fn attach(kernel: &Kernel, echo: Option<Tty>) -> Rc<Self> {
        let (mode, size) = if io::stdin().is_terminal() && io::stdout().is_terminal() {
            (Mode::Terminal, terminal_size())
        } else {
            (Mode::Plain, Size::default())
        };
        let (console, device) = tty::pair(mode, size);
        let (errors, error_device) = tty::pair(Mode::Plain, size);
        if mode == Mode::Plain {
            device.ignore_breaks();
        }
        kernel.spawn("stdin", carry_input(device.clone(), mode));
        if mode == Mode::Terminal {
            kernel.spawn("terminal", follow_terminal(device.clone()));
        }
        let stdio = Rc::new(Self {
            console,
            errors,
            outputs: [(Stream::Output, device), (Stream::Errors, error_device)],
            ahead_of_errors: Cell::new(None),
        });
        kernel.spawn("stdout", Rc::clone(&stdio).carry_output(echo));
        stdio
    }

    async fn carry_output(self: Rc<Self>, echo: Option<Tty>) {
        let [output, errors] = self.outputs.each_ref().map(|(_, device)| device.output());
        loop {
            select(output.readable(), errors.readable()).await;
            // With room on both sides first, no chunk is ever held back here.
            OUTPUT.room().await;
            if let Some(echo) = &echo {
                echo.flush().await;
            }
            if let Some((stream, chunk)) = self.next_chunk() {
                echo.as_ref().map(|echo| echo.try_write(chunk.bytes()));
                OUTPUT.send((stream, chunk)).await;
            }
        }
    }

    /// Errors follow the output that led up to them, but not what a task goes on printing.
    fn next_chunk(&self) -> Option<(Stream, Chunk)> {
        let [output, errors] = self.outputs.each_ref().map(|(_, device)| device.output());
        let ahead = self.ahead_of_errors.take().unwrap_or(output.len());
        let (stream, device) = &self.outputs[usize::from(ahead == 0)];
        let mut chunk = Chunk::EMPTY;
        chunk.len = device.output().try_read(&mut chunk.bytes);
        if ahead > 0 && !errors.is_empty() {
            let left = ahead.saturating_sub(chunk.len);
            self.ahead_of_errors.set(Some(left));
        }
        (chunk.len > 0).then_some((*stream, chunk))
    }

    /// Once the kernel has stopped, queues the output that it left behind.
    pub(crate) fn drain(&self) {
        while let Some(output) = self.next_chunk() {
            pollster::block_on(OUTPUT.send(output));
        }
    }
}

/// The thread that writes both streams. Dropping it waits for all that is
/// queued, and gives the terminal back as it was.
pub(crate) struct Writer(Option<JoinHandle<()>>);

impl Writer {
    pub(crate) fn start() -> Self {
        Self(Some(thread::spawn(write_streams)))
    }

    /// Waits until standard output cannot be written, as when its reader has gone.
    pub(crate) async fn failed() {
        let failure = OUTPUT_FAILURE.recv().await;
        // It goes back for `finish` to find, unless a later one is there.
        OUTPUT_FAILURE.push(failure).ok();
    }

    /// Writes all that is queued, and says whether that worked.
    pub(crate) fn finish(self) -> Result<(), io::ErrorKind> {
        drop(self);
        OUTPUT_FAILURE.pop().map_or(Ok(()), Err)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        pollster::block_on(OUTPUT.send((Stream::Output, Chunk::EMPTY)));
        // There is nowhere left to report a failure of either.
        self.0.take().map(JoinHandle::join);
        holdall_terminal::give_back();
    }
}

fn write_streams() {
    let (mut output, mut errors) = (Tracked::new(io::stdout()), Tracked::new(io::stderr()));
    loop {
        let (stream, chunk) = pollster::block_on(OUTPUT.recv());
        if chunk.len == 0 {
            return;
        }
        let written = match stream {
            Stream::Output => write_text(&mut output, chunk.bytes()),
            Stream::Errors => write_text(&mut errors, chunk.bytes()),
        };
        match (stream, written) {
            (Stream::Output, Err(_)) if output.is_terminal() => signals::hang_up(),
            (Stream::Output, Err(error)) => drop(OUTPUT_FAILURE.push(error.kind())),
            _ => {}
        }
    }
}

fn write_text(stream: &mut Tracked<impl Write + IsTerminal>, bytes: &[u8]) -> io::Result<()> {
    if stream.is_terminal() && holdall_terminal::mode() == KeyboardMode::Raw {
        let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
        stream.write_all(&lines.join(&b"\r\n"[..]))?;
    } else {
        stream.write_all(bytes)?;
    }
    stream.flush()
}

async fn follow_terminal(device: TtyDevice) {
    loop {
        signals::changed().await;
        device.set_size(terminal_size());
        device.redraw();
    }
}

async fn carry_input(device: TtyDevice, mode: Mode) {
    let was_terminal = io::stdin().is_terminal();
    // A script that reads nothing must leave the terminal and its input alone,
    // or it could not run in the background or in a shell's `while read` loop.
    device.input_sought().await;
    if mode == Mode::Terminal && holdall_terminal::set_mode(KeyboardMode::Raw).is_err() {
        device.set_mode(Mode::Plain);
    }
    crate::heap::uncounted(|| drop(thread::spawn(move || read_input(was_terminal))));
    loop {
        let chunk = INPUT.recv().await;
        // Not every system announces a change of size.
        if mode == Mode::Terminal {
            device.set_size(terminal_size());
        }
        if chunk.len == 0 || device.feed(chunk.bytes()).await.is_err() {
            return device.close_input();
        }
    }
}

fn read_input(was_terminal: bool) {
    loop {
        let mut chunk = Chunk::EMPTY;
        chunk.len = holdall_terminal::read(&mut chunk.bytes).unwrap_or(0);
        let ended = chunk.len == 0;
        // Ctrl-D ends the input too, but not that of a raw terminal.
        let has_hung_up = || {
            was_terminal
                && (holdall_terminal::mode() == KeyboardMode::Raw || !io::stdin().is_terminal())
        };
        // The shell is not told, since it would end its program before the power is off.
        if ended && has_hung_up() {
            return signals::hang_up();
        }
        pollster::block_on(INPUT.send(chunk));
        if ended {
            return;
        }
    }
}

fn terminal_size() -> Size {
    match terminal::size() {
        Ok((columns @ 1.., rows @ 1..)) => Size { columns, rows },
        _ => Size::default(),
    }
}
