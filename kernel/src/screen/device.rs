//! What a platform supplies to put the consoles in front of a person.

use core::fmt::Display;
use core::time::Duration;

use super::{Frame, Lines};
use crate::io::KeyEvent;

/// A 400×240 black and white display.
pub trait Panel {
    /// Why a transfer failed.
    type Error: Display;

    /// How often the panel needs all its lines again even though nothing has changed.
    const REFRESH: Option<Duration> = None;

    /// Shows the `changed` lines of `frame`. The first call names every line, and so does the
    /// call after a failure.
    fn show(
        &mut self,
        frame: &Frame,
        changed: &Lines,
    ) -> impl Future<Output = Result<(), Self::Error>>;
}

/// A keyboard. Its driver applies the layout, the modifier keys and a
/// [`KeyRepeat`](super::KeyRepeat), and deals with its own faults.
pub trait Keyboard {
    /// Waits for the next event. The kernel never drops this future before it is done.
    fn next_event(&mut self) -> impl Future<Output = KeyEvent>;
}
