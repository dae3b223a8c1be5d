//! A Beepy running the image, with the things that a test does to it.

use std::ffi::OsString;
use std::time::Duration;

use beepy_emu::{Config, Gesture, Machine};

use crate::reader;

pub(crate) const fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn built(variable: &str) -> OsString {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is set by `just test-beepy`"))
}

pub(crate) struct Beepy {
    pub(crate) machine: Machine,
    /// What the UART has sent since it was last looked at.
    serial: String,
    /// Otherwise a kernel failure fails the test, whatever that was looking for.
    pub(crate) may_fail: bool,
}

impl Beepy {
    /// About to run its first instruction.
    pub(crate) fn at_entry(configure: impl FnOnce(&mut Config)) -> Self {
        Self::with_image("BEEPY_IMAGE", configure)
    }

    /// Likewise, with the image that an environment variable names.
    pub(crate) fn with_image(variable: &str, configure: impl FnOnce(&mut Config)) -> Self {
        let mut config = Config::default();
        configure(&mut config);
        Self::new(std::fs::read(built(variable)).unwrap(), config)
    }

    pub(crate) fn new(image: Vec<u8>, config: Config) -> Self {
        Self {
            machine: Machine::new(image, config).unwrap(),
            serial: String::new(),
            may_fail: false,
        }
    }

    #[track_caller]
    pub(crate) fn boot(configure: impl FnOnce(&mut Config)) -> Self {
        let mut beepy = Self::at_entry(configure);
        beepy.settle();
        beepy
    }

    pub(crate) fn rows(&self) -> Vec<String> {
        reader::rows(self.machine.screen())
    }

    /// The last row of the console that has anything on it.
    pub(crate) fn last_row(&self) -> String {
        self.rows()
            .into_iter()
            .skip(1)
            .rfind(|row| !row.is_empty())
            .unwrap_or_default()
    }

    #[track_caller]
    fn fail(&self, problem: &str) -> ! {
        panic!(
            "{problem}\n--- panel\n{}\n--- serial\n{}",
            self.rows().join("\n"),
            self.serial
        )
    }

    #[track_caller]
    pub(crate) fn run(&mut self, span: Duration) {
        let outcome = self.machine.run(span);
        self.serial += &String::from_utf8_lossy(&self.machine.take_serial());
        if let Err(stop) = outcome {
            self.fail(&stop.to_string());
        }
        if self.machine.has_failed() && !self.may_fail {
            self.fail("the kernel failed");
        }
        if self.machine.counters().watchdog_resets > 0 {
            self.fail("the watchdog reset the machine");
        }
    }

    /// Runs in `step`s until `done`, for up to 30 s of virtual time.
    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, step: Duration, done: impl Fn(&Self) -> bool) {
        let deadline = self.machine.counters().time + Duration::from_secs(30);
        while !done(self) {
            if self.machine.counters().time > deadline {
                self.fail(&format!("waited in vain for {what}"));
            }
            self.run(step);
        }
    }

    #[track_caller]
    pub(crate) fn settle(&mut self) {
        self.run(millis(10));
        self.until("quiet", millis(10), |beepy| {
            beepy.machine.quiet_for() >= millis(300)
        });
    }

    #[track_caller]
    pub(crate) fn perform(&mut self, gestures: impl IntoIterator<Item = Gesture>) -> &mut Self {
        self.machine.perform(gestures);
        self.settle();
        self
    }

    #[track_caller]
    pub(crate) fn keys(&mut self, text: &str) -> &mut Self {
        self.perform(Gesture::typing(text).unwrap())
    }

    #[track_caller]
    pub(crate) fn shows(&mut self, text: &str) -> &mut Self {
        let on_panel = |beepy: &Self| beepy.rows().iter().any(|row| row.contains(text));
        self.until(&format!("{text:?} on the panel"), millis(100), on_panel);
        self
    }

    /// Waits for `text` on the serial line, and forgets all that came up to it.
    #[track_caller]
    pub(crate) fn says(&mut self, text: &str) -> &mut Self {
        self.up_to(text);
        self
    }

    /// Likewise, and returns what came before it.
    #[track_caller]
    pub(crate) fn up_to(&mut self, text: &str) -> String {
        self.until(
            &format!("{text:?} on the serial line"),
            millis(5),
            |beepy| beepy.serial.contains(text),
        );
        let serial = std::mem::take(&mut self.serial);
        let (before, after) = serial.split_once(text).unwrap();
        self.serial = after.to_owned();
        before.to_owned()
    }

    /// Enters a line at the serial shell.
    pub(crate) fn tell(&mut self, line: &str) -> &mut Self {
        self.serial.clear();
        self.machine.send_serial(format!("{line}\r").as_bytes());
        self
    }
}
