//! Runs the machine against the host's clock, serial line and window.

use std::thread;
use std::time::{Duration, Instant};

use beepy_emu::{Machine, Stop};

use crate::cli::Script;
use crate::prompt::Prompt;
use crate::serial::{Input, Serial};
use crate::window::Window;

/// The virtual time between looks at the host.
const SLICE: Duration = Duration::from_millis(4);
/// The quiet that shows that a boot, or a line of keys, has been dealt with.
const PAUSE: Duration = Duration::from_millis(300);
/// The quiet that ends a run. It outlasts a program's sleep of a second.
const SILENCE: Duration = Duration::from_millis(1500);
const LONGEST_BOOT: Duration = Duration::from_secs(3);
const LONGEST_LINE: Duration = Duration::from_secs(1);
/// Input is read ahead by this many bytes.
const READ_AHEAD: usize = 4096;

/// Why a session ended early.
pub(crate) enum End {
    Quit,
    Failed,
    Stopped(Stop),
    Window(minifb::Error),
}

pub(crate) struct Session<'a> {
    machine: &'a mut Machine,
    serial: Serial,
    window: Option<Window>,
    prompt: Prompt,
    booted: bool,
    input_ended: bool,
}

impl<'a> Session<'a> {
    pub(crate) fn new(machine: &'a mut Machine, serial: Serial, window: Option<Window>) -> Self {
        Self {
            machine,
            serial,
            window,
            prompt: Prompt::default(),
            booted: false,
            input_ended: false,
        }
    }

    /// Returns whether the machine went quiet within `patience` of its last input.
    pub(crate) fn run(mut self, script: Option<Script>, patience: Duration) -> Result<bool, End> {
        self.settle(PAUSE, LONGEST_BOOT)?;
        self.booted = true;
        match script {
            Some(Script(lines)) => {
                for line in lines {
                    self.settle(PAUSE, LONGEST_LINE)?;
                    self.machine.perform(line);
                }
            }
            None => {
                while self.window.is_some() || !self.input_ended {
                    self.step(true)?;
                }
            }
        }
        self.settle(SILENCE, patience)
    }

    /// Runs until there has been `quiet`, or for `patience` after the last input.
    fn settle(&mut self, quiet: Duration, patience: Duration) -> Result<bool, End> {
        let mut waited = Duration::ZERO;
        loop {
            let backlog = self.machine.serial_backlog();
            self.step(self.window.is_some())?;
            // Only time spent awake counts, so a program that wakes again and again still ends.
            if self.machine.will_wake() {
                continue;
            }
            let fed = self.machine.is_typing() || self.machine.serial_backlog() != backlog;
            waited = if fed { Duration::ZERO } else { waited + SLICE };
            let is_in_a_line = self.prompt.is_awaited() && self.machine.heeds_devices();
            if self.machine.quiet_for() >= quiet && !is_in_a_line {
                return Ok(true);
            }
            if waited > patience {
                return Ok(false);
            }
        }
    }

    /// If `paced`, virtual time does not run ahead of the host's.
    fn step(&mut self, paced: bool) -> Result<(), End> {
        let started = Instant::now();
        while self.booted && self.machine.serial_backlog() < READ_AHEAD {
            match self.serial.poll() {
                Input::Bytes(bytes) => self.machine.send_serial(&bytes),
                Input::Quit => return Err(End::Quit),
                nothing => {
                    self.input_ended = matches!(nothing, Input::Ended);
                    break;
                }
            }
        }
        let outcome = self.machine.run(SLICE);
        let output = self.machine.take_serial();
        self.prompt.follow(&output);
        self.serial.write(&output);
        match outcome {
            // A window stays, as it has an End Call key.
            Err(Stop::PoweredOff) if self.window.is_some() => {}
            outcome => outcome.map_err(End::Stopped)?,
        }
        // A window stays, so that the report can be read.
        if self.machine.has_failed() && self.window.is_none() {
            return Err(End::Failed);
        }
        if let Some(window) = &mut self.window {
            window.update(self.machine).map_err(End::Window)?;
            if !window.is_open() {
                return Err(End::Quit);
            }
        }
        if paced {
            thread::sleep(SLICE.saturating_sub(started.elapsed()));
        }
        Ok(())
    }
}
