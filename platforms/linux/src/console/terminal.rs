//! Finds a virtual terminal, stops Linux from drawing and typing on it, and puts it back.

use std::{
    ffi::c_int,
    fs::File,
    io,
    os::{fd::AsFd, unix::fs::OpenOptionsExt},
};

use rustix::termios::{OptionalActions, Termios, isatty, tcgetattr, tcsetattr};

use crate::{
    cure::Cure,
    ioctl::{self, KeymapEntry, SwitchingMode},
    keyboard::{Keymap, Locks, TerminalNumber},
};

/// Linux sends this when another terminal wants the screen, and when ours has it again. Nothing
/// else here uses it, and by default it is ignored.
pub(super) const SWITCH_SIGNAL: c_int = libc::SIGURG;

const GRAPHICS: u32 = 1;
/// The terminal gives the code of each key that goes down or up.
const KEY_CODES: u32 = 2;
const UNICODE: u32 = 3;

const OWN_TERMINAL: &str = "/dev/tty";
const ACTIVE_TERMINAL: &str = "/dev/tty0";

const CURE: Cure = Cure {
    if_missing: "This Linux has no virtual terminals. Use --headless",
    if_denied: "Start holdall from a login on the screen itself (from tmux: tmux detach -E holdall), or use sudo, or --headless",
};

pub(super) struct Terminal {
    file: File,
    number: TerminalNumber,
}

/// How a terminal was before it was taken.
pub(super) struct Found {
    number: TerminalNumber,
    active: TerminalNumber,
    display_mode: u32,
    keyboard_mode: u32,
    settings: Termios,
}

fn open(path: &str) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).custom_flags(libc::O_NOCTTY);
    options.open(path)
}

/// The virtual terminal that `file` leads to, if it leads to one.
fn number_of(file: impl AsFd) -> Option<TerminalNumber> {
    const MAJOR: u32 = 4;
    let device = isatty(&file).then(|| ioctl::TIOCGDEV.get(&file).ok())??;
    TerminalNumber::new(device.checked_sub(MAJOR << 8)?)
}

fn active(file: &File) -> io::Result<TerminalNumber> {
    let number = ioctl::VT_GETSTATE.get(file)?.active;
    TerminalNumber::new(number.into()).ok_or(io::ErrorKind::InvalidData.into())
}

fn path_of(number: TerminalNumber) -> String {
    format!("/dev/tty{}", number.get())
}

impl Terminal {
    /// The one that the user is at, or else a free one, and of those one that `is_on_screen`.
    pub(super) fn choose(is_on_screen: impl Fn(TerminalNumber) -> bool) -> Result<Self, String> {
        let own = number_of(io::stdin()).or_else(|| number_of(open(OWN_TERMINAL).ok()?));
        let number = own.map_or_else(|| free(is_on_screen), Ok)?;
        Self::open(number).map_err(|error| CURE.explain(path_of(number), &error))
    }

    /// A process may open its own terminal whoever owns the device.
    fn open(number: TerminalNumber) -> io::Result<Self> {
        let own = open(OWN_TERMINAL).ok();
        let own = own.filter(|file| number_of(file) == Some(number));
        let file = own.map_or_else(|| open(&path_of(number)), Ok)?;
        Ok(Self { file, number })
    }

    fn explained<T>(&self, job: impl FnOnce(&File) -> io::Result<T>) -> Result<T, String> {
        job(&self.file).map_err(|error| CURE.explain(path_of(self.number), &error))
    }

    pub(super) fn found(&self) -> Result<Found, String> {
        self.explained(|file| {
            Ok(Found {
                number: self.number,
                active: active(file)?,
                display_mode: ioctl::KDGETMODE.get(file)?,
                keyboard_mode: ioctl::KDGKBMODE.get(file)?,
                settings: tcgetattr(file)?,
            })
        })
    }

    /// Brings the terminal to the front as Holdall's, and gives the user's keymap.
    pub(super) fn take(&self) -> Result<Keymap, String> {
        self.explained(|file| {
            // In any other mode, Linux hides the keymap's Unicode characters.
            ioctl::KDSKBMODE.call(file, UNICODE)?;
            let keymap = Keymap::read(|table, code| {
                let value = 0;
                let entry = ioctl::KDGKBENT.call(file, KeymapEntry { table, code, value })?;
                Ok(entry.value)
            })?;
            let mut settings = tcgetattr(file)?;
            let output = settings.output_modes;
            settings.make_raw();
            // What goes to standard error is seen once the console is back.
            settings.output_modes = output;
            tcsetattr(file, OptionalActions::Now, &settings)?;
            ioctl::KDSKBMODE.call(file, KEY_CODES)?;
            let switching = SwitchingMode {
                asks_process: 1,
                release_signal: SWITCH_SIGNAL as i16,
                acquire_signal: SWITCH_SIGNAL as i16,
                ..SwitchingMode::default()
            };
            ioctl::VT_SETMODE.call(file, switching)?;
            ioctl::KDSETMODE.call(file, GRAPHICS)?;
            ioctl::VT_ACTIVATE.call(file, self.number.get())?;
            Ok(keymap)
        })
    }

    pub(super) fn keys(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    pub(super) fn is_active(&self) -> io::Result<bool> {
        Ok(active(&self.file)? == self.number)
    }

    pub(super) fn allow_switch(&self) {
        // Linux refuses if no other terminal is waiting.
        ioctl::VT_RELDISP.call(&self.file, 1).ok();
    }

    pub(super) fn visit(&self, other: TerminalNumber) {
        // As at Linux's own console, a key for a terminal that cannot be had does nothing.
        ioctl::VT_ACTIVATE.call(&self.file, other.get()).ok();
    }

    pub(super) fn locks(&self) -> io::Result<Locks> {
        ioctl::KDGKBLED.get(&self.file).map(Locks)
    }

    pub(super) fn show_locks(&self, locks: Locks) {
        // The keys are locked whether or not their lights show it.
        ioctl::KDSKBLED.call(&self.file, locks.0.into()).ok();
    }
}

/// A Beepy puts only every other terminal on its panel, and one that stayed there would draw over us.
fn free(is_on_screen: impl Fn(TerminalNumber) -> bool) -> Result<TerminalNumber, String> {
    let state = open(ACTIVE_TERMINAL).and_then(|file| ioctl::VT_GETSTATE.get(file));
    let state = state.map_err(|error| CURE.explain(ACTIVE_TERMINAL, &error))?;
    // systemd starts a login on any of the first six that is visited.
    let free = (7..16).filter(|number| state.in_use & (1 << number) == 0);
    let best = free.filter_map(TerminalNumber::new);
    best.min_by_key(|&number| !is_on_screen(number)).ok_or(
        "every virtual terminal from 7 to 15 is in use; log in on one, and start there".into(),
    )
}

impl Found {
    /// Does all that it can, as there may be nobody left to tell of a failure.
    pub(super) fn restore(&self) {
        // Afresh, as a hang-up spoils what was open.
        let Ok(terminal) = Terminal::open(self.number) else {
            return;
        };
        let file = &terminal.file;
        ioctl::KDSKBMODE.call(file, self.keyboard_mode).ok();
        tcsetattr(file, OptionalActions::Flush, &self.settings).ok();
        ioctl::KDSETMODE.call(file, self.display_mode).ok();
        ioctl::VT_SETMODE.call(file, SwitchingMode::default()).ok();
        // After a very short run, the switch to our terminal may be yet to happen.
        if active(file).is_ok_and(|now| [self.number, self.active].contains(&now)) {
            terminal.visit(self.active);
        }
    }
}
