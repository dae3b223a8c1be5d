//! Brings the process's signals to the kernel's thread.

use std::{io, time::Duration};

use holdall_kernel::IrqQueue;
use holdall_terminal::{Event, Signal};

/// How long the machine may take to switch off.
const POWER_OFF_LIMIT: Duration = Duration::from_secs(15);

static ENDED: IrqQueue<(), 1> = IrqQueue::new();
static CHANGED: IrqQueue<(), 1> = IrqQueue::new();

pub(crate) fn listen() -> io::Result<()> {
    holdall_terminal::listen(|event| match event {
        Event::Signal(signal) => end(signal),
        Event::Resumed | Event::Resized => CHANGED.push(()).unwrap_or_default(),
    })
}

/// For a terminal that is found to have gone, whether or not a signal says so.
pub fn hang_up() {
    end(Signal::HangUp);
}

fn end(signal: Signal) {
    holdall_terminal::begin_ending(signal, POWER_OFF_LIMIT);
    ENDED.push(()).ok();
}

/// Waits until the machine is to be switched off.
pub(crate) async fn ended() {
    ENDED.recv().await;
}

/// Waits until the terminal has a new size, or has been another job's.
pub(crate) async fn changed() {
    CHANGED.recv().await;
}
