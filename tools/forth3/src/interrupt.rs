//! Ctrl-C and other signals, and waits that they cut short.

use std::{
    io::{self, Read, Write},
    os::{fd::BorrowedFd, unix::net::UnixStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use holdall_terminal::{Event, Signal};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::Errno,
};

/// How long files and the history may take to be written, after a signal that ends the process.
const ENDING_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Flags {
    pressed: AtomicBool,
    resumed: AtomicBool,
}

pub(crate) struct Interrupt {
    flags: Arc<Flags>,
    /// Becomes readable at each signal, so that one just before a wait is not missed.
    bell: UnixStream,
}

/// Why a wait ended.
#[derive(PartialEq, Eq)]
pub(crate) enum Woken {
    /// The file with this index is ready.
    Ready(usize),
    TimeUp,
    Interrupted,
    /// The process has been stopped, and has the terminal again.
    Resumed,
}

impl Interrupt {
    pub(crate) fn install() -> io::Result<Self> {
        let (bell, mut ringer) = UnixStream::pair()?;
        ringer.set_nonblocking(true)?;
        let flags = Arc::<Flags>::default();
        let shared = Arc::clone(&flags);
        holdall_terminal::listen(move |event| {
            match event {
                // A press that finds the last one unanswered ends the process, which must be stuck
                // in a system call, such as a write to a full pipe.
                Event::Signal(Signal::Interrupt) => {
                    if shared.pressed.swap(true, Ordering::Relaxed) {
                        holdall_terminal::end_by(Signal::Interrupt);
                    }
                }
                Event::Signal(signal) => {
                    holdall_terminal::begin_ending(signal, ENDING_LIMIT);
                    shared.pressed.store(true, Ordering::Release);
                }
                Event::Resumed => shared.resumed.store(true, Ordering::Relaxed),
                Event::Resized => return,
            }
            // A bell that is full is readable already.
            ringer.write_all(&[0]).ok();
        })?;
        Ok(Self { flags, bell })
    }

    /// For a Ctrl-C that came as a key.
    pub(crate) fn press(&self) {
        self.flags.pressed.store(true, Ordering::Relaxed);
    }

    /// Whether Ctrl-C has been pressed since the last call. A signal that ends the process counts
    /// as a press that is never over.
    pub(crate) fn take(&self) -> bool {
        let is_pressed = self.flags.pressed.load(Ordering::Acquire);
        if is_pressed && holdall_terminal::ending().is_none() {
            self.flags.pressed.store(false, Ordering::Relaxed);
        }
        is_pressed
    }

    /// Waits for input or a time, if they are given. A press is left for [`Self::take`].
    pub(crate) fn wait(
        &self,
        input: Option<BorrowedFd<'_>>,
        deadline: Option<Instant>,
    ) -> io::Result<Woken> {
        let input = input.map(|input| (input, PollFlags::IN));
        loop {
            match self.watch(input.as_slice(), deadline)? {
                Woken::Resumed => {}
                woken => return Ok(woken),
            }
        }
    }

    /// As [`Self::wait`], for the first of several files, or the end of a stop.
    pub(crate) fn watch(
        &self,
        files: &[(BorrowedFd<'_>, PollFlags)],
        deadline: Option<Instant>,
    ) -> io::Result<Woken> {
        while !self.flags.pressed.load(Ordering::Acquire) && holdall_terminal::ending().is_none() {
            if self.flags.resumed.swap(false, Ordering::Relaxed) {
                return Ok(Woken::Resumed);
            }
            let mut watched = vec![PollFd::new(&self.bell, PollFlags::IN)];
            watched.extend(files.iter().map(|(file, flags)| PollFd::new(file, *flags)));
            let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
            let timeout = left.and_then(|left| Timespec::try_from(left).ok());
            match poll(&mut watched, timeout.as_ref()) {
                Ok(_) => {}
                Err(Errno::INTR) => continue,
                Err(error) => return Err(error.into()),
            }
            match watched.iter().position(|file| !file.revents().is_empty()) {
                None => return Ok(Woken::TimeUp),
                Some(0) => (&self.bell).read_exact(&mut [0])?,
                Some(index) => return Ok(Woken::Ready(index - 1)),
            }
        }
        Ok(Woken::Interrupted)
    }
}
