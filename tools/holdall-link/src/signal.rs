//! Ctrl-C and its kin. We note them and stop at a good moment, to leave the target tidy.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

/// What shells report for a command that Ctrl-C ended.
pub(crate) const EXIT_STATUS: u8 = 130;

/// How long a loop may block between calls to [`check`].
pub(crate) const LATENCY: Duration = Duration::from_millis(100);

static RAISED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub(crate) struct Interrupted;

/// Catches the first signal. A second one ends the process on the spot.
pub(crate) fn listen() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        if RAISED.swap(true, Ordering::Relaxed) {
            let _ = crossterm::terminal::disable_raw_mode();
            std::process::exit(EXIT_STATUS.into());
        }
    })
}

pub(crate) fn check() -> Result<(), Interrupted> {
    if RAISED.load(Ordering::Relaxed) {
        Err(Interrupted)
    } else {
        Ok(())
    }
}
