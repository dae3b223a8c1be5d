//! Ctrl-C and its kin. We note them and stop at a good moment, to leave the target tidy.

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use holdall_terminal::Event;

/// What shells report for a command that Ctrl-C ended.
pub(crate) const EXIT_STATUS: u8 = 130;

/// How long a loop may block between calls to [`check`].
pub(crate) const LATENCY: Duration = Duration::from_millis(100);

/// How long the target may take to be left tidy.
const PATIENCE: Duration = Duration::from_secs(30);

static RESUMED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Interrupted;

/// Catches the first signal. A second one ends the process on the spot.
pub(crate) fn listen() -> io::Result<()> {
    holdall_terminal::listen(|event| match event {
        Event::Signal(signal) => holdall_terminal::begin_ending(signal, PATIENCE),
        Event::Resumed => RESUMED.store(true, Ordering::Relaxed),
        Event::Resized => {}
    })
}

/// Whether the process has been stopped and continued since this was last asked.
pub(crate) fn has_resumed() -> bool {
    RESUMED.swap(false, Ordering::Relaxed)
}

pub(crate) fn check() -> Result<(), Interrupted> {
    if holdall_terminal::ending().is_some() {
        Err(Interrupted)
    } else {
        Ok(())
    }
}
