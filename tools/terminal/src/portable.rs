//! Systems with no job control, where Ctrl-C and a closed window are all one request.

use std::{
    io::{self, Read, Write},
    process,
    sync::Mutex,
};

use crossterm::terminal;

use crate::{Event, Mode, Signal, lock};

/// What shells report for a command that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

static MODE: Mutex<Mode> = Mutex::new(Mode::Lines);

/// Has a thread call `answer` for each event.
pub fn listen(mut answer: impl FnMut(Event) + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(move || answer(Event::Signal(Signal::Interrupt))).map_err(io::Error::other)
}

/// The mode that was last asked for.
pub fn mode() -> Mode {
    *lock(&MODE)
}

/// Sets the mode of standard input's terminal. All but [`Mode::Lines`] are raw here.
pub fn set_mode(mode: Mode) -> io::Result<()> {
    let mut present = lock(&MODE);
    match mode {
        _ if mode == *present => {}
        Mode::Lines => terminal::disable_raw_mode()?,
        _ => terminal::enable_raw_mode()?,
    }
    *present = mode;
    Ok(())
}

/// Waits for some of standard input.
pub fn read(buffer: &mut [u8]) -> io::Result<usize> {
    io::stdin().read(buffer)
}

pub(crate) fn show(sequences: &str) {
    let mut output = io::stdout();
    let written = output.write_all(sequences.as_bytes());
    written.and_then(|()| output.flush()).ok();
}

pub(crate) fn end_by(_: Signal) -> ! {
    crate::give_back();
    process::exit(INTERRUPTED)
}
