//! A shell for a test to type at.

use alloc::{string::String, vec::Vec};
use core::cell::RefCell;

use super::Machine;
use crate::{
    io::{Mode, Size, TtyDevice, tty},
    rt::Duration,
};

/// The user's side of a plain shell, which has no echo and no prompt.
pub struct Shell<'a> {
    machine: &'a Machine,
    device: TtyDevice,
    printed: alloc::rc::Rc<RefCell<Vec<u8>>>,
}

impl Machine {
    /// Starts a shell, and waits until it is ready.
    pub fn shell(&self) -> Shell<'_> {
        let (tty, device) = tty::pair(Mode::Plain, Size::default());
        self.kernel().spawn_shell(tty);
        let shell = Shell {
            machine: self,
            device: device.clone(),
            printed: Default::default(),
        };
        let printed = shell.printed.clone();
        self.kernel().spawn("test terminal", async move {
            let mut buffer = [0; 1024];
            while let count @ 1.. = device.output().read(&mut buffer).await {
                printed.borrow_mut().extend(&buffer[..count]);
            }
        });
        shell.settle();
        shell
    }
}

impl Shell<'_> {
    /// Types `lines` and Enter, waits until the shell wants more, and returns what
    /// was printed.
    ///
    /// # Panics
    /// As [`Machine::run_until`] does.
    #[track_caller]
    pub fn run(&self, lines: &str) -> String {
        self.press(&[lines, "\n"].concat());
        self.settle()
    }

    /// Types without waiting for the result.
    pub fn press(&self, keys: &str) {
        let mut rest = keys.as_bytes();
        self.machine.run_until(|| {
            rest = &rest[self.device.try_feed(rest).unwrap_or(rest.len())..];
            rest.is_empty()
        });
    }

    /// Waits until the shell wants more input, and returns what was printed.
    ///
    /// # Panics
    /// As [`Machine::run_until`] does.
    #[track_caller]
    pub fn settle(&self) -> String {
        self.machine.run_until(|| self.device.wants_input());
        self.take_output()
    }

    /// Lets virtual time pass, and returns what was printed.
    pub fn wait(&self, duration: Duration) -> String {
        self.machine.run_for(duration);
        self.take_output()
    }

    /// The terminal's end of the console.
    pub fn device(&self) -> &TtyDevice {
        &self.device
    }

    fn take_output(&self) -> String {
        let mut bytes = self.printed.take();
        let start = bytes.len();
        bytes.resize(start + self.device.output().len(), 0);
        self.device.output().try_read(&mut bytes[start..]);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
